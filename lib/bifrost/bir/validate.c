// Checks BIR between passes, above all that every instruction is a form that is known to have run on hardware. The
// rules of tuples and clauses are checked on the packed code.
#include "bifrost/bir/liveness.h"

struct validator {
    struct bir_function *function;
    struct bir_live_set defined;
    bool is_ssa;
};

static bool can_define(struct validator *v, uint32_t value)
{
    if (!value || value >= v->function->value_count || (v->is_ssa && bir_is_live(&v->defined, value)))
        return false;
    bir_make_live(&v->defined, value);
    return true;
}

static const char *check_instr(struct validator *v, const struct bir_instr *instr)
{
    if (!instr->call &&
        bir_port_source_count(instr) + bir_is_branch(instr) != bi_operations[instr->opcode].source_count)
        return "wrong number of sources";
    if (!bir_is_message(instr) && (instr->staging_count || instr->result_count != bi_has_result(instr->opcode)))
        return "wrong number of results or staging sources";
    if (!instr->call && !bir_is_legal(v->function->gpu, instr))
        return "not a form that is known to work";
    if (bir_is_branch(instr) && instr->next)
        return "a branch does not end its block";
    bir_for_each_value_source (source, instr) {
        if (!source->index || source->index >= v->function->value_count)
            return "no such value";
    }
    bir_for_each_result (result, instr) {
        if (!can_define(v, *result))
            return "a result is defined twice, or is no value";
    }
    return NULL;
}

static const char *check_block(struct validator *v, struct bir_block *block)
{
    for (unsigned side = 0; side < 2; side++) {
        const struct bir_block *to = block->successors[side];
        uint32_t position = block->edge_positions[side];
        if (to && (position >= to->predecessors.count || to->predecessors.items[position] != block))
            return "a block is not among its successor's predecessors";
    }
    if (block->successors[1] && !bir_branch_of(block))
        return "a block forks without a branch";
    vector_for_each (phi, &block->phis) {
        if (!v->is_ssa || !can_define(v, phi->result))
            return "a phi is out of place";
    }
    bir_for_each_instr (instr, block) {
        const char *problem = check_instr(v, instr);
        if (problem) {
            struct bytes text = {.arena = v->function->arena};
            bytes_printf(&text, "%s: ", problem);
            bir_print_instr(&text, v->function, instr);
            return bytes_text(&text);
        }
    }
    return NULL;
}

const char *bir_validate(struct bir_function *function, bool is_ssa)
{
    struct validator v = {function, bir_new_live_set(function), is_ssa};
    bir_for_each_block (block, function) {
        const char *problem = check_block(&v, block);
        if (problem)
            return problem;
    }
    bir_compute_liveness(function);
    vector_for_each (value, &function->entry->live_in) {
        bool is_preloaded = false;
        for (unsigned i = 0; i < BIR_PRELOAD_COUNT; i++)
            is_preloaded |= function->preloads[i] == *value;
        if (!is_preloaded)
            return arena_printf(function->arena, "%%%u may be used before it is defined", *value);
    }
    return NULL;
}
