// Bifrost code as text. docs/bifrost-abi.md describes the syntax.
#ifndef ACLC_BIFROST_ISA_PRINT_H
#define ACLC_BIFROST_ISA_PRINT_H

#include "bifrost/isa/binary.h"
#include "bifrost/isa/clause.h"

// The words of the syntax. A value that has no name gives null.
struct bi_modifier_name {
    uint32_t group, modifier;
    const char *text;
};
extern const struct bi_modifier_name bi_modifier_names[]; // up to one whose text is null
extern const char *const bi_swizzle_names[BI_SWIZZLE_COUNT];
extern const char *const bi_message_names[BI_MESSAGE_COUNT];
extern const char *const bi_flow_names[8];
extern const char *const bi_uniform_source_names[BI_UNIFORM_SOURCE_COUNT];

// "FADD.f32.rtz"
void bi_print_operation(struct bytes *text, enum bi_opcode opcode, uint32_t modifiers);
// ".h1.abs.neg"
void bi_print_source_modifiers(struct bytes *text, enum bi_opcode opcode, enum bi_swizzle swizzle, bool abs, bool neg);
// `offset` is the clause's place in its program, which labels count in quadwords.
void bi_print_clause(struct bytes *text, const struct bi_clause *clause, uint32_t offset);

// These print as far as the code can be decoded, and report why if that is not to its end.
bool bi_print_code(struct bytes *text, const char *name, const uint8_t *code, size_t size,
                   struct diagnostics *diagnostics);
bool bi_print_binary(struct bytes *text, const struct bi_binary *binary, struct diagnostics *diagnostics);

#endif
