// What the loader needs from a Mali: memory, and a way to run one job. Linux's panfrost driver and the simulator both
// provide it, so everything above this is the same on both.
#ifndef ACLC_RUNTIME_MALI_DRIVER_H
#define ACLC_RUNTIME_MALI_DRIVER_H

#include "bifrost/sim/sim.h"

// Zeroed at first. It starts on a page, between 32 MiB and 4 GiB.
struct mali_buffer {
    uint8_t *data;
    uint32_t address, size, handle;
};

struct mali_submission {
    const struct mali_buffer *job;     // starts with the job's descriptor
    const struct mali_buffer *buffers; // all that the job may touch, `job` included
    uint32_t buffer_count;
    struct sim_options simulation; // a real GPU uses only the name
};

// A driver's own struct starts with this one. Failures are reported to `diagnostics`.
struct mali_driver {
    struct diagnostics *diagnostics;
    bool is_simulated;
    const struct bi_gpu *gpu; // the simulator is whichever GPU this says at the time
    uint32_t core_count;      // as memory is shared out: the highest core's number, plus one
    uint32_t private_threads; // for how many threads each core needs private memory; 0 for the GPU's default

    // The size of code must be a power of two, which keeps it from crossing a 16 MiB boundary.
    bool (*create_buffer)(struct mali_driver *driver, uint32_t size, bool is_code, struct mali_buffer *buffer);
    void (*destroy_buffer)(struct mali_driver *driver, const struct mali_buffer *buffer);
    // Returns once the job has finished.
    bool (*run_job)(struct mali_driver *driver, const struct mali_submission *submission);
    void (*close)(struct mali_driver *driver);
};

// The driver lives in `arena`.
struct mali_driver *open_simulated_driver(struct arena *arena, struct diagnostics *diagnostics);
// Returns null, having said why, unless there is a Bifrost GPU number `index`.
struct mali_driver *open_panfrost_driver(struct arena *arena, struct diagnostics *diagnostics, uint32_t index);

#endif
