// Turns byte offsets back into the element indices that they were made from: (i << 2) + 256 becomes i + 64.
//
// Shifting the offset right would give the same index, but a driver cannot see through that to fold the constant into
// the access or to merge neighbours. Only arithmetic that is known not to wrap can be divided term by term.
#include "spirv/emit/memory.h"

enum { DEEPEST_SUM = 6, LARGEST_SHIFT = 4 };

struct divider {
    struct arena *arena;
    LLVMBuilderRef builder;
    struct map quotients[LARGEST_SHIFT + 1];
    VECTOR(LLVMValueRef) divided; // each comes after its operands
};

static bool is_sum(LLVMValueRef value)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    return ((opcode == LLVMAdd || opcode == LLVMSub) && LLVMGetNSW(value)) ||
           (opcode == LLVMOr && LLVMGetIsDisjoint(value));
}

// What `value` multiplies its first operand by, or 1 if it is no such product.
static int64_t factor_of(LLVMValueRef value)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if ((opcode != LLVMShl && opcode != LLVMMul) || !LLVMGetNSW(value) || !LLVMIsAConstantInt(LLVMGetOperand(value, 1)))
        return 1;
    int64_t constant = LLVMConstIntGetSExtValue(LLVMGetOperand(value, 1));
    return opcode == LLVMMul ? constant : (int64_t)1 << (constant & 31);
}

static bool is_divisible(LLVMValueRef value, int64_t size, unsigned depth)
{
    if (LLVMIsAConstantInt(value))
        return LLVMConstIntGetSExtValue(value) % size == 0;
    if (!is_sum(value))
        return factor_of(value) % size == 0;
    return depth < DEEPEST_SUM && is_divisible(LLVMGetOperand(value, 0), size, depth + 1) &&
           is_divisible(LLVMGetOperand(value, 1), size, depth + 1);
}

static LLVMValueRef build_product(LLVMBuilderRef builder, LLVMValueRef value, uint64_t factor)
{
    if (factor == 1)
        return value;
    return is_power_of_two(factor) ? LLVMBuildShl(builder, value, constant_of(LLVMTypeOf(value), ceil_log2(factor)), "")
                                   : LLVMBuildMul(builder, value, constant_of(LLVMTypeOf(value), factor), "");
}

// The quotient goes beside the original, so it is no more often computed.
static LLVMValueRef divide(struct divider *d, LLVMValueRef value, unsigned shift)
{
    if (LLVMIsAConstantInt(value))
        return constant_of(LLVMTypeOf(value), (uint64_t)(LLVMConstIntGetSExtValue(value) / (1 << shift)));
    LLVMValueRef quotient = map_get(&d->quotients[shift], value), first = LLVMGetOperand(value, 0);
    if (quotient)
        return quotient;
    if (is_sum(value)) {
        LLVMValueRef a = divide(d, first, shift), b = divide(d, LLVMGetOperand(value, 1), shift);
        build_before(d->builder, value);
        quotient = LLVMBuildBinOp(d->builder, LLVMGetInstructionOpcode(value) == LLVMSub ? LLVMSub : LLVMAdd, a, b, "");
    } else {
        build_before(d->builder, value);
        quotient = build_product(d->builder, first, (uint64_t)(factor_of(value) / (1 << shift)));
    }
    map_put(&d->quotients[shift], value, quotient);
    if (!map_get(&d->quotients[0], value))
        vector_push(d->arena, &d->divided, value);
    map_put(&d->quotients[0], value, value);
    return quotient;
}

// 1 unless the access covers whole elements.
static unsigned unit_of(struct emitter *e, LLVMValueRef call)
{
    enum intrinsic intrinsic = map_get_number(&e->survey.intrinsic_of, LLVMGetCalledValue(call));
    if (intrinsic == INTRINSIC_ATOMIC)
        return scalar_bits(LLVMTypeOf(call)) / 8;
    if (intrinsic != INTRINSIC_LOAD && intrinsic != INTRINSIC_STORE)
        return 1;
    struct element element = element_for(e, constant_operand(call, 0), constant_operand(call, 2));
    return element.size <= constant_operand(call, 2) && !element.is_long ? element.size : 1;
}

void recover_indices(struct emitter *e)
{
    struct divider d = {.arena = e->flow.arena,
                        .builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(e->program->module))};
    for (unsigned shift = 0; shift <= LARGEST_SHIFT; shift++)
        d.quotients[shift].arena = d.arena;
    for_each_instruction_in_function (call, e->function->value) {
        unsigned size = LLVMIsACallInst(call) ? unit_of(e, call) : 1;
        if (size == 1 || storage_of(e, constant_operand(call, 0)) == SpvStorageClassPhysicalStorageBuffer)
            continue;
        LLVMValueRef offset = LLVMGetOperand(call, 1);
        while (size > 1 && !is_divisible(offset, size, 0))
            size /= 2;
        if (size > 1 && !LLVMIsConstant(offset)) {
            LLVMSetOperand(call, 1, divide(&d, offset, ceil_log2(size)));
            map_put_number(&e->offset_shifts, call, ceil_log2(size));
        }
    }
    while (d.divided.count) {
        LLVMValueRef original = vector_pop(&d.divided);
        if (!LLVMGetFirstUse(original))
            LLVMInstructionEraseFromParent(original);
    }
    LLVMDisposeBuilder(d.builder);
}
