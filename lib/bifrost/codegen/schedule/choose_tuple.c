// Picks the next tuple: the best-scoring pair among the most urgent ready instructions and those that they would make
// ready, either in the present clause or in a new one. The weights of the score are those of struct strategy.
//
// An instruction may go ahead of its turn only if the registers would still suffice with all the rest in their original
// order. So the first unscheduled instruction can always go, and the scheduler never paints itself into a corner.
#include "bifrost/codegen/schedule/schedule.h"
#include "support/abandon.h"
#include "support/numbers.h"

#include <limits.h>
#include <stdlib.h>

// Candidates of each affinity that are tried in pairs. Two would cost 0.8% more tuples, and three 0.2%.
#define SHORTLIST_SIZE 4
// Readers of one result that are looked at, which keeps a widely used value from costing quadratic time.
#define MAX_FOLLOWERS 8
// These two only set scales for the weights of struct strategy, which were tuned with them.
// Urgency halves at this much less than the highest priority.
#define HALF_URGENCY 32
// A register's worth halves when this many are free.
#define FEW_REGISTERS 4
// Sources from temporaries that earn a score. A bound lets most pairs be rejected before they are fitted.
#define MAX_TEMPORARIES 4
// Tuples by which a message is due before its even share of the block, since its own clause needs one or two to start.
#define MESSAGE_LEAD 2

struct candidate {
    uint32_t node;
    int score;
    int growth; // in live registers
};

struct chooser {
    struct scheduler *s;
    uint32_t barred;
    uint32_t ready[WINDOW_SIZE], ready_count, waiting_count;
    bool waits[WINDOW_SIZE];      // for the present clause's message
    int top_priority, top_height; // among the ready
    int bound;                    // the fewest tuples that the units could do the rest in
    int slot_scores[AFFINITY_COUNT];
    int misplacing_costs[BI_UNIT_COUNT];
    // For one clause, present or new:
    bool starts_clause;
    struct candidate shortlist[AFFINITY_COUNT * SHORTLIST_SIZE];
    unsigned shortlist_count;
    struct choice best;
};

// How many more registers are live after the node than before it, if it goes now.
static int growth_of(const struct scheduler *s, uint32_t n)
{
    const struct node *node = &s->graph.nodes[n];
    int growth = node->instr->result_count;
    for (uint32_t i = 0; i < node->read_count; i++) {
        uint32_t id = node->read_lifetimes[i];
        growth -= s->readers_left[id] == 1 && !lifetime_at(s, id)->is_live_out;
    }
    return growth;
}

static bool is_branch(const struct scheduler *s, uint32_t n)
{
    return s->tasks[n].ends_clause && bir_is_branch(s->graph.nodes[n].instr);
}

static void find_ready(struct chooser *c)
{
    struct scheduler *s = c->s;
    int peak = 0;
    s->step++;
    c->top_priority = INT_MIN;
    uint32_t n = s->first_task;
    for (unsigned seen = 0; n != NO_NODE && seen < WINDOW_SIZE; seen++, n = s->tasks[n].next) {
        struct task *task = &s->tasks[n];
        task->viewed_at = n == c->barred ? 0 : s->step;
        task->headroom = s->register_limit - (seen ? peak : task->pressure - growth_of(s, n));
        peak = MAX(peak, task->pressure);
        if (task->waiting || n == c->barred || (s->tasks_left > 2 && is_branch(s, n)))
            continue;
        c->waits[c->ready_count] = schedule_waits_for_message(s, n);
        c->waiting_count += c->waits[c->ready_count];
        c->ready[c->ready_count++] = n;
        c->top_priority = MAX(c->top_priority, task->priority);
        c->top_height = MAX(c->top_height, task->height);
    }
}

// An instruction that either unit can run is worth little in a slot that others cannot do without. A unit's
// scarcity is the square of its share, in eighths, of what keeps it busy to the end of the block.
static void score_units(struct chooser *c)
{
    const uint32_t *left = c->s->affinities_left;
    uint32_t half = (c->s->tasks_left + 1) / 2;
    c->bound = (int)MAX(half, MAX(left[ONLY_FMA], left[ONLY_ADD]));
    for (enum affinity a = 0; a < AFFINITY_COUNT; a++) {
        int share = (int)MIN(left[a], half) * 8 / (int)half;
        c->slot_scores[a] = SLOT_SCORE + (a == EITHER_UNIT ? 0 : c->s->strategy.scarce_unit * share * share / 64);
    }
    int excess = (int)left[ONLY_FMA] - (int)left[ONLY_ADD];
    c->misplacing_costs[excess > 0 ? BI_FMA : BI_ADD] =
        (int)((int64_t)c->s->strategy.misplaced * abs(excess) / c->s->tasks_left);
}

static struct candidate score_node(const struct chooser *c, uint32_t n)
{
    const struct strategy *weights = &c->s->strategy;
    const struct task *task = &c->s->tasks[n];
    int behind = MAX(c->top_priority - task->priority, 0), growth = growth_of(c->s, n);
    int score = c->slot_scores[task->affinity] + weights->urgency * HALF_URGENCY / (HALF_URGENCY + behind);
    score -= weights->frees * growth * FEW_REGISTERS / (FEW_REGISTERS + MAX(task->headroom, 0));
    if (task->is_message)
        score += weights->message;
    if (task->fed_by == c->s->tuples.count && !c->starts_clause)
        score += weights->chained;
    if (task->height + 1 >= c->top_height && task->height > 2 * c->bound)
        score += weights->critical_path;
    return (struct candidate){n, MAX(score, 1), growth};
}

// How many registers the node may take. The first in order can always go, unless a message holds dead values.
static int headroom_of(const struct chooser *c, uint32_t n)
{
    int held = c->starts_clause ? 0 : c->s->staging_held;
    return n == c->s->first_task && !held ? MAX(c->s->tasks[n].headroom, growth_of(c->s, n))
                                          : MAX(c->s->tasks[n].headroom - held, 0);
}

static void make_shortlist(struct chooser *c)
{
    struct candidate lists[AFFINITY_COUNT][SHORTLIST_SIZE + 1];
    unsigned counts[AFFINITY_COUNT] = {0};
    for (uint32_t i = 0; i < c->ready_count; i++) {
        if (c->waits[i] && !c->starts_clause)
            continue;
        struct candidate candidate = score_node(c, c->ready[i]);
        if (candidate.growth > headroom_of(c, candidate.node))
            continue;
        enum affinity a = c->s->tasks[candidate.node].affinity;
        unsigned place = counts[a];
        for (; place && lists[a][place - 1].score < candidate.score; place--)
            lists[a][place] = lists[a][place - 1];
        lists[a][place] = candidate;
        counts[a] += counts[a] < SHORTLIST_SIZE;
    }
    c->shortlist_count = 0;
    for (unsigned rank = 0; rank < SHORTLIST_SIZE; rank++) {
        for (enum affinity a = 0; a < AFFINITY_COUNT; a++) {
            if (rank < counts[a])
                c->shortlist[c->shortlist_count++] = lists[a][rank];
        }
    }
}

static bool has_other_candidate(const struct chooser *c, const struct choice *choice)
{
    BIR_FOR_EACH_ITEM (other, c->shortlist, c->shortlist_count) {
        if (other->node != choice->nodes[BI_ADD] && other->node != choice->nodes[BI_FMA])
            return true;
    }
    return false;
}

// Whether the pair would make an instruction ready that could join its clause.
static bool readies_follower(const struct chooser *c, const struct choice *choice)
{
    const struct scheduler *s = c->s;
    bool has_message = s->message && !c->starts_clause;
    if (s->tasks_left == 3 && is_branch(s, s->graph.node_count - 1))
        return true;
    for (unsigned unit = 0; unit < BI_UNIT_COUNT; unit++) {
        const struct node *node = &s->graph.nodes[choice->nodes[unit]];
        for (uint32_t i = 0; i < node->after.count && i < MAX_FOLLOWERS; i++) {
            uint32_t n = node->after.items[i].node;
            bool follows_both = node_reads(s, n, s->graph.nodes[choice->nodes[!unit]].first_result_lifetime);
            if (n != choice->nodes[!unit] && s->tasks[n].waiting <= 1u + follows_both && !is_branch(s, n) &&
                s->tasks[n].viewed_at == s->step && !(has_message && schedule_waits_for_message(s, n)))
                return true;
        }
    }
    return false;
}

// A tuple that writes two registers cannot end a clause, so something must be able to follow it.
static bool is_dead_end(const struct chooser *c, const struct choice *choice)
{
    return !has_other_candidate(c, choice) && schedule_register_writes(c->s, choice) == 2 &&
           !readies_follower(c, choice);
}

static void consider(struct chooser *c, uint32_t fma, uint32_t add, int score)
{
    const struct scheduler *s = c->s;
    if (fma != NO_NODE && s->tasks[fma].affinity == EITHER_UNIT)
        score -= c->misplacing_costs[BI_FMA];
    if (add != NO_NODE && s->tasks[add].affinity == EITHER_UNIT)
        score -= c->misplacing_costs[BI_ADD];
    if (fma == NO_NODE || add == NO_NODE)
        score -= c->misplacing_costs[fma == NO_NODE ? BI_FMA : BI_ADD];
    score = MAX(score, 1);
    if (score + c->s->strategy.temporary * MAX_TEMPORARIES <= c->best.score)
        return;
    if ((fma != NO_NODE && !s->tasks[fma].forms[BI_FMA].instr) ||
        (add != NO_NODE && !s->tasks[add].forms[BI_ADD].instr))
        return;
    if (add != NO_NODE && is_branch(s, add) && s->tasks_left > 1u + (fma != NO_NODE))
        return;
    struct choice choice = {.nodes = {fma, add}, .starts_clause = c->starts_clause};
    unsigned temporaries = 0;
    if (!schedule_fit_tuple(s, &choice, &temporaries))
        return;
    choice.score = score + c->s->strategy.temporary * (int)MIN(temporaries, MAX_TEMPORARIES);
    if (choice.score > c->best.score && fma != NO_NODE && add != NO_NODE && schedule_register_writes(s, &choice) == 2)
        choice.score -= s->strategy.two_writes;
    if (choice.score > c->best.score && !is_dead_end(c, &choice))
        c->best = choice;
}

static bool pair_has_room(const struct chooser *c, const struct candidate *a, const struct candidate *b)
{
    const struct candidate *earlier = a->node < b->node ? a : b, *later = a->node < b->node ? b : a;
    return later->growth <= headroom_of(c, later->node) &&
           (earlier->node == c->s->first_task || a->growth + b->growth <= headroom_of(c, earlier->node));
}

// A reader can follow its producer through `t`, and a value can be overwritten in the tuple that last reads it.
static void consider_followers(struct chooser *c, const struct candidate *first)
{
    const struct scheduler *s = c->s;
    const struct node *node = &s->graph.nodes[first->node];
    for (uint32_t i = 0; i < node->after.count && i < MAX_FOLLOWERS; i++) {
        struct dependence edge = node->after.items[i];
        const struct task *task = &s->tasks[edge.node];
        if (task->waiting != 1 || task->viewed_at != s->step ||
            (!c->starts_clause && schedule_waits_for_message(s, edge.node)))
            continue;
        struct candidate second = score_node(c, edge.node);
        if (!pair_has_room(c, first, &second))
            continue;
        consider(c, first->node, second.node, first->score + second.score);
        if (edge.is_overwrite)
            consider(c, second.node, first->node, first->score + second.score);
    }
}

// Only a tuple that scores above `to_beat` is of interest.
static struct choice best_tuple(struct chooser *c, bool starts_clause, int to_beat)
{
    c->starts_clause = starts_clause;
    c->best = (struct choice)EMPTY_TUPLE;
    c->best.score = to_beat;
    make_shortlist(c);
    BIR_FOR_EACH_ITEM (first, c->shortlist, c->shortlist_count) {
        consider_followers(c, first);
        BIR_FOR_EACH_ITEM (second, c->shortlist, first - c->shortlist) {
            int score = first->score + second->score;
            if (score + c->s->strategy.temporary * MAX_TEMPORARIES > c->best.score && pair_has_room(c, first, second)) {
                consider(c, first->node, second->node, score);
                consider(c, second->node, first->node, score);
            }
        }
    }
    BIR_FOR_EACH_ITEM (only, c->shortlist, c->shortlist_count) {
        consider(c, only->node, NO_NODE, only->score * (c->s->tasks[only->node].fills_tuple ? 2 : 1));
        consider(c, NO_NODE, only->node, only->score);
    }
    return c->best;
}

// Whether the present clause has had its share of the tuples, and the next message could go in a new one.
static bool is_message_due(const struct chooser *c)
{
    const struct scheduler *s = c->s;
    if (!s->message || (s->tuples.count - s->clause_start + MESSAGE_LEAD) * s->messages_left < (uint32_t)c->bound)
        return false;
    BIR_FOR_EACH_ITEM (n, c->ready, c->ready_count)
        if (s->tasks[*n].is_message && growth_of(s, *n) <= s->tasks[*n].headroom)
            return true;
    return false;
}

static bool is_empty(const struct choice *choice)
{
    return choice->nodes[BI_FMA] == NO_NODE && choice->nodes[BI_ADD] == NO_NODE;
}

struct choice schedule_choose_tuple(struct scheduler *s, uint32_t barred)
{
    struct chooser c = {.s = s, .barred = barred};
    find_ready(&c);
    score_units(&c);
    struct choice staying = EMPTY_TUPLE;
    bool has_clause = s->clause_start < s->tuples.count;
    if (has_clause)
        staying = best_tuple(&c, false, 0);
    // An empty tuple lets the previous one write both its results.
    bool is_full = staying.nodes[BI_FMA] != NO_NODE && staying.nodes[BI_ADD] != NO_NODE;
    bool may_gain = is_empty(&staying) || c.waiting_count || (!is_full && s->message && s->messages_left);
    if (has_clause && (schedule_register_writes(s, &vector_last(&s->tuples)) > 1 || !may_gain))
        return staying;
    struct choice leaving =
        best_tuple(&c, true, is_message_due(&c) ? MAX(staying.score - SLOT_SCORE / 2, 0) : staying.score);
    if (is_empty(&leaving) && is_empty(&staying) && barred == NO_NODE)
        abandon_at(s->function->location, "internal error: an instruction fits no tuple");
    return is_empty(&leaving) ? staying : leaving;
}
