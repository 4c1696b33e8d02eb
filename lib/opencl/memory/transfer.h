// Copies between any two of host memory, buffers and images.
#ifndef ACLC_OPENCL_MEMORY_TRANSFER_H
#define ACLC_OPENCL_MEMORY_TRANSFER_H

#include "opencl/memory/memory.h"

struct transfer_end {
    cl_mem memory; // or null for `host`
    const void *host;
    uint64_t origin[3];
    size_t row_pitch, slice_pitch; // not of an image; 0 for tightly packed
};

// The ends have been checked.
cl_int enqueue_transfer(const struct enqueue *call, const struct transfer_end *to, const struct transfer_end *from,
                        const uint64_t extent[3]);
cl_int enqueue_fill(const struct enqueue *call, cl_mem memory, const struct region *region, const void *pattern,
                    uint32_t pattern_size);

static inline struct transfer_end end_in_region(cl_mem memory, const struct region *region)
{
    return (struct transfer_end){.memory = memory, .origin = {region->origin[0], region->origin[1], region->origin[2]}};
}

#endif
