// Bifrost code as text. docs/bifrost-abi.md describes the syntax.
#ifndef ACLC_BIFROST_ISA_PRINT_H
#define ACLC_BIFROST_ISA_PRINT_H

#include "bifrost/isa/binary.h"
#include "bifrost/isa/clause.h"

// "FADD.f32.rtz"
void bi_print_operation(struct bytes *text, enum bi_opcode opcode, uint32_t modifiers);
// ".h1.abs.neg"
void bi_print_source_modifiers(struct bytes *text, enum bi_opcode opcode, enum bi_swizzle swizzle, bool abs, bool neg);
// `offset` is the clause's place in its program, which labels count in quadwords.
void bi_print_clause(struct bytes *text, const struct bi_clause *clause, uint32_t offset);

// These print as far as the code can be decoded, and report why if that is not to its end.
bool bi_print_code(struct bytes *text, const uint8_t *code, size_t size, struct diagnostics *diagnostics);
bool bi_print_binary(struct bytes *text, const struct bi_binary *binary, struct diagnostics *diagnostics);

#endif
