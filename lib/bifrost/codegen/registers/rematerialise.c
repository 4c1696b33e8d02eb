// Takes back as much hoisting and sharing as the registers require, by computing values again where they are used.
// LLVM moves every invariant out of a loop, so each address of an unrolled body holds a register of its own:
//
//         a1 = base + 4                         loop:
//         a2 = base + 8                             LOAD base + 4
//     loop:                            =>           LOAD base + 8
//         LOAD a1
//         LOAD a2
//
// It works on SSA, in the order that the spiller will see. It aims at 32 registers if that costs little, and otherwise
// only at avoiding spills. Pressure is followed at up to 64 peaks, so that where a value is live is one word of bits.
#include "bifrost/bir/build.h"
#include "bifrost/bir/liveness.h"
#include "bifrost/codegen/passes.h"
#include "support/numbers.h"

#include <math.h>

enum { MOST_PEAKS = 64 };
// These were chosen by the corpus's spills, registers and tuples.
enum {
    GOAL_FOR_32 = 30, // live values; the rest is room for the scheduler
    GOAL_FOR_64 = 56,
    LONGEST_CHAIN = 6,  // instructions that one use may repeat
    NEARBY = 16,        // instructions within which a second use shares the first one's copy
    SHORTEST_SPAN = 48, // instructions that get a peak of their own
    LOAD_COST = 16,     // in arithmetic instructions
};

struct place {
    const struct bir_block *block;
    uint32_t position;
};

struct value {
    const struct bir_instr *definition; // null unless it can be repeated
    double defining_weight;
    bool is_exported;  // from its block
    bool is_invariant; // it enters a loop, or is an ingredient of what does
    uint32_t readers;  // that can be repeated, and are one or the other
    double share;      // of a register, that it costs each of those to keep it at hand
    struct place last_use;
    uint32_t copy; // the latest
};

// What changes as values are chosen.
struct choice {
    uint64_t live_at;    // peaks
    double using_weight; // how often it would be computed
    uint8_t height;      // of the longest chain of chosen values that reads it
    bool is_chosen;
};

struct plan {
    struct choice *choices; // by value
    int pressures[MOST_PEAKS];
    unsigned peak_count;
    double added_work;
};

struct rematerialiser {
    struct bir_function *function;
    struct arena scratch;
    struct value *values;
    uint32_t value_count, instr_count;
    double total_work;
    struct plan plan;
};

static bool can_repeat(const struct bir_instr *instr)
{
    return bir_is_arithmetic(instr) ||
           (bi_operations[instr->opcode].message == BI_MESSAGE_LOAD && !instr->reads && !instr->writes);
}

// Notes a use, and returns whether it is close enough to the last one to share its copy.
static bool follows_closely(struct value *value, struct place use)
{
    bool is_close = value->last_use.block == use.block && use.position - value->last_use.position <= NEARBY;
    value->last_use = use;
    return is_close;
}

static void count_use(struct rematerialiser *r, struct bir_operand source, struct place use)
{
    if (source.kind == BIR_VALUE && !follows_closely(&r->values[source.index], use))
        r->plan.choices[source.index].using_weight += bir_block_weight(use.block);
}

static void survey_values(struct rematerialiser *r)
{
    bir_for_each_block (block, r->function) {
        bir_for_each_instr (instr, block) {
            struct place here = {block, r->instr_count++};
            r->total_work += bir_block_weight(block);
            bir_for_each_source (source, instr)
                count_use(r, *source, here);
            bir_for_each_result (result, instr) {
                r->values[*result].definition = can_repeat(instr) ? instr : NULL;
                r->values[*result].defining_weight = bir_block_weight(block);
                r->values[*result].last_use = here;
            }
        }
        vector_for_each (value, &block->live_in) {
            r->values[*value].is_exported = true;
            r->values[*value].is_invariant |= block->loop == block;
        }
        for (unsigned side = 0; side < 2 && block->successors[side]; side++)
            vector_for_each (phi, &block->successors[side]->phis)
                count_use(r, phi->sources[block->edge_positions[side]], (struct place){block, r->instr_count});
    }
}

// A value that many read costs each of them little, and so does one that can itself be made from such values.
static bir_values share_out_registers(struct rematerialiser *r)
{
    bir_values candidates = {0};
    bir_for_each_block (block, r->function)
        bir_for_each_instr (instr, block)
            for (unsigned i = 0; can_repeat(instr) && i < instr->result_count; i++)
                vector_push(&r->scratch, &candidates, instr->results[i]);
    for (uint32_t i = candidates.count; i-- > 0;) {
        const struct value *value = &r->values[candidates.items[i]];
        bir_for_each_value_source (source, value->definition) {
            r->values[source->index].readers += value->is_exported || value->is_invariant;
            r->values[source->index].is_invariant |= value->is_invariant;
        }
    }
    for (uint32_t v = 1; v < r->value_count; v++)
        r->values[v].share = 1.0 / MAX(r->values[v].readers, 1);
    vector_for_each (v, &candidates) {
        double ingredients = 0;
        bir_for_each_value_source (source, r->values[*v].definition)
            ingredients += r->values[source->index].share;
        r->values[*v].share = fmin(r->values[*v].share, ingredients);
    }
    return candidates;
}

struct peak {
    const struct bir_block *block;
    const struct bir_instr *instr;
    uint32_t pressure;
};

static void record_peak(struct rematerialiser *r, struct peak peak, struct bir_live_set *live)
{
    uint64_t bit = (uint64_t)1 << r->plan.peak_count;
    r->plan.pressures[r->plan.peak_count++] = (int)peak.pressure;
    bir_reset_live_set(live, &peak.block->live_out);
    for (const struct bir_instr *instr = peak.block->last; instr != peak.instr->previous; instr = instr->previous)
        bir_step_backwards(live, instr);
    // Computing a source of the peak's own instruction again would free nothing there.
    bir_for_each_value_source (source, peak.instr)
        bir_make_dead(live, source->index);
    for (uint32_t v = 1; v < r->value_count; v++)
        r->plan.choices[v].live_at |= bir_is_live(live, v) ? bit : 0;
}

// Cuts the code into spans, at the edges of loops and evenly, and records the most crowded point of each.
static void find_peaks(struct rematerialiser *r, struct bir_live_set *live)
{
    VECTOR(struct peak) peaks = {0};
    const struct bir_block *loop = NULL;
    uint32_t length = SHORTEST_SPAN;
    bir_for_each_block (block, r->function) {
        bir_reset_live_set(live, &block->live_out);
        bir_for_each_instr_backwards (instr, block) {
            struct peak here = {block, instr, bir_step_backwards(live, instr)};
            if (here.pressure <= GOAL_FOR_32)
                continue;
            if (length++ >= SHORTEST_SPAN || block->loop != loop) {
                vector_push(&r->scratch, &peaks, here);
                length = 0;
            }
            if (here.pressure > vector_last(&peaks).pressure)
                vector_last(&peaks) = here;
            loop = block->loop;
        }
    }
    uint32_t together = (peaks.count + MOST_PEAKS - 1) / MOST_PEAKS;
    for (uint32_t first = 0; first < peaks.count; first += together) {
        struct peak highest = peaks.items[first];
        for (uint32_t i = first; i < MIN(first + together, peaks.count); i++)
            highest = peaks.items[i].pressure > highest.pressure ? peaks.items[i] : highest;
        record_peak(r, highest, live);
    }
}

static uint64_t peaks_above(const struct plan *plan, int goal)
{
    uint64_t peaks = 0;
    for (unsigned i = 0; i < plan->peak_count; i++)
        peaks |= (uint64_t)(plan->pressures[i] > goal) << i;
    return peaks;
}

static void add_pressure(struct plan *plan, uint64_t peaks, int amount)
{
    for (; peaks; peaks &= peaks - 1)
        plan->pressures[__builtin_ctzll(peaks)] += amount;
}

// What it takes in registers to have the ingredients of `v` at these peaks. `height` instructions wait for it.
static double cost_of_ingredients(const struct rematerialiser *r, const struct plan *plan, uint32_t v, uint64_t peaks,
                                  unsigned height)
{
    double registers = height < LONGEST_CHAIN ? 0 : INFINITY;
    bir_for_each_value_source (source, r->values[v].definition) {
        const struct choice *ingredient = &plan->choices[source->index];
        if (ingredient->is_chosen && registers < 1)
            registers += cost_of_ingredients(r, plan, source->index, peaks, height + 1);
        else if (peaks & ~ingredient->live_at)
            registers += r->values[source->index].share;
    }
    return registers;
}

static double work_of(const struct value *value)
{
    return bir_is_arithmetic(value->definition) ? 1 : LOAD_COST;
}

// Makes the ingredients of `v` live wherever `user` was.
static void use_ingredients(const struct rematerialiser *r, struct plan *plan, uint32_t v, struct choice user)
{
    plan->added_work += work_of(&r->values[v]) * user.using_weight;
    user.height++;
    bir_for_each_value_source (source, r->values[v].definition) {
        struct choice *ingredient = &plan->choices[source->index];
        if (ingredient->is_chosen) {
            use_ingredients(r, plan, source->index, user);
            continue;
        }
        add_pressure(plan, user.live_at & ~ingredient->live_at, 1);
        ingredient->live_at |= user.live_at;
        ingredient->using_weight += user.using_weight;
        ingredient->height = MAX(ingredient->height, user.height);
    }
}

// Goes through the candidates, users before their ingredients, in rounds that allow ever more work for each.
static struct plan make_plan(struct rematerialiser *r, const bir_values *candidates, int goal, bool may_load)
{
    struct plan plan = r->plan;
    plan.choices = arena_copy(&r->scratch, plan.choices, r->value_count * sizeof *plan.choices);
    uint64_t crowded = peaks_above(&plan, goal);
    double allowed = 0;
    while (crowded && allowed < 8 * LOAD_COST * r->total_work) {
        for (uint32_t i = candidates->count; crowded && i-- > 0;) {
            uint32_t v = candidates->items[i];
            const struct value *value = &r->values[v];
            struct choice *choice = &plan.choices[v];
            if (!(choice->live_at & crowded) || (!may_load && !bir_is_arithmetic(value->definition)) ||
                work_of(value) * (choice->using_weight - value->defining_weight) > allowed ||
                cost_of_ingredients(r, &plan, v, choice->live_at & crowded, choice->height) >= 1)
                continue;
            add_pressure(&plan, choice->live_at, -1);
            use_ingredients(r, &plan, v, *choice);
            plan.added_work -= work_of(value) * value->defining_weight;
            *choice = (struct choice){.is_chosen = true};
            crowded = peaks_above(&plan, goal);
        }
        allowed = 8 * allowed + 2;
    }
    return plan;
}

static void note_copies(struct rematerialiser *r, const struct bir_instr *original, const struct bir_instr *copy,
                        struct place place)
{
    for (unsigned i = 0; i < original->result_count; i++) {
        r->values[original->results[i]].copy = copy->results[i];
        r->values[original->results[i]].last_use = place;
    }
}

static void materialise(struct rematerialiser *r, struct bir_operand *source, struct bir_instr *before,
                        struct bir_block *block, uint32_t position)
{
    if (source->kind != BIR_VALUE || !r->plan.choices[source->index].is_chosen)
        return;
    struct value *value = &r->values[source->index];
    if (!follows_closely(value, (struct place){block, position})) {
        struct bir_instr *copy = arena_copy(r->function->arena, value->definition, sizeof *copy);
        bir_for_each_source (ingredient, copy)
            materialise(r, ingredient, before, block, position);
        bir_for_each_result (result, copy)
            *result = bir_new_value(r->function);
        bir_insert_before(block, before, copy);
        note_copies(r, value->definition, copy, value->last_use);
    }
    source->index = value->copy;
}

static void carry_out_plan(struct rematerialiser *r)
{
    for (uint32_t v = 1; v < r->value_count; v++)
        if (r->plan.choices[v].is_chosen) // the original's sources are about to change
            r->values[v].definition = arena_copy(&r->scratch, r->values[v].definition, sizeof(struct bir_instr));
    uint32_t position = 0;
    bir_for_each_block (block, r->function) {
        bir_for_each_instr (instr, block) {
            bir_for_each_source (source, instr)
                materialise(r, source, instr, block, position);
            note_copies(r, instr, instr, (struct place){block, position++});
        }
        for (unsigned side = 0; side < 2 && block->successors[side]; side++)
            vector_for_each (phi, &block->successors[side]->phis)
                materialise(r, &phi->sources[block->edge_positions[side]], bir_branch_of(block), block, position);
    }
    bir_remove_dead_code(r->function);
}

// Returns whether it aimed at 32 registers.
static bool relieve_peaks(struct rematerialiser *r)
{
    survey_values(r);
    bir_values candidates = share_out_registers(r);
    if (r->function->gpu->has_32_register_mode) {
        struct plan halved = make_plan(r, &candidates, GOAL_FOR_32, false);
        if (!peaks_above(&halved, BI_REGISTER_COUNT / 2) && halved.added_work <= BIR_MOST_WORK_FOR_32 * r->total_work) {
            r->plan = halved;
            carry_out_plan(r);
            return true;
        }
    }
    if (peaks_above(&r->plan, GOAL_FOR_64)) {
        r->plan = make_plan(r, &candidates, GOAL_FOR_64, true);
        carry_out_plan(r);
    }
    return false;
}

static bool rematerialise_above(struct bir_function *function, int tolerated)
{
    struct rematerialiser r = {.function = function, .value_count = function->value_count};
    r.values = arena_array(&r.scratch, struct value, r.value_count);
    r.plan.choices = arena_array(&r.scratch, struct choice, r.value_count);
    bir_compute_liveness(function);
    struct bir_live_set live = bir_new_live_set(function);
    find_peaks(&r, &live);
    bool aimed_at_32 = peaks_above(&r.plan, tolerated) && relieve_peaks(&r);
    arena_free(&r.scratch);
    return aimed_at_32;
}

// The copies take registers of their own, which can raise a new peak between those that were followed.
void bir_rematerialise(struct bir_function *function)
{
    if (rematerialise_above(function, GOAL_FOR_32))
        rematerialise_above(function, GOAL_FOR_32 + 1);
}
