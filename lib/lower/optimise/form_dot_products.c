// Finds products of bytes in a sum, and makes each three or four that take their bytes from one word a dot product.
// What is added to every byte, such as a quantised tensor's zero point, is factored out:
//
//     (a.x + z) * b.x + ... + (a.w + z) * b.w    =>    dot(a, b) + z * dot(b, 0x01010101)
//     a.x * z + ... + a.w * z                    =>    z * dot(a, 0x01010101)
//     77 * a.x + 9 * a.y - 29 * a.z              =>    dot(a, 0x00E3094D)
//
// An unsigned byte is a signed one with its top bit flipped, plus 128. So the same factoring serves a target that
// multiplies only signed bytes, so that it is left no other dot product. In a matrix tile, each row's and each column's
// correction is the same expression wherever it occurs, and common subexpression elimination must follow.
#include "lower/lowering.h"

#include <stdlib.h>

// Two products cost no more than masking and correcting them would. The window keeps long sums linear.
enum { FEWEST_PRODUCTS = 3, WINDOW = 64, ALL_LANES = 0xF };

// Byte `index` of `word`, extended to 32 bits, plus or minus `offset`. Either may be null.
struct factor {
    LLVMValueRef word, offset;
    unsigned index;
    bool is_signed, subtracts;
};

// The sum over `lanes`, a bit for each byte, of the products of whole words' bytes.
struct dot {
    struct factor a, b;
    unsigned lanes;
};

// An operand of one of the sum's additions.
struct term {
    LLVMValueRef addition;
    unsigned operand, position;
    struct factor a, b; // `a` has no word if the term is nothing that we can use
    struct dot dot;     // that takes this term's place, if it has lanes
    bool is_taken;
};

// For dot products with the same offsets: (sum(a) + count * a.offset) * b.offset + sum(b) * a.offset.
struct correction {
    struct factor models[2];
    LLVMValueRef sums[2];
    unsigned count;
};

struct sum {
    struct lowering *lowering;
    struct map positions; // of inner additions
    VECTOR(struct term) terms;
    VECTOR(struct correction) corrections;
};

static bool has_constant_operand(LLVMValueRef value, LLVMOpcode opcode, unsigned *constant)
{
    if (LLVMGetInstructionOpcode(value) != opcode || !LLVMIsAConstantInt(LLVMGetOperand(value, 1)))
        return false;
    *constant = constant_operand(value, 1);
    return true;
}

// The byte that `value` holds in its bits from `position` on, whatever its other bits are.
static struct factor byte_at(LLVMValueRef value, unsigned position, bool is_signed)
{
    for (unsigned amount = 0; LLVMIsAInstruction(value); value = LLVMGetOperand(value, 0)) {
        unsigned width = scalar_bits(LLVMTypeOf(value));
        LLVMTypeRef source = LLVMGetNumOperands(value) ? LLVMTypeOf(LLVMGetOperand(value, 0)) : NULL;
        if (has_constant_operand(value, LLVMExtractElement, &amount) && lane_count(source) * width == 32)
            position += amount * width;
        else if (has_constant_operand(value, LLVMShl, &amount) && amount <= position)
            position -= amount;
        else if ((has_constant_operand(value, LLVMLShr, &amount) || has_constant_operand(value, LLVMAShr, &amount)) &&
                 (uint64_t)position + amount + 8 <= width)
            position += amount;
        else if (!(LLVMIsABitCastInst(value) || (LLVMIsATruncInst(value) && !is_vector_type(source))) ||
                 lane_count(source) * scalar_bits(source) > 32)
            break;
    }
    bool is_word = lane_count(LLVMTypeOf(value)) * scalar_bits(LLVMTypeOf(value)) == 32;
    return (struct factor){
        .word = is_word && position % 8 == 0 ? value : NULL, .index = position / 8, .is_signed = is_signed};
}

// `lane` is 0 for a scalar.
static struct factor extended_byte(LLVMValueRef value, unsigned lane)
{
    unsigned constant = 0;
    if ((LLVMIsASExtInst(value) || LLVMIsAZExtInst(value)) && value_bits(LLVMGetOperand(value, 0)) == 8)
        return byte_at(LLVMGetOperand(value, 0), 8 * lane, LLVMIsASExtInst(value));
    if (is_vector_type(LLVMTypeOf(value)))
        return (struct factor){0};
    if (has_constant_operand(value, LLVMAnd, &constant) && constant == 0xFF)
        return byte_at(LLVMGetOperand(value, 0), 0, false);
    if ((has_constant_operand(value, LLVMAShr, &constant) || has_constant_operand(value, LLVMLShr, &constant)) &&
        constant == 24)
        return byte_at(LLVMGetOperand(value, 0), 24, LLVMGetInstructionOpcode(value) == LLVMAShr);
    return (struct factor){0};
}

static struct factor describe_factor(LLVMValueRef value)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    struct factor factor = extended_byte(value, 0);
    for (unsigned i = 0; !factor.word && i < (opcode == LLVMAdd ? 2 : opcode == LLVMSub); i++) {
        factor = extended_byte(LLVMGetOperand(value, i), 0);
        factor.offset = LLVMGetOperand(value, !i);
        factor.subtracts = opcode == LLVMSub;
    }
    return factor.word ? factor : (struct factor){.offset = value};
}

static bool needs_flip(const struct lowering *lowering, struct factor factor)
{
    return factor.word && !factor.is_signed && lowering->target->fast_dots == FAST_DOTS_SIGNED;
}

static void describe_term(struct lowering *lowering, struct term *term)
{
    LLVMValueRef value = LLVMGetOperand(term->addition, term->operand);
    unsigned amount = 0;
    if (called_intrinsic(value) == INTRINSIC_DOT4X8) {
        struct dot dot = {{.word = LLVMGetOperand(value, 0), .is_signed = constant_operand(value, 2)},
                          {.word = LLVMGetOperand(value, 1), .is_signed = constant_operand(value, 3)},
                          ALL_LANES};
        if (needs_flip(lowering, dot.a) || needs_flip(lowering, dot.b))
            term->dot = dot;
    } else if (has_constant_operand(value, LLVMExtractElement, &amount) &&
               LLVMGetInstructionOpcode(LLVMGetOperand(value, 0)) == LLVMMul) {
        term->b = extended_byte(LLVMGetOperand(LLVMGetOperand(value, 0), 1), amount);
        if (term->b.word)
            term->a = extended_byte(LLVMGetOperand(LLVMGetOperand(value, 0), 0), amount);
    } else if (LLVMGetInstructionOpcode(value) == LLVMMul) {
        struct factor first = describe_factor(LLVMGetOperand(value, 0));
        struct factor second = describe_factor(LLVMGetOperand(value, 1));
        term->a = first.word ? first : second;
        term->b = first.word ? second : first;
    } else {
        bool is_shifted = has_constant_operand(value, LLVMShl, &amount) && amount < 32;
        term->a = describe_factor(is_shifted ? LLVMGetOperand(value, 0) : value);
        term->b.offset = constant_i32(lowering, is_shifted ? 1U << amount : 1);
    }
}

// How the second factors of a dot product's terms may differ, from the cheapest on.
enum likeness { SAME_WORD_OR_VALUE, SMALL_CONSTANTS, ANY_BYTES };

static bool is_small_constant(struct factor factor)
{
    return !factor.word && LLVMIsAConstantInt(factor.offset) && llabs(LLVMConstIntGetSExtValue(factor.offset)) < 256;
}

static bool extend_alike(struct factor x, struct factor y)
{
    return !x.word == !y.word && x.is_signed == y.is_signed && x.offset == y.offset && x.subtracts == y.subtracts;
}

static bool fits_model(struct factor a, struct factor b, const struct dot *model, enum likeness likeness)
{
    if (a.word != model->a.word || !extend_alike(a, model->a))
        return false;
    if (likeness == SMALL_CONSTANTS)
        return is_small_constant(b);
    if (likeness == ANY_BYTES)
        return b.word && extend_alike(b, model->b);
    return b.word == model->b.word && (!b.word || b.index == a.index) && extend_alike(b, model->b);
}

// Gives no word if some constants need a sign and others all eight bits.
static struct factor pack_constants(struct lowering *lowering, const struct factor bytes[4], unsigned lanes)
{
    int64_t least = 0, most = 0;
    uint32_t word = 0;
    for (unsigned i = 0; i < 4; i++) {
        int64_t constant = lanes >> i & 1 ? LLVMConstIntGetSExtValue(bytes[i].offset) : 0;
        least = MIN(least, constant), most = MAX(most, constant);
        word |= (uint32_t)(constant & 0xFF) << 8 * i;
    }
    bool is_signed = least >= INT8_MIN && most <= INT8_MAX;
    return (struct factor){.word = is_signed || !least ? constant_i32(lowering, word) : NULL, .is_signed = is_signed};
}

static LLVMValueRef gather_bytes(struct lowering *lowering, const struct factor bytes[4], unsigned lanes)
{
    LLVMTypeRef type = vector_of(integer_type(lowering, 8), 4);
    LLVMValueRef word = LLVMGetUndef(type);
    for (unsigned i = 0; i < 4; i++) {
        if (!(lanes >> i & 1))
            continue;
        LLVMValueRef byte = LLVMBuildExtractElement(lowering->builder, build_bitcast(lowering, bytes[i].word, type),
                                                    constant_i32(lowering, bytes[i].index), "");
        word = LLVMBuildInsertElement(lowering->builder, word, byte, constant_i32(lowering, i), "");
    }
    return word;
}

// Looks from `first` on for terms that complete `dot`. The last of them gets the dot product.
static bool gather_terms(struct sum *sum, struct term *first, struct dot dot, enum likeness likeness)
{
    struct term *members[4] = {0}, *last = first;
    struct factor others[4] = {0};
    for (struct term *term = first; term <= &vector_last(&sum->terms) && term - first < WINDOW; term++) {
        bool swaps = term->a.word != dot.a.word;
        struct factor a = swaps ? term->b : term->a, b = swaps ? term->a : term->b;
        if (term->a.word && !term->is_taken && fits_model(a, b, &dot, likeness) && !members[a.index]) {
            members[a.index] = last = term;
            others[a.index] = b;
            dot.lanes |= 1U << a.index;
        }
    }
    bool is_plain =
        likeness == SAME_WORD_OR_VALUE && dot.lanes == ALL_LANES && dot.b.word && !dot.a.offset && !dot.b.offset;
    if (sum->lowering->target->fast_dots == FAST_DOTS_NONE ? !is_plain
                                                           : __builtin_popcount(dot.lanes) < FEWEST_PRODUCTS)
        return false;
    build_before(sum->lowering->builder, last->addition);
    if (likeness == ANY_BYTES)
        dot.b.word = gather_bytes(sum->lowering, others, dot.lanes);
    if (likeness == SMALL_CONSTANTS && !(dot.b = pack_constants(sum->lowering, others, dot.lanes)).word)
        return false;
    for (unsigned i = 0; i < 4; i++)
        if (members[i])
            members[i]->is_taken = true;
    last->dot = dot;
    return true;
}

static bool find_dots(struct sum *sum)
{
    bool found = false;
    enum likeness loosest = sum->lowering->target->packed_vectors ? ANY_BYTES : SMALL_CONSTANTS;
    for (enum likeness likeness = SAME_WORD_OR_VALUE; likeness <= loosest; likeness++) {
        vector_for_each (term, &sum->terms) {
            if (term->a.word && !term->is_taken &&
                !gather_terms(sum, term, (struct dot){term->a, term->b, 0}, likeness) && likeness == ANY_BYTES &&
                term->b.word)
                gather_terms(sum, term, (struct dot){term->b, term->a, 0}, likeness);
            found |= term->dot.lanes != 0;
        }
    }
    return found;
}

// Null stands for zero.
static LLVMValueRef add(struct lowering *lowering, LLVMValueRef a, LLVMValueRef b)
{
    return a && b ? LLVMBuildAdd(lowering->builder, a, b, "") : a ? a : b;
}

static LLVMValueRef multiply(struct lowering *lowering, LLVMValueRef a, LLVMValueRef b)
{
    return a && b ? LLVMBuildMul(lowering->builder, a, b, "") : NULL;
}

static LLVMValueRef build_dot(struct lowering *lowering, struct factor a, struct factor b)
{
    if (!LLVMIsAConstantInt(a.word) || !LLVMIsAConstantInt(b.word))
        return BUILD_INTRINSIC(lowering->builder, INTRINSIC_DOT4X8, lowering->i32, a.word, b.word,
                               constant_i32(lowering, a.is_signed), constant_i32(lowering, b.is_signed));
    uint32_t total = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        uint8_t x = LLVMConstIntGetZExtValue(a.word) >> shift, y = LLVMConstIntGetZExtValue(b.word) >> shift;
        total += (uint32_t)((a.is_signed ? (int8_t)x : x) * (b.is_signed ? (int8_t)y : y));
    }
    return constant_i32(lowering, total);
}

static uint32_t in_lanes(unsigned lanes, uint8_t byte)
{
    uint32_t word = 0;
    for (unsigned i = 0; i < 4; i++)
        word |= lanes >> i & 1 ? (uint32_t)byte << 8 * i : 0;
    return word;
}

static struct correction *find_correction(struct sum *sum, const struct dot *dot)
{
    for (uint32_t back = 1; back <= sum->corrections.count && back < WINDOW; back++) {
        struct correction *known = &sum->corrections.items[sum->corrections.count - back];
        if (extend_alike(known->models[0], dot->a) && extend_alike(known->models[1], dot->b))
            return known;
    }
    vector_push(&sum->lowering->scratch, &sum->corrections, (struct correction){.models = {dot->a, dot->b}});
    return &vector_last(&sum->corrections);
}

// Gives the product of the bytes alone, or null, and leaves the rest to a correction.
static LLVMValueRef build_bytes_product(struct sum *sum, const struct dot *dot)
{
    struct lowering *lowering = sum->lowering;
    struct correction *correction = find_correction(sum, dot);
    struct factor sides[] = {dot->a, dot->b};
    correction->count += (unsigned)__builtin_popcount(dot->lanes);
    for (unsigned i = 0; i < 2 && sides[i].word; i++) {
        sides[i].word = build_bitcast(lowering, sides[i].word, lowering->i32);
        if (needs_flip(lowering, sides[i])) {
            sides[i].word = build_with_constant(lowering->builder, LLVMXor, sides[i].word, in_lanes(ALL_LANES, 0x80));
            sides[i].is_signed = true;
        }
        struct factor other = correction->models[!i];
        struct factor ones = {.word = constant_i32(lowering, in_lanes(dot->lanes, 1)), .is_signed = sides[i].is_signed};
        if (other.offset || needs_flip(lowering, other))
            correction->sums[i] = add(lowering, correction->sums[i], build_dot(lowering, sides[i], ones));
    }
    if (!sides[1].word)
        return NULL;
    struct factor *masked = &sides[LLVMIsAConstantInt(sides[1].word) != NULL];
    if (dot->lanes != ALL_LANES)
        masked->word = build_with_constant(lowering->builder, LLVMAnd, masked->word, in_lanes(dot->lanes, 0xFF));
    return build_dot(lowering, sides[0], sides[1]);
}

static LLVMValueRef build_correction(struct lowering *lowering, const struct correction *correction)
{
    LLVMValueRef offsets[2];
    for (unsigned i = 0; i < 2; i++) {
        struct factor model = correction->models[i];
        offsets[i] = add(lowering, model.subtracts ? LLVMBuildNeg(lowering->builder, model.offset, "") : model.offset,
                         needs_flip(lowering, model) ? constant_i32(lowering, 128) : NULL);
    }
    LLVMValueRef all_a = correction->sums[0];
    if (offsets[1])
        all_a = add(lowering, all_a, multiply(lowering, offsets[0], constant_i32(lowering, correction->count)));
    LLVMValueRef first = multiply(lowering, all_a, offsets[1]);
    return add(lowering, first, multiply(lowering, correction->sums[1], offsets[0]));
}

static bool is_addition(LLVMValueRef value)
{
    return LLVMGetInstructionOpcode(value) == LLVMAdd && !is_vector_type(LLVMTypeOf(value)) && value_bits(value) == 32;
}

// Whether `value` is nothing but a part of a larger sum.
static bool is_only_added(LLVMValueRef value)
{
    LLVMValueRef user = has_one_use(value) ? LLVMGetUser(LLVMGetFirstUse(value)) : NULL;
    return user && is_addition(user) && LLVMGetInstructionParent(user) == LLVMGetInstructionParent(value);
}

static int compare_terms(const void *first, const void *second)
{
    const struct term *a = first, *b = second;
    return a->position != b->position ? (a->position < b->position ? -1 : 1) : (int)a->operand - (int)b->operand;
}

// Lists them in the order of the code, both operands of every addition. Returns whether any is of interest.
static bool collect_terms(struct sum *sum, LLVMValueRef root)
{
    bool has_bytes = false;
    sum->terms.count = sum->corrections.count = 0;
    vector_push(&sum->lowering->scratch, &sum->terms, (struct term){.addition = root, .position = UINT32_MAX});
    vector_push(&sum->lowering->scratch, &sum->terms,
                (struct term){.addition = root, .operand = 1, .position = UINT32_MAX});
    for (uint32_t i = 0; i < sum->terms.count; i++) {
        struct term *term = &sum->terms.items[i];
        LLVMValueRef value = LLVMGetOperand(term->addition, term->operand);
        uint32_t position = map_get_number(&sum->positions, value);
        if (!position)
            describe_term(sum->lowering, term);
        has_bytes |= term->a.word || term->dot.lanes;
        for (unsigned operand = 0; position && operand < 2; operand++)
            vector_push(&sum->lowering->scratch, &sum->terms,
                        (struct term){.addition = value, .operand = operand, .position = position});
    }
    if (has_bytes)
        qsort(sum->terms.items, sum->terms.count, sizeof(struct term), compare_terms);
    return has_bytes;
}

// The sum is built again where it was, so that no value lives longer than it did.
static bool rewrite_sum(struct sum *sum, LLVMValueRef root)
{
    if (!collect_terms(sum, root) || !find_dots(sum))
        return false;
    struct lowering *lowering = sum->lowering;
    LLVMValueRef total = NULL;
    vector_for_each (term, &sum->terms) {
        LLVMValueRef value = LLVMGetOperand(term->addition, term->operand);
        build_before(lowering->builder, term->addition);
        if (term->dot.lanes)
            total = add(lowering, total, build_bytes_product(sum, &term->dot));
        else if (!term->is_taken && !map_get_number(&sum->positions, value))
            total = add(lowering, total, value);
    }
    vector_for_each (correction, &sum->corrections)
        total = add(lowering, total, build_correction(lowering, correction));
    LLVMReplaceAllUsesWith(root, total);
    return true;
}

void form_dot_products(struct lowering *lowering, LLVMValueRef function)
{
    if (!target_has_operation(lowering->target, INTRINSIC_DOT4X8, lowering->i32))
        return;
    struct sum sum = {.lowering = lowering, .positions.arena = &lowering->scratch};
    for_each_instruction_in_function (instruction, function) {
        if (is_addition(instruction) && is_only_added(instruction)) {
            map_put_number(&sum.positions, instruction, sum.positions.count + 1);
        } else if (is_addition(instruction)) {
            rewrite_sum(&sum, instruction);
        } else if (called_intrinsic(instruction) == INTRINSIC_DOT4X8 && !is_only_added(instruction)) {
            build_before(lowering->builder, LLVMGetNextInstruction(instruction));
            LLVMValueRef alone = LLVMBuildAdd(lowering->builder, instruction, constant_i32(lowering, 0), "");
            LLVMReplaceAllUsesWith(instruction, alone);
            LLVMSetOperand(alone, 0, instruction);
            if (!rewrite_sum(&sum, alone))
                replace_instruction(alone, instruction);
        }
    }
}
