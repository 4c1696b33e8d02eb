// Chooses what each block holds in registers on entry, and makes every edge into it agree.
//
//     b1 ends holding %1, %2; b3 starts with %2, %3      =>      the edge stores %1, if memory lacks it, and loads %3
#include "bifrost/codegen/registers/spill.h"
#include "support/numbers.h"

#include <assert.h>
#include <stdlib.h>

static int compare_next_uses(const void *left, const void *right)
{
    const struct holding *a = left, *b = right;
    if (a->next_use != b->next_use)
        return a->next_use < b->next_use ? -1 : 1;
    return (a->variable > b->variable) - (a->variable < b->variable);
}

// Returns how many predecessors have been visited, which leaves out back edges.
static uint32_t count_holders(struct spiller *s, const struct bir_block *block)
{
    vector_for_each (value, &block->live_in) {
        s->variables[*value].holders = 0;
        s->variables[*value].is_dirty_somewhere = false;
    }
    uint32_t visited = 0;
    vector_for_each (predecessor, &block->predecessors) {
        if ((*predecessor)->index >= block->index)
            continue;
        visited++;
        vector_for_each (holding, &s->exits[(*predecessor)->index]) {
            s->variables[holding->variable].holders++;
            s->variables[holding->variable].is_dirty_somewhere |= holding->is_dirty;
        }
    }
    return visited;
}

// A join keeps what every predecessor holds. A loop takes what it uses, and keeps the rest only if it has registers to
// spare throughout, so that nothing is restored on its back edge in vain. If it has too few, it starts without as many
// values as it lacks registers. Invariants go first, since they are loaded in each turn but never stored.
void spill_choose_entry(struct spiller *s, const struct bir_block *block)
{
    holdings *entry = &s->entries[block->index];
    uint32_t visited = count_holders(s, block), start = s->uses.block_start[block->index], idle = 0;
    bool is_header = block->loop == block;
    vector_for_each (value, &block->live_in) {
        const struct variable *v = &s->variables[*value];
        bool is_used = is_header && next_use_is_in_loop(&s->uses, block, *value);
        bool is_wanted = is_used || (!v->recipe && !s->may_use_memory);
        idle += !is_wanted;
        // The distance serves as a rank for now.
        uint64_t rank = spill_priority(s, *value, v->next_use - start + 1);
        rank += !is_wanted ? NEVER / 2 : v->definition_count == 1 ? NEVER / 4 : 0;
        if (is_used || v->holders == visited) {
            bool is_dirty = v->is_dirty_somewhere || (is_used && v->definition_count > 1);
            vector_push(&s->scratch, entry, (struct holding){*value, 0, rank, is_dirty});
        }
    }
    if (is_header && entry->count) {
        qsort(entry->items, entry->count, sizeof *entry->items, compare_next_uses);
        uint32_t busy = s->loop_pressure[block->index] - MIN(idle, s->loop_pressure[block->index]);
        uint32_t used = block->live_in.count - idle, spare = s->limit - MIN(busy, s->limit);
        uint32_t excess = s->may_use_memory ? MIN(busy - MIN(busy, s->limit), used - MIN(used, s->limit / 2)) : 0;
        entry->count = MIN(entry->count, MIN(used + spare - excess, s->limit));
    }
    assert(entry->count <= s->limit);
    vector_for_each (holding, entry) {
        holding->name = spill_new_name(s);
        holding->next_use = s->variables[holding->variable].next_use;
    }
}

// The edge is split only when there is something to put on it.
static struct bir_builder *on_edge(struct spiller *s, struct bir_builder *builder, struct bir_block *from,
                                   unsigned side)
{
    if (!builder->block)
        *builder = bir_builder_on_edge(s->function, from, side);
    return builder;
}

void spill_repair_edge(struct spiller *s, struct bir_block *from, unsigned side)
{
    const struct bir_block *to = from->successors[side];
    struct bir_builder builder = {0};
    s->position = s->uses.block_start[from->index + 1];
    bir_reset_live_set(&s->live, &to->live_in);
    spill_hold_only(s, &s->entries[to->index]);
    vector_for_each (leaving, &s->exits[from->index]) {
        const struct holding *arriving = spill_holding(s, leaving->variable);
        if (leaving->is_dirty && bir_is_live(&s->live, leaving->variable) && !(arriving && arriving->is_dirty))
            spill_store(s, on_edge(s, &builder, from, side), leaving->variable, leaving->name);
        if (arriving)
            spill_merge_names(s, leaving->name, arriving->name);
        spill_release(s, leaving->variable);
    }
    vector_for_each (missing, &s->held)
        spill_merge_names(s, missing->name, spill_reload(s, on_edge(s, &builder, from, side), missing->variable));
}
