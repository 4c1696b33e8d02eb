// Addresses and indices as sums of scaled values, so that two can be seen to lie a constant apart.
//
//     &a[2 * (i + 1)]     and     &a[(i << 1) | 1]      are      a + 8 * i + 8     and     a + 8 * i + 4
#ifndef ACLC_LOWER_OPTIMISE_LINEAR_SUMS_H
#define ACLC_LOWER_OPTIMISE_LINEAR_SUMS_H

#include "lower/lowering.h"

// How a value gets to the width of an address. One that is as wide already is only cut.
enum widening { NOT_WIDENED, SIGN_EXTENDED, ZERO_EXTENDED, WIDENING_COUNT };

struct linear_term {
    uint64_t scale;
    uint32_t variable; // stands for one value, widened in one way
};

// In wrapping arithmetic at the width of an address. The terms ascend by variable.
struct linear_sum {
    const struct linear_term *terms;
    uint32_t count;
    int64_t constant;
};

// Remembers each value's sum, so the function must not change while this is in use.
struct linear_sums {
    struct lowering *lowering;
    struct map known[WIDENING_COUNT];
    uint32_t variable_count;
};

struct linear_sums begin_linear_sums(struct lowering *lowering);
struct linear_sum linear_sum_of_address(struct linear_sums *sums, LLVMValueRef pointer);
// Orders sums by all but their constants.
int compare_linear_terms(const struct linear_sum *a, const struct linear_sum *b);

#endif
