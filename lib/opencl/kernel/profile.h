// ACLC_PROFILE=1: the simulator's counts, summed by kernel name and printed when the process ends.
#ifndef ACLC_OPENCL_PROGRAM_PROFILE_H
#define ACLC_OPENCL_PROGRAM_PROFILE_H

#include "runtime/device.h"

// Null unless profiling is on. It lasts as long as the process.
struct kernel_profile *profile_of_kernel(const char *name);
void profile_add(struct kernel_profile *profile, const struct outcome *outcome);

#endif
