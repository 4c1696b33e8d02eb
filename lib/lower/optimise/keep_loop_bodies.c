// Keeps in a loop what the source wrote there, when it matters which work-items run it together.
//
// Code before a `break`, or before setting the flag that ends the loop, is to LLVM simply code after the loop, where
// all work-items have met again. That changes what a subgroup operation sees, and leaves a spin lock's holder waiting
// for the others. So each break gets a way back that is never taken, and the flag is hidden from the optimiser. Clang
// lays blocks out in source order, so a loop is the blocks from its header to its last branch back.
//
//     for (;;)                                for (;;)
//         if (c) { shuffle(x); break; }  =>       if (c) { shuffle(x); if (opaque(true)) break; }
#include "lower/calls/calls.h"

struct source_loop {
    uint32_t first, last; // positions of blocks
};

struct keeper {
    struct lowering *lowering;
    block_list blocks;
    struct map positions;
};

// A subgroup operation, or what a lock is made of. Barriers are convergent too, but every work-item reaches them.
static bool needs_convergence(LLVMValueRef instruction)
{
    if (LLVMIsAAtomicRMWInst(instruction))
        return LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpXchg;
    return LLVMIsAAtomicCmpXchgInst(instruction) ||
           (is_convergent(instruction) && called_intrinsic(instruction) != INTRINSIC_BARRIER &&
            called_intrinsic(instruction) != INTRINSIC_FENCE);
}

static bool leaves(const struct keeper *keeper, struct source_loop loop, LLVMValueRef terminator)
{
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
        if (map_get_number(&keeper->positions, LLVMGetSuccessor(terminator, i)) > loop.last)
            return true;
    return false;
}

static LLVMValueRef hide(struct lowering *lowering, LLVMValueRef value)
{
    return BUILD_INTRINSIC(lowering->builder, INTRINSIC_OPAQUE, LLVMTypeOf(value), value);
}

static void note_loads(struct map *variables, LLVMBasicBlockRef block)
{
    for_each_instruction (instruction, block)
        if (LLVMIsALoadInst(instruction))
            map_put_number(variables, accessed_pointer(instruction), true);
}

static void hide_flags(const struct keeper *keeper, struct source_loop loop)
{
    struct lowering *lowering = keeper->lowering;
    struct map is_tested = {.arena = &lowering->scratch};
    for (uint32_t i = loop.first; i <= loop.last; i++) {
        LLVMBasicBlockRef block = keeper->blocks.items[i];
        if (!leaves(keeper, loop, LLVMGetBasicBlockTerminator(block)))
            continue;
        note_loads(&is_tested, block);
        // With && or ||, the test is spread over the blocks that a phi joins.
        for_each_phi (phi, block)
            for (unsigned edge = 0; edge < LLVMCountIncoming(phi); edge++)
                note_loads(&is_tested, LLVMGetIncomingBlock(phi, edge));
    }
    for (uint32_t i = loop.first; i <= loop.last; i++) {
        for_each_instruction (store, keeper->blocks.items[i]) {
            LLVMValueRef value = LLVMIsAStoreInst(store) ? LLVMIsAConstantInt(LLVMGetOperand(store, 0)) : NULL;
            if (!value || scalar_bits(LLVMTypeOf(value)) > 32 || !map_get_number(&is_tested, accessed_pointer(store)))
                continue;
            build_before(lowering->builder, store);
            LLVMValueRef hidden = hide(lowering, LLVMBuildZExt(lowering->builder, value, lowering->i32, ""));
            LLVMSetOperand(store, 0, LLVMBuildTrunc(lowering->builder, hidden, LLVMTypeOf(value), ""));
        }
    }
}

static void tie_breaks(const struct keeper *keeper, struct source_loop loop)
{
    struct lowering *lowering = keeper->lowering;
    LLVMBasicBlockRef header = keeper->blocks.items[loop.first];
    for (uint32_t i = loop.first; i <= loop.last && !LLVMIsAPHINode(LLVMGetFirstInstruction(header)); i++) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(keeper->blocks.items[i]);
        if (LLVMGetNumSuccessors(branch) != 1 || !leaves(keeper, loop, branch) ||
            !bridge_dominates(lowering->runner, header, keeper->blocks.items[i]))
            continue;
        build_before(lowering->builder, branch);
        LLVMBuildCondBr(lowering->builder, hide(lowering, constant_of(lowering->i1, true)), LLVMGetSuccessor(branch, 0),
                        header);
        LLVMInstructionEraseFromParent(branch);
    }
}

// Returns whether `function` needs convergence. `convergent_functions` holds those of its callees that do.
static bool keep_in_function(struct lowering *lowering, LLVMValueRef function, const struct map *convergent_functions)
{
    struct arena *arena = &lowering->scratch;
    struct keeper keeper = {.lowering = lowering, .positions.arena = arena};
    VECTOR(uint32_t) convergent_before = {0}; // by position: how many earlier blocks need convergence
    vector_push(arena, &convergent_before, 0);
    for_each_block (block, function) {
        bool found = false;
        for_each_instruction (instruction, block) {
            LLVMValueRef callee = called_function(instruction);
            found |= callee && !LLVMIsDeclaration(callee) ? map_get_number(convergent_functions, callee) != 0
                                                          : needs_convergence(instruction);
        }
        map_put_number(&keeper.positions, block, keeper.blocks.count);
        vector_push(arena, &keeper.blocks, block);
        vector_push(arena, &convergent_before, vector_last(&convergent_before) + found);
    }
    if (!vector_last(&convergent_before))
        return false;
    // From the last header to the first, so that a break belongs to the innermost loop.
    for (uint32_t first = keeper.blocks.count; first-- > 0;) {
        struct source_loop loop = {first, 0};
        for_each_use (use, LLVMBasicBlockAsValue(keeper.blocks.items[first]))
            loop.last = MAX(loop.last, map_get_number(&keeper.positions, LLVMGetInstructionParent(LLVMGetUser(use))));
        if (loop.last <= first || convergent_before.items[loop.last + 1] == convergent_before.items[first])
            continue;
        hide_flags(&keeper, loop);
        tie_breaks(&keeper, loop);
    }
    bridge_forget_analyses(lowering->runner);
    return true;
}

bool keep_loop_bodies(struct program *program)
{
    struct lowering lowering = begin_lowering(program);
    struct map convergent_functions = {.arena = &lowering.scratch};
    value_list functions = {0};
    bool succeeded = order_functions(program, &lowering.scratch, &functions);
    vector_for_each (function, &functions)
        if (!is_library_function(*function) && keep_in_function(&lowering, *function, &convergent_functions))
            map_put_number(&convergent_functions, *function, true);
    end_lowering(&lowering);
    return succeeded;
}
