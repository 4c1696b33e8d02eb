// What the OpenCL platform needs of a compile beyond <aclc/aclc.h>. This is no public interface: the platform opens
// only the libaclc that was built with it.
#ifndef ACLC_COMPILE_DETAILS_H
#define ACLC_COMPILE_DETAILS_H

#include "aclc/aclc.h"
#include "interface/signature.h"
#include "support/bytes.h"

struct compile_details {
    bool has_bad_options;
    // Known even after a failure, unless it came before the kernels were found. They have no locations.
    const struct signature *kernels;
    uint32_t kernel_count;
    const char *kernel_past_limit; // null, or the function that the first error blames
    uint32_t global_variable_size;
    struct bytes object; // with -private-keep-object, the program as -output-format=bc would have it
    // The files that were read from disk, and the paths at which one was looked for in vain.
    const char *const *read_paths, *const *missed_paths;
    uint32_t read_count, missed_count;
};

// These last as long as the result.
ACLC_API const struct compile_details *aclc_private_details(const struct aclc_result *result);

#endif
