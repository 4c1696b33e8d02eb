// Walks back from each header's latches, inner loops first. A loop that has been found then counts as one node, its
// header, so the whole takes almost linear time.
#include "support/loops.h"

#include <assert.h>

typedef VECTOR(uint32_t) node_list;

struct node {
    node_list predecessors;
    uint32_t collapsed_into; // the header of a loop found so far that holds it, or 0
};

// Halves the path as it goes.
static uint32_t outermost_found(struct node *nodes, uint32_t node)
{
    for (uint32_t outer; (outer = nodes[node].collapsed_into); node = outer)
        if (nodes[outer].collapsed_into)
            outer = nodes[node].collapsed_into = nodes[outer].collapsed_into;
    return node;
}

const struct loop_membership *find_loops(struct arena *arena, uint32_t node_count, const graph_edges *edges)
{
    struct loop_membership *members = arena_array(arena, struct loop_membership, node_count + 1);
    struct node *nodes = arena_array(arena, struct node, node_count + 1);
    node_list pending = {0};
    vector_for_each (edge, edges)
        vector_push(arena, &nodes[edge->to].predecessors, edge->from);
    for (uint32_t header = node_count; header; header--) {
        vector_for_each (from, &nodes[header].predecessors)
            if (*from >= header)
                vector_push(arena, &pending, *from);
        members[header].loop = pending.count ? header : 0;
        while (pending.count) {
            uint32_t node = outermost_found(nodes, vector_pop(&pending));
            assert(node >= header); // or the loop has a second way in
            if (node == header)
                continue;
            *(members[node].loop ? &members[node].parent : &members[node].loop) = header;
            nodes[node].collapsed_into = header;
            vector_for_each (from, &nodes[node].predecessors)
                vector_push(arena, &pending, *from);
        }
    }
    return members;
}
