// aclc: compiles OpenCL C to SPIR-V for Vulkan, or to Mali Bifrost machine code.
// Any number of threads may compile at once. The library never prints, writes files or ends the process.
#ifndef ACLC_ACLC_H
#define ACLC_ACLC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ACLC_API __attribute__((visibility("default")))

enum aclc_target { ACLC_VULKAN, ACLC_BIFROST };

enum aclc_flags {
    ACLC_COLOUR = 1, // the log holds terminal colour codes
    // The call is all that the process does: with no input, or for "-", it reads standard input, and it leaves its
    // memory for the system to take back.
    ACLC_COMMAND_LINE = 2,
};

struct aclc_file {
    const char *name;
    const void *data;
    size_t size;
};

// Zero what you do not need. The library keeps no pointer into a request.
struct aclc_request {
    enum aclc_target target;
    unsigned flags; // aclc_flags

    // Options are those of aclspv and aclbi. A word that is no option names a file to compile along with `sources`.
    const char *options;          // split into words as a shell would, with no expansion
    const char *const *arguments; // more words, taken as they are
    size_t argument_count;

    const struct aclc_file *sources; // compiled and linked together
    size_t source_count;
    const struct aclc_file *headers; // #include finds these as if they were on disk under their names
    size_t header_count;
};

// Stands for any set, binding, offset or id that does not apply.
#define ACLC_NONE UINT32_MAX

enum aclc_argument_kind {
    ACLC_ARGUMENT_VALUE,
    ACLC_ARGUMENT_GLOBAL,
    ACLC_ARGUMENT_CONSTANT,
    ACLC_ARGUMENT_LOCAL,
    ACLC_ARGUMENT_IMAGE,
    ACLC_ARGUMENT_SAMPLER,
};

// How a Vulkan host passes an argument. On Bifrost it is always ACLC_RESOURCE_NONE: the runtime places arguments.
enum aclc_resource {
    ACLC_RESOURCE_NONE,
    ACLC_RESOURCE_STORAGE_BUFFER,
    ACLC_RESOURCE_UNIFORM_BUFFER,
    ACLC_RESOURCE_PUSH_CONSTANT,
    ACLC_RESOURCE_SAMPLED_IMAGE,
    ACLC_RESOURCE_STORAGE_IMAGE,
    ACLC_RESOURCE_UNIFORM_TEXEL_BUFFER,
    ACLC_RESOURCE_STORAGE_TEXEL_BUFFER,
    ACLC_RESOURCE_SAMPLER,
    ACLC_RESOURCE_WORKGROUP,
};

struct aclc_argument {
    const char *name;
    const char *type_name; // as written
    enum aclc_argument_kind kind;
    uint32_t size; // bytes in the value, or in one of the elements pointed to

    enum aclc_resource resource;
    uint32_t set, binding;
    uint32_t offset;         // within the resource, of a value or a buffer's device address
    uint32_t length_spec_id; // the specialisation constant that takes a local argument's number of elements
};

struct aclc_kernel {
    const char *name;
    const struct aclc_argument *arguments;
    uint32_t argument_count;
    uint32_t required_local_size[3]; // zeros when any size will do
    uint32_t local_memory_size;      // bytes of local variables
    uint32_t push_constant_size;     // Vulkan only
    uint32_t required_subgroup_size; // 0 when any size will do
};

struct aclc_result {
    bool succeeded;
    const char *log; // errors and warnings; never null

    // What the command line would write, each under its name. The first is the binary, or the form that the options
    // chose in its place; --reflect and -MD add more. None after a failure.
    const struct aclc_file *outputs;
    size_t output_count;

    // These are empty when the options stop before a binary is made.
    const struct aclc_kernel *kernels;
    size_t kernel_count;
    const char *const *features; // that a Vulkan device must have, by Vulkan's names
    size_t feature_count;

    // Vulkan only: compile again with -arch=spir64 -physical-storage-buffers if the device allows. Either the compile
    // failed for want of them, or a kernel writes out a buffer's address, which without them means nothing elsewhere.
    bool needs_device_addresses;
};

// Never returns null. Everything that the result points to lives until aclc_free_result.
ACLC_API const struct aclc_result *aclc_compile(const struct aclc_request *request);
ACLC_API void aclc_free_result(const struct aclc_result *result);

// For example "0.1.0".
ACLC_API const char *aclc_version(void);

#ifdef __cplusplus
}
#endif

#endif
