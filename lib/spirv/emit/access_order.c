// Finds what may have happened to a kernel's buffers before each of its loads, by following its control flow.
#include "spirv/emit/memory.h"

#include "lower/lower.h"

// What lies on some path from the kernel's start.
enum history { IS_REACHED = 1, AFTER_WRITE = 2, AFTER_FENCE = 4 };

static bool is_private_to_group(struct emitter *e, uint32_t object)
{
    return storage_of(e, object) == SpvStorageClassWorkgroup || storage_of(e, object) == SpvStorageClassFunction;
}

static unsigned note_write(struct access_order *order, unsigned history)
{
    order->has_one_final_write &= !(history & AFTER_WRITE);
    return history | AFTER_WRITE;
}

static void note_load(struct emitter *e, struct access_order *order, uint32_t object, unsigned history)
{
    const struct kernel *kernel = e->function->kernel;
    uint32_t position = object - kernel->first_argument_object;
    if (position >= kernel->signature.argument_count)
        return;
    order->arguments[position].is_read_after_write |= history & AFTER_WRITE;
    order->arguments[position].is_read_after_fence |= history & AFTER_FENCE;
}

// Returns the history after `call`.
static unsigned follow_call(struct emitter *e, struct access_order *order, LLVMValueRef call, unsigned history)
{
    switch (map_get_number(&e->survey.intrinsic_of, LLVMGetCalledValue(call))) {
    case INTRINSIC_LOAD: note_load(e, order, constant_operand(call, 0), history); return history;
    case INTRINSIC_STORE:
        return is_private_to_group(e, constant_operand(call, 0)) ? history : note_write(order, history);
    case INTRINSIC_IMAGE_WRITE: return note_write(order, history);
    // All of a group's work-items reach the same barrier, so what they wrote before it lies on a path to it.
    case INTRINSIC_BARRIER:
        order->has_one_final_write = false;
        return history & AFTER_WRITE && constant_operand(call, 2) & FENCE_GLOBAL ? history | AFTER_FENCE : history;
    case INTRINSIC_FENCE: order->has_one_final_write = false; return history | AFTER_FENCE;
    case INTRINSIC_ATOMIC:
        order->has_one_final_write = false;
        return history | AFTER_WRITE | (constant_operand(call, 4) == ORDERING_RELAXED ? 0 : AFTER_FENCE);
    case INTRINSIC_NONE: order->is_known &= is_library_function(LLVMGetCalledValue(call)); return history;
    default: return history;
    }
}

struct access_order find_access_order(struct emitter *e)
{
    struct arena *arena = e->flow.arena;
    struct access_order order = {
        .is_known = true,
        .has_one_final_write = true,
        .arguments = arena_array(arena, struct argument_reads, e->function->kernel->signature.argument_count),
    };
    // A block is visited again whenever its history grows, which is at most three times.
    uint8_t *histories = arena_array(arena, uint8_t, e->flow.nodes.count + 1);
    VECTOR(struct node *) pending = {0};
    vector_push(arena, &pending, e->flow.nodes.items[0]);
    histories[1] = IS_REACHED;
    while (pending.count) {
        const struct node *node = vector_pop(&pending);
        unsigned history = histories[node->order];
        for_each_instruction (instruction, node->block)
            if (LLVMIsACallInst(instruction))
                history = follow_call(e, &order, instruction, history);
        for (const struct edge *edge = node->edges; edge < node->edges + node->edge_count; edge++) {
            if (history & ~histories[edge->to->order])
                vector_push(arena, &pending, edge->to);
            histories[edge->to->order] |= history;
        }
    }
    return order;
}
