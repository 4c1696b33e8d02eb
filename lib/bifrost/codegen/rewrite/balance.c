// Hashes and ciphers are mostly shifts and XOR, which only the FMA unit has. Where that unit bounds a block, some XORs
// become two operations that the ADD unit can do: a ^ b is ~a where b is set, and a elsewhere.
//
//     %3 = LSHIFT_XOR %1, %2      =>      %4 = NOT %1; %3 = MUX.bit %4, %1, %2
#include "bifrost/bir/build.h"
#include "bifrost/codegen/passes.h"
#include "bifrost/codegen/schedule/twins.h"

// A conversion takes one operation from FMA and gives two to ADD.
#define GAIN_PER_CONVERSION 3
// A block with fewer XORs than this is bounded by its dependences, which a conversion lengthens.
#define MIN_CANDIDATES 6

static bool is_candidate(const struct bir_instr *instr)
{
    return bir_is_plain_logic(instr, BI_OP_LSHIFT_XOR_I32) && instr->sources[0].kind == BIR_VALUE &&
           instr->sources[1].kind == BIR_VALUE;
}

// How many more instructions need the FMA unit than can do without it.
static int excess_on_fma(const struct bir_function *function, const struct bir_block *block)
{
    int excess = 0;
    bir_for_each_instr (instr, block) {
        struct bir_instr twin = *instr;
        bool suits_add =
            bi_runs_on(instr->opcode, BI_ADD) || (bir_become_twin(&twin) && bir_runs_on(function->gpu, &twin, BI_ADD));
        excess += suits_add ? -1 : 1;
    }
    return excess;
}

// Inverting the older operand keeps the extra step off the critical path.
static void convert(struct bir_function *function, struct bir_block *block, struct bir_instr *instr)
{
    bool second_is_older = instr->sources[1].index < instr->sources[0].index;
    struct bir_operand a = instr->sources[second_is_older], b = instr->sources[!second_is_older];
    struct bir_builder builder = {function, block, instr, instr->line};
    bir_become(instr, BI_OP_MUX_I32, BI_MUX_BIT, BIR_SOURCES(bir_not(&builder, a), a, b));
}

void bir_balance_units(struct bir_function *function)
{
    bir_for_each_block (block, function) {
        int candidates = 0, owed = 0;
        bir_for_each_instr (instr, block)
            candidates += is_candidate(instr);
        int wanted = candidates < MIN_CANDIDATES ? 0 : excess_on_fma(function, block) / GAIN_PER_CONVERSION;
        // They are spread evenly through the block.
        BIR_FOR_EACH_LINKED (instr, wanted > 0 ? block->first : NULL, next) {
            if (is_candidate(instr) && (owed += wanted) >= candidates) {
                owed -= candidates;
                convert(function, block, instr);
            }
        }
    }
}
