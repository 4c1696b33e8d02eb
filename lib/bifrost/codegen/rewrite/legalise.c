// Makes every instruction fit a tuple of its own, by moving into registers the uniforms and literals that it cannot
// read directly. Selection and the rewrites never give an instruction more than three different values to read.
//
//     %2 = FMA u0, u1, u2      =>      %1 = MOV u0; %2 = FMA %1, u1, u2
#include "bifrost/bir/build.h"
#include "bifrost/codegen/passes.h"
#include "bifrost/codegen/rewrite/fau.h"

// Each holds a register while it is remembered, so this is a quarter of the smaller register file.
#define REMEMBERED_MOVES 8

struct legaliser {
    struct bir_builder builder;
    // The block's latest moves, for reuse. Older ones would hold registers for too long.
    struct bir_instr *moves[REMEMBERED_MOVES];
    unsigned move_count;
};

static struct bir_instr *remembered_move(const struct legaliser *l, struct bir_operand word)
{
    for (unsigned i = 0; i < l->move_count && i < REMEMBERED_MOVES; i++) {
        if (bir_same_word(l->moves[i]->sources[0], word))
            return l->moves[i];
    }
    return NULL;
}

static struct bir_operand in_register(struct legaliser *l, struct bir_operand word)
{
    struct bir_instr *move = remembered_move(l, word);
    if (!move) {
        move = bir_emit(&l->builder, BI_OP_MOV_I32, 0, BIR_SOURCES(bir_unmodified(word)), 1);
        l->moves[l->move_count++ % REMEMBERED_MOVES] = move;
    }
    return bir_value(move->results[0]);
}

static void move_to_register(struct legaliser *l, struct bir_instr *instr, struct bir_operand word)
{
    uint32_t value = in_register(l, word).index;
    BIR_FOR_EACH_ITEM (source, instr->sources, bir_port_source_count(instr)) {
        if (bir_same_word(*source, word)) {
            source->kind = BIR_VALUE;
            source->index = value;
        }
    }
}

// A message's last source may be a descriptor, which has to stay a literal, so the first is preferred.
static struct bir_operand word_to_move(const struct legaliser *l, const struct fau_use *use)
{
    bool second_is_at_hand = use->count > 1 && !use->must_embed && remembered_move(l, use->pair.words[1]);
    return use->pair.words[second_is_at_hand];
}

// Half the push buffer's pairs are left for the scheduler, which gains more from each.
static bool fits_alone(const struct bir_function *function, const struct fau_use *use)
{
    bool is_sparing =
        use->count < 2 || function->pairs.count < BI_MAX_PUSH_WORDS / 4 || fau_find_pair(function, use) >= 0;
    return fau_use_fits(use) && (!use->has_uniform || (is_sparing && fau_can_push(function, use)));
}

static void legalise(struct legaliser *l, struct bir_instr *instr)
{
    struct bir_function *function = l->builder.function;
    bir_for_each_staging_source (source, instr) {
        if (source->kind != BIR_VALUE)
            *source = instr->staging_count == 1 && !instr->result_count ? in_register(l, *source)
                                                                        : bir_move(&l->builder, *source);
    }
    bool needs_register = instr->opcode == BI_OP_CLPER_I32 || instr->opcode == BI_OP_CLPER_OLD_I32;
    if ((needs_register || bir_is_branch(instr)) && instr->sources[0].kind != BIR_VALUE)
        move_to_register(l, instr, instr->sources[0]);

    struct fau_use use = fau_use_of(instr, BI_ADD);
    if (use.count < 2)
        return;
    enum bi_unit unit = bir_runs_on(function->gpu, instr, BI_FMA) ? BI_FMA : BI_ADD;
    for (use = fau_use_of(instr, unit); !fits_alone(function, &use); use = fau_use_of(instr, unit))
        move_to_register(l, instr, word_to_move(l, &use));
    if (use.has_uniform)
        fau_reserve_push(function, &use);
}

static unsigned count_value_sources(const struct bir_instr *instr)
{
    unsigned count = 0;
    bir_for_each_value_source (source, instr)
        count++;
    return count;
}

// A branch's target leaves room in its tuple for one literal, which a comparison needs for its result. In a loop it
// pays to keep what is compared in a register.
static void free_port_for_branch(struct legaliser *l, struct bir_instr *test)
{
    const struct bir_block *block = l->builder.block;
    bool feeds_branch = block->loop && bir_branch_of(block) && test->result_count &&
                        bir_same_word(block->last->sources[0], bir_value(test->results[0]));
    if (!feeds_branch || !(test->modifiers & BI_COMPARE_MASK) || test->opcode == BI_OP_FCMP_F32)
        return;
    for (unsigned i = 0; i < 2; i++) {
        if (fau_supplies(test, BI_FMA, test->sources[i]) && count_value_sources(test) < 3 &&
            !bir_is_literal(test->sources[i], UINT32_MAX))
            move_to_register(l, test, test->sources[i]);
    }
}

void bir_legalise_operands(struct bir_function *function)
{
    bir_for_each_block (block, function) {
        struct legaliser l = {0};
        bir_for_each_instr (instr, block) {
            if (instr->call) // each of its operands gets a move of its own
                continue;
            l.builder = (struct bir_builder){function, block, instr, instr->line};
            free_port_for_branch(&l, instr);
            legalise(&l, instr);
        }
    }
}
