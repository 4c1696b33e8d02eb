// Inlines every call, apart from those of large library functions on targets that have calls.
// A function that is called more than once is flattened and simplified first, so that the work is not repeated in each
// copy. One that is called once is copied only once, into the first caller up the chain that is itself shared.
#include "lower/limits.h"
#include "lower/lowering.h"

#include <string.h>

// A smaller library function costs less to copy than to call.
enum { LEAST_SHARED_SIZE = 40 };
// Constant arguments often remove most of a callee, so the count before simplifying gets this much slack.
enum { UNSIMPLIFIED_SLACK = 64 };

struct function_facts {
    uint64_t size;     // in instructions, with its callees inlined
    bool synchronises; // it or a callee has a barrier, fence or atomic
    bool needs_kernel; // it or a callee uses the launch, or memory other than private variables and constants
    bool stays;        // calls of it are left alone
};

struct inliner {
    struct lowering *lowering;
    struct arena arena;
    struct map facts;
    value_list calls;
    uint64_t module_size;
};

static struct function_facts *callee_facts(struct inliner *inliner, LLVMValueRef instruction)
{
    LLVMValueRef callee = called_function(instruction);
    return callee ? map_get(&inliner->facts, callee) : NULL;
}

static bool is_plain_scalar(const struct target *target, LLVMTypeRef type)
{
    unsigned bits = scalar_bits(type);
    return !is_vector_type(type) && (bits == 32 || (bits == 64 && is_float_type(type) && target->has_double));
}

static bool has_plain_signature(const struct target *target, LLVMValueRef function)
{
    for (LLVMValueRef parameter = LLVMGetFirstParam(function); parameter; parameter = LLVMGetNextParam(parameter))
        if (!is_plain_scalar(target, LLVMTypeOf(parameter)))
            return false;
    return is_plain_scalar(target, LLVMGetReturnType(LLVMGlobalGetValueType(function)));
}

static void note_instruction(struct function_facts *facts, LLVMValueRef instruction)
{
    enum intrinsic intrinsic = called_intrinsic(instruction);
    bool synchronises = LLVMIsAtomic(instruction) || intrinsic == INTRINSIC_BARRIER || intrinsic == INTRINSIC_FENCE;
    facts->synchronises |= synchronises;
    facts->needs_kernel |= synchronises || (intrinsic && !intrinsic_is_arithmetic(intrinsic));
    LLVMValueRef pointer = accessed_pointer(instruction);
    if (pointer) {
        unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
        facts->needs_kernel |= space == ADDRESS_GLOBAL || space == ADDRESS_LOCAL;
    }
}

// Its callees' facts must be known.
static struct function_facts gather_facts(struct inliner *inliner, LLVMValueRef function)
{
    struct function_facts facts = {0};
    uint64_t own_size = 0;
    for_each_instruction_in_function (instruction, function) {
        const struct function_facts *callee = callee_facts(inliner, instruction);
        own_size++;
        facts.size = MIN(facts.size + (callee && !callee->stays ? callee->size : 1), UINT32_MAX);
        if (callee) {
            facts.synchronises |= callee->synchronises;
            facts.needs_kernel |= callee->needs_kernel;
        } else {
            note_instruction(&facts, instruction);
        }
    }
    const struct target *target = inliner->lowering->target;
    facts.stays = target->has_calls && own_size >= LEAST_SHARED_SIZE && !facts.needs_kernel &&
                  is_library_function(function) &&
                  !LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind("alwaysinline")) &&
                  has_plain_signature(target, function);
    return facts;
}

// To LLVM, no call can touch what a restrict pointer reaches, yet other work-items may write it before a barrier.
static void forget_restrict(LLVMValueRef function)
{
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        LLVMRemoveEnumAttributeAtIndex(function, i + 1, attribute_kind("noalias"));
}

// A kernel hands its own copy of a struct to the function that holds its body, which need not copy it again.
static void pass_structs_on(LLVMValueRef kernel, LLVMValueRef call)
{
    LLVMValueRef body = called_function(call);
    if (strcmp(source_name(body), value_name(kernel)) != 0)
        return;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        if (!LLVMIsAArgument(LLVMGetOperand(call, i)))
            continue;
        // Other callers keep their copies, which their own calls ask for.
        LLVMRemoveCallSiteEnumAttribute(call, i + 1, attribute_kind("byval"));
        LLVMRemoveEnumAttributeAtIndex(body, i + 1, attribute_kind("byval"));
    }
}

static void queue_call(void *context, LLVMValueRef call)
{
    struct inliner *inliner = context;
    const struct function_facts *callee = callee_facts(inliner, call);
    if (callee && callee->stays) {
        LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(called_function(call)));
        LLVMRemoveCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex, attribute_kind("convergent"));
    } else if (callee) {
        vector_push(&inliner->arena, &inliner->calls, call);
    }
}

// Inlining splits a block at the call and moves the rest, so the last call goes first.
static bool flatten(struct inliner *inliner, LLVMValueRef function)
{
    for_each_instruction_in_function (instruction, function)
        queue_call(inliner, instruction);
    if (is_kernel(function))
        vector_for_each (call, &inliner->calls)
            pass_structs_on(function, *call);
    while (inliner->calls.count) {
        LLVMValueRef call = vector_pop(&inliner->calls), callee = called_function(call);
        if (LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(callee) ||
            !bridge_inline_call(call, queue_call, inliner))
            return report_unsupported(inliner->lowering->program, call,
                                      "this call does not match the definition of '%s'", source_name(callee));
    }
    return true;
}

static bool check_size(struct inliner *inliner, LLVMValueRef function, uint64_t size, uint64_t slack)
{
    struct program *program = inliner->lowering->program;
    if (size > MOST_KERNEL_INSTRUCTIONS * slack)
        return report_unsupported(program, function, "'%s' is past the limit of %d instructions after inlining",
                                  source_name(function), MOST_KERNEL_INSTRUCTIONS);
    if (inliner->module_size > MOST_MODULE_INSTRUCTIONS)
        return report_unsupported(program, function, "the module is past the limit of %d instructions after inlining",
                                  MOST_MODULE_INSTRUCTIONS);
    return true;
}

static bool is_shared(LLVMValueRef function)
{
    LLVMUseRef use = LLVMGetFirstUse(function);
    return use && LLVMGetNextUse(use);
}

static bool prepare(struct inliner *inliner, LLVMValueRef function)
{
    struct function_facts *facts = map_get(&inliner->facts, function);
    if (facts->synchronises)
        forget_restrict(function);
    bool is_library = is_library_function(function);
    bool is_root = facts->stays || is_kernel(function);
    if (is_root || (!is_library && is_shared(function))) {
        uint64_t size = gather_facts(inliner, function).size;
        inliner->module_size += size;
        if (!check_size(inliner, function, size, 1) || !flatten(inliner, function))
            return false;
    }
    if (!is_root && !is_library) {
        RUN_PASSES(inliner->lowering, function, PASS_SROA, PASS_EARLY_CSE, PASS_SIMPLIFYCFG);
        facts->size = gather_facts(inliner, function).size;
    }
    return true;
}

static bool inline_all(struct inliner *inliner)
{
    struct program *program = inliner->lowering->program;
    value_list functions = {0};
    if (!order_functions(program, &inliner->arena, &functions))
        return false;
    vector_for_each (function, &functions) {
        struct function_facts facts = gather_facts(inliner, *function);
        map_put(&inliner->facts, *function, arena_copy(&inliner->arena, &facts, sizeof facts));
        if (!check_size(inliner, *function, facts.size, UNSIMPLIFIED_SLACK))
            return false;
    }
    vector_for_each (function, &functions)
        if (!prepare(inliner, *function))
            return false;
    return drop_unreached_functions(program);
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
