// What a SPIR-V module says about how to run it: NonSemantic.ClspvReflection, and a few of its declarations.
// Any bytes are safe to read. What comes back is consistent with itself; the module's code is not looked at.
#ifndef ACLC_RUNTIME_VULKAN_REFLECTION_H
#define ACLC_RUNTIME_VULKAN_REFLECTION_H

#include "interface/printf.h"
#include "interface/scalar.h"
#include "runtime/device.h"
#include "support/vector.h"

// What a reflection instruction asks the host to supply.
enum item_content {
    CONTENT_ARGUMENT,
    CONTENT_CHANNEL_ORDER, // these three are facts about an argument
    CONTENT_CHANNEL_TYPE,
    CONTENT_SAMPLER_MASK,
    CONTENT_LOCAL_SIZE,
    CONTENT_GLOBAL_OFFSET,
    CONTENT_DIMENSIONS,
    CONTENT_SUBGROUP_SIZE,
    CONTENT_ENQUEUED_LOCAL_SIZE,
    CONTENT_GLOBAL_SIZE,
    CONTENT_GROUP_COUNT,
    CONTENT_REGION_OFFSET,
    CONTENT_REGION_GROUP_OFFSET,
    CONTENT_CONSTANTS,
    CONTENT_VARIABLES,
    CONTENT_PRINTF_BUFFER,
    CONTENT_LITERAL_SAMPLER,
};

// How it reaches the shader. A buffer that goes in a block or in push constants goes as its address.
enum item_route {
    ROUTE_SPEC_CONSTANT,
    ROUTE_PUSH_CONSTANT,
    ROUTE_STORAGE_BLOCK, // part of a buffer that the host assembles
    ROUTE_UNIFORM_BLOCK,
    ROUTE_STORAGE_BUFFER,
    ROUTE_UNIFORM_BUFFER,
    ROUTE_SAMPLED_IMAGE,
    ROUTE_STORAGE_IMAGE,
    ROUTE_UNIFORM_TEXELS,
    ROUTE_STORAGE_TEXELS,
    ROUTE_SAMPLER,
};

struct item {
    enum item_content content;
    enum item_route route;
    uint32_t argument;
    uint32_t set, binding;
    uint32_t offset, size; // in a block or the push constants; for a local argument, `size` is an element's
    uint32_t numbers[3];   // specialisation ids, a sampler's mask, or the size of the printf buffer
    uint32_t number_count;
    struct bytes data;     // the first contents of constants and variables
    unsigned image_shapes; // if not 0, bit n is set when the module declares shape n on this binding
    bool is_read;          // of a storage image: the module may read it
    uint32_t slot;         // for the user of the reflection
};

typedef VECTOR(struct item) item_vector;

struct spec_constant {
    uint32_t id;
    const struct scalar_type *type; // a boolean is a uint
};

// A program-scope pointer that starts out pointing at another program-scope variable.
struct relocation {
    uint32_t object_offset, pointer_offset, pointer_size;
};

struct float_control {
    uint32_t mode, width;
};

// A variable in local memory. If its length is a specialisation constant, `length` is the default.
struct local_variable {
    uint64_t element_size, length;
    uint32_t spec_id; // or NOT_CHOSEN
};

struct reflected_kernel {
    struct signature signature;
    item_vector items;
    VECTOR(struct local_variable) local_variables; // that it reaches, apart from its arguments
    uint32_t function;                             // its id
    bool may_print, has_values_in_storage;
};

struct reflection {
    VECTOR(struct reflected_kernel) kernels;
    item_vector module_items;
    VECTOR(struct relocation) relocations;
    VECTOR(struct printf_format) printf_formats; // indexed by id
    VECTOR(struct spec_constant) spec_constants;
    VECTOR(uint32_t) capabilities;
    VECTOR(const char *) extensions;
    VECTOR(struct float_control) float_controls;
    bool reads_global_id, reads_group_position; // the second covers WorkgroupId and NumWorkgroups
    bool has_addresses, has_subgroups, has_local_size_id, has_local_variables, has_zeroed_local_memory;
    bool assumes_distinct_buffers; // some variable is Restrict or NonWritable
    unsigned module_contents;      // bit n is set if a module item has content n
};

static inline bool has_descriptor(const struct item *item)
{
    return item->route > ROUTE_PUSH_CONSTANT;
}

static inline bool has_module_item(const struct reflection *reflection, enum item_content content)
{
    return reflection->module_contents >> content & 1;
}

// A module built for non-uniform ranges takes its position from the host, unless it never asks for it.
static inline bool can_run_in_regions(const struct reflection *reflection)
{
    for (enum item_content content = CONTENT_ENQUEUED_LOCAL_SIZE; content <= CONTENT_REGION_GROUP_OFFSET; content++)
        if (has_module_item(reflection, content))
            return true;
    return !reflection->reads_global_id && !reflection->reads_group_position;
}

// The reflection points into the source's data, which must be aligned to words.
bool read_reflection(struct arena *arena, const struct program_source *source, struct reflection *reflection,
                     struct diagnostics *diagnostics);
// The first module item with this content, or null.
const struct item *find_module_item(const struct reflection *reflection, enum item_content content);

// module.c. These take a module whose reflection has been read.
void find_local_variables(struct arena *arena, struct arena *scratch, const uint32_t *words, size_t word_count,
                          struct reflection *reflection);
// The same module, with no decoration that a launch would break by passing one buffer twice.
struct bytes allow_overlapping_buffers(struct arena *arena, const uint32_t *words, size_t word_count);

#endif
