// Follows unfinished messages along every path, and checks that no clause touches their registers too early.
// Since this holds on all paths, the simulator may finish each message at once without hiding a missing wait.
#include "bifrost/isa/check/check.h"

// What may be outstanding when a clause starts.
struct scoreboard {
    struct bi_register_use slots[BI_GENERAL_SLOTS];
    unsigned busy_slots;
    bool is_reached, is_queued;
};

static struct scoreboard after_clause(struct scoreboard board, const struct bi_clause *clause)
{
    const struct bi_header *header = &clause->header;
    if (header->message && header->slot < BI_GENERAL_SLOTS) {
        struct bi_register_use use = bi_staging_use(clause);
        board.slots[header->slot].reads |= use.reads;
        board.slots[header->slot].writes |= use.writes;
        board.busy_slots |= 1u << header->slot;
    }
    board.busy_slots &= ~(unsigned)header->wait_mask;
    for (unsigned slot = 0; slot < BI_GENERAL_SLOTS; slot++) {
        if (header->wait_mask >> slot & 1)
            board.slots[slot] = (struct bi_register_use){0};
        if (header->staging_barrier)
            board.slots[slot].reads = 0;
    }
    return board;
}

// Returns whether `board` changed.
static bool merge(struct scoreboard *board, const struct scoreboard *other)
{
    uint64_t added = board->is_reached ? other->busy_slots & ~board->busy_slots : 1;
    board->is_reached = true;
    board->busy_slots |= other->busy_slots;
    for (unsigned slot = 0; slot < BI_GENERAL_SLOTS; slot++) {
        struct bi_register_use *use = &board->slots[slot];
        added |= (other->slots[slot].reads & ~use->reads) | (other->slots[slot].writes & ~use->writes);
        use->reads |= other->slots[slot].reads;
        use->writes |= other->slots[slot].writes;
    }
    return added != 0;
}

static const struct scoreboard *find_scoreboards(const struct bi_program *program)
{
    struct scoreboard *boards = arena_array(program->arena, struct scoreboard, program->clauses.count);
    VECTOR(uint32_t) queue = {0};
    boards[0].is_reached = true;
    vector_push(program->arena, &queue, 0);
    while (queue.count) {
        uint32_t index = vector_pop(&queue);
        const struct bi_program_clause *item = &program->clauses.items[index];
        boards[index].is_queued = false;
        struct scoreboard board = after_clause(boards[index], &item->clause);
        const uint32_t successors[] = {item->target, item->next};
        for (unsigned i = 0; i < 2; i++) {
            uint32_t successor = successors[i];
            if (successor != BI_NO_CLAUSE && merge(&boards[successor], &board) && !boards[successor].is_queued) {
                boards[successor].is_queued = true;
                vector_push(program->arena, &queue, successor);
            }
        }
    }
    return boards;
}

static bool check_clause(const struct bi_program *program, const struct bi_program_clause *item,
                         const struct scoreboard *board)
{
    struct bi_register_use use = bi_staging_use(&item->clause);
    for (unsigned i = 0; i < item->clause.tuple_count; i++) {
        struct bi_register_use ports = bi_port_use(&item->clause.tuples[i]);
        use.reads |= ports.reads;
        use.writes |= ports.writes;
    }
    for (unsigned slot = 0; slot < BI_GENERAL_SLOTS; slot++) {
        uint64_t unwritten = (use.reads | use.writes) & board->slots[slot].writes;
        if (unwritten)
            return bi_report_rule(program, item->offset, BI_RULE_RESULT_WAIT,
                                  "r%u is used before the wait for slot %u, which writes it",
                                  bi_lowest_register(unwritten), slot);
        uint64_t unread = use.writes & board->slots[slot].reads;
        if (unread)
            return bi_report_rule(program, item->offset, BI_RULE_STAGING_WAIT,
                                  "r%u is written before a message on slot %u has read it", bi_lowest_register(unread),
                                  slot);
    }
    if (item->clause.header.message == BI_MESSAGE_BARRIER && board->busy_slots)
        return bi_report_rule(program, item->offset, BI_RULE_BARRIER, "a barrier comes before the wait for slot %d",
                              __builtin_ctz(board->busy_slots));
    return true;
}

bool bi_check_scoreboard(const struct bi_program *program)
{
    const struct scoreboard *boards = find_scoreboards(program);
    for (uint32_t i = 0; i < program->clauses.count; i++)
        if (!check_clause(program, &program->clauses.items[i], &boards[i]))
            return false;
    return true;
}
