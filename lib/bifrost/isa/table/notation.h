// The words that operations.def is written in. Only operations.c includes this, so the names can be short.
//
// A row gives an operation's sources, its properties, and a form for each way to encode it:
//
//   OPERATION(ICMP_S32, "ICMP.s32", SOURCES_2, IS(BI_COMMUTES), ADD(MESA, 0x7b200, GREATER(6), TRUTH(10)))
//
// says that ICMP.s32 has two sources, which may change places, and runs on the ADD unit alone. Mesa emits it. Its word
// is 0x7b200, plus three bits for each source from bit 0 up, plus two fields. A field lists what each of its values
// means: GREATER(6) is FIELD(6, 1, BI_GT, BI_GE), one bit at bit 6 that is 0 for .gt and 1 for .ge. TRUTH(10) is
// FIELD(10, 1, 0, BI_M1), where the choice 0 stands for no modifier.
//
// Most of this file only names fields that several rows share. Their first arguments are the source that they modify,
// if any, and the bit where they start.
#ifndef ACLC_BIFROST_ISA_NOTATION_H
#define ACLC_BIFROST_ISA_NOTATION_H

#include "bifrost/isa/operations.h"
#include "bifrost/isa/table/form.h"

// clang-format off
#define LIST(type, ...) ((const type[]){__VA_ARGS__})
#define LENGTH(type, ...) (sizeof LIST(type, __VA_ARGS__) / sizeof(type))

// Sources, by the selectors that they take: bit n permits selector n of enum bi_selector. Selector 3 is zero on the FMA
// unit and this tuple's FMA result, t, on the ADD unit, so NOT_ZERO and NOT_T are the same set.
enum { ANY = 0xff, NOT_T = 0xf7, NOT_ZERO = 0xf7, ZERO = 0x08, REGISTER = 0x07, PORT_OR_FAU = 0x33 };
#define IN_ORDER(a, b, c, d, ...) {{0, a}, {3, b}, {6, c}, {9, d}}
#define SOURCES(...) .source_count = LENGTH(uint8_t, __VA_ARGS__), .sources = IN_ORDER(__VA_ARGS__, 0, 0, 0, 0)
#define SOURCE_AT(bit, selectors) .source_count = 1, .sources = {{bit, selectors}}
#define SOURCES_0 .source_count = 0
#define SOURCES_1 SOURCES(ANY)
#define SOURCES_2 SOURCES(ANY, ANY)
#define SOURCES_3 SOURCES(ANY, ANY, ANY)
#define SOURCES_4 SOURCES(ANY, ANY, ANY, ANY)
#define TABLE_1 SOURCES(NOT_T), .flags = BI_APPROXIMATES
#define TABLE_2 SOURCES(NOT_T, NOT_T), .flags = BI_APPROXIMATES
#define ATOMIC_2 SOURCES(NOT_ZERO, NOT_ZERO), .flags = BI_STARTS_ATOMIC | BI_NO_RESULT
#define ATOMIC_3 SOURCES(NOT_ZERO, NOT_ZERO, NOT_ZERO), .flags = BI_STARTS_ATOMIC | BI_NO_RESULT
#define BRANCH_0 SOURCE_AT(6, NOT_T), .flags = BI_BRANCHES
#define BRANCH_1 .source_count = 2, .sources = {{0, ANY}, {6, NOT_T}}, .flags = BI_BRANCHES
#define BRANCH_2 SOURCES(ANY, ANY, NOT_T), .flags = BI_BRANCHES | BI_COMMUTES

// Properties, written side by side. A message gives how many staging registers it reads and writes. SWIZZLE_OF_T
// gives the only swizzle that a source may apply to this tuple's FMA result (rule H16 of docs/simulator.md).
enum { VARIES = BI_STAGING_VARIES };
#define PLAIN
#define IS(set) .flags = (set),
#define NEEDS(set) .features = (set),
#define IMMEDIATES(count) .immediate_count = (count),
#define MESSAGE(type, reads, writes) .message = BI_MESSAGE_##type, .staging_reads = (reads), .staging_writes = (writes),
#define SWIZZLE_OF_T(swizzle) .swizzles_of_t = 1ull << BI_##swizzle,
#define SWIZZLES_OF_T_IN_SUM .swizzles_of_t = 1ull << BI_WHOLE | 1ull << BI_H10 | 1ull << BI_H00,

// Forms. Each has a first field that takes no bits, since C has no empty lists.
enum {
    MESA = BI_USED_BY_MESA, TESTED = BI_TESTED_BY_MESA, REPORTED = BI_REPORTED,
    INFERRED = BI_INFERRED, DOCUMENTED = BI_DOCUMENTED, UNKNOWN = BI_UNKNOWN
};
#define FORM(unit, evidence, bits, ...) \
    {unit, evidence, LENGTH(struct bi_field, {0}, __VA_ARGS__) - 1, bits, LIST(struct bi_field, {0}, __VA_ARGS__) + 1}
#define FMA(evidence, ...) FORM(BI_FMA, evidence, __VA_ARGS__, )
#define ADD(evidence, ...) FORM(BI_ADD, evidence, __VA_ARGS__, )

// Choices: what one value of a field means. Besides these, a choice may be a set of modifiers, or 0 for none.
#define RESERVED BI_CHOICE_RESERVED
#define UNPROVEN(choice) ((choice) | BI_CHOICE_UNPROVEN) // at best documented, whatever the form's evidence
#define SWIZZLED(source, swizzle) BI_KEY_SOURCE(source, BI_##swizzle)
#define S0(swizzle) SWIZZLED(0, swizzle)
#define S1(swizzle) SWIZZLED(1, swizzle)
#define S2(swizzle) SWIZZLED(2, swizzle)
#define ABSOLUTE(source) BI_KEY_SOURCE(source, BI_KEY_ABS)
#define NEGATED(source) BI_KEY_SOURCE(source, BI_KEY_NEG)

// The OR of up to 16 choices, as a constant.
#define UNION_OF_16(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) \
    ((a) | (b) | (c) | (d) | (e) | (f) | (g) | (h) | (i) | (j) | (k) | (l) | (m) | (n) | (o) | (p))
#define UNION_OF(...) UNION_OF_16(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)

// Fields. Values past the last choice are reserved. ONLY takes no bits, and gives a form a modifier that it always has.
// ORDER takes none either, and limits a form to sources 0 and 1 whose selector numbers compare so.
#define FIELD(first_bit, bits, ...) \
    {BI_FIELD_CHOICE, first_bit, bits, LENGTH(uint64_t, __VA_ARGS__), UNION_OF(__VA_ARGS__), \
    LIST(uint64_t, __VA_ARGS__)}
#define FLAG(bit, choice) FIELD(bit, 1, 0, choice)
#define ONLY(choice) FIELD(0, 0, choice)
#define IMMEDIATE(immediate, first_bit, bits) {BI_FIELD_IMMEDIATE, first_bit, bits, immediate, 0, 0}
enum { BELOW = BI_ORDER_BELOW, ABOVE = BI_ORDER_ABOVE, NOT_BELOW = 7 ^ BELOW, NOT_ABOVE = 7 ^ ABOVE };
#define ORDER(set) {BI_FIELD_ORDER, 0, 0, set, 0, 0}

// Lanes of source s
#define HALF(s, bit) FIELD(bit, 1, SWIZZLED(s, H0), SWIZZLED(s, H1))
#define HALVES(s, bit) FIELD(bit, 2, SWIZZLED(s, H00), SWIZZLED(s, H10), 0, SWIZZLED(s, H11))
#define SWAP(s, bit) FLAG(bit, SWIZZLED(s, H10))
#define BYTE(s, bit) FIELD(bit, 2, SWIZZLED(s, B0), SWIZZLED(s, B1), SWIZZLED(s, B2), SWIZZLED(s, B3))
#define EVEN_BYTE(s, bit) FIELD(bit, 1, SWIZZLED(s, B0), SWIZZLED(s, B2))
#define REPEATED_BYTE(s, bit) \
    FIELD(bit, 2, SWIZZLED(s, B0000), SWIZZLED(s, B1111), SWIZZLED(s, B2222), SWIZZLED(s, B3333))
#define TWO_BYTES(bit) \
    FIELD(bit, 4, S0(B00), S0(B10), S0(B20), S0(B30), S0(B01), S0(B11), S0(B21), S0(B31), S0(B02), S0(B12), S0(B22), \
        S0(B32), S0(B03), S0(B13), S0(B23), S0(B33))

// Floating point
#define ABS(s, bit) FLAG(bit, ABSOLUTE(s))
#define NEG(s, bit) FLAG(bit, NEGATED(s))
#define PRODUCT_SIGN(bit) FIELD(bit, 1, 0, NEGATED(1), NEGATED(0) | NEGATED(1), NEGATED(0))
#define WIDEN(s, bit) FIELD(bit, 2, RESERVED, 0, UNPROVEN(SWIZZLED(s, H0)), UNPROVEN(SWIZZLED(s, H1)))
#define WIDEN_SECOND(bit) FIELD(bit, 2, 0, UNPROVEN(S1(H0)), UNPROVEN(S1(H1)), UNPROVEN(S0(H0) | S1(H0)))
#define WIDEN_EITHER(bit) \
    FIELD(bit, 3, 0, UNPROVEN(S1(H0)), UNPROVEN(S1(H1)), UNPROVEN(S0(H0) | S1(H0)), UNPROVEN(S0(H0) | S1(H1)), \
        UNPROVEN(S0(H1) | S1(H1)), UNPROVEN(S0(H0)), UNPROVEN(S0(H1)))
#define ROUND(bit) FIELD(bit, 2, 0, UNPROVEN(BI_RTP), UNPROVEN(BI_RTN), BI_RTZ)
#define ANY_ROUND(bit) FIELD(bit, 2, 0, BI_RTP, BI_RTN, BI_RTZ)
#define LDEXP_ROUND(bit) \
    FIELD(bit, 3, 0, UNPROVEN(BI_RTP), UNPROVEN(BI_RTN), BI_RTZ, UNPROVEN(BI_RTNA), RESERVED, UNPROVEN(BI_ROUND_INF), \
        UNPROVEN(BI_ROUND_INF0))
#define CLAMP(bit) FIELD(bit, 2, 0, BI_CLAMP_0_INF, BI_CLAMP_M1_1, BI_CLAMP_0_1)
#define NAN_RULE(bit) FIELD(bit, 2, 0, UNPROVEN(BI_NAN_PROPAGATE), UNPROVEN(BI_LIKE_C), UNPROVEN(BI_INVERSE_C))
#define RSCALE_MODE(bit, seventh) \
    FIELD(bit, 3, 0, BI_CLAMP_0_INF, BI_CLAMP_M1_1, BI_CLAMP_0_1, UNPROVEN(BI_ZERO_WINS), \
        UNPROVEN(BI_ZERO_WINS | BI_RTZ), seventh, UNPROVEN(BI_LEFT_WINS))
#define NARROWING \
    FLAG(6, ABSOLUTE(0) | ABSOLUTE(1)), FLAG(7, NEGATED(0) | NEGATED(1)), CLAMP(8), \
    FIELD(10, 3, 0, BI_RTP, BI_RTN, BI_RTZ, UNPROVEN(BI_RTNA))
#define TABLE_INPUT NEG(0, 3), ABS(0, 4), FLAG(5, UNPROVEN(BI_DIVZERO))
// One bit and the order of the selectors together say which sources take abs.
#define ABS_IN_ORDER(unit, bits, ...) \
    unit(MESA, bits, ORDER(NOT_ABOVE), ABS(0, 6), __VA_ARGS__), \
    unit(MESA, bits, ORDER(ABOVE), FIELD(6, 1, ABSOLUTE(0), ABSOLUTE(0) | ABSOLUTE(1)), __VA_ARGS__)
#define FREXPE(unit, bits, lanes) \
    unit(MESA, bits, lanes, FLAG(6, UNPROVEN(NEGATED(0))), FLAG(8, UNPROVEN(BI_FOR_SQRT))), \
    unit(MESA, (bits) | 0x200, lanes, ONLY(BI_FOR_LOG))
#define FREXPM(unit, bits, lanes) \
    unit(MESA, (bits) | 0x100, lanes, ABS(0, 6), FLAG(7, UNPROVEN(BI_FOR_SQRT))), \
    unit(DOCUMENTED, bits, lanes, ABS(0, 6), NEG(0, 7), ONLY(BI_FOR_LOG))
#define WIDENING_TABLE(evidence, bits, ...) \
    ADD(evidence, bits, __VA_ARGS__), \
    ADD(evidence, (bits) | 0x40, HALF(0, 7), __VA_ARGS__)
#define CONVERT_HALVES(bits, rtna_bits) \
    ADD(MESA, bits, ANY_ROUND(4), HALVES(0, 6)), \
    ADD(DOCUMENTED, rtna_bits, ONLY(BI_RTNA), HALVES(0, 4))

// Comparison
#define PARTIAL_COMPARISONS BI_EQ, BI_GT, BI_GE, BI_NE, BI_LT, BI_LE, UNPROVEN(BI_GTLT)
#define FLOAT_COMPARE(bit) FIELD(bit, 3, PARTIAL_COMPARISONS, UNPROVEN(BI_TOTAL))
#define EQUALITY(bit) FIELD(bit, 1, BI_EQ, BI_NE)
#define GREATER(bit) FIELD(bit, 1, BI_GT, BI_GE)
#define TRUTH(bit) FLAG(bit, BI_M1)
#define FLOAT_TRUTH(bit) FIELD(bit, 2, 0, BI_F1, BI_M1)
#define MUX_TEST(bit) FIELD(bit, 2, UNPROVEN(BI_MUX_NEG), 0, UNPROVEN(BI_MUX_FP_ZERO), BI_MUX_BIT)

// Sums. `subtract` is the bit that makes one a difference; bit 7 makes it unsigned where that matters.
#define SATURATE FLAG(8, BI_SATURATE)
#define SATURATE_UNSIGNED FIELD(7, 2, 0, RESERVED, RESERVED, BI_SATURATE)
#define SUM_32(subtract, saturate, extension) \
    ADD(MESA, 0xbc600 | (subtract), saturate), \
    ADD(DOCUMENTED, 0xbec00 | (subtract) | (extension), SATURATE, HALF(1, 9)), \
    ADD(DOCUMENTED, 0xbe000 | (subtract) | (extension), SATURATE, BYTE(1, 9))
#define SUM_16(subtract, saturate, extension) \
    ADD(MESA, 0xbc800 | (subtract), saturate, SWAP(1, 9), SWAP(0, 10)), \
    ADD(MESA, 0xbec40 | (subtract), saturate, FIELD(9, 1, S1(H00), S1(H11))), \
    ADD(MESA, 0xbe800 | (subtract) | (extension), SATURATE, FIELD(9, 1, S1(B01), S1(B23)))
#define SUM_8(subtract, saturate) \
    ADD(MESA, 0xbc400 | (subtract), saturate), \
    ADD(MESA, 0xbe040 | (subtract), saturate, REPEATED_BYTE(1, 9))
#define SIGNED_SUM_32(subtract) SUM_32(subtract, SATURATE, 0)
#define UNSIGNED_SUM_32(subtract) SUM_32(subtract, SATURATE_UNSIGNED, 0x80)
#define SIGNED_SUM_16(subtract) SUM_16(subtract, SATURATE, 0)
#define UNSIGNED_SUM_16(subtract) SUM_16(subtract, SATURATE_UNSIGNED, 0x80)
#define HALVING_ROUND FIELD(12, 1, 0, BI_RTP, BI_RTN)

// Shifts
#define SHIFT_32(evidence, bits, ...) \
    FMA(evidence, (bits) | 0x1000, FIELD(9, 2, 0, UNPROVEN(S2(B1)), UNPROVEN(S2(B2)), UNPROVEN(S2(B3)), S2(B0)), \
        __VA_ARGS__)
#define SHIFT_16(evidence, bits, ...) \
    FMA(evidence, (bits) | 0x1800, FIELD(9, 2, RESERVED, S2(B01), S2(B23), 0, RESERVED, RESERVED, RESERVED, S2(B02)), \
        __VA_ARGS__), \
    FMA(evidence, (bits) | 0x800, FIELD(9, 2, S2(B00), S2(B11), S2(B22), S2(B33)), __VA_ARGS__)
#define SHIFT_8(evidence, bits, ...) \
    FMA(evidence, (bits) | 0x1800, __VA_ARGS__), \
    FMA(evidence, bits, REPEATED_BYTE(2, 9), __VA_ARGS__)
#define AND_INVERSIONS NEG(1, 14), FIELD(15, 1, UNPROVEN(BI_NOT_RESULT), 0)
#define OR_INVERSIONS FIELD(14, 1, NEGATED(1), 0), FLAG(15, UNPROVEN(BI_NOT_RESULT))
#define XOR_INVERSION FLAG(13, UNPROVEN(BI_NOT_RESULT))
#define DOUBLE_SHIFT FLAG(9, BI_BYTES2), EVEN_BYTE(2, 10)

// Memory
#define LOAD_SEGMENT FIELD(6, 3, RESERVED, 0, BI_WLS, UNPROVEN(BI_STREAM), BI_UBO, RESERVED, RESERVED, BI_TL)
#define STORE_SEGMENT FIELD(6, 3, RESERVED, 0, BI_WLS, UNPROVEN(BI_STREAM), RESERVED, RESERVED, RESERVED, BI_TL)
#define SEGMENT_BASE \
    FIELD(3, 3, RESERVED, RESERVED, BI_WLS, RESERVED, RESERVED, RESERVED, RESERVED, UNPROVEN(BI_TL)), \
    FLAG(7, UNPROVEN(BI_PRESERVE_NULL))
#define EXTEND(bit) FIELD(bit, 1, UNPROVEN(BI_SEXT), BI_ZEXT)
#define ATOMIC_OPERATIONS \
    BI_AADD, RESERVED, RESERVED, RESERVED, RESERVED, RESERVED, BI_ASMIN, BI_ASMAX, BI_AUMIN, BI_AUMAX, BI_AAND, \
    BI_AOR, BI_AXOR
#define ATOMIC_32(bit) FIELD(bit, 4, RESERVED, RESERVED, ATOMIC_OPERATIONS)
#define ATOMIC_64(bit) FIELD(bit, 4, BI_AADDU, BI_AADDS, ATOMIC_OPERATIONS)
#define ATOMIC_WITH_ONE FIELD(6, 3, BI_AINC, BI_ADEC, BI_AUMAX1, BI_ASMAX1, BI_AOR1)
#define INACTIVE_RESULT(bit) \
    FIELD(bit, 4, 0, UNPROVEN(BI_ELSE_UMAX), UNPROVEN(BI_ELSE_I1), UNPROVEN(BI_ELSE_V2I1), UNPROVEN(BI_ELSE_SMIN), \
        UNPROVEN(BI_ELSE_SMAX), UNPROVEN(BI_ELSE_V2SMIN), UNPROVEN(BI_ELSE_V2SMAX), UNPROVEN(BI_ELSE_V4SMIN), \
        UNPROVEN(BI_ELSE_V4SMAX), UNPROVEN(BI_ELSE_ONE), UNPROVEN(BI_ELSE_V2ONE), UNPROVEN(BI_ELSE_INFN), \
        UNPROVEN(BI_ELSE_INF), UNPROVEN(BI_ELSE_V2INFN), UNPROVEN(BI_ELSE_V2INF))

// Branches
#define TESTED_HALF FIELD(4, 2, RESERVED, UNPROVEN(S0(H1)), S0(H0))
#define SAME_HALVES FIELD(12, 2, RESERVED, S0(H0) | S1(H0), S0(H1) | S1(H1))
#define CROSSED_HALVES ONLY(S0(H1) | S1(H0))
#define BRANCH_ORDERING FIELD(9, 2, BI_LT, BI_LE, BI_GE, BI_GT)
#define BRANCH_EQ_GT_LT FIELD(9, 3, RESERVED, RESERVED, RESERVED, RESERVED, RESERVED, BI_EQ, BI_GT, BI_LT)
#define BRANCH_NE_GE_LE FIELD(9, 3, RESERVED, RESERVED, RESERVED, RESERVED, RESERVED, BI_NE, BI_GE, BI_LE)

// Images and graphics
#define VECTOR_SIZE(bit) FIELD(bit, 2, 0, BI_V2, BI_V3, BI_V4)
#define REGISTER_FORMAT(bit) \
    FIELD(bit, 3, BI_AS_F16, BI_AS_F32, BI_AS_S32, BI_AS_U32, BI_AS_S16, BI_AS_U16, UNPROVEN(BI_AS_F64), \
        UNPROVEN(BI_AS_I64))
#define LOAD_ATTRIBUTE(evidence, bits, index) \
    ADD(evidence, 0x40000 | (bits), index, VECTOR_SIZE(11), REGISTER_FORMAT(13)), \
    ADD(evidence, 0xc4000 | (bits), index, VECTOR_SIZE(11), ONLY(BI_AS_AUTO))
#define LOCATE_ATTRIBUTE(evidence, bits, index) \
    ADD(DOCUMENTED, 0xc0000 | (bits), index, REGISTER_FORMAT(11)), \
    ADD(evidence, 0xc8000 | (bits), index, ONLY(BI_AS_AUTO))
#define SIMPLE_TEXTURE IMMEDIATE(0, 6, 3), FLAG(9, BI_SKIP), IMMEDIATE(1, 10, 3), FIELD(13, 1, BI_COMPUTED_LOD, 0)
#define CUBE_TEXTURE FLAG(9, BI_SKIP), IMMEDIATE(1, 10, 2), IMMEDIATE(0, 12, 2)
#define INTERPOLATION \
    FIELD(10, 4, 0, BI_CENTROID, BI_SAMPLE, BI_EXPLICIT, BI_RETRIEVE, RESERVED, RESERVED, RESERVED, BI_CONDITIONAL, \
        BI_CENTROID | BI_CONDITIONAL, BI_CLOBBER, BI_CENTROID | BI_CLOBBER, BI_SAMPLE | BI_CLOBBER, \
        BI_EXPLICIT | BI_CLOBBER)
#define LOAD_VARYING(bits, ...) \
    ADD(MESA, 0x50000 | (bits), INTERPOLATION, FIELD(19, 1, BI_AS_F32, BI_AS_F16), __VA_ARGS__), \
    ADD(MESA, 0xcc000 | (bits), INTERPOLATION, ONLY(BI_AS_AUTO), __VA_ARGS__)
#define FLAT_FIELDS \
    FIELD(0, 3, RESERVED, RESERVED, RESERVED, 0, RESERVED, RESERVED, BI_FLAT_AND, BI_FLAT_OR), VECTOR_SIZE(8)
#define LOAD_FLAT(bits, index) \
    ADD(MESA, 0x53800 | (bits), index, FLAT_FIELDS, FIELD(19, 1, BI_AS_F32, BI_AS_F16)), \
    ADD(MESA, 0x53c00 | (bits), index, FLAT_FIELDS, FIELD(19, 1, BI_AS_U32, BI_AS_S32)), \
    ADD(MESA, 0xcf800 | (bits), index, FLAT_FIELDS, ONLY(BI_AS_AUTO))
#define VARYING_TEXTURE(bits) \
    ADD(MESA, bits, IMMEDIATE(0, 0, 3), IMMEDIATE(1, 3, 2), FIELD(5, 2, 0, BI_RETRIEVE), FLAG(7, BI_SKIP), FIELD(9, 1, \
        BI_COMPUTED_LOD, 0))
// clang-format on

#endif
