// The largest programs that the shared stages accept. docs/compilers.md lists these for users.
#ifndef ACLC_LOWER_LIMITS_H
#define ACLC_LOWER_LIMITS_H

enum {
    MOST_ARGUMENTS = 1024,
    MOST_ARGUMENT_BYTES = 1 << 20,
    MOST_SOURCE_INSTRUCTIONS = 2000000, // in one function, as Clang emits it
    MOST_KERNEL_INSTRUCTIONS = 1000000, // after inlining and unrolling
    MOST_MODULE_INSTRUCTIONS = 4000000,
    MOST_PRIVATE_BYTES = 4 << 20, // in one kernel
    MOST_LOCAL_BYTES = 1 << 20,
    MOST_MODULE_DATA_BYTES = 16 << 20, // constants and program-scope variables together
    MOST_CONSTRUCTOR_STEPS = 5000000,  // instructions run to initialise those
};

#endif
