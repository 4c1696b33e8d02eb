// The instruction builder.
#include "bifrost/bir/build.h"

#include <string.h>

struct bir_builder bir_builder_at_end(struct bir_function *function, struct bir_block *block)
{
    return (struct bir_builder){function, block, bir_branch_of(block), block->last ? block->last->line : 0};
}

struct bir_builder bir_builder_on_edge(struct bir_function *function, struct bir_block *from, unsigned side)
{
    struct bir_builder builder = bir_builder_at_end(function, from);
    if (builder.before) {
        builder.block = bir_split_edge(function, from, side);
        builder.before = NULL;
    }
    return builder;
}

void bir_become(struct bir_instr *instr, enum bi_opcode opcode, uint32_t modifiers, const struct bir_operand *sources)
{
    instr->opcode = opcode;
    instr->modifiers = modifiers;
    instr->source_count = bi_operations[opcode].source_count - bir_is_branch(instr);
    memmove(instr->sources, sources, instr->source_count * sizeof *sources);
}

struct bir_instr *bir_emit(struct bir_builder *builder, enum bi_opcode opcode, uint32_t modifiers,
                           const struct bir_operand *sources, unsigned result_count)
{
    struct bir_instr *instr = arena_new(builder->function->arena, struct bir_instr);
    bir_become(instr, opcode, modifiers, sources);
    instr->line = builder->line;
    while (instr->result_count < result_count)
        instr->results[instr->result_count++] = bir_new_value(builder->function);
    bir_insert_before(builder->block, builder->before, instr);
    return instr;
}

void bir_add_staging(struct bir_instr *message, struct bir_operand data)
{
    message->sources[message->source_count++] = data;
    message->staging_count++;
}

struct bir_operand bir_move(struct bir_builder *builder, struct bir_operand source)
{
    return bir_op(builder, BI_OP_MOV_I32, 0, source);
}

void bir_move_to(struct bir_builder *builder, uint32_t value, struct bir_operand source)
{
    struct bir_instr *move = bir_emit(builder, BI_OP_MOV_I32, 0, BIR_SOURCES(source), 0);
    move->results[move->result_count++] = value;
}
