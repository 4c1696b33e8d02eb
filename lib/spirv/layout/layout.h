// Decides where the host puts everything, and says so in the module.
#ifndef ACLC_SPIRV_LAYOUT_H
#define ACLC_SPIRV_LAYOUT_H

#include "spirv/layout/survey.h"
#include "spirv/module/module.h"

#define NOWHERE ((struct spirv_place){RESOURCE_NONE, NOT_CHOSEN, NOT_CHOSEN, NOT_CHOSEN, 0})

// What fits in one string of the reflection, in hexadecimal.
enum { MOST_REFLECTED_BYTES = LONGEST_STRING / 2 };

struct layout {
    struct program *program;
    const struct spirv_options *options;
    const struct survey *survey;
    struct spirv_interface *interface;
    uint32_t push_constant_size; // of the module's own
};

// Fills in the interface, apart from its version and features. Both return false after reporting an error.
bool lay_out_module(struct layout *layout);
// Gives a kernel's arguments their places. Those without aclspv_set go in `set`.
bool lay_out_arguments(const struct layout *layout, const struct kernel *kernel, uint32_t set,
                       struct spirv_kernel *result);

#endif
