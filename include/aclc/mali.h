// aclc-mali: loads what aclbi compiled and launches it, on a Mali through Linux's panfrost driver or on the simulator.
// The panfrost path has run only against a stand-in, never on hardware.
// One thread at a time may use a device and its programs; separate devices are independent. Nothing is printed,
// and a call that runs out of memory fails like any other.
#ifndef ACLC_MALI_H
#define ACLC_MALI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ACLC_MALI_API __attribute__((visibility("default")))

struct aclc_mali;
struct aclc_mali_program;

enum aclc_mali_kind { ACLC_MALI_HARDWARE, ACLC_MALI_SIMULATOR };

enum aclc_mali_argument_kind {
    ACLC_MALI_VALUE,
    ACLC_MALI_BUFFER, // null `data` is a null pointer
    ACLC_MALI_LOCAL,  // only `size` counts
    ACLC_MALI_IMAGE,  // its texels are tightly packed
    ACLC_MALI_SAMPLER,
    ACLC_MALI_PITCHED_IMAGE, // `size` is its row pitch times the number of rows in all its slices or layers
};

// The first three are OpenCL's constants, such as CL_MEM_OBJECT_IMAGE2D, CL_RGBA and CL_FLOAT.
struct aclc_mali_image {
    uint32_t type, channel_order, channel_type;
    uint32_t width, height, depth, layers; // 0 or 1 where the type has none
};

// The kernel uses memory from aclc_mali_allocate() in place, starting at any multiple of 128 bytes. Other memory is
// copied to the GPU and, unless it is read-only, back; such arguments must start at the same byte or not overlap.
// An image is always copied if it has several rows and their pitch is not a multiple of 64 bytes.
struct aclc_mali_argument {
    enum aclc_mali_argument_kind kind;
    void *data;
    size_t size;
    bool is_read_only;
    struct aclc_mali_image image;
    uint32_t sampler; // OpenCL C's CLK_* bits
};

// What a kernel declares. The names last until its program is unloaded.
struct aclc_mali_parameter {
    const char *name;
    const char *type_name; // without typedefs: "float4*"
    enum aclc_mali_argument_kind kind;
    uint32_t size; // bytes in a value, or in one of the elements pointed to
};

struct aclc_mali_range {
    uint32_t dimensions; // 1 to 3
    uint32_t global_size[3];
    uint32_t local_size[3]; // zeros to have one chosen
    uint32_t global_offset[3];
};

// Always sets `*mali`, so that the log can say why it failed. Close it either way.
ACLC_MALI_API bool aclc_mali_open(enum aclc_mali_kind kind, struct aclc_mali **mali);
// Frees the device with all its programs and memory.
ACLC_MALI_API void aclc_mali_close(struct aclc_mali *mali);

// Why the last call failed, and what the last launch printed. Both last until the next call that can fail.
ACLC_MALI_API const char *aclc_mali_log(const struct aclc_mali *mali);
ACLC_MALI_API const char *aclc_mali_output(const struct aclc_mali *mali);

// What to give aclbi's --gpu. The simulator runs code for any.
ACLC_MALI_API const char *aclc_mali_gpu(const struct aclc_mali *mali);

// Zeroed memory that both the host and the GPU see, or null.
ACLC_MALI_API void *aclc_mali_allocate(struct aclc_mali *mali, size_t size);
ACLC_MALI_API void aclc_mali_free(struct aclc_mali *mali, void *memory);
// The least row pitch with which an image in such memory is used in place; 0 for an unknown type or format.
ACLC_MALI_API size_t aclc_mali_row_pitch(const struct aclc_mali *mali, const struct aclc_mali_image *image);

// Copies the contents of a .bi file. Returns null if it is damaged or is for another GPU.
ACLC_MALI_API struct aclc_mali_program *aclc_mali_load(struct aclc_mali *mali, const void *binary, size_t size);
ACLC_MALI_API void aclc_mali_unload(struct aclc_mali *mali, struct aclc_mali_program *program);

// Both count from 0. Past the last kernel the first returns null, and past its last parameter the second fails.
ACLC_MALI_API const char *aclc_mali_kernel_name(const struct aclc_mali_program *program, uint32_t index);
ACLC_MALI_API bool aclc_mali_get_parameter(struct aclc_mali *mali, const struct aclc_mali_program *program,
                                           const char *kernel, uint32_t position,
                                           struct aclc_mali_parameter *parameter);

// Runs a kernel to its end, in as many jobs as its range needs.
ACLC_MALI_API bool aclc_mali_launch(struct aclc_mali *mali, struct aclc_mali_program *program, const char *kernel,
                                    const struct aclc_mali_range *range, const struct aclc_mali_argument *arguments,
                                    uint32_t argument_count);

#ifdef __cplusplus
}
#endif

#endif
