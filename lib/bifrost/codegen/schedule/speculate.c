// A block that ends in a branch often has empty slots, and the block that it falls into may begin with arithmetic that
// could run there for nothing. This finds such instructions; the scheduler keeps a move only if it is free.
//
//     * -   + BRANCHZ %1, elsewhere           * %3 = IMUL %2, 5   + BRANCHZ %1, elsewhere
//     %3 = IMUL %2, 5                   =>
#include "bifrost/codegen/schedule/schedule.h"

// Instructions into the next block. Further ones seldom have their sources ready.
#define MAX_DISTANCE 12

static bool reads(const struct bir_instr *instr, uint32_t value)
{
    bir_for_each_value_source (source, instr) {
        if (source->index == value)
            return true;
    }
    return false;
}

// Nothing may need the result's old contents, on either path.
static bool can_speculate(const struct bir_block *block, const struct bir_instr *instr)
{
    if (!bir_is_arithmetic(instr) || reads(block->last, instr->results[0]))
        return false;
    vector_for_each (value, &block->live_out) {
        if (*value == instr->results[0])
            return false;
    }
    for (const struct bir_instr *earlier = instr->previous; earlier; earlier = earlier->previous) {
        if (bir_defines(earlier, instr->results[0]))
            return false;
        bir_for_each_result (result, earlier) {
            if (reads(instr, *result))
                return false;
        }
    }
    return true;
}

struct bir_instr *schedule_find_speculation(const struct bir_block *block, unsigned skipped)
{
    const struct bir_block *next = block->successors[0];
    if (!bir_branch_of(block) || block->last->opcode == BI_OP_JUMP || next->predecessors.count != 1)
        return NULL;
    struct bir_instr *instr = next->first;
    for (unsigned distance = 0; instr && distance < MAX_DISTANCE; distance++, instr = instr->next) {
        if (can_speculate(block, instr) && !skipped--)
            return instr;
    }
    return NULL;
}
