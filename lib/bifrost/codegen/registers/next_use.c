// A loop's blocks are together, so a binary search of a value's uses tells whether a loop needs it, and where.
#include "bifrost/codegen/registers/next_use.h"

#include "support/numbers.h"

// Deeper nests than this look alike.
#define MAX_LOOPS_CONSIDERED 8

struct next_uses next_uses_find(struct arena *arena, const struct bir_function *function)
{
    struct next_uses result = {arena_array(arena, bir_values, function->value_count),
                               arena_array(arena, uint32_t, function->block_count + 1),
                               arena_array(arena, uint32_t, function->block_count)};
    VECTOR(const struct bir_block *) headers = {0};
    uint32_t position = 0;
    bir_for_each_block (block, function) {
        bir_for_each_instr (instr, block) {
            bir_for_each_value_source (source, instr)
                vector_push(arena, &result.uses[source->index], position);
            position++;
        }
        result.block_start[block->index + 1] = position;
        if (block->loop)
            result.loop_end[block->loop->index] = position;
        if (block->loop == block)
            vector_push(arena, &headers, block);
    }
    while (headers.count) {
        const struct bir_block *header = vector_pop(&headers), *outer = header->outer_loop;
        if (outer)
            result.loop_end[outer->index] = MAX(result.loop_end[outer->index], result.loop_end[header->index]);
    }
    return result;
}

static uint32_t first_use_from(const bir_values *uses, uint32_t position)
{
    uint32_t low = 0, high = uses->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (uses->items[middle] < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low < uses->count ? uses->items[low] : UINT32_MAX;
}

uint64_t next_use_distance(const struct next_uses *uses, const struct bir_block *block, uint32_t position,
                           uint32_t value)
{
    uint32_t ahead = first_use_from(&uses->uses[value], position);
    uint64_t exits = 0;
    const struct bir_block *loop = block->loop;
    for (unsigned i = 0; loop && i < MAX_LOOPS_CONSIDERED; i++, loop = loop->outer_loop) {
        uint32_t start = uses->block_start[loop->index], end = uses->loop_end[loop->index];
        if (ahead < end)
            break;
        uint32_t behind = first_use_from(&uses->uses[value], start);
        if (behind < end)
            return exits + (end - position) + (behind - start);
        exits += LOOP_EXIT_DISTANCE;
    }
    return exits + (ahead - position);
}

bool next_use_is_in_loop(const struct next_uses *uses, const struct bir_block *header, uint32_t value)
{
    return first_use_from(&uses->uses[value], uses->block_start[header->index]) < uses->loop_end[header->index];
}
