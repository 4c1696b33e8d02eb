// Decides which calls stay calls, for both targets.
//
// Inlined code is the fastest, so a kernel is inlined whole unless that makes it huge. In one that would be, a call is
// still inlined if its callee is small, is called once, adds little code in all, or is called in a loop and is of
// middling size. `noinline` and `always_inline` outrank all that.
#include "lower/calls/calls.h"

// Sizes count LLVM instructions, after variables have left memory.
enum {
    // Past this, a kernel is about 300 KB of Bifrost code and takes a second to compile. One of the corpus's 284 units
    // is.
    LARGEST_INLINED_KERNEL = 30000,
    // Clang's own output is three to four times as long as that, with all its loads and stores.
    UNSIMPLIFIED_FACTOR = 3,
    // A Bifrost call and its return take about this many instructions, with the values saved around them.
    CALL_SIZE = 24,
    // What inlining one function everywhere may add. With these two, LuxCore's path tracer is 1.1 MB a kernel on
    // Bifrost.
    MOST_GROWTH = 200,
    LARGEST_HOT_CALLEE = 150,
    // Where calls are free, a smaller library function still costs less to copy than to call.
    LEAST_SHARED_SIZE = 40,
};

static uint64_t inlining_budget(const struct program *program)
{
    return program->options.optimisation_level == OPTIMISE_FOR_SIZE ? 0 : LARGEST_INLINED_KERNEL;
}

bool may_outgrow_inlining(const struct program *program, const struct callee_facts *facts)
{
    return facts->full_size > UNSIMPLIFIED_FACTOR * inlining_budget(program);
}

bool outgrows_inlining(const struct program *program, const struct callee_facts *facts)
{
    return facts->full_size > inlining_budget(program);
}

static bool has_attribute(LLVMValueRef function, const char *name)
{
    return LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind(name));
}

// Clang marks every kernel's body always_inline, though the source did not ask.
bool must_be_inlined(LLVMValueRef function, const struct callee_facts *facts)
{
    bool is_kernel_body = source_name(function) != value_name(function);
    return facts->needs_caller || (has_attribute(function, "alwaysinline") && !is_kernel_body);
}

static bool has_signature_of(const struct target *target, LLVMValueRef function,
                             bool (*is_allowed)(const struct target *target, LLVMTypeRef type))
{
    for (LLVMValueRef parameter = LLVMGetFirstParam(function); parameter; parameter = LLVMGetNextParam(parameter))
        if (!is_allowed(target, LLVMTypeOf(parameter)))
            return false;
    return is_allowed(target, result_type_of(function)) && !LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function));
}

static bool is_plain_scalar(const struct target *target, LLVMTypeRef type)
{
    unsigned bits = scalar_bits(type);
    return !is_vector_type(type) && (bits == 32 || (bits == 64 && is_float_type(type) && target->has_double));
}

// Clang passes structs by pointer, so only IR from elsewhere has other types.
static bool can_be_passed(const struct target *target, LLVMTypeRef type)
{
    (void)target;
    return scalar_bits(type) || !member_count(type);
}

bool is_worth_sharing(const struct target *target, LLVMValueRef function)
{
    return target->calls_are_free && !has_attribute(function, "alwaysinline") &&
           has_signature_of(target, function, is_plain_scalar) && count_instructions(function) >= LEAST_SHARED_SIZE;
}

static bool can_stay(const struct target *target, LLVMValueRef function, const struct callee_facts *facts)
{
    return !must_be_inlined(function, facts) && !is_kernel(function) && !is_shared_function(target, function) &&
           has_signature_of(target, function, can_be_passed);
}

bool always_stays(const struct target *target, LLVMValueRef function, const struct callee_facts *facts)
{
    if (is_library_function(function))
        return !facts->needs_kernel && is_worth_sharing(target, function);
    return has_attribute(function, "noinline") && can_stay(target, function, facts);
}

bool is_worth_calling(const struct program *program, LLVMValueRef function, const struct callee_facts *facts,
                      bool is_in_loop)
{
    if (facts->size <= CALL_SIZE || facts->call_count == 1 || !can_stay(&program->target, function, facts))
        return false;
    if (program->options.optimisation_level == OPTIMISE_FOR_SIZE)
        return true;
    return (facts->call_count - 1) * (facts->size - CALL_SIZE) > MOST_GROWTH &&
           (!is_in_loop || facts->size > LARGEST_HOT_CALLEE);
}
