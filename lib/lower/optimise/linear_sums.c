// See linear_sums.h. Whatever cannot be taken apart is a variable of its own, which is always right.
#include "lower/optimise/linear_sums.h"

// Both only bound the work for one value. With them, the corpus gets the merges that LLVM's vectoriser finds.
enum { MOST_TERMS = 24, MOST_DEPTH = 100 };

static struct linear_sum sum_of(struct linear_sums *sums, LLVMValueRef value, enum widening widening, unsigned depth);

struct linear_sums begin_linear_sums(struct lowering *lowering)
{
    struct linear_sums sums = {.lowering = lowering};
    for (unsigned i = 0; i < WIDENING_COUNT; i++)
        sums.known[i].arena = &lowering->scratch;
    return sums;
}

static int64_t wrap(const struct linear_sums *sums, uint64_t number)
{
    return sums->lowering->target->pointer_bits == 32 ? (int32_t)number : (int64_t)number;
}

// a + scale * b
static struct linear_sum add_scaled(struct linear_sums *sums, struct linear_sum a, struct linear_sum b, uint64_t scale)
{
    int64_t constant = wrap(sums, (uint64_t)a.constant + scale * (uint64_t)b.constant);
    if (!b.count)
        return (struct linear_sum){a.terms, a.count, constant};
    struct linear_term *terms = arena_array(&sums->lowering->scratch, struct linear_term, a.count + b.count);
    uint32_t count = 0;
    for (uint32_t i = 0, j = 0; i < a.count || j < b.count;) {
        uint32_t variable =
            MIN(i < a.count ? a.terms[i].variable : UINT32_MAX, j < b.count ? b.terms[j].variable : UINT32_MAX);
        uint64_t total = 0;
        if (i < a.count && a.terms[i].variable == variable)
            total += a.terms[i++].scale;
        if (j < b.count && b.terms[j].variable == variable)
            total += scale * b.terms[j++].scale;
        if (wrap(sums, total))
            terms[count++] = (struct linear_term){(uint64_t)wrap(sums, total), variable};
    }
    return (struct linear_sum){terms, count, constant};
}

static bool is_narrow(const struct linear_sums *sums, LLVMValueRef integer)
{
    return value_bits(integer) < sums->lowering->target->pointer_bits;
}

static struct linear_sum sum_of_element(struct linear_sums *sums, LLVMValueRef pointer, unsigned depth)
{
    LLVMTargetDataRef layout = sums->lowering->layout;
    struct linear_sum sum = sum_of(sums, LLVMGetOperand(pointer, 0), NOT_WIDENED, depth);
    LLVMTypeRef type = LLVMGetGEPSourceElementType(pointer);
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(pointer); i++) {
        LLVMValueRef index = LLVMGetOperand(pointer, i);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned member = constant_operand(pointer, i);
            sum = add_scaled(sums, sum, (struct linear_sum){.constant = 1}, member_offset(layout, type, member));
            type = member_type(type, member);
            continue;
        }
        type = i > 1 ? member_type(type, 0) : type;
        sum = add_scaled(sums, sum, sum_of(sums, index, is_narrow(sums, index) ? SIGN_EXTENDED : NOT_WIDENED, depth),
                         LLVMABISizeOfType(layout, type));
    }
    return sum;
}

// Whether the second operand is a constant whose bits are all clear in the first, so that nothing carries.
static bool fills_clear_bits(const struct linear_sums *sums, LLVMValueRef value)
{
    LLVMValueRef constant = LLVMGetOperand(value, 1);
    return LLVMIsAConstantInt(constant) &&
           !(LLVMConstIntGetZExtValue(constant) &
             ~bridge_known_bits(sums->lowering->module, LLVMGetOperand(value, 0)).zeros);
}

// Whether widening the result is the same as working on widened operands.
static bool widens_operands(LLVMValueRef value, enum widening widening)
{
    return widening == NOT_WIDENED || (widening == SIGN_EXTENDED ? LLVMGetNSW(value) : LLVMGetNUW(value));
}

static bool adds(const struct linear_sums *sums, LLVMValueRef value, enum widening widening)
{
    switch (LLVMGetInstructionOpcode(value)) {
    case LLVMAdd: return widens_operands(value, widening) || fills_clear_bits(sums, value);
    case LLVMOr: return LLVMGetIsDisjoint(value) || fills_clear_bits(sums, value);
    default: return false;
    }
}

static bool expand_integer(struct linear_sums *sums, LLVMValueRef value, enum widening widening, unsigned depth,
                           struct linear_sum *sum)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (opcode == LLVMSExt || opcode == LLVMZExt || opcode == LLVMTrunc) {
        LLVMValueRef source = LLVMGetOperand(value, 0);
        if (value_bits(source) > 64 || (opcode == LLVMTrunc && widening != NOT_WIDENED) ||
            (opcode == LLVMSExt && widening == ZERO_EXTENDED))
            return false;
        bool is_signed = opcode == LLVMSExt || (opcode == LLVMZExt && LLVMGetNNeg(value));
        *sum = sum_of(sums, source,
                      !is_narrow(sums, source) ? NOT_WIDENED
                      : is_signed              ? SIGN_EXTENDED
                                               : ZERO_EXTENDED,
                      depth);
        return true;
    }
    bool is_product = opcode == LLVMMul || opcode == LLVMShl;
    if (!adds(sums, value, widening) && !((is_product || opcode == LLVMSub) && widens_operands(value, widening)))
        return false;
    struct linear_sum a = sum_of(sums, LLVMGetOperand(value, 0), widening, depth);
    struct linear_sum b = sum_of(sums, LLVMGetOperand(value, 1), widening, depth);
    if (!is_product)
        *sum = add_scaled(sums, a, b, opcode == LLVMSub ? UINT64_MAX : 1);
    else if (opcode == LLVMMul && !(a.count && b.count))
        *sum = add_scaled(sums, (struct linear_sum){0}, a.count ? a : b, (uint64_t)(a.count ? b : a).constant);
    else if (opcode == LLVMShl && LLVMIsAConstantInt(LLVMGetOperand(value, 1)) && (uint64_t)b.constant < 64)
        *sum = add_scaled(sums, (struct linear_sum){0}, a, (uint64_t)1 << b.constant);
    else
        return false;
    return true;
}

static bool expand(struct linear_sums *sums, LLVMValueRef value, enum widening widening, unsigned depth,
                   struct linear_sum *sum)
{
    if (LLVMIsAGetElementPtrInst(value) ||
        (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr)) {
        *sum = sum_of_element(sums, value, depth);
        return true;
    }
    return LLVMIsAInstruction(value) && is_integer_type(LLVMTypeOf(value)) && value_bits(value) <= 64 &&
           expand_integer(sums, value, widening, depth, sum);
}

static struct linear_sum sum_of(struct linear_sums *sums, LLVMValueRef value, enum widening widening, unsigned depth)
{
    if (LLVMIsAConstantInt(value) && value_bits(value) <= 64)
        return (struct linear_sum){.constant = wrap(sums, widening == ZERO_EXTENDED
                                                              ? LLVMConstIntGetZExtValue(value)
                                                              : (uint64_t)LLVMConstIntGetSExtValue(value))};
    struct arena *arena = &sums->lowering->scratch;
    struct linear_sum *sum = map_get(&sums->known[widening], value);
    if (sum)
        return *sum;
    sum = arena_new(arena, struct linear_sum);
    if (depth == MOST_DEPTH || !expand(sums, value, widening, depth + 1, sum) || sum->count > MOST_TERMS) {
        struct linear_term term = {1, ++sums->variable_count};
        *sum = (struct linear_sum){arena_copy(arena, &term, sizeof term), 1, 0};
    }
    map_put(&sums->known[widening], value, sum);
    return *sum;
}

struct linear_sum linear_sum_of_address(struct linear_sums *sums, LLVMValueRef pointer)
{
    return sum_of(sums, pointer, NOT_WIDENED, 0);
}

int compare_linear_terms(const struct linear_sum *a, const struct linear_sum *b)
{
    if (a->count != b->count)
        return a->count < b->count ? -1 : 1;
    for (uint32_t i = 0; i < a->count; i++) {
        if (a->terms[i].variable != b->terms[i].variable)
            return a->terms[i].variable < b->terms[i].variable ? -1 : 1;
        if (a->terms[i].scale != b->terms[i].scale)
            return a->terms[i].scale < b->terms[i].scale ? -1 : 1;
    }
    return 0;
}
