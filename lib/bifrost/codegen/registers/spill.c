// Keeps at most the plan's limit of values live, by Belady's rule: give up the register whose value is needed furthest
// ahead. A value made from uniforms and literals alone is computed again; any other goes to private memory.
//
//     %1 = LOAD ...; %2 = IADD %1, 1          %1 = LOAD ...; %2 = IADD %1, 1
//     (too many live values)            =>    STORE.i64.tl 0, @%1, @%2; ...
//     %3 = IMUL %1, %2                        %4, %5 = LOAD.i64.tl 0; %3 = IMUL %4, %5
//
// An access costs the same for one word as for four. So a trial run first shows which values come and go together,
// and the real run moves those as bundles.
//
// Blocks are visited in order, each choosing what it holds on entry, and the edges are repaired afterwards, after Braun
// and Hack. The input is not SSA, so nothing needs phis. Every stay in a register gets a new name, so that it may get a
// different register; names that meet across an edge are then merged.
#include "bifrost/codegen/registers/spill.h"

#include "support/numbers.h"

#include <assert.h>

// Instructions. Rematerialising has already dealt with longer chains.
#define MAX_RECIPE_LENGTH 3
// A trip to memory costs about as much as this many recomputations.
#define MEMORY_COST 16
// Uses this many instructions apart are worth one access. The corpus's spills vary by 3% from half this to four times.
#define SOON 40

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

void spill_store(struct spiller *s, struct bir_builder *builder, uint32_t variable, uint32_t name)
{
    struct bir_instr *instr = bir_emit(builder, BI_OP_STORE_I32, BI_TL, BIR_SOURCES(bir_literal(variable)), 0);
    bir_add_staging(instr, bir_value(name));
    instr->writes = BIR_SPILLS;
    if (s->variables[variable].definition_count > 1)
        vector_push(&s->scratch, &s->stores, (struct spill_event){variable, s->position, builder->block});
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
    vector_push(&s->scratch, &s->loads, (struct spill_event){variable, s->position, builder->block});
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

uint64_t spill_priority(const struct spiller *s, uint32_t variable, uint64_t distance)
{
    const struct variable *v = &s->variables[variable];
    if (v->recipe && distance)
        return (distance + MEMORY_COST) * MEMORY_COST * MEMORY_COST / v->recipe_length;
    return s->may_use_memory ? distance : MIN(distance, 1);
}

static bool is_live(const struct spiller *s, uint32_t variable)
{
    return bir_is_live(&s->live, variable) && s->variables[variable].next_use != NEVER;
}

// Values that will come back in one access share its cost, so each is the cheaper to give up. One that keeps changing
// costs a store each time as well as the load.
static uint64_t eviction_priority(const struct spiller *s, const struct holding *holding)
{
    const struct spill_bundle *bundle = s->variables[holding->variable].bundle;
    unsigned sharers = 0;
    for (unsigned lane = 0; bundle && lane < bundle->count; lane++) {
        uint64_t next_use = s->variables[bundle->variables[lane]].next_use;
        sharers += is_live(s, bundle->variables[lane]) && next_use < holding->next_use + SOON &&
                   holding->next_use < next_use + SOON;
    }
    uint64_t priority = spill_priority(s, holding->variable, holding->next_use - s->position) * MAX(sharers, 1);
    bool needs_store = holding->is_dirty && s->variables[holding->variable].definition_count > 1;
    return needs_store ? priority : 2 * priority;
}

// Stores all that memory lacks of the variable's bundle, and fills the gaps between so that one access will do.
static void store_bundle(struct spiller *s, struct bir_builder *builder, const struct holding *dirty)
{
    const struct spill_bundle *bundle = spill_bundle_of(s, dirty->variable);
    unsigned lanes = 0;
    for (unsigned lane = 0; lane < bundle->count; lane++) {
        const struct holding *holding = spill_holding(s, bundle->variables[lane]);
        lanes |= (unsigned)(holding && holding->is_dirty) << lane;
    }
    for (unsigned rest = spill_span(lanes); rest; rest &= rest - 1) {
        uint32_t variable = bundle->variables[__builtin_ctz(rest)];
        struct holding *holding = spill_holding(s, variable);
        if (holding || !is_live(s, variable))
            spill_store(s, builder, variable, (holding ? holding : dirty)->name);
        if (holding)
            holding->is_dirty = false;
    }
}

static void make_room(struct spiller *s, struct bir_builder *builder, unsigned needed)
{
    while (s->held.count + needed > s->limit) {
        const struct holding *victim = NULL;
        uint64_t best = 0;
        vector_for_each (holding, &s->held) {
            uint64_t priority = eviction_priority(s, holding);
            if (priority > best) {
                best = priority;
                victim = holding;
            }
        }
        assert(victim); // every plan has room for one instruction's operands
        if (victim->is_dirty)
            store_bundle(s, builder, victim);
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

// Brings with it whatever else of its bundle is soon needed.
static void bring_back(struct spiller *s, struct bir_builder *builder, uint32_t variable)
{
    const struct spill_bundle *bundle = spill_bundle_of(s, variable);
    unsigned lanes = 0;
    for (unsigned lane = 0; lane < bundle->count; lane++) {
        uint32_t member = bundle->variables[lane];
        lanes |= (unsigned)(is_live(s, member) && !spill_holding(s, member) &&
                            s->variables[member].next_use - s->position < SOON)
                 << lane;
    }
    make_room(s, builder, (unsigned)__builtin_popcount(spill_span(lanes)));
    for (unsigned rest = spill_span(lanes); rest; rest &= rest - 1) {
        uint32_t member = bundle->variables[__builtin_ctz(rest)];
        if (is_live(s, member) && !spill_holding(s, member))
            hold(s, (struct holding){member, spill_reload(s, builder, member), s->variables[member].next_use, false});
    }
}

static void visit_instr(struct spiller *s, struct bir_block *block, struct bir_instr *instr)
{
    const struct later_uses *later = &s->later.items[s->position - s->uses.block_start[block->index]];
    struct bir_builder builder = {s->function, block, instr, instr->line};
    const struct bir_instr original = *instr;
    bir_for_each_value_source (source, instr) {
        if (!spill_holding(s, source->index))
            bring_back(s, &builder, source->index);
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
    make_room(s, &builder, MIN(bir_registers_written(instr), s->limit));
    for (unsigned i = 0; i < instr->result_count; i++) {
        struct variable *variable = &s->variables[original.results[i]];
        instr->results[i] = spill_new_name(s);
        variable->next_use = later->results[i];
        bir_make_live(&s->live, original.results[i]);
        if (later->results[i] != NEVER)
            hold(s, (struct holding){original.results[i], instr->results[i], later->results[i], !variable->recipe});
        if (variable->definition_count == 1)
            vector_push(&s->scratch, &s->stores, (struct spill_event){original.results[i], s->position, block});
    }
    s->position++;
}

// A variable with one definition is stored once, before it leaves its block, however often it later loses its register.
// Most of these stores turn out to have no load, and are removed.
static void store_exported(struct spiller *s, struct bir_block *block)
{
    struct bir_builder builder = bir_builder_at_end(s->function, block);
    vector_for_each (holding, &s->held)
        if (holding->is_dirty && s->variables[holding->variable].definition_count == 1)
            store_bundle(s, &builder, holding);
}

static void hold_preloads(struct spiller *s)
{
    BIR_FOR_EACH_ITEM (preload, s->function->preloads, BIR_PRELOAD_COUNT) {
        struct holding *holding = spill_holding(s, *preload);
        *preload = holding ? holding->name : 0;
        if (holding)
            holding->is_dirty = true;
    }
}

static void visit_block(struct spiller *s, struct bir_block *block)
{
    scan_block(s, block);
    spill_choose_entry(s, block);
    spill_hold_only(s, &s->entries[block->index]);
    if (!block->index)
        hold_preloads(s);
    s->position = s->uses.block_start[block->index];
    struct bir_instr *branch = bir_branch_of(block);
    bir_for_each_instr (instr, block)
        if (instr != branch)
            visit_instr(s, block, instr);
    if (s->may_use_memory)
        store_exported(s, block);
    if (branch)
        visit_instr(s, block, branch);
    vector_for_each (holding, &s->held)
        vector_push(&s->scratch, &s->exits[block->index], *holding);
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
            bir_for_each_result (result, instr)
                s->variables[*result].definition_count++;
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
    return s->may_use_memory || (!s->uses_memory && s->recomputed_work <= BIR_MOST_WORK_FOR_32 * s->total_work);
}

static void start_spiller(struct spiller *s, struct bir_function *function, const struct register_plan *plan)
{
    bir_compute_liveness(function);
    s->function = function;
    s->limit = plan->spill_limit;
    s->may_use_memory = plan->registers == BI_REGISTER_COUNT;
    s->variable_count = function->value_count;
    s->live = bir_new_live_set(function);
    s->variables = arena_array(&s->scratch, struct variable, function->value_count);
    s->uses = next_uses_find(&s->scratch, function);
    s->loop_pressure = arena_array(&s->scratch, uint32_t, function->block_count);
    s->entries = arena_array(&s->scratch, holdings, function->block_count);
    s->exits = arena_array(&s->scratch, holdings, function->block_count);
    survey(s);
}

bool bir_spill(struct register_attempt *attempt)
{
    struct bir_function *function = attempt->function;
    if (attempt->pressure <= attempt->plan->spill_limit)
        return true;
    struct spiller s = {0}, trial = {0};
    start_spiller(&s, function, attempt->plan);
    if (s.may_use_memory) {
        start_spiller(&trial, bir_clone(function, &trial.scratch), attempt->plan);
        spill_all_blocks(&trial);
        spill_form_bundles(&s, &trial);
        arena_free(&trial.scratch);
    }
    bool fits = spill_all_blocks(&s);
    if (fits) {
        finish_names(&s);
        spill_assign_slots(&s, &attempt->spills);
        bir_number_blocks(function);
        bir_remove_dead_code(function);
    }
    arena_free(&s.scratch);
    return fits;
}
