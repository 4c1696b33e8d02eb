// Links each clause to its successors, and checks what its header says about them.
#include "bifrost/isa/check/check.h"

#include <stdlib.h>

#define BROKEN(rule, ...) bi_report_rule(program, item->offset, rule, __VA_ARGS__)

static int compare_offset(const void *offset, const void *item)
{
    uint32_t a = *(const uint32_t *)offset, b = ((const struct bi_program_clause *)item)->offset;
    return (a > b) - (a < b);
}

static bool link_target(const struct bi_program *program, struct bi_program_clause *item,
                        const struct bi_instruction *branch)
{
    const struct bi_source *target = &branch->sources[bi_operations[branch->opcode].source_count - 1];
    if (target->kind == BI_SOURCE_LITERAL && target->value == 0)
        return true;
    if (target->kind != BI_SOURCE_TARGET)
        return BROKEN(BI_RULE_BRANCH_TARGET, "a branch target is neither zero nor relative to the program counter");
    if (target->value % BI_QUADWORD_SIZE)
        return BROKEN(BI_RULE_BRANCH_TARGET, "a branch offset is not a multiple of 16");
    uint32_t offset = item->offset + target->value;
    const struct bi_program_clause *found =
        bsearch(&offset, program->clauses.items, program->clauses.count, sizeof *found, compare_offset);
    if (!found)
        return BROKEN(BI_RULE_CODE_BOUNDS, "a branch does not go to the start of a clause");
    item->target = (uint32_t)(found - program->clauses.items);
    return true;
}

static bool link_clause(const struct bi_program *program, uint32_t index)
{
    struct bi_program_clause *item = &program->clauses.items[index];
    const struct bi_instruction *branch = bi_branch_of(&item->clause);
    if (branch && !link_target(program, item, branch))
        return false;
    if (branch ? branch->opcode == BI_OP_JUMP : item->clause.header.flow == BI_FLOW_END)
        return true;
    item->next = index + 1;
    return item->next < program->clauses.count || BROKEN(BI_RULE_CODE_BOUNDS, "execution runs past the last clause");
}

static bool check_header(const struct bi_program *program, const struct bi_program_clause *item,
                         const uint32_t *predecessor_counts)
{
    const struct bi_header *header = &item->clause.header;
    const struct bi_instruction *branch = bi_branch_of(&item->clause);
    bool is_conditional = branch && branch->opcode != BI_OP_JUMP;
    uint32_t successor = item->next != BI_NO_CLAUSE ? item->next : item->target;
    bool ends = successor == BI_NO_CLAUSE;

    if (ends != (header->flow == BI_FLOW_END))
        return BROKEN(BI_RULE_FLOW, "flow must be 'end' exactly when no clause follows");
    if (!ends && header->flow != BI_FLOW_RECONVERGE) {
        if (header->flow != BI_FLOW_CONTINUE)
            return BROKEN(BI_RULE_FLOW, "flow %u is not known to work", header->flow);
        if (is_conditional || predecessor_counts[successor] > 1)
            return BROKEN(BI_RULE_FLOW,
                          "work-items may part or meet after this clause, but its flow is not 'reconverge'");
    }
    if (header->prefetch != (item->next != BI_NO_CLAUSE) && !(is_conditional && item->target == BI_NO_CLAUSE))
        return BROKEN(BI_RULE_PREFETCH, "prefetch must be set exactly when the next clause in memory may follow");
    unsigned next_message = ends ? BI_MESSAGE_NONE : program->clauses.items[successor].clause.header.message;
    if (!is_conditional && header->next_message != next_message)
        return BROKEN(BI_RULE_NEXT_MESSAGE, "the next message type is %u, not %u", header->next_message, next_message);
    return true;
}

bool bi_check_flow(struct bi_program *program)
{
    const struct bi_program_clause *last = &vector_last(&program->clauses);
    if (program->size < last->offset + (size_t)BI_MAX_CLAUSE_SIZE)
        return bi_report_rule(program, last->offset, BI_RULE_CODE_BOUNDS,
                              "the code ends within 128 bytes of its last clause's start");

    uint32_t *predecessor_counts = arena_array(program->arena, uint32_t, program->clauses.count);
    predecessor_counts[0] = 1;
    for (uint32_t i = 0; i < program->clauses.count; i++) {
        if (!link_clause(program, i))
            return false;
        const struct bi_program_clause *item = &program->clauses.items[i];
        if (item->next != BI_NO_CLAUSE)
            predecessor_counts[item->next]++;
        if (item->target != BI_NO_CLAUSE)
            predecessor_counts[item->target]++;
    }
    vector_for_each (item, &program->clauses)
        if (!check_header(program, item, predecessor_counts))
            return false;
    return true;
}
