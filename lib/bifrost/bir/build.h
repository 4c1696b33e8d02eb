// Making instructions. The instruction table says how many sources each operation takes.
#ifndef ACLC_BIFROST_BIR_BUILD_H
#define ACLC_BIFROST_BIR_BUILD_H

#include "bifrost/bir/bir.h"

struct bir_builder {
    struct bir_function *function;
    struct bir_block *block;
    struct bir_instr *before; // null for the end of the block
    uint32_t line;
};

// Just before the block's branch, if it has one.
struct bir_builder bir_builder_at_end(struct bir_function *function, struct bir_block *block);
// Where only threads that take this edge will run. It splits the edge if `from` has another.
struct bir_builder bir_builder_on_edge(struct bir_function *function, struct bir_block *from, unsigned side);

// Sources that are left out are zero.
#define BIR_SOURCES(...) ((const struct bir_operand[BI_MAX_SOURCES]){__VA_ARGS__})

// Changes what an instruction computes, keeping its place and its results.
void bir_become(struct bir_instr *instr, enum bi_opcode opcode, uint32_t modifiers, const struct bir_operand *sources);
// The new instruction has `result_count` new values.
struct bir_instr *bir_emit(struct bir_builder *builder, enum bi_opcode opcode, uint32_t modifiers,
                           const struct bir_operand *sources, unsigned result_count);
void bir_add_staging(struct bir_instr *message, struct bir_operand data);

// Emits an operation, and gives its result as an operand.
#define bir_op(builder, opcode, modifiers, ...)                                                                        \
    bir_value(bir_emit(builder, opcode, modifiers, BIR_SOURCES(__VA_ARGS__), 1)->results[0])

struct bir_operand bir_move(struct bir_builder *builder, struct bir_operand source);
void bir_move_to(struct bir_builder *builder, uint32_t value, struct bir_operand source);

// Plain logic and shifts, in the one spelling that the rewrites recognise.
#define bir_and(builder, a, b) bir_op(builder, BI_OP_LSHIFT_AND_I32, 0, a, b)
#define bir_or(builder, a, b) bir_op(builder, BI_OP_LSHIFT_OR_I32, 0, a, b)
#define bir_xor(builder, a, b) bir_op(builder, BI_OP_LSHIFT_XOR_I32, 0, a, b)
#define bir_not(builder, a) bir_op(builder, BI_OP_LSHIFT_OR_I32, 0, bir_literal(0), bir_negated(a))
#define bir_shift_left(builder, a, count) bir_op(builder, BI_OP_LSHIFT_OR_I32, 0, a, bir_literal(0), count)
#define bir_shift_right(builder, a, count) bir_op(builder, BI_OP_RSHIFT_OR_I32, 0, a, bir_literal(0), count)
#define bir_add(builder, a, b) bir_op(builder, BI_OP_IADD_S32, 0, a, b)
#define bir_subtract(builder, a, b) bir_op(builder, BI_OP_ISUB_S32, 0, a, b)

// Whether it is this shift-and-logic operation doing only the logic, with nothing inverted.
static inline bool bir_is_plain_logic(const struct bir_instr *instr, enum bi_opcode opcode)
{
    return instr && instr->opcode == opcode && !instr->modifiers && !instr->sources[1].neg &&
           bir_is_literal(instr->sources[2], 0);
}

// Likewise, doing only the shift.
static inline bool bir_is_plain_shift(const struct bir_instr *instr, enum bi_opcode opcode)
{
    return instr && instr->opcode == opcode && !instr->modifiers && bir_is_literal(instr->sources[1], 0);
}

// Of an integer comparison, or of a float one for equality.
static inline uint32_t bir_opposite_condition(uint32_t condition)
{
    switch (condition) {
    case BI_EQ: return BI_NE;
    case BI_NE: return BI_EQ;
    case BI_GT: return BI_LE;
    case BI_LE: return BI_GT;
    case BI_GE: return BI_LT;
    default: return BI_GE;
    }
}

static inline struct bir_operand bir_float_literal(float value)
{
    union {
        float value;
        uint32_t bits;
    } both = {value};
    return bir_literal(both.bits);
}

// Adding this changes no float, so FMA with it is a multiplication.
#define BIR_NEGATIVE_ZERO bir_negated(bir_literal(0))

#endif
