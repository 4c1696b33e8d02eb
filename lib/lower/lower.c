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

// A select on booleans with a constant side is an `and` or `or` that stops poison. Otherwise gives null.
static LLVMValueRef as_logic(LLVMBuilderRef builder, LLVMValueRef select)
{
    LLVMValueRef condition = LLVMGetOperand(select, 0);
    for (unsigned side = 1; LLVMTypeOf(select) == LLVMTypeOf(condition) && side <= 2; side++) {
        LLVMValueRef fixed = LLVMGetOperand(select, side);
        if (!LLVMIsAConstantInt(fixed))
            continue;
        bool is_inverted = LLVMIsNull(fixed) == (side == 1);
        return LLVMBuildBinOp(builder, LLVMIsNull(fixed) ? LLVMAnd : LLVMOr,
                              is_inverted ? LLVMBuildNot(builder, condition, "") : condition,
                              LLVMGetOperand(select, 3 - side), "");
    }
    return NULL;
}

// What only restrains LLVM can go once its passes are over. To the back ends, poison is just some value.
static void drop_guards(struct lowering *lowering, LLVMValueRef function)
{
    for_each_instruction_in_function (instruction, function) {
        LLVMValueRef plain = NULL;
        if (LLVMIsAFreezeInst(instruction) || called_intrinsic(instruction) == INTRINSIC_OPAQUE) {
            plain = LLVMGetOperand(instruction, 0);
            plain = LLVMIsUndef(plain) ? LLVMConstNull(LLVMTypeOf(plain)) : plain;
        } else if (LLVMIsASelectInst(instruction)) {
            build_before(lowering->builder, instruction);
            plain = as_logic(lowering->builder, instruction);
        }
        if (plain)
            replace_instruction(instruction, plain);
    }
}

static bool is_tuned_here(const struct lowering *lowering)
{
    return lowering->target->emits_machine_code && lowering->program->options.optimisation_level;
}

static bool prepare_pointers(struct lowering *lowering, LLVMValueRef function)
{
    if (is_tuned_here(lowering) && prepare_loop_passes(lowering, function))
        RUN_PASSES(lowering, function, PASS_SIMPLIFYCFG, PASS_EARLY_CSE, PASS_LICM, PASS_LOOP_REDUCE);
    bridge_remove_unreachable_blocks(function);
    return RUN_OUR_PASS(lowering, function, expand_foreign_intrinsics) &&
           RUN_OUR_PASS(lowering, function, expand_memory_functions) &&
           RUN_OUR_PASS(lowering, function, split_aggregates) &&
           RUN_OUR_PASS(lowering, function, expand_constant_expressions);
}

// InstCombine takes quadratic time on the comparisons that a long switch becomes.
static bool should_keep_switches(const struct lowering *lowering, LLVMValueRef function)
{
    enum { LONG_SWITCH = 200 };
    bool has_long_switch = false;
    for_each_block (block, function) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        if (!LLVMIsASwitchInst(terminator))
            continue;
        if (!is_legal_integer(lowering->target, scalar_bits(LLVMTypeOf(LLVMGetOperand(terminator, 0)))))
            return false;
        has_long_switch |= LLVMGetNumSuccessors(terminator) > LONG_SWITCH;
    }
    return has_long_switch;
}

static bool legalise(struct lowering *lowering, LLVMValueRef function)
{
    bridge_remove_unreachable_blocks(function);
    return RUN_OUR_PASS(lowering, function, split_aggregates) &&
           RUN_OUR_PASS(lowering, function, expand_constant_expressions) &&
           RUN_OUR_PASS(lowering, function, expand_operations) && RUN_OUR_PASS(lowering, function, split_vectors) &&
           RUN_OUR_PASS(lowering, function, split_integers);
}

// Lowering exposes much to share and to hoist, and no driver will do it for us.
static bool tune_for_machine(struct lowering *lowering, LLVMValueRef function)
{
    if (!should_keep_switches(lowering, function))
        RUN_PASSES(lowering, function, PASS_LOWER_SWITCH);
    if (!legalise(lowering, function))
        return false;
    RUN_PASSES(lowering, function, PASS_EARLY_CSE, PASS_INSTCOMBINE, PASS_SIMPLIFYCFG);

    RUN_OUR_PASS(lowering, function, convert_ifs);
    bool has_loops = prepare_loop_passes(lowering, function);
    if (has_loops)
        RUN_PASSES(lowering, function, PASS_LICM, PASS_EARLY_CSE);
    RUN_OUR_PASS(lowering, function, rebuild_addresses);
    RUN_PASSES(lowering, function, PASS_DCE);
    if (has_loops)
        RUN_PASSES(lowering, function, PASS_LICM);
    RUN_OUR_PASS(lowering, function, hoist_common);
    return true;
}

static bool finish_function(struct lowering *lowering, LLVMValueRef function)
{
    bool is_tuned = is_tuned_here(lowering);
    RUN_OUR_PASS(lowering, function, return_instead_of_unreachable);
    if (is_tuned && !tune_for_machine(lowering, function))
        return false;
    RUN_PASSES(lowering, function, PASS_LOWER_SWITCH);
    if (!legalise(lowering, function))
        return false;
    RUN_PASSES(lowering, function, PASS_EARLY_CSE);
    RUN_OUR_PASS(lowering, function, form_dot_products);
    if (is_tuned)
        RUN_OUR_PASS(lowering, function, sink_displacements);
    RUN_OUR_PASS(lowering, function, make_reducible);
    RUN_PASSES(lowering, function, PASS_ADCE);
    bridge_remove_unreachable_blocks(function);
    RUN_PASSES(lowering, function, PASS_LOOP_SIMPLIFY);
    return RUN_OUR_PASS(lowering, function, return_instead_of_unreachable) &&
           RUN_OUR_PASS(lowering, function, drop_guards) && RUN_OUR_PASS(lowering, function, verify_lowered_form);
}

static bool lower_functions(struct lowering *lowering)
{
    struct program *program = lowering->program;
    value_list functions = {0};
    if (!order_functions(program, program->arena, &functions))
        return false;
    remove_unreached_functions(program, program->arena, &functions);
    if (!transform_in_turn(lowering, &functions, prepare_pointers) || !lower_pointers(lowering))
        return false;
    functions = defined_functions(program->arena, program->module);
    // Without tuning, there is too little to do to pay for handing it over.
    if (!(is_tuned_here(lowering) ? transform_in_parallel : transform_in_turn)(lowering, &functions, finish_function))
        return false;
    vector_for_each (function, &functions)
        RUN_OUR_PASS(lowering, *function, record_uses);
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
