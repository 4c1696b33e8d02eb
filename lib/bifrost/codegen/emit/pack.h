// From scheduled BIR with registers to a kernel's bytes.
#ifndef ACLC_BIFROST_CODEGEN_PACK_H
#define ACLC_BIFROST_CODEGEN_PACK_H

#include "bifrost/bir/bir.h"

#define NO_CLAUSE UINT32_MAX

// A clause and its place in the program. The masks have a bit for each register.
struct placed_clause {
    struct bi_clause machine;
    uint32_t successors[2]; // as a block's, or NO_CLAUSE
    uint32_t offset;
    uint64_t reads, writes;                 // through ports
    uint64_t staging_reads, staging_writes; // by its message
    const struct bir_tuple *tuples;
};

typedef VECTOR(struct placed_clause) clause_list;

// Fills in the headers' slots, wait masks and staging barriers.
void pack_add_waits(struct arena *arena, clause_list *clauses);

// Fills in the kernel's code, pushed uniforms, preloads and lines, in `arena`. Returns null, or the rule that the
// function breaks.
const char *pack_function(struct arena *arena, struct bir_function *function, struct bi_kernel *kernel);

#endif
