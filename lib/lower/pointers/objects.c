// Says which object each argument and variable of a function is, or where it lies in a flat space.
#include "lower/limits.h"
#include "lower/pointers/pointers.h"

#include <string.h>

// A by-value argument is its own object, so it starts as aligned as any access could ask.
enum { VALUE_ALIGNMENT = 16 };

uint32_t add_object(struct program *program, struct object object)
{
    object.length_spec_id = NOT_CHOSEN;
    vector_push(program->arena, &program->objects, object);
    return program->objects.count - 1;
}

static const struct object *object_at(const struct function_memory *memory, uint32_t object)
{
    return &memory->lowering->program->objects.items[object];
}

static const struct argument *argument_of(const struct function_memory *memory, uint32_t object)
{
    const struct object *found = object_at(memory, object);
    return found->kind == OBJECT_ARGUMENT ? &memory->kernel->signature.arguments[found->argument] : NULL;
}

unsigned object_space(const struct function_memory *memory, uint32_t object)
{
    static const unsigned by_argument[] = {
        [ARGUMENT_VALUE] = ADDRESS_PRIVATE, [ARGUMENT_GLOBAL] = ADDRESS_GLOBAL, [ARGUMENT_CONSTANT] = ADDRESS_GLOBAL,
        [ARGUMENT_LOCAL] = ADDRESS_LOCAL,   [ARGUMENT_IMAGE] = ADDRESS_HANDLE,  [ARGUMENT_SAMPLER] = ADDRESS_HANDLE,
    };
    switch (object_at(memory, object)->kind) {
    case OBJECT_ARGUMENT: return by_argument[argument_of(memory, object)->kind];
    case SPACE_LOCAL:
    case OBJECT_LOCAL_VARIABLE: return ADDRESS_LOCAL;
    case SPACE_PRIVATE:
    case OBJECT_PRIVATE_VARIABLE: return ADDRESS_PRIVATE;
    case OBJECT_LITERAL_SAMPLER: return ADDRESS_HANDLE;
    default: return ADDRESS_GLOBAL;
    }
}

bool is_buffer_argument(const struct function_memory *memory, uint32_t object)
{
    return argument_of(memory, object) && object_space(memory, object) == ADDRESS_GLOBAL;
}

bool is_read_only_object(const struct function_memory *memory, uint32_t object)
{
    const struct argument *argument = argument_of(memory, object);
    if (argument)
        return argument->kind == ARGUMENT_VALUE || argument->kind == ARGUMENT_CONSTANT;
    return object_at(memory, object)->kind == OBJECT_CONSTANT_DATA;
}

bool is_pointer_or_handle(const struct target *target, LLVMTypeRef type)
{
    (void)target;
    return is_pointer_type(type) || LLVMGetTypeKind(type) == LLVMTargetExtTypeKind;
}

unsigned space_of_type(LLVMTypeRef type)
{
    if (!is_pointer_type(type))
        return ADDRESS_HANDLE;
    unsigned space = LLVMGetPointerAddressSpace(type);
    return space == ADDRESS_CONSTANT ? ADDRESS_GLOBAL : space;
}

static void remember(struct function_memory *memory, LLVMValueRef root, struct placement placement)
{
    map_put(&memory->placements, root, arena_copy(memory->splitter.arena, &placement, sizeof placement));
}

void place_arguments(struct function_memory *memory, LLVMValueRef original)
{
    struct lowering *lowering = memory->lowering;
    for (uint32_t i = 0; i < memory->kernel->signature.argument_count; i++) {
        uint32_t object = memory->kernel->first_argument_object + i;
        LLVMValueRef parameter = LLVMGetParam(original, i);
        lowering->program->objects.items[object].function = memory->function;
        unsigned space = object_space(memory, object);
        if (space == ADDRESS_GLOBAL && lowering->target->flat_global) {
            remember(memory, parameter, (struct placement){SPACE_GLOBAL, 0, object});
        } else if (space == ADDRESS_LOCAL && lowering->target->flat_local_and_private) {
            remember(memory, parameter, (struct placement){SPACE_LOCAL, 0, object});
        } else if (is_pointer_or_handle(lowering->target, LLVMTypeOf(parameter))) {
            remember(memory, parameter, (struct placement){.object = object});
        } else if (LLVMGetFirstUse(parameter)) {
            struct access access = {object, number(lowering, 0), VALUE_ALIGNMENT, ACCESS_INVARIANT};
            LLVMReplaceAllUsesWith(parameter, build_raw_load(lowering, access, LLVMTypeOf(parameter)));
        }
    }
}

bool is_root(LLVMValueRef pointer)
{
    return LLVMIsAAllocaInst(pointer) || called_intrinsic(pointer) == INTRINSIC_SAMPLER ||
           (!LLVMIsAInstruction(pointer) && !LLVMIsUndef(pointer));
}

// A variable of `count` items. On a flat target it follows the kernel's earlier ones.
static struct placement place_variable(struct function_memory *memory, LLVMValueRef variable, LLVMTypeRef type,
                                       uint64_t count)
{
    struct program *program = memory->lowering->program;
    bool is_local = LLVMIsAGlobalVariable(variable);
    uint32_t none = 0, *used = !memory->kernel ? &none
                               : is_local      ? &memory->kernel->local_size
                                               : &memory->kernel->private_size;
    uint32_t alignment = MAX(LLVMGetAlignment(variable), 1), limit = is_local ? MOST_LOCAL_BYTES : MOST_PRIVATE_BYTES;
    uint64_t size = LLVMABISizeOfType(memory->lowering->layout, type) * count, start = align_up(*used, alignment);
    if (start + size > limit) {
        report_unsupported(program, memory->function, "'%s' is past the limit of %u bytes of %s memory",
                           value_name(memory->function), limit, is_local ? "local" : "private");
        return (struct placement){.object = memory->module->null_object};
    }
    *used = (uint32_t)(start + size);
    if (program->target.flat_local_and_private)
        return (struct placement){is_local ? SPACE_LOCAL : SPACE_PRIVATE, (uint32_t)start, 0};

    uint32_t object =
        add_object(program, (struct object){.kind = is_local ? OBJECT_LOCAL_VARIABLE : OBJECT_PRIVATE_VARIABLE,
                                            .name = arena_printf(program->arena, "%s", value_name(variable)),
                                            .function = memory->function,
                                            .size = MAX((uint32_t)size, 1),
                                            .alignment = alignment});
    LLVMValueRef spec_id = is_local ? metadata_operand(global_metadata(variable, "acl.length_spec_id"), 0) : NULL;
    if (spec_id) {
        program->objects.items[object].length_spec_id = (uint32_t)LLVMConstIntGetZExtValue(spec_id);
        program->objects.items[object].element_size = (uint32_t)member_offset(memory->lowering->layout, type, 1);
    }
    return (struct placement){.object = object};
}

static struct placement place_alloca(struct function_memory *memory, LLVMValueRef alloca)
{
    if (LLVMIsAConstantInt(LLVMGetOperand(alloca, 0)))
        return place_variable(memory, alloca, LLVMGetAllocatedType(alloca), constant_operand(alloca, 0));
    report_unsupported(memory->lowering->program, alloca, "the size of a private array must be constant");
    return (struct placement){.object = memory->module->null_object};
}

static struct placement place_literal_sampler(struct module_memory *memory, LLVMValueRef call)
{
    struct program *program = memory->lowering->program;
    uint32_t mask = constant_operand(call, 0);
    vector_for_each (object, &memory->literal_samplers)
        if (program->objects.items[*object].sampler_mask == mask)
            return (struct placement){.object = *object};
    vector_push(
        &memory->arena, &memory->literal_samplers,
        add_object(program,
                   (struct object){.kind = OBJECT_LITERAL_SAMPLER, .name = "", .alignment = 1, .sampler_mask = mask}));
    return (struct placement){.object = vector_last(&memory->literal_samplers)};
}

static struct placement place_printf_buffer(struct function_memory *memory)
{
    struct program *program = memory->lowering->program;
    uint32_t *object = &memory->module->printf_object;
    if (!*object)
        *object = add_object(program, (struct object){.kind = OBJECT_PRINTF_BUFFER,
                                                      .name = PRINTF_BUFFER_NAME,
                                                      .size = program->options.printf_buffer_size,
                                                      .alignment = 4});
    memory->kernel->prints = true;
    return program->target.flat_global ? (struct placement){SPACE_GLOBAL, 0, *object}
                                       : (struct placement){.object = *object};
}

static struct placement place(struct function_memory *memory, LLVMValueRef root)
{
    if (LLVMIsAAllocaInst(root))
        return place_alloca(memory, root);
    if (LLVMIsACallInst(root))
        return place_literal_sampler(memory->module, root);
    if (LLVMIsAGlobalVariable(root)) {
        const struct placement *data = map_get(&memory->module->placements, root);
        if (data)
            return *data;
        if (!strcmp(value_name(root), PRINTF_BUFFER_NAME))
            return place_printf_buffer(memory);
        return place_variable(memory, root, LLVMGlobalGetValueType(root), 1);
    }
    // Besides null itself: the address of a block's function, which nothing can call or read.
    return (struct placement){.object = memory->module->null_object};
}

struct placement placement_of(struct function_memory *memory, LLVMValueRef root)
{
    if (!map_get(&memory->placements, root))
        remember(memory, root, place(memory, root));
    return *(const struct placement *)map_get(&memory->placements, root);
}
