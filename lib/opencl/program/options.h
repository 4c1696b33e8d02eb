// OpenCL's options, turned into the compiler's.
#ifndef ACLC_OPENCL_PROGRAM_OPTIONS_H
#define ACLC_OPENCL_PROGRAM_OPTIONS_H

#include "support/diagnostics.h"
#include "support/vector.h"

struct build_options {
    VECTOR(const char *) words; // without those that the flags stand for
    unsigned flags;             // build_flag
    bool creates_library;
};

// Allocates in the diagnostics' arena. Returns false after reporting an error.
bool build_options_parse(const char *text, bool is_link, struct build_options *options,
                         struct diagnostics *diagnostics);
// Adds the compiler's words for the flags, apart from BUILD_NON_UNIFORM.
void build_options_spell_flags(struct arena *arena, struct build_options *options);

#endif
