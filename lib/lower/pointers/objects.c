// Says which object each argument and variable of a function is, or where it lies in a flat space.
#include "lower/limits.h"
#include "lower/pointers/pointers.h"

#include <assert.h>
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
    case OBJECT_STACK:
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
            struct access access = {.object = object,
                                    .offset = constant_i32(lowering, 0),
                                    .alignment = VALUE_ALIGNMENT,
                                    .flags = ACCESS_INVARIANT};
            LLVMReplaceAllUsesWith(parameter, build_raw_load(lowering, access, LLVMTypeOf(parameter)));
        }
    }
}

bool is_root(LLVMValueRef pointer)
{
    if (LLVMIsAArgument(pointer))
        return LLVMGetFunctionCallConv(LLVMGetParamParent(pointer)) == LLVMSPIRKERNELCallConv;
    return LLVMIsAAllocaInst(pointer) || called_intrinsic(pointer) == INTRINSIC_SAMPLER ||
           (!LLVMIsAInstruction(pointer) && !LLVMIsUndef(pointer));
}

uint32_t stack_size(const struct program *program, const struct kernel *kernel)
{
    return program->target.flat_local_and_private ? kernel->private_size
                                                  : program->objects.items[kernel->stack_object].size;
}

uint32_t grow_stack(struct program *program, struct kernel *kernel, uint32_t size)
{
    if (program->target.flat_local_and_private) {
        kernel->private_size = MAX(kernel->private_size, size);
        return SPACE_PRIVATE;
    }
    if (!kernel->stack_object)
        kernel->stack_object =
            add_object(program, (struct object){.kind = OBJECT_STACK, .name = "stack", .alignment = VALUE_ALIGNMENT});
    struct object *stack = &program->objects.items[kernel->stack_object];
    stack->size = MAX(stack->size, MAX(size, 1));
    return kernel->stack_object;
}

static uint64_t size_of_variable(struct function_memory *memory, LLVMValueRef variable)
{
    LLVMTargetDataRef layout = memory->lowering->layout;
    if (LLVMIsAGlobalVariable(variable))
        return LLVMABISizeOfType(layout, LLVMGlobalGetValueType(variable));
    if (LLVMIsAConstantInt(LLVMGetOperand(variable, 0)))
        return LLVMABISizeOfType(layout, LLVMGetAllocatedType(variable)) * constant_operand(variable, 0);
    return report_unsupported(memory->lowering->program, variable, "the size of a private array must be constant");
}

// Takes room for a variable after the `*used` bytes, and returns where it starts.
static uint32_t allocate(struct function_memory *memory, LLVMValueRef variable, uint32_t *used)
{
    bool is_local = LLVMIsAGlobalVariable(variable);
    uint32_t limit = is_local ? MOST_LOCAL_BYTES : MOST_PRIVATE_BYTES;
    uint64_t start = align_up(*used, MAX(LLVMGetAlignment(variable), 1)),
             end = start + size_of_variable(memory, variable);
    if (end > limit && !memory->lowering->program->diagnostics->error_count)
        report_past_limit(memory->lowering->program, memory->function,
                          "'%s' is past the limit of %u bytes of %s memory", value_name(memory->function), limit,
                          is_local ? "local" : "private");
    *used = (uint32_t)MIN(end, limit);
    return (uint32_t)start;
}

// A variable that is an object of its own. It still counts towards its kernel's memory.
static struct placement place_apart(struct function_memory *memory, LLVMValueRef variable, uint32_t *used)
{
    struct program *program = memory->lowering->program;
    bool is_local = LLVMIsAGlobalVariable(variable);
    uint32_t start = allocate(memory, variable, used);
    uint32_t object =
        add_object(program, (struct object){.kind = is_local ? OBJECT_LOCAL_VARIABLE : OBJECT_PRIVATE_VARIABLE,
                                            .name = arena_printf(program->arena, "%s", value_name(variable)),
                                            .function = memory->function,
                                            .size = MAX(*used - start, 1),
                                            .alignment = MAX(LLVMGetAlignment(variable), 1)});
    LLVMValueRef spec_id = is_local ? metadata_operand(global_metadata(variable, "acl.length_spec_id"), 0) : NULL;
    if (spec_id) {
        program->objects.items[object].length_spec_id = (uint32_t)LLVMConstIntGetZExtValue(spec_id);
        program->objects.items[object].element_size =
            (uint32_t)member_offset(memory->lowering->layout, LLVMGlobalGetValueType(variable), 1);
    }
    return (struct placement){.object = object};
}

static struct placement place_local_variable(struct function_memory *memory, LLVMValueRef variable)
{
    if (memory->lowering->target->flat_local_and_private)
        return (struct placement){SPACE_LOCAL, allocate(memory, variable, &memory->kernel->local_size), 0};
    return place_apart(memory, variable, &memory->kernel->local_size);
}

// Whether a variable's address may get to another function, to memory or into an integer.
static bool may_escape(struct arena *arena, LLVMValueRef variable)
{
    struct map seen = {.arena = arena};
    value_list pointers = {0};
    vector_push(arena, &pointers, variable);
    while (pointers.count) {
        LLVMValueRef pointer = vector_pop(&pointers);
        for_each_use (use, pointer) {
            LLVMValueRef user = LLVMGetUser(use);
            if (LLVMIsALoadInst(user) || LLVMIsAICmpInst(user) ||
                (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != pointer) || map_get_number(&seen, user))
                continue;
            if (!LLVMIsAGetElementPtrInst(user) && !LLVMIsAAddrSpaceCastInst(user) && !LLVMIsAPHINode(user) &&
                !LLVMIsASelectInst(user))
                return true;
            map_put_number(&seen, user, true);
            vector_push(arena, &pointers, user);
        }
    }
    return false;
}

// A pointer from memory may reach any variable that escapes, and an access through it tests for each in turn. Up to
// this many, that costs less than giving them all one element type.
enum { MOST_ESCAPING_APART = 4 };

static bool has_many_escaping(struct arena *arena, LLVMValueRef function)
{
    unsigned count = 0;
    for_each_instruction (instruction, LLVMGetEntryBasicBlock(function))
        count += LLVMIsAAllocaInst(instruction) && may_escape(arena, instruction);
    return count > MOST_ESCAPING_APART;
}

// Without recursion a frame can have a fixed place: after those of all its callers. On a logical target only variables
// that escape go there, where one access serves them all; a driver does better with the rest apart.
void place_variables(struct function_memory *memory, const value_list *functions)
{
    struct program *program = memory->lowering->program;
    struct kernel *kernel = memory->kernel;
    struct arena *arena = memory->splitter.arena;
    struct map frame_starts = {.arena = arena};
    uint32_t apart = 0;
    bool is_flat = program->target.flat_local_and_private;
    bool has_stack = is_flat || functions->count > 1 || (kernel && has_many_escaping(arena, functions->items[0]));
    vector_for_each (function, functions) {
        uint32_t end = map_get_number(&frame_starts, *function);
        value_list callees = {0};
        for_each_instruction_in_function (instruction, *function) {
            if (functions->count > 1 && called_definition(instruction))
                vector_push(arena, &callees, called_definition(instruction));
            if (!LLVMIsAAllocaInst(instruction))
                continue;
            if (is_flat || (has_stack && may_escape(arena, instruction))) {
                uint32_t start = allocate(memory, instruction, &end);
                remember(memory, instruction, (struct placement){grow_stack(program, kernel, end), start, 0});
            } else {
                remember(memory, instruction, place_apart(memory, instruction, &apart));
            }
        }
        vector_for_each (callee, &callees)
            map_put_number(&frame_starts, *callee, MAX(map_get_number(&frame_starts, *callee), end));
    }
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
    assert(!LLVMIsAAllocaInst(root)); // place_variables has been
    if (LLVMIsACallInst(root))
        return place_literal_sampler(memory->module, root);
    if (LLVMIsAGlobalVariable(root)) {
        const struct placement *data = map_get(&memory->module->placements, root);
        if (data)
            return *data;
        if (!strcmp(value_name(root), PRINTF_BUFFER_NAME))
            return place_printf_buffer(memory);
        return place_local_variable(memory, root);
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
