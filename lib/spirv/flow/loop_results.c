// Keeps a loop's results right on lavapipe 22.3, Debian 12's Vulkan driver.
//
// That driver runs a loop until its last lane leaves, and masks only the values that feed a phi. Any other value holds,
// after the loop, what the last iteration made of it, even in lanes that left earlier. So a value that outlives its
// loop and feeds no phi is made to: it is chosen over its own previous value, by a condition that is always true.
//
//     x = load(p)      =>      x = (id >> 24 & 256) == 0 ? load(p) : previous x
//
// That condition is one that lavapipe 22.3 cannot fold and RADV 25.0 can, so there it all costs nothing.
#include "spirv/emit/emitter.h"

static bool is_within(const struct loop *inner, const struct loop *outer)
{
    while (inner->depth > outer->depth)
        inner = inner->parent;
    return inner == outer;
}

static bool outlives_unmasked(const struct emitter *e, LLVMValueRef value, const struct node *node)
{
    bool outlives = false;
    for_each_use (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMBasicBlockRef block = LLVMGetInstructionParent(user);
        if (LLVMIsAPHINode(user) && LLVMCountIncoming(user) > 1) {
            // The next link of a chain is loaded while the last is still needed, so they do not share a register.
            if (block == node->loop->header->block && !LLVMIsACallInst(value))
                return false;
        } else if (block != node->block) {
            outlives |= !is_within(((struct node *)map_get(&e->flow.node_of_block, block))->loop, node->loop);
        }
    }
    return outlives;
}

uint32_t protect_loop_result(struct emitter *e, LLVMValueRef value, uint32_t id)
{
    const struct node *node = e->step->code;
    if (!node->loop->header || !e->options->hack_loop_results || !outlives_unmasked(e, value, node))
        return id;
    uint32_t type = type_of(e, value), previous = new_temporary(e, type);
    uint32_t top_byte = word_op(e, SpvOpShiftRightLogical, load_builtin(e, BUILTIN_LOCAL_ID, 0), 24);
    uint32_t always = OP(e, SpvOpIEqual, type_bool(e->module), word_op(e, SpvOpBitwiseAnd, top_byte, 256),
                         constant_word(e->module, 0));
    id = select_whole(e, type, lane_count(LLVMTypeOf(value)), always, id, OP(e, SpvOpLoad, type, previous));
    STATEMENT(e, SpvOpStore, previous, id);
    return id;
}
