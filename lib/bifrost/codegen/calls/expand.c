// Turns calls and returns into moves to and from fixed registers, and jumps. It follows the spiller, which has left
// room for what each call changes. The jumps get their targets in link.c; until then a call seems to go on to the next
// block.
//
//     %3 = call f, %1, %2      r55 = %1;  r56 = %2;  r62 = site;  JUMP f
//                              %3 = r48
//
//     return %4, %site         r48 = %4;  r62 = %site
//                              if r62 < 1: JUMP after call 0;  otherwise JUMP after call 1
//
// A return searches for its site with direct branches, because no jump through a register is known to work when the
// lanes of a warp disagree. Each fixed register is one value throughout a function, so the scheduler keeps its uses in
// order.
#include "bifrost/bir/build.h"
#include "bifrost/codegen/calls/calls.h"

#include <assert.h>

enum {
    FIRST_RESULT = 0,
    FIRST_ARGUMENT = BIR_FIRST_PRELOAD - BIR_FIRST_PINNED,
    SITE = FIRST_ARGUMENT + CALL_SITE_PRELOAD,
};

static uint32_t pinned_value(struct bir_function *function, unsigned position)
{
    if (!function->pinned[position])
        function->pinned[position] = bir_new_value(function);
    return function->pinned[position];
}

static void move_to_pinned(struct bir_builder *builder, unsigned position, struct bir_operand source)
{
    uint32_t value = pinned_value(builder->function, position);
    if (!bir_equal(source, bir_value(value)))
        bir_move_to(builder, value, source);
}

static struct bir_block *add_block_after(struct bir_function *function, struct bir_block *previous)
{
    struct bir_block *block = arena_new(function->arena, struct bir_block);
    block->next = previous->next;
    return previous->next = block;
}

// The function's own calls need the registers in which its ids or arguments arrived.
static void free_preloads(struct bir_function *function)
{
    if (function->entry->predecessors.count) {
        struct bir_block *entry = arena_new(function->arena, struct bir_block);
        entry->next = function->entry;
        bir_add_edge(function, entry, 0, function->entry);
        function->entry = entry;
    }
    struct bir_builder builder = {function, function->entry, function->entry->first, 0};
    for (unsigned i = 0; i < BIR_PRELOAD_COUNT; i++) {
        if (!function->preloads[i])
            continue;
        uint32_t arrived = bir_new_value(function);
        bir_move_to(&builder, function->preloads[i], bir_value(arrived));
        function->preloads[i] = arrived;
    }
}

// Moves what follows `instr`, and the block's successors, to a new block.
static struct bir_block *split_after(struct bir_function *function, struct bir_block *block, struct bir_instr *instr)
{
    struct bir_block *rest = add_block_after(function, block);
    rest->loop = block->loop;
    rest->loop_depth = block->loop_depth;
    if (instr->next) {
        rest->first = instr->next;
        rest->last = block->last;
        rest->first->previous = instr->next = NULL;
        block->last = instr;
    }
    for (unsigned side = 0; side < 2; side++) {
        rest->successors[side] = block->successors[side];
        rest->edge_positions[side] = block->edge_positions[side];
        if (rest->successors[side])
            rest->successors[side]->predecessors.items[rest->edge_positions[side]] = rest;
    }
    block->successors[1] = NULL;
    bir_add_edge(function, block, 0, rest);
    return rest;
}

static void end_with_jump(struct bir_builder *builder)
{
    bir_emit(builder, BI_OP_JUMP, 0, BIR_SOURCES(bir_literal(0)), 0);
}

static void expand_call(struct bir_function *function, struct bir_block *block, struct bir_instr *instr)
{
    struct bir_block *rest = split_after(function, block, instr);
    bir_remove(block, instr);
    struct bir_builder builder = {function, block, NULL, instr->line};
    for (unsigned i = 0; i < instr->source_count; i++)
        move_to_pinned(&builder, FIRST_ARGUMENT + i, instr->sources[i]);
    block->pinned_reads = ((1u << instr->source_count) - 1) << FIRST_ARGUMENT;
    if (instr->call->callee->site_count > 1) {
        move_to_pinned(&builder, SITE, bir_literal(instr->call->site));
        block->pinned_reads |= 1u << SITE;
    }
    end_with_jump(&builder);
    block->call = instr->call;
    block->pinned_writes = ((1u << instr->result_count) - 1) << FIRST_RESULT;
    builder = (struct bir_builder){function, rest, rest->first, instr->line};
    for (unsigned i = 0; i < instr->result_count; i++)
        bir_move_to(&builder, instr->results[i], bir_value(pinned_value(function, FIRST_RESULT + i)));
}

// Ends `block`, the function's last, with a search among the sites from `first` below `end`. Returns the new last
// block.
static struct bir_block *search_sites(struct bir_function *function, struct bir_block *block, uint32_t first,
                                      uint32_t end, unsigned results)
{
    struct bir_builder builder = {function, block, NULL, 0};
    if (first + 1 == end) {
        end_with_jump(&builder);
        block->call = arena_copy(function->arena, &(struct bir_call){.site = first}, sizeof(struct bir_call));
        block->pinned_reads = results;
        return block;
    }
    uint32_t middle = first + (end - first) / 2;
    struct bir_operand is_early =
        bir_op(&builder, BI_OP_ICMP_U32, BI_LT | BI_M1, bir_value(pinned_value(function, SITE)), bir_literal(middle));
    bir_emit(&builder, BI_OP_BRANCHZ_I16, BI_EQ, BIR_SOURCES(bir_swizzled(is_early, BI_H0)), 0);
    bir_add_edge(function, block, 0, add_block_after(function, block));
    struct bir_block *last = search_sites(function, block->next, first, middle, results);
    bir_add_edge(function, block, 1, add_block_after(function, last));
    return search_sites(function, last->next, middle, end, results);
}

// All returns lead to one search, after the rest of the function, where the lanes that parted in it meet again.
static void expand_returns(struct bir_function *function)
{
    struct bir_block *last = function->entry, *search = NULL;
    while (last->next)
        last = last->next;
    unsigned result_count = 0;
    bir_for_each_block (block, function) {
        // Such a block seemed to end the thread, and may have been given a jump for that.
        struct bir_instr *instr = bir_branch_of(block) ? block->last->previous : block->last;
        if (block->successors[0] || !instr || !instr->call)
            continue;
        assert(!instr->call->callee);
        struct bir_builder builder = {function, block, instr, instr->line};
        result_count = instr->source_count - (function->site_count > 1);
        for (unsigned i = 0; i < instr->source_count; i++)
            move_to_pinned(&builder, i < result_count ? FIRST_RESULT + i : SITE, instr->sources[i]);
        bir_remove(block, instr);
        if (!search)
            search = block == last ? block : add_block_after(function, last);
        if (search != block)
            bir_add_edge(function, block, 0, search);
    }
    if (search)
        search_sites(function, search, 0, function->site_count, ((1u << result_count) - 1) << FIRST_RESULT);
}

void bir_expand_calls(struct bir_function *function)
{
    if (!function->site_count && !function->has_calls)
        return;
    if (function->has_calls)
        free_preloads(function);
    for (unsigned i = 0; i < BIR_PRELOAD_COUNT; i++)
        function->pinned[FIRST_ARGUMENT + i] = function->preloads[i];
    bir_for_each_block (block, function) {
        struct bir_instr *instr = block->first;
        while (instr && !(instr->call && instr->call->callee))
            instr = instr->next;
        if (instr)
            expand_call(function, block, instr);
    }
    if (function->site_count)
        expand_returns(function);
    bir_number_blocks(function);
}
