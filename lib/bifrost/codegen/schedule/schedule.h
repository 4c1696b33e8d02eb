// Shared by the scheduler's files: schedule.c drives it, fill_block.c makes one try at a block, choose_tuple.c picks
// each tuple, and fit_tuple.c knows what a tuple can hold.
#ifndef ACLC_BIFROST_CODEGEN_SCHEDULE_H
#define ACLC_BIFROST_CODEGEN_SCHEDULE_H

#include "bifrost/codegen/rewrite/fau.h"
#include "bifrost/codegen/schedule/dependences.h"

// How many unscheduled instructions are in view, which bounds the work for each tuple. Half as many would cost 0.3%
// more tuples, and twice as many save 0.1%.
#define WINDOW_SIZE 64

#define READ_PORTS 3
#define NO_LIFETIME UINT32_MAX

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
    uint32_t fed_by;         // the latest tuple that made one of its sources
    uint32_t waiting;        // unscheduled predecessors
    uint32_t tuple;          // counting from 1; 0 until it is scheduled
    uint32_t previous, next; // unscheduled tasks
};

struct choice {
    uint32_t nodes[BI_UNIT_COUNT]; // NO_NODE for NOP
    bool starts_clause, is_pushed;
    struct fau_use fau;
    uint32_t reads[READ_PORTS], read_count; // lifetimes that come through ports
    uint32_t relayed;                       // a lifetime that the previous tuple's idle unit passes on, or NO_LIFETIME
    bool has_spare_port;                    // set once it is chosen
    int score;
};

#define EMPTY_TUPLE {.nodes = {NO_NODE, NO_NODE}, .relayed = NO_LIFETIME}

// The weights of one try at a block. Filling a slot scores SLOT_SCORE, and the rest are measured against that.
#define SLOT_SCORE 600
struct strategy {
    // An instruction's priority is its height times the first, less its place in the block times the second.
    int height_weight, order_weight;
    // These add to an instruction's score.
    int urgency;       // in full at the highest priority that is ready, and less further behind
    int scarce_unit;   // if it needs the unit that bounds the block
    int critical_path; // if it heads a chain that is longer than the units' work
    int message;       // so that its result is on its way early
    int chained;       // if it reads the previous tuple's result, which saves a port and often a register
    int frees;         // for each register that it frees, and against it for each that it takes, as they run short
    // These change a tuple's.
    int temporary;  // for each source that comes from one
    int misplaced;  // against leaving the scarce unit idle, or taking it for work that the other could do
    int two_writes; // against writing two registers, which leaves the next tuple only two reads
};

// A word of the scheduler's arrays, and what it held before a tuple that may yet be taken back.
struct change {
    uint32_t *word, old;
};

struct scheduler {
    struct bir_function *function;
    struct dependence_graph graph;
    struct task *tasks;
    struct bir_live_set live;
    int register_limit;
    unsigned effort;
    struct strategy strategy;
    unsigned winner; // of the latest search
    VECTOR(struct choice) tuples;
    uint32_t *readers_left; // by lifetime
    uint32_t *readers_end;  // by lifetime: its readers from here on are all scheduled
    uint32_t first_task;    // unscheduled, or NO_NODE
    uint32_t tasks_left, messages_left, affinities_left[AFFINITY_COUNT];
    uint32_t step;
    bool looks_ahead;
    VECTOR(struct change) changes; // since the last tuple but one, if it does
    // The clause being filled, which is empty when `clause_start` is tuples.count.
    uint32_t clause_start;
    const struct bir_instr *message;
    int staging_held; // dead values that its message keeps in registers
};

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
bool schedule_fit_tuple(const struct scheduler *s, struct choice *choice, unsigned *temporaries);
// Whether the choice, about to be taken, could read one more register.
bool schedule_has_spare_port(const struct scheduler *s, const struct choice *choice);
// How many results of the choice's nodes are needed after them.
unsigned schedule_register_writes(const struct scheduler *s, const struct choice *choice);
// Whether the node must wait for the next clause because of the present one's message.
bool schedule_waits_for_message(const struct scheduler *s, uint32_t node);
// Leaves out the `barred` node, unless that is NO_NODE. The result has a score of 0 if nothing else can go.
struct choice schedule_choose_tuple(struct scheduler *s, uint32_t barred);
void schedule_close_clause(struct scheduler *s);
// Schedules all the tasks into s->tuples.
void schedule_fill_block(struct scheduler *s);

// The instruction at the start of the block that `block` falls into which could move to its end, after `skipped` such.
struct bir_instr *schedule_find_speculation(const struct bir_block *block, unsigned skipped);

#endif
