// A phi stays an OpPhi when each of its edges leads straight to its block. Otherwise it becomes a variable that the
// edges store to; no other block runs between an edge and its target, so the value is still there.
#include "spirv/emit/emitter.h"

struct phi {
    uint32_t variable;
    word_vector incoming; // pairs of value and label
    uint32_t start;       // in SECTION_BODY, once it is written
};

struct move {
    struct phi *phi;
    LLVMValueRef value;
};

static void prepare_phi(struct emitter *e, struct node *node, LLVMValueRef instruction)
{
    struct phi *phi = arena_new(e->flow.arena, struct phi);
    map_put(&e->phis, instruction, phi);
    if (node->is_entered_indirectly)
        phi->variable = new_temporary(e, type_of(e, instruction));
    for (unsigned i = 0; i < LLVMCountIncoming(instruction); i++) {
        struct node *from = map_get(&e->flow.node_of_block, LLVMGetIncomingBlock(instruction, i));
        struct edge *edge = &from->edges[from->edges[0].to != node];
        // A branch with the same target twice is one edge.
        if (!edge->moves.count || vector_last(&edge->moves).phi != phi)
            vector_push(e->flow.arena, &edge->moves, (struct move){phi, LLVMGetIncomingValue(instruction, i)});
    }
}

void prepare_phis(struct emitter *e)
{
    vector_for_each (node, &e->flow.nodes)
        for (LLVMValueRef phi = LLVMGetFirstInstruction((*node)->block); LLVMIsAPHINode(phi);
             phi = LLVMGetNextInstruction(phi))
            prepare_phi(e, *node, phi);
}

uint32_t emit_phi(struct emitter *e, LLVMValueRef instruction)
{
    struct phi *phi = map_get(&e->phis, instruction);
    if (phi->variable)
        return OP(e, SpvOpLoad, type_of(e, instruction), phi->variable);
    // Leave room for the back edge.
    while (phi->incoming.count < 2 * e->step->code->predecessors.count)
        vector_push(e->flow.arena, &phi->incoming, 0);
    phi->start = e->module->sections[SECTION_BODY].count;
    return add_value(e->module, SECTION_BODY, SpvOpPhi, type_of(e, instruction), phi->incoming.items,
                     phi->incoming.count);
}

void emit_moves(struct emitter *e, const struct edge *edge)
{
    vector_for_each (move, &edge->moves) {
        struct phi *phi = move->phi;
        uint32_t value = value_id(e, move->value);
        if (phi->variable) {
            STATEMENT(e, SpvOpStore, phi->variable, value);
        } else if (is_back_edge(edge)) {
            uint32_t *last_pair = &e->module->sections[SECTION_BODY].items[phi->start + 1 + phi->incoming.count];
            last_pair[0] = value;
            last_pair[1] = edge->to->loop->repeat->label;
        } else {
            vector_push(e->flow.arena, &phi->incoming, value);
            vector_push(e->flow.arena, &phi->incoming, e->step->label);
        }
    }
}
