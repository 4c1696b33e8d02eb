// Source and options to one LLVM module, as Clang emits it: no pass has run.
#ifndef ACLC_FRONTEND_FRONTEND_H
#define ACLC_FRONTEND_FRONTEND_H

#include "bridge/clang.h"
#include "lower/program.h"
#include "support/string_list.h"

typedef VECTOR(struct clang_file) file_list;

enum { MOST_SOURCE_BYTES = 64 << 20 }; // in one file

enum standard { CL_1_0, CL_1_1, CL_1_2, CL_2_0, CL_3_0, CL_CXX, CL_CXX_1_0, CL_CXX_2021 };
#define STANDARD_NAMES "CL1.0|CL1.1|CL1.2|CL2.0|CL3.0|CLC++|CLC++1.0|CLC++2021"

struct frontend_options {
    unsigned standard;
    bool input_is_ir;
    string_list clang_arguments;
    string_list extensions;   // and OpenCL C 3.0 features: all that the source may use
    const char *target_macro; // NAME=VALUE
    string_list kernels;      // the only ones to keep; empty keeps all
    bool warnings_are_errors;
    bool line_tables;
    bool value_names;
    bool colour;
    bool is_whole_program;      // nothing is linked later, so a function that no kernel calls is of no use
    bool keeps_specialisations; // otherwise aclspv_specid leaves its defaults
    bool leaks;                 // the process is about to end
};

struct sources {
    file_list inputs;
    file_list headers;          // that exist only in memory
    string_list included;       // filled in: every file that an #include found, with repeats
    string_list missed;         // likewise: every path that was looked for in vain
    struct bytes *preprocessed; // if set, takes the preprocessed inputs, and no module is made
};

// The version of OpenCL C that a standard is, or builds on: 100 to 300.
unsigned opencl_version(enum standard standard);

// Sets program->module, given the program's arena, diagnostics and target. Under -verify, errors that the source
// expects give success without a module.
bool parse_source(struct program *program, LLVMContextRef context, const struct frontend_options *options,
                  struct sources *sources);

#endif
