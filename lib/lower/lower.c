// The passes that lead to docs/lowered-form.md, in order.
#include "lower/lowering.h"

// Reaching `unreachable` is undefined, so returning there is as good as anything.
static void return_instead_of_unreachable(struct lowering *lowering, LLVMValueRef function)
{
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    for_each_block (block, function) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        if (!LLVMIsAUnreachableInst(terminator))
            continue;
        build_before(lowering->builder, terminator);
        LLVMBuildRet(lowering->builder, LLVMGetTypeKind(result) == LLVMVoidTypeKind ? NULL : LLVMConstNull(result));
        LLVMInstructionEraseFromParent(terminator);
    }
}

// To the back ends poison is just some value, so once LLVM has stopped reasoning about it nothing need be frozen.
static void remove_freezes(struct lowering *lowering, LLVMValueRef function)
{
    (void)lowering;
    for_each_instruction_in_function (instruction, function) {
        if (LLVMIsAFreezeInst(instruction)) {
            LLVMValueRef value = LLVMGetOperand(instruction, 0);
            replace_instruction(instruction, LLVMIsUndef(value) ? LLVMConstNull(LLVMTypeOf(value)) : value);
        }
    }
}

static bool prepare_pointers(struct lowering *lowering, LLVMValueRef function)
{
    if (lowering->target->emits_machine_code && lowering->program->options.optimisation_level)
        RUN_PASSES(lowering, function, PASS_SIMPLIFYCFG, PASS_EARLY_CSE, PASS_LICM, PASS_LOOP_REDUCE);
    return RUN_OUR_PASS(lowering, function, expand_foreign_intrinsics) &&
           RUN_OUR_PASS(lowering, function, expand_memory_functions) &&
           RUN_OUR_PASS(lowering, function, split_aggregates);
}

static bool legalise(struct lowering *lowering, LLVMValueRef function)
{
    RUN_PASSES(lowering, function, PASS_LOWER_SWITCH);
    return RUN_OUR_PASS(lowering, function, split_aggregates) && RUN_OUR_PASS(lowering, function, expand_operations) &&
           RUN_OUR_PASS(lowering, function, split_vectors) && RUN_OUR_PASS(lowering, function, split_integers);
}

static bool finish_function(struct lowering *lowering, LLVMValueRef function)
{
    RUN_OUR_PASS(lowering, function, return_instead_of_unreachable);
    if (lowering->target->emits_machine_code && lowering->program->options.optimisation_level) {
        if (!legalise(lowering, function))
            return false;
        RUN_PASSES(lowering, function, PASS_EARLY_CSE, PASS_INSTCOMBINE, PASS_SIMPLIFYCFG, PASS_LICM);
    }
    if (!legalise(lowering, function))
        return false;
    RUN_PASSES(lowering, function, PASS_EARLY_CSE, PASS_ADCE, PASS_FIX_IRREDUCIBLE, PASS_LOOP_SIMPLIFY);
    return RUN_OUR_PASS(lowering, function, return_instead_of_unreachable) &&
           RUN_OUR_PASS(lowering, function, remove_freezes) && RUN_OUR_PASS(lowering, function, verify_lowered_form) &&
           RUN_OUR_PASS(lowering, function, record_uses);
}

static bool lower_functions(struct lowering *lowering)
{
    struct program *program = lowering->program;
    value_list functions = {0};
    if (!order_functions(program, program->arena, &functions))
        return false;
    remove_unreached_functions(program, program->arena, &functions);
    vector_for_each (function, &functions)
        if (!prepare_pointers(lowering, *function))
            return false;
    if (!lower_pointers(lowering))
        return false;
    functions = defined_functions(program->arena, program->module);
    vector_for_each (function, &functions)
        if (!finish_function(lowering, *function))
            return false;
    functions.count = 0;
    order_functions(program, program->arena, &functions);
    remove_unreached_functions(program, program->arena, &functions);
    return finish_pass(program, "lower");
}

bool lower(struct program *program)
{
    struct lowering lowering = begin_lowering(program);
    bool succeeded = lower_functions(&lowering);
    end_lowering(&lowering);
    return succeeded;
}
