#include "bifrost/isa/encoding/layout.h"

#include <stddef.h>

// clang-format off
#define LOW(n, bit) {BI_PART_TUPLES + 3 * (n), 0, bit, 45}
#define MIDDLE(n, bit) {BI_PART_TUPLES + 3 * (n) + 1, 0, bit, 30}
#define TOP(n, bit) {BI_PART_TUPLES + 3 * (n) + 2, 0, bit, 3}
#define BODY(n) LOW(n, 8), MIDDLE(n, 53)
#define HEADER {BI_PART_HEADER, 0, 83, 45}
#define CONSTANT_AND_MODE {BI_PART_CONSTANT, 0, 8, 60}, {BI_PART_CONSTANT_MODE, 0, 68, 8}
#define CONSTANT_START {BI_PART_CONSTANT, 0, 113, 15}
#define CONSTANT_END {BI_PART_CONSTANT, 15, 83, 45}

// Each is named after the last tuple that it completes.
enum { END_0, MORE_0, END_1, MORE_1, END_2, END_3, MORE_3, SHORT_3, END_4, MORE_4, END_5, END_6, SHORT_6, END_7 };

const struct bi_format bi_formats[] = {
    [END_0]   = {0x08, {BODY(0), TOP(0, 0), HEADER}},
    [MORE_0]  = {0x28, {BODY(0), TOP(0, 0), HEADER}},
    [END_1]   = {0x03, {BODY(1), TOP(1, 125)}},
    [MORE_1]  = {0x20, {BODY(1), TOP(1, 0), LOW(2, 83)}},
    [END_2]   = {0x04, {CONSTANT_AND_MODE, MIDDLE(2, 83), TOP(2, 125)}},
    [END_3]   = {0x05, {BODY(3), TOP(3, 122), MIDDLE(2, 83), TOP(2, 125)}},
    [MORE_3]  = {0x01, {BODY(3), TOP(3, 122), MIDDLE(2, 83), TOP(2, 125)}},
    [SHORT_3] = {0x80, {BODY(3), TOP(3, 3), MIDDLE(2, 83), TOP(2, 0), CONSTANT_START}},
    [END_4]   = {0x10, {BODY(4), TOP(4, 0), CONSTANT_END}},
    [MORE_4]  = {0x60, {BODY(4), TOP(4, 0), LOW(5, 83)}},
    [END_5]   = {0x06, {CONSTANT_AND_MODE, MIDDLE(5, 83), TOP(5, 125)}},
    [END_6]   = {0x07, {BODY(6), TOP(6, 122), MIDDLE(5, 83), TOP(5, 125)}},
    [SHORT_6] = {0xc0, {BODY(6), TOP(6, 3), MIDDLE(5, 83), TOP(5, 0), CONSTANT_START}},
    [END_7]   = {0x18, {BODY(7), TOP(7, 0), CONSTANT_END}},
};

const struct bi_layout bi_layouts[BI_MAX_TUPLES + 1] = {
    [1] = {1, {END_0},                                          false, false, 1, {0},         1},
    [2] = {2, {MORE_0, END_1},                                  false, false, 1, {1},         2},
    [3] = {3, {MORE_0, MORE_1, END_2},                          true,  true,  1, {3},         3},
    [4] = {3, {MORE_0, MORE_1, END_3},                          false, false, 2, {2, 5},      4},
    [5] = {4, {MORE_0, MORE_1, SHORT_3, END_4},                 true,  false, 2, {4, 8},      5},
    [6] = {5, {MORE_0, MORE_1, MORE_3, MORE_4, END_5},          true,  true,  3, {7, 11, 14}, 6},
    [7] = {5, {MORE_0, MORE_1, MORE_3, MORE_4, END_6},          false, false, 3, {6, 10, 13}, 6},
    [8] = {6, {MORE_0, MORE_1, MORE_3, MORE_4, SHORT_6, END_7}, true,  false, 2, {9, 12},     5},
};

const uint8_t bi_constant_fau_index[BI_MAX_CONSTANTS] = {0x40, 0x50, 0x60, 0x70, 0x20, 0x30};

#define AT(member, first_bit, bits) {offsetof(struct bi_header, member), first_bit, bits}
const struct bi_header_field bi_header_fields[BI_HEADER_FIELD_COUNT] = {
    AT(flush, 5, 2), AT(suppress_infinity, 7, 1), AT(suppress_nan, 8, 1), AT(float_exceptions, 9, 2), AT(flow, 11, 3),
    AT(terminate_discarded, 15, 1), AT(prefetch, 16, 1), AT(staging_barrier, 17, 1), AT(staging_register, 18, 6),
    AT(wait_mask, 24, 8), AT(slot, 32, 3), AT(message, 35, 5), AT(next_message, 40, 5),
};

enum { NONE = BI_WRITE_NONE, WORD = BI_WRITE_WORD, LO = BI_WRITE_LOW_HALF, HI = BI_WRITE_HIGH_HALF };
#define READ(fma, add) {true, true, {fma, add}}
#define IDLE(fma, add) {true, false, {fma, add}}
const struct bi_port_mode bi_port_modes[BI_PORT_MODE_COUNT] = {
    [1]  = READ(LO, NONE),   READ(HI, NONE),   READ(WORD, NONE), READ(NONE, LO), READ(NONE, HI), READ(NONE, WORD),
    [7]  = IDLE(LO, LO),     IDLE(LO, HI),     IDLE(LO, WORD),   IDLE(HI, LO),   IDLE(HI, HI),   IDLE(HI, WORD),
    [13] = IDLE(WORD, LO),   IDLE(WORD, HI),   IDLE(WORD, WORD),
    // From here on, both ports name one register.
    [16] = IDLE(NONE, NONE), IDLE(WORD, NONE), IDLE(LO, NONE),   IDLE(HI, NONE),
    [20] = READ(NONE, NONE), IDLE(NONE, WORD), IDLE(NONE, LO),   IDLE(NONE, HI), IDLE(LO, HI),
    [26] = IDLE(HI, LO),     IDLE(NONE, NONE),
};
// clang-format on

enum bi_constant_kind bi_constant_kind(const struct bi_clause *clause, unsigned index)
{
    unsigned first_paired = bi_layouts[clause->tuple_count].includes_constant;
    unsigned mode = clause->lone_constant_mode & 15;
    bool is_second = false;
    if (index >= first_paired) {
        is_second = (index - first_paired) & 1;
        mode = bi_pair_mode(clause->constants[index - is_second], clause->constants[index - is_second + 1]);
    }
    if (mode == BI_MODE_PC_HIGH)
        return is_second ? BI_CONSTANT_PLAIN : BI_CONSTANT_BRANCH;
    return bi_mode_is_plain(mode) ? BI_CONSTANT_PLAIN : BI_CONSTANT_OTHER;
}

int bi_constant_named(unsigned fau_index)
{
    for (int i = 0; i < BI_MAX_CONSTANTS; i++)
        if (bi_constant_fau_index[i] == (fau_index & ~15u))
            return i;
    return -1;
}

unsigned bi_clause_size(const struct bi_clause *clause)
{
    const struct bi_layout *layout = &bi_layouts[clause->tuple_count];
    return (layout->format_count + (clause->constant_count - layout->includes_constant) / 2) * BI_QUADWORD_SIZE;
}
