// Replaces each pointer by its offset and, where it may reach several objects, a selector. See pointers.h.
#include "lower/pointers/pointers.h"

// So that a pointer a little before the start of a buffer still compares as less.
enum { ORDERING_BIAS = 1 << 20 };
enum { FIRST_ADDRESS = 1 << 16 };

static struct pointer pointer_at_start(struct function_memory *memory, struct object_set targets)
{
    return (struct pointer){targets,
                            number(memory->lowering, targets.count ? targets.objects[0] : memory->module->null_object),
                            LLVMConstNull(memory->module->offset_type)};
}

struct pointer pointer_of(struct function_memory *memory, LLVMValueRef value)
{
    struct pointer pointer = pointer_at_start(memory, targets_of(memory, value));
    const struct parts *parts = find_parts(&memory->splitter, value);
    if (parts) {
        pointer.offset = parts->values[0];
        if (parts->count > 1)
            pointer.selector = parts->values[1];
    } else if (is_root(value)) {
        struct placement placement = placement_of(memory, value);
        pointer.offset = placement.base
                             ? build_with_constant(memory->lowering->builder, LLVMAdd,
                                                   build_flat_address(memory, placement.base), placement.offset)
                             : constant_of(memory->module->offset_type, placement.offset);
    }
    return pointer;
}

static struct parts parts_of(struct splitter *splitter, struct pointer pointer, bool has_selector)
{
    struct parts parts = new_parts(splitter, 2);
    parts.values[0] = pointer.offset;
    parts.values[1] = pointer.selector;
    parts.count = has_selector ? 2 : 1;
    return parts;
}

void replace_by_pointer(struct function_memory *memory, LLVMValueRef instruction, struct pointer pointer)
{
    replace_by_parts(&memory->splitter, instruction,
                     parts_of(&memory->splitter, pointer, targets_of(memory, instruction).count > 1));
}

static struct parts split_incoming(struct splitter *splitter, LLVMValueRef value, struct parts phi_parts)
{
    return parts_of(splitter, pointer_of(splitter->context, value), phi_parts.count > 1);
}

static struct pointer lower_element_pointer(struct function_memory *memory, LLVMValueRef instruction)
{
    struct pointer pointer = pointer_of(memory, LLVMGetOperand(instruction, 0));
    // A logical object is under 2 GiB, and knowing that lets a back end turn a byte offset back into an index.
    bool cannot_wrap = !memory->lowering->target->flat_global && LLVMIsInBounds(instruction);
    pointer.offset = add_element_offset(memory->lowering, instruction, pointer.offset, cannot_wrap);
    return pointer;
}

static struct pointer lower_select(struct function_memory *memory, LLVMValueRef select)
{
    LLVMValueRef condition = LLVMGetOperand(select, 0);
    struct pointer chosen = pointer_of(memory, LLVMGetOperand(select, 1));
    struct pointer other = pointer_of(memory, LLVMGetOperand(select, 2));
    chosen.selector = build_select(memory->lowering->builder, condition, chosen.selector, other.selector);
    chosen.offset = build_select(memory->lowering->builder, condition, chosen.offset, other.offset);
    return chosen;
}

// The selector, or that of null if the pointer is in a buffer that the host left null.
static LLVMValueRef selector_or_null(struct function_memory *memory, struct pointer pointer)
{
    LLVMBuilderRef builder = memory->lowering->builder;
    LLVMValueRef selector = pointer.selector;
    for (uint32_t i = 0; i < pointer.targets.count; i++) {
        uint32_t object = pointer.targets.objects[i];
        if (!is_buffer_argument(memory, object))
            continue;
        LLVMValueRef is_chosen = build_selects(memory, pointer, object);
        LLVMValueRef is_null = build_select(builder, is_chosen, build_is_null_buffer(memory, object), is_chosen);
        selector = build_select(builder, is_null, number(memory->lowering, OBJECT_NULL), selector);
    }
    return selector;
}

static LLVMValueRef test_equality(struct function_memory *memory, LLVMIntPredicate predicate, struct pointer a,
                                  struct pointer b)
{
    LLVMBuilderRef builder = memory->lowering->builder;
    LLVMValueRef offsets = LLVMBuildICmp(builder, predicate, a.offset, b.offset, "");
    if (a.selector == b.selector)
        return offsets;
    if (set_has(a.targets, OBJECT_NULL) || set_has(b.targets, OBJECT_NULL)) {
        a.selector = selector_or_null(memory, a);
        b.selector = selector_or_null(memory, b);
    }
    LLVMValueRef selectors = LLVMBuildICmp(builder, predicate, a.selector, b.selector, "");
    return LLVMBuildBinOp(builder, predicate == LLVMIntEQ ? LLVMAnd : LLVMOr, selectors, offsets, "");
}

static bool share_one_object(struct pointer a, struct pointer b)
{
    return a.selector == b.selector && a.targets.count == 1;
}

static LLVMValueRef lower_comparison(struct function_memory *memory, LLVMValueRef compare)
{
    LLVMBuilderRef builder = memory->lowering->builder;
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(compare);
    struct pointer a = pointer_of(memory, LLVMGetOperand(compare, 0));
    struct pointer b = pointer_of(memory, LLVMGetOperand(compare, 1));
    if (predicate == LLVMIntEQ || predicate == LLVMIntNE)
        return test_equality(memory, predicate, a, b);
    if (!share_one_object(a, b)) {
        a.offset = pointer_to_integer(memory, a, memory->module->offset_type);
        b.offset = pointer_to_integer(memory, b, memory->module->offset_type);
    } else if (a.targets.objects[0] != SPACE_GLOBAL) {
        a.offset = build_with_constant(builder, LLVMAdd, a.offset, ORDERING_BIAS);
        b.offset = build_with_constant(builder, LLVMAdd, b.offset, ORDERING_BIAS);
    }
    return LLVMBuildICmp(builder, predicate, a.offset, b.offset, "");
}

static LLVMValueRef lower_points_into(struct function_memory *memory, LLVMValueRef call)
{
    struct pointer pointer = pointer_of(memory, LLVMGetOperand(call, 0));
    struct object_set matching = objects_in_space(memory, pointer.targets, constant_operand(call, 1));
    LLVMValueRef result = LLVMConstNull(memory->lowering->i1);
    for (uint32_t i = 0; i < matching.count; i++)
        result =
            LLVMBuildOr(memory->lowering->builder, result, build_selects(memory, pointer, matching.objects[i]), "");
    return result;
}

static void lower_call(struct function_memory *memory, LLVMValueRef call)
{
    enum intrinsic intrinsic = called_intrinsic(call);
    if (intrinsic == INTRINSIC_SAMPLER)
        replace_by_pointer(memory, call, pointer_of(memory, call));
    else if (intrinsic)
        lower_access(memory, call);
    else if (calls_function_named(call, "acl.points_into"))
        replace_by_value(&memory->splitter, call, lower_points_into(memory, call));
    else
        refuse_instruction(memory->lowering->program, call);
}

static void split(struct splitter *splitter, LLVMValueRef instruction)
{
    struct function_memory *memory = splitter->context;
    LLVMValueRef first = LLVMGetNumOperands(instruction) ? LLVMGetOperand(instruction, 0) : NULL;
    memory->position = instruction;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAlloca: replace_by_pointer(memory, instruction, pointer_of(memory, instruction)); break;
    case LLVMGetElementPtr: replace_by_pointer(memory, instruction, lower_element_pointer(memory, instruction)); break;
    case LLVMSelect: replace_by_pointer(memory, instruction, lower_select(memory, instruction)); break;
    case LLVMAddrSpaceCast:
    case LLVMBitCast:
    case LLVMFreeze: replace_by_pointer(memory, instruction, pointer_of(memory, first)); break;
    case LLVMIntToPtr:
        replace_by_pointer(memory, instruction, integer_to_pointer(memory, first, targets_of(memory, instruction)));
        break;
    case LLVMPtrToAddr:
    case LLVMPtrToInt:
        replace_by_value(splitter, instruction,
                         pointer_to_integer(memory, pointer_of(memory, first), LLVMTypeOf(instruction)));
        break;
    case LLVMICmp: replace_by_value(splitter, instruction, lower_comparison(memory, instruction)); break;
    case LLVMPHI: {
        struct object_set targets = targets_of(memory, instruction);
        split_phi(splitter, instruction, parts_of(splitter, pointer_at_start(memory, targets), targets.count > 1));
        break;
    }
    case LLVMLoad:
    case LLVMStore:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
    case LLVMFence: lower_access(memory, instruction); break;
    case LLVMExtractValue: break; // replaced with its cmpxchg
    case LLVMCall: lower_call(memory, instruction); break;
    default: refuse_instruction(memory->lowering->program, instruction);
    }
}

// Moves a kernel's body to a function without parameters. The body still uses the old ones.
static LLVMValueRef drop_parameters(struct program *program, struct kernel *kernel)
{
    LLVMValueRef old = kernel->function;
    LLVMSetValueName2(old, "", 0);
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(LLVMGetModuleContext(program->module)), NULL, 0, false);
    LLVMValueRef function = LLVMAddFunction(program->module, kernel->signature.name, type);
    LLVMSetFunctionCallConv(function, LLVMSPIRKERNELCallConv);
    move_body(old, function);
    map_put_number(&program->kernel_positions, function, map_get_number(&program->kernel_positions, old));
    map_put_number(&program->kernel_positions, old, 0);
    return kernel->function = function;
}

static bool lower_function(struct module_memory *module, LLVMValueRef original)
{
    struct lowering *lowering = module->lowering;
    struct arena *arena = &lowering->scratch;
    struct kernel *kernel = kernel_of(lowering->program, original);
    struct function_memory memory = {
        .module = module,
        .lowering = lowering,
        .splitter = begin_splitting(lowering, &memory),
        .function = kernel ? drop_parameters(lowering->program, kernel) : original,
        .kernel = kernel,
        .placements.arena = arena,
        .targets.arena = arena,
        .extents.arena = arena,
        .next_address = module->next_address,
        .next_buffer_address = number(lowering, STATIC_ADDRESS_LIMIT),
    };
    build_before(lowering->builder, first_in_function(memory.function));
    memory.prologue = LLVMBuildFreeze(lowering->builder, LLVMGetPoison(lowering->i32), "");
    build_before(lowering->builder, memory.prologue);
    if (kernel) {
        place_arguments(&memory, original);
        place_pool(&memory);
    }

    value_list instructions = order_instructions(arena, memory.function), chosen = {0};
    vector_for_each (instruction, &instructions)
        if (involves_type(lowering->target, *instruction, is_pointer_or_handle) || LLVMIsAFenceInst(*instruction))
            vector_push(arena, &chosen, *instruction);
    find_targets(&memory, &chosen);
    split_instructions(&memory.splitter, chosen, split, split_incoming);
    LLVMInstructionEraseFromParent(memory.prologue);
    arena_free(arena);
    if (lowering->program->diagnostics->error_count)
        return false;
    if (kernel)
        LLVMDeleteFunction(original);
    return true;
}

static void remove_globals(LLVMModuleRef module)
{
    for (LLVMValueRef global; (global = LLVMGetFirstGlobal(module));) {
        LLVMReplaceAllUsesWith(global, LLVMGetPoison(LLVMTypeOf(global)));
        LLVMDeleteGlobal(global);
    }
}

static bool lower_module(struct module_memory *memory)
{
    value_list functions = defined_functions(&memory->arena, memory->lowering->module);
    if (!place_module_data(memory))
        return false;
    vector_for_each (function, &functions)
        if (!lower_function(memory, *function))
            return false;
    remove_globals(memory->lowering->module);
    return true;
}

bool lower_pointers(struct program *program)
{
    struct lowering lowering = begin_lowering(program);
    const struct target *target = &program->target;
    struct module_memory memory = {
        .lowering = &lowering,
        .placements.arena = &memory.arena,
        .null_object = target->flat_global ? SPACE_GLOBAL : OBJECT_NULL,
        .next_address = FIRST_ADDRESS,
        .offset_type = integer_type(&lowering, target->flat_global ? target->pointer_bits : 32),
    };
    bool succeeded = lower_module(&memory);
    arena_free(&memory.arena);
    end_lowering(&lowering);
    return succeeded;
}
