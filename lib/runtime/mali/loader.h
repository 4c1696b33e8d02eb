// The Mali device: it puts a .bi in GPU memory and turns each launch into the hardware's own jobs.
#ifndef ACLC_RUNTIME_MALI_LOADER_H
#define ACLC_RUNTIME_MALI_LOADER_H

#include "bifrost/isa/binary.h"
#include "bifrost/isa/descriptors.h"
#include "runtime/device.h"
#include "runtime/mali/driver.h"

struct mali_device {
    struct device device;
    struct mali_driver *driver;
    uint32_t table_error;
    uint64_t tuple_limit;
    VECTOR(struct mali_buffer) lasting_buffers; // of programs, and those that launches use in place
};

struct mali_program {
    struct device_program program;
    struct bi_binary binary;
    struct mali_buffer constant_data, global_data; // without data where there is none
    struct mali_buffer *code;                      // likewise, until a kernel's first launch
};

// Part of a launch's range that one job covers.
struct mali_job_range {
    uint32_t first_group[3], group_count[3], local_size[3];
};

// One launch in progress.
struct mali_launch {
    struct arena arena;
    struct mali_device *device;
    struct diagnostics *diagnostics;
    struct mali_program *program;
    const struct bi_kernel *kernel;
    const struct launch *request;
    VECTOR(struct mali_buffer) buffers;     // all that its jobs may touch
    VECTOR(struct mali_buffer) own_buffers; // those that end with it
    struct mali_buffer *argument_memory;    // for each argument, its part of a buffer; for local memory, the offset
    struct mali_buffer uniform_block, printf_buffer, descriptors;
    uint32_t local_size; // with the local arguments
    struct bi_job job;   // all but its range
    struct bi_state state;
    struct sim_counts counts;
    struct sim_clause_counts *clause_counts;
    uint64_t groups_done, group_total, job_count;
};

// device.c. Memory that lasts until it is freed or the device is closed.
bool mali_allocate(struct mali_device *device, uint64_t size, bool is_code, struct mali_buffer *buffer);
void mali_free(struct mali_device *device, const void *data);

// launch.c
bool mali_launch(struct device *device, struct device_program *program, const struct launch *request,
                 struct launch_result *result);
void mali_use_buffer(struct mali_launch *launch, const struct mali_buffer *buffer);
bool mali_allocate_for_launch(struct mali_launch *launch, uint64_t size, struct mali_buffer *buffer);

// arguments.c
bool mali_place_arguments(struct mali_launch *launch);
void mali_copy_results(const struct mali_launch *launch);

// uniforms.c
uint32_t mali_group_count(const struct launch *request, unsigned axis);
uint32_t mali_first_global_id(const struct launch *request, const struct mali_job_range *range, unsigned axis);
void mali_write_uniforms(const struct mali_launch *launch, const struct mali_job_range *range);

// images.c
uint64_t mali_row_stride(const struct image *image);
bool mali_describe_images(struct mali_launch *launch);

// jobs.c
bool mali_describe_state(struct mali_launch *launch, const struct mali_buffer *code);
bool mali_run_jobs(struct mali_launch *launch);

// profile.c
void mali_report_work(const struct mali_launch *launch, struct launch_result *result);

#endif
