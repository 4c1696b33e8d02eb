// The back end's pipeline.
#include "bifrost/codegen/codegen.h"

#include "bifrost/bir/liveness.h"
#include "bifrost/codegen/describe.h"
#include "bifrost/codegen/pack.h"
#include "bifrost/codegen/select.h"
#include "bifrost/isa/rules.h"
#include "lower/lower.h"
#include "support/numbers.h"

// Twice the threads are worth recomputing up to this share of a kernel's work.
#define MAX_RECOMPUTED_SHARE 0.2

// One way to try to fit the registers. Values that stay in temporaries make room, and groups waste some, so only
// assigning them tells.
struct plan {
    unsigned registers;
    unsigned spill_limit, schedule_limit;
    bool copies_staging;
};

static const struct plan plans[] = {
    {32, 34, 30, false}, {32, 32, 26, false}, {32, 30, 0, false}, {32, 28, 0, true}, // never spill to memory
    {64, 64, 60, false}, {64, 61, 54, false}, {64, 58, 0, false}, {64, 54, 0, true},
    {64, 46, 0, true},   {64, 36, 0, true},   {64, 24, 0, true},  {64, 12, 0, true},
};

struct job {
    struct program *program;
    const struct kernel *kernel;
    struct bi_kernel output;
    struct spill_counts spills;
};

static bool finish(const struct job *job, struct bir_function *function, const char *pass, bool is_ssa)
{
    struct program *program = job->program;
    if (wants_dump(program, pass)) {
        bytes_printf(&program->diagnostics->text, "; after %s\n", pass);
        bir_print(&program->diagnostics->text, function);
    }
    const char *problem =
        program->options.verify_each && !function->entry->tuples.count ? bir_validate(function, is_ssa) : NULL;
    if (problem)
        report_unsupported(program, job->kernel->function, "internal error: invalid BIR after %s: %s", pass, problem);
    return !program->diagnostics->error_count;
}

static bool optimise_function(const struct job *job, struct bir_function *function)
{
    static const struct {
        const char *name;
        void (*run)(struct bir_function *function);
    } passes[] = {
        {"select", remove_dead_code},  {"rewrite", rewrite_instructions}, {"dead_code", remove_dead_code},
        {"balance", balance_units},    {"legalise", legalise_operands},   {"hoist", hoist_invariants},
        {"order", order_for_pressure}, {"leave_ssa", leave_ssa},
    };
    BIR_FOR_EACH_ITEM (pass, passes, COUNT_OF(passes)) {
        pass->run(function);
        if (!finish(job, function, pass->name, pass->run != leave_ssa))
            return false;
    }
    return true;
}

static bool try_plan(struct job *job, struct bir_function *function, const struct plan *plan, uint32_t pressure)
{
    bool has_all_registers = plan->registers == BI_REGISTER_COUNT;
    job->spills = (struct spill_counts){0};
    if (pressure > plan->spill_limit) {
        if (!spill(function, plan->spill_limit, has_all_registers, &job->spills) ||
            (!has_all_registers && job->spills.recomputed_share > MAX_RECOMPUTED_SHARE))
            return false;
        remove_dead_code(function);
    }
    group_staging(function, plan->copies_staging);
    finish_control_flow(function);
    if (!finish(job, function, "spill", false))
        return false;
    schedule(function, plan->schedule_limit, job->program->options.optimisation_level > 0);
    return assign_registers(function, has_all_registers ? UINT64_MAX : BI_HALF_REGISTER_FILE);
}

static uint32_t highest_pressure(struct bir_function *function)
{
    bir_compute_liveness(function);
    struct bir_live_set live = bir_new_live_set(function);
    uint32_t highest = 0;
    bir_for_each_block (block, function) {
        uint32_t pressure = bir_block_pressure(block, &live);
        highest = MAX(highest, pressure);
    }
    return highest;
}

// Returns a scheduled copy, in `arena`, that has its registers.
static struct bir_function *fit_registers(struct job *job, struct bir_function *function, struct arena *arena)
{
    uint32_t pressure = highest_pressure(function);
    bool may_halve = function->gpu->has_32_register_mode && pressure <= 2 * BI_REGISTER_COUNT;
    BIR_FOR_EACH_ITEM (plan, plans, COUNT_OF(plans)) {
        if (plan->registers < BI_REGISTER_COUNT && !may_halve)
            continue;
        arena_free(arena);
        struct bir_function *attempt = bir_clone(function, arena);
        job->output.register_count = plan->registers;
        if (try_plan(job, attempt, plan, pressure))
            return finish(job, attempt, "schedule", false) ? attempt : NULL;
        if (job->program->diagnostics->error_count)
            return NULL;
        // A plan that the spiller refused leaves no hope for stricter ones.
        may_halve &= attempt->registers != NULL;
    }
    report_unsupported(job->program, job->kernel->function, "internal error: no assignment of registers was found");
    return NULL;
}

static bool within_limit(const struct job *job, uint64_t amount, unsigned limit, const char *what)
{
    return amount <= limit || report_unsupported(job->program, job->kernel->function,
                                                 "kernel '%s' needs %llu %s; the limit on Bifrost is %u",
                                                 job->output.name, (unsigned long long)amount, what, limit);
}

static bool within_limits(const struct job *job)
{
    const struct bi_kernel *kernel = &job->output;
    uint64_t group_size = 1;
    for (unsigned dimension = 0; dimension < 3; dimension++)
        group_size = MIN(group_size * kernel->required_local_size[dimension], UINT32_MAX);
    return within_limit(job, kernel->local_size, BI_MAX_LOCAL_SIZE, "bytes of local memory") &&
           within_limit(job, kernel->private_size, BI_MAX_PRIVATE_SIZE, "bytes of private memory") &&
           within_limit(job, kernel->code_size, BI_MAX_CODE_SIZE, "bytes of code") &&
           within_limit(job, group_size, BI_MAX_GROUP_SIZE, "work-items in a group");
}

static bool pack(struct job *job, struct bir_function *function)
{
    struct program *program = job->program;
    job->output.private_size = function->private_size;
    const char *problem = pack_function(program->arena, function, &job->output);
    if (problem)
        return report_unsupported(program, job->kernel->function, "internal error: %s", problem);
    return within_limits(job) &&
           (!program->options.verify_each || bi_check_kernel(function->gpu, &job->output, program->diagnostics));
}

static bool compile_kernel(struct program *program, const struct kernel *kernel, const struct bifrost_options *options,
                           struct bi_binary *binary, struct bytes *statistics)
{
    struct arena ssa_arena = {0}, final_arena = {0};
    struct job job = {.program = program, .kernel = kernel, .output = describe_kernel_interface(program, kernel)};
    struct selector selector = {
        .program = program, .kernel = kernel, .binary = binary, .output = &job.output, .options = options};
    struct bir_function *function = select_kernel(&selector, &ssa_arena);
    bool succeeded = function && optimise_function(&job, function) &&
                     (function = fit_registers(&job, function, &final_arena)) && pack(&job, function);
    if (succeeded && statistics)
        print_statistics(statistics, function, &job.output, &job.spills);
    vector_push(program->arena, &binary->kernels, job.output);
    arena_free(&ssa_arena);
    arena_free(&final_arena);
    return succeeded;
}

bool emit_bifrost(struct program *program, const struct bifrost_options *options, struct bytes *out,
                  struct bytes *statistics)
{
    struct bi_binary binary = {.gpu = options->gpu};
    describe_module(program, &binary);
    vector_for_each (kernel, &program->kernels) {
        if (!compile_kernel(program, kernel, options, &binary, statistics))
            return false;
    }
    bi_write_binary(&binary, out);
    return true;
}
