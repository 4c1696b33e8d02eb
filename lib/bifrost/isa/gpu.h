// The Bifrost GPUs, and what a compiler or loader must know of each.
#ifndef ACLC_BIFROST_ISA_GPU_H
#define ACLC_BIFROST_ISA_GPU_H

#include "bifrost/isa/instruction.h"
#include "support/arena.h"

enum {
    BI_GPU_COUNT = 6,
    BI_MIN_WARP_SIZE = 4,
    BI_MAX_WARP_SIZE = 8,
    BI_MAX_GROUP_SIZE = 256,       // work-items; it fits every GPU in either register mode
    BI_MAX_LOCAL_SIZE = 32768,     // bytes of local memory in a work-group
    BI_MAX_PRIVATE_SIZE = 1 << 20, // bytes of private memory in a work-item
    BI_MAX_IMAGES = 128,           // attributes, and also textures
    BI_MAX_SAMPLERS = 16,
    BI_MAX_CODE_SIZE = 1 << 24, // bytes in a kernel
};

// The registers that a kernel has in 32-register mode: r0 to r15 and r48 to r63.
#define BI_HALF_REGISTER_FILE 0xffff00000000ffffull

// Registers that can be set at launch.
enum {
    BI_LOCAL_ID_XY = 55, // x in the low half, y in the high
    BI_LOCAL_ID_Z = 56,  // in the low half; the high half is undefined
    BI_GROUP_ID_X = 57,  // then y and z; each job counts from zero
    BI_GLOBAL_ID_X = 60, // likewise, with no offset
};

struct bi_gpu {
    const char *name;     // "g52"
    uint16_t product_id;  // of one revision
    uint8_t architecture; // 6 or 7
    uint8_t warp_size;
    uint16_t threads_per_core;
    bool has_32_register_mode; // if so, using all 64 halves threads_per_core
    bool aligns_staging;       // staging registers start at a multiple of their count, rounded up to a power of two
    uint8_t features;          // bi_feature
};

extern const struct bi_gpu bi_gpus[BI_GPU_COUNT];

#define BI_DEFAULT_GPU "g52"

// These return null for a GPU that is not in the table.
const struct bi_gpu *bi_gpu_named(const char *name);
const struct bi_gpu *bi_gpu_with_id(uint32_t product_id);
// Says why a name is not in the table, and what to do: "the Mali-G57 is a Valhall GPU, not a Bifrost: ...".
const char *bi_explain_unknown_gpu(struct arena *arena, const char *name);

static inline bool bi_gpu_has(const struct bi_gpu *gpu, enum bi_opcode opcode)
{
    return !(bi_operations[opcode].features & ~gpu->features);
}

// Whether the compiler may emit this: it has run on hardware, or stands in for a table operation that the G71 lacks.
bool bi_is_trusted(const struct bi_gpu *gpu, enum bi_unit unit, const struct bi_instruction *instruction);

#endif
