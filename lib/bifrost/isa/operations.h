// What each Bifrost operation takes and how it is encoded. All of it is constant data made from operations.def.
#ifndef ACLC_BIFROST_ISA_OPERATIONS_H
#define ACLC_BIFROST_ISA_OPERATIONS_H

#include <stdbool.h>
#include <stdint.h>

enum bi_unit { BI_FMA, BI_ADD, BI_UNIT_COUNT };

// One opcode stands for an operation on either unit. BI_OP_NOP is zero.
enum bi_opcode {
#define OPERATION(id, ...) BI_OP_##id,
#include "bifrost/isa/table/operations.def"
    BI_OPCODE_COUNT
};

enum {
#define GROUP(group, first_bit, bits) BI_ROW_OF_##group,
#define MODIFIER(group, id, text) BI_ROW_OF_##id,
#include "bifrost/isa/table/modifiers.def"
};

// BI_RTZ | BI_CLAMP_0_1 is a set of modifiers, and (set & BI_ROUND_MASK) its member from one group.
enum bi_modifier {
#define GROUP(group, first_bit, bits)                                                                                  \
    BI_##group##_SHIFT = (first_bit), BI_##group##_MASK = ((1 << (bits)) - 1) << (first_bit),
#define MODIFIER(group, id, text) BI_##id = (BI_ROW_OF_##id - BI_ROW_OF_##group) << BI_##group##_SHIFT,
#include "bifrost/isa/table/modifiers.def"
};

// Which halves or bytes of a source are used, lowest lane first. Where an operation widens one lane or two, as
// conversions and MKVEC do, they must be named. A shift count defaults to the lowest byte of each lane.
// clang-format off
#define BI_SWIZZLES(X)                                                                                                 \
    X(H0, "h0") X(H1, "h1") X(B0, "b0") X(B1, "b1") X(B2, "b2") X(B3, "b3") X(H00, "h00") X(H10, "h10") X(H11, "h11")  \
    X(B00, "b00") X(B10, "b10") X(B20, "b20") X(B30, "b30") X(B01, "b01") X(B11, "b11") X(B21, "b21") X(B31, "b31")    \
    X(B02, "b02") X(B12, "b12") X(B22, "b22") X(B32, "b32") X(B03, "b03") X(B13, "b13") X(B23, "b23") X(B33, "b33")    \
    X(B0000, "b0000") X(B1111, "b1111") X(B2222, "b2222") X(B3333, "b3333") X(B0011, "b0011") X(B2233, "b2233")        \
    X(B1032, "b1032") X(B3210, "b3210")
enum bi_swizzle {
    BI_WHOLE,
#define BI_SWIZZLE_ID(id, text) BI_##id,
    BI_SWIZZLES(BI_SWIZZLE_ID)
#undef BI_SWIZZLE_ID
    BI_SWIZZLE_COUNT
};
// clang-format on

// What a source's three bits name.
enum bi_selector {
    BI_PORT_0,
    BI_PORT_1,
    BI_PORT_2,
    BI_ZERO_OR_T, // zero on FMA; on ADD, this tuple's FMA result
    BI_FAU_LOW,
    BI_FAU_HIGH,
    BI_PREVIOUS_FMA,
    BI_PREVIOUS_ADD,
};

// Why we believe what an encoding does, strongest first. We have run nothing on a Mali.
enum bi_evidence {
    BI_USED_BY_MESA,   // Mesa's driver emits it, and runs on hardware
    BI_TESTED_BY_MESA, // Mesa's early test program compared it with hardware
    BI_REPORTED,       // someone else ran it on hardware, and published the test
    BI_INFERRED,       // from names, or from how known sequences must work
    BI_DOCUMENTED,     // described, but not known to have run
    BI_UNKNOWN,
};

// The values are those of the clause header.
enum bi_message {
    BI_MESSAGE_NONE,
    BI_MESSAGE_VARYING,
    BI_MESSAGE_ATTRIBUTE,
    BI_MESSAGE_TEXTURE,
    BI_MESSAGE_VARYING_TEXTURE,
    BI_MESSAGE_LOAD,
    BI_MESSAGE_STORE,
    BI_MESSAGE_ATOMIC,
    BI_MESSAGE_BARRIER,
    BI_MESSAGE_BLEND,
    BI_MESSAGE_TILE,
    BI_MESSAGE_DEPTH_STENCIL = 12,
    BI_MESSAGE_ALPHA_TEST,
    BI_MESSAGE_JOB,
    BI_MESSAGE_COUNT
};

enum bi_operation_flag {
    BI_COMMUTES = 1 << 0,     // sources 0 and 1 may change places, if a comparison is mirrored
    BI_SELECTS = 1 << 1,      // sources 2 and 3 may change places, if EQ and NE do
    BI_BITWISE = 1 << 2,      // a source's `neg` inverts its bits
    BI_NO_RESULT = 1 << 3,    // leaves nothing in its temporary, like every message and branch
    BI_BRANCHES = 1 << 4,     // its last source is the target; only in a clause's last tuple
    BI_ENDS_CLAUSE = 1 << 5,  // only in a clause's last tuple
    BI_APPROXIMATES = 1 << 6, // reads a table whose exact contents are not public
    BI_STARTS_ATOMIC = 1 << 7 // shares its tuple with ATOM_CX
};

// What some GPUs lack.
enum bi_feature {
    BI_FAST_TABLES = 1 << 0,
    BI_OLD_PERMUTE = 1 << 1,
    BI_PERMUTE = 1 << 2,
    BI_DOT_PRODUCT = 1 << 3,
    BI_WIDE_MULTIPLY = 1 << 4,
};

#define BI_MAX_SOURCES 4
#define BI_STAGING_VARIES 0xff // ask bi_staging_of()

// One way to encode an operation on one unit: fixed bits, plus the fields of form.h.
struct bi_form {
    uint8_t unit, evidence, field_count;
    uint32_t bits;
    const struct bi_field *fields;
};

struct bi_operation {
    const char *name;
    uint8_t source_count; // staging registers are not sources
    struct {
        uint8_t first_bit;
        uint8_t selectors; // bit n permits selector n; see bi_allowed_selectors()
    } sources[BI_MAX_SOURCES];
    uint8_t flags;    // bi_operation_flag
    uint8_t features; // bi_feature
    uint8_t message;  // but see bi_message_of()
    uint8_t staging_reads, staging_writes;
    uint8_t immediate_count;
    uint8_t form_count;
    uint64_t swizzles_of_t; // if not zero, bit n permits swizzle n on a source that reads this tuple's FMA result
    const struct bi_form *forms;
};

extern const struct bi_operation bi_operations[BI_OPCODE_COUNT];

bool bi_runs_on(enum bi_opcode opcode, enum bi_unit unit);

// Bit n is set if the source may use selector n. Above all, FMA's first two sources cannot use port 2.
static inline unsigned bi_allowed_selectors(enum bi_opcode opcode, enum bi_unit unit, unsigned source)
{
    unsigned selectors = bi_operations[opcode].sources[source].selectors;
    return unit == BI_FMA && source < 2 ? selectors & ~(1u << BI_PORT_2) : selectors;
}

static inline bool bi_has_result(enum bi_opcode opcode)
{
    return !bi_operations[opcode].message && !(bi_operations[opcode].flags & (BI_NO_RESULT | BI_BRANCHES));
}

#endif
