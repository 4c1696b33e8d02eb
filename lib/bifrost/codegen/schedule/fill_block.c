// Takes one tuple after another, and keeps track of what that leaves ready and live.
//
// The best tuple by itself can spoil the next, most often by writing two registers, which leaves the next two reads. So
// in a loop, when the next tuple would waste a slot that the block needs, the last is taken back, and the best without
// each of its instructions in turn is tried. That saves about 2% of the tuples in dense arithmetic.
//
//     * %4 = FMA %1, %2, %3   + %6 = IADD %5, 1           * %4 = FMA %1, %2, %3   + -
//     * -                     + -                   =>    * %9 = FMA %7, %8, t0   + %6 = IADD %5, 1
//     * %9 = FMA %7, %8, %4   + -
#include "bifrost/codegen/schedule/schedule.h"
#include "support/numbers.h"

#include <assert.h>

void schedule_close_clause(struct scheduler *s)
{
    s->clause_start = s->tuples.count;
    s->message = NULL;
    s->staging_held = 0;
}

static void set_word(struct scheduler *s, uint32_t *word, uint32_t value)
{
    if (s->looks_ahead)
        vector_push(&s->graph.arena, &s->changes, (struct change){word, *word});
    *word = value;
}

// The tasks that this one overtakes now have its results live, and no longer what only it was still to read.
static void update_pressure(struct scheduler *s, uint32_t n)
{
    const struct node *node = &s->graph.nodes[n];
    if (s->tasks[n].previous == NO_NODE)
        return;
    uint32_t dead_from[BIR_MAX_SOURCES], dying = 0;
    for (uint32_t i = 0; i < node->read_count; i++) {
        const struct lifetime *lifetime = lifetime_at(s, node->read_lifetimes[i]);
        uint32_t *remaining = &s->readers_end[node->read_lifetimes[i]];
        while (*remaining && s->tasks[lifetime->readers.items[*remaining - 1]].tuple)
            set_word(s, remaining, *remaining - 1);
        if (!lifetime->is_live_out)
            dead_from[dying++] = *remaining ? lifetime->readers.items[*remaining - 1] + 1 : 0;
    }
    for (uint32_t t = s->tasks[n].previous; t != NO_NODE; t = s->tasks[t].previous) {
        int pressure = s->tasks[t].pressure + node->instr->result_count;
        for (uint32_t i = 0; i < dying; i++)
            pressure -= t >= dead_from[i];
        if (pressure != s->tasks[t].pressure)
            set_word(s, (uint32_t *)&s->tasks[t].pressure, (uint32_t)pressure);
    }
}

static int count_held_staging(const struct scheduler *s, const struct node *node)
{
    int held = 0;
    for (unsigned i = 0; i < node->instr->staging_count + node->instr->result_count; i++) {
        uint32_t id = i < node->instr->staging_count ? node->source_lifetimes[bir_port_source_count(node->instr) + i]
                                                     : node->first_result_lifetime + i - node->instr->staging_count;
        held += !s->readers_left[id] && !lifetime_at(s, id)->is_live_out;
    }
    return held;
}

static void take_task(struct scheduler *s, uint32_t n)
{
    const struct node *node = &s->graph.nodes[n];
    struct task *task = &s->tasks[n];
    assert(!task->waiting && !task->tuple);
    for (uint32_t i = 0; i < node->read_count; i++)
        set_word(s, &s->readers_left[node->read_lifetimes[i]], s->readers_left[node->read_lifetimes[i]] - 1);
    set_word(s, &task->tuple, s->tuples.count);
    update_pressure(s, n);
    set_word(s, task->previous == NO_NODE ? &s->first_task : &s->tasks[task->previous].next, task->next);
    if (task->next != NO_NODE)
        set_word(s, &s->tasks[task->next].previous, task->previous);
    vector_for_each (edge, &node->after) {
        set_word(s, &s->tasks[edge->node].waiting, s->tasks[edge->node].waiting - 1);
        if (!edge->is_overwrite && !task->is_message)
            set_word(s, &s->tasks[edge->node].fed_by, task->tuple);
    }
    s->tasks_left--;
    s->affinities_left[task->affinity]--;
    if (task->is_message) {
        assert(!s->message);
        s->messages_left--;
        s->message = node->instr;
        s->staging_held = count_held_staging(s, node);
    }
}

static void take_tuple(struct scheduler *s, const struct choice *choice)
{
    if (choice->starts_clause)
        schedule_close_clause(s);
    bool has_spare_port = schedule_has_spare_port(s, choice);
    vector_push(&s->graph.arena, &s->tuples, *choice);
    vector_last(&s->tuples).has_spare_port = has_spare_port;
    if (choice->is_pushed)
        fau_reserve_push(s->function, &choice->fau);
    uint32_t nodes[] = {MIN(choice->nodes[0], choice->nodes[1]), MAX(choice->nodes[0], choice->nodes[1])};
    bool ends_clause = s->tuples.count - s->clause_start == BI_MAX_TUPLES;
    for (unsigned i = 0; i < BI_UNIT_COUNT && nodes[i] != NO_NODE; i++) {
        take_task(s, nodes[i]);
        ends_clause |= s->tasks[nodes[i]].ends_clause;
    }
    if (ends_clause)
        schedule_close_clause(s);
}

static struct choice next_tuple(struct scheduler *s)
{
    return s->tasks_left ? schedule_choose_tuple(s, NO_NODE) : (struct choice)EMPTY_TUPLE;
}

// The slots that the units need for what would be left after `next`, idle ones included.
static int slots_left(const struct scheduler *s, const struct choice *next)
{
    int left[AFFINITY_COUNT];
    for (enum affinity a = 0; a < AFFINITY_COUNT; a++)
        left[a] = (int)s->affinities_left[a];
    for (unsigned unit = 0; unit < BI_UNIT_COUNT; unit++)
        if (next->nodes[unit] != NO_NODE)
            left[s->tasks[next->nodes[unit]].affinity]--;
    return MAX(left[ONLY_FMA] + left[ONLY_ADD] + left[EITHER_UNIT], 2 * MAX(left[ONLY_FMA], left[ONLY_ADD]));
}

struct checkpoint {
    struct scheduler scheduler;
    uint32_t pair_count;
};

// Takes back the one tuple since the checkpoint, if there is one.
static void go_back(struct scheduler *s, const struct checkpoint *checkpoint)
{
    while (s->changes.count) {
        struct change change = vector_pop(&s->changes);
        *change.word = change.old;
    }
    struct scheduler now = *s;
    *s = checkpoint->scheduler;
    s->graph.arena = now.graph.arena;
    s->tuples = now.tuples;
    s->tuples.count = checkpoint->scheduler.tuples.count;
    s->changes = now.changes;
    s->step = now.step;
    s->function->pairs.count = checkpoint->pair_count;
}

// Takes `first` or a rival, and returns the tuple that is to follow.
static struct choice take_with_foresight(struct scheduler *s, const struct choice *first)
{
    s->changes.count = 0;
    struct checkpoint checkpoint = {*s, s->function->pairs.count};
    int ideal = slots_left(s, &(struct choice)EMPTY_TUPLE) - 2 * BI_UNIT_COUNT;
    take_tuple(s, first);
    struct choice best = *first, next = next_tuple(s);
    int least = slots_left(s, &next);
    if (!s->tasks_left || least <= ideal)
        return next;
    for (unsigned unit = BI_UNIT_COUNT; unit-- > 0;) {
        if (first->nodes[unit] == NO_NODE)
            continue;
        go_back(s, &checkpoint);
        struct choice rival = schedule_choose_tuple(s, first->nodes[unit]);
        if (!rival.score || slots_left(s, &rival) - BI_UNIT_COUNT >= least)
            continue;
        take_tuple(s, &rival);
        struct choice follower = next_tuple(s);
        int slots = slots_left(s, &follower);
        if (slots <= ideal)
            return follower;
        if (slots < least)
            least = slots, best = rival, next = follower;
    }
    go_back(s, &checkpoint);
    take_tuple(s, &best);
    return next;
}

// The last tuple writes one register at most, so an empty one may have to follow.
void schedule_fill_block(struct scheduler *s)
{
    struct choice choice = next_tuple(s);
    while (s->tasks_left || schedule_register_writes(s, &vector_last(&s->tuples)) > 1) {
        if (s->looks_ahead) {
            choice = take_with_foresight(s, &choice);
        } else {
            take_tuple(s, &choice);
            choice = next_tuple(s);
        }
    }
}
