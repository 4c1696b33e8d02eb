// Groups each block's instructions into tuples and clauses, from the top down, before registers are assigned. Operands
// that come from the same or the previous tuple become temporaries.
//
//     %3 = IMUL %1, %2             * %3 = IMUL %1, %2    + %4 = IADD t, u0
//     %4 = IADD %3, u0       =>    * %6 = IMUL t0, t0    + %5 = LOAD t1
//     %5 = LOAD %4
//     %6 = IMUL %3, %3
//
// Every instruction must fit a tuple alone. No more values are ever live than the plan allows, or than the original
// order needs there. Which greedy choices turn out well is hard to foresee, so small and hot blocks are scheduled under
// several strategies, and the shortest result is kept.
#include "bifrost/codegen/schedule/schedule.h"
#include "bifrost/codegen/passes.h"
#include "support/numbers.h"

enum {
    // How many instructions a block's further tries may add up to. They save about 2% of all tuples.
    TRY_BUDGET = 150,
    TRY_BUDGET_IN_LOOP = 700,
    // Each speculation schedules its block again, and a long block's idle slots are a small share of it.
    MAX_SPECULATING_BLOCK = 24,
    MAX_FAILED_SPECULATIONS = 2,
    // Beyond what the original order needs. More would save no tuples on the corpus, and only be harder to assign.
    MOST_EXTRA_REGISTERS = 20,
    // A tuple counts for this many clauses. What a clause's end costs is not public; this makes it mostly break ties.
    TUPLE_COST = 3,
};

// These were found by hill climbing on the blocks of the benchmark kernels and of a hundred from real applications,
// with loops weighted by depth. Each row was tuned to gain the most over those above it. The optimum is broad: any one
// weight but scarce_unit can be zero at a cost of under 1%.
// clang-format off
static const struct strategy strategies[] = {
//   height order urgency scarce critical message chained frees temporary misplaced two_writes
    {    8,    6,    840,   850,     500,    100,      0,  500,        0,     1350,       100},
    {   12,    0,    450,   400,     900,    550,    240,    0,       15,      500,       200},
    {    8,    2,    100,   400,       0,    625,    420,  200,        0,      750,         0},
    {    2,    0,      0,   850,     900,    175,    300,    0,       10,     1000,         0},
    {   26,    0,   1750,   100,     200,    100,    240,    0,       50,        0,       150},
    {    8,    9,    300,   950,     900,    300,     50,   50,       45,      750,       400},
};
// clang-format on

// In half tuples: two instructions can share a tuple only as FMA then ADD, and a message's results wait for a new
// clause.
static int latency(const struct task *from, const struct task *to, bool needs_next_tuple)
{
    if (from->is_message)
        return to->is_message ? 2 : to->affinity == ONLY_ADD ? 2 : 1;
    if (needs_next_tuple)
        return from->affinity == ONLY_FMA ? 3 : 2;
    if (from->affinity == EITHER_UNIT || to->affinity == EITHER_UNIT)
        return 1;
    return from->affinity == to->affinity ? 2 : 1;
}

// Whether `reader` takes the result of `node` in a way that `t` cannot serve.
static bool refuses_t(const struct scheduler *s, uint32_t reader, const struct node *node)
{
    const struct form *form = &s->tasks[reader].forms[BI_ADD];
    if (s->tasks[reader].affinity != ONLY_ADD || !node_reads(s, reader, node->first_result_lifetime))
        return false;
    for (unsigned i = 0; i < form->lifetime_count; i++)
        if (form->lifetimes[i] == node->first_result_lifetime)
            return form->refuses_t >> i & 1;
    return true; // as staging data
}

static void prepare_tasks(struct scheduler *s, const struct bir_block *block)
{
    s->tasks = arena_array(&s->graph.arena, struct task, s->graph.node_count);
    s->readers_left = arena_array(&s->graph.arena, uint32_t, s->graph.lifetimes.count);
    s->readers_end = arena_array(&s->graph.arena, uint32_t, s->graph.lifetimes.count);
    s->tuples = (__typeof__(s->tuples)){0};
    s->changes = (__typeof__(s->changes)){0};
    s->looks_ahead = s->effort && block->loop;
    bir_reset_live_set(&s->live, &block->live_out);
    for (uint32_t n = s->graph.node_count; n-- > 0;) {
        struct task *task = &s->tasks[n];
        schedule_find_forms(s, n);
        task->first_pressure = (int)bir_step_backwards(&s->live, s->graph.nodes[n].instr);
        task->height = 1;
        vector_for_each (edge, &s->graph.nodes[n].after) {
            const struct task *later = &s->tasks[edge->node];
            task->height =
                MAX(task->height,
                    later->height +
                        (edge->is_overwrite ? 0 : latency(task, later, refuses_t(s, edge->node, &s->graph.nodes[n]))));
        }
    }
}

static void start_try(struct scheduler *s, const struct strategy *strategy)
{
    s->strategy = *strategy;
    s->tuples.count = 0;
    schedule_close_clause(s);
    s->first_task = 0;
    s->tasks_left = s->graph.node_count;
    for (uint32_t n = 0; n < s->graph.node_count; n++) {
        struct task *task = &s->tasks[n];
        task->priority = task->height * s->strategy.height_weight - (int)n * s->strategy.order_weight;
        task->pressure = task->first_pressure;
        task->waiting = s->graph.nodes[n].before.count;
        task->tuple = task->fed_by = 0;
        task->previous = n ? n - 1 : NO_NODE;
        task->next = n + 1 < s->graph.node_count ? n + 1 : NO_NODE;
        s->affinities_left[task->affinity]++;
        s->messages_left += task->is_message;
    }
    for (uint32_t id = 0; id < s->graph.lifetimes.count; id++)
        s->readers_left[id] = s->readers_end[id] = lifetime_at(s, id)->readers.count;
}

// No schedule can cost less than this.
static uint32_t least_cost(const struct scheduler *s)
{
    uint32_t tuples = MAX((s->tasks_left + 1) / 2, MAX(s->affinities_left[ONLY_FMA], s->affinities_left[ONLY_ADD]));
    for (uint32_t n = 0; n < s->graph.node_count; n++)
        tuples = MAX(tuples, (uint32_t)(s->tasks[n].height + 1) / 2);
    return TUPLE_COST * tuples + MAX(s->messages_left, (tuples + BI_MAX_TUPLES - 1) / BI_MAX_TUPLES);
}

static uint32_t finish_try(struct scheduler *s)
{
    schedule_fill_block(s);
    uint32_t cost = 0;
    vector_for_each (choice, &s->tuples)
        cost += TUPLE_COST + choice->starts_clause;
    return cost;
}

static enum bi_unit idle_unit(const struct choice *choice)
{
    return choice->nodes[BI_ADD] == NO_NODE ? BI_ADD : BI_FMA;
}

// Where the tuple finds a lifetime.
static enum bir_operand_kind source_kind(const struct scheduler *s, const struct choice *choice, uint32_t lifetime)
{
    uint32_t producer = lifetime_at(s, lifetime)->producer;
    if (lifetime == choice->relayed)
        return idle_unit(&choice[-1]) == BI_FMA ? BIR_T0 : BIR_T1;
    if (producer == NO_NODE)
        return BIR_VALUE;
    if (producer == choice->nodes[BI_FMA])
        return BIR_T;
    if (choice->starts_clause)
        return BIR_VALUE;
    return producer == choice[-1].nodes[BI_FMA] ? BIR_T0 : producer == choice[-1].nodes[BI_ADD] ? BIR_T1 : BIR_VALUE;
}

// A copy of the instruction in its chosen form, with its temporaries. The block has the tuples before this one.
static struct bir_instr *settle(struct scheduler *s, struct bir_block *block, const struct choice *choice,
                                enum bi_unit unit)
{
    uint32_t n = choice->nodes[unit];
    struct bir_instr *chosen = arena_copy(s->function->arena, s->tasks[n].forms[unit].instr, sizeof *chosen);
    BIR_FOR_EACH_ITEM (source, chosen->sources, bir_port_source_count(chosen)) {
        if (source->kind != BIR_VALUE)
            continue;
        uint32_t lifetime = lifetime_read(&s->graph.nodes[n], source->index);
        source->kind = source_kind(s, choice, lifetime);
        if (lifetime != choice->relayed)
            continue;
        struct bir_instr relay = {.opcode = BI_OP_MOV_I32,
                                  .source_count = 1,
                                  .line = chosen->line,
                                  .sources = {{.index = source->index, .kind = source_kind(s, &choice[-1], lifetime)}}};
        vector_last(&block->tuples).slots[idle_unit(&choice[-1])] =
            arena_copy(s->function->arena, &relay, sizeof relay);
    }
    return chosen;
}

// Tries the block's strategies from `first` on, but at most `count`, until one costs `enough` or less. Leaves the
// cheapest schedule in s->tuples and its strategy in s->winner, and returns its cost.
static uint32_t search(struct scheduler *s, const struct bir_block *block, unsigned first, unsigned count,
                       uint32_t enough)
{
    dependence_graph_build(&s->graph, block);
    prepare_tasks(s, block);
    unsigned budget = s->effort * (block->loop ? TRY_BUDGET_IN_LOOP : TRY_BUDGET);
    unsigned tries = MIN(1 + budget / s->graph.node_count, count);
    __typeof__(s->tuples) best = {0};
    uint32_t best_cost = UINT32_MAX, pair_count = s->function->pairs.count;
    for (unsigned try = first; try < first + tries && best_cost > enough; try++) {
        start_try(s, &strategies[try]);
        if (try == first)
            enough = MAX(enough, least_cost(s));
        uint32_t cost = finish_try(s);
        s->function->pairs.count = pair_count;
        if (cost < best_cost) {
            __typeof__(best) spare = best;
            best = s->tuples;
            s->tuples = spare;
            s->winner = try;
            best_cost = cost;
        }
    }
    s->tuples = best;
    return best_cost;
}

static void record_tuples(struct scheduler *s, struct bir_block *block)
{
    block->tuples.count = 0;
    vector_reserve(s->function->arena, &block->tuples, s->tuples.count);
    vector_for_each (choice, &s->tuples) {
        struct bir_tuple tuple = {.starts_clause = choice->starts_clause, .is_pushed = choice->is_pushed};
        for (unsigned unit = 0; unit < BI_UNIT_COUNT; unit++)
            tuple.slots[unit] = choice->nodes[unit] == NO_NODE ? NULL : settle(s, block, choice, unit);
        if (choice->is_pushed)
            fau_reserve_push(s->function, &choice->fau);
        vector_push(s->function->arena, &block->tuples, tuple);
    }
}

// Moves `instr` up from the next block if this one then costs no more.
static bool speculate(struct scheduler *s, struct bir_block *block, struct bir_instr *instr, uint32_t cost)
{
    struct bir_instr *follower = instr->next;
    bir_remove(block->next, instr);
    bir_insert_before(block, block->last, instr);
    vector_push(s->function->arena, &block->live_out, instr->results[0]);
    if (search(s, block, s->winner, 1, cost) <= cost)
        return true;
    block->live_out.count--;
    bir_remove(block, instr);
    bir_insert_before(block->next, follower, instr);
    return false;
}

static void schedule_block(struct scheduler *s, struct bir_block *block)
{
    uint32_t cost = search(s, block, 0, COUNT_OF(strategies), 0), count = s->graph.node_count,
             slots = BI_UNIT_COUNT * s->tuples.count;
    record_tuples(s, block);
    if (!s->effort || count > MAX_SPECULATING_BLOCK)
        return;
    int pressure = (int)bir_block_pressure(block, &s->live);
    for (unsigned failures = 0; count < slots && pressure < s->register_limit && failures < MAX_FAILED_SPECULATIONS;) {
        struct bir_instr *instr = schedule_find_speculation(block, failures);
        if (!instr)
            break;
        if (speculate(s, block, instr, cost)) {
            record_tuples(s, block);
            count++;
            pressure++;
        } else {
            failures++;
        }
    }
}

bool bir_schedule(struct register_attempt *attempt)
{
    struct bir_function *function = attempt->function;
    bir_compute_liveness(function);
    struct scheduler s = {.function = function,
                          .graph = dependence_graph_new(function),
                          .live = bir_new_live_set(function),
                          .register_limit =
                              (int)MIN(attempt->plan->schedule_limit, attempt->pressure + MOST_EXTRA_REGISTERS),
                          .effort = attempt->effort};
    bir_for_each_block (block, function) {
        if (block->first)
            schedule_block(&s, block);
        else if (!block->successors[0])
            vector_push(function->arena, &block->tuples, (struct bir_tuple){.starts_clause = true});
    }
    arena_free(&s.graph.arena);
    bir_compute_liveness(function);
    return true;
}
