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
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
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
enum { FIRST_RENDER_NODE = 128, RENDER_NODE_COUNT = 64, LOWEST_ADDRESS = 32 << 20, WAIT_SECONDS = 10 };

struct panfrost {
    struct mali_driver driver;
    int file;
};

static bool ask(int file, unsigned long request, void *argument)
{
    while (ioctl(file, request, argument) < 0)
        if (errno != EINTR && errno != EAGAIN)
            return false;
    return true;
}

static int file_of(const struct mali_driver *driver)
{
    return ((const struct panfrost *)driver)->file;
}

static void destroy_buffer(struct mali_driver *driver, const struct mali_buffer *buffer)
{
    if (buffer->data)
        munmap(buffer->data, buffer->size);
    ask(file_of(driver), DRM_IOCTL_GEM_CLOSE, &(struct drm_gem_close){.handle = buffer->handle});
}

static bool map_buffer(struct mali_driver *driver, struct mali_buffer *buffer)
{
    struct map_request map = {.handle = buffer->handle};
    void *data = ask(file_of(driver), MAP_BUFFER, &map)
                     ? mmap(NULL, buffer->size, PROT_READ | PROT_WRITE, MAP_SHARED, file_of(driver), (off_t)map.offset)
                     : MAP_FAILED;
    if (data == MAP_FAILED)
        return report_error(driver->diagnostics, "cannot map GPU memory: %m");
    buffer->data = data;
    return true;
}

static bool create_buffer(struct mali_driver *driver, uint32_t size, bool is_code, struct mali_buffer *buffer)
{
    struct create_request create = {.size = size, .flags = is_code ? 0 : NOT_EXECUTABLE};
    if (!ask(file_of(driver), CREATE_BUFFER, &create))
        return report_error(driver->diagnostics, "cannot allocate %u bytes of GPU memory: %m", size);
    *buffer = (struct mali_buffer){.address = (uint32_t)create.address, .size = size, .handle = create.handle};
    if (create.address < LOWEST_ADDRESS || create.address + size > 1ull << 32)
        report_error(driver->diagnostics, "the driver put a buffer at 0x%" PRIx64 ", which 32-bit kernels cannot reach",
                     create.address);
    else if (map_buffer(driver, buffer))
        return true;
    destroy_buffer(driver, buffer);
    return false;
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

// A wait also succeeds after a fault, or after the kernel has reset the GPU, so only the job itself can tell.
static bool check_status(struct mali_driver *driver, const struct mali_submission *submission)
{
    struct bi_job job;
    memcpy(&job, submission->job->data, sizeof job);
    uint8_t status = (uint8_t)job.status;
    if (status == BI_JOB_DONE)
        return true;
    if (status < BI_JOB_CONFIGURATION_FAULT)
        return report_error(driver->diagnostics, "%s timed out: the driver stops a job after 500 ms (status 0x%02x)",
                            submission->simulation.name, status);
    return report_error(driver->diagnostics, "%s stopped with %s (status 0x%02x, address 0x%" PRIx64 ")",
                        submission->simulation.name, fault_name(status), status, job.fault_address);
}

static bool submit(struct mali_driver *driver, const struct mali_submission *submission)
{
    struct arena arena = {0};
    uint32_t *handles = arena_array(&arena, uint32_t, submission->buffer_count);
    for (uint32_t i = 0; i < submission->buffer_count; i++)
        handles[i] = submission->buffers[i].handle;
    struct submit_request request = {
        .job = submission->job->address, .handles = (uintptr_t)handles, .handle_count = submission->buffer_count};
    bool is_queued = ask(file_of(driver), SUBMIT, &request) ||
                     report_error(driver->diagnostics, "cannot submit %s: %m", submission->simulation.name);
    arena_free(&arena);
    return is_queued;
}

static bool run_job(struct mali_driver *driver, const struct mali_submission *submission)
{
    if (!submit(driver, submission))
        return false;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    struct wait_request wait = {.handle = submission->job->handle,
                                .deadline_ns = ((int64_t)now.tv_sec + WAIT_SECONDS) * 1000000000 + now.tv_nsec};
    if (ask(file_of(driver), WAIT_FOR_BUFFER, &wait))
        return check_status(driver, submission);
    if (errno == ETIMEDOUT)
        return report_error(driver->diagnostics, "%s timed out: the GPU did not answer in %d s",
                            submission->simulation.name, WAIT_SECONDS);
    return report_error(driver->diagnostics, "cannot wait for %s: %m", submission->simulation.name);
}

static void close_driver(struct mali_driver *driver)
{
    close(file_of(driver));
}

static bool is_panfrost(int file)
{
    char name[sizeof "panfrost" + 1] = "";
    struct drm_version version = {.name = name, .name_len = sizeof name - 1};
    return ask(file, DRM_IOCTL_VERSION, &version) && !strcmp(name, "panfrost");
}

static int open_render_node(struct diagnostics *diagnostics, uint32_t index)
{
    bool was_denied = false;
    for (int node = FIRST_RENDER_NODE; node < FIRST_RENDER_NODE + RENDER_NODE_COUNT; node++) {
        char path[sizeof "/dev/dri/renderD128"];
        snprintf(path, sizeof path, "/dev/dri/renderD%d", node);
        int file = open(path, O_RDWR | O_CLOEXEC);
        was_denied |= file < 0 && errno == EACCES;
        if (file >= 0 && is_panfrost(file) && !index--)
            return file;
        if (file >= 0)
            close(file);
    }
    report_error(diagnostics, "found no such Mali GPU with the panfrost driver%s",
                 was_denied ? "; this user may not open /dev/dri/renderD*, which usually takes the group 'render'"
                            : "");
    return -1;
}

// A parameter that the kernel is too old to know reads as zero.
static uint64_t get_parameter(int file, uint32_t parameter)
{
    struct parameter_request request = {.parameter = parameter};
    return ask(file, GET_PARAMETER, &request) ? request.value : 0;
}

struct mali_driver *open_panfrost_driver(struct arena *arena, struct diagnostics *diagnostics, uint32_t index)
{
    int file = open_render_node(diagnostics, index);
    if (file < 0)
        return NULL;
    uint32_t product_id = (uint32_t)get_parameter(file, PRODUCT_ID);
    const struct bi_gpu *gpu = bi_gpu_with_id(product_id);
    if (!gpu) {
        report_error(diagnostics, "this Mali, with product id 0x%x, is not a known Bifrost GPU", product_id);
        close(file);
        return NULL;
    }
    struct panfrost *panfrost = arena_new(arena, struct panfrost);
    panfrost->file = file;
    panfrost->driver = (struct mali_driver){.diagnostics = diagnostics,
                                            .gpu = gpu,
                                            .core_count = MAX(ceil_log2(get_parameter(file, CORES_PRESENT) + 1), 1),
                                            .private_threads = (uint32_t)get_parameter(file, PRIVATE_THREADS),
                                            .create_buffer = create_buffer,
                                            .destroy_buffer = destroy_buffer,
                                            .run_job = run_job,
                                            .close = close_driver};
    return &panfrost->driver;
}
