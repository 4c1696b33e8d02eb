// The fields of an encoding. Each maps its values to parts of a "key": all of an instruction's modifiers in 64 bits,
// with the modifier set in the low word, and a byte for each source's swizzle, abs and neg in the high word.
#ifndef ACLC_BIFROST_ISA_FORM_H
#define ACLC_BIFROST_ISA_FORM_H

#include <stdint.h>

#define BI_KEY_SOURCE(source, bits) ((uint64_t)(bits) << (32 + 8 * (source)))
enum { BI_KEY_SWIZZLE = 0x3f, BI_KEY_ABS = 0x40, BI_KEY_NEG = 0x80 };

// Marks on a choice, in bits that no modifier uses.
#define BI_CHOICE_RESERVED (1ull << 30)
#define BI_CHOICE_UNPROVEN (1ull << 31)

enum bi_field_kind {
    BI_FIELD_CHOICE,    // value n means choices[n]; further choices wrap round, as other spellings of the same bits
    BI_FIELD_IMMEDIATE, // holds immediate number `count`
    BI_FIELD_ORDER,     // takes no bits; the selectors of sources 0 and 1 must compare as the set `count` allows
};

enum { BI_ORDER_BELOW = 1, BI_ORDER_EQUAL = 2, BI_ORDER_ABOVE = 4 };

struct bi_field {
    uint8_t kind, first_bit, bits, count;
    uint64_t mask; // every key bit that some choice sets
    const uint64_t *choices;
};

#endif
