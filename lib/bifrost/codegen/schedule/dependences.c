// Builds a block's dependence graph in one pass. Memory is ordered space by space: loads may pass one another, and
// nothing passes a write.
#include "bifrost/codegen/schedule/dependences.h"

struct space_history {
    uint32_t writer;
    dependence_nodes readers; // since then
};

struct dependence_graph dependence_graph_new(struct bir_function *function)
{
    return (struct dependence_graph){.seen = bir_new_live_set(function),
                                     .lifetime_of = arena_array(function->arena, uint32_t, function->value_count)};
}

// All of a node's ordinary edges are added before its overwrites, so a repeat is never the stronger.
static void add_edge(struct dependence_graph *graph, uint32_t from, uint32_t to, bool is_overwrite)
{
    if (from == NO_NODE || from == to)
        return;
    struct node *earlier = &graph->nodes[from];
    if (earlier->after.count && vector_last(&earlier->after).node == to)
        return;
    vector_push(&graph->arena, &earlier->after, (struct dependence){to, is_overwrite});
    vector_push(&graph->arena, &graph->nodes[to].before, (struct dependence){from, is_overwrite});
}

static void start_lifetime(struct dependence_graph *graph, uint32_t value, uint32_t producer)
{
    bir_make_live(&graph->seen, value);
    graph->lifetime_of[value] = graph->lifetimes.count;
    vector_push(&graph->arena, &graph->lifetimes, (struct lifetime){.producer = producer});
}

static void add_reads(struct dependence_graph *graph, uint32_t n)
{
    struct node *node = &graph->nodes[n];
    bir_for_each_value_source (source, node->instr) {
        if (!bir_is_live(&graph->seen, source->index))
            start_lifetime(graph, source->index, NO_NODE);
        uint32_t id = graph->lifetime_of[source->index];
        struct lifetime *lifetime = &graph->lifetimes.items[id];
        node->source_lifetimes[source - node->instr->sources] = id;
        if (lifetime->readers.count && vector_last(&lifetime->readers) == n)
            continue;
        node->read_lifetimes[node->read_count++] = id;
        vector_push(&graph->arena, &lifetime->readers, n);
        add_edge(graph, lifetime->producer, n, false);
    }
}

static void add_writes(struct dependence_graph *graph, uint32_t n)
{
    struct node *node = &graph->nodes[n];
    node->first_result_lifetime = graph->lifetimes.count;
    bir_for_each_result (result, node->instr) {
        if (bir_is_live(&graph->seen, *result)) {
            const struct lifetime *old = &graph->lifetimes.items[graph->lifetime_of[*result]];
            if (!old->readers.count)
                add_edge(graph, old->producer, n, false);
            vector_for_each (reader, &old->readers)
                add_edge(graph, *reader, n, true);
        }
        start_lifetime(graph, *result, n);
    }
}

static void add_accesses(struct dependence_graph *graph, uint32_t n, struct space_history spaces[BIR_SPACE_COUNT])
{
    const struct bir_instr *instr = graph->nodes[n].instr;
    for (unsigned s = 0; s < BIR_SPACE_COUNT; s++) {
        struct space_history *space = &spaces[s];
        if (instr->writes >> s & 1) {
            add_edge(graph, space->writer, n, false);
            while (space->readers.count)
                add_edge(graph, vector_pop(&space->readers), n, false);
            space->writer = n;
        } else if (instr->reads >> s & 1) {
            add_edge(graph, space->writer, n, false);
            vector_push(&graph->arena, &space->readers, n);
        }
    }
}

void dependence_graph_build(struct dependence_graph *graph, const struct bir_block *block)
{
    arena_free(&graph->arena);
    *graph = (struct dependence_graph){.seen = graph->seen, .lifetime_of = graph->lifetime_of};
    bir_reset_live_set(&graph->seen, &(bir_values){0});
    bir_for_each_instr (instr, block)
        graph->node_count++;
    graph->nodes = arena_array(&graph->arena, struct node, graph->node_count);
    vector_reserve(&graph->arena, &graph->lifetimes, graph->node_count + block->live_in.count + block->phis.count);

    struct space_history spaces[BIR_SPACE_COUNT];
    for (unsigned s = 0; s < BIR_SPACE_COUNT; s++)
        spaces[s] = (struct space_history){.writer = NO_NODE};
    uint32_t n = 0;
    bir_for_each_instr (instr, block) {
        graph->nodes[n].instr = instr;
        add_reads(graph, n);
        if (instr->reads | instr->writes)
            add_accesses(graph, n, spaces);
        add_writes(graph, n++);
    }
    vector_for_each (value, &block->live_out) {
        if (bir_is_live(&graph->seen, *value))
            graph->lifetimes.items[graph->lifetime_of[*value]].is_live_out = true;
    }
}
