// A program binary: what CL_PROGRAM_BINARIES gives and the cache keeps. docs/opencl.md has the format.
#ifndef ACLC_OPENCL_PROGRAM_BINARY_H
#define ACLC_OPENCL_PROGRAM_BINARY_H

#include "interface/signature.h"
#include "opencl/program/record.h"

// The options that still matter when an object is linked, or a kernel launched. These numbers are stored.
enum build_flag {
    BUILD_NON_UNIFORM = 1 << 0,
    BUILD_EXACT_DIVISION = 1 << 1,
    BUILD_FAST_MATH = 1 << 2,
    BUILD_FLUSH_SUBNORMALS = 1 << 3,
    BUILD_ARGUMENT_INFO = 1 << 4,
};

struct binary_kernel {
    struct signature signature; // what clSetKernelArg and clGetKernelArgInfo need of it
    const char *failure;        // why the code lacks it; empty otherwise
};

struct program_binary {
    uint32_t type;      // CL_PROGRAM_BINARY_TYPE_*
    const char *target; // the GPU, as for aclbi, or the Vulkan device's name
    uint32_t address_bits;
    struct digest maker; // of our build, the device and its driver: where all are the same, the code needs no checks
    uint32_t flags;
    uint32_t global_variable_size;
    struct binary_kernel *kernels;
    uint32_t kernel_count;
    const void *code; // bitcode, a .bi file or SPIR-V; an executable with no working kernel has none
    size_t code_size;
    const void *object; // the bitcode of an executable, if large_buffers.c may need it
    size_t object_size;
};

uint32_t binary_type_qualifiers(const struct argument *argument); // CL_KERNEL_ARG_TYPE_*
void binary_write(const struct program_binary *binary, struct bytes *file);
// Takes any bytes. Returns null, or what is wrong with them. The result points into `file` and `arena`.
const char *binary_read(struct arena *arena, const void *file, size_t size, struct program_binary *binary);

#endif
