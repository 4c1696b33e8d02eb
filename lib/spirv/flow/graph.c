// Orders a reducible graph's blocks, finds its loops, and gives each block to the block or loop that it must follow.
#include "spirv/flow/flow.h"

#include "lower/ir.h"
#include "support/loops.h"

static struct node *node_for(struct flow *flow, LLVMBasicBlockRef block)
{
    struct node *node = map_get(&flow->node_of_block, block);
    if (!node) {
        node = arena_new(flow->arena, struct node);
        node->block = block;
        map_put(&flow->node_of_block, block, node);
    }
    return node;
}

// Whether a block has one way in, one way out, and nothing between.
static bool only_forwards(LLVMBasicBlockRef block)
{
    LLVMValueRef first = LLVMGetFirstInstruction(block);
    return LLVMIsABranchInst(first) && !LLVMIsConditional(first) &&
           !LLVMGetNextUse(LLVMGetFirstUse(LLVMBasicBlockAsValue(block)));
}

static LLVMBasicBlockRef successor_of(LLVMBasicBlockRef block, unsigned side)
{
    return LLVMGetSuccessor(LLVMGetBasicBlockTerminator(block), side);
}

static LLVMBasicBlockRef final_target(LLVMBasicBlockRef block)
{
    while (only_forwards(block))
        block = successor_of(block, 0);
    return block;
}

// An empty block counts as part of the edge into it, so that a loop's exits to one place need no guards. The arms of an
// empty diamond stay, since they are what its phis tell apart.
static void read_edges(struct flow *flow, struct node *node)
{
    unsigned count = LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(node->block));
    bool is_empty_diamond =
        count == 2 && final_target(successor_of(node->block, 0)) == final_target(successor_of(node->block, 1));
    for (unsigned side = 0; side < count; side++) {
        LLVMBasicBlockRef block = successor_of(node->block, side);
        for (; !is_empty_diamond && only_forwards(block); block = successor_of(block, 0))
            map_put(&flow->node_of_block, block, node);
        struct node *to = node_for(flow, block);
        if (to == node->edges[0].to)
            continue;
        node->edges[node->edge_count++] = (struct edge){.from = node, .to = to};
        vector_push(flow->arena, &to->predecessors, node);
    }
}

// The search takes the false edge first, which puts what a condition guards before what it skips to.
static void order_nodes(struct flow *flow, LLVMValueRef function)
{
    enum { SEEN = UINT32_MAX };
    VECTOR(struct node *) path = {0}, finished = {0};
    vector_push(flow->arena, &path, node_for(flow, LLVMGetEntryBasicBlock(function)));
    while (path.count) {
        struct node *node = vector_last(&path), *unseen = NULL;
        if (!node->order)
            read_edges(flow, node);
        node->order = SEEN;
        for (unsigned i = 0; i < node->edge_count; i++)
            if (!node->edges[i].to->order)
                unseen = node->edges[i].to;
        if (unseen)
            vector_push(flow->arena, &path, unseen);
        else
            vector_push(flow->arena, &finished, vector_pop(&path));
    }
    while (finished.count) {
        vector_push(flow->arena, &flow->nodes, vector_pop(&finished));
        vector_last(&flow->nodes)->order = flow->nodes.count;
    }
}

static void find_dominator(struct node *node)
{
    struct tree *dominator = NULL;
    vector_for_each (from, &node->predecessors) {
        if ((*from)->order < node->order) {
            dominator = tree_common_ancestor(dominator, &(*from)->dominators);
            node->forward_count++;
        }
    }
    tree_attach(&node->dominators, dominator);
}

static const struct loop_membership *find_loops_of(struct flow *flow)
{
    graph_edges edges = {0};
    vector_for_each (node, &flow->nodes)
        vector_for_each (from, &(*node)->predecessors)
            vector_push(flow->arena, &edges, {(*from)->order, (*node)->order});
    return find_loops(flow->arena, flow->nodes.count, &edges);
}

// A node follows its dominator; or, when that lies in a deeper loop, the whole of the loop.
static void assign_leader(struct node *node)
{
    struct node *dominator = (struct node *)node->dominators.parent;
    struct node **followers = &dominator->followers;
    for (struct loop *loop = dominator->loop; loop != enclosing_loop(node); loop = loop->parent)
        followers = &loop->followers;
    node->next_follower = *followers;
    *followers = node;
}

struct node *read_graph(struct flow *flow, LLVMValueRef function)
{
    flow->node_of_block.arena = flow->arena;
    order_nodes(flow, function);
    vector_for_each (node, &flow->nodes)
        find_dominator(*node);
    const struct loop_membership *members = find_loops_of(flow);
    struct loop **loops = arena_array(flow->arena, struct loop *, flow->nodes.count + 1); // by header
    loops[0] = arena_new(flow->arena, struct loop);
    vector_for_each (item, &flow->nodes) {
        struct node *node = *item;
        struct loop_membership member = members[node->order];
        if (member.loop == node->order) {
            struct loop *parent = loops[member.parent];
            loops[member.loop] = arena_new(flow->arena, struct loop);
            *loops[member.loop] = (struct loop){.header = node, .parent = parent, .depth = parent->depth + 1};
        }
        node->loop = loops[member.loop];
        if (node->loop->depth > DEEPEST_LOOP_NEST)
            return node;
        if (node->dominators.parent)
            assign_leader(node);
    }
    return NULL;
}
