// One operation with its operands, and its 23 (FMA) or 20 (ADD) bits.
#ifndef ACLC_BIFROST_ISA_INSTRUCTION_H
#define ACLC_BIFROST_ISA_INSTRUCTION_H

#include "bifrost/isa/operations.h"

enum bi_source_kind {
    BI_SOURCE_LITERAL,  // `value`
    BI_SOURCE_REGISTER, // number `value`
    BI_SOURCE_UNIFORM,  // 32-bit word `value` of the push buffer; a tuple reaches one aligned pair
    BI_SOURCE_SPECIAL,  // half (value & 1) of FAU entry (value >> 1), as BI_LANE_ID
    BI_SOURCE_TARGET,   // the address that lies the signed `value` bytes from the start of this clause
    BI_SOURCE_T,        // this tuple's FMA result
    BI_SOURCE_T0,       // the previous tuple's FMA result
    BI_SOURCE_T1,       // the previous tuple's ADD result
    BI_SOURCE_IGNORED,  // any selector will do: source 2 of ATOM_CX beside ATOM_C1
    BI_SOURCE_INVALID,  // decoded from an idle port, an absent constant or an unknown constant mode
};

enum { BI_LANE_ID = 2, BI_WARP_ID = 4, BI_CORE_ID = 6 };

// A zeroed source is the literal zero. The swizzle applies first, then abs, then neg.
struct bi_source {
    uint32_t value;
    uint8_t kind;
    uint8_t swizzle;
    bool abs : 1, neg : 1;
    uint8_t selector; // set by placing or decoding
};

enum bi_write { BI_WRITE_NONE, BI_WRITE_WORD, BI_WRITE_LOW_HALF, BI_WRITE_HIGH_HALF };

// A zeroed instruction is a NOP.
struct bi_instruction {
    uint16_t opcode;
    uint8_t write, destination; // how the result also goes to a register, and to which
    uint32_t modifiers;
    uint8_t immediates[2]; // TEXS: texture, then sampler
    struct bi_source sources[BI_MAX_SOURCES];
};

// Whether the unit has a form for these modifiers, swizzles and immediates, given suitable selectors. If so,
// `evidence`, unless null, gets that form's, weakened by any modifier that is less well known.
bool bi_can_modify(enum bi_unit unit, const struct bi_instruction *instruction, enum bi_evidence *evidence);

// Fails unless the selectors suit the unit and the modifiers (H10, H15 to H17, H38). Where the operation allows,
// sources change places in `word` to make it so.
bool bi_encode_instruction(enum bi_unit unit, const struct bi_instruction *instruction, uint32_t *word);

// Sets all but the destination and each source's kind and value. Fails on a reserved encoding, but takes any selector.
bool bi_decode_instruction(enum bi_unit unit, uint32_t word, struct bi_instruction *instruction);

// Whether an ADD source may apply its swizzle to this tuple's FMA result (H16).
bool bi_can_swizzle_t(enum bi_opcode opcode, enum bi_swizzle swizzle);

enum bi_message bi_message_of(const struct bi_instruction *instruction);

// The general atomic operation that one with a built-in operand stands for.
static inline uint32_t bi_general_atomic(uint32_t operation)
{
    switch (operation) {
    case BI_AINC:
    case BI_ADEC: return BI_AADD;
    case BI_AUMAX1: return BI_AUMAX;
    case BI_ASMAX1: return BI_ASMAX;
    case BI_AOR1: return BI_AOR;
    default: return operation;
    }
}

#endif
