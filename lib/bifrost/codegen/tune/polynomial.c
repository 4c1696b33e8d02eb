#include "bifrost/codegen/tune/polynomial.h"

#include <string.h>

unsigned term_degree(const struct term *term)
{
    unsigned degree = 0;
    while (degree < MOST_FACTORS && term->factors[degree])
        degree++;
    return degree;
}

static bool add_term(struct polynomial *sum, struct term term)
{
    if (!term.coefficient || !term.factors[0]) {
        sum->constant += term.coefficient;
        return true;
    }
    for (unsigned i = 0; i < sum->count; i++) {
        if (memcmp(sum->terms[i].factors, term.factors, sizeof term.factors) != 0)
            continue;
        sum->terms[i].coefficient += term.coefficient;
        if (!sum->terms[i].coefficient)
            sum->terms[i] = sum->terms[--sum->count];
        return true;
    }
    if (sum->count == MOST_TERMS)
        return false;
    sum->terms[sum->count++] = term;
    return true;
}

static bool add_product(struct polynomial *sum, struct term a, const struct term *b)
{
    unsigned degree = term_degree(&a);
    if (degree + term_degree(b) > MOST_FACTORS)
        return false;
    for (unsigned i = 0; i < term_degree(b); i++) {
        unsigned position = degree++;
        for (; position && a.factors[position - 1] > b->factors[i]; position--)
            a.factors[position] = a.factors[position - 1];
        a.factors[position] = b->factors[i];
    }
    a.coefficient *= b->coefficient;
    return add_term(sum, a);
}

static bool add_multiple(struct polynomial *sum, const struct polynomial *other, const struct term *multiplier)
{
    for (unsigned i = 0; i < other->count; i++)
        if (!add_product(sum, other->terms[i], multiplier))
            return false;
    return add_product(sum, (struct term){.coefficient = other->constant}, multiplier);
}

bool add_polynomial(struct polynomial *sum, const struct polynomial *other, uint32_t scale)
{
    return add_multiple(sum, other, &(struct term){.coefficient = scale});
}

bool multiply_polynomials(struct polynomial *product, const struct polynomial *a, const struct polynomial *b)
{
    *product = (struct polynomial){0};
    for (unsigned i = 0; i < b->count; i++)
        if (!add_multiple(product, a, &b->terms[i]))
            return false;
    return add_polynomial(product, a, b->constant);
}
