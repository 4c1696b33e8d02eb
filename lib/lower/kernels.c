// Finds a module's kernels and drops everything that they do not reach, before any time is spent on it.
#include "lower/calls/calls.h"
#include "lower/limits.h"

struct kernel *kernel_of(struct program *program, LLVMValueRef function)
{
    uint32_t position = map_get_number(&program->kernel_positions, function);
    return position ? &program->kernels.items[position - 1] : NULL;
}

static void add_argument_objects(struct program *program, struct kernel *kernel)
{
    uint64_t value_bytes = 0;
    kernel->first_argument_object = program->objects.count;
    for (uint32_t i = 0; i < kernel->signature.argument_count; i++) {
        const struct argument *argument = &kernel->signature.arguments[i];
        struct object object = {.kind = OBJECT_ARGUMENT,
                                .name = argument->name,
                                .function = kernel->function,
                                .argument = i,
                                .size = argument->kind == ARGUMENT_VALUE ? argument->size : 0,
                                .alignment = argument->alignment,
                                .length_spec_id = NOT_CHOSEN};
        value_bytes += object.size;
        vector_push(program->arena, &program->objects, object);
    }
    if (kernel->signature.argument_count > MOST_ARGUMENTS || value_bytes > MOST_ARGUMENT_BYTES)
        report_past_limit(program, kernel->function, "kernel '%s' is past the limit of %d arguments and %d bytes",
                          kernel->signature.name, MOST_ARGUMENTS, MOST_ARGUMENT_BYTES);
}

static void add_kernel(struct program *program, LLVMValueRef function)
{
    vector_push(program->arena, &program->kernels,
                (struct kernel){.function = function, .signature = read_signature(program, function)});
    map_put_number(&program->kernel_positions, function, program->kernels.count);
    add_argument_objects(program, &vector_last(&program->kernels));
}

static void remove_unreached_functions(struct program *program, struct arena *arena, const value_list *reached)
{
    struct map is_reached = {.arena = arena};
    vector_for_each (function, reached)
        map_put_number(&is_reached, *function, true);
    for_each_function (function, program->module)
        if (!LLVMIsDeclaration(function) && !map_get_number(&is_reached, function))
            bridge_delete_body(function);
    for_each_function (function, program->module)
        if (LLVMIsDeclaration(function) && !LLVMGetFirstUse(function))
            LLVMDeleteFunction(function);
}

bool drop_unreached_functions(struct program *program)
{
    struct arena scratch = {0};
    value_list reached = {0};
    bool succeeded = order_functions(program, &scratch, &reached);
    if (succeeded)
        remove_unreached_functions(program, &scratch, &reached);
    arena_free(&scratch);
    return succeeded;
}

// C++ constructors and destructors are called through aliases.
static void resolve_aliases(LLVMModuleRef module)
{
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(module); alias; alias = LLVMGetNextGlobalAlias(alias))
        LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
}

// A program never ends, so the destructors of its variables never run.
static void forget_destructors(LLVMModuleRef module)
{
    LLVMValueRef at_exit = LLVMGetNamedFunction(module, "__cxa_atexit");
    if (at_exit)
        for_each_use (use, at_exit)
            if (called_function(LLVMGetUser(use)) == at_exit)
                replace_instruction(LLVMGetUser(use), LLVMConstNull(LLVMTypeOf(LLVMGetUser(use))));
}

// Refuses at once what would take the optimiser long to refuse.
static bool check_sizes(struct program *program, const value_list *functions)
{
    vector_for_each (function, functions)
        if (count_instructions(*function) > MOST_SOURCE_INSTRUCTIONS)
            return report_past_limit(program, *function, "'%s' is past the limit of %d instructions before optimising",
                                     source_name(*function), MOST_SOURCE_INSTRUCTIONS);
    return true;
}

bool find_kernels(struct program *program)
{
    // Naming the native width keeps LLVM from inventing others.
    LLVMSetDataLayout(program->module, arena_printf(program->arena, "%s-n32", LLVMGetDataLayoutStr(program->module)));
    resolve_aliases(program->module);
    forget_destructors(program->module);

    program->kernel_positions.arena = program->arena;
    for (enum object_kind kind = OBJECT_NULL; kind <= SPACE_PRIVATE; kind++)
        vector_push(program->arena, &program->objects,
                    (struct object){.kind = kind, .name = "", .alignment = 1, .length_spec_id = NOT_CHOSEN});
    for_each_function (function, program->module)
        if (is_kernel(function))
            add_kernel(program, function);

    struct arena scratch = {0};
    value_list reached = {0};
    if (order_functions(program, &scratch, &reached) && check_sizes(program, &reached))
        remove_unreached_functions(program, &scratch, &reached);
    arena_free(&scratch);
    return !program->diagnostics->error_count;
}
