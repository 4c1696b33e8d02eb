// Places the waits for messages, each as late as it can be: before the first clause that touches a register in flight,
// or that has a message of its own. Only slot 0 is known to work on hardware, with either one memory access in flight
// or any number of texture reads.
//
//   clause_0:         TEXC -> r0, r1
//   clause_1: wait=0  TEXC -> r2, r3      the wait holds up the next clause, and covers both reads
//   clause_2:         FMA r0, r2
#include "bifrost/codegen/emit/pack.h"

#define GENERAL_SLOTS_MASK ((1u << BI_GENERAL_SLOTS) - 1)

// What may be unfinished when a clause starts, on any path.
struct in_flight {
    unsigned messages; // a bit for each bi_message
    uint64_t reads, writes;
};

static bool is_barrier(const struct placed_clause *clause)
{
    return clause->machine.header.message == BI_MESSAGE_BARRIER;
}

static bool merge_into(struct in_flight *state, struct in_flight more)
{
    bool grows = (more.messages & ~state->messages) || (more.reads & ~state->reads) || (more.writes & ~state->writes);
    *state =
        (struct in_flight){state->messages | more.messages, state->reads | more.reads, state->writes | more.writes};
    return grows;
}

static bool must_wait(struct in_flight state, const struct placed_clause *next)
{
    unsigned message = next->machine.header.message;
    if (message && state.messages && (state.messages | 1u << message) != 1u << BI_MESSAGE_TEXTURE)
        return true;
    return state.writes & (next->reads | next->writes | next->staging_reads | next->staging_writes);
}

// A header's waits hold up the next clause, whichever that is. They are only ever added, so the analysis settles.
static struct in_flight leave_clause(const clause_list *clauses, struct placed_clause *clause, struct in_flight state)
{
    struct bi_header *header = &clause->machine.header;
    if (header->message && !is_barrier(clause))
        merge_into(&state, (struct in_flight){1u << header->message, clause->staging_reads, clause->staging_writes});
    for (unsigned side = 0; side < 2; side++) {
        if (clause->successors[side] == NO_CLAUSE)
            continue;
        const struct placed_clause *next = &clauses->items[clause->successors[side]];
        if (is_barrier(next))
            header->wait_mask |= GENERAL_SLOTS_MASK;
        if (must_wait(state, next))
            header->wait_mask |= 1;
        header->staging_barrier |= (state.reads & (next->writes | next->staging_writes)) != 0;
    }
    if (header->wait_mask & 1) {
        header->staging_barrier = false;
        return (struct in_flight){0};
    }
    if (header->staging_barrier)
        state.reads = 0;
    return state;
}

void pack_add_waits(struct arena *arena, clause_list *clauses)
{
    struct in_flight *states = arena_array(arena, struct in_flight, clauses->count);
    VECTOR(uint32_t) changed = {0};
    for (uint32_t i = clauses->count; i-- > 0;) {
        struct placed_clause *clause = &clauses->items[i];
        if (is_barrier(clause)) {
            clause->machine.header.slot = BI_BARRIER_SLOT;
            clause->machine.header.wait_mask = 1u << BI_BARRIER_SLOT;
        }
        vector_push(arena, &changed, i);
    }
    while (changed.count) {
        uint32_t i = vector_pop(&changed);
        struct in_flight state = leave_clause(clauses, &clauses->items[i], states[i]);
        for (unsigned side = 0; side < 2; side++) {
            uint32_t next = clauses->items[i].successors[side];
            if (next != NO_CLAUSE && merge_into(&states[next], state))
                vector_push(arena, &changed, next);
        }
    }
}
