// The Bifrost back end: the lowered form in, a .bi file out. docs/bifrost-codegen.md describes its passes.
#ifndef ACLC_BIFROST_CODEGEN_CODEGEN_H
#define ACLC_BIFROST_CODEGEN_CODEGEN_H

#include "lower/program.h"

struct bi_gpu;

struct bifrost_options {
    const struct bi_gpu *gpu;
    bool line_tables;      // -g
    bool flush_subnormals; // -cl-denorms-are-zero
};

// The result points at `options`.
struct target bifrost_target(const struct bifrost_options *options);

// Appends the .bi file to `out`, and each kernel's static counts as text to `statistics` unless that is null. Honours
// the program's print_after and verify_each. Returns false after reporting an error.
bool emit_bifrost(struct program *program, const struct bifrost_options *options, struct bytes *out,
                  struct bytes *statistics);

#endif
