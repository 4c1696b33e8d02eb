// One run of a compiler, from its options to the bytes that it hands back.
#ifndef ACLC_COMPILE_COMPILATION_H
#define ACLC_COMPILE_COMPILATION_H

#include "compile/details.h"
#include "compile/guard.h"
#include "compile/options.h"

struct compilation {
    struct aclc_result result; // first, so that a result's address is its compilation's
    struct compile_details details;
    const struct aclc_request *request;
    struct guarded_job job;
    struct arena arena;      // holds the result
    struct arena work_arena; // freed before the result is returned
    struct diagnostics diagnostics;
    struct options options;
    struct sources sources;
    struct target target;

    LLVMContextRef context;
    struct program program;
    struct bytes preprocessed, binary, statistics;
    struct spirv_interface spirv_interface;
};

// Those that return bool return false after reporting an error.

// pipeline.c: runs the stages that the output format needs.
bool run_pipeline(struct compilation *compilation);
// interface.c: sets the result's kernels and features, once there is a binary.
void describe_interface(struct compilation *compilation);
// details.c: sets what the compile has come to know of them.
void describe_details(struct compilation *compilation);
// outputs.c: sets the result's outputs, using the writers below.
bool make_outputs(struct compilation *compilation);
bool write_assembly(struct compilation *compilation, struct bytes *out);

// c_header.c
void write_c_initialiser(const struct compilation *compilation, struct bytes *out);
void write_c_header(struct compilation *compilation, struct bytes *out);
// reflect.c
extern const char *const launch_field_names[LAUNCH_FIELD_COUNT];
void write_reflection(struct compilation *compilation, struct bytes *out);
// depfile.c
string_list files_read(struct compilation *compilation); // from disk; sorted
bool write_dependencies(struct compilation *compilation, const char *target, struct bytes *out);

#endif
