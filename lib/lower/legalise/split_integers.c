// Rewrites integers of the widths that the target lacks as 32-bit limbs, lowest first: one for a narrow integer,
// several for a wide one. Bits of the top limb beyond the width are arbitrary, and are cleaned where they would matter.
// Vectors of such integers, and intrinsics on them, are already gone.
#include "lower/splitter.h"

static bool is_illegal(const struct target *target, LLVMTypeRef type)
{
    return is_integer_type(type) && !is_legal_integer(target, scalar_bits(type));
}

static unsigned limb_count(LLVMValueRef value)
{
    return (value_bits(value) + 31) / 32;
}

// A value that was not split is legal or constant, so ordinary operations take it apart.
static struct parts limbs_of(struct splitter *splitter, LLVMValueRef value)
{
    const struct parts *known = find_parts(splitter, value);
    if (known)
        return *known;
    struct parts limbs = new_parts(splitter, limb_count(value));
    for (unsigned i = 0; i < limbs.count; i++)
        limbs.values[i] = LLVMBuildIntCast2(splitter->builder,
                                            build_with_constant(splitter->builder, LLVMLShr, value, 32 * (uint64_t)i),
                                            splitter->lowering->i32, false, "");
    return limbs;
}

static struct parts split_incoming(struct splitter *splitter, LLVMValueRef value, struct parts phi_parts)
{
    (void)phi_parts;
    return limbs_of(splitter, value);
}

// `count` clean limbs of the value, extended as needed.
static struct parts extend(struct splitter *splitter, LLVMValueRef value, bool is_signed, unsigned count)
{
    LLVMBuilderRef builder = splitter->builder;
    struct parts source = limbs_of(splitter, value), limbs = new_parts(splitter, count);
    unsigned spare = 32 * source.count - value_bits(value);
    LLVMValueRef top = source.values[source.count - 1];
    if (source.count == 1 && !find_parts(splitter, value))
        top = LLVMBuildIntCast2(builder, value, splitter->lowering->i32, is_signed, "");
    else if (spare && is_signed)
        top = build_with_constant(builder, LLVMAShr, build_with_constant(builder, LLVMShl, top, spare), spare);
    else if (spare)
        top = build_with_constant(builder, LLVMAnd, top, UINT32_MAX >> spare);
    for (unsigned i = 0; i < count; i++) {
        if (i < source.count)
            limbs.values[i] = i + 1 == source.count ? top : source.values[i];
        else
            limbs.values[i] =
                is_signed ? build_with_constant(builder, LLVMAShr, top, 31) : constant_i32(splitter->lowering, 0);
    }
    return limbs;
}

static LLVMValueRef join(struct splitter *splitter, struct parts limbs, LLVMTypeRef type)
{
    LLVMBuilderRef builder = splitter->builder;
    LLVMValueRef low = LLVMBuildIntCast2(builder, limbs.values[0], type, false, "");
    if (scalar_bits(type) <= 32)
        return low;
    LLVMValueRef high = build_with_constant(builder, LLVMShl, LLVMBuildZExt(builder, limbs.values[1], type, ""), 32);
    return LLVMBuildOr(builder, high, low, "");
}

static void finish(struct splitter *splitter, LLVMValueRef instruction, struct parts limbs)
{
    limbs.count = limb_count(instruction);
    if (is_illegal(splitter->lowering->target, LLVMTypeOf(instruction)))
        replace_by_parts(splitter, instruction, limbs);
    else
        replace_by_value(splitter, instruction, join(splitter, limbs, LLVMTypeOf(instruction)));
}

static struct parts limbwise(struct splitter *splitter, LLVMValueRef instruction)
{
    struct parts operands[3], result = new_parts(splitter, limb_count(instruction));
    unsigned count = (unsigned)LLVMGetNumOperands(instruction), first = LLVMIsASelectInst(instruction) ? 1 : 0;
    for (unsigned i = first; i < count; i++)
        operands[i] = limbs_of(splitter, LLVMGetOperand(instruction, i));
    for (unsigned limb = 0; limb < result.count; limb++) {
        LLVMValueRef values[3] = {LLVMGetOperand(instruction, 0)};
        for (unsigned i = first; i < count; i++)
            values[i] = operands[i].values[limb];
        result.values[limb] = build_like(splitter->builder, instruction, splitter->lowering->i32, values);
    }
    return result;
}

// Adds `term` to, or subtracts it from, limb `position` of `total`, and carries upwards.
static void accumulate(struct splitter *splitter, LLVMOpcode opcode, struct parts total, unsigned position,
                       LLVMValueRef term)
{
    LLVMBuilderRef builder = splitter->builder;
    for (; position < total.count && !LLVMIsNull(term); position++) {
        LLVMValueRef old = total.values[position];
        if (opcode == LLVMAdd && LLVMIsNull(old)) {
            total.values[position] = term;
            return;
        }
        total.values[position] = LLVMBuildBinOp(builder, opcode, old, term, "");
        if (position + 1 < total.count) {
            LLVMValueRef carry =
                LLVMBuildICmp(builder, LLVMIntULT, opcode == LLVMAdd ? total.values[position] : old, term, "");
            term = LLVMBuildZExt(builder, carry, splitter->lowering->i32, "");
        }
    }
}

static struct parts add(struct splitter *splitter, LLVMOpcode opcode, struct parts a, struct parts b)
{
    a.values = arena_copy(splitter->arena, a.values, a.count * sizeof(LLVMValueRef));
    for (unsigned i = a.count; i-- > 0;)
        accumulate(splitter, opcode, a, i, b.values[i]);
    return a;
}

static bool is_signed_word(struct splitter *splitter, struct parts limbs)
{
    if (limbs.count != 2)
        return false;
    LLVMValueRef low = limbs.values[0], high = limbs.values[1];
    if (LLVMIsAConstantInt(low))
        return high == build_with_constant(splitter->builder, LLVMAShr, low, 31);
    return LLVMGetInstructionOpcode(high) == LLVMAShr && LLVMGetOperand(high, 0) == low &&
           LLVMGetOperand(high, 1) == constant_i32(splitter->lowering, 31);
}

static struct parts multiply_signed_words(struct splitter *splitter, struct parts a, struct parts b)
{
    struct parts total = new_parts(splitter, 2);
    total.values[0] = LLVMBuildMul(splitter->builder, a.values[0], b.values[0], "");
    total.values[1] = build_operation(splitter->lowering, INTRINSIC_SMUL_HIGH, a.values[0], b.values[0], NULL);
    return total;
}

static struct parts multiply(struct splitter *splitter, struct parts a, struct parts b)
{
    struct parts total = new_parts(splitter, a.count);
    for (unsigned i = 0; i < total.count; i++)
        total.values[i] = constant_i32(splitter->lowering, 0);
    for (unsigned i = 0; i < total.count; i++) {
        for (unsigned j = 0; i + j < total.count; j++) {
            if (LLVMIsNull(a.values[i]) || LLVMIsNull(b.values[j]))
                continue;
            accumulate(splitter, LLVMAdd, total, i + j, LLVMBuildMul(splitter->builder, a.values[i], b.values[j], ""));
            if (i + j + 1 < total.count)
                accumulate(splitter, LLVMAdd, total, i + j + 1,
                           build_operation(splitter->lowering, INTRINSIC_UMUL_HIGH, a.values[i], b.values[j], NULL));
        }
    }
    return total;
}

// The limb that a shift by `distance` whole limbs brings to `position`.
static LLVMValueRef shifted_limb(LLVMOpcode opcode, struct parts limbs, unsigned position, unsigned distance,
                                 LLVMValueRef filling)
{
    unsigned from = opcode == LLVMShl ? position - distance : position + distance;
    return from < limbs.count ? limbs.values[from] : filling;
}

// Shifts by the count's low five bits first, then by a power of two of limbs for each higher bit.
static struct parts shift(struct splitter *splitter, LLVMOpcode opcode, LLVMValueRef value, LLVMValueRef count)
{
    LLVMBuilderRef builder = splitter->builder;
    struct parts limbs =
        opcode == LLVMShl ? limbs_of(splitter, value) : extend(splitter, value, opcode == LLVMAShr, limb_count(value));
    struct parts result = new_parts(splitter, limbs.count);
    count = extend(splitter, count, false, 1).values[0];
    LLVMValueRef within = limbs.count == 1 ? count : build_with_constant(builder, LLVMAnd, count, 31);
    for (unsigned i = 0; i < limbs.count; i++) {
        LLVMValueRef limb = limbs.values[i], next = shifted_limb(opcode, limbs, i, 1, NULL);
        if (LLVMIsNull(within))
            result.values[i] = limb;
        else if (!next)
            result.values[i] = LLVMBuildBinOp(builder, opcode, limb, within, "");
        else if (opcode == LLVMShl)
            result.values[i] = build_operation(splitter->lowering, INTRINSIC_FSHL, limb, next, within);
        else
            result.values[i] = build_operation(splitter->lowering, INTRINSIC_FSHR, next, limb, within);
    }
    for (unsigned distance = 1; distance < limbs.count; distance *= 2) {
        LLVMValueRef filling = opcode == LLVMAShr
                                   ? build_with_constant(builder, LLVMAShr, limbs.values[limbs.count - 1], 31)
                                   : constant_i32(splitter->lowering, 0);
        LLVMValueRef moves =
            LLVMBuildIsNotNull(builder, build_with_constant(builder, LLVMAnd, count, 32 * (uint64_t)distance), "");
        struct parts moved = new_parts(splitter, limbs.count);
        for (unsigned i = 0; i < limbs.count; i++)
            moved.values[i] =
                build_select(builder, moves, shifted_limb(opcode, result, i, distance, filling), result.values[i]);
        result = moved;
    }
    return result;
}

static LLVMValueRef compare(struct splitter *splitter, LLVMValueRef instruction)
{
    LLVMBuilderRef builder = splitter->builder;
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(instruction);
    bool is_signed = predicate >= LLVMIntSGT;
    LLVMIntPredicate unsigned_predicate = is_signed ? predicate - (LLVMIntSGT - LLVMIntUGT) : predicate;
    unsigned count = limb_count(LLVMGetOperand(instruction, 0));
    struct parts a = extend(splitter, LLVMGetOperand(instruction, 0), is_signed, count);
    struct parts b = extend(splitter, LLVMGetOperand(instruction, 1), is_signed, count);
    LLVMValueRef result = NULL;
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef here =
            LLVMBuildICmp(builder, i + 1 == count ? predicate : unsigned_predicate, a.values[i], b.values[i], "");
        if (!result)
            result = here;
        else if (predicate == LLVMIntEQ || predicate == LLVMIntNE)
            result = LLVMBuildBinOp(builder, predicate == LLVMIntEQ ? LLVMAnd : LLVMOr, result, here, "");
        else
            result = LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntEQ, a.values[i], b.values[i], ""), result,
                                     here, "");
    }
    return result;
}

// Divisions and conversions are done in the next legal width.
static void widen(struct splitter *splitter, LLVMValueRef instruction, bool is_signed)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    unsigned count = limb_count(is_integer_type(type) ? instruction : LLVMGetOperand(instruction, 0));
    if (!is_legal_integer(splitter->lowering->target, 32 * count)) {
        report_unsupported(splitter->lowering->program, instruction,
                           "division and conversion of integers wider than %u bits are not supported",
                           32 * (count - 1));
        return;
    }
    LLVMTypeRef wide = integer_type(splitter->lowering, 32 * count);
    LLVMValueRef operands[2];
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        operands[i] = LLVMGetOperand(instruction, (unsigned)i);
        if (is_integer_type(LLVMTypeOf(operands[i])))
            operands[i] = join(splitter, extend(splitter, operands[i], is_signed, count), wide);
    }
    LLVMValueRef result = build_like(splitter->builder, instruction, is_integer_type(type) ? wide : type, operands);
    if (is_integer_type(type))
        finish(splitter, instruction, limbs_of(splitter, result));
    else
        replace_by_value(splitter, instruction, result);
}

static void split(struct splitter *splitter, LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    LLVMValueRef a = LLVMGetOperand(instruction, 0);
    LLVMValueRef b = LLVMIsABinaryOperator(instruction) ? LLVMGetOperand(instruction, 1) : NULL;
    switch (opcode) {
    case LLVMPHI: split_phi(splitter, instruction, limbs_of(splitter, LLVMConstNull(LLVMTypeOf(instruction)))); break;
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
    case LLVMSelect:
    case LLVMFreeze: finish(splitter, instruction, limbwise(splitter, instruction)); break;
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul: {
        struct parts left = limbs_of(splitter, a), right = limbs_of(splitter, b);
        finish(splitter, instruction,
               opcode != LLVMMul ? add(splitter, opcode, left, right)
               : is_signed_word(splitter, left) && is_signed_word(splitter, right)
                   ? multiply_signed_words(splitter, left, right)
                   : multiply(splitter, left, right));
        break;
    }
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr: finish(splitter, instruction, shift(splitter, opcode, a, b)); break;
    case LLVMICmp: replace_by_value(splitter, instruction, compare(splitter, instruction)); break;
    case LLVMTrunc: finish(splitter, instruction, limbs_of(splitter, a)); break;
    case LLVMZExt:
    case LLVMSExt:
        finish(splitter, instruction, extend(splitter, a, opcode == LLVMSExt, limb_count(instruction)));
        break;
    case LLVMUDiv:
    case LLVMURem:
    case LLVMUIToFP:
    case LLVMFPToUI: widen(splitter, instruction, false); break;
    case LLVMSDiv:
    case LLVMSRem:
    case LLVMSIToFP:
    case LLVMFPToSI: widen(splitter, instruction, true); break;
    default: refuse_instruction(splitter->lowering->program, instruction);
    }
}

void split_integers(struct lowering *lowering, LLVMValueRef function)
{
    split_function(lowering, function, is_illegal, split, split_incoming);
}
