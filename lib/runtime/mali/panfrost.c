// A real Mali, through Linux's panfrost driver. This has run only against the tests' stand-in, never on hardware.
// Distributions do not install the driver's header, so its requests are declared here; the stand-in reads them through
// the kernel's own declarations.
#include "bifrost/isa/descriptors.h"
#include "runtime/mali/driver.h"
#include "support/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libdrm/drm.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

struct submit_request {
    uint64_t job, input_syncs;
    uint32_t input_sync_count, output_sync;
    uint64_t handles;
    uint32_t handle_count, requirements;
};

struct wait_request {
    uint32_t handle, padding;
    int64_t deadline_ns;
};

struct create_request {
    uint32_t size, flags, handle, padding;
    uint64_t address;
};

struct map_request {
    uint32_t handle, flags;
    uint64_t offset;
};

struct parameter_request {
    uint32_t parameter, padding;
    uint64_t value;
};

#define SUBMIT DRM_IOW(DRM_COMMAND_BASE + 0, struct submit_request)
#define WAIT_FOR_BUFFER DRM_IOW(DRM_COMMAND_BASE + 1, struct wait_request)
#define CREATE_BUFFER DRM_IOWR(DRM_COMMAND_BASE + 2, struct create_request)
#define MAP_BUFFER DRM_IOWR(DRM_COMMAND_BASE + 3, struct map_request)
#define GET_PARAMETER DRM_IOWR(DRM_COMMAND_BASE + 4, struct parameter_request)

enum { PRODUCT_ID = 0, CORES_PRESENT = 2, PRIVATE_THREADS = 39, NOT_EXECUTABLE = 1 };
enum { FIRST_RENDER_NODE = 128, RENDER_NODE_COUNT = 64, WAIT_SECONDS = 10, DRIVER_TIME_LIMIT_MS = 500 };

struct panfrost {
    struct mali_driver driver;
    int file;
    struct heap data, code;
    pthread_mutex_t job_lock; // one job at a time, so that its time is its own
    bool is_lost;             // a job never ended, and may still be writing
};

// One of the driver's buffer objects.
struct panfrost_block {
    struct heap_block block;
    struct mali_buffer buffer;
};

static bool ask(int file, unsigned long request, void *argument)
{
    while (ioctl(file, request, argument) < 0)
        if (errno != EINTR && errno != EAGAIN)
            return false;
    return true;
}

static void destroy_block(struct heap_block *block)
{
    const struct panfrost *panfrost = block->heap->owner;
    const struct mali_buffer *buffer = &((struct panfrost_block *)block)->buffer;
    if (buffer->data)
        munmap(buffer->data, buffer->size);
    if (buffer->handle)
        ask(panfrost->file, DRM_IOCTL_GEM_CLOSE, &(struct drm_gem_close){.handle = buffer->handle});
}

static bool create_block(struct call *call, struct heap_block *block)
{
    const struct panfrost *panfrost = block->heap->owner;
    struct mali_buffer *buffer = &((struct panfrost_block *)block)->buffer;
    bool is_code = block->heap == &panfrost->code;
    struct create_request create = {.size = (uint32_t)block->size, .flags = is_code ? 0 : NOT_EXECUTABLE};
    if (!ask(panfrost->file, CREATE_BUFFER, &create))
        return call_fail(call, DEVICE_OUT_OF_MEMORY, "cannot allocate %u bytes of GPU memory: %m", create.size);
    *buffer = (struct mali_buffer){NULL, (uint32_t)create.address, create.size, create.handle, is_code};
    if (create.address < MALI_LOWEST_ADDRESS || create.address + create.size > 1ull << 32)
        return call_fail(call, DEVICE_OUT_OF_MEMORY,
                         "the driver put a buffer at 0x%" PRIx64 ", which 32-bit kernels cannot reach", create.address);
    struct map_request map = {.handle = buffer->handle};
    void *data = ask(panfrost->file, MAP_BUFFER, &map)
                     ? mmap(NULL, buffer->size, PROT_READ | PROT_WRITE, MAP_SHARED, panfrost->file, (off_t)map.offset)
                     : MAP_FAILED;
    if (data == MAP_FAILED)
        return call_fail(call, DEVICE_OUT_OF_MEMORY, "cannot map GPU memory: %m");
    buffer->data = data;
    return true;
}

static bool allocate(struct call *call, struct mali_driver *driver, struct mali_allocation *allocation)
{
    struct panfrost *panfrost = (struct panfrost *)driver;
    struct mali_buffer *buffer = &allocation->buffer;
    if (!heap_take(call, buffer->is_code ? &panfrost->code : &panfrost->data,
                   align_up(buffer->size, MALI_BUFFER_ALIGNMENT), allocation->alignment, &allocation->piece))
        return false;
    const struct mali_buffer *whole = &((struct panfrost_block *)allocation->piece.block)->buffer;
    buffer->data = whole->data + allocation->piece.range.start;
    buffer->address = whole->address + (uint32_t)allocation->piece.range.start;
    buffer->handle = whole->handle;
    return true;
}

static void free_allocation(struct mali_driver *driver, const struct mali_allocation *allocation)
{
    (void)driver;
    heap_give(&allocation->piece);
}

static const char *fault_name(uint8_t status)
{
    switch (status) {
    case BI_JOB_INVALID_PC: return "a branch to an invalid address";
    case BI_JOB_INVALID_ENCODING: return "an invalid instruction";
    case BI_JOB_BARRIER_FAULT: return "a barrier fault";
    case BI_JOB_INVALID_DATA: return "invalid data";
    default:
        return status >= BI_JOB_PAGE_FAULT ? "a page fault" : status < BI_JOB_INVALID_PC ? "a job fault" : "a fault";
    }
}

// A wait also succeeds after a fault, or after the kernel has reset the GPU, so only the job itself can tell. On a page
// fault the kernel disables the address space, and the GPU can write no status: such a job ends early and unmarked.
static bool check_status(struct call *call, const struct mali_submission *submission, uint64_t elapsed_ns)
{
    const char *name = submission->simulation.name;
    struct bi_job job;
    memcpy(&job, submission->job->data, offsetof(struct bi_job, fault_address) + sizeof job.fault_address);
    uint8_t status = (uint8_t)job.status;
    if (status == BI_JOB_DONE)
        return true;
    if (status >= BI_JOB_CONFIGURATION_FAULT)
        return call_fail(call, DEVICE_FAULT, "%s stopped with %s (status 0x%02x, address 0x%" PRIx64 ")", name,
                         fault_name(status), status, job.fault_address);
    if (!status && elapsed_ns < DRIVER_TIME_LIMIT_MS * 1000000ull)
        return call_fail(call, DEVICE_FAULT,
                         "%s stopped with a page fault: it reached outside its buffers, at an address that dmesg shows",
                         name);
    return call_fail(call, DEVICE_FAULT, "%s timed out: the driver stops a job after %d ms (status 0x%02x)", name,
                     DRIVER_TIME_LIMIT_MS, status);
}

static int compare_handles(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

// The kernel refuses a list that names an object twice.
static bool submit(struct call *call, const struct panfrost *panfrost, const struct mali_submission *submission)
{
    uint32_t *handles = arena_array(&call->scratch, uint32_t, submission->buffer_count), count = 0;
    for (uint32_t i = 0; i < submission->buffer_count; i++)
        handles[i] = submission->buffers[i].handle;
    qsort(handles, submission->buffer_count, sizeof *handles, compare_handles);
    for (uint32_t i = 0; i < submission->buffer_count; i++)
        if (!count || handles[count - 1] != handles[i])
            handles[count++] = handles[i];
    struct submit_request request = {
        .job = submission->job->address, .handles = (uintptr_t)handles, .handle_count = count};
    return ask(panfrost->file, SUBMIT, &request) ||
           call_fail(call, DEVICE_LOST, "cannot submit %s: %m", submission->simulation.name);
}

// The fences order the host's accesses to the mapped memory with the GPU's, which an Arm CPU does not do unasked.
static bool submit_and_wait(struct call *call, struct panfrost *panfrost, const struct mali_submission *submission)
{
    const char *name = submission->simulation.name;
    if (panfrost->is_lost)
        return call_fail(call, DEVICE_LOST, "cannot run %s: the GPU has stopped answering", name);
    atomic_thread_fence(memory_order_seq_cst);
    uint64_t start = device_clock_ns();
    if (!submit(call, panfrost, submission))
        return false;
    struct wait_request wait = {.handle = submission->job->handle,
                                .deadline_ns = (int64_t)start + WAIT_SECONDS * 1000000000ll};
    panfrost->is_lost = !ask(panfrost->file, WAIT_FOR_BUFFER, &wait);
    atomic_thread_fence(memory_order_seq_cst);
    if (!panfrost->is_lost)
        return check_status(call, submission, device_clock_ns() - start);
    if (errno == ETIMEDOUT)
        return call_fail(call, DEVICE_LOST, "%s timed out: the GPU did not answer in %d s", name, WAIT_SECONDS);
    return call_fail(call, DEVICE_LOST, "cannot wait for %s: %m", name);
}

static bool run_job(struct call *call, struct mali_driver *driver, const struct mali_submission *submission)
{
    struct panfrost *panfrost = (struct panfrost *)driver;
    call_lock(call, &panfrost->job_lock);
    bool has_run = submit_and_wait(call, panfrost, submission);
    call_unlock(call);
    return has_run;
}

static void close_driver(struct mali_driver *driver)
{
    struct panfrost *panfrost = (struct panfrost *)driver;
    heap_trim(&panfrost->data);
    heap_trim(&panfrost->code);
    close(panfrost->file);
}

// A parameter that the kernel is too old to know reads as zero.
static uint64_t get_parameter(int file, uint32_t parameter)
{
    struct parameter_request request = {.parameter = parameter};
    return ask(file, GET_PARAMETER, &request) ? request.value : 0;
}

#define USE_VULKAN "use the device vulkan, if it has a Vulkan driver"

static const struct bi_gpu *identify(int file, const char *path, struct bytes *findings)
{
    char name[sizeof "panfrost" + 1] = "";
    struct drm_version version = {.name = name, .name_len = sizeof name - 1};
    ask(file, DRM_IOCTL_VERSION, &version);
    if (!strcmp(name, "panthor"))
        bytes_printf(findings, " %s is a Valhall or later Mali, not a Bifrost: " USE_VULKAN ".", path);
    if (!strcmp(name, "lima"))
        bytes_printf(findings, " %s is an Utgard Mali, which cannot run compute kernels.", path);
    if (strcmp(name, "panfrost") != 0)
        return NULL;
    // Midgard's ids predate the scheme in which the top nibble is the architecture, and Valhall's is 9 or more.
    uint32_t id = (uint32_t)get_parameter(file, PRODUCT_ID);
    const struct bi_gpu *gpu = bi_gpu_with_id(id);
    if (!gpu)
        bytes_printf(findings, " %s, with product id 0x%x, is %s: " USE_VULKAN ".", path, id,
                     id < 0x1000    ? "a Midgard Mali, not a Bifrost"
                     : id >= 0x9000 ? "a Valhall Mali, not a Bifrost"
                                    : "not a known Bifrost GPU");
    return gpu;
}

static void describe_driver(struct panfrost *panfrost, const struct bi_gpu *gpu)
{
    uint64_t cores = MAX(get_parameter(panfrost->file, CORES_PRESENT), 1);
    panfrost->driver = (struct mali_driver){.gpu = gpu,
                                            .core_count = (uint32_t)__builtin_popcountll(cores),
                                            .core_slots = ceil_log2(cores + 1),
                                            .private_threads = (uint32_t)get_parameter(panfrost->file, PRIVATE_THREADS),
                                            .allocate = allocate,
                                            .free = free_allocation,
                                            .run_job = run_job,
                                            .close = close_driver};
    heap_create(&panfrost->data, panfrost, sizeof(struct panfrost_block), create_block, destroy_block);
    heap_create(&panfrost->code, panfrost, sizeof(struct panfrost_block), create_block, destroy_block);
    pthread_mutex_init(&panfrost->job_lock, NULL);
}

struct mali_driver *open_panfrost_driver(struct arena *arena, unsigned *node, struct bytes *findings)
{
    struct panfrost *panfrost = arena_new(arena, struct panfrost);
    while (*node < RENDER_NODE_COUNT) {
        char path[sizeof "/dev/dri/renderD4294967295"];
        snprintf(path, sizeof path, "/dev/dri/renderD%u", FIRST_RENDER_NODE + (*node)++);
        panfrost->file = open(path, O_RDWR | O_CLOEXEC);
        if (panfrost->file < 0 && (errno == EACCES || errno == EPERM))
            bytes_printf(findings, " This user may not open %s: join the group that owns it, usually 'render'.", path);
        if (panfrost->file < 0)
            continue;
        const struct bi_gpu *gpu = identify(panfrost->file, path, findings);
        if (gpu) {
            describe_driver(panfrost, gpu);
            return &panfrost->driver;
        }
        close(panfrost->file);
    }
    if (!access("/dev/mali0", F_OK))
        bytes_printf(findings, " /dev/mali0 is Arm's own driver: boot a kernel that has panfrost, or " USE_VULKAN ".");
    return NULL;
}
