// Local rewrites of SSA code. A rule looks at one instruction and at what defines its sources, and may change that one
// instruction. To add a rule, write a function and list it in its file's table.
#ifndef ACLC_BIFROST_CODEGEN_REWRITE_H
#define ACLC_BIFROST_CODEGEN_REWRITE_H

#include "bifrost/bir/build.h"

struct value_facts {
    struct bir_instr *definition; // null for a phi or a preloaded register
    uint32_t block;
    uint32_t uses;
    uint32_t zeros;  // bits that are known to be clear
    bool is_boolean; // zero or all ones
    bool is_replaced;
    struct bir_operand replacement;
};

struct rewriter {
    struct bir_function *function;
    struct bir_block *block;
    struct value_facts *facts;
    struct arena scratch;
    bir_values unused; // values whose definitions are yet to let go of their sources
};

struct rewrite_rule {
    bool (*apply)(struct rewriter *r, struct bir_instr *instr);
    enum bi_opcode opcodes[4]; // that it is offered; all, if there are none
};

// Each ends with a null function.
extern const struct rewrite_rule rewrite_lane_rules[], rewrite_integer_rules[], rewrite_float_rules[];

// What defines the word that `operand` reads, whatever its modifiers; null unless that is arithmetic.
const struct bir_instr *rewrite_definition(const struct rewriter *r, struct bir_operand operand);
// The same, but only if it has this opcode.
const struct bir_instr *rewrite_defined_by(const struct rewriter *r, struct bir_operand operand, enum bi_opcode opcode);
// Whether folding the definition into its reader saves an instruction, without moving work into another block.
bool rewrite_can_absorb(const struct rewriter *r, struct bir_operand operand);
uint32_t rewrite_known_zeros(const struct rewriter *r, struct bir_operand operand);
bool rewrite_is_boolean(const struct rewriter *r, struct bir_operand operand);

// These change nothing, and return false, unless the result is a legal instruction that fits the ports.
bool rewrite_to(struct rewriter *r, struct bir_instr *instr, enum bi_opcode opcode, uint32_t modifiers,
                const struct bir_operand *sources);
bool rewrite_source(struct rewriter *r, struct bir_instr *instr, unsigned index, struct bir_operand source);

static inline bool rewrite_to_copy(struct rewriter *r, struct bir_instr *instr, struct bir_operand source)
{
    return rewrite_to(r, instr, BI_OP_MOV_I32, 0, BIR_SOURCES(source));
}

#endif
