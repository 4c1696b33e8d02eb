// The Mali device: it puts a .bi in GPU memory and turns each launch into the hardware's own jobs.
#ifndef ACLC_RUNTIME_MALI_LOADER_H
#define ACLC_RUNTIME_MALI_LOADER_H

#include "bifrost/isa/binary.h"
#include "bifrost/isa/descriptors.h"
#include "runtime/backend.h"
#include "runtime/mali/driver.h"

struct mali_device {
    struct device base;
    struct mali_driver *driver;
};

struct mali_memory {
    struct device_memory base;
    struct mali_allocation allocation;
};

// A kernel's code is checked and put in GPU memory at its first launch.
struct mali_code {
    struct mali_allocation allocation;
    const char *title;                             // "kernel saxpy"; null until it is ready
    _Atomic(struct sim_translation *) translation; // a launch takes it out while it runs
};

struct mali_program {
    struct device_program base;
    struct bi_binary binary;
    struct mali_allocation constant_data, global_data;
    pthread_mutex_t lock;   // of the arena and the code
    struct mali_code *code; // in step with the kernels
};

// One launch in progress.
struct mali_launch {
    struct call *call;
    struct mali_device *device;
    struct mali_program *program;
    const struct bi_kernel *kernel;
    struct mali_code *code;
    const struct launch *request;
    VECTOR(struct mali_buffer) buffers;         // all that its jobs may touch
    VECTOR(struct mali_allocation) allocations; // that end with it
    struct mali_buffer *argument_memory;        // for each argument, its part of a buffer; for local memory, the offset
    struct mali_buffer uniform_block, printf_buffer, descriptors;
    uint32_t local_size; // with the local arguments
    struct bi_job job;   // all but its range
    struct bi_state state;
    struct sim_translation *translation;
    struct sim_counts counts;
    struct sim_clause_counts *clause_counts;
    uint64_t groups_done, group_total, job_count;
    struct outcome *outcome;
    bool has_run;
};

// device.c. An allocation can be freed whether or not it was made.
bool mali_allocate(struct call *call, struct mali_device *device, uint64_t size, uint32_t alignment,
                   struct mali_allocation *allocation);
void mali_free(struct mali_device *device, const struct mali_allocation *allocation);

// launch.c
bool mali_prepare_launch(struct call *call, struct checked_launch *checked);
bool mali_run_launch(struct call *call, struct device_queue *queue, const struct device_command *command,
                     struct outcome *outcome);
bool mali_allocate_for_launch(struct mali_launch *launch, uint64_t size, uint32_t alignment,
                              struct mali_buffer *buffer);

// uniforms.c
uint32_t mali_first_global_id(const struct launch *request, const struct group_box *range, unsigned axis);
void mali_write_uniforms(const struct mali_launch *launch, const struct group_box *range);

// images.c
bool mali_describe_images(struct mali_launch *launch);

// jobs.c
bool mali_describe_state(struct mali_launch *launch);
bool mali_run_jobs(struct mali_launch *launch);
// The most groups for the next job, after one that was allowed `budget` ran `groups` in that time.
uint32_t mali_next_job_size(uint32_t budget, uint64_t groups, uint64_t elapsed_ns);

// profile.c
void mali_report_work(const struct mali_launch *launch, struct outcome *outcome);

#endif
