// BIR as text, for --print-after. Operations and modifiers are spelt as the disassembler spells them.
#include "bifrost/isa/print.h"
#include "bifrost/bir/bir.h"

static void print_value(struct bytes *text, const struct bir_function *function, uint32_t value)
{
    bytes_printf(text, "%%%u", value);
    if (function->registers && function->registers[value] < BI_REGISTER_COUNT)
        bytes_printf(text, ":r%u", function->registers[value]);
}

static void print_word(struct bytes *text, const struct bir_function *function, struct bir_operand operand)
{
    switch ((enum bir_operand_kind)operand.kind) {
    case BIR_LITERAL: bytes_printf(text, operand.index < 10 ? "#%u" : "#0x%x", operand.index); break;
    case BIR_VALUE: print_value(text, function, operand.index); break;
    case BIR_UNIFORM: bytes_printf(text, "u%u", operand.index); break;
    case BIR_SPECIAL: bytes_printf(text, "lane_id"); break;
    case BIR_T: bytes_printf(text, "t"); break;
    case BIR_T0: bytes_printf(text, "t0"); break;
    case BIR_T1: bytes_printf(text, "t1"); break;
    }
}

void bir_print_instr(struct bytes *text, const struct bir_function *function, const struct bir_instr *instr)
{
    for (unsigned i = 0; i < instr->result_count; i++) {
        print_value(text, function, instr->results[i]);
        bytes_printf(text, "%s", i + 1 < instr->result_count ? ", " : " = ");
    }
    if (instr->call)
        bytes_printf(text, "%s%s", instr->call->callee ? "call " : "return",
                     instr->call->callee ? instr->call->callee->name : "");
    else
        bi_print_operation(text, instr->opcode, instr->modifiers);
    for (unsigned i = 0; i < instr->source_count; i++) {
        struct bir_operand source = instr->sources[i];
        bytes_printf(text, "%s%s", i ? ", " : " ", i >= bir_port_source_count(instr) ? "@" : "");
        print_word(text, function, source);
        bi_print_source_modifiers(text, instr->opcode, source.swizzle, source.abs, source.neg);
    }
}

static void print_phis(struct bytes *text, const struct bir_function *function, const struct bir_block *block)
{
    vector_for_each (phi, &block->phis) {
        bytes_printf(text, "    %%%u = phi", phi->result);
        for (uint32_t i = 0; i < block->predecessors.count; i++) {
            bytes_printf(text, "%s b%u: ", i ? "," : "", block->predecessors.items[i]->index);
            print_word(text, function, phi->sources[i]);
        }
        bytes_printf(text, "\n");
    }
}

static void print_tuples(struct bytes *text, const struct bir_function *function, const struct bir_block *block)
{
    vector_for_each (tuple, &block->tuples) {
        if (tuple->starts_clause)
            bytes_printf(text, "  clause\n");
        for (unsigned unit = 0; unit < BI_UNIT_COUNT; unit++) {
            bytes_printf(text, "%s", unit == BI_FMA ? "    * " : "  + ");
            if (tuple->slots[unit])
                bir_print_instr(text, function, tuple->slots[unit]);
            else
                bytes_printf(text, "-");
        }
        bytes_printf(text, "\n");
    }
}

static void print_block(struct bytes *text, const struct bir_function *function, const struct bir_block *block)
{
    bytes_printf(text, "b%u:", block->index);
    if (block->loop)
        bytes_printf(text, " loop depth %u", block->loop_depth);
    bytes_printf(text, "\n");
    print_phis(text, function, block);
    print_tuples(text, function, block);
    BIR_FOR_EACH_LINKED (instr, block->tuples.count ? NULL : block->first, next) {
        bytes_printf(text, "    ");
        bir_print_instr(text, function, instr);
        bytes_printf(text, "\n");
    }
    if (block->call && block->call->callee)
        bytes_printf(text, "    call %s\n", block->call->callee->name);
    else if (block->call)
        bytes_printf(text, "    return to site %u\n", block->call->site);
    bool forks = bir_branch_of(block) && block->last->opcode != BI_OP_JUMP;
    for (unsigned side = forks ? 2 : 1; side-- > 0;) {
        bytes_printf(text, "    %s ", side ? "if zero" : "then");
        if (block->successors[side])
            bytes_printf(text, "b%u\n", block->successors[side]->index);
        else
            bytes_printf(text, "end\n");
    }
}

void bir_print(struct bytes *text, const struct bir_function *function)
{
    bytes_printf(text, "%s %s\n", function->site_count ? "function" : "kernel", function->name);
    for (unsigned i = 0; i < BIR_PRELOAD_COUNT; i++) {
        if (function->preloads[i])
            bytes_printf(text, "    %%%u = r%u\n", function->preloads[i], BIR_FIRST_PRELOAD + i);
    }
    bir_for_each_block (block, function)
        print_block(text, function, block);
}
