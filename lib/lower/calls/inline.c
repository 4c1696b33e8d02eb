// Inlines every call that policy.c does not keep, and leaves those that stay with no hidden copies to make.
//
//     f(byval s)   kept         becomes      copy = s;  f(&copy)
//
// Callees come first. A function with several callers is flattened and simplified once, so that the work is not
// repeated in each copy, and so that its callers see its true size. One that is called once is copied only once, into
// the first caller up the chain that has several itself.
#include "lower/calls/calls.h"
#include "lower/limits.h"
#include "lower/pass_table.h"

#include <string.h>

// On a call that stays if its kernel outgrows inlining. Copies of the call inherit it.
#define WORTH_CALLING "acl.worth_calling"

// Constant arguments often remove most of a callee, so a count from before simplifying gets this much slack.
enum { UNSIMPLIFIED_SLACK = 64 };

struct function_facts {
    struct callee_facts of_body;
    uint64_t least_size; // with only those callees inlined that must be
    bool always_stays, is_flat;
};

struct inliner {
    struct lowering *lowering;
    struct arena arena;
    struct map facts;
    value_list calls;
    uint64_t module_size;
    bool weighs_calls;   // some kernel may outgrow inlining
    bool inlines_marked; // the function being flattened is a kernel that does not
};

static struct function_facts *facts_of_callee(struct inliner *inliner, LLVMValueRef instruction)
{
    LLVMValueRef callee = called_function(instruction);
    return callee ? map_get(&inliner->facts, callee) : NULL;
}

static bool is_marked(LLVMValueRef call)
{
    return LLVMGetCallSiteStringAttribute(call, LLVMAttributeFunctionIndex, WORTH_CALLING, strlen(WORTH_CALLING));
}

// lower-printf must be able to trace a format or string to its literal.
static bool prints_unknown_string(LLVMValueRef instruction)
{
    for (unsigned i = 0; calls_function_named(instruction, "printf") && i < operand_count(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (is_pointer_type(LLVMTypeOf(operand)) && !LLVMIsConstant(operand))
            return true;
    }
    return false;
}

static void note_instruction(struct callee_facts *facts, LLVMValueRef instruction)
{
    enum intrinsic intrinsic = called_intrinsic(instruction);
    bool synchronises = LLVMIsAtomic(instruction) || intrinsic == INTRINSIC_BARRIER || intrinsic == INTRINSIC_FENCE;
    facts->synchronises |= synchronises;
    facts->needs_kernel |= synchronises || (intrinsic && !intrinsic_is_arithmetic(intrinsic));
    // Work-items that come from different calls must not meet at one of these.
    facts->needs_caller |= intrinsic == INTRINSIC_BARRIER || intrinsic == INTRINSIC_SUBGROUP_SHUFFLE ||
                           intrinsic == INTRINSIC_SUBGROUP_BALLOT || intrinsic == INTRINSIC_SUBGROUP_COMBINE ||
                           (!intrinsic && LLVMIsACallInst(instruction) && prints_unknown_string(instruction));
    LLVMValueRef pointer = accessed_pointer(instruction);
    if (pointer) {
        unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
        facts->needs_kernel |= space == ADDRESS_GLOBAL || space == ADDRESS_LOCAL;
    }
}

// Its callees' facts must be known.
static void gather_facts(struct inliner *inliner, LLVMValueRef function, struct function_facts *known)
{
    struct callee_facts facts = {.call_count = known->of_body.call_count};
    known->least_size = 0;
    for_each_instruction_in_function (instruction, function) {
        const struct function_facts *callee = facts_of_callee(inliner, instruction);
        bool is_copied = callee && !callee->always_stays;
        facts.size = MIN(facts.size + (is_copied && !is_marked(instruction) ? callee->of_body.size : 1), UINT32_MAX);
        facts.full_size = MIN(facts.full_size + (is_copied ? callee->of_body.full_size : 1), UINT32_MAX);
        bool is_forced = callee && must_be_inlined(called_function(instruction), &callee->of_body);
        known->least_size = MIN(known->least_size + (is_forced ? callee->least_size : 1), UINT32_MAX);
        if (callee) {
            facts.synchronises |= callee->of_body.synchronises;
            facts.needs_kernel |= callee->of_body.needs_kernel;
            facts.needs_caller |= callee->of_body.needs_caller;
        } else {
            note_instruction(&facts, instruction);
        }
    }
    known->of_body = facts;
    known->always_stays = always_stays(inliner->lowering->target, function, &facts);
}

static void mark_calls(struct inliner *inliner, LLVMValueRef function)
{
    struct lowering *lowering = inliner->lowering;
    for_each_instruction_in_function (call, function) {
        const struct function_facts *callee = facts_of_callee(inliner, call);
        if (callee && !calls_own_body(call) &&
            is_worth_calling(lowering->program, called_function(call), &callee->of_body,
                             bridge_loop_depth(lowering->runner, LLVMGetInstructionParent(call))))
            LLVMAddCallSiteAttribute(
                call, LLVMAttributeFunctionIndex,
                LLVMCreateStringAttribute(lowering->context, WORTH_CALLING, strlen(WORTH_CALLING), "", 0));
    }
    bridge_forget_analyses(lowering->runner);
}

// To LLVM, no call can touch what a restrict pointer reaches, yet other work-items may write it before a barrier.
static void forget_restrict(LLVMValueRef function)
{
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        LLVMRemoveEnumAttributeAtIndex(function, i + 1, attribute_kind("noalias"));
}

static void remove_parameter_attribute(LLVMValueRef call, unsigned index, const char *name)
{
    LLVMRemoveCallSiteEnumAttribute(call, index + 1, attribute_kind(name));
    LLVMRemoveEnumAttributeAtIndex(called_function(call), index + 1, attribute_kind(name));
}

// A kernel hands its own copy of a struct to the function that holds its body, which need not copy it again. Other
// callers keep their copies, which their own calls ask for.
static void pass_structs_on(LLVMValueRef call)
{
    for (unsigned i = 0; i < operand_count(call); i++)
        if (LLVMIsAArgument(LLVMGetOperand(call, i)))
            remove_parameter_attribute(call, i, "byval");
}

static bool matches_callee(LLVMValueRef call)
{
    return LLVMGetCalledFunctionType(call) == LLVMGlobalGetValueType(called_function(call));
}

static void queue_call(void *context, LLVMValueRef call)
{
    struct inliner *inliner = context;
    const struct function_facts *callee = facts_of_callee(inliner, call);
    if (!callee)
        return;
    bool stays = callee->always_stays || (!inliner->inlines_marked && is_marked(call));
    if (!stays || !matches_callee(call) || calls_own_body(call)) {
        vector_push(&inliner->arena, &inliner->calls, call);
        return;
    }
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(called_function(call)));
    if (!callee->of_body.synchronises) {
        LLVMRemoveCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex, attribute_kind("convergent"));
        if (!is_library_function(called_function(call)))
            LLVMRemoveEnumAttributeAtIndex(called_function(call), LLVMAttributeFunctionIndex,
                                           attribute_kind("convergent"));
    }
}

static bool check_size(struct inliner *inliner, LLVMValueRef function, uint64_t size)
{
    struct program *program = inliner->lowering->program;
    inliner->module_size += size;
    if (size > MOST_KERNEL_INSTRUCTIONS)
        return report_past_limit(program, function, "'%s' is past the limit of %d instructions after inlining",
                                 source_name(function), MOST_KERNEL_INSTRUCTIONS);
    if (inliner->module_size > MOST_MODULE_INSTRUCTIONS)
        return report_unsupported(program, function, "the module is past the limit of %d instructions after inlining",
                                  MOST_MODULE_INSTRUCTIONS);
    return true;
}

// Inlining splits a block at the call and moves the rest, so the last call goes first.
static bool flatten(struct inliner *inliner, LLVMValueRef function, struct function_facts *facts)
{
    struct program *program = inliner->lowering->program;
    gather_facts(inliner, function, facts);
    facts->is_flat = true;
    inliner->inlines_marked = is_kernel(function) && !outgrows_inlining(program, &facts->of_body);
    if (!check_size(inliner, function, inliner->inlines_marked ? facts->of_body.full_size : facts->of_body.size))
        return false;
    for_each_instruction_in_function (instruction, function)
        queue_call(inliner, instruction);
    vector_for_each (call, &inliner->calls)
        if (calls_own_body(*call))
            pass_structs_on(*call);
    while (inliner->calls.count) {
        LLVMValueRef call = vector_pop(&inliner->calls), callee = called_function(call);
        if (!matches_callee(call) || !bridge_inline_call(call, queue_call, inliner))
            return report_unsupported(program, call, "this call does not match the definition of '%s'",
                                      source_name(callee));
    }
    return true;
}

// Loops that the source asks to have unrolled would otherwise be unrolled in each copy. A target that has much to do
// before unrolling is better off with the short loops, and leaves FULL_UNROLL out of this pass's row.
static void unroll_for_all_callers(struct lowering *lowering, LLVMValueRef function)
{
    if (!lowering->program->options.optimisation_level || !may_run_llvm_pass(lowering, PASS_FULL_UNROLL))
        return;
    bool has_pragmas = false;
    for_each_block (block, function)
        has_pragmas |= find_loop_hint(block, "llvm.loop.unroll.enable") != NULL;
    if (has_pragmas)
        budget_loops(lowering, function);
    if (has_pragmas && lowering->optimises_loops && RUN_PASSES(lowering, function, PASS_FULL_UNROLL))
        RUN_PASSES(lowering, function, PASS_SIMPLIFYCFG, PASS_SROA, PASS_EARLY_CSE);
}

// Constant arguments then show, and prune each copy of a callee as it is made. EarlyCSE follows once all is inlined,
// and finds more for the branches merged here, so it runs now only if sizes must be true.
static void simplify_caller(struct inliner *inliner, LLVMValueRef function)
{
    if (inliner->weighs_calls)
        RUN_PASSES(inliner->lowering, function, PASS_SROA, PASS_EARLY_CSE, PASS_SIMPLIFYCFG);
    else
        RUN_PASSES(inliner->lowering, function, PASS_SROA, PASS_SIMPLIFYCFG);
}

static bool prepare(struct inliner *inliner, LLVMValueRef function)
{
    struct function_facts *facts = map_get(&inliner->facts, function);
    if (facts->of_body.synchronises)
        forget_restrict(function);
    if (is_library_function(function))
        return !facts->always_stays || flatten(inliner, function, facts);
    if (inliner->weighs_calls)
        mark_calls(inliner, function);
    if (is_kernel(function)) {
        simplify_caller(inliner, function);
        return flatten(inliner, function, facts);
    }
    if (facts->of_body.call_count == 1) {
        simplify_caller(inliner, function);
    } else {
        if (!flatten(inliner, function, facts))
            return false;
        RUN_PASSES(inliner->lowering, function, PASS_SROA, PASS_EARLY_CSE, PASS_SIMPLIFYCFG);
        if (!inliner->weighs_calls)
            unroll_for_all_callers(inliner->lowering, function);
    }
    gather_facts(inliner, function, facts);
    return true;
}

// The callee may change a struct that it was given by value.
static void copy_structs(struct lowering *lowering, LLVMValueRef call)
{
    for (unsigned i = 0; i < operand_count(call); i++) {
        // Nothing may conclude that the callee can be handed a kernel's argument in place of a private copy.
        remove_parameter_attribute(call, i, "captures");
        LLVMAttributeRef by_value = LLVMGetCallSiteEnumAttribute(call, i + 1, attribute_kind("byval"));
        if (!by_value)
            continue;
        LLVMTypeRef type = LLVMGetTypeAttributeValue(by_value);
        unsigned alignment = argument_alignment(call, i);
        build_before(lowering->builder, first_in_function(LLVMGetBasicBlockParent(LLVMGetInstructionParent(call))));
        LLVMValueRef copy = LLVMBuildAlloca(lowering->builder, type, "");
        LLVMSetAlignment(copy, MAX(alignment, LLVMGetAlignment(copy)));
        build_before(lowering->builder, call);
        LLVMBuildMemCpy(lowering->builder, copy, alignment, LLVMGetOperand(call, i), alignment,
                        constant_i32(lowering, (uint32_t)LLVMABISizeOfType(lowering->layout, type)));
        LLVMSetOperand(call, i, copy);
        remove_parameter_attribute(call, i, "byval");
    }
}

// Goes from callers to callees. A function that was called only once, or is the library's, is flattened only now.
static bool finish_kept_functions(struct inliner *inliner, value_list functions)
{
    struct lowering *lowering = inliner->lowering;
    struct map is_called = {.arena = &inliner->arena};
    while (functions.count) {
        LLVMValueRef function = vector_pop(&functions);
        struct function_facts *facts = map_get(&inliner->facts, function);
        if (!is_kernel(function) && !map_get_number(&is_called, function))
            continue;
        if (!facts->is_flat && !flatten(inliner, function, facts))
            return false;
        for_each_instruction_in_function (call, function) {
            LLVMValueRef callee = called_definition(call);
            if (!callee || is_shared_function(lowering->target, callee))
                continue;
            map_put_number(&is_called, callee, true);
            lowering->program->keeps_calls = true;
            copy_structs(lowering, call);
        }
    }
    return true;
}

static bool inline_all(struct inliner *inliner)
{
    struct program *program = inliner->lowering->program;
    vector_for_each (kernel, &program->kernels)
        take_back_body(kernel->function);
    value_list functions = {0};
    if (!order_functions(program, &inliner->arena, &functions))
        return false;
    vector_for_each (function, &functions) {
        struct function_facts *facts = arena_new(&inliner->arena, struct function_facts);
        for_each_use (use, *function)
            facts->of_body.call_count++;
        gather_facts(inliner, *function, facts);
        map_put(&inliner->facts, *function, facts);
        if (facts->least_size > (uint64_t)UNSIMPLIFIED_SLACK * MOST_KERNEL_INSTRUCTIONS)
            return check_size(inliner, *function, facts->least_size); // at once, and not after a million copies
        inliner->weighs_calls |= may_outgrow_inlining(program, &facts->of_body);
    }
    vector_for_each (function, &functions)
        if (!prepare(inliner, *function))
            return false;
    return finish_kept_functions(inliner, functions) && drop_unreached_functions(program);
}

bool inline_calls(struct program *program)
{
    struct lowering lowering = begin_lowering(program);
    struct inliner inliner = {.lowering = &lowering, .facts.arena = &inliner.arena};
    bool succeeded = inline_all(&inliner);
    arena_free(&inliner.arena);
    end_lowering(&lowering);
    return succeeded;
}
