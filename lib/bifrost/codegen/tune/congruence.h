// What an address is modulo 16: for certain, and provided that some values which the whole launch shares, such as
// strides and offsets among the kernel's arguments, are multiples of small powers of two.
//
//     (float *)p + y * width + 4 * x + 1    is 4 modulo 16, provided that width is a multiple of 4
#ifndef ACLC_BIFROST_CODEGEN_TUNE_CONGRUENCE_H
#define ACLC_BIFROST_CODEGEN_TUNE_CONGRUENCE_H

#include "lower/lowering.h"

enum { CONGRUENCE_BITS = 4 };

// The value's lowest bits are those of `residue`.
struct congruence {
    uint8_t residue;
    uint8_t certain_bits;
    uint8_t possible_bits; // if the conditions hold
    uint8_t uniform_depth; // of the expression that makes it from launch-wide values, or 0 if there is none
};

struct congruences {
    struct lowering *lowering;
    struct map known;
};

// Analyses these pointers, and what they are made from, in the lowering's scratch arena.
struct congruences find_congruences(struct lowering *lowering, LLVMValueRef function, const value_list *pointers);
struct congruence congruence_of(struct congruences *congruences, LLVMValueRef value);

// The launch-wide values whose low bits must be zero.
struct congruence_conditions {
    value_list values;
    struct map bits; // for those, and for the values on the way to them
};

// Adds what makes `bits` of the value's congruence hold, which must be possible.
void require_congruence(struct congruences *congruences, struct congruence_conditions *conditions, LLVMValueRef value,
                        unsigned bits);
// Builds an i1 that is true if all hold. It needs nothing but the kernel's arguments, so it can go anywhere.
LLVMValueRef build_congruence_test(struct lowering *lowering, const struct congruence_conditions *conditions);

#endif
