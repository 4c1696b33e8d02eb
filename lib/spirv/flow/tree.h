// A tree that grows at its leaves and finds ancestors in logarithmic time, which is all that dominators need when
// blocks arrive in topological order. Each node has one long link beside its parent, in a skew-binary pattern.
#ifndef ACLC_SPIRV_TREE_H
#define ACLC_SPIRV_TREE_H

#include <stdbool.h>
#include <stdint.h>

struct tree {
    struct tree *parent, *skip;
    uint32_t depth;
};

// `parent` is null for the root.
static inline void tree_attach(struct tree *node, struct tree *parent)
{
    *node = (struct tree){parent, parent ? parent : node, parent ? parent->depth + 1 : 0};
    if (parent && parent->depth - parent->skip->depth == parent->skip->depth - parent->skip->skip->depth)
        node->skip = parent->skip->skip;
}

static inline struct tree *tree_climb_to(struct tree *node, uint32_t depth)
{
    while (node->depth > depth)
        node = node->skip->depth >= depth ? node->skip : node->parent;
    return node;
}

// A null `a` stands for nothing yet, and gives `b`.
static inline struct tree *tree_common_ancestor(struct tree *a, struct tree *b)
{
    if (!a)
        return b;
    a = tree_climb_to(a, b->depth);
    b = tree_climb_to(b, a->depth);
    while (a != b) {
        bool can_skip = a->skip != b->skip;
        a = can_skip ? a->skip : a->parent;
        b = can_skip ? b->skip : b->parent;
    }
    return a;
}

#endif
