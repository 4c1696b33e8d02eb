// Removes the operations that the lowered form lacks: LLVM's rarer intrinsics, the optional ones that the target
// declines, and arithmetic on booleans.
#include "lower/lowering.h"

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

static LLVMValueRef same_as(struct lowering *lowering, LLVMValueRef call, unsigned intrinsic)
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
        LLVMValueRef lane = LLVMBuildExtractElement(lowering->builder, vector, number(lowering, i), "");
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
    {"llvm.rint", same_as, INTRINSIC_RINT},
    {"llvm.nearbyint", same_as, INTRINSIC_RINT},
    {"llvm.minimumnum", same_as, INTRINSIC_FMIN},
    {"llvm.maximumnum", same_as, INTRINSIC_FMAX},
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

static void expand_foreign_intrinsic(struct lowering *lowering, LLVMValueRef call)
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

static LLVMValueRef byte_of(LLVMBuilderRef builder, LLVMValueRef word, unsigned index, bool is_signed)
{
    if (!is_signed)
        return build_with_constant(builder, LLVMAnd, build_with_constant(builder, LLVMLShr, word, 8 * index), 0xFF);
    return build_with_constant(builder, LLVMAShr, build_with_constant(builder, LLVMShl, word, 24 - 8 * index), 24);
}

static LLVMValueRef dot_bytes(LLVMBuilderRef builder, LLVMValueRef call)
{
    LLVMValueRef sum = NULL;
    for (unsigned i = 0; i < 4; i++) {
        LLVMValueRef a = byte_of(builder, LLVMGetOperand(call, 0), i, constant_operand(call, 2));
        LLVMValueRef b = byte_of(builder, LLVMGetOperand(call, 1), i, constant_operand(call, 3));
        LLVMValueRef product = LLVMBuildMul(builder, a, b, "");
        sum = sum ? LLVMBuildAdd(builder, sum, product, "") : product;
    }
    return sum;
}

static void expand_call(struct lowering *lowering, LLVMValueRef call)
{
    enum intrinsic intrinsic = called_intrinsic(call);
    if (intrinsic && target_has_operation(lowering->target, intrinsic, LLVMTypeOf(call)))
        return;
    build_before(lowering->builder, call);
    if (!intrinsic)
        expand_foreign_intrinsic(lowering, call);
    else if (intrinsic == INTRINSIC_DOT4X8)
        replace_instruction(call, dot_bytes(lowering->builder, call));
    else
        replace_instruction(call, same_as(lowering, call, intrinsic));
}

static bool is_boolean(LLVMValueRef value)
{
    return scalar_bits(LLVMTypeOf(value)) == 1;
}

static LLVMValueRef compare_booleans(LLVMBuilderRef builder, LLVMValueRef compare)
{
    LLVMValueRef a = LLVMGetOperand(compare, 0), b = LLVMGetOperand(compare, 1);
    switch (LLVMGetICmpPredicate(compare)) {
    case LLVMIntNE: return LLVMBuildXor(builder, a, b, "");
    case LLVMIntEQ: return LLVMBuildNot(builder, LLVMBuildXor(builder, a, b, ""), "");
    case LLVMIntULT:
    case LLVMIntSGT: return LLVMBuildAnd(builder, LLVMBuildNot(builder, a, ""), b, "");
    case LLVMIntUGT:
    case LLVMIntSLT: return LLVMBuildAnd(builder, a, LLVMBuildNot(builder, b, ""), "");
    case LLVMIntULE:
    case LLVMIntSGE: return LLVMBuildOr(builder, LLVMBuildNot(builder, a, ""), b, "");
    default: return LLVMBuildOr(builder, a, LLVMBuildNot(builder, b, ""), "");
    }
}

// Returns null where the instruction may stay.
static LLVMValueRef expand_boolean_operation(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    LLVMValueRef a = LLVMGetOperand(instruction, 0);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    switch (opcode) {
    case LLVMAdd:
    case LLVMSub: return LLVMBuildXor(builder, a, LLVMGetOperand(instruction, 1), "");
    case LLVMMul: return LLVMBuildAnd(builder, a, LLVMGetOperand(instruction, 1), "");
    case LLVMICmp: return is_boolean(a) ? compare_booleans(builder, instruction) : NULL;
    case LLVMTrunc:
        return LLVMBuildICmp(builder, LLVMIntNE, build_with_constant(builder, LLVMAnd, a, 1),
                             LLVMConstNull(LLVMTypeOf(a)), "");
    case LLVMFPToUI:
    case LLVMFPToSI: return LLVMBuildIsNotNull(builder, LLVMBuildFPToSI(builder, a, integers_like(type, 32), ""), "");
    case LLVMUIToFP:
    case LLVMSIToFP:
        return LLVMBuildSelect(builder, a,
                               splat_constant(type, LLVMConstReal(scalar_type(type), opcode == LLVMUIToFP ? 1 : -1)),
                               LLVMConstNull(type), "");
    default: return NULL;
    }
}

void expand_operations(struct lowering *lowering, LLVMValueRef function)
{
    for_each_instruction_in_function (instruction, function) {
        if (called_function(instruction)) {
            expand_call(lowering, instruction);
        } else if (LLVMGetNumOperands(instruction) > 0 &&
                   (is_boolean(instruction) || is_boolean(LLVMGetOperand(instruction, 0)))) {
            build_before(lowering->builder, instruction);
            LLVMValueRef replacement = expand_boolean_operation(lowering->builder, instruction);
            if (replacement)
                replace_instruction(instruction, replacement);
        }
    }
}
