// Where everything lies in a clause's bits. Packing and unpacking both read these tables.
#ifndef ACLC_BIFROST_ISA_LAYOUT_H
#define ACLC_BIFROST_ISA_LAYOUT_H

#include "bifrost/isa/clause.h"

// A clause's bits fall into parts of at most 64, which its quadwords hold whole or in two pieces.
enum bi_part {
    BI_PART_HEADER,
    BI_PART_CONSTANT,      // bits 63:4 of constant 0
    BI_PART_CONSTANT_MODE, // M1, then M2
    BI_PART_TUPLES,        // for each tuple, its bits 44:0, 74:45 and 77:75
    BI_PART_COUNT = BI_PART_TUPLES + 3 * BI_MAX_TUPLES
};

struct bi_piece {
    uint8_t part, part_bit, quadword_bit, bits;
};

struct bi_format {
    uint8_t tag;
    struct bi_piece pieces[7]; // up to the first that has no bits
};

// How a clause of some number of tuples is stored. Quadwords with a pair of constants each may follow its formats.
struct bi_layout {
    uint8_t format_count, formats[6];
    bool includes_constant, includes_constant_mode;
    uint8_t pair_count, pair_positions[3];
    uint8_t most_constants;
};

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Words are copied to and from the GPU as they are");

enum { BI_TAG_LAST = 0x40, BI_TAG_PAIR = 0x30, BI_MODE_PC_HIGH = 4, BI_FAU_UNIFORM = 0x80 };

extern const struct bi_format bi_formats[];
extern const struct bi_layout bi_layouts[BI_MAX_TUPLES + 1];
extern const uint8_t bi_constant_fau_index[BI_MAX_CONSTANTS];

// A byte of struct bi_header, and its bits in the header.
struct bi_header_field {
    uint8_t offset, first_bit, bits;
};
enum { BI_HEADER_FIELD_COUNT = 13 };
extern const struct bi_header_field bi_header_fields[BI_HEADER_FIELD_COUNT];

// What ports 2 and 3 do in each mode of a register block. With two writes, FMA's takes port 2.
struct bi_port_mode {
    bool is_valid, reads;
    uint8_t writes[BI_UNIT_COUNT];
};
enum { BI_PORT_MODE_COUNT = 32, BI_MODE_IDLE_FIRST = 16, BI_MODE_IDLE = 27 };
extern const struct bi_port_mode bi_port_modes[BI_PORT_MODE_COUNT];

enum bi_constant_kind { BI_CONSTANT_PLAIN, BI_CONSTANT_BRANCH, BI_CONSTANT_OTHER };
enum bi_constant_kind bi_constant_kind(const struct bi_clause *clause, unsigned index);

// The constant that a FAU index names, or -1.
int bi_constant_named(unsigned fau_index);

// The mode M1 that hardware derives for a pair of constants.
static inline unsigned bi_pair_mode(uint64_t a, uint64_t b)
{
    return ((a >> 60) - (b >> 60)) & 15;
}

static inline bool bi_mode_is_plain(unsigned mode)
{
    return mode == 0 || mode >= 8;
}

static inline bool bi_violate(struct bi_violation *violation, enum bi_rule rule, const char *text)
{
    if (violation)
        *violation = (struct bi_violation){rule, text};
    return false;
}

#endif
