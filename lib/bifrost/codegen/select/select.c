// Walks a kernel: its control flow, phis and constants. Blocks are laid out first, so definitions come before their
// uses and each branch knows which way it falls through.
#include "bifrost/codegen/select/select.h"

#include "bifrost/codegen/passes.h"
#include "lower/calls/calls.h"
#include "support/numbers.h"

#include <string.h>

#define MAX_INVERSION_DEPTH 8

unsigned isel_lane_bits(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return scalar_bits(type) == 1 ? 32 / lane_count(type) : scalar_bits(type);
}

static uint32_t scalar_constant(LLVMValueRef constant)
{
    if (LLVMIsUndef(constant))
        return 0;
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (is_float_type(type))
        constant = LLVMConstBitCast(constant, integers_like(type, scalar_bits(type)));
    return (uint32_t)LLVMConstIntGetSExtValue(constant);
}

static uint32_t constant_word(LLVMValueRef constant, unsigned word)
{
    unsigned bits = isel_lane_bits(constant), lanes = 32 / bits;
    uint32_t mask = UINT32_MAX >> (32 - bits), packed = 0;
    if (!is_vector_type(LLVMTypeOf(constant)))
        return scalar_constant(constant) & mask;
    for (unsigned lane = 0; lane < lanes; lane++)
        packed |= (scalar_constant(LLVMGetAggregateElement(constant, word * lanes + lane)) & mask) << lane * bits;
    return packed;
}

struct bir_operand isel_word(struct selector *s, LLVMValueRef value, unsigned word)
{
    const struct bir_operand *words = map_get(&s->words, value);
    return words ? words[word] : bir_literal(constant_word(value, word));
}

struct bir_operand isel_operand(struct selector *s, LLVMValueRef instruction, unsigned index)
{
    return isel_word(s, LLVMGetOperand(instruction, index), 0);
}

bool isel_define_words(struct selector *s, LLVMValueRef value, const struct bir_operand *words, unsigned count)
{
    map_put(&s->words, value, arena_copy(s->words.arena, words, count * sizeof *words));
    return true;
}

bool isel_define(struct selector *s, LLVMValueRef value, struct bir_operand word)
{
    return isel_define_words(s, value, &word, 1);
}

bool isel_define_results(struct selector *s, LLVMValueRef value, const struct bir_instr *message)
{
    struct bir_operand words[BIR_MAX_STAGING];
    for (unsigned i = 0; i < message->result_count; i++)
        words[i] = bir_value(message->results[i]);
    return isel_define_words(s, value, words, message->result_count);
}

typedef VECTOR(LLVMBasicBlockRef) source_blocks;

static struct bir_block *reach_block(struct selector *s, LLVMBasicBlockRef source, source_blocks *unexplored)
{
    struct bir_block *block = map_get(&s->blocks, source);
    if (block)
        return block;
    block = arena_new(s->function->arena, struct bir_block);
    block->index = s->function->block_count++;
    block->only_branches = LLVMGetFirstInstruction(source) == LLVMGetBasicBlockTerminator(source);
    map_put(&s->blocks, source, block);
    map_put(&s->blocks, block, source);
    vector_push(s->function->arena, unexplored, source);
    return block;
}

static void build_graph(struct selector *s, LLVMValueRef function)
{
    source_blocks unexplored = {0};
    s->function->entry = reach_block(s, LLVMGetEntryBasicBlock(function), &unexplored);
    while (unexplored.count) {
        LLVMBasicBlockRef source = vector_pop(&unexplored);
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(source);
        for (unsigned side = 0; side < LLVMGetNumSuccessors(branch); side++) {
            LLVMBasicBlockRef successor = LLVMGetSuccessor(branch, side);
            if (!side || successor != LLVMGetSuccessor(branch, 0))
                bir_add_edge(s->function, map_get(&s->blocks, source), side, reach_block(s, successor, &unexplored));
        }
    }
}

// By De Morgan's laws, down to comparisons, which the rewrites can invert for nothing.
static struct bir_operand inverted(struct selector *s, LLVMValueRef condition, unsigned depth)
{
    LLVMOpcode opcode = LLVMIsAInstruction(condition) ? LLVMGetInstructionOpcode(condition) : LLVMRet;
    bool is_logical_and = opcode == LLVMSelect && LLVMIsNull(LLVMGetOperand(condition, 2));
    bool is_logical_or = opcode == LLVMSelect && LLVMGetOperand(condition, 1) == constant_of(LLVMTypeOf(condition), 1);
    if ((opcode != LLVMAnd && opcode != LLVMOr && !is_logical_and && !is_logical_or) || depth == MAX_INVERSION_DEPTH ||
        !has_one_use(condition) || map_get(&s->blocks, LLVMGetInstructionParent(condition)) != s->builder->block)
        return bir_not(s->builder, isel_word(s, condition, 0));
    struct bir_operand a = inverted(s, LLVMGetOperand(condition, 0), depth + 1);
    struct bir_operand b = inverted(s, LLVMGetOperand(condition, is_logical_or ? 2 : 1), depth + 1);
    return opcode == LLVMAnd || is_logical_and ? bir_or(s->builder, a, b) : bir_and(s->builder, a, b);
}

// The one proven branch is taken if a word's low half is zero, so the condition is inverted when its true side is the
// one to jump to.
static void select_branch(struct selector *s, struct bir_block *block, LLVMValueRef branch)
{
    struct bir_block *if_true = block->successors[0], *if_false = block->successors[1];
    if (!if_false)
        return;
    struct bir_operand condition = isel_word(s, LLVMGetCondition(branch), 0);
    if (if_true != block->next && (if_false == block->next || if_true->index <= block->index)) {
        condition = inverted(s, LLVMGetCondition(branch), 0);
        bir_swap_successors(block);
    }
    bir_emit(s->builder, BI_OP_BRANCHZ_I16, BI_EQ, BIR_SOURCES(bir_swizzled(condition, BI_H0)), 0);
}

static uint32_t file_number(struct selector *s, const char *name)
{
    uint32_t file = 0;
    while (file < s->binary->files.count && strcmp(s->binary->files.items[file], name) != 0)
        file++;
    if (file == s->binary->files.count)
        vector_push(s->program->arena, &s->binary->files, name);
    return file;
}

// An instruction without a line counts towards the one before.
static void follow_source_line(struct selector *s, LLVMValueRef instruction)
{
    if (!LLVMGetDebugLocLine(instruction))
        return;
    struct location location = source_location(s->program, instruction);
    struct bi_line line = {.file = file_number(s, location.file), .line = location.line};
    if (memcmp(&line, &vector_last(&s->function->lines), sizeof line) != 0)
        vector_push(s->function->arena, &s->function->lines, line);
    s->builder->line = s->function->lines.count - 1;
}

static bool select_instruction(struct selector *s, LLVMValueRef instruction)
{
    struct bir_block *block = s->builder->block;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMPHI: {
        struct bir_phi phi = {bir_new_value(s->function),
                              arena_array(s->function->arena, struct bir_operand, block->predecessors.count)};
        vector_push(s->function->arena, &block->phis, phi);
        return isel_define(s, instruction, bir_value(phi.result));
    }
    case LLVMBr: select_branch(s, block, instruction); return true;
    case LLVMRet: select_return(s, instruction); return true;
    default: break;
    }
    enum intrinsic intrinsic = called_intrinsic(instruction);
    return select_function_call(s, instruction) || select_vector(s, instruction) ||
           select_integer(s, instruction, intrinsic) || select_float(s, instruction, intrinsic) ||
           select_memory(s, instruction, intrinsic) || select_launch(s, instruction, intrinsic) ||
           select_native(s, instruction, intrinsic) || select_image(s, instruction, intrinsic) ||
           report_unsupported(s->program, instruction, "internal error: Bifrost has no instruction for this operation");
}

static void fill_phis(struct selector *s, const struct bir_block *block)
{
    struct bir_phi *phi = block->phis.items;
    for_each_phi (source, map_get(&s->blocks, block)) {
        for (unsigned i = 0; i < LLVMCountIncoming(source); i++) {
            const struct bir_block *from = map_get(&s->blocks, LLVMGetIncomingBlock(source, i));
            if (from)
                phi->sources[from->edge_positions[from->successors[0] != block]] =
                    isel_word(s, LLVMGetIncomingValue(source, i), 0);
        }
        phi++;
    }
}

// Accesses complete in the order they are issued, so all that a fence asks is that they keep their order.
static void order_shared_accesses(struct bir_function *function)
{
    bir_for_each_block (block, function) {
        bir_for_each_instr (instr, block) {
            if ((instr->reads | instr->writes) & (BIR_GLOBAL | BIR_LOCAL))
                instr->writes |= BIR_GLOBAL | BIR_LOCAL;
        }
    }
}

// It starts with the uniforms and lines of the function before, since all of a kernel's share those tables.
static struct bir_function *select_function(struct selector *s, LLVMValueRef source)
{
    const struct bir_function *previous = s->function;
    struct bir_function *function = s->builder->function = s->function =
        arena_new(previous->arena, struct bir_function);
    *function = (struct bir_function){.arena = previous->arena,
                                      .gpu = s->binary->gpu,
                                      .name = value_name(source),
                                      .location = s->kernel->signature.location,
                                      .value_count = 1,
                                      .uniforms = previous->uniforms,
                                      .lines = previous->lines,
                                      .private_size = s->kernel->private_size,
                                      .position = s->functions.count};
    map_put(&s->functions, source, function);
    build_graph(s, source);
    if (!lay_out_blocks(function)) {
        report_unsupported(s->program, s->kernel->function, "internal error: the control flow is not reducible");
        return NULL;
    }
    select_parameters(s, source);
    bir_for_each_block (block, function) {
        s->builder->block = block;
        for_each_instruction (instruction, map_get(&s->blocks, block)) {
            if (s->options->line_tables)
                follow_source_line(s, instruction);
            if (!select_instruction(s, instruction) || s->program->diagnostics->error_count)
                return NULL;
        }
    }
    bir_for_each_block (block, function)
        fill_phis(s, block);
    return function;
}

bir_functions select_kernel(struct selector *s, struct arena *arena)
{
    s->words.arena = s->blocks.arena = s->functions.arena = s->sites_taken.arena = arena;
    s->argument_copies = arena_array(arena, uint32_t, s->kernel->signature.argument_count);
    s->builder = arena_new(arena, struct bir_builder);
    s->function = arena_copy(arena, &(struct bir_function){.arena = arena}, sizeof(struct bir_function));
    vector_push(arena, &s->function->lines, (struct bi_line){0});
    bir_functions functions = {0};
    for (value_list sources = order_own_functions(s->program, arena, s->kernel->function); sources.count;) {
        vector_push(arena, &functions, select_function(s, vector_pop(&sources)));
        if (!vector_last(&functions))
            return (bir_functions){0};
    }
    vector_for_each (function, &functions) {
        (*function)->uniforms = s->function->uniforms;
        (*function)->lines = s->function->lines;
        // The hardware's mode would flush halves too, which the option does not allow.
        (*function)->flushes_subnormals = s->options->flush_subnormals && !s->uses_half;
        if (s->has_fence)
            order_shared_accesses(*function);
    }
    // A fetch names sampler 0, which must exist.
    if (s->output->textures.count && !s->output->samplers.count)
        vector_push(s->program->arena, &s->output->samplers,
                    (struct bi_sampler){BI_NO_ARGUMENT, SAMPLER_CLAMP_TO_EDGE | SAMPLER_NEAREST});
    return functions;
}
