// Programs and kernels.
#ifndef ACLC_OPENCL_PROGRAM_PROGRAM_H
#define ACLC_OPENCL_PROGRAM_PROGRAM_H

#include "opencl/platform.h"
#include "opencl/program/binary.h"

#include <sys/queue.h>

// A program binary, read and, if it is an executable, on its device. Only `addressed` ever changes.
struct loaded_binary {
    struct arena arena;
    struct bytes file;
    struct program_binary contents;
    struct device_program *on_device; // null if there is no code to run
    struct loaded_binary *addressed;  // see large_buffers.c; under the program's lock
    struct digest pipelines_key;
    LIST_ENTRY(loaded_binary) link; // among those whose pipelines are cached
};

// What a program has for one device.
struct build {
    cl_build_status status;
    char *options, *log; // null before the first build
    struct loaded_binary *binary;
};

struct _cl_program {
    struct handle handle;
    char *source; // null unless it was made from source
    size_t source_size;
    uint32_t *il; // null unless it was made from SPIR-V
    size_t il_size;
    bool is_linked; // by clLinkProgram, so it cannot be built again
    cl_device_id devices[MOST_DEVICES];
    cl_uint device_count;

    pthread_mutex_t lock;  // guards the rest. While there are kernels, no build changes.
    uint32_t *specialised; // the SPIR-V to build; its constants may be set at any time
    size_t specialised_size;
    unsigned kernel_count;
    struct build builds[MOST_DEVICES];
};

// A kernel on one device.
struct kernel_code {
    struct loaded_binary *binary; // null if the program has no executable for it
    const struct binary_kernel *described;
    const struct device_kernel *loaded; // null if it is past a limit
    uint32_t index;
};

// What clSetKernelArg gave.
struct kernel_argument {
    bool is_set;
    size_t size;     // of local memory
    void *value;     // room for a value's bytes, or the memory object, which is not held
    uint64_t serial; // that object's
    uint32_t sampler;
};

struct _cl_kernel {
    struct handle handle;
    cl_program program;
    const struct signature *signature;
    struct kernel_code *codes;         // by the device's position in the context
    struct kernel_argument *arguments; // these, the codes and the values follow the kernel in its allocation
    struct kernel_profile *profile;
};

// loaded_binary.c. Copies the file. `problem` is a line or two for the user.
cl_int loaded_binary_create(cl_device_id device, const void *file, size_t size, struct loaded_binary **binary,
                            struct device_error *problem);
void loaded_binary_free(struct loaded_binary *binary);

// program.c
// Null devices stand for all of the context's. Returns null after setting `code`.
cl_program program_create(cl_context context, const cl_device_id *devices, cl_uint count, cl_int *code);
// These give null if nothing has been built. The first executable names the program's kernels. The caller has the lock.
const struct program_binary *program_executable(const struct build *build);
const struct program_binary *program_first_executable(cl_program program);

// kernel.c
struct kernel_code kernel_code_in(struct loaded_binary *binary, const char *name);

// large_buffers.c. Replaces the code if it cannot take buffers as large as the launch's.
cl_int kernel_suit_buffers(cl_kernel kernel, cl_device_id device, const struct launch *launch,
                           struct kernel_code *code);

// kernel_info.c
// Finds the kernel's code for a device of its context. It is an error if that cannot be launched.
cl_int kernel_find_code(cl_kernel kernel, unsigned position, const struct kernel_code **code);

#endif
