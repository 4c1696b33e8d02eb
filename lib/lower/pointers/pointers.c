// Replaces each pointer by its offset and, where it may reach several objects, a selector. See pointers.h.
//
//     p = c ? a + 4 : b                 offset = c ? 4 : 0;  selector = c ? #a : #b
//     x = load p               =>       x = selector == #a ? acl.load(#a, offset) : acl.load(#b, offset), by a branch
#include "lower/pointers/pointers.h"

// So that a pointer a little before the start of a buffer still compares as less.
enum { ORDERING_BIAS = 1 << 20 };
enum { FIRST_ADDRESS = 1 << 16 };

struct pointer pointer_at_start(struct function_memory *memory, struct object_set targets)
{
    return (struct pointer){
        targets, constant_i32(memory->lowering, targets.count ? targets.objects[0] : memory->module->null_object),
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
        selector = build_select(builder, is_null, constant_i32(memory->lowering, OBJECT_NULL), selector);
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
    else if (map_get(&memory->replacements, LLVMGetCalledValue(call)))
        lower_function_call(memory, call);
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
    case LLVMRet: lower_return(memory, instruction); break;
    default: refuse_instruction(memory->lowering->program, instruction);
    }
}

// Moves a kernel's body to a function without parameters, which reads its arguments instead.
static void drop_parameters(struct function_memory *memory)
{
    struct program *program = memory->lowering->program;
    LLVMValueRef old = memory->kernel->function;
    memory->function = memory->kernel->function = move_to_new_function(old, result_type_of(old), NULL, 0);
    map_put_number(&program->kernel_positions, memory->function, map_get_number(&program->kernel_positions, old));
    map_put_number(&program->kernel_positions, old, 0);
    build_before(memory->lowering->builder, first_in_function(memory->function));
    place_arguments(memory, old);
    // It comes first, so that the addresses in it mean the same to every launch.
    if (memory->kernel->pool_object)
        vector_push(memory->splitter.arena, &memory->buffers, memory->kernel->pool_object);
}

static value_list instructions_to_lower(struct lowering *lowering, LLVMValueRef function)
{
    value_list instructions = order_instructions(&lowering->scratch, function), chosen = {0};
    vector_for_each (instruction, &instructions)
        if (involves_type(lowering->target, *instruction, is_pointer_or_handle) || LLVMIsAFenceInst(*instruction))
            vector_push(&lowering->scratch, &chosen, *instruction);
    return chosen;
}

static void lower_body(struct function_memory *memory, LLVMValueRef function, value_list instructions)
{
    LLVMBuilderRef builder = memory->lowering->builder;
    memory->function = function;
    memory->buffer_extents.count = memory->splitter.phis.count = 0;
    build_before(builder, first_in_function(function));
    memory->prologue = LLVMBuildFreeze(builder, LLVMGetPoison(memory->lowering->i32), "");
    split_instructions(&memory->splitter, instructions, split, split_incoming);
    LLVMInstructionEraseFromParent(memory->prologue);
}

static bool lower_own_functions(struct function_memory *memory)
{
    struct lowering *lowering = memory->lowering;
    struct arena *arena = &lowering->scratch;
    value_list functions = order_own_functions(lowering->program, arena, memory->function), all = {0}, bodies = {0};
    value_list *chosen = arena_array(arena, value_list, functions.count);
    place_variables(memory, &functions);
    for (uint32_t i = 0; i < functions.count; i++) {
        chosen[i] = instructions_to_lower(lowering, functions.items[i]);
        vector_for_each (instruction, &chosen[i])
            vector_push(arena, &all, *instruction);
    }
    find_targets(memory, &all);
    vector_for_each (function, &functions)
        vector_push(arena, &bodies, lower_signature(memory, *function));
    for (uint32_t i = 0; i < functions.count && !lowering->program->diagnostics->error_count; i++)
        lower_body(memory, bodies.items[i], chosen[i]);
    if (lowering->program->diagnostics->error_count)
        return false;
    for (uint32_t i = 0; i < functions.count; i++)
        if (bodies.items[i] != functions.items[i])
            LLVMDeleteFunction(functions.items[i]);
    return true;
}

// `root` is a kernel or a shared function.
static bool lower_from(struct module_memory *module, LLVMValueRef root)
{
    struct lowering *lowering = module->lowering;
    struct arena *arena = &lowering->scratch;
    struct function_memory memory = {
        .module = module,
        .lowering = lowering,
        .splitter = begin_splitting(lowering, &memory),
        .kernel = kernel_of(lowering->program, root),
        .placements.arena = arena,
        .targets.arena = arena,
        .replacements.arena = arena,
        .extents.arena = arena,
        .next_address = module->next_address,
        .function = root,
    };
    if (memory.kernel)
        drop_parameters(&memory);
    bool succeeded = lower_own_functions(&memory);
    arena_free(arena);
    if (succeeded && memory.kernel)
        LLVMDeleteFunction(root);
    return succeeded;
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
    value_list roots = {0};
    for_each_function (function, memory->lowering->module)
        if (!LLVMIsDeclaration(function) &&
            (is_kernel(function) || is_shared_function(memory->lowering->target, function)))
            vector_push(&memory->arena, &roots, function);
    if (!place_module_data(memory))
        return false;
    vector_for_each (root, &roots)
        if (!lower_from(memory, *root))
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
