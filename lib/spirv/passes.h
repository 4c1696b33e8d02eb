// The Vulkan target's pass table.
#ifndef ACLC_SPIRV_PASSES_H
#define ACLC_SPIRV_PASSES_H

#include "lower/pass_table.h"

extern const struct pass spirv_passes[];
extern const uint32_t spirv_pass_count;

#endif
