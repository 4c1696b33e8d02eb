// Removes LLVM's rarer intrinsics, which the lowered form lacks. Hints are simply dropped.
//
//     llvm.assume(x > 0)
//     r = llvm.scmp(a, b)       =>       r = zext(a > b) - zext(b > a)
#include "lower/legalise/foreign_intrinsics.h"

typedef LLVMValueRef expansion(struct lowering *lowering, LLVMValueRef call, unsigned variant);

static LLVMValueRef first_operand(struct lowering *lowering, LLVMValueRef call, unsigned variant)
{
    (void)lowering, (void)variant;
    return LLVMGetOperand(call, 0);
}

static LLVMValueRef constant_result(struct lowering *lowering, LLVMValueRef call, unsigned value)
{
    (void)lowering;
    return constant_of(LLVMTypeOf(call), value);
}

LLVMValueRef build_call_as(struct lowering *lowering, LLVMValueRef call, unsigned intrinsic)
{
    unsigned count = LLVMGetNumArgOperands(call);
    return build_operation(lowering, intrinsic, LLVMGetOperand(call, 0), count > 1 ? LLVMGetOperand(call, 1) : NULL,
                           count > 2 ? LLVMGetOperand(call, 2) : NULL);
}

static LLVMValueRef compare_three_ways(struct lowering *lowering, LLVMValueRef call, unsigned greater)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef a = LLVMGetOperand(call, 0), b = LLVMGetOperand(call, 1);
    LLVMValueRef above = LLVMBuildZExt(builder, LLVMBuildICmp(builder, greater, a, b, ""), LLVMTypeOf(call), "");
    LLVMValueRef below = LLVMBuildZExt(builder, LLVMBuildICmp(builder, greater, b, a, ""), LLVMTypeOf(call), "");
    return LLVMBuildSub(builder, above, below, "");
}

// Each class of floats is a range of bit patterns, so the test is exact even where subnormals flush.
static LLVMValueRef test_class(struct lowering *lowering, LLVMValueRef call, unsigned variant)
{
    (void)variant;
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef value = LLVMGetOperand(call, 0);
    unsigned classes = constant_operand(call, 1), bits = scalar_bits(LLVMTypeOf(value));
    unsigned fraction_bits = bits == 16 ? 10 : bits == 32 ? 23 : 52;
    uint64_t sign = (uint64_t)1 << (bits - 1), normal = (uint64_t)1 << fraction_bits, infinity = sign - normal;
    const struct {
        uint64_t start;
        unsigned positive_class, negative_class;
    } ranges[] = {
        {0, 6, 5},   {1, 7, 4}, {normal, 8, 3}, {infinity, 9, 2}, {infinity + 1, 0, 0}, {infinity + normal / 2, 1, 1},
        {sign, 0, 0}};

    LLVMTypeRef type = integers_like(LLVMTypeOf(value), bits);
    LLVMValueRef pattern = LLVMBuildBitCast(builder, value, type, ""), result = LLVMConstNull(LLVMTypeOf(call));
    for (size_t i = 0; i + 1 < COUNT_OF(ranges); i++) {
        bool positive = classes >> ranges[i].positive_class & 1, negative = classes >> ranges[i].negative_class & 1;
        if (!positive && !negative)
            continue;
        LLVMValueRef tested = positive && negative ? build_with_constant(builder, LLVMAnd, pattern, sign - 1) : pattern;
        tested = build_with_constant(builder, LLVMSub, tested, ranges[i].start + (positive ? 0 : sign));
        LLVMValueRef length = constant_of(type, ranges[i + 1].start - ranges[i].start);
        result = LLVMBuildOr(builder, result, LLVMBuildICmp(builder, LLVMIntULT, tested, length, ""), "");
    }
    return result;
}

static LLVMValueRef reduce(struct lowering *lowering, LLVMValueRef call, unsigned opcode)
{
    LLVMValueRef vector = LLVMGetOperand(call, 0), result = NULL;
    for (unsigned i = 0; i < lane_count(LLVMTypeOf(vector)); i++) {
        LLVMValueRef lane = LLVMBuildExtractElement(lowering->builder, vector, constant_i32(lowering, i), "");
        result = result ? LLVMBuildBinOp(lowering->builder, opcode, result, lane, "") : lane;
    }
    return result;
}

static const struct {
    const char *name;
    expansion *expand; // null for a hint that is simply dropped; those come first
    unsigned variant;
} foreign_intrinsics[] = {
    {"llvm.assume", NULL, 0},
    {"llvm.experimental.noalias.scope.decl", NULL, 0},
    {"llvm.lifetime", NULL, 0},
    {"llvm.invariant", NULL, 0},
    {"llvm.prefetch", NULL, 0},
    {"llvm.sideeffect", NULL, 0},
    {"llvm.trap", NULL, 0},
    {"llvm.expect", first_operand, 0},
    {"llvm.canonicalize", first_operand, 0},
    {"llvm.is.constant", constant_result, false},
    {"llvm.rint", build_call_as, INTRINSIC_RINT},
    {"llvm.nearbyint", build_call_as, INTRINSIC_RINT},
    {"llvm.minimumnum", build_call_as, INTRINSIC_FMIN},
    {"llvm.maximumnum", build_call_as, INTRINSIC_FMAX},
    {"llvm.scmp", compare_three_ways, LLVMIntSGT},
    {"llvm.ucmp", compare_three_ways, LLVMIntUGT},
    {"llvm.is.fpclass", test_class, 0},
    {"llvm.vector.reduce.add", reduce, LLVMAdd},
    {"llvm.vector.reduce.and", reduce, LLVMAnd},
    {"llvm.vector.reduce.or", reduce, LLVMOr},
};

bool is_only_hint(LLVMValueRef instruction)
{
    for (size_t i = 0; i < COUNT_OF(foreign_intrinsics) && !foreign_intrinsics[i].expand; i++)
        if (calls_function_named(instruction, foreign_intrinsics[i].name))
            return true;
    return false;
}

void expand_foreign_intrinsic(struct lowering *lowering, LLVMValueRef call)
{
    for (size_t i = 0; i < COUNT_OF(foreign_intrinsics); i++) {
        if (!calls_function_named(call, foreign_intrinsics[i].name))
            continue;
        if (foreign_intrinsics[i].expand)
            replace_instruction(call, foreign_intrinsics[i].expand(lowering, call, foreign_intrinsics[i].variant));
        else
            replace_instruction(call, LLVMGetFirstUse(call) ? LLVMGetPoison(LLVMTypeOf(call)) : NULL);
        return;
    }
}

void expand_foreign_intrinsics(struct lowering *lowering, LLVMValueRef function)
{
    for_each_instruction_in_function (instruction, function) {
        if (called_function(instruction) && !called_intrinsic(instruction)) {
            build_before(lowering->builder, instruction);
            expand_foreign_intrinsic(lowering, instruction);
        }
    }
}
