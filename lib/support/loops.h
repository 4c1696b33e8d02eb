// The natural loops of a reducible graph, for both back ends.
#ifndef ACLC_SUPPORT_LOOPS_H
#define ACLC_SUPPORT_LOOPS_H

#include "support/vector.h"

// Nodes are numbered in reverse postorder, from 1, so an edge that does not lead to a higher number closes a loop.
struct graph_edge {
    uint32_t from, to;
};
typedef VECTOR(struct graph_edge) graph_edges;

// A loop is named by its header's number, and 0 is no loop.
struct loop_membership {
    uint32_t loop;   // the innermost that holds this node; a header is in its own
    uint32_t parent; // for a header: the loop around its own
};

// Returns an array that is indexed by node number.
const struct loop_membership *find_loops(struct arena *arena, uint32_t node_count, const graph_edges *edges);

#endif
