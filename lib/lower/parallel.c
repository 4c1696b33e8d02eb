// Transforms functions on several threads. An LLVM context serves one thread, so the first thread works in the module
// itself, and each helper in a copy of its own, made through bitcode. The helpers' functions come back the same way.
#include "bridge/transfer.h"
#include "lower/lowering.h"
#include "support/threads.h"

#include <llvm-c/BitReader.h>

struct shared_variable {
    LLVMValueRef variable;
    unsigned alignment;
};

struct team {
    struct lowering *lowering;
    function_step *step;
    struct task_queue queue; // of the functions' names
    LLVMMemoryBufferRef original;
    bool discards_names;
    LLVMMemoryBufferRef results[MOST_THREADS]; // each holds the bodies of one helper's functions, and no others
    atomic_bool has_failed;
};

static LLVMValueRef take_function(struct team *team, LLVMModuleRef module)
{
    const char *name = team->has_failed ? NULL : take_task(&team->queue);
    LLVMValueRef function = name ? LLVMGetNamedFunction(module, name) : NULL;
    if (name && !function) // IR input may have functions without names
        team->has_failed = true;
    return function;
}

static LLVMModuleRef open_copy(const struct team *team, LLVMContextRef context)
{
    LLVMModuleRef module = NULL;
    LLVMContextSetDiscardValueNames(context, team->discards_names);
    LLVMGetBitcodeModuleInContext2(context,
                                   LLVMCreateMemoryBufferWithMemoryRange(LLVMGetBufferStart(team->original),
                                                                         LLVMGetBufferSize(team->original), "", false),
                                   &module);
    return module;
}

static LLVMMemoryBufferRef help(struct team *team)
{
    struct arena arena = {0};
    struct diagnostics diagnostics = {.text.arena = &arena};
    LLVMContextRef context = LLVMContextCreate();
    struct program program = {.arena = &arena,
                              .diagnostics = &diagnostics,
                              .module = open_copy(team, context),
                              .options = team->lowering->program->options,
                              .target = *team->lowering->target};
    struct lowering lowering = begin_lowering(&program);
    struct map is_done = {.arena = &arena};
    for (LLVMValueRef function; (function = take_function(team, program.module));) {
        bridge_read_body(function);
        if (!team->step(&lowering, function))
            team->has_failed = true;
        map_put_number(&is_done, function, true);
    }
    end_lowering(&lowering);
    for_each_function (function, program.module)
        if (!map_get_number(&is_done, function))
            bridge_delete_body(function);
    LLVMMemoryBufferRef result = team->has_failed ? NULL : bridge_write_exact_bitcode(program.module);
    LLVMContextDispose(context);
    arena_free(&arena);
    return result;
}

static void work(void *context, unsigned number)
{
    struct team *team = context;
    if (number) {
        team->results[number] = help(team);
        return;
    }
    for (LLVMValueRef function; (function = take_function(team, team->lowering->module));)
        if (!team->step(team->lowering, function))
            team->has_failed = true;
}

// The steps add no variable, so both modules list the same ones.
static void take_back(LLVMModuleRef module, LLVMMemoryBufferRef bitcode)
{
    LLVMModuleRef result = NULL;
    LLVMParseBitcodeInContext2(LLVMGetModuleContext(module), bitcode, &result);
    for (LLVMValueRef own = LLVMGetFirstGlobal(module), copy = LLVMGetFirstGlobal(result); own;
         own = LLVMGetNextGlobal(own), copy = LLVMGetNextGlobal(copy)) {
        LLVMSetAlignment(own, MAX(LLVMGetAlignment(own), LLVMGetAlignment(copy)));
        LLVMReplaceAllUsesWith(copy, own);
    }
    for_each_function (copy, result) {
        LLVMValueRef own = LLVMGetNamedFunction(module, value_name(copy));
        if (!own) {
            bridge_move_declaration(copy, module);
            continue;
        }
        if (!LLVMIsDeclaration(copy))
            bridge_move_body(copy, own);
        LLVMReplaceAllUsesWith(copy, own);
    }
    LLVMDisposeModule(result);
}

// Whether `value` is used outside one function. `*user` is the function met so far.
static bool is_shared(LLVMValueRef value, LLVMValueRef *user)
{
    for_each_use (use, value) {
        LLVMValueRef next = LLVMGetUser(use);
        if (!LLVMIsAInstruction(next)) {
            if (LLVMIsAGlobalValue(next) || is_shared(next, user))
                return true;
            continue;
        }
        LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(next));
        if (*user && *user != function)
            return true;
        *user = function;
    }
    return false;
}

// LLVM may raise a variable's alignment for one function, and so change what it makes of the next. That is the only
// way in which their order counts, and it is left to a compile on one thread.
static bool run_team(struct team *team, struct arena *arena, unsigned thread_count)
{
    LLVMModuleRef module = team->lowering->module;
    VECTOR(struct shared_variable) shared = {0};
    for (LLVMValueRef variable = LLVMGetFirstGlobal(module); variable; variable = LLVMGetNextGlobal(variable))
        if (is_shared(variable, &(LLVMValueRef){NULL}))
            vector_push(arena, &shared, {variable, LLVMGetAlignment(variable)});

    team->lowering->program->has_used_threads = true;

    team->discards_names = LLVMContextShouldDiscardValueNames(team->lowering->context);
    team->original = bridge_write_exact_bitcode(module);
    run_on_threads(thread_count, work, team);
    LLVMDisposeMemoryBuffer(team->original);
    for (unsigned i = 1; i < thread_count; i++) {
        if (!team->has_failed)
            take_back(module, team->results[i]);
        LLVMDisposeMemoryBuffer(team->results[i]);
    }
    vector_for_each (each, &shared)
        if (LLVMGetAlignment(each->variable) != each->alignment)
            return false;
    return !team->has_failed;
}

bool transform_in_turn(struct lowering *lowering, const value_list *functions, function_step *step)
{
    vector_for_each (function, functions)
        if (!step(lowering, *function))
            return false;
    return true;
}

bool transform_in_parallel(struct lowering *lowering, const value_list *functions, function_step *step)
{
    struct arena arena = {0};
    struct team team = {.lowering = lowering, .step = step};
    // Debug information describes the whole module, and would come back once for each helper.
    bool has_debug_information = LLVMGetNamedMetadataNumOperands(lowering->module, "llvm.dbg.cu");
    unsigned most_threads = has_debug_information ? 1 : lowering->program->options.thread_count;
    for (uint32_t i = 0; most_threads > 1 && i < functions->count; i++)
        vector_push(
            &arena, &team.queue.tasks,
            {arena_printf(&arena, "%s", value_name(functions->items[i])), count_instructions(functions->items[i])});
    unsigned thread_count = plan_tasks(&team.queue, most_threads);
    bool succeeded =
        thread_count > 1 ? run_team(&team, &arena, thread_count) : transform_in_turn(lowering, functions, step);
    arena_free(&arena);
    return succeeded;
}
