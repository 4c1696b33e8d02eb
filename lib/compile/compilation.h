// One run of a compiler, from its options to the bytes that it hands back.
#ifndef ACLC_COMPILE_COMPILATION_H
#define ACLC_COMPILE_COMPILATION_H

#include "compile/options.h"

struct compilation {
    struct aclc_result result; // first, so that a result's address is its compilation's
    const struct aclc_request *request;
    struct arena arena;      // holds the result
    struct arena work_arena; // freed before the result is returned
    struct diagnostics diagnostics;
    struct options options;
    struct sources sources;
    struct target target;

    LLVMContextRef context;
    struct program program;
    struct bytes binary, statistics;
    struct spirv_interface spirv_interface;
};

// pipeline.c. Runs the stages that the output format needs. Returns false after reporting an error.
bool run_pipeline(struct compilation *compilation);

// outputs.c. Both return false after reporting an error. The first settles the outputs' names, and refuses any that
// would overwrite a source; the second sets the result's outputs.
bool name_outputs(struct compilation *compilation);
bool make_outputs(struct compilation *compilation);

#endif
