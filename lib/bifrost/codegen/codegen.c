// Runs the back end's rows of the pass table on each kernel, on several threads if asked, and gathers the results.
#include "bifrost/codegen/codegen.h"

#include "bifrost/bir/liveness.h"
#include "bifrost/codegen/emit/describe.h"
#include "bifrost/codegen/emit/pack.h"
#include "bifrost/codegen/select/select.h"
#include "bifrost/isa/rules.h"
#include "lower/pass_table.h"
#include "support/numbers.h"
#include "support/threads.h"

// Twice the threads are worth recomputing up to this share of a kernel's work.
#define MAX_RECOMPUTED_SHARE 0.2

// One way to try to fit the registers. Values that stay in temporaries make room, and groups waste some, so only
// assigning them tells.
struct register_plan {
    unsigned registers;
    unsigned spill_limit, schedule_limit;
    bool copies_staging;
};

static const struct register_plan plans[] = {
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
    job->has_left_ssa |= step->on_function == leave_ssa;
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

bool spill_for_plan(struct register_attempt *attempt)
{
    bool may_use_memory = attempt->plan->registers == BI_REGISTER_COUNT;
    if (attempt->pressure <= attempt->plan->spill_limit)
        return true;
    if (!spill(attempt->function, attempt->plan->spill_limit, may_use_memory, &attempt->spills) ||
        (!may_use_memory && attempt->spills.recomputed_share > MAX_RECOMPUTED_SHARE))
        return false;
    remove_dead_code(attempt->function);
    return true;
}

bool group_staging_for_plan(struct register_attempt *attempt)
{
    group_staging(attempt->function, attempt->plan->copies_staging);
    return true;
}

bool schedule_for_plan(struct register_attempt *attempt)
{
    schedule(attempt->function, attempt->plan->schedule_limit, attempt->effort);
    return true;
}

bool assign_registers_for_plan(struct register_attempt *attempt)
{
    return assign_registers(attempt->function,
                            attempt->plan->registers == BI_REGISTER_COUNT ? UINT64_MAX : BI_HALF_REGISTER_FILE);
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
        job->attempt = (struct register_attempt){.function = attempt,
                                                 .plan = plan,
                                                 .pressure = pressure,
                                                 .effort = job->program->options.optimisation_level > 0};
        if (try_plan(job))
            return attempt;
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
    const struct pass *select = find_pass(&job->program->target, "select");
    job->attempt.function = job->function = select_kernel(&selector, &job->ssa_arena);
    job->next_pass = select + 1;
    if (job->function)
        finish_bir_pass(job, select);
    return job->function;
}

static void work_on_jobs(void *queue, unsigned thread)
{
    (void)thread;
    for (struct job *job; (job = take_task(queue));)
        if (!job->fault && optimise_function(job))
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
    charge_time_to_pass(program, find_pass(&program->target, "emit"));
    if (statistics)
        print_statistics(statistics, job->function, &job->output, &job->attempt.spills);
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
