// What the loader needs from a Mali: memory, and a way to run one job. Linux's panfrost driver and the simulator both
// provide it, so everything above this is the same on both. Any thread may call a driver at any time.
#ifndef ACLC_RUNTIME_MALI_DRIVER_H
#define ACLC_RUNTIME_MALI_DRIVER_H

#include "bifrost/sim/sim.h"
#include "runtime/heap.h"

enum { MALI_LOWEST_ADDRESS = 32 << 20, MALI_BUFFER_ALIGNMENT = 128, MALI_PAGE_SIZE = 4096 }; // the GPU's own pages

// Bytes that the host and the GPU both see. The GPU's addresses are from MALI_LOWEST_ADDRESS to 4 GiB.
struct mali_buffer {
    uint8_t *data;
    uint32_t address, size;
    uint32_t handle; // of the driver's object that holds it
    bool is_code;
};

// Set the buffer's `size` and `is_code`, and the alignment. `data` may offer host memory for use in place.
struct mali_allocation {
    struct mali_buffer buffer;
    uint32_t alignment;
    struct heap_piece piece; // the rest is the driver's own; its range is empty until the allocation is made
    bool is_borrowed;
};

struct mali_submission {
    const struct bi_gpu *gpu;
    const struct mali_buffer *job;     // starts with the job's descriptor
    const struct mali_buffer *buffers; // all that the job may touch, `job` included; they may overlap
    uint32_t buffer_count;
    struct sim_options simulation; // a real GPU uses only the name
};

// A driver's own struct starts with this one.
struct mali_driver {
    const struct bi_gpu *gpu;
    uint32_t core_count, core_slots; // memory is shared out by slot: the highest core's number, plus one
    uint32_t private_threads;        // for how many threads each core needs private memory; 0 for the GPU's default

    // The memory starts with any contents. The size of code is a power of two, so that it crosses no 16 MiB boundary.
    bool (*allocate)(struct call *call, struct mali_driver *driver, struct mali_allocation *allocation);
    void (*free)(struct mali_driver *driver, const struct mali_allocation *allocation);
    // Returns once the job has finished.
    bool (*run_job)(struct call *call, struct mali_driver *driver, const struct mali_submission *submission);
    void (*close)(struct mali_driver *driver);
};

// A driver lives in `arena`.
struct mali_driver *open_simulated_driver(struct arena *arena, const struct bi_gpu *gpu);
// Opens the next render node from `*node` that has a Bifrost GPU, and moves `*node` past it. Start it at 0. Each GPU
// that is passed over adds a sentence to `findings`. Returns null once there are no more.
struct mali_driver *open_panfrost_driver(struct arena *arena, unsigned *node, struct bytes *findings);

#endif
