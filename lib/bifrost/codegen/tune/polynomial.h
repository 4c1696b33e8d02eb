// Small polynomials over 32-bit values, in wrapping arithmetic.
#ifndef ACLC_BIFROST_CODEGEN_TUNE_POLYNOMIAL_H
#define ACLC_BIFROST_CODEGEN_TUNE_POLYNOMIAL_H

#include <stdbool.h>
#include <stdint.h>

// Enough for an index into a tensor of four dimensions.
enum { MOST_FACTORS = 3, MOST_TERMS = 12 };

// Variables are numbered from 1. `factors` ascend, and zeros follow them.
struct term {
    uint32_t coefficient;
    uint32_t factors[MOST_FACTORS];
};

// Terms have at least one factor, and no two have the same ones.
struct polynomial {
    uint32_t constant;
    unsigned count;
    struct term terms[MOST_TERMS];
};

unsigned term_degree(const struct term *term);
// These return false, and leave the result undefined, if it would be too large.
// Adds `scale` times `other`.
bool add_polynomial(struct polynomial *sum, const struct polynomial *other, uint32_t scale);
bool multiply_polynomials(struct polynomial *product, const struct polynomial *a, const struct polynomial *b);

#endif
