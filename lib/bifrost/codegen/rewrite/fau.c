// Counts what a tuple reads through the FAU port, and shares out the push buffer.
#include "bifrost/codegen/rewrite/fau.h"

bool fau_supplies(const struct bir_instr *instr, enum bi_unit unit, struct bir_operand source)
{
    if (source.kind == BIR_LITERAL)
        return source.index || unit == BI_ADD || bir_fills_tuple(instr);
    return source.kind == BIR_UNIFORM || source.kind == BIR_SPECIAL;
}

static void add_word(struct fau_use *use, struct bir_operand word)
{
    for (unsigned i = 0; i < use->count && i < 2; i++) {
        if (bir_same_word(use->pair.words[i], word))
            return;
    }
    if (use->count < 2)
        use->pair.words[use->count] = bir_unmodified(word);
    use->count += use->count < 3;
    use->has_uniform |= word.kind == BIR_UNIFORM;
    use->has_special |= word.kind == BIR_SPECIAL;
}

struct fau_use fau_use_of(const struct bir_instr *instr, enum bi_unit unit)
{
    // A texture's descriptor decides how many staging registers it has, so it must be plain to see.
    struct fau_use use = {.must_embed = bir_is_branch(instr) || instr->opcode == BI_OP_TEXC,
                          .has_target = bir_is_branch(instr)};
    BIR_FOR_EACH_ITEM (source, instr->sources, bir_port_source_count(instr)) {
        if (fau_supplies(instr, unit, *source))
            add_word(&use, *source);
    }
    if (instr->opcode == BI_OP_SEG_ADD)
        add_word(&use, bir_literal(0));
    return use;
}

void fau_use_add(struct fau_use *use, const struct fau_use *other)
{
    for (unsigned i = 0; i < other->count && i < 2; i++)
        add_word(use, other->pair.words[i]);
    if (other->count > 2)
        use->count = other->count;
    use->must_embed |= other->must_embed;
    use->has_target |= other->has_target;
}

bool fau_use_fits(const struct fau_use *use)
{
    return use->count + use->has_target + use->has_special <= 2 && !(use->has_uniform && use->must_embed);
}

static bool pair_has(const struct bir_pair *pair, struct bir_operand word)
{
    return bir_same_word(pair->words[0], word) || bir_same_word(pair->words[1], word);
}

int fau_find_pair(const struct bir_function *function, const struct fau_use *use)
{
    vector_for_each (pair, &function->pairs) {
        if (pair_has(pair, use->pair.words[0]) && pair_has(pair, use->pair.words[use->count - 1]))
            return (int)(pair - function->pairs.items);
    }
    return -1;
}

static bool is_lone_uniform(const struct fau_use *use)
{
    return use->count == 1 && use->has_uniform;
}

bool fau_can_push(const struct bir_function *function, const struct fau_use *use)
{
    if (use->must_embed || use->has_special)
        return false;
    uint32_t taken = function->pairs.count + (function->uniforms.count + 1) / 2;
    return is_lone_uniform(use) || taken < BI_MAX_PUSH_WORDS / 2 || fau_find_pair(function, use) >= 0;
}

void fau_reserve_push(struct bir_function *function, const struct fau_use *use)
{
    if (!is_lone_uniform(use) && fau_find_pair(function, use) < 0)
        vector_push(function->arena, &function->pairs, use->pair);
}
