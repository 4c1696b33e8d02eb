// Moves work from the unit that bounds a block to the other, at the price of more instructions. The scheduler's twins
// do that one for one.
//
// Hashes and ciphers are mostly shifts and XOR, which only the FMA unit has. So some XORs become two operations that
// the ADD unit can do: a ^ b is ~a where b is set, and a elsewhere.
//
//     %3 = LSHIFT_XOR %1, %2      =>      %4 = NOT %1; %3 = MUX.bit %4, %1, %2
//
// Sums of bytes in 16-bit lanes are all on the ADD unit. The FMA unit can widen the bytes too, from even places:
//
//     %2 = V2U8_TO_V2U16 %1.b01      =>      %3 = RSHIFT %1, 8; %2 = MKVEC.v4i8 %1.b0, 0, %3.b0, 0
#include "bifrost/bir/build.h"
#include "bifrost/codegen/passes.h"
#include "bifrost/codegen/rewrite/lanes.h"
#include "bifrost/codegen/schedule/twins.h"
#include "support/numbers.h"

// A conversion takes one operation from its unit and gives two to the other.
#define GAIN_PER_CONVERSION 3
// A block with fewer candidates than this is bounded by its dependences, which a conversion lengthens.
#define MIN_CANDIDATES 6

static bool is_plain_xor(const struct bir_instr *instr)
{
    return bir_is_plain_logic(instr, BI_OP_LSHIFT_XOR_I32) && instr->sources[0].kind == BIR_VALUE &&
           instr->sources[1].kind == BIR_VALUE;
}

// How many more instructions need the unit than can do without it.
static int excess_on(const struct bir_function *function, const struct bir_block *block, enum bi_unit unit)
{
    int excess = 0;
    bir_for_each_instr (instr, block) {
        struct bir_instr twin = *instr;
        bool can_leave =
            bi_runs_on(instr->opcode, !unit) || (bir_become_twin(&twin) && bir_runs_on(function->gpu, &twin, !unit));
        excess += can_leave ? -1 : 1;
    }
    return excess;
}

// Inverting the older operand keeps the extra step off the critical path.
static void xor_on_add(struct bir_builder *builder, struct bir_instr *instr)
{
    bool second_is_older = instr->sources[1].index < instr->sources[0].index;
    struct bir_operand a = instr->sources[second_is_older], b = instr->sources[!second_is_older];
    bir_become(instr, BI_OP_MUX_I32, BI_MUX_BIT, BIR_SOURCES(bir_not(builder, a), a, b));
}

static bool widens_bytes(const struct bir_instr *instr)
{
    return instr->opcode == BI_OP_V2U8_TO_V2U16 && instr->sources[0].kind == BIR_VALUE;
}

static void widen_on_fma(struct bir_builder *builder, struct bir_instr *instr)
{
    struct byte_list list = swizzle_bytes(instr->sources[0].swizzle);
    struct bir_operand word = bir_unmodified(instr->sources[0]), zero = bir_swizzled(bir_literal(0), BI_B0), bytes[2];
    struct bir_operand odd =
        (list.bytes[0] | list.bytes[1]) % 2 ? bir_shift_right(builder, word, bir_literal(8)) : word;
    for (unsigned i = 0; i < 2; i++)
        bytes[i] = bir_swizzled(list.bytes[i] % 2 ? odd : word, list.bytes[i] < 2 ? BI_B0 : BI_B2);
    bir_become(instr, BI_OP_MKVEC_V4I8, 0, BIR_SOURCES(bytes[0], zero, bytes[1], zero));
}

static const struct conversion {
    enum bi_unit from;
    bool (*suits)(const struct bir_instr *instr);
    void (*apply)(struct bir_builder *builder, struct bir_instr *instr);
} conversions[] = {{BI_FMA, is_plain_xor, xor_on_add}, {BI_ADD, widens_bytes, widen_on_fma}};

static void balance_block(struct bir_function *function, struct bir_block *block, const struct conversion *conversion)
{
    int candidates = 0, owed = 0;
    bir_for_each_instr (instr, block)
        candidates += conversion->suits(instr);
    int wanted = candidates < MIN_CANDIDATES ? 0 : excess_on(function, block, conversion->from) / GAIN_PER_CONVERSION;
    // They are spread evenly through the block.
    BIR_FOR_EACH_LINKED (instr, wanted > 0 ? block->first : NULL, next) {
        if (conversion->suits(instr) && (owed += wanted) >= candidates) {
            owed -= candidates;
            conversion->apply(&(struct bir_builder){function, block, instr, instr->line}, instr);
        }
    }
}

void bir_balance_units(struct bir_function *function)
{
    bir_for_each_block (block, function)
        BIR_FOR_EACH_ITEM (conversion, conversions, COUNT_OF(conversions))
            balance_block(function, block, conversion);
}
