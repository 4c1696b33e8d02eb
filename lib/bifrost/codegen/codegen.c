// The back end's pipeline.
#include "bifrost/codegen/codegen.h"

#include "bifrost/bir/liveness.h"
#include "bifrost/codegen/emit/describe.h"
#include "bifrost/codegen/emit/pack.h"
#include "bifrost/codegen/select/select.h"
#include "bifrost/isa/rules.h"
#include "lower/lower.h"
#include "support/numbers.h"
#include "support/threads.h"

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

// One kernel. Between selection and packing it changes nothing outside itself, so that part may run on any thread.
struct job {
    struct program *program;
    const struct kernel *kernel;
    struct arena ssa_arena, final_arena;
    struct bir_function *function;
    const char *fault; // of the compiler's own
    struct bi_kernel output;
    struct spill_counts spills;
};

static bool finish(struct job *job, struct bir_function *function, const char *pass, bool is_ssa)
{
    struct program *program = job->program;
    if (wants_dump(program, pass)) {
        bytes_printf(&program->diagnostics->text, "; after %s\n", pass);
        bir_print(&program->diagnostics->text, function);
    }
    const char *problem =
        program->options.verify_each && !function->entry->tuples.count ? bir_validate(function, is_ssa) : NULL;
    if (problem)
        job->fault = arena_printf(&job->ssa_arena, "invalid BIR after %s: %s", pass, problem);
    return !problem;
}

static bool optimise_function(struct job *job, struct bir_function *function)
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
        if (job->fault)
            return NULL;
        // A plan that the spiller refused leaves no hope for stricter ones.
        may_halve &= attempt->registers != NULL;
    }
    job->fault = "no assignment of registers was found";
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

static bool start_job(struct job *job, const struct bifrost_options *options, struct bi_binary *binary)
{
    job->output = describe_kernel_interface(job->program, job->kernel);
    struct selector selector = {
        .program = job->program, .kernel = job->kernel, .binary = binary, .output = &job->output, .options = options};
    job->function = select_kernel(&selector, &job->ssa_arena);
    return job->function;
}

static void work_on_jobs(void *queue, unsigned thread)
{
    (void)thread;
    for (struct job *job; (job = take_task(queue));)
        if (optimise_function(job, job->function))
            job->function = fit_registers(job, job->function, &job->final_arena);
}

static bool finish_job(struct job *job, struct bi_binary *binary, struct bytes *statistics)
{
    struct program *program = job->program;
    if (!job->fault) {
        job->output.private_size = job->function->private_size;
        job->fault = pack_function(program->arena, job->function, &job->output);
    }
    if (job->fault)
        return report_unsupported(program, job->kernel->function, "internal error: %s", job->fault);
    if (statistics)
        print_statistics(statistics, job->function, &job->output, &job->spills);
    vector_push(program->arena, &binary->kernels, job->output);
    return within_limits(job) &&
           (!program->options.verify_each || bi_check_kernel(binary->gpu, &job->output, program->diagnostics));
}

static bool compile_kernels(struct program *program, const struct kernel *kernels, uint32_t count,
                            const struct bifrost_options *options, struct bi_binary *binary, struct bytes *statistics)
{
    struct job *jobs = arena_array(program->arena, struct job, count);
    struct task_queue queue = {0};
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < count; i++) {
        jobs[i] = (struct job){.program = program, .kernel = &kernels[i]};
        succeeded = start_job(&jobs[i], options, binary);
        vector_push(program->arena, &queue.tasks, {&jobs[i], succeeded ? jobs[i].function->value_count : 0});
    }
    program->has_used_threads |= count > 1;
    if (succeeded)
        run_on_threads(plan_tasks(&queue, program->options.thread_count), work_on_jobs, &queue);
    for (uint32_t i = 0; i < count; i++) {
        succeeded = succeeded && finish_job(&jobs[i], binary, statistics);
        arena_free(&jobs[i].ssa_arena);
        arena_free(&jobs[i].final_arena);
    }
    return succeeded;
}

bool emit_bifrost(struct program *program, const struct bifrost_options *options, struct bytes *out,
                  struct bytes *statistics)
{
    struct bi_binary binary = {.gpu = options->gpu};
    describe_module(program, &binary);
    // One thread needs memory for only one kernel at a time.
    uint32_t together = program->options.thread_count > 1 ? program->kernels.count : 1;
    for (uint32_t first = 0; first < program->kernels.count; first += together)
        if (!compile_kernels(program, &program->kernels.items[first], together, options, &binary, statistics))
            return false;
    bi_write_binary(&binary, out);
    return true;
}
