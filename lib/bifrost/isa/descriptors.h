// The structures in GPU memory that start a compute job, as the hardware reads them. Unnamed bits are zero.
// Bit-fields fill each word from its lowest bit, as they do in every little-endian ABI.
#ifndef ACLC_BIFROST_ISA_DESCRIPTORS_H
#define ACLC_BIFROST_ISA_DESCRIPTORS_H

#include <stdint.h>

enum bi_job_status {
    BI_JOB_DONE = 0x01,
    BI_JOB_CONFIGURATION_FAULT = 0x40,
    BI_JOB_READ_FAULT = 0x42,
    BI_JOB_INVALID_PC = 0x50,
    BI_JOB_INVALID_ENCODING = 0x51,
    BI_JOB_BARRIER_FAULT = 0x55,
    BI_JOB_INVALID_DATA = 0x58,
    BI_JOB_PAGE_FAULT = 0xc0, // and up
};

enum { BI_JOB_COMPUTE = 4, BI_JOB_FLAGS = 3, BI_MAX_GROUP_COUNT = 65535, BI_DESCRIPTOR_ALIGNMENT = 64 };

struct bi_job {
    uint32_t status, first_incomplete_task; // these three are written by the GPU
    uint64_t fault_address;
    uint32_t has_64_bit_pointers : 1, type : 7, waits_for_earlier_jobs : 1, : 7, index : 16;
    uint16_t dependencies[2];
    uint64_t next_job;
    // The local sizes and then the group counts, each less one, packed at these shifts.
    uint32_t invocations;
    uint32_t size_y_shift : 5, size_z_shift : 5, count_x_shift : 6, count_y_shift : 6, count_z_shift : 6,
        group_split : 4;
    uint32_t : 26, task_split : 4, : 2;
    uint32_t unused_0[5];
    uint32_t flags;
    uint32_t unused_1[5];
    uint64_t uniform_buffers, textures, samplers, push_buffer, state, attribute_buffers, attributes;
    uint64_t unused_2[4];
    uint64_t local_storage, unused_3;
};

enum { BI_64_REGISTERS = 0, BI_32_REGISTERS = 2, BI_FIRST_PRELOAD = 48 };

struct bi_state {
    uint64_t program;
    uint16_t sampler_count, texture_count, attribute_count, unused_0;
    uint32_t uniform_buffer_count : 8, : 3, has_barrier : 1, register_mode : 2, : 18;
    uint32_t unused_1[7];
    uint32_t preloads : 15, push_count : 7, : 10; // bit n preloads register BI_FIRST_PRELOAD + n
    uint32_t unused_2[3];
};

enum { BI_NO_LOCAL_MEMORY = 31, BI_MIN_LOCAL_SIZE = 128, BI_PRIVATE_UNIT = 16 };

struct bi_local_storage {
    // A work-item has BI_PRIVATE_UNIT << private_shift bytes, and a work-group 1 << (local_scale - 1).
    uint32_t private_shift : 5, : 27;
    uint32_t instances_log2 : 5, : 3, local_scale : 5, : 19;
    uint64_t private_base, local_base, unused;
};

// A pixel format's fields: a channel order, then `size`, the number of channels less one, and `type`.
enum bi_channel_size { BI_CHANNEL_8 = 3, BI_CHANNEL_16, BI_CHANNEL_32, BI_CHANNEL_FLOAT = 7 };
// With BI_CHANNEL_FLOAT, BI_CHANNEL_UNORM means 32 bits and BI_CHANNEL_SINT 16.
enum bi_channel_type { BI_CHANNEL_SNORM = 3, BI_CHANNEL_UINT, BI_CHANNEL_UNORM, BI_CHANNEL_SINT };
enum { BI_FORMAT_SIZE_SHIFT = 12, BI_FORMAT_COUNT_SHIFT = 15, BI_FORMAT_TYPE_SHIFT = 17 };
// An order is four selectors on v6, and one of a list on v7.
#define BI_SELECT(r, g, b, a) ((r) | (g) << 3 | (b) << 6 | (a) << 9)
enum { BI_SELECT_ZERO = 4, BI_SELECT_ONE, BI_SELECT_RGBA = BI_SELECT(0, 1, 2, 3) };
enum { BI_V7_RGBA = 0, BI_V7_BGRA = 4, BI_V7_RGB1 = 16 };

// An image's address, rows and layers are all aligned.
enum { BI_MAX_IMAGE_EXTENT = 65536, BI_IMAGE_ALIGNMENT = 64 };

// An image that is read or written without a sampler has an attribute and, two buffer indices each, one of these.
struct bi_attribute {
    uint32_t buffer_index : 9, : 1, format : 22;
    uint32_t offset;
};

enum { BI_BUFFER_END = 1, BI_BUFFER_LINEAR_3D = 5, BI_BUFFER_TYPE_MASK = 63, BI_BUFFER_CONTINUATION = 32 };

struct bi_attribute_buffer {
    uint64_t address_and_type;
    uint32_t texel_size, size;
    uint16_t continuation, last_x, last_y, last_z;
    uint32_t row_stride, slice_stride;
};

enum { BI_DESCRIPTOR_SAMPLER = 1, BI_DESCRIPTOR_TEXTURE = 2, BI_TEXTURE_LINEAR = 2 };

struct bi_texture {
    uint32_t type : 4, dimensions : 2, : 4, format : 22;
    uint16_t last_x, last_y;
    uint32_t swizzle : 12, ordering : 4, : 16;
    uint32_t unused;
    uint64_t surfaces; // one for each layer
    uint32_t last_layer, last_z;
};

struct bi_surface {
    uint64_t address;
    uint32_t row_stride, slice_stride;
};

enum bi_wrap { BI_WRAP_REPEAT = 8, BI_WRAP_EDGE = 9, BI_WRAP_BORDER = 11, BI_WRAP_MIRROR = 12 };
enum { BI_NO_MIPMAPS = 1 };

struct bi_sampler_descriptor {
    uint32_t type : 4, : 4, wrap_z : 4, wrap_y : 4, wrap_x : 4, : 1, rounds_to_even : 1, : 3, is_normalised : 1,
        clamps_layers : 1, minify_nearest : 1, magnify_nearest : 1, : 1, mipmap_mode : 2;
    uint32_t unused[3];
    uint32_t border[4];
};

_Static_assert(sizeof(struct bi_job) == 192 && sizeof(struct bi_state) == 64 && sizeof(struct bi_local_storage) == 32 &&
                   sizeof(struct bi_attribute_buffer) == 32 && sizeof(struct bi_texture) == 32 &&
                   sizeof(struct bi_sampler_descriptor) == 32,
               "The descriptors have the hardware's sizes");

#endif
