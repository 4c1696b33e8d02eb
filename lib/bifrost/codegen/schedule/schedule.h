// Shared by the scheduler's files: schedule.c drives it, choose_tuple.c picks each tuple, and fit_tuple.c knows what a
// tuple can hold.
#ifndef ACLC_BIFROST_CODEGEN_SCHEDULE_H
#define ACLC_BIFROST_CODEGEN_SCHEDULE_H

#include "bifrost/codegen/rewrite/fau.h"
#include "bifrost/codegen/schedule/dependences.h"

// How many unscheduled instructions are in view, which bounds the work for each tuple.
#define WINDOW_SIZE 64

enum affinity { ONLY_FMA, ONLY_ADD, EITHER_UNIT, AFFINITY_COUNT };

// One way to run an instruction, on one unit.
struct form {
    struct bir_instr *instr; // null if the unit cannot
    struct fau_use fau;
    uint32_t lifetimes[BI_MAX_SOURCES]; // of the values that it reads through ports, each once
    uint8_t lifetime_count;
    uint8_t refuses_t, refuses_temporaries; // a bit for each of those
};

// The scheduler's view of one node of the dependence graph.
struct task {
    struct form forms[BI_UNIT_COUNT];
    enum affinity affinity;
    bool is_message, fills_tuple, ends_clause;
    int height;         // in half tuples, to the end of the block
    int first_pressure; // registers that the block needs here, in its original order
    // During one try:
    int priority;
    int pressure;            // as if all the rest kept their order
    int headroom;            // how many more registers it may take if scheduled now; set while it is in view
    uint32_t viewed_at;      // the step when it was last in view
    uint32_t waiting;        // unscheduled predecessors
    uint32_t tuple;          // counting from 1; 0 until it is scheduled
    uint32_t previous, next; // unscheduled tasks
};

struct choice {
    uint32_t nodes[BI_UNIT_COUNT]; // NO_NODE for NOP
    bool starts_clause, is_pushed;
    struct fau_use fau;
    int score;
};

// What varies between tries.
struct strategy {
    int height_weight, order_weight;
    int noise, score_noise; // the most that chance adds to a priority, and to a score
    int closing_cost;       // of each tuple that a clause leaves unused
};

struct scheduler {
    struct bir_function *function;
    struct dependence_graph graph;
    struct task *tasks;
    struct bir_live_set live;
    int register_limit;
    unsigned effort;
    struct strategy strategy;
    VECTOR(struct choice) tuples;
    uint32_t *readers_left; // by lifetime
    uint32_t *readers_end;  // by lifetime: its readers from here on are all scheduled
    uint32_t first_task;    // unscheduled, or NO_NODE
    uint32_t tasks_left, messages_left, affinities_left[AFFINITY_COUNT];
    uint32_t step, random;
    // The clause being filled, which is empty when `clause_start` is tuples.count.
    uint32_t clause_start;
    const struct bir_instr *message;
    int staging_held; // dead values that its message keeps in registers
};

// The same numbers come in every run.
static inline int jitter(struct scheduler *s, int most)
{
    s->random = s->random * 1664525 + 1013904223;
    return (int)(s->random >> 24) * most / 256;
}

static inline const struct lifetime *lifetime_at(const struct scheduler *s, uint32_t id)
{
    return &s->graph.lifetimes.items[id];
}

static inline uint32_t lifetime_read(const struct node *node, uint32_t value)
{
    const struct bir_operand *source = node->instr->sources;
    while (source->kind != BIR_VALUE || source->index != value)
        source++;
    return node->source_lifetimes[source - node->instr->sources];
}

static inline bool node_reads(const struct scheduler *s, uint32_t n, uint32_t lifetime)
{
    for (uint32_t i = 0; n != NO_NODE && i < s->graph.nodes[n].read_count; i++) {
        if (s->graph.nodes[n].read_lifetimes[i] == lifetime)
            return true;
    }
    return false;
}

// Fills in a task's forms and affinity.
void schedule_find_forms(struct scheduler *s, uint32_t node);
// Whether the choice's nodes make a legal next tuple, in the present clause or a new one as it says. If so, fills in
// the rest of it but the score, and counts the values that it takes from temporaries.
bool schedule_fit_tuple(const struct scheduler *s, struct choice *choice, unsigned *passthroughs);
// How many results of the choice's nodes are needed after them.
unsigned schedule_register_writes(const struct scheduler *s, const struct choice *choice);
// Whether the node must wait for the next clause because of the present one's message.
bool schedule_waits_for_message(const struct scheduler *s, uint32_t node);
struct choice schedule_choose_tuple(struct scheduler *s);

// The instruction at the start of the block that `block` falls into which could move to its end, after `skipped` such.
struct bir_instr *schedule_find_speculation(const struct bir_block *block, unsigned skipped);

#endif
