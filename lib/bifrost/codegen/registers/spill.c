// Keeps at most `limit` values live, by Belady's rule: give up the register whose value is needed furthest ahead. A
// value made from uniforms and literals alone is computed again; any other goes to private memory.
//
// Blocks are visited in order, each choosing what it holds on entry, and the edges are repaired afterwards, after Braun
// and Hack. The input is not SSA, so nothing needs phis. Every stay in a register gets a new name, so that it may get a
// different register; names that meet across an edge are then merged.
#include "bifrost/codegen/registers/spill.h"

#include "support/numbers.h"

#include <string.h>

// Twice the threads are worth recomputing up to this share of a kernel's work.
#define MAX_RECOMPUTED_SHARE 0.2
#define MAX_RECIPE_LENGTH 3
// A trip to memory costs about as much as this many recomputations.
#define MEMORY_COST 16
#define SOON 24 // instructions

uint32_t spill_new_name(struct spiller *s)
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

void spill_merge_names(struct spiller *s, uint32_t a, uint32_t b)
{
    a = final_name(s, a);
    b = final_name(s, b);
    if (a != b)
        s->merged_with.items[MAX(a, b) - s->variable_count] = MIN(a, b);
}

// Until slots are assigned, the address of a spill is its variable.
void spill_store(struct bir_builder *builder, uint32_t variable, uint32_t name)
{
    struct bir_instr *instr = bir_emit(builder, BI_OP_STORE_I32, BI_TL, BIR_SOURCES(bir_literal(variable)), 0);
    bir_add_staging(instr, bir_value(name));
    instr->writes = BIR_SPILLS;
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
    s->recomputed_work += bir_block_weight(builder->block);
    return instr->results[0] = spill_new_name(s);
}

uint32_t spill_reload(struct spiller *s, struct bir_builder *builder, uint32_t variable)
{
    if (s->variables[variable].recipe)
        return recompute(s, builder, s->variables[variable].recipe);
    struct bir_instr *instr = bir_emit(builder, BI_OP_LOAD_I32, BI_TL, BIR_SOURCES(bir_literal(variable)), 0);
    instr->reads = BIR_SPILLS;
    instr->result_count = 1;
    s->variables[variable].is_loaded = s->uses_memory = true;
    return instr->results[0] = spill_new_name(s);
}

struct holding *spill_holding(const struct spiller *s, uint32_t variable)
{
    uint32_t place = s->variables[variable].held_at;
    return place ? &s->held.items[place - 1] : NULL;
}

static void hold(struct spiller *s, struct holding holding)
{
    vector_push(&s->scratch, &s->held, holding);
    s->variables[holding.variable].held_at = s->held.count;
}

void spill_release(struct spiller *s, uint32_t variable)
{
    struct holding *holding = spill_holding(s, variable);
    if (!holding)
        return;
    *holding = vector_pop(&s->held);
    s->variables[holding->variable].held_at = s->variables[variable].held_at;
    s->variables[variable].held_at = 0;
}

void spill_hold_only(struct spiller *s, const holdings *wanted)
{
    while (s->held.count)
        spill_release(s, vector_last(&s->held).variable);
    vector_for_each (holding, wanted)
        hold(s, *holding);
}

// The higher, the better to do without.
uint64_t spill_priority(const struct spiller *s, uint32_t variable, uint64_t distance)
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
            uint64_t score = spill_priority(s, holding->variable, holding->next_use - position);
            if (score > best) {
                best = score;
                victim = holding;
            }
        }
        if (victim->is_dirty)
            spill_store(builder, victim->variable, victim->name);
        spill_release(s, victim->variable);
    }
}

// Leaves each variable's next_use as it is on entry to the block.
static void scan_block(struct spiller *s, const struct bir_block *block)
{
    uint32_t start = s->uses.block_start[block->index], position = s->uses.block_start[block->index + 1];
    vector_reserve(&s->scratch, &s->later, position - start);
    bir_reset_live_set(&s->live, &block->live_out);
    vector_for_each (value, &block->live_out)
        s->variables[*value].next_use = position + next_use_distance(&s->uses, block, position, *value);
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

// What one wide load gave is stored together, and tends to be needed together. One access can then restore it all.
static void bring_back(struct spiller *s, struct bir_builder *builder, uint32_t variable, uint32_t position)
{
    uint32_t wanted[BIR_MAX_STAGING] = {variable}, count = 1;
    const struct variable *v = &s->variables[variable];
    for (unsigned i = 0; v->definition_count == 1 && i < BIR_MAX_STAGING && v->siblings[i]; i++) {
        const struct variable *sibling = &s->variables[v->siblings[i]];
        if (sibling != v && !sibling->held_at && sibling->definition_count == 1 &&
            bir_is_live(&s->live, v->siblings[i]) && sibling->next_use - position < SOON)
            wanted[count++] = v->siblings[i];
    }
    make_room(s, builder, position, count);
    BIR_FOR_EACH_ITEM (one, wanted, count)
        hold(s, (struct holding){*one, spill_reload(s, builder, *one), s->variables[*one].next_use, false});
}

static void visit_instr(struct spiller *s, struct bir_block *block, struct bir_instr *instr, uint32_t position)
{
    const struct later_uses *later = &s->later.items[position - s->uses.block_start[block->index]];
    struct bir_builder builder = {s->function, block, instr, instr->line};
    const struct bir_instr original = *instr;
    bir_for_each_value_source (source, instr) {
        if (!spill_holding(s, source->index))
            bring_back(s, &builder, source->index, position);
        source->index = spill_holding(s, source->index)->name;
    }
    bir_for_each_value_source (source, &original) {
        uint64_t next_use = later->sources[source - original.sources];
        s->variables[source->index].next_use = next_use;
        if (next_use == NEVER)
            spill_release(s, source->index);
        else
            spill_holding(s, source->index)->next_use = next_use;
    }
    make_room(s, &builder, position, instr->result_count);
    for (unsigned i = 0; i < instr->result_count; i++) {
        struct variable *variable = &s->variables[original.results[i]];
        variable->first_name = instr->results[i] = spill_new_name(s);
        variable->next_use = later->results[i];
        bir_make_live(&s->live, original.results[i]);
        if (later->results[i] != NEVER) {
            hold(s, (struct holding){original.results[i], instr->results[i], later->results[i],
                                     variable->definition_count > 1});
        }
    }
}

static void visit_block(struct spiller *s, struct bir_block *block)
{
    scan_block(s, block);
    spill_choose_entry(s, block);
    spill_hold_only(s, &s->entries[block->index]);
    for (unsigned i = 0; i < BIR_PRELOAD_COUNT && !block->index; i++) {
        uint32_t *preload = &s->function->preloads[i];
        if (*preload && spill_holding(s, *preload))
            *preload = s->variables[*preload].first_name = spill_holding(s, *preload)->name;
        else
            *preload = 0;
    }
    uint32_t position = s->uses.block_start[block->index];
    bir_for_each_instr (instr, block)
        visit_instr(s, block, instr, position++);
    vector_for_each (holding, &s->held)
        vector_push(&s->scratch, &s->exits[block->index], *holding);
}

// A variable with one definition is stored there, once, however often it loses its register.
static void store_at_definitions(struct spiller *s)
{
    for (uint32_t value = s->variable_count; --value;) {
        const struct variable *v = &s->variables[value];
        if (!v->is_loaded || v->definition_count > 1)
            continue;
        struct bir_builder builder = {s->function, s->function->entry, s->function->entry->first, 0};
        if (v->definition)
            builder = (struct bir_builder){s->function, v->block, v->definition->next, v->definition->line};
        spill_store(&builder, value, v->first_name);
    }
}

static void finish_names(struct spiller *s)
{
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
        bir_for_each_instr (instr, block) {
            s->total_work += bir_block_weight(block);
            bir_for_each_result (result, instr) {
                s->variables[*result].definition = instr;
                s->variables[*result].block = block;
                s->variables[*result].definition_count++;
                memcpy(s->variables[*result].siblings, instr->results, sizeof instr->results);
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
        if (s->uses_memory && !s->may_use_memory)
            return false;
    }
    for (struct bir_block *block = s->function->entry, *next; block; block = next) {
        next = block->next;
        for (unsigned side = 2; side-- > 0;) {
            if (block->successors[side])
                spill_repair_edge(s, block, side);
        }
    }
    store_at_definitions(s);
    finish_names(s);
    spill_assign_slots(s->function, s->variable_count, s->counts);
    bir_number_blocks(s->function);
    return s->may_use_memory || (!s->uses_memory && s->recomputed_work / (s->total_work + 1) <= MAX_RECOMPUTED_SHARE);
}

bool bir_spill(struct register_attempt *attempt)
{
    struct bir_function *function = attempt->function;
    if (attempt->pressure <= attempt->plan->spill_limit)
        return true;
    bir_compute_liveness(function);
    struct spiller s = {.function = function,
                        .limit = attempt->plan->spill_limit,
                        .may_use_memory = attempt->plan->registers == BI_REGISTER_COUNT,
                        .counts = &attempt->spills,
                        .variable_count = function->value_count,
                        .live = bir_new_live_set(function)};
    s.variables = arena_array(&s.scratch, struct variable, function->value_count);
    s.uses = next_uses_find(&s.scratch, function);
    s.loop_pressure = arena_array(&s.scratch, uint32_t, function->block_count);
    s.entries = arena_array(&s.scratch, holdings, function->block_count);
    s.exits = arena_array(&s.scratch, holdings, function->block_count);
    survey(&s);
    bool fits = spill_all_blocks(&s);
    arena_free(&s.scratch);
    if (fits)
        bir_remove_dead_code(function);
    return fits;
}
