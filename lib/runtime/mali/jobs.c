// Writes a launch's job and state descriptors, and cuts its range into jobs. A job has one local size, at most 65535
// groups a side, and on real hardware must end within 500 ms.
#include "runtime/mali/loader.h"
#include "support/numbers.h"

#include <string.h>

// With so few groups, a range's six fields always fit in the descriptor's 32 bits.
enum { MAX_GROUPS_IN_JOB = 1 << 20 };
// The first job just fills the cores. A job of 20 ms is long beside the cost of submitting it, and leaves room within
// the driver's 500 ms for the next one's groups to be 25 times as slow.
enum { FIRST_GROUPS_PER_CORE = 8, AIMED_JOB_NS = 20000000 };

struct descriptors {
    struct bi_job job;
    struct bi_state state;
    struct bi_local_storage storage;
};

static bool provide_private_memory(struct mali_launch *launch, struct bi_local_storage *storage)
{
    const struct mali_driver *driver = launch->device->driver;
    uint32_t size = launch->kernel->private_size;
    if (!size)
        return true;
    uint64_t threads = driver->private_threads                          ? driver->private_threads
                       : launch->program->binary.gpu->architecture == 6 ? 384
                                                                        : 768;
    storage->private_shift = ceil_log2((size + BI_PRIVATE_UNIT - 1) / BI_PRIVATE_UNIT);
    struct mali_buffer area;
    if (!mali_allocate_for_launch(launch, (threads * driver->core_slots * BI_PRIVATE_UNIT) << storage->private_shift,
                                  MALI_PAGE_SIZE, &area))
        return false;
    storage->private_base = area.address;
    return true;
}

// Each core gets an instance for every group that it could hold at once.
static bool provide_local_memory(struct mali_launch *launch, struct bi_local_storage *storage)
{
    const struct mali_driver *driver = launch->device->driver;
    const struct launch *request = launch->request;
    storage->instances_log2 = BI_NO_LOCAL_MEMORY;
    if (!launch->local_size)
        return true;
    uint32_t group_size = 1, count_bits = 0;
    for (unsigned axis = 0; axis < 3; axis++) {
        group_size *= request->local_size[axis];
        count_bits += ceil_log2(launch_group_count(request, axis));
    }
    unsigned size_log2 = ceil_log2(MAX(launch->local_size, BI_MIN_LOCAL_SIZE));
    unsigned instances_log2 =
        MIN(count_bits, ceil_log2((launch->program->binary.gpu->threads_per_core + group_size - 1) / group_size));
    struct mali_buffer area;
    if (!mali_allocate_for_launch(launch, (uint64_t)driver->core_slots << size_log2 << instances_log2, MALI_PAGE_SIZE,
                                  &area))
        return false;
    storage->instances_log2 = instances_log2;
    storage->local_scale = size_log2 + 1;
    storage->local_base = area.address;
    return true;
}

bool mali_describe_state(struct mali_launch *launch)
{
    const struct bi_kernel *kernel = launch->kernel;
    if (!mali_allocate_for_launch(launch, sizeof(struct descriptors), MALI_BUFFER_ALIGNMENT, &launch->descriptors))
        return false;
    struct bi_state *state = &launch->state;
    state->program = launch->code->allocation.buffer.address;
    state->has_barrier = (kernel->flags & BI_KERNEL_HAS_BARRIER) != 0;
    state->register_mode = kernel->register_count == 32 ? BI_32_REGISTERS : BI_64_REGISTERS;
    state->preloads = (uint32_t)(kernel->preloads >> BI_FIRST_PRELOAD);
    state->push_count = (kernel->push_words + 1) / 2;

    struct bi_job *job = &launch->job;
    job->has_64_bit_pointers = job->waits_for_earlier_jobs = true;
    job->type = BI_JOB_COMPUTE;
    job->index = 1;
    job->flags = BI_JOB_FLAGS;
    job->push_buffer = launch->uniform_block.address;
    job->state = launch->descriptors.address + offsetof(struct descriptors, state);
    job->local_storage = launch->descriptors.address + offsetof(struct descriptors, storage);

    struct descriptors descriptors = {.state = *state};
    if (!provide_private_memory(launch, &descriptors.storage) || !provide_local_memory(launch, &descriptors.storage))
        return false;
    memcpy(launch->descriptors.data, &descriptors, sizeof descriptors);
    return true;
}

static void describe_range(struct bi_job *job, const struct group_box *range)
{
    unsigned shifts[7] = {0}, task_split = 0;
    job->invocations = 0;
    for (unsigned i = 0; i < 6; i++) {
        uint32_t size = i < 3 ? range->local_size[i] : range->group_count[i - 3];
        job->invocations |= (uint32_t)((uint64_t)(size - 1) << shifts[i]);
        shifts[i + 1] = shifts[i] + ceil_log2(size);
        task_split += i < 3 ? ceil_log2(size + 1) : 0;
    }
    job->size_y_shift = shifts[1];
    job->size_z_shift = shifts[2];
    job->count_x_shift = job->group_split = shifts[3];
    job->count_y_shift = shifts[4];
    job->count_z_shift = shifts[5];
    job->task_split = task_split;
}

static void report_progress(void *context, uint64_t groups_of_job)
{
    const struct mali_launch *launch = context;
    if (launch->request->progress)
        launch->request->progress(launch->request->progress_context, launch->groups_done + groups_of_job,
                                  launch->group_total);
}

static uint64_t groups_in(const struct group_box *range)
{
    return (uint64_t)range->group_count[0] * range->group_count[1] * range->group_count[2];
}

static bool run_job(struct mali_launch *launch, const struct group_box *range)
{
    describe_range(&launch->job, range);
    memcpy(launch->descriptors.data, &launch->job, sizeof launch->job);
    mali_write_uniforms(launch, range);
    struct mali_submission submission = {launch->program->binary.gpu,
                                         &launch->descriptors,
                                         launch->buffers.items,
                                         launch->buffers.count,
                                         {.name = launch->code->title,
                                          .local_size = launch->local_size,
                                          .private_size = launch->kernel->private_size,
                                          .table_error = launch->device->base.settings.table_error,
                                          .tuple_limit = launch->device->base.settings.tuple_limit,
                                          .counts = &launch->counts,
                                          .clause_counts = launch->clause_counts,
                                          .progress = report_progress,
                                          .progress_context = launch,
                                          .translation = &launch->translation}};
    for (unsigned axis = 0; axis < 3; axis++)
        submission.simulation.first_global_id[axis] = mali_first_global_id(launch->request, range, axis);
    if (!launch->device->driver->run_job(launch->call, launch->device->driver, &submission))
        return false;
    launch->job_count++;
    launch->groups_done += groups_in(range);
    return true;
}

// The largest box of at most `budget` groups that continues from `done` in x, y, z order: part of a row, whole rows,
// or whole planes.
static struct group_box next_range(const struct group_box *whole, const uint32_t done[3], uint32_t budget)
{
    struct group_box range = *whole;
    for (unsigned axis = 0; axis < 3; axis++) {
        range.first_group[axis] += done[axis];
        range.group_count[axis] = MIN(MIN(whole->group_count[axis] - done[axis], budget), BI_MAX_GROUP_COUNT);
        budget = range.group_count[axis] == whole->group_count[axis] ? budget / range.group_count[axis] : 1;
    }
    return range;
}

// Returns whether any groups remain.
static bool advance(const struct group_box *whole, const struct group_box *range, uint32_t done[3])
{
    for (unsigned axis = 0; axis < 3; axis++) {
        done[axis] += range->group_count[axis];
        if (done[axis] < whole->group_count[axis])
            return true;
        done[axis] = 0;
    }
    return false;
}

uint32_t mali_next_job_size(uint32_t budget, uint64_t groups, uint64_t elapsed_ns)
{
    uint64_t in_aimed_time = groups * AIMED_JOB_NS / MAX(elapsed_ns, 1);
    if (elapsed_ns > AIMED_JOB_NS)
        return (uint32_t)MAX(in_aimed_time, 1);
    return (uint32_t)MAX(budget, MIN(MIN(in_aimed_time, 2 * groups), MAX_GROUPS_IN_JOB));
}

// On hardware, jobs start small and then grow or shrink with the time that they take.
static bool run_groups(struct mali_launch *launch, const struct group_box *whole)
{
    bool is_single = launch->kernel->flags & BI_KERNEL_SINGLE_JOB;
    bool is_timed = launch->device->base.info.kind == DEVICE_MALI && !is_single;
    uint32_t cores = launch->device->driver->core_count;
    uint32_t budget = is_timed ? FIRST_GROUPS_PER_CORE * cores : MAX_GROUPS_IN_JOB, done[3] = {0};
    struct group_box range;
    do {
        range = next_range(whole, done, budget);
        if (is_single && memcmp(&range, whole, sizeof range) != 0)
            return call_fail(launch->call, DEVICE_BAD_RANGE,
                             "%s was compiled for one job, which cannot hold this range", launch->code->title);
        uint64_t start = is_timed ? device_clock_ns() : 0;
        if (!run_job(launch, &range))
            return false;
        // Fewer groups than cores would take no less time.
        if (is_timed)
            budget = MAX(mali_next_job_size(budget, groups_in(&range), device_clock_ns() - start), cores);
        if (launch->groups_done < launch->group_total)
            report_progress(launch, 0);
    } while (advance(whole, &range, done));
    return true;
}

bool mali_run_jobs(struct mali_launch *launch)
{
    const struct launch *request = launch->request;
    launch->group_total =
        (uint64_t)launch_group_count(request, 0) * launch_group_count(request, 1) * launch_group_count(request, 2);
    for (unsigned shape = 0; shape < MOST_GROUP_SHAPES; shape++) {
        struct group_box box;
        if (launch_group_box(request, shape, &box) && !run_groups(launch, &box))
            return false;
    }
    return true;
}
