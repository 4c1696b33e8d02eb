// Which values are live between blocks, and how many are live at once.
#ifndef ACLC_BIFROST_BIR_LIVENESS_H
#define ACLC_BIFROST_BIR_LIVENESS_H

#include "bifrost/bir/bir.h"

// Fills every block's live_in and live_out, in increasing order of value. A phi's source is live out of its
// predecessor, and its result is not live in. A value may have several definitions.
void bir_compute_liveness(struct bir_function *function);

// Summed over a function's blocks. The lists, and the passes that read them, can be quadratic in the function's size.
enum { BIR_MOST_LIVE_VALUES = 32000000 };
bool bir_liveness_is_within_limit(struct bir_function *function);

// A set of values that is emptied in constant time.
struct bir_live_set {
    uint32_t *stamps;
    uint32_t stamp, count;
};

struct bir_live_set bir_new_live_set(struct bir_function *function);
// Makes `values` the only members.
void bir_reset_live_set(struct bir_live_set *set, const bir_values *values);
// Moves the set from just after `instr` to just before it, and returns how many registers `instr` needs in all.
uint32_t bir_step_backwards(struct bir_live_set *set, const struct bir_instr *instr);
// The most values that are live at once in `block`. `set` is scratch space.
uint32_t bir_block_pressure(const struct bir_block *block, struct bir_live_set *set);
uint32_t bir_highest_pressure(struct bir_function *function); // of any block; it computes liveness

static inline bool bir_is_live(const struct bir_live_set *set, uint32_t value)
{
    return set->stamps[value] == set->stamp;
}

static inline void bir_make_live(struct bir_live_set *set, uint32_t value)
{
    set->count += !bir_is_live(set, value);
    set->stamps[value] = set->stamp;
}

static inline void bir_make_dead(struct bir_live_set *set, uint32_t value)
{
    set->count -= bir_is_live(set, value);
    set->stamps[value] = 0;
}

#endif
