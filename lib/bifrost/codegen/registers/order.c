// Reorders each block of SSA code to need fewer registers. The spiller works on this order, and the scheduler departs
// from it only as far as the registers allow.
//
// A sweep moves an instruction only when that frees as many registers as it takes, so pressure never rises. The
// sweep downwards comes last: it also puts a loop counter's increment after the other uses of the counter, so that the
// two can share a register.
//
// Vector code arrives one operation at a time, with all its lanes live, and no single move helps that. So a crowded
// block is also tried depth first, after Sethi and Ullman, and the order with fewer live values is kept:
//
//     a0 = f(x0); a1 = f(x1); b0 = g(x0); b1 = g(x1)          a0 = f(x0); b0 = g(x0); c0 = a0 + b0
//     c0 = a0 + b0; c1 = a1 + b1                        =>    a1 = f(x1); b1 = g(x1); c1 = a1 + b1
#include "bifrost/codegen/passes.h"
#include "bifrost/codegen/schedule/dependences.h"
#include "support/numbers.h"

#include <assert.h>

// Up to this pressure a block fits 32 registers with room for the scheduler, and the source's order is left alone.
#define COMFORTABLE_PRESSURE 24
// Past this, the scheduler would have too little room in 32 registers.
#define CROWDED_PRESSURE 28

struct sweep {
    struct dependence_graph *graph;
    bool sinks;               // place instructions from the end of the block; otherwise from its start
    uint32_t *waiting;        // by node: how many must be placed first
    bool *is_taken;           // by node: placed, or in `free`
    uint32_t *readers_placed; // by lifetime
    dependence_nodes free;    // ready, and at no cost in registers
};

static int growth_when_sunk(const struct sweep *sweep, const struct node *node)
{
    int growth = -node->instr->result_count;
    for (uint32_t i = 0; i < node->read_count; i++) {
        uint32_t id = node->read_lifetimes[i];
        growth += !sweep->readers_placed[id] && !sweep->graph->lifetimes.items[id].is_live_out;
    }
    return growth;
}

static int growth_when_hoisted(const struct sweep *sweep, const struct node *node)
{
    int growth = node->instr->result_count;
    for (uint32_t i = 0; i < node->read_count; i++) {
        uint32_t id = node->read_lifetimes[i];
        const struct lifetime *lifetime = &sweep->graph->lifetimes.items[id];
        growth -= sweep->readers_placed[id] + 1 == lifetime->readers.count && !lifetime->is_live_out;
    }
    return growth;
}

static void offer(struct sweep *sweep, uint32_t n)
{
    const struct node *node = &sweep->graph->nodes[n];
    if (sweep->waiting[n] || sweep->is_taken[n] || bir_is_branch(node->instr))
        return;
    if ((sweep->sinks ? growth_when_sunk(sweep, node) : growth_when_hoisted(sweep, node)) > 0)
        return;
    sweep->is_taken[n] = true;
    vector_push(&sweep->graph->arena, &sweep->free, n);
}

static void place(struct sweep *sweep, struct bir_block *block, uint32_t n)
{
    const struct node *node = &sweep->graph->nodes[n];
    assert(!sweep->waiting[n]);
    sweep->is_taken[n] = true;
    bir_insert_before(block, sweep->sinks ? block->first : NULL, node->instr);
    for (uint32_t i = 0; i < node->read_count; i++) {
        const struct lifetime *lifetime = &sweep->graph->lifetimes.items[node->read_lifetimes[i]];
        uint32_t placed = ++sweep->readers_placed[node->read_lifetimes[i]];
        if (sweep->sinks ? placed == 1 : placed + 1 == lifetime->readers.count) {
            vector_for_each (reader, &lifetime->readers)
                offer(sweep, *reader);
        }
    }
    vector_for_each (edge, sweep->sinks ? &node->before : &node->after) {
        sweep->waiting[edge->node]--;
        offer(sweep, edge->node);
    }
}

// Places the nodes in `order`, or else in their own, except for those that can go sooner at no cost.
static void sweep_block(struct dependence_graph *graph, struct bir_block *block, bool sinks, const uint32_t *order)
{
    uint32_t count = graph->node_count;
    struct sweep sweep = {.graph = graph,
                          .sinks = sinks,
                          .waiting = arena_array(&graph->arena, uint32_t, count),
                          .is_taken = arena_array(&graph->arena, bool, count),
                          .readers_placed = arena_array(&graph->arena, uint32_t, graph->lifetimes.count)};
    for (uint32_t n = 0; n < count; n++)
        sweep.waiting[n] = sinks ? graph->nodes[n].after.count : graph->nodes[n].before.count;
    struct bir_instr *branch = bir_branch_of(block);
    block->first = block->last = NULL;
    if (sinks && branch)
        place(&sweep, block, count - 1);
    for (uint32_t i = 0; i < count; i++)
        offer(&sweep, sinks ? i : count - 1 - i);
    for (uint32_t i = 0; i < count; i++) {
        while (sweep.free.count)
            place(&sweep, block, vector_pop(&sweep.free));
        uint32_t n = order ? order[i] : sinks ? count - 1 - i : i;
        if (!sweep.is_taken[n])
            place(&sweep, block, n);
    }
}

// How many registers it takes to compute each node, as if the graph were a tree.
static uint32_t *find_needs(struct dependence_graph *graph)
{
    uint32_t *needs = arena_array(&graph->arena, uint32_t, graph->node_count);
    for (uint32_t n = 0; n < graph->node_count; n++) {
        const struct node *node = &graph->nodes[n];
        needs[n] = node->instr->result_count;
        BIR_FOR_EACH_ITEM (id, node->read_lifetimes, node->read_count) {
            uint32_t producer = graph->lifetimes.items[*id].producer;
            if (producer != NO_NODE)
                needs[n] = MAX(needs[n], needs[producer] + (needs[n] == needs[producer] && id > node->read_lifetimes));
        }
    }
    return needs;
}

// The source that needs the most registers comes first, and what only has to come earlier is left until last.
static uint32_t next_to_visit(const struct dependence_graph *graph, const struct node *node, const uint32_t *needs,
                              const bool *is_visited, uint32_t *edges_seen)
{
    uint32_t best = NO_NODE;
    BIR_FOR_EACH_ITEM (id, node->read_lifetimes, node->read_count) {
        uint32_t producer = graph->lifetimes.items[*id].producer;
        if (producer != NO_NODE && !is_visited[producer] && (best == NO_NODE || needs[producer] > needs[best]))
            best = producer;
    }
    while (best == NO_NODE && *edges_seen < node->before.count) {
        uint32_t earlier = node->before.items[node->before.count - ++*edges_seen].node;
        best = is_visited[earlier] ? NO_NODE : earlier;
    }
    return best;
}

// Takes the stores and the final results in their order, each after just what it needs.
static const uint32_t *order_depth_first(struct dependence_graph *graph)
{
    const uint32_t *needs = find_needs(graph);
    uint32_t *edges_seen = arena_array(&graph->arena, uint32_t, graph->node_count);
    bool *is_visited = arena_array(&graph->arena, bool, graph->node_count);
    dependence_nodes order = {0}, path = {0};
    for (uint32_t root = 0; root < graph->node_count; root++) {
        if (graph->nodes[root].after.count && !graph->nodes[root].instr->writes)
            continue;
        vector_push(&graph->arena, &path, root);
        while (path.count) {
            uint32_t n = vector_last(&path),
                     next = next_to_visit(graph, &graph->nodes[n], needs, is_visited, &edges_seen[n]);
            is_visited[n] = true;
            if (next == NO_NODE)
                vector_push(&graph->arena, &order, vector_pop(&path));
            else
                vector_push(&graph->arena, &path, next);
        }
    }
    return order.items;
}

static void sink(struct dependence_graph *graph, struct bir_block *block)
{
    dependence_graph_build(graph, block);
    sweep_block(graph, block, true, NULL);
}

static void try_depth_first(struct dependence_graph *graph, struct bir_block *block, struct bir_live_set *live)
{
    uint32_t pressure = bir_block_pressure(block, live);
    if (pressure <= CROWDED_PRESSURE)
        return;
    struct arena scratch = {0};
    VECTOR(struct bir_instr *) before = {0};
    bir_for_each_instr (instr, block)
        vector_push(&scratch, &before, instr);
    dependence_graph_build(graph, block);
    sweep_block(graph, block, false, order_depth_first(graph));
    sink(graph, block);
    if (bir_block_pressure(block, live) >= pressure) {
        block->first = block->last = NULL;
        vector_for_each (instr, &before)
            bir_insert_before(block, NULL, *instr);
    }
    arena_free(&scratch);
}

void bir_order_for_pressure(struct bir_function *function)
{
    bir_compute_liveness(function);
    struct dependence_graph graph = dependence_graph_new(function);
    struct bir_live_set live = bir_new_live_set(function);
    bir_for_each_block (block, function) {
        if (block->first == block->last)
            continue;
        bool is_crowded = bir_block_pressure(block, &live) > COMFORTABLE_PRESSURE;
        if (is_crowded) {
            dependence_graph_build(&graph, block);
            sweep_block(&graph, block, false, NULL);
        }
        sink(&graph, block);
        if (is_crowded)
            try_depth_first(&graph, block, &live);
    }
    arena_free(&graph.arena);
}
