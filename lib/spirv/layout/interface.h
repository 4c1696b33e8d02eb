// What a Vulkan host must know to launch a module's kernels. The module's reflection says the same.
// Any set, binding, offset or id that does not apply is NOT_CHOSEN.
#ifndef ACLC_SPIRV_INTERFACE_H
#define ACLC_SPIRV_INTERFACE_H

#include "interface/signature.h"
#include "support/vector.h"

enum spirv_resource {
    RESOURCE_NONE,
    RESOURCE_STORAGE_BUFFER,
    RESOURCE_UNIFORM_BUFFER,
    RESOURCE_PUSH_CONSTANT,
    RESOURCE_SAMPLED_IMAGE,
    RESOURCE_STORAGE_IMAGE,
    RESOURCE_UNIFORM_TEXEL_BUFFER,
    RESOURCE_STORAGE_TEXEL_BUFFER,
    RESOURCE_SAMPLER,
    RESOURCE_WORKGROUP,
};

// Where the host puts one thing. With an `offset`, the thing is `size` bytes within the resource: a by-value argument,
// or a buffer's device address. Without, it is the whole resource.
struct spirv_place {
    enum spirv_resource resource;
    uint32_t set, binding;
    uint32_t offset, size;
};

struct spirv_argument {
    struct spirv_place place;
    uint32_t length_spec_id; // of a local argument: takes the number of its elements
    // Offsets of 32-bit push constants. A sampler whose mask is pushed must be bound with normalised coordinates.
    uint32_t channel_order_offset, channel_type_offset, sampler_mask_offset;
};

struct spirv_kernel {
    const struct signature *signature;
    struct spirv_argument *arguments; // parallel to the signature's
    uint32_t push_constant_size;      // bytes from offset 0, the module's own included; a multiple of 4
    uint32_t local_size;              // bytes of local variables, at their default lengths
    bool has_descriptors;             // in the set for arguments without aclspv_set
};

// The module's push constants that describe a launch, in the order they are laid out. Each is three uint.
enum spirv_launch_field {
    LAUNCH_GLOBAL_OFFSET,
    LAUNCH_ENQUEUED_LOCAL_SIZE,
    LAUNCH_GLOBAL_SIZE,
    LAUNCH_REGION_OFFSET,
    LAUNCH_NUM_GROUPS,
    LAUNCH_REGION_GROUP_OFFSET,
    LAUNCH_FIELD_COUNT
};

// A buffer that the host makes for the module: RESOURCE_NONE if there is none.
struct spirv_module_buffer {
    struct spirv_place place;
    const uint8_t *data; // its first contents; null for the printf buffer
    uint32_t size;
};

struct spirv_literal_sampler {
    uint32_t set, binding;
    uint32_t mask; // OpenCL's CLK_ flags
};

struct spirv_interface {
    uint32_t version;             // of the module's header
    struct spirv_kernel *kernels; // parallel to the program's
    uint32_t kernel_count;

    uint32_t local_size_spec_ids[3];
    uint32_t global_offset_spec_ids[3];
    uint32_t work_dim_spec_id;
    uint32_t launch_offsets[LAUNCH_FIELD_COUNT];

    struct spirv_module_buffer constants, variables, printf_buffer;
    VECTOR(struct spirv_literal_sampler) samplers;
    VECTOR(const char *) features; // that the device needs, by Vulkan's names: "shaderInt64"
};

#endif
