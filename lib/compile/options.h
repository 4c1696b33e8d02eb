// The command line of both compilers, read into one struct.
#ifndef ACLC_COMPILE_OPTIONS_H
#define ACLC_COMPILE_OPTIONS_H

#include "aclc/aclc.h"
#include "bifrost/codegen/codegen.h"
#include "frontend/frontend.h"
#include "spirv/spirv.h"

enum output_format {
    FORMAT_BINARY,
    FORMAT_C_INITIALISER,
    FORMAT_C_HEADER,
    FORMAT_BITCODE,
    FORMAT_IR,
    FORMAT_LOWERED_IR,
    FORMAT_ASSEMBLY,
    FORMAT_PREPROCESSED,
};

// Options that steer one stage go straight into that stage's struct.
struct options {
    enum aclc_target target;
    bool help, version;

    string_list inputs;
    string_list option_files; // read through @FILE
    unsigned input_is_ir;
    const char *output;
    unsigned format;
    const char *symbol; // prefix of the names in a C header
    const char *reflection_file;
    bool writes_dependencies;
    const char *dependency_file, *dependency_target;
    bool statistics;
    bool keeps_object; // for compile_details

    bool fp16, images;
    bool lists_features; // -enable-feature-macros was given
    string_list features, disabled_extensions;
    bool lists_preserved_specials; // -signed-zero-inf-nan-preserve was given
    bool enable_printf;            // changes nothing, but helps to recognise clvk
    string_list native_builtins;
    bool uniform_work_groups, non_uniform_work_groups;
    bool warnings_are_errors;
    unsigned pointer_bits;
    const char *gpu;

    struct frontend_options frontend;
    struct lower_options lower;
    struct spirv_options spirv;
    struct bifrost_options bifrost;
};

#define IDENTIFIER_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

const char *compiler_name(enum aclc_target target);
// `words` has a space before and after each word.
bool has_word(const char *words, const char *name);
bool is_math_builtin(const char *name);

// Appends the words of `text`, quoted as for a shell. Returns false after reporting an error, as the next two do.
bool split_words(const char *text, string_list *words, struct diagnostics *diagnostics);
// Starts from the defaults. The options point into `words` and the diagnostics' arena.
bool parse_options(enum aclc_target target, const string_list *words, struct options *options,
                   struct diagnostics *diagnostics);
// Refuses options that contradict one another, and works out those that follow from others.
bool settle_options(struct options *options, struct target *target, struct diagnostics *diagnostics);

void write_help(enum aclc_target target, struct bytes *out);

#endif
