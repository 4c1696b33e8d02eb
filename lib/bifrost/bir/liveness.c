// Liveness by walking backwards from each value's uses to its definitions, in time proportional to the answer.
#include "bifrost/bir/liveness.h"

#include "support/numbers.h"

enum mention_kind { DEFINED_IN, READ_ON_ENTRY, READ_ON_EXIT };

// What one block does with one value. A value's mentions form a list.
struct mention {
    struct bir_block *block;
    uint32_t next;
    enum mention_kind kind;
};

struct analysis {
    const struct bir_function *function;
    struct arena scratch;
    uint64_t entries; // in all the lists
    VECTOR(struct mention) mentions;
    uint32_t *first_mention;  // by value; 0 ends a list
    uint32_t *defining_block; // by value: the latest so far, counting from 1
    uint32_t *defined_value;  // by block: the value being traced, if the block defines it
    VECTOR(struct bir_block *) unexplored;
};

static void mention(struct analysis *a, uint32_t value, struct bir_block *block, enum mention_kind kind)
{
    vector_push(&a->scratch, &a->mentions, (struct mention){block, a->first_mention[value], kind});
    a->first_mention[value] = a->mentions.count - 1;
    if (kind == DEFINED_IN)
        a->defining_block[value] = block->index + 1;
}

static void collect_mentions(struct analysis *a, struct bir_block *block)
{
    vector_for_each (phi, &block->phis) {
        mention(a, phi->result, block, DEFINED_IN);
        for (uint32_t i = 0; i < block->predecessors.count; i++) {
            if (phi->sources[i].kind == BIR_VALUE)
                mention(a, phi->sources[i].index, block->predecessors.items[i], READ_ON_EXIT);
        }
    }
    bir_for_each_instr (instr, block) {
        bir_for_each_value_source (source, instr) {
            if (a->defining_block[source->index] != block->index + 1)
                mention(a, source->index, block, READ_ON_ENTRY);
        }
        bir_for_each_result (result, instr)
            mention(a, *result, block, DEFINED_IN);
    }
    for (unsigned i = 0; block->call && i < BIR_PINNED_COUNT; i++) {
        if (block->pinned_reads >> i & 1)
            mention(a, a->function->pinned[i], block, READ_ON_EXIT);
        if (block->pinned_writes >> i & 1)
            mention(a, a->function->pinned[i], block, DEFINED_IN);
    }
}

// Values are traced in increasing order, so a repeat can only be the last item.
static bool add_once(struct analysis *a, bir_values *values, uint32_t value)
{
    if (values->count && vector_last(values) == value)
        return false;
    a->entries++;
    vector_push(a->function->arena, values, value);
    return true;
}

static void add_live_in(struct analysis *a, struct bir_block *block, uint32_t value)
{
    if (add_once(a, &block->live_in, value))
        vector_push(&a->scratch, &a->unexplored, block);
}

static void add_live_out(struct analysis *a, struct bir_block *block, uint32_t value)
{
    if (add_once(a, &block->live_out, value) && a->defined_value[block->index] != value)
        add_live_in(a, block, value);
}

static void trace(struct analysis *a, uint32_t value)
{
    const struct mention *mentions = a->mentions.items;
    for (uint32_t m = a->first_mention[value]; m; m = mentions[m].next) {
        if (mentions[m].kind == DEFINED_IN)
            a->defined_value[mentions[m].block->index] = value;
    }
    for (uint32_t m = a->first_mention[value]; m; m = mentions[m].next) {
        if (mentions[m].kind == READ_ON_ENTRY)
            add_live_in(a, mentions[m].block, value);
        else if (mentions[m].kind == READ_ON_EXIT)
            add_live_out(a, mentions[m].block, value);
    }
    while (a->unexplored.count) {
        struct bir_block *block = vector_pop(&a->unexplored);
        vector_for_each (predecessor, &block->predecessors)
            add_live_out(a, *predecessor, value);
    }
}

// Stops once the lists have more entries than `most`, and returns whether they are whole.
static bool compute_liveness(struct bir_function *function, uint64_t most)
{
    struct analysis a = {.function = function};
    a.first_mention = arena_array(&a.scratch, uint32_t, function->value_count);
    a.defining_block = arena_array(&a.scratch, uint32_t, function->value_count);
    a.defined_value = arena_array(&a.scratch, uint32_t, function->block_count);
    vector_reserve(&a.scratch, &a.mentions, 2 * (size_t)function->value_count);
    a.mentions.count = 1;
    bir_for_each_block (block, function) {
        block->live_in.count = block->live_out.count = 0;
        collect_mentions(&a, block);
    }
    for (uint32_t value = 1; value < function->value_count && a.entries <= most; value++)
        trace(&a, value);
    arena_free(&a.scratch);
    return a.entries <= most;
}

void bir_compute_liveness(struct bir_function *function)
{
    compute_liveness(function, UINT64_MAX);
}

bool bir_liveness_is_within_limit(struct bir_function *function)
{
    return (uint64_t)function->value_count * function->block_count <= BIR_MOST_LIVE_VALUES ||
           compute_liveness(function, 2 * (uint64_t)BIR_MOST_LIVE_VALUES); // into a block, and out of it
}

struct bir_live_set bir_new_live_set(struct bir_function *function)
{
    return (struct bir_live_set){arena_array(function->arena, uint32_t, function->value_count), 1, 0};
}

void bir_reset_live_set(struct bir_live_set *set, const bir_values *values)
{
    set->stamp++;
    set->count = 0;
    vector_for_each (value, values)
        bir_make_live(set, *value);
}

uint32_t bir_step_backwards(struct bir_live_set *set, const struct bir_instr *instr)
{
    bir_for_each_result (result, instr)
        bir_make_live(set, *result);
    uint32_t after = set->count - instr->result_count + bir_registers_written(instr);
    bir_for_each_result (result, instr)
        bir_make_dead(set, *result);
    bir_for_each_value_source (source, instr)
        bir_make_live(set, source->index);
    return MAX(after, set->count);
}

uint32_t bir_block_pressure(const struct bir_block *block, struct bir_live_set *set)
{
    bir_reset_live_set(set, &block->live_out);
    uint32_t most = set->count;
    bir_for_each_instr_backwards (instr, block) {
        uint32_t needed = bir_step_backwards(set, instr);
        most = MAX(most, needed);
    }
    return most;
}

uint32_t bir_highest_pressure(struct bir_function *function)
{
    bir_compute_liveness(function);
    struct bir_live_set live = bir_new_live_set(function);
    uint32_t highest = 0;
    bir_for_each_block (block, function) {
        uint32_t pressure = bir_block_pressure(block, &live);
        highest = MAX(highest, pressure);
    }
    return highest;
}
