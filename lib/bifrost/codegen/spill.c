// Keeps at most `limit` values live, by Belady's rule: give up the register whose value is needed furthest ahead. A
// value made from uniforms and literals alone is computed again; any other goes to private memory.
//
// Blocks are visited in order, each choosing what it holds on entry, and the edges are repaired afterwards, after Braun
// and Hack. The input is not SSA, so nothing needs phis. Every stay in a register gets a new name, so that it may get a
// different register; names that meet across an edge are then merged.
#include "bifrost/bir/build.h"
#include "bifrost/bir/liveness.h"
#include "bifrost/codegen/next_use.h"
#include "bifrost/codegen/passes.h"
#include "support/numbers.h"

#include <stdlib.h>

#define MAX_RECIPE_LENGTH 3
// A trip to memory costs about as much as this many recomputations.
#define MEMORY_COST 16
#define NEVER UINT64_MAX

// A value of the input.
struct variable {
    struct bir_instr *definition; // the last; null if it is preloaded
    struct bir_block *block;      // of that
    uint32_t definition_count;
    uint32_t first_name;
    struct bir_instr *recipe; // a copy of the only definition, if it can be repeated anywhere
    uint8_t recipe_length;
    bool crosses_blocks;
    uint32_t loads;
    uint32_t slot;     // byte offset, plus 1
    uint32_t held_at;  // its place in spiller.held, plus 1
    uint64_t next_use; // while a block is scanned
    uint32_t holders;  // while an entry is chosen: predecessors that hold it
    bool is_dirty_somewhere;
};

// A variable in a register. One that is live but not held is in memory, or has a recipe.
struct holding {
    uint32_t variable, name;
    uint64_t next_use;
    bool is_dirty; // it has several definitions, and memory lacks the latest
};

typedef VECTOR(struct holding) holdings;

// When each operand of one instruction is needed after it.
struct later_uses {
    uint64_t sources[BIR_MAX_SOURCES], results[BIR_MAX_STAGING];
};

struct spiller {
    struct bir_function *function;
    struct arena scratch;
    unsigned limit;
    bool may_use_memory;
    struct spill_counts *counts;
    double recomputed_work, total_work;
    struct variable *variables;
    uint32_t variable_count;
    struct next_uses uses;
    struct bir_live_set live;
    uint32_t *loop_pressure;   // by header
    holdings *entries, *exits; // by block
    holdings held;
    VECTOR(struct later_uses) later;
    bir_values merged_with; // by name, less variable_count
};

static uint32_t new_name(struct spiller *s)
{
    vector_push(&s->scratch, &s->merged_with, 0);
    return bir_new_value(s->function);
}

static uint32_t final_name(struct spiller *s, uint32_t name)
{
    uint32_t *merged_with = s->merged_with.items;
    for (uint32_t next; (next = merged_with[name - s->variable_count]); name = next) {
        if (merged_with[next - s->variable_count])
            merged_with[name - s->variable_count] = merged_with[next - s->variable_count];
    }
    return name;
}

static void merge_names(struct spiller *s, uint32_t a, uint32_t b)
{
    a = final_name(s, a);
    b = final_name(s, b);
    if (a != b)
        s->merged_with.items[MAX(a, b) - s->variable_count] = MIN(a, b);
}

// Until slots are assigned, the address of a spill is its variable.
static void store(struct spiller *s, struct bir_builder *builder, uint32_t variable, uint32_t name)
{
    struct bir_instr *instr = bir_emit(builder, BI_OP_STORE_I32, BI_TL, BIR_SOURCES(bir_literal(variable)), 0);
    bir_add_staging(instr, bir_value(name));
    instr->writes = BIR_SPILLS;
    s->counts->stores++;
}

// A recipe reads at most one other variable, so all its steps can use the same register.
static uint32_t recompute(struct spiller *s, struct bir_builder *builder, const struct bir_instr *recipe)
{
    struct bir_instr *instr = arena_copy(s->function->arena, recipe, sizeof *recipe);
    uint32_t ingredient = 0;
    bir_for_each_value_source (source, instr) {
        if (!ingredient)
            ingredient = recompute(s, builder, s->variables[source->index].recipe);
        source->index = ingredient;
    }
    bir_insert_before(builder->block, builder->before, instr);
    s->recomputed_work += block_weight(builder->block);
    return instr->results[0] = new_name(s);
}

static uint32_t restore(struct spiller *s, struct bir_builder *builder, uint32_t variable)
{
    if (s->variables[variable].recipe)
        return recompute(s, builder, s->variables[variable].recipe);
    struct bir_instr *instr = bir_emit(builder, BI_OP_LOAD_I32, BI_TL, BIR_SOURCES(bir_literal(variable)), 0);
    instr->reads = BIR_SPILLS;
    instr->result_count = 1;
    s->variables[variable].loads++;
    s->counts->loads++;
    return instr->results[0] = new_name(s);
}

static struct holding *holding_of(const struct spiller *s, uint32_t variable)
{
    uint32_t place = s->variables[variable].held_at;
    return place ? &s->held.items[place - 1] : NULL;
}

static void hold(struct spiller *s, struct holding holding)
{
    vector_push(&s->scratch, &s->held, holding);
    s->variables[holding.variable].held_at = s->held.count;
}

static void release(struct spiller *s, uint32_t variable)
{
    struct holding *holding = holding_of(s, variable);
    if (!holding)
        return;
    *holding = vector_pop(&s->held);
    s->variables[holding->variable].held_at = s->variables[variable].held_at;
    s->variables[variable].held_at = 0;
}

static void hold_only(struct spiller *s, const holdings *wanted)
{
    while (s->held.count)
        release(s, vector_last(&s->held).variable);
    vector_for_each (holding, wanted)
        hold(s, *holding);
}

// The higher, the better to do without.
static uint64_t dispensability(const struct spiller *s, uint32_t variable, uint64_t distance)
{
    const struct variable *v = &s->variables[variable];
    if (v->recipe && distance)
        return (distance + MEMORY_COST) * MEMORY_COST * MEMORY_COST / v->recipe_length;
    return s->may_use_memory ? distance : MIN(distance, 1);
}

static void make_room(struct spiller *s, struct bir_builder *builder, uint32_t position, unsigned needed)
{
    while (s->held.count + needed > s->limit) {
        const struct holding *victim = s->held.items;
        uint64_t best = 0;
        vector_for_each (holding, &s->held) {
            uint64_t score = dispensability(s, holding->variable, holding->next_use - position);
            if (score > best) {
                best = score;
                victim = holding;
            }
        }
        if (victim->is_dirty)
            store(s, builder, victim->variable, victim->name);
        release(s, victim->variable);
    }
}

// Leaves each variable's next_use as it is on entry to the block.
static void scan_block(struct spiller *s, const struct bir_block *block)
{
    uint32_t start = s->uses.block_start[block->index], position = s->uses.block_start[block->index + 1];
    vector_reserve(&s->scratch, &s->later, position - start);
    bir_reset_live_set(&s->live, &block->live_out);
    vector_for_each (value, &block->live_out)
        s->variables[*value].next_use = position + distance_to_use(&s->uses, block, position, *value);
    bir_for_each_instr_backwards (instr, block) {
        struct later_uses *later = &s->later.items[--position - start];
        for (unsigned i = 0; i < instr->result_count; i++) {
            uint32_t value = instr->results[i];
            later->results[i] = bir_is_live(&s->live, value) ? s->variables[value].next_use : NEVER;
            bir_make_dead(&s->live, value);
        }
        bir_for_each_value_source (source, instr) {
            bool is_live = bir_is_live(&s->live, source->index);
            later->sources[source - instr->sources] = is_live ? s->variables[source->index].next_use : NEVER;
        }
        bir_for_each_value_source (source, instr) {
            bir_make_live(&s->live, source->index);
            s->variables[source->index].next_use = position;
        }
    }
}

static void visit_instr(struct spiller *s, struct bir_block *block, struct bir_instr *instr, uint32_t position)
{
    const struct later_uses *later = &s->later.items[position - s->uses.block_start[block->index]];
    struct bir_builder builder = {s->function, block, instr, instr->line};
    const struct bir_instr original = *instr;
    bir_for_each_value_source (source, instr) {
        if (!holding_of(s, source->index)) {
            make_room(s, &builder, position, 1);
            hold(s, (struct holding){source->index, restore(s, &builder, source->index), position, false});
        }
        source->index = holding_of(s, source->index)->name;
    }
    bir_for_each_value_source (source, &original) {
        uint64_t next_use = later->sources[source - original.sources];
        if (next_use == NEVER)
            release(s, source->index);
        else
            holding_of(s, source->index)->next_use = next_use;
    }
    make_room(s, &builder, position, instr->result_count);
    for (unsigned i = 0; i < instr->result_count; i++) {
        struct variable *variable = &s->variables[original.results[i]];
        variable->first_name = instr->results[i] = new_name(s);
        if (later->results[i] != NEVER) {
            hold(s, (struct holding){original.results[i], instr->results[i], later->results[i],
                                     variable->definition_count > 1});
        }
    }
}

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
// spare throughout, so that nothing is restored on its back edge in vain.
static void choose_entry(struct spiller *s, const struct bir_block *block)
{
    holdings *entry = &s->entries[block->index];
    uint32_t visited = count_holders(s, block), start = s->uses.block_start[block->index], idle = 0;
    bool is_header = block->loop == block;
    vector_for_each (value, &block->live_in) {
        const struct variable *v = &s->variables[*value];
        bool is_used = is_header && is_used_in_loop(&s->uses, block, *value);
        bool is_wanted = is_used || (!v->recipe && !s->may_use_memory);
        idle += !is_wanted;
        // The distance serves as a rank for now.
        uint64_t rank = dispensability(s, *value, v->next_use - start + 1) + (is_wanted ? 0 : NEVER / 2);
        if (is_used || v->holders == visited) {
            bool is_dirty = v->is_dirty_somewhere || (is_used && v->definition_count > 1);
            vector_push(&s->scratch, entry, (struct holding){*value, 0, rank, is_dirty});
        }
    }
    if (is_header && entry->count) {
        qsort(entry->items, entry->count, sizeof *entry->items, compare_next_uses);
        uint32_t busy = s->loop_pressure[block->index] - MIN(idle, s->loop_pressure[block->index]);
        uint32_t used = block->live_in.count - idle, spare = s->limit - MIN(busy, s->limit);
        entry->count = MIN(entry->count, MIN(used + spare, s->limit));
    }
    vector_for_each (holding, entry) {
        holding->name = new_name(s);
        holding->next_use = s->variables[holding->variable].next_use;
    }
}

static void visit_block(struct spiller *s, struct bir_block *block)
{
    scan_block(s, block);
    choose_entry(s, block);
    hold_only(s, &s->entries[block->index]);
    for (unsigned i = 0; i < BIR_PRELOAD_COUNT && !block->index; i++) {
        uint32_t *preload = &s->function->preloads[i];
        if (*preload && holding_of(s, *preload))
            *preload = s->variables[*preload].first_name = holding_of(s, *preload)->name;
        else
            *preload = 0;
    }
    uint32_t position = s->uses.block_start[block->index];
    bir_for_each_instr (instr, block)
        visit_instr(s, block, instr, position++);
    vector_for_each (holding, &s->held)
        vector_push(&s->scratch, &s->exits[block->index], *holding);
}

// The edge is split only when there is something to put on it.
static struct bir_builder *on_edge(struct spiller *s, struct bir_builder *builder, struct bir_block *from,
                                   unsigned side)
{
    if (!builder->block)
        *builder = bir_builder_on_edge(s->function, from, side);
    return builder;
}

static void repair_edge(struct spiller *s, struct bir_block *from, unsigned side)
{
    const struct bir_block *to = from->successors[side];
    struct bir_builder builder = {0};
    bir_reset_live_set(&s->live, &to->live_in);
    hold_only(s, &s->entries[to->index]);
    vector_for_each (leaving, &s->exits[from->index]) {
        const struct holding *arriving = holding_of(s, leaving->variable);
        if (leaving->is_dirty && bir_is_live(&s->live, leaving->variable) && !(arriving && arriving->is_dirty))
            store(s, on_edge(s, &builder, from, side), leaving->variable, leaving->name);
        if (arriving)
            merge_names(s, leaving->name, arriving->name);
        release(s, leaving->variable);
    }
    vector_for_each (missing, &s->held)
        merge_names(s, missing->name, restore(s, on_edge(s, &builder, from, side), missing->variable));
}

// A variable with one definition is stored there, once, however often it loses its register.
static void store_at_definitions(struct spiller *s)
{
    for (uint32_t value = 1; value < s->variable_count; value++) {
        const struct variable *v = &s->variables[value];
        if (!v->loads || v->definition_count > 1)
            continue;
        struct bir_builder builder = {s->function, s->function->entry, s->function->entry->first, 0};
        if (v->definition)
            builder = (struct bir_builder){s->function, v->block, v->definition->next, v->definition->line};
        store(s, &builder, value, v->first_name);
    }
}

// A variable that stays within one block gives its slot back after its last load.
static void assign_slot(struct spiller *s, struct bir_instr *access, bir_values *free_slots)
{
    struct variable *v = &s->variables[access->sources[0].index];
    bool is_local = !v->crosses_blocks && v->definition_count == 1;
    if (!v->slot && is_local && free_slots->count) {
        v->slot = vector_pop(free_slots);
    } else if (!v->slot) {
        v->slot = s->function->private_size + 1;
        s->function->private_size += sizeof(uint32_t);
    }
    access->sources[0].index = v->slot - 1;
    if (access->reads && !--v->loads && is_local)
        vector_push(&s->scratch, free_slots, v->slot);
}

static void finish_names_and_slots(struct spiller *s)
{
    bir_values free_slots = {0};
    s->function->private_size = (uint32_t)align_up(s->function->private_size, sizeof(uint32_t));
    for (unsigned i = 0; i < BIR_PRELOAD_COUNT; i++) {
        if (s->function->preloads[i])
            s->function->preloads[i] = final_name(s, s->function->preloads[i]);
    }
    bir_for_each_block (block, s->function) {
        bir_for_each_instr (instr, block) {
            bir_for_each_value_source (source, instr)
                source->index = final_name(s, source->index);
            bir_for_each_result (result, instr)
                *result = final_name(s, *result);
            if ((instr->reads | instr->writes) == BIR_SPILLS)
                assign_slot(s, instr, &free_slots);
        }
    }
}

static void find_recipe(struct spiller *s, struct variable *v, const struct bir_instr *instr)
{
    uint32_t ingredient = 0;
    bir_for_each_value_source (source, instr) {
        if (!s->variables[source->index].recipe || (ingredient && ingredient != source->index))
            return;
        ingredient = source->index;
    }
    v->recipe_length = 1 + s->variables[ingredient].recipe_length;
    if (v->recipe_length <= MAX_RECIPE_LENGTH)
        v->recipe = arena_copy(&s->scratch, instr, sizeof *instr);
}

static void survey(struct spiller *s)
{
    for (unsigned i = 0; i < BIR_PRELOAD_COUNT; i++)
        s->variables[s->function->preloads[i]].definition_count++;
    VECTOR(const struct bir_block *) headers = {0};
    bir_for_each_block (block, s->function) {
        vector_for_each (value, &block->live_in)
            s->variables[*value].crosses_blocks = true;
        bir_for_each_instr (instr, block) {
            s->total_work += block_weight(block);
            bir_for_each_result (result, instr) {
                s->variables[*result].definition = instr;
                s->variables[*result].block = block;
                s->variables[*result].definition_count++;
            }
        }
        uint32_t pressure = block->loop ? bir_block_pressure(block, &s->live) : 0;
        if (block->loop)
            s->loop_pressure[block->loop->index] = MAX(s->loop_pressure[block->loop->index], pressure);
        if (block->outer_loop)
            vector_push(&s->scratch, &headers, block);
    }
    while (headers.count) {
        const struct bir_block *header = vector_pop(&headers);
        uint32_t *outer = &s->loop_pressure[header->outer_loop->index];
        *outer = MAX(*outer, s->loop_pressure[header->index]);
    }
    bir_for_each_block (block, s->function) {
        bir_for_each_instr (instr, block) {
            if (bir_is_arithmetic(instr) && s->variables[instr->results[0]].definition_count == 1)
                find_recipe(s, &s->variables[instr->results[0]], instr);
        }
    }
}

static bool spill_all_blocks(struct spiller *s)
{
    bir_for_each_block (block, s->function) {
        visit_block(s, block);
        if (s->counts->loads && !s->may_use_memory)
            return false;
    }
    for (struct bir_block *block = s->function->entry, *next; block; block = next) {
        next = block->next;
        for (unsigned side = 2; side-- > 0;) {
            if (block->successors[side])
                repair_edge(s, block, side);
        }
    }
    store_at_definitions(s);
    finish_names_and_slots(s);
    bir_number_blocks(s->function);
    s->counts->recomputed_share = s->recomputed_work / (s->total_work + 1);
    return s->may_use_memory || !s->counts->loads;
}

bool spill(struct bir_function *function, unsigned limit, bool may_use_memory, struct spill_counts *counts)
{
    bir_compute_liveness(function);
    struct spiller s = {.function = function,
                        .limit = limit,
                        .may_use_memory = may_use_memory,
                        .counts = counts,
                        .variable_count = function->value_count,
                        .live = bir_new_live_set(function)};
    s.variables = arena_array(&s.scratch, struct variable, function->value_count);
    s.uses = find_uses(&s.scratch, function);
    s.loop_pressure = arena_array(&s.scratch, uint32_t, function->block_count);
    s.entries = arena_array(&s.scratch, holdings, function->block_count);
    s.exits = arena_array(&s.scratch, holdings, function->block_count);
    survey(&s);
    bool fits = spill_all_blocks(&s);
    arena_free(&s.scratch);
    return fits;
}
