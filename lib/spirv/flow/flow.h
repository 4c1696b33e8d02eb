// A function's control flow: first as the reducible graph it came as, then as SPIR-V's nested selections and loops.
#ifndef ACLC_SPIRV_FLOW_H
#define ACLC_SPIRV_FLOW_H

#include "spirv/flow/tree.h"
#include "support/map.h"
#include "support/vector.h"

#include <llvm-c/Types.h>

// A loop costs at most two of SPIR-V's 1,023 levels of nesting.
enum { DEEPEST_LOOP_NEST = 400 };

// A variable that says where control is heading while it passes code that it must not run.
struct flag {
    bool is_used;
    uint32_t variable; // for the emitter
};

struct loop {
    struct node *header; // null for the function as a whole, which is the outermost "loop"
    struct loop *parent;
    uint32_t depth;
    struct node *followers; // what it dominates in its parent loop, latest first

    // Set by the structurizer
    struct step *exit, *repeat; // the merge block and the continue target
    struct flag is_left;        // by an edge from a loop inside it
    bool awaits_leaving;        // such an edge has not been answered by a test of `is_left` yet
    uint32_t arrivals;          // edges that have left the inner loop being placed, for somewhere in this one
};

struct edge {
    struct node *from, *to;
    VECTOR(struct move) moves; // for the emitter: what the phis of `to` receive
};

// One of LLVM's blocks.
struct node {
    struct tree dominators;
    LLVMBasicBlockRef block;
    uint32_t order;       // reverse postorder, from 1
    struct edge edges[2]; // when the condition is true, and false
    uint32_t edge_count;
    VECTOR(struct node *) predecessors;
    uint32_t forward_count; // of the predecessors, those that come before it
    struct loop *loop;
    // What it dominates in its own loop, latest first. Each node is in one such list, or in a loop's.
    struct node *followers, *next_follower;

    // Set by the structurizer
    struct step *step; // the one with its instructions
    struct flag is_target;
    bool is_entered_indirectly; // some edge arrives by way of other steps, so OpPhi cannot tell the edges apart
};

enum ending {
    END_UNREACHABLE,
    END_RETURN, // as `decider` does
    END_JUMP,   // to next[0]
    END_BRANCH, // on the condition of `decider`
    END_TEST,   // on `flag`
};

// One of SPIR-V's blocks. It clears flags, runs `code`, takes `edge`, raises flags, and ends.
struct step {
    struct tree dominators;
    VECTOR(struct flag *) cleared, raised;
    struct node *code;
    struct edge *edge;
    enum ending ending;
    struct node *decider;
    struct flag *flag;
    struct step *next[2];
    struct step *merge;  // of the construct that it heads, if any
    struct step *repeat; // of the loop that it heads, if any
    bool is_merge;
    bool is_skipped; // an empty arm: the branch before it takes its edge, and goes straight to its next[0]
    uint32_t label;  // for the emitter
};

struct flow {
    struct arena *arena;
    VECTOR(struct node *) nodes; // in order
    struct map node_of_block;
    VECTOR(struct step *) steps; // in the order of the file
    bool has_flags;              // otherwise every definition still dominates its uses
};

static inline bool is_back_edge(const struct edge *edge)
{
    return edge->to->order <= edge->from->order;
}

// The loop in whose body a node has its place. A header has that of its whole loop.
static inline struct loop *enclosing_loop(const struct node *node)
{
    return node->loop->header == node ? node->loop->parent : node->loop;
}

static inline bool step_dominates(struct step *a, struct step *b)
{
    return tree_climb_to(&b->dominators, a->dominators.depth) == &a->dominators;
}

// Fills in the nodes, given the arena. Returns null, or the header of a loop that is nested too deeply.
struct node *read_graph(struct flow *flow, LLVMValueRef function);
// Fills in the steps.
void structurize(struct flow *flow);

#endif
