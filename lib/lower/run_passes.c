// Runs a target's pass table, up to the back end's own rows.
#include "lower/calls/calls.h"
#include "lower/optimise/avoid_cliffs.h"
#include "lower/pass_table.h"

#include <assert.h>

// SROA looks for them only in the first block.
static bool has_variables(LLVMValueRef function)
{
    for_each_instruction (instruction, LLVMGetEntryBasicBlock(function))
        if (LLVMIsAAllocaInst(instruction))
            return true;
    return false;
}

static bool is_wanted(const struct lowering *lowering, const struct pass *pass, LLVMValueRef function, bool has_changed)
{
    unsigned met = (lowering->program->options.optimisation_level ? OPTIMISING : 0) |
                   (lowering->optimises_loops ? OPTIMISE_LOOPS : 0) | (has_changed ? CHANGED_ABOVE : 0) | HAS_ALLOCAS;
    return !(pass->conditions & ~met) && (!(pass->conditions & HAS_ALLOCAS) || has_variables(function)) &&
           (!pass->test || pass->test(lowering, function));
}

bool may_run_llvm_pass(const struct lowering *lowering, enum llvm_pass pass)
{
    const unsigned *listed = lowering->program->running_pass->llvm;
    while (*listed != PASS_END && *listed != pass)
        listed++;
    return *listed == pass;
}

// LLVM's passes keep its analyses up to date. Ours do not, so the analyses must be forgotten before one of those.
static bool run_keeping_analyses(struct lowering *lowering, LLVMValueRef function, const unsigned *passes)
{
    bool has_changed = false;
    for (; *passes != PASS_END; passes++) {
        assert(may_run_llvm_pass(lowering, *passes));
        has_changed |= run_llvm_pass(lowering, function, *passes);
    }
    return has_changed;
}

bool run_llvm_passes(struct lowering *lowering, LLVMValueRef function, const unsigned *passes)
{
    bool has_changed = run_keeping_analyses(lowering, function, passes);
    bridge_forget_analyses(lowering->runner);
    return has_changed;
}

static bool run_on_function(struct lowering *lowering, const struct pass *heading, const struct pass *end,
                            LLVMValueRef function)
{
    bool has_changed = lowering->optimises_loops = false;
    bool are_any_wanted = is_wanted(lowering, heading, function, has_changed);
    for (const struct pass *pass = heading + 1; pass < end; pass++) {
        bool runs = are_any_wanted && is_wanted(lowering, pass, function, has_changed);
        has_changed = false;
        if (!runs) {
            skip_pass(lowering->program, pass, function);
            continue;
        }
        lowering->program->running_pass = pass;
        if (pass->on_function) {
            bridge_forget_analyses(lowering->runner);
            pass->on_function(lowering, function);
        } else {
            has_changed = run_keeping_analyses(lowering, function, pass->llvm);
        }
        arena_free(&lowering->scratch);
        if (!finish_pass(lowering->program, pass, function))
            return false;
    }
    bridge_forget_analyses(lowering->runner);
    return true;
}

static bool is_in_scope(const struct target *target, enum pass_scope scope, LLVMValueRef function)
{
    return scope == EACH_OWN_FUNCTION ? !is_shared_function(target, function)
                                      : scope == EACH_FUNCTION || !is_library_function(function);
}

static bool run_on_each_function(struct lowering *lowering, const struct pass *heading, const struct pass *end)
{
    for_each_function (function, lowering->module)
        if (!LLVMIsDeclaration(function) && is_in_scope(lowering->target, heading->scope, function) &&
            !run_on_function(lowering, heading, end, function))
            return false;
    return true;
}

static bool run_rows(struct lowering *lowering)
{
    struct program *program = lowering->program;
    const struct pass *pass = program->target.passes;
    while (pass->scope != EACH_IN_BACK_END) {
        const struct pass *next = pass + 1;
        if (pass->scope) {
            while (!next->scope && !next->on_module)
                next++;
            if (!run_on_each_function(lowering, pass, next))
                return false;
        } else {
            program->running_pass = pass;
            if ((pass->on_module && !pass->on_module(program)) || !finish_pass(program, pass, NULL))
                return false;
        }
        pass = next;
    }
    return true;
}

bool run_passes(struct program *program)
{
    limit_llvm_searches();
    struct lowering lowering = begin_lowering(program);
    bool succeeded = run_rows(&lowering);
    end_lowering(&lowering);
    return succeeded;
}
