// Groups the values that a message moves into runs of consecutive registers, and makes a message that both reads and
// writes use the same values for each. A value is in at most one group, at one place; where that cannot be, it is
// copied.
//
//     STORE.i64 @%1, @%2               STORE.i64 @%1, @%2
//     STORE.i64 @%2, @%3       =>      %4 = MOV %2; STORE.i64 @%4, @%3
#include "bifrost/bir/build.h"
#include "bifrost/codegen/passes.h"
#include "support/numbers.h"

struct value {
    uint32_t group; // counting from 1, or 0
    uint8_t lane;
    bool is_preloaded;
    uint32_t definitions, uses;
};

struct grouper {
    struct bir_function *function;
    struct arena scratch;
    VECTOR(struct value) values;
    bool copies_all;
};

static struct value *info(struct grouper *g, uint32_t value)
{
    while (g->values.count <= value)
        vector_push(&g->scratch, &g->values, (struct value){0});
    return &g->values.items[value];
}

static struct bir_group *group_of(struct grouper *g, uint32_t value)
{
    uint32_t group = info(g, value)->group;
    return group ? &g->function->groups.items[group - 1] : NULL;
}

// Whether `part` lies in `whole` from `lane` on, and would be suitably aligned there.
static bool lies_within(const struct grouper *g, const struct bir_group *part, const struct bir_group *whole, int lane)
{
    if (lane < 0 || (unsigned)lane + part->count > whole->count)
        return false;
    if (g->function->gpu->aligns_staging && (unsigned)lane % (1u << ceil_log2(part->count)))
        return false;
    for (unsigned i = 0; i < part->count; i++) {
        if (part->values[i] != whole->values[(unsigned)lane + i])
            return false;
    }
    return true;
}

// A value can join if it is free, or if the new group takes in its whole old one.
static bool can_join(struct grouper *g, const struct bir_group *wanted, unsigned lane)
{
    uint32_t value = wanted->values[lane];
    if (g->copies_all || info(g, value)->is_preloaded)
        return false;
    for (unsigned i = 0; i < wanted->count; i++) {
        if (i != lane && wanted->values[i] == value)
            return i > lane && !group_of(g, value);
    }
    const struct bir_group *old = group_of(g, value);
    return !old || lies_within(g, old, wanted, (int)lane - info(g, value)->lane);
}

static void add_group(struct grouper *g, const struct bir_group *group)
{
    vector_push(g->function->arena, &g->function->groups, *group);
    for (unsigned lane = 0; lane < group->count; lane++) {
        struct bir_group *old = group_of(g, group->values[lane]);
        if (old)
            old->count = 0;
        info(g, group->values[lane])->group = g->function->groups.count;
        info(g, group->values[lane])->lane = (uint8_t)lane;
    }
}

// Makes a group of `wanted`, with new values in place of those that cannot join.
static struct bir_group form_group(struct grouper *g, const struct bir_group *wanted)
{
    const struct bir_group *old = group_of(g, wanted->values[0]);
    if (old && lies_within(g, wanted, old, info(g, wanted->values[0])->lane))
        return *wanted;
    struct bir_group formed = *wanted;
    for (unsigned lane = 0; lane < wanted->count; lane++) {
        if (!can_join(g, wanted, lane))
            formed.values[lane] = bir_new_value(g->function);
    }
    // An old group comes in whole or not at all.
    for (unsigned lane = 0; lane < wanted->count; lane++) {
        old = group_of(g, formed.values[lane]);
        if (old && !lies_within(g, old, &formed, (int)lane - info(g, formed.values[lane])->lane))
            formed.values[lane] = bir_new_value(g->function);
    }
    add_group(g, &formed);
    return formed;
}

static void redirect_results(struct bir_builder builder, struct bir_instr *message, const struct bir_group *group)
{
    builder.before = message->next;
    for (unsigned i = 0; i < message->result_count; i++) {
        if (group->values[i] != message->results[i])
            bir_move_to(&builder, message->results[i], bir_value(group->values[i]));
        message->results[i] = group->values[i];
    }
}

static void group_results(struct grouper *g, struct bir_builder builder, struct bir_instr *message)
{
    struct bir_group wanted = {.count = message->result_count};
    for (unsigned i = 0; i < wanted.count; i++)
        wanted.values[i] = message->results[i];
    struct bir_group formed = form_group(g, &wanted);
    redirect_results(builder, message, &formed);
}

static void redirect_sources(struct bir_builder builder, struct bir_instr *message, const struct bir_group *group)
{
    const uint32_t *value = group->values;
    bir_for_each_staging_source (source, message) {
        if (source->index != *value)
            bir_move_to(&builder, *value, *source);
        source->index = *value++;
    }
}

static void group_sources(struct grouper *g, struct bir_builder builder, struct bir_instr *message)
{
    struct bir_group wanted = {0};
    bir_for_each_staging_source (source, message)
        wanted.values[wanted.count++] = source->index;
    struct bir_group formed = form_group(g, &wanted);
    redirect_sources(builder, message, &formed);
}

// Has the instruction just before a message compute straight into `target`, if only the message reads its result.
static void compute_in_place(struct grouper *g, struct bir_instr *message, uint32_t value, uint32_t target)
{
    uint32_t uses = 0;
    bir_for_each_value_source (source, message)
        uses += source->index == value;
    if (info(g, value)->uses != uses || info(g, value)->definitions != 1 || group_of(g, value))
        return;
    struct bir_instr *instr = message->previous;
    for (unsigned distance = 0; instr && distance < 2 * BIR_MAX_STAGING; distance++, instr = instr->previous) {
        if (!bir_is_message(instr) && instr->result_count && instr->results[0] == value) {
            instr->results[0] = target;
            bir_for_each_value_source (source, message) {
                if (source->index == value)
                    source->index = target;
            }
            return;
        }
    }
}

// The data is overwritten by the results, so both need values that nothing else defines.
static void group_in_place(struct grouper *g, struct bir_builder builder, struct bir_instr *message)
{
    struct bir_group group = {.count = MAX(message->staging_count, message->result_count)};
    for (unsigned i = 0; i < group.count; i++) {
        // An atomic's two words mean something only to ATOM_POST, which follows at once.
        bool is_own = i < message->result_count && (!g->copies_all || bir_is_atomic_pair(message)) &&
                      info(g, message->results[i])->definitions == 1;
        group.values[i] = is_own ? message->results[i] : bir_new_value(g->function);
    }
    add_group(g, &group);
    for (unsigned i = 0; i < message->staging_count; i++)
        compute_in_place(g, message, message->sources[bir_port_source_count(message) + i].index, group.values[i]);
    redirect_sources(builder, message, &group);
    redirect_results(builder, message, &group);
}

static void count_mentions(struct grouper *g)
{
    vector_reserve(&g->scratch, &g->values, g->function->value_count);
    for (unsigned i = 0; i < BIR_PRELOAD_COUNT; i++) {
        info(g, g->function->preloads[i])->is_preloaded = true;
        info(g, g->function->preloads[i])->definitions++;
    }
    bir_for_each_block (block, g->function) {
        bir_for_each_instr (instr, block) {
            bir_for_each_value_source (source, instr)
                info(g, source->index)->uses++;
            bir_for_each_result (result, instr)
                info(g, *result)->definitions++;
        }
    }
}

bool bir_group_staging(struct register_attempt *attempt)
{
    struct bir_function *function = attempt->function;
    struct grouper g = {.function = function, .copies_all = attempt->plan->copies_staging};
    count_mentions(&g);
    // Results first: a copy of a loaded value would have to wait for the load.
    bir_for_each_block (block, function) {
        bir_for_each_instr (instr, block) {
            struct bir_builder builder = {function, block, instr, instr->line};
            if (instr->call)
                continue;
            if (instr->staging_count && instr->result_count)
                group_in_place(&g, builder, instr);
            else if (instr->result_count > 1)
                group_results(&g, builder, instr);
        }
    }
    bir_for_each_block (block, function) {
        bir_for_each_instr (instr, block) {
            if (instr->staging_count > 1 && !instr->result_count && !instr->call)
                group_sources(&g, (struct bir_builder){function, block, instr, instr->line}, instr);
        }
    }
    arena_free(&g.scratch);
    return true;
}
