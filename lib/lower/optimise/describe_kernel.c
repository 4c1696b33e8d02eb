// Tells the optimiser what only a whole, inlined kernel shows: how its arguments are aligned and used, and the range of
// its launch values. It also changes what would keep those facts from being used: a struct argument that is written
// gets a private copy, private integers stop being volatile, and on a flat target variables get more alignment.
//
//     kernel k(global int *p, struct s)                 kernel k(global int *p align 128, struct s readonly)
//         i = local_id(0)                      =>           i = local_id(0), range 0 to 63
//         n = local_size(0)                                 n is 64, as reqd_work_group_size says
#include "lower/lowering.h"

// No device has a work-group dimension this large.
enum { LOCAL_SIZE_LIMIT = 1 << 15 };

static bool only_derives_pointer(LLVMValueRef user)
{
    return LLVMIsAGetElementPtrInst(user) || LLVMIsAAddrSpaceCastInst(user) || LLVMIsAPHINode(user) ||
           LLVMIsASelectInst(user);
}

static bool is_only_read(struct arena *arena, LLVMValueRef root)
{
    struct map seen = {.arena = arena};
    value_list pointers = {0};
    vector_push(arena, &pointers, root);
    while (pointers.count) {
        LLVMValueRef pointer = vector_pop(&pointers);
        for_each_use (use, pointer) {
            LLVMValueRef user = LLVMGetUser(use);
            if (LLVMIsALoadInst(user) || LLVMIsAICmpInst(user) ||
                (LLVMIsAMemCpyInst(user) && LLVMGetOperand(user, 0) != pointer))
                continue;
            if (!only_derives_pointer(user))
                return false;
            if (!map_get_number(&seen, user))
                vector_push(arena, &pointers, user);
            map_put_number(&seen, user, true);
        }
    }
    return true;
}

static void add_parameter_attribute(LLVMValueRef function, unsigned index, const char *name, uint64_t value)
{
    LLVMAddAttributeAtIndex(function, index + 1, enum_attribute(function, name, value));
}

// By-value arguments live in read-only memory.
static void copy_to_private(struct lowering *lowering, LLVMValueRef function, const struct argument *argument,
                            LLVMValueRef parameter)
{
    build_before(lowering->builder, first_in_function(function));
    LLVMValueRef copy =
        LLVMBuildAlloca(lowering->builder, LLVMArrayType2(integer_type(lowering, 8), argument->size), "");
    LLVMSetAlignment(copy, argument->alignment);
    LLVMReplaceAllUsesWith(parameter, copy);
    LLVMBuildMemCpy(lowering->builder, copy, argument->alignment, parameter, argument->alignment,
                    constant_i32(lowering, argument->size));
}

// To LLVM nothing else writes what a noalias pointer reaches, yet other work-items may before a barrier or an atomic.
static bool may_synchronise(LLVMValueRef function)
{
    for_each_instruction_in_function (instruction, function) {
        LLVMValueRef callee = called_function(instruction);
        enum intrinsic intrinsic = called_intrinsic(instruction);
        if (LLVMIsAtomic(instruction) || intrinsic == INTRINSIC_BARRIER || intrinsic == INTRINSIC_FENCE ||
            (callee && !LLVMIsDeclaration(callee) && !is_library_function(callee)))
            return true;
    }
    return false;
}

static void describe_pointer(struct lowering *lowering, LLVMValueRef function, unsigned index,
                             const struct argument *argument, bool synchronises)
{
    LLVMValueRef parameter = LLVMGetParam(function, index);
    bool is_value = argument->kind == ARGUMENT_VALUE;
    bool is_distinct = argument->kind == ARGUMENT_GLOBAL && lowering->program->options.distinct_buffers;
    if (is_distinct && !synchronises)
        add_parameter_attribute(function, index, "noalias", 0);
    if (is_value || is_distinct || argument->is_restrict) {
        bool is_unchanged = is_only_read(&lowering->scratch, parameter);
        if (is_value && !is_unchanged)
            copy_to_private(lowering, function, argument, parameter);
        if (is_value || is_unchanged) {
            add_parameter_attribute(function, index, "noalias", 0);
            add_parameter_attribute(function, index, "readonly", 0);
        }
    }
    if (argument->kind == ARGUMENT_GLOBAL || argument->kind == ARGUMENT_CONSTANT)
        add_parameter_attribute(function, index, "align", MAX(argument->alignment, lowering->target->buffer_alignment));
}

static void describe_launch_value(struct lowering *lowering, const struct signature *signature, LLVMValueRef call)
{
    enum intrinsic intrinsic = called_intrinsic(call);
    if (intrinsic == INTRINSIC_GLOBAL_SIZE || intrinsic == INTRINSIC_NUM_GROUPS)
        set_result_range(call, 1, 0);
    // A range has fewer than 2^32 work-items in each dimension.
    if (intrinsic == INTRINSIC_GROUP_ID && signature->required_local_size[constant_operand(call, 0)] > 1)
        set_result_range(call, 0, UINT32_MAX / signature->required_local_size[constant_operand(call, 0)] + 1);
    if (intrinsic != INTRINSIC_LOCAL_ID && intrinsic != INTRINSIC_LOCAL_SIZE &&
        intrinsic != INTRINSIC_ENQUEUED_LOCAL_SIZE)
        return;
    uint32_t required = signature->required_local_size[constant_operand(call, 0)];
    uint32_t largest = required ? required : LOCAL_SIZE_LIMIT;
    // The last group of a non-uniform range is smaller than the required size.
    bool is_exact = intrinsic == INTRINSIC_ENQUEUED_LOCAL_SIZE || lowering->program->options.uniform_work_groups;
    if (intrinsic == INTRINSIC_LOCAL_ID && largest == 1)
        replace_instruction(call, constant_i32(lowering, 0));
    else if (intrinsic == INTRINSIC_LOCAL_ID)
        set_result_range(call, 0, largest);
    else if (required && is_exact)
        replace_instruction(call, constant_i32(lowering, required));
    else
        set_result_range(call, 1, largest + 1);
}

static bool stores_float_as_volatile_bits(LLVMValueRef function)
{
    for_each_instruction_in_function (store, function) {
        LLVMValueRef bits =
            LLVMIsAStoreInst(store) && LLVMGetVolatile(store) ? LLVMIsABitCastInst(LLVMGetOperand(store, 0)) : NULL;
        if (bits && is_float_type(scalar_type(LLVMTypeOf(LLVMGetOperand(bits, 0)))))
            return true;
    }
    return false;
}

// Nothing else can see a private variable. Floats stay volatile, since programs use that to pin their rounding.
static void forget_needless_volatile(LLVMValueRef instruction)
{
    if ((!LLVMIsALoadInst(instruction) && !LLVMIsAStoreInst(instruction)) || !LLVMGetVolatile(instruction))
        return;
    LLVMValueRef root = bridge_underlying_object(accessed_pointer(instruction));
    if (LLVMIsAAllocaInst(root) && is_integer_type(scalar_type(LLVMGetAllocatedType(root))))
        LLVMSetVolatile(instruction, false);
}

// A variable may start wherever suits its accesses, as long as that wastes next to no space.
static void raise_alignment(struct lowering *lowering, LLVMValueRef access)
{
    LLVMValueRef root = accessed_pointer(access) ? bridge_underlying_object(accessed_pointer(access)) : NULL;
    if (!LLVMIsAAllocaInst(root) && !LLVMIsAGlobalVariable(root))
        return;
    LLVMTypeRef type = LLVMIsAAllocaInst(root) ? LLVMGetAllocatedType(root) : LLVMGlobalGetValueType(root);
    uint64_t size = LLVMABISizeOfType(lowering->layout, type);
    if (size >= 4)
        LLVMSetAlignment(root, MAX(LLVMGetAlignment(root), alignment_at(16, align_up(size, 4))));
}

void describe_kernel(struct lowering *lowering, LLVMValueRef function)
{
    const struct kernel *kernel = kernel_of(lowering->program, function);
    // Several kernels may call any other function, so it is told only what holds for them all.
    const struct signature *signature = kernel ? &kernel->signature : &(struct signature){0};
    bool synchronises = lowering->program->options.distinct_buffers && may_synchronise(function);
    for (unsigned i = 0; i < signature->argument_count; i++)
        if (is_pointer_type(LLVMTypeOf(LLVMGetParam(function, i))))
            describe_pointer(lowering, function, i, &signature->arguments[i], synchronises);
    bool pins_rounding = lowering->program->options.relaxed_math && stores_float_as_volatile_bits(function);
    for_each_instruction_in_function (instruction, function) {
        if (!pins_rounding)
            forget_needless_volatile(instruction);
        if (lowering->target->flat_local_and_private)
            raise_alignment(lowering, instruction);
        describe_launch_value(lowering, signature, instruction);
    }
}
