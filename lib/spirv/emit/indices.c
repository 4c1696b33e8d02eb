// Turns byte offsets back into the element indices that they were made from.
//
//     (i << 2) + 256      =>      i + 64
//     start + (i << 4)    =>      (start >> 2) + (i << 2)
//
// Shifting the whole offset right would give the same index, but a driver cannot see through that to fold the constant
// into the access, to merge neighbours, or to leave the shift outside a loop. Accesses are aligned, so each offset is a
// multiple of its element's size. Only arithmetic that is known not to wrap can be divided term by term.
#include "spirv/emit/memory.h"

#include "bridge/analysis.h"

// Sums are rarely deeper, and the bound keeps the recursion off the end of the stack.
enum { DEEPEST_SUM = 12 };
enum { LARGEST_SHIFT = 4 }; // for a uint4

struct divider {
    struct arena *arena;
    LLVMModuleRef module;
    LLVMValueRef function;
    LLVMBuilderRef builder;
    struct map quotients[2][LARGEST_SHIFT + 1]; // by whether the dividend is signed, and by the shift
    struct map is_divided;
    VECTOR(LLVMValueRef) divided; // each comes after its operands
};

static bool is_sum(LLVMValueRef value, bool is_signed)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (opcode == LLVMAdd || opcode == LLVMSub)
        return LLVMGetNSW(value) || (!is_signed && LLVMGetNUW(value));
    return opcode == LLVMOr && LLVMGetIsDisjoint(value);
}

// What `value` multiplies its first operand by, or 0 if it is no such product.
static int64_t factor_of(LLVMValueRef value)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if ((opcode != LLVMShl && opcode != LLVMMul) || !LLVMGetNSW(value) || !LLVMIsAConstantInt(LLVMGetOperand(value, 1)))
        return 0;
    int64_t constant = LLVMConstIntGetSExtValue(LLVMGetOperand(value, 1));
    return opcode == LLVMMul ? constant : (int64_t)1 << (constant & 31);
}

static bool is_multiple(const struct divider *d, LLVMValueRef value, unsigned shift)
{
    return !(~bridge_known_bits(d->module, value).zeros & ((1U << shift) - 1));
}

static LLVMValueRef build_product(LLVMBuilderRef builder, LLVMValueRef value, uint64_t factor)
{
    return is_power_of_two(factor) ? build_with_constant(builder, LLVMShl, value, ceil_log2(factor))
                                   : build_with_constant(builder, LLVMMul, value, factor);
}

// New instructions go just after `value`, so they run no more often than it does.
static void build_after(const struct divider *d, LLVMValueRef value)
{
    LLVMValueRef next = LLVMIsAInstruction(value) ? LLVMGetNextInstruction(value) : first_in_function(d->function);
    while (LLVMIsAPHINode(next))
        next = LLVMGetNextInstruction(next);
    build_before(d->builder, next);
}

static LLVMValueRef divide(struct divider *d, LLVMValueRef value, unsigned shift, bool is_signed, unsigned depth);

// Null if `value` cannot be taken apart. If one term of a multiple is a multiple, so is the other.
static LLVMValueRef divide_terms(struct divider *d, LLVMValueRef value, unsigned shift, bool is_signed, unsigned depth)
{
    int64_t factor = factor_of(value);
    if (factor) {
        unsigned taken = MIN((unsigned)__builtin_ctzll((uint64_t)factor), shift);
        LLVMValueRef rest = divide(d, LLVMGetOperand(value, 0), shift - taken, true, depth);
        build_after(d, value);
        return build_product(d->builder, rest, (uint64_t)(factor / (1 << taken)));
    }
    if (!is_sum(value, is_signed) ||
        (!is_multiple(d, LLVMGetOperand(value, 1), shift) && !is_multiple(d, LLVMGetOperand(value, 0), shift)))
        return NULL;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    is_signed |= opcode != LLVMOr && LLVMGetNSW(value);
    LLVMValueRef a = divide(d, LLVMGetOperand(value, 0), shift, is_signed, depth);
    LLVMValueRef b = divide(d, LLVMGetOperand(value, 1), shift, is_signed, depth);
    build_after(d, value);
    return LLVMBuildBinOp(d->builder, opcode == LLVMSub ? LLVMSub : LLVMAdd, a, b, "");
}

// `value` is a multiple of 1 << shift.
static LLVMValueRef divide(struct divider *d, LLVMValueRef value, unsigned shift, bool is_signed, unsigned depth)
{
    if (!shift)
        return value;
    if (LLVMIsConstant(value)) {
        uint32_t bits = (uint32_t)constant_bits(value);
        return constant_of(LLVMTypeOf(value), is_signed ? (uint32_t)((int32_t)bits >> shift) : bits >> shift);
    }
    LLVMValueRef quotient = map_get(&d->quotients[is_signed][shift], value);
    if (!quotient && depth < DEEPEST_SUM)
        quotient = divide_terms(d, value, shift, is_signed, depth + 1);
    if (!quotient) {
        build_after(d, value);
        quotient = build_with_constant(d->builder, is_signed ? LLVMAShr : LLVMLShr, value, shift);
    } else if (!map_get_number(&d->is_divided, value) && (factor_of(value) || is_sum(value, false))) {
        map_put_number(&d->is_divided, value, true);
        vector_push(d->arena, &d->divided, value);
    }
    map_put(&d->quotients[is_signed][shift], value, quotient);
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
                        .module = e->program->module,
                        .function = e->function->value,
                        .builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(e->program->module)),
                        .is_divided.arena = e->flow.arena};
    for (unsigned shift = 0; shift <= LARGEST_SHIFT; shift++)
        d.quotients[false][shift].arena = d.quotients[true][shift].arena = d.arena;
    for_each_instruction_in_function (call, e->function->value) {
        unsigned shift = LLVMIsACallInst(call) ? ceil_log2(unit_of(e, call)) : 0;
        if (!shift || LLVMIsConstant(LLVMGetOperand(call, 1)) ||
            storage_of(e, constant_operand(call, 0)) == SpvStorageClassPhysicalStorageBuffer)
            continue;
        LLVMSetOperand(call, 1, divide(&d, LLVMGetOperand(call, 1), shift, false, 0));
        map_put_number(&e->offset_shifts, call, shift);
    }
    while (d.divided.count) {
        LLVMValueRef original = vector_pop(&d.divided);
        if (!LLVMGetFirstUse(original))
            LLVMInstructionEraseFromParent(original);
    }
    LLVMDisposeBuilder(d.builder);
}
