// What must come before what within one block. Values may have several definitions.
#ifndef ACLC_BIFROST_CODEGEN_DEPENDENCES_H
#define ACLC_BIFROST_CODEGEN_DEPENDENCES_H

#include "bifrost/bir/liveness.h"

#define NO_NODE UINT32_MAX

struct dependence {
    uint32_t node;
    // The later node only overwrites what the earlier one reads, so in one tuple either may have either unit.
    bool is_overwrite;
};

typedef VECTOR(uint32_t) dependence_nodes;

// What a value holds from one definition, or from the start of the block, until the next.
struct lifetime {
    uint32_t producer;        // or NO_NODE
    dependence_nodes readers; // in order, each once
    bool is_live_out;
};

// An instruction. Nodes are numbered in the block's order.
struct node {
    struct bir_instr *instr;
    VECTOR(struct dependence) before, after;    // each other node at most once
    uint32_t source_lifetimes[BIR_MAX_SOURCES]; // by source, where that is a value
    uint32_t read_lifetimes[BIR_MAX_SOURCES];   // the same without gaps or repeats
    uint32_t read_count;
    uint32_t first_result_lifetime; // the other results follow
};

// A branch has edges only for its condition: users keep it last themselves.
struct dependence_graph {
    struct arena arena; // lasts until the next block's graph is built
    struct node *nodes;
    uint32_t node_count;
    VECTOR(struct lifetime) lifetimes;
    struct bir_live_set seen; // the values that have a lifetime
    uint32_t *lifetime_of;    // by value
};

struct dependence_graph dependence_graph_new(struct bir_function *function);
// Needs liveness.
void dependence_graph_build(struct dependence_graph *graph, const struct bir_block *block);

#endif
