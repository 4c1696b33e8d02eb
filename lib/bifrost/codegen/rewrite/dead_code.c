// Removes what no store, atomic, barrier or branch depends on, unused cycles of phis included. Where a value has
// several definitions, they stay or go together.
//
//     loop: %1 = phi #0, %2; %2 = IADD %1, #1; STORE %5, @%6      =>      loop: STORE %5, @%6
#include "bifrost/codegen/passes.h"

struct definition {
    const struct bir_operand *sources;
    uint32_t source_count;
    uint32_t next; // of the same value; 0 ends the list
};

struct marker {
    struct arena scratch;
    VECTOR(struct definition) definitions;
    uint32_t *first_definition;
    bool *is_needed;
    bir_values unexplored;
};

static void add_definition(struct marker *m, uint32_t value, const struct bir_operand *sources, uint32_t count)
{
    vector_push(&m->scratch, &m->definitions, (struct definition){sources, count, m->first_definition[value]});
    m->first_definition[value] = m->definitions.count - 1;
}

static void need(struct marker *m, const struct bir_operand *sources, uint32_t count)
{
    BIR_FOR_EACH_ITEM (source, sources, count) {
        if (source->kind == BIR_VALUE && !m->is_needed[source->index]) {
            m->is_needed[source->index] = true;
            vector_push(&m->scratch, &m->unexplored, source->index);
        }
    }
}

static bool has_effect(const struct bir_instr *instr)
{
    return instr->writes || bir_is_branch(instr);
}

static void mark(struct marker *m, struct bir_function *function)
{
    bir_for_each_block (block, function) {
        vector_for_each (phi, &block->phis)
            add_definition(m, phi->result, phi->sources, block->predecessors.count);
        bir_for_each_instr (instr, block) {
            if (has_effect(instr))
                need(m, instr->sources, instr->source_count);
            bir_for_each_result (result, instr)
                add_definition(m, *result, instr->sources, instr->source_count);
        }
    }
    while (m->unexplored.count) {
        uint32_t value = vector_pop(&m->unexplored);
        for (uint32_t d = m->first_definition[value]; d; d = m->definitions.items[d].next)
            need(m, m->definitions.items[d].sources, m->definitions.items[d].source_count);
    }
}

static void sweep(const struct marker *m, struct bir_block *block)
{
    uint32_t kept = 0;
    vector_for_each (phi, &block->phis) {
        if (m->is_needed[phi->result])
            block->phis.items[kept++] = *phi;
    }
    block->phis.count = kept;
    bir_for_each_instr (instr, block) {
        bool is_needed = has_effect(instr);
        bir_for_each_result (result, instr)
            is_needed |= m->is_needed[*result];
        if (!is_needed)
            bir_remove(block, instr);
    }
}

void bir_remove_dead_code(struct bir_function *function)
{
    struct marker m = {0};
    m.first_definition = arena_array(&m.scratch, uint32_t, function->value_count);
    m.is_needed = arena_array(&m.scratch, bool, function->value_count);
    vector_reserve(&m.scratch, &m.definitions, function->value_count);
    m.definitions.count = 1;
    mark(&m, function);
    bir_for_each_block (block, function)
        sweep(&m, block);
    for (unsigned i = 0; i < BIR_PRELOAD_COUNT; i++) {
        if (!m.is_needed[function->preloads[i]])
            function->preloads[i] = 0;
    }
    arena_free(&m.scratch);
}
