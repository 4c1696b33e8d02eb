// The contents of a .bi file: everything that a loader needs. docs/bifrost-abi.md gives the format.
// The numbers of these enums are stored in files, so they only ever grow at the end.
#ifndef ACLC_BIFROST_ISA_BINARY_H
#define ACLC_BIFROST_ISA_BINARY_H

#include "bifrost/isa/gpu.h"
#include "interface/printf.h"
#include "interface/signature.h"
#include "support/vector.h"

// What the loader can copy. Each is a little-endian number of 8 bytes unless noted, so 32-bit code takes the first 4.
enum bi_uniform_source {
    BI_UNIFORM_LITERAL,  // `index` itself
    BI_UNIFORM_ARGUMENT, // argument `index`: a value's bytes, a buffer's address or 0, a local array's offset, or a
                         //   sampler's CLK_ mask
    // Of dimension `index`. A launch may take several jobs, and the id registers count from zero in each.
    BI_UNIFORM_GLOBAL_SIZE,
    BI_UNIFORM_LOCAL_SIZE,
    BI_UNIFORM_ENQUEUED_LOCAL_SIZE,
    BI_UNIFORM_NUM_GROUPS,
    BI_UNIFORM_GLOBAL_OFFSET,
    BI_UNIFORM_FIRST_GROUP_ID,  // get_group_id() is its register plus this
    BI_UNIFORM_FIRST_GLOBAL_ID, // get_global_id() is its register plus this, which includes the offset
    BI_UNIFORM_WORK_DIM,
    // Addresses, plus `index` bytes.
    BI_UNIFORM_CONSTANT_DATA,
    BI_UNIFORM_GLOBAL_DATA,
    BI_UNIFORM_PRINTF_BUFFER,
    BI_UNIFORM_BLOCK, // the uniform block itself, for what is not pushed or is indexed at run time
    // Of image argument `index`.
    BI_UNIFORM_IMAGE_WIDTH,
    BI_UNIFORM_IMAGE_HEIGHT,
    BI_UNIFORM_IMAGE_DEPTH,
    BI_UNIFORM_IMAGE_ARRAY_SIZE,
    BI_UNIFORM_IMAGE_CHANNEL_ORDER, // CLK_RGBA and so on
    BI_UNIFORM_IMAGE_CHANNEL_TYPE,  // CLK_FLOAT and so on
    BI_UNIFORM_SOURCE_COUNT
};

// Copies `size` bytes from byte `from` of a source to byte `to` of the kernel's uniform block.
struct bi_uniform {
    uint32_t source, index;
    uint32_t from, to, size;
};

#define BI_NO_ARGUMENT UINT32_MAX

struct bi_sampler {
    uint32_t argument; // or BI_NO_ARGUMENT for a literal sampler
    uint32_t mask;     // a literal's CLK_ mask
};

// From this tuple until the next entry's, the code came from this line. Entries are in the order of the code.
struct bi_line {
    uint32_t clause_offset, tuple;
    uint32_t file, line; // `file` indexes bi_binary.files; line 0 is unknown
};

enum bi_kernel_flag {
    BI_KERNEL_HAS_BARRIER = 1 << 0,
    BI_KERNEL_UNIFORM_GROUPS = 1 << 1, // the local size must divide the global size
    BI_KERNEL_SINGLE_JOB = 1 << 2,     // ignores the first ids, so it takes no offset and cannot be split
    BI_KERNEL_ALL_FLAGS = (1 << 3) - 1
};

struct bi_kernel {
    const char *name;
    const uint8_t *code; // padded; execution starts at byte 0
    uint32_t code_size;
    uint32_t flags;
    uint32_t register_count;           // 32 or 64
    uint64_t preloads;                 // bit n: register n is set at launch
    uint32_t local_size, private_size; // bytes; local arguments are placed after local_size
    uint32_t required_local_size[3];   // zeros when any size will do
    // The uniform block lies in global memory, aligned to 128 bytes. Its first push_words words are also the uniforms.
    uint32_t uniform_block_size, push_words;
    VECTOR(struct argument) arguments; // the file keeps no qualifiers, and types only without their typedefs
    VECTOR(struct bi_uniform) uniforms;
    // The descriptor tables: for each index, the image argument or sampler that it describes.
    VECTOR(uint32_t) attributes, textures;
    VECTOR(struct bi_sampler) samplers;
    VECTOR(struct bi_line) lines;
};

struct bi_data {
    const uint8_t *bytes; // loaded at a multiple of 4096
    uint32_t size;
};

struct bi_binary {
    const struct bi_gpu *gpu;
    VECTOR(struct bi_kernel) kernels;
    struct bi_data constant_data;
    struct bi_data global_data;  // program-scope variables, which keep their values between launches
    uint32_t printf_buffer_size; // 0 if nothing prints
    VECTOR(struct printf_format) printf_formats;
    VECTOR(const char *) files;
};

// `file` must be empty.
void bi_write_binary(const struct bi_binary *binary, struct bytes *file);

// Stores the checksum of a file that is otherwise complete. bi_write_binary() does this itself.
void bi_seal_binary(uint8_t *file, size_t size);

// Takes any bytes. On success every index and range in `binary` is valid, though its code is not yet checked, and it
// lives in `arena` alone. Errors start with `name`.
bool bi_read_binary(struct arena *arena, const uint8_t *file, size_t size, const char *name, struct bi_binary *binary,
                    struct diagnostics *diagnostics);

#endif
