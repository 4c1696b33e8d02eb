// What every device offers: it loads a program, says how each kernel is called, and runs launches.
// Callers go through launch_kernel(), which checks a launch against its kernel first, so a device may assume that the
// arguments have the right number, kinds and sizes. Failures are reported to the device's diagnostics.
#ifndef ACLC_RUNTIME_DEVICE_H
#define ACLC_RUNTIME_DEVICE_H

#include "runtime/image.h"
#include "support/diagnostics.h"
#include "support/vector.h"

enum parameter_kind {
    PARAMETER_UNUSED, // the program says nothing about it: any argument is taken, and ignored
    PARAMETER_VALUE,
    PARAMETER_BUFFER,
    PARAMETER_LOCAL,
    PARAMETER_IMAGE,
    PARAMETER_SAMPLER,
};

struct parameter {
    enum parameter_kind kind;
    const char *name, *type_name; // null when unknown; the type is spelt as in OpenCL C: "float4*", "image2d_t"
    // Of a value; 0 when unknown. If this is the unpadded size of a 3-vector, the padded size is taken too, and the
    // other way round; the device always gets at least `size` bytes.
    uint32_t size;
    bool may_be_address; // of a value that the program cannot tell from a buffer's address: a buffer is taken too
};

struct kernel_interface {
    const char *name;
    struct parameter *parameters;
    uint32_t parameter_count;
    uint32_t required_local_size[3]; // zeros when any size will do
};

// A device's own program struct starts with this one.
struct device_program {
    struct kernel_interface *kernels;
    uint32_t kernel_count;
};

// Host memory that a kernel sees. Two arguments that point at one of these are one buffer on the device.
struct buffer {
    uint8_t *data;
    size_t size;    // at least 1
    bool is_output; // the device copies its contents back after the launch
};

struct launch_argument {
    enum parameter_kind kind;
    struct buffer *buffer; // a buffer, null for a null pointer; or an image's texels, tightly packed
    const uint8_t *value;  // a value's bytes
    size_t size;           // bytes of a value or of a local array
    struct image image;
    uint32_t sampler; // SAMPLER_* bits
};

struct specialisation {
    uint32_t id;
    const char *value; // read as the constant's own type
};

struct launch {
    uint32_t kernel;     // index into device_program.kernels
    uint32_t dimensions; // 1 to 3; sizes in the other dimensions are 1, and offsets 0
    // The local size need not divide the global size: a device refuses that if the program was not compiled for it.
    // Callers may leave it all zero. A device then gets the required size, or a divisor with at most 64 work-items.
    uint32_t global_size[3], local_size[3], global_offset[3];
    struct launch_argument *arguments;
    uint32_t argument_count;
    const struct specialisation *specialisations; // only Vulkan has these
    uint32_t specialisation_count;
    bool wants_profile;
    // If not null, called now and then during a long launch.
    void (*progress)(void *context, uint64_t groups_done, uint64_t group_count);
    void *progress_context;
};

struct statistic {
    const char *name; // one word
    uint64_t value;
};

// Work executed on behalf of one source line. Line 0 collects what has no location.
struct profile_line {
    const char *file;
    uint32_t line;
    uint64_t tuples, accesses, cache_lines;
};

// Set `printed.arena` and leave the rest zero. The vectors and their text go in that arena too.
struct launch_result {
    struct bytes printed; // what the kernel's printf calls made: see runtime/printf.h
    double kernel_ms;     // without set-up and copies
    VECTOR(struct statistic) statistics;
    VECTOR(struct profile_line) profile; // one entry for each line, in any order
};

struct program_source {
    const char *name;    // for messages
    const uint8_t *data; // aligned for any type; outlives the device
    size_t size;
    const char *build_options; // for a device that compiles OpenCL C itself
};

// A device's own struct starts with this one.
struct device {
    const char *name; // for people: "llvmpipe (LLVM 15.0.6, 256 bits)"
    struct arena *arena;
    struct diagnostics *diagnostics;
    // Returns null on failure. The program lives until the device is closed, and so do its program-scope variables.
    struct device_program *(*load)(struct device *device, const struct program_source *source);
    bool (*launch)(struct device *device, struct device_program *program, const struct launch *launch,
                   struct launch_result *result);
    void (*close)(struct device *device);
};

struct device_request {
    struct arena *arena; // outlives the device
    struct diagnostics *diagnostics;
    uint32_t index; // among the devices of its kind
    // For the simulator alone.
    uint32_t table_error; // each table operation's result is moved by up to this many ulp
    uint64_t tuple_limit; // a work-group that runs more counts as endless; 0 for the default
};

// Each returns null, having said why, if there is no such device.
struct device *open_vulkan_device(const struct device_request *request);
struct device *open_opencl_device(const struct device_request *request);
struct device *open_simulator_device(const struct device_request *request); // models the GPU that a program names
struct device *open_mali_device(const struct device_request *request);

// The value of aclbi's --gpu for a device that open_mali_device() returned.
const char *mali_device_gpu(const struct device *device);

bool launch_kernel(struct device *device, struct device_program *program, const struct launch *launch,
                   struct launch_result *result);

// "parameter 2 (float* x) of saxpy", for messages.
const char *describe_parameter(struct arena *arena, const struct kernel_interface *kernel, uint32_t position);
// A monotonic clock, for launch_result.kernel_ms.
double clock_ms(void);

#endif
