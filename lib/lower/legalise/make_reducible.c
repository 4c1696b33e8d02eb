// Gives every cycle one entry: all edges to a cycle's entries go to a new header, which switches on where they meant to
// go. Only the entries' phis need to move. (LLVM 22's fix-irreducible loses values when such cycles nest.)
//
//        br c, a, b                   br head
//     a: ...; br b          =>     head: to = phi(c ? 0 : 1, 1 from a, 0 from b);  switch to: a, b
//     b: ...; br d, a, out         a: ...; br head       b: ...; br d, head, out
#include "lower/lowering.h"

struct reducer {
    struct lowering *lowering;
    struct arena *arena;
    VECTOR(block_list) regions; // sets of blocks whose cycles have yet to be examined
};

static block_list predecessors(struct arena *arena, LLVMBasicBlockRef block)
{
    block_list found = {0};
    for_each_use (use, LLVMBasicBlockAsValue(block))
        vector_push(arena, &found, LLVMGetInstructionParent(LLVMGetUser(use)));
    return found;
}

static bool is_reducible(struct lowering *lowering, const block_list *order)
{
    struct map seen = {.arena = &lowering->scratch};
    bool reducible = true;
    vector_for_each (block, order) {
        map_put_number(&seen, *block, true);
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(*block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
            LLVMBasicBlockRef successor = LLVMGetSuccessor(terminator, i);
            reducible &= !map_get_number(&seen, successor) || bridge_dominates(lowering->runner, successor, *block);
        }
    }
    bridge_forget_analyses(lowering->runner);
    return reducible;
}

struct edge {
    LLVMBasicBlockRef from, through;
    unsigned entry;
};

typedef VECTOR(struct edge) edge_list;

static void redirect_edges(struct reducer *reducer, const block_list *entries, LLVMBasicBlockRef header,
                           edge_list *edges)
{
    for (unsigned entry = 0; entry < entries->count; entry++) {
        block_list sources = predecessors(reducer->arena, entries->items[entry]);
        vector_for_each (from, &sources) {
            LLVMValueRef terminator = LLVMGetBasicBlockTerminator(*from);
            unsigned side = 0;
            while (LLVMGetSuccessor(terminator, side) != entries->items[entry])
                side++;
            LLVMBasicBlockRef through = LLVMInsertBasicBlockInContext(reducer->lowering->context, header, "");
            LLVMSetSuccessor(terminator, side, through);
            LLVMPositionBuilderAtEnd(reducer->lowering->builder, through);
            LLVMBuildBr(reducer->lowering->builder, header);
            vector_push(reducer->arena, edges, (struct edge){*from, through, entry});
        }
    }
}

static void add_header(struct reducer *reducer, const block_list *entries)
{
    struct lowering *lowering = reducer->lowering;
    LLVMBuilderRef builder = lowering->builder;
    LLVMBasicBlockRef header = LLVMInsertBasicBlockInContext(lowering->context, entries->items[0], "");
    edge_list edges = {0};
    build_before(builder, LLVMGetBasicBlockTerminator(entries->items[0]));
    redirect_edges(reducer, entries, header, &edges);

    LLVMPositionBuilderAtEnd(builder, header);
    LLVMValueRef destination = LLVMBuildPhi(builder, lowering->i32, "");
    vector_for_each (edge, &edges)
        LLVMAddIncoming(destination, (LLVMValueRef[]){constant_i32(lowering, edge->entry)}, &edge->through, 1);
    for (unsigned entry = 0; entry < entries->count; entry++) {
        for (LLVMValueRef phi; LLVMIsAPHINode(phi = LLVMGetFirstInstruction(entries->items[entry]));) {
            LLVMValueRef moved = LLVMBuildPhi(builder, LLVMTypeOf(phi), "");
            vector_for_each (edge, &edges) {
                LLVMValueRef value =
                    edge->entry == entry ? incoming_from(phi, edge->from) : LLVMGetUndef(LLVMTypeOf(phi));
                LLVMAddIncoming(moved, &value, &edge->through, 1);
            }
            replace_instruction(phi, moved);
        }
    }
    LLVMValueRef dispatch = LLVMBuildSwitch(builder, destination, entries->items[0], entries->count);
    for (unsigned entry = 1; entry < entries->count; entry++)
        LLVMAddCase(dispatch, constant_i32(lowering, entry), entries->items[entry]);
}

// Takes from `unassigned` the blocks that reach `first`. When it is the earliest of them, they form one component.
static block_list take_component(struct arena *arena, struct map *unassigned, LLVMBasicBlockRef first)
{
    block_list component = {0};
    vector_push(arena, &component, first);
    map_put_number(unassigned, first, false);
    for (uint32_t i = 0; i < component.count; i++) {
        block_list sources = predecessors(arena, component.items[i]);
        vector_for_each (source, &sources) {
            if (map_get_number(unassigned, *source))
                vector_push(arena, &component, *source);
            map_put_number(unassigned, *source, false);
        }
    }
    return component;
}

static struct map set_of(struct arena *arena, const block_list *blocks)
{
    struct map set = {.arena = arena};
    vector_for_each (block, blocks)
        map_put_number(&set, *block, true);
    return set;
}

// What is left of a cycle without its header may hold further cycles.
static void reduce_component(struct reducer *reducer, const block_list *component)
{
    struct map members = set_of(reducer->arena, component);
    block_list entries = {0}, rest = {0};
    vector_for_each (block, component) {
        block_list sources = predecessors(reducer->arena, *block);
        bool is_entry = false;
        vector_for_each (source, &sources)
            is_entry |= !map_get_number(&members, *source);
        vector_push(reducer->arena, is_entry ? &entries : &rest, *block);
    }
    if (entries.count > 1)
        add_header(reducer, &entries);
    vector_push(reducer->arena, &reducer->regions, rest);
}

void make_reducible(struct lowering *lowering, LLVMValueRef function)
{
    struct reducer reducer = {.lowering = lowering, .arena = &lowering->scratch};
    block_list all = order_reachable_blocks(reducer.arena, function);
    if (is_reducible(lowering, &all))
        return;
    vector_push(reducer.arena, &reducer.regions, all);
    while (reducer.regions.count) {
        block_list region = vector_pop(&reducer.regions);
        struct map unassigned = set_of(reducer.arena, &region);
        block_list order = order_blocks(reducer.arena, region.items, region.count, &unassigned);
        VECTOR(block_list) cycles = {0};
        vector_for_each (block, &order) {
            block_list component = map_get_number(&unassigned, *block)
                                       ? take_component(reducer.arena, &unassigned, *block)
                                       : (block_list){0};
            if (component.count > 1)
                vector_push(reducer.arena, &cycles, component);
        }
        vector_for_each (cycle, &cycles)
            reduce_component(&reducer, cycle);
    }
    RUN_PASSES(lowering, function, PASS_LOWER_SWITCH);
}
