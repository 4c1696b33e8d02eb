// Editing and copying BIR's lists.
#include "bifrost/bir/bir.h"

void bir_insert_before(struct bir_block *block, struct bir_instr *position, struct bir_instr *instr)
{
    instr->next = position;
    instr->previous = position ? position->previous : block->last;
    *(instr->previous ? &instr->previous->next : &block->first) = instr;
    *(position ? &position->previous : &block->last) = instr;
}

void bir_remove(struct bir_block *block, struct bir_instr *instr)
{
    *(instr->previous ? &instr->previous->next : &block->first) = instr->next;
    *(instr->next ? &instr->next->previous : &block->last) = instr->previous;
}

void bir_add_edge(struct bir_function *function, struct bir_block *from, unsigned side, struct bir_block *to)
{
    from->successors[side] = to;
    if (!to)
        return;
    from->edge_positions[side] = to->predecessors.count;
    vector_push(function->arena, &to->predecessors, from);
}

void bir_swap_successors(struct bir_block *block)
{
    struct bir_block *successor = block->successors[0];
    uint32_t position = block->edge_positions[0];
    block->successors[0] = block->successors[1];
    block->edge_positions[0] = block->edge_positions[1];
    block->successors[1] = successor;
    block->edge_positions[1] = position;
}

struct bir_block *bir_split_edge(struct bir_function *function, struct bir_block *from, unsigned side)
{
    struct bir_block *middle = arena_new(function->arena, struct bir_block), *to = from->successors[side];
    *middle = (struct bir_block){.next = from->next,
                                 .index = from->index,
                                 .successors = {to},
                                 .edge_positions = {from->edge_positions[side]},
                                 .loop = from->loop,
                                 .loop_depth = from->loop_depth};
    if (to)
        to->predecessors.items[from->edge_positions[side]] = middle;
    from->next = middle;
    bir_add_edge(function, from, side, middle);
    return middle;
}

void bir_number_blocks(struct bir_function *function)
{
    function->block_count = 0;
    bir_for_each_block (block, function)
        block->index = function->block_count++;
}

static struct bir_block *counterpart(struct bir_block *copies, const struct bir_block *block)
{
    return block ? &copies[block->index] : NULL;
}

struct bir_function *bir_clone(const struct bir_function *function, struct arena *arena)
{
    struct bir_function *clone = arena_copy(arena, function, sizeof *function);
    struct bir_block *copies = arena_array(arena, struct bir_block, function->block_count);
    clone->arena = arena;
    clone->entry = copies;
    // With no room to spare, the pairs are copied as soon as one is added.
    clone->pairs.capacity = clone->pairs.count;
    bir_for_each_block (block, function) {
        struct bir_block *copy = counterpart(copies, block);
        copy->next = counterpart(copies, block->next);
        copy->index = block->index;
        copy->loop = counterpart(copies, block->loop);
        copy->outer_loop = counterpart(copies, block->outer_loop);
        copy->loop_depth = block->loop_depth;
        for (unsigned side = 0; side < 2; side++)
            bir_add_edge(clone, copy, side, counterpart(copies, block->successors[side]));
        bir_for_each_instr (instr, block)
            bir_insert_before(copy, NULL, arena_copy(arena, instr, sizeof *instr));
    }
    return clone;
}

uint32_t *bir_count_uses(const struct bir_function *function, struct arena *arena)
{
    uint32_t *uses = arena_array(arena, uint32_t, function->value_count);
    bir_for_each_block (block, function) {
        vector_for_each (phi, &block->phis) {
            BIR_FOR_EACH_ITEM (source, phi->sources, block->predecessors.count)
                uses[source->kind == BIR_VALUE ? source->index : 0]++;
        }
        bir_for_each_instr (instr, block) {
            bir_for_each_value_source (source, instr)
                uses[source->index]++;
        }
    }
    return uses;
}
