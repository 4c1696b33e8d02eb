// Runs the back end's rows of the pass table on each kernel, on several threads if asked, and gathers the results.
#include "bifrost/codegen/codegen.h"

#include "bifrost/bir/liveness.h"
#include "bifrost/codegen/calls/calls.h"
#include "bifrost/codegen/emit/describe.h"
#include "bifrost/codegen/emit/pack.h"
#include "bifrost/codegen/select/select.h"
#include "bifrost/isa/rules.h"
#include "lower/pass_table.h"
#include "support/numbers.h"
#include "support/threads.h"

// One kernel. Between selection and packing it changes nothing outside itself, so that part may run on any thread.
struct job {
    struct program *program;
    const struct kernel *kernel;
    struct arena ssa_arena, *final_arenas; // one of those for each function
    bir_functions functions;               // each after its callees, and once compiled, the copy that is
    struct spill_counts spills;
    const char *fault; // of the compiler's own
    struct bi_kernel output;
    struct register_attempt attempt;
    const struct pass *next_pass;
    bool has_left_ssa;
};

static bool finish_bir_pass(struct job *job, const struct pass *pass)
{
    struct program *program = job->program;
    struct bir_function *function = job->attempt.function;
    if (finish_back_end_pass(program, pass))
        bir_print(&program->diagnostics->text, function);
    const char *problem = program->options.verify_each && !function->entry->tuples.count
                              ? bir_validate(function, !job->has_left_ssa)
                              : NULL;
    if (problem)
        job->fault = arena_printf(&job->ssa_arena, "invalid BIR after %s: %s", pass->name, problem);
    return !problem;
}

static bool run_bir_pass(struct job *job, const struct pass *pass)
{
    const struct bir_pass *step = pass->in_back_end;
    bool succeeded = true;
    if (step->on_attempt)
        succeeded = step->on_attempt(&job->attempt);
    else
        step->on_function(job->attempt.function);
    job->has_left_ssa |= step->on_function == bir_leave_ssa;
    if (!succeeded) // the time still counts
        charge_time_to_pass(job->program, pass);
    return succeeded && finish_bir_pass(job, pass);
}

// Runs the rows before the first that needs a plan.
static bool optimise_function(struct job *job)
{
    for (; ((const struct bir_pass *)job->next_pass->in_back_end)->on_function; job->next_pass++)
        if (!run_bir_pass(job, job->next_pass))
            return false;
    return true;
}

static bool try_plan(struct job *job)
{
    for (const struct pass *pass = job->next_pass; pass->in_back_end; pass++)
        if (!run_bir_pass(job, pass))
            return false;
    return true;
}

// Returns a scheduled copy, in `arena`, that has its registers.
static struct bir_function *fit_registers(struct job *job, struct bir_function *function, struct arena *arena)
{
    job->attempt = bir_first_attempt(function, job->program->options.optimisation_level > 0);
    do {
        arena_free(arena);
        job->attempt.function = bir_clone(function, arena);
        if (try_plan(job))
            return job->attempt.function;
    } while (!job->fault && bir_next_attempt(&job->attempt));
    if (!job->fault)
        job->fault = "no assignment of registers was found";
    return NULL;
}

static void compile_function(struct job *job, uint32_t position)
{
    struct bir_function *function = job->attempt.function = job->functions.items[position];
    const struct pass *select = find_pass(&job->program->target, "select");
    job->next_pass = select + 1;
    job->has_left_ssa = false;
    if (position)
        bir_follow_function(function, job->functions.items[position - 1]);
    if (!finish_bir_pass(job, select) || !optimise_function(job))
        return;
    struct bir_function *finished = fit_registers(job, function, &job->final_arenas[position]);
    if (!finished)
        return;
    job->functions.items[position] = finished;
    job->output.register_count = MAX(job->output.register_count, job->attempt.plan->registers);
    job->spills.stores += job->attempt.spills.stores;
    job->spills.loads += job->attempt.spills.loads;
    if (function->site_count)
        bir_record_clobbers(function, finished);
}

static bool within_limit(const struct job *job, uint64_t amount, unsigned limit, const char *what)
{
    return amount <= limit || report_past_limit(job->program, job->kernel->function,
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
    job->functions = select_kernel(&selector, &job->ssa_arena);
    job->final_arenas = arena_array(&job->ssa_arena, struct arena, job->functions.count);
    charge_time_to_pass(job->program, find_pass(&job->program->target, "select"));
    vector_for_each (function, &job->functions)
        if (!bir_liveness_is_within_limit(*function))
            return report_unsupported(job->program, job->kernel->function,
                                      "kernel '%s' keeps too many values live across too many branches; the limit on "
                                      "Bifrost is %d values times blocks",
                                      job->output.name, BIR_MOST_LIVE_VALUES);
    return job->functions.count;
}

static uint32_t size_of_job(const struct job *job)
{
    uint32_t size = 0;
    vector_for_each (function, &job->functions)
        size += (*function)->value_count;
    return size;
}

static void work_on_jobs(void *queue, unsigned thread)
{
    (void)thread;
    for (struct job *job; (job = take_task(queue));)
        for (uint32_t i = 0; i < job->functions.count && !job->fault; i++)
            compile_function(job, i);
}

static bool finish_job(struct job *job, struct bi_binary *binary, struct bytes *statistics)
{
    struct program *program = job->program;
    struct bir_function *whole = job->fault ? NULL : bir_link_functions(job->functions.items, job->functions.count);
    if (whole) {
        job->output.private_size = whole->private_size;
        job->fault = pack_function(program->arena, whole, &job->output);
    }
    if (job->fault)
        return report_unsupported(program, job->kernel->function, "internal error: %s", job->fault);
    charge_time_to_pass(program, find_pass(&program->target, "emit"));
    if (statistics)
        describe_statistics(statistics, whole, &job->output, &job->spills);
    vector_push(program->arena, &binary->kernels, job->output);
    return within_limits(job) &&
           (!program->options.verify_each ||
            bi_check_kernel(binary->gpu, &job->output, /*takes_stored_code=*/false, program->diagnostics));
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
        vector_push(program->arena, &queue.tasks, {&jobs[i], size_of_job(&jobs[i])});
    }
    if (succeeded)
        run_on_threads(plan_tasks(&queue, program->options.thread_count), work_on_jobs, &queue);
    for (uint32_t i = 0; i < count; i++) {
        succeeded = succeeded && finish_job(&jobs[i], binary, statistics);
        for (uint32_t function = 0; function < jobs[i].functions.count; function++)
            arena_free(&jobs[i].final_arenas[function]);
        arena_free(&jobs[i].ssa_arena);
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
