// Moves arithmetic that turns many values into few above the branches that come between it and its sources. Programs
// load all their rows first and combine them last, and ordering can mend that only within one block.
//
//     a = LOAD; b = LOAD                    a = LOAD; b = LOAD; m = FMAX a, b
//     if (aligned) ... else ...      =>     if (aligned) ... else ...
//     m = FMAX a, b
//
// Code moves only between blocks that always run together, so it adds no work. It works on SSA, with definitions first.
#include "bifrost/bir/liveness.h"
#include "bifrost/codegen/passes.h"
#include "support/numbers.h"

#include <assert.h>

// Registers. Fewer seldom decide the register mode, and are not worth an earlier wait for the loads.
enum { LEAST_GAIN = 2 };

struct hoister {
    struct bir_function *function;
    struct arena scratch;
    struct bir_block **blocks;    // by index
    uint32_t *defining_block;     // its index, by value
    bool *is_read_later;          // by value, than the block at hand
    struct bir_live_set movable;  // results
    struct bir_live_set crossing; // values that what stays needs from above
    struct bir_live_set needed;   // by what moves
    VECTOR(struct bir_instr *) candidates;
    uint32_t pressure; // 0 until it matters
};

// The block where the branches that meet at `join` begin, if nothing else enters or leaves them.
static struct bir_block *find_fork(const struct hoister *h, const struct bir_block *join)
{
    if (join->predecessors.count < 2 || join->loop == join)
        return NULL;
    uint32_t fork = join->index;
    for (uint32_t index = join->index;; index--) {
        const struct bir_block *block = h->blocks[index];
        if (block != join && (!block->successors[0] || (bir_branch_of(block) && !block->successors[1])))
            return NULL;
        bir_for_each_successor (successor, block)
            if (block != join && (*successor)->index > join->index)
                return NULL;
        if (block != join && index == fork)
            return block->loop == join->loop ? h->blocks[fork] : NULL;
        vector_for_each (predecessor, &block->predecessors) {
            if ((*predecessor)->index >= join->index)
                return NULL;
            fork = MIN(fork, (*predecessor)->index);
        }
    }
}

// Whether the value would be live at the join whatever moved.
static bool outlives(const struct hoister *h, uint32_t value, const struct bir_block *join)
{
    return h->is_read_later[value] || (join->loop && h->defining_block[value] < join->loop->index);
}

static void find_candidates(struct hoister *h, const struct bir_block *fork, struct bir_block *join)
{
    h->candidates.count = 0;
    bir_reset_live_set(&h->movable, &(bir_values){0});
    bir_reset_live_set(&h->crossing, &(bir_values){0});
    bir_reset_live_set(&h->needed, &(bir_values){0});
    bir_for_each_instr (instr, join) {
        bool can_move = bir_is_arithmetic(instr) && instr->result_count == 1;
        bir_for_each_value_source (source, instr)
            can_move &= h->defining_block[source->index] <= fork->index || bir_is_live(&h->movable, source->index);
        if (can_move) {
            bir_make_live(&h->movable, instr->results[0]);
            vector_push(&h->scratch, &h->candidates, instr);
        } else {
            bir_for_each_value_source (source, instr)
                bir_make_live(&h->crossing, source->index);
        }
    }
}

static bool crosses(const struct hoister *h, uint32_t value, const struct bir_block *join)
{
    return bir_is_live(&h->crossing, value) || outlives(h, value, join);
}

// Strikes out the candidates that may as well stay, and returns how many registers the others would free.
static int choose_candidates(struct hoister *h, const struct bir_block *join)
{
    for (uint32_t i = h->candidates.count; i-- > 0;) {
        const struct bir_instr *instr = h->candidates.items[i];
        unsigned last_uses = 0;
        bir_for_each_value_source (source, instr)
            last_uses += !crosses(h, source->index, join);
        bool moves = last_uses > 1 || bir_is_live(&h->needed, instr->results[0]);
        bir_for_each_value_source (source, instr)
            bir_make_live(moves ? &h->needed : &h->crossing, source->index);
        if (!moves)
            h->candidates.items[i] = NULL;
    }
    int gain = 0;
    vector_for_each (instr, &h->candidates) {
        if (!*instr)
            continue;
        gain -= crosses(h, (*instr)->results[0], join);
        bir_for_each_value_source (source, *instr) {
            gain += bir_is_live(&h->needed, source->index) && !bir_is_live(&h->movable, source->index) &&
                    !crosses(h, source->index, join);
            bir_make_dead(&h->needed, source->index);
        }
    }
    return gain;
}

static bool is_crowded(struct hoister *h)
{
    if (!h->pressure)
        h->pressure = bir_highest_pressure(h->function);
    return h->pressure >= BI_REGISTER_COUNT / 2;
}

static void hoist_above(struct hoister *h, struct bir_block *fork, struct bir_block *join)
{
    find_candidates(h, fork, join);
    if (choose_candidates(h, join) < LEAST_GAIN || !is_crowded(h))
        return;
    vector_for_each (instr, &h->candidates) {
        if (!*instr)
            continue;
        bir_remove(join, *instr);
        bir_insert_before(fork, bir_branch_of(fork), *instr);
        h->defining_block[(*instr)->results[0]] = fork->index;
    }
}

static void note_definitions(struct hoister *h, struct bir_block *block)
{
    assert(!block->next || block->next->index == block->index + 1);
    h->blocks[block->index] = block;
    vector_for_each (phi, &block->phis)
        h->defining_block[phi->result] = block->index;
    bir_for_each_instr (instr, block)
        bir_for_each_result (result, instr)
            h->defining_block[*result] = block->index;
}

static void note_phi_sources(struct hoister *h, const struct bir_block *block)
{
    for (unsigned side = 0; side < 2 && block->successors[side]; side++) {
        vector_for_each (phi, &block->successors[side]->phis) {
            struct bir_operand source = phi->sources[block->edge_positions[side]];
            if (source.kind == BIR_VALUE)
                h->is_read_later[source.index] = true;
        }
    }
}

// Goes backwards, so that what has moved above one fork can move above the next.
void bir_hoist_reductions(struct bir_function *function)
{
    if (function->block_count < 3)
        return;
    struct hoister h = {.function = function,
                        .movable = bir_new_live_set(function),
                        .crossing = bir_new_live_set(function),
                        .needed = bir_new_live_set(function)};
    h.blocks = arena_array(&h.scratch, struct bir_block *, function->block_count);
    h.defining_block = arena_array(&h.scratch, uint32_t, function->value_count);
    h.is_read_later = arena_array(&h.scratch, bool, function->value_count);
    bir_for_each_block (block, function)
        note_definitions(&h, block);
    for (uint32_t index = function->block_count; index-- > 0;) {
        struct bir_block *block = h.blocks[index], *fork = find_fork(&h, block);
        note_phi_sources(&h, block);
        if (fork)
            hoist_above(&h, fork, block);
        bir_for_each_instr (instr, block)
            bir_for_each_value_source (source, instr)
                h.is_read_later[source->index] = true;
    }
    arena_free(&h.scratch);
}
