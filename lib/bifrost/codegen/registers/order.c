// Reorders each block of SSA code to need fewer registers. The spiller works on this order, and the scheduler departs
// from it only as far as the registers allow.
//
// A sweep moves an instruction only when that frees as many registers as it takes, so pressure never rises. The
// sweep downwards comes last: it also puts a loop counter's increment after the other uses of the counter, so that the
// two can share a register.
#include "bifrost/codegen/passes.h"
#include "bifrost/codegen/schedule/dependences.h"

// Below this pressure a block is no trouble to allocate, and hoisting would only disturb the source's order.
#define COMFORTABLE_PRESSURE 24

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

static void sweep_block(struct dependence_graph *graph, struct bir_block *block, bool sinks)
{
    dependence_graph_build(graph, block);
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
        uint32_t n = sinks ? count - 1 - i : i;
        if (!sweep.is_taken[n])
            place(&sweep, block, n);
    }
}

void bir_order_for_pressure(struct bir_function *function)
{
    bir_compute_liveness(function);
    struct dependence_graph graph = dependence_graph_new(function);
    struct bir_live_set live = bir_new_live_set(function);
    bir_for_each_block (block, function) {
        if (block->first == block->last)
            continue;
        if (bir_block_pressure(block, &live) > COMFORTABLE_PRESSURE)
            sweep_block(&graph, block, false);
        sweep_block(&graph, block, true);
    }
    arena_free(&graph.arena);
}
