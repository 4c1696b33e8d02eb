// Resolves every call of an undefined function, in rounds, since a loaded function may call further builtins.
#include "builtins/builtins.h"

#include "builtins/library.h"
#include "builtins/mangling.h"
#include "builtins/math/operations.h"
#include "builtins/piece.h"
#include "builtins/text.h"
#include "support/numbers.h"

// Clang turns the builtins of these features into calls whose names start with two underscores.
static const struct {
    const char *part_of_name, *feature;
} refused[] = {
    {"_pipe", "pipes are"},
    {"enqueue_kernel", "device-side enqueue is"},
    {"get_kernel_", "device-side enqueue is"},
};

static bool report_unresolved(struct program *program, LLVMValueRef user, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        if (after_prefix(name, "__") && strstr(name, refused[i].part_of_name))
            return report_unsupported(program, user, "%s not supported", refused[i].feature);
    return report_unsupported(program, user, "function '%s' is called but never defined", name);
}

static bool needs_resolving(LLVMValueRef function)
{
    const char *name = value_name(function);
    if (!LLVMIsDeclaration(function) || LLVMGetIntrinsicID(function) || !strcmp(name, "printf"))
        return false;
    return !after_prefix(name, "acl.") || after_prefix(name, CALLEE_PREFIX);
}

// Library code reaches intrinsics, and helpers whose names are not mangled.
static LLVMValueRef expand_private_call(struct builtin_call *call, const char *symbol, LLVMValueRef *operands,
                                        unsigned count)
{
    const char *rest = after_prefix(call->name, "__acl_");
    const char *name = arena_printf(call->program->arena, "acl.%s", rest ? rest : "");
    enum intrinsic intrinsic = intrinsic_named(name, strlen(name));
    if (intrinsic)
        return build_intrinsic(call->builder, intrinsic, call->result, operands, count);
    return symbol == call->name ? build_library_call(call->program, call->builder, symbol, operands, count) : NULL;
}

// What all calls of one function have in common.
struct callee {
    struct builtin_call call;
    const char *symbol;
    bool is_called_by_library, may_be_builtin;
};

static struct callee describe_callee(struct program *program, LLVMBuilderRef builder, LLVMValueRef function)
{
    const char *name = value_name(function);
    const char *library_symbol = after_prefix(name, CALLEE_PREFIX);
    struct callee callee = {.symbol = library_symbol ? library_symbol : name, .is_called_by_library = library_symbol};
    callee.call = (struct builtin_call){.program = program, .builder = builder, .name = callee.symbol};
    callee.call.count = LLVMCountParams(function);
    callee.may_be_builtin = demangle(callee.symbol, &callee.call) ||
                            (after_prefix(callee.symbol, "__") && callee.call.count <= MOST_ARGUMENTS);
    return callee;
}

static bool resolve_call(const struct callee *callee, LLVMValueRef instruction)
{
    struct builtin_call call = callee->call;
    unsigned count = LLVMGetNumArgOperands(instruction);
    LLVMValueRef *operands = arena_array(call.program->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        operands[i] = LLVMGetOperand(instruction, i);
    call.result = LLVMTypeOf(instruction);
    build_before(call.builder, instruction);

    LLVMValueRef value = NULL;
    if (callee->is_called_by_library)
        value = expand_private_call(&call, callee->symbol, operands, count);
    if (!value && callee->may_be_builtin && count == call.count) {
        for (unsigned i = 0; i < count; i++)
            call.arguments[i] = operands[i];
        value = expand_call(&call);
    }
    bool is_void = LLVMGetTypeKind(call.result) == LLVMVoidTypeKind;
    if (!value || (!is_void && LLVMTypeOf(value) != call.result))
        return false;
    replace_instruction(instruction, is_void ? NULL : value);
    return true;
}

static bool resolve_calls(struct program *program, LLVMBuilderRef builder, LLVMValueRef function)
{
    struct callee callee = describe_callee(program, builder, function);
    for_each_use (use, function) {
        LLVMValueRef user = LLVMGetUser(use);
        if (called_function(user) != function || !resolve_call(&callee, user))
            return report_unresolved(program, user, callee.call.name);
    }
    LLVMDeleteFunction(function);
    return true;
}

static bool has_unresolved_function(LLVMModuleRef module)
{
    for_each_function (function, module)
        if (needs_resolving(function))
            return true;
    return false;
}

// The frontend marks the uses of a feature that the target lacks as Clang marks __attribute__((error("..."))).
static bool check_refusals(struct program *program)
{
    for_each_function (function, program->module) {
        LLVMAttributeRef refusal = LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, "dontcall-error",
                                                                 strlen("dontcall-error"));
        unsigned length = 0;
        const char *message = refusal ? LLVMGetStringAttributeValue(refusal, &length) : NULL;
        if (message && LLVMGetFirstUse(function))
            report_unsupported(program, LLVMGetUser(LLVMGetFirstUse(function)), "%.*s", (int)length, message);
    }
    return !program->diagnostics->error_count;
}

bool link_builtins(struct program *program)
{
    if (!check_refusals(program))
        return false;
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(program->module));
    // Calls with different formats must stay apart until lower_printf has read them.
    LLVMValueRef print = LLVMGetNamedFunction(program->module, "printf");
    if (print)
        add_function_attribute(print, "nomerge", 0);
    bool is_linked = true;
    do {
        for_each_function (function, program->module)
            if (needs_resolving(function))
                is_linked &= resolve_calls(program, builder, function);
        is_linked = is_linked && load_pieces(program);
    } while (is_linked && has_unresolved_function(program->module));
    LLVMDisposeBuilder(builder);
    if (is_linked) {
        seal_pieces(program);
        mark_approximate_operations(program);
    }
    return is_linked;
}
