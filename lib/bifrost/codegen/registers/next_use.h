// Estimates how soon a value is next needed, from where its uses lie in the order of the code.
#ifndef ACLC_BIFROST_CODEGEN_NEXT_USE_H
#define ACLC_BIFROST_CODEGEN_NEXT_USE_H

#include "bifrost/bir/bir.h"

// Leaving a loop counts as this many instructions, so that any use within a loop is nearer than any after it.
#define LOOP_EXIT_DISTANCE 100000u

// Instructions are numbered through the function. Ranges exclude their ends.
struct next_uses {
    bir_values *uses;      // by value, in order
    uint32_t *block_start; // by block, and one more for the end
    uint32_t *loop_end;    // by header
};

struct next_uses next_uses_find(struct arena *arena, const struct bir_function *function);
// For a value that is live at `position`, which is within `block` or just after it.
uint64_t next_use_distance(const struct next_uses *uses, const struct bir_block *block, uint32_t position,
                           uint32_t value);
bool next_use_is_in_loop(const struct next_uses *uses, const struct bir_block *header, uint32_t value);

#endif
