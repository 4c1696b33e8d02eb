// A whole program as decoded clauses, joined by their control flow.
#ifndef ACLC_BIFROST_ISA_PROGRAM_H
#define ACLC_BIFROST_ISA_PROGRAM_H

#include "bifrost/isa/clause.h"
#include "support/diagnostics.h"
#include "support/vector.h"

#define BI_NO_CLAUSE UINT32_MAX

struct bi_program_clause {
    struct bi_clause clause;
    uint32_t offset;
    // Set by bi_check_program(): the indices of the clauses that come next when its branch, if it has one, is not taken
    // and taken. BI_NO_CLAUSE ends the work-item, or cannot happen.
    uint32_t next, target;
};

struct bi_program {
    struct arena *arena;
    struct diagnostics *diagnostics;
    const char *name; // starts each message
    size_t size;      // with padding
    VECTOR(struct bi_program_clause) clauses;
};

// Set the first three members first. Decodes up to the padding; on failure, `clauses` has those that came before.
bool bi_decode_program(struct bi_program *program, const uint8_t *code, size_t size);

// Reports "NAME, clause_N: H23: ..." and returns false.
bool bi_report_rule(const struct bi_program *program, uint32_t offset, enum bi_rule rule, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

// The branch that ends a clause, or null.
const struct bi_instruction *bi_branch_of(const struct bi_clause *clause);
// The tuple that holds a clause's first message, or null.
const struct bi_tuple *bi_message_tuple(const struct bi_clause *clause);

#endif
