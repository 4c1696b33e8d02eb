#include "bifrost/isa/program.h"

bool bi_decode_program(struct bi_program *program, const uint8_t *code, size_t size)
{
    program->size = size;
    for (size_t offset = 0; offset < size && code[offset];) {
        struct bi_program_clause item = {.offset = (uint32_t)offset, .next = BI_NO_CLAUSE, .target = BI_NO_CLAUSE};
        struct bi_violation violation;
        if (!bi_unpack_clause(code + offset, size - offset, &item.clause, &violation))
            return bi_report_rule(program, item.offset, violation.rule, "%s", violation.text);
        vector_push(program->arena, &program->clauses, item);
        offset += bi_clause_size(&item.clause);
    }
    return program->clauses.count || bi_report_rule(program, 0, BI_RULE_CODE_BOUNDS, "there is no code");
}

bool bi_report_rule(const struct bi_program *program, uint32_t offset, enum bi_rule rule, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(program->arena, format, arguments);
    va_end(arguments);
    if (rule)
        text = arena_printf(program->arena, "H%u: %s", rule, text);
    return report_error(program->diagnostics, "%s, clause_%u: %s", program->name, offset / BI_QUADWORD_SIZE, text);
}

const struct bi_instruction *bi_branch_of(const struct bi_clause *clause)
{
    const struct bi_instruction *last = &clause->tuples[clause->tuple_count - 1].instructions[BI_ADD];
    return bi_operations[last->opcode].flags & BI_BRANCHES ? last : NULL;
}

const struct bi_tuple *bi_message_tuple(const struct bi_clause *clause)
{
    for (const struct bi_tuple *tuple = clause->tuples; tuple < clause->tuples + clause->tuple_count; tuple++)
        if (bi_operations[tuple->instructions[BI_ADD].opcode].message)
            return tuple;
    return NULL;
}
