// What the lowered code asks of the interface, beyond what each object's `use` records.
#ifndef ACLC_SPIRV_SURVEY_H
#define ACLC_SPIRV_SURVEY_H

#include "spirv/module/module.h"
#include "spirv/spirv.h"
#include "support/map.h"

struct object_needs {
    unsigned stored_sizes; // bit n is set if some store moves n bytes
    bool has_size_query;
    bool channel_order, channel_type; // of an image: the host must push them
    // Of a sampler. Vulkan samples 3D images and arrays only with normalised coordinates.
    bool samples_flat_image, samples_deep_image;
};

struct survey {
    struct map intrinsic_of; // for each declared function
    bool is_called[INTRINSIC_COUNT];
    struct object_needs *needs;        // parallel to the program's objects
    const struct argument **arguments; // likewise; null unless the object is an argument
    struct map fences_of;              // for each kernel, the fence_flags of all that it orders
    bool has_volatile_variable;        // in private memory
    word_vector spec_ids;              // those that the source chose
};

// Returns false after reporting an error.
bool survey_program(struct survey *survey, struct program *program, const struct spirv_options *options);

static inline bool is_deep_image(const struct argument *image)
{
    return image->image_shape != IMAGE_1D && image->image_shape != IMAGE_2D;
}

static inline bool swaps_bgra(const struct spirv_options *options, const struct argument *image)
{
    return options->hack_image1d_buffer_bgra && image->image_shape == IMAGE_1D_BUFFER;
}

#endif
