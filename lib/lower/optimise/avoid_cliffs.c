// Keeps LLVM's passes from the things on which they would take quadratic time, or go wrong.
#include "lower/optimise/avoid_cliffs.h"

#include <assert.h>
#include <pthread.h>
#include <string.h>

// With fewer, the quadratic part is under a millisecond.
enum { MANY_USES = 128, MANY_BLOCKS = 2000 };

// Each search costs time for every access that it starts from. On the corpus's heaviest units these limits take up to a
// fifth off a compile. The first two cost at most one access; with the last, about 4% more loads are made and 3% fewer
// tuples.
static void set_limits(void)
{
    static const char *const limits[][2] = {
        {"licm-mssa-max-acc-promotion", "48"}, // accesses in a loop, all compared in pairs; LLVM has 250
        {"dse-memoryssa-scanlimit", "32"},     // earlier stores that a store may overwrite; 150
        {"memdep-block-number-limit", "50"},   // blocks that GVN searches for a load's value; 200
    };
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        bool exists = bridge_set_llvm_option(limits[i][0], limits[i][1]);
        assert(exists);
    }
}

void limit_llvm_searches(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_limits);
}

// LLVM reduces only innermost loops, but analyses the others first. Its search grows steeply with the accesses, and is
// quadratic in a long body. Past these sizes it saves the benchmark kernels nothing; at a third of them, 2%.
bool is_worth_reducing(const struct loop_summary *loop)
{
    enum { MOST_ACCESSES = 24, MOST_INSTRUCTIONS = 400 };
    unsigned accesses = 0, size = 0;
    for (unsigned i = 0; loop->is_innermost && i < loop->block_count; i++) {
        for_each_instruction (instruction, loop->blocks[i]) {
            accesses += accessed_pointer(instruction) != NULL;
            size++;
        }
    }
    return loop->is_innermost && accesses <= MOST_ACCESSES && size <= MOST_INSTRUCTIONS;
}

// InstCombine can read a copy of constant data from the original, if it sees that nothing is stored there.
static bool is_crowded_and_written(LLVMValueRef variable)
{
    unsigned uses = 0;
    bool is_written = false;
    for_each_use (use, variable) {
        LLVMValueRef user = LLVMGetUser(use);
        uses++;
        is_written |= LLVMIsAStoreInst(user) != NULL;
        if (LLVMIsAGetElementPtrInst(user))
            for_each_use (inner, user)
                is_written |= LLVMIsAStoreInst(LLVMGetUser(inner)) != NULL;
    }
    return uses > MANY_USES && is_written;
}

// InstCombine looks at all of a variable's uses again whenever it changes one. So they get a stand-in for its address,
// which alias analysis sees through.
static void hide_crowded_variables(struct lowering *lowering, LLVMValueRef function, LLVMValueRef *stand_in)
{
    static const char name[] = "llvm.launder.invariant.group";
    for_each_instruction (variable, LLVMGetEntryBasicBlock(function)) {
        if (!LLVMIsAAllocaInst(variable) || !is_crowded_and_written(variable))
            continue;
        LLVMTypeRef type = LLVMTypeOf(variable);
        *stand_in = LLVMGetIntrinsicDeclaration(lowering->module, LLVMLookupIntrinsicID(name, strlen(name)), &type, 1);
        build_before(lowering->builder, LLVMGetNextInstruction(variable));
        LLVMValueRef call =
            LLVMBuildCall2(lowering->builder, LLVMGlobalGetValueType(*stand_in), *stand_in, &variable, 1, "");
        LLVMReplaceAllUsesWith(variable, call);
        LLVMSetOperand(call, 0, variable);
    }
}

// InstCombine sinks whatever only a returning block reads into that block, from any distance. A sum over many guarded
// loads would keep them all live until the end. So for its run, the kernel returns from an empty block.
static LLVMBasicBlockRef detach_return(struct lowering *lowering, LLVMValueRef function)
{
    for_each_block (block, function) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        if (!LLVMIsAReturnInst(terminator) || operand_count(terminator) || block == LLVMGetEntryBasicBlock(function))
            continue;
        LLVMBasicBlockRef end = LLVMAppendBasicBlockInContext(lowering->context, function, "");
        build_before(lowering->builder, terminator);
        LLVMBuildBr(lowering->builder, end);
        LLVMInstructionRemoveFromParent(terminator);
        LLVMPositionBuilderAtEnd(lowering->builder, end);
        LLVMInsertIntoBuilder(lowering->builder, terminator);
        return end;
    }
    return NULL;
}

static void attach_return(struct lowering *lowering, LLVMBasicBlockRef end)
{
    LLVMValueRef branch = LLVMGetUser(LLVMGetFirstUse(LLVMBasicBlockAsValue(end)));
    assert(LLVMIsAReturnInst(LLVMGetFirstInstruction(end)));
    build_before(lowering->builder, branch);
    LLVMBuildRetVoid(lowering->builder);
    LLVMInstructionEraseFromParent(branch);
    LLVMDeleteBasicBlock(end);
}

static bool combine_instructions(struct lowering *lowering, LLVMValueRef function)
{
    LLVMValueRef stand_in = NULL;
    hide_crowded_variables(lowering, function, &stand_in);
    LLVMBasicBlockRef end = detach_return(lowering, function);
    if (end)
        bridge_forget_analyses(lowering->runner);
    bool has_changed = bridge_run_pass(lowering->runner, function, PASS_INSTCOMBINE);
    if (end || stand_in)
        bridge_forget_analyses(lowering->runner);
    if (end)
        attach_return(lowering, end);
    if (stand_in)
        for_each_use (use, stand_in)
            replace_instruction(LLVMGetUser(use), LLVMGetOperand(LLVMGetUser(use), 0));
    return has_changed;
}

bool run_llvm_pass(struct lowering *lowering, LLVMValueRef function, enum llvm_pass pass)
{
    if (pass == PASS_INSTCOMBINE)
        return combine_instructions(lowering, function);
    if (pass == PASS_INFER_ADDRESS_SPACES)
        freeze_nulls(lowering, function);
    // For each block that it adds, this pass would renumber all that follow in the dominator tree.
    if (pass == PASS_LOOP_SIMPLIFY && LLVMCountBasicBlocks(function) > MANY_BLOCKS)
        bridge_add_loop_entries_and_exits(lowering->runner, function);
    return bridge_run_pass(lowering->runner, function, pass);
}
