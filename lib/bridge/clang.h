// Clang's parser and IR generator. Every decision is the caller's, through arguments and callbacks.
#ifndef ACLC_BRIDGE_CLANG_H
#define ACLC_BRIDGE_CLANG_H

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// A file that exists only in memory, and hides any on disk. A zero byte follows the data.
struct clang_file {
    const char *name;
    const char *data;
    size_t size;
};

enum clang_token {
    TOKEN_PREPROCESSED, // any token that the preprocessor reads for itself; the rest go to the parser
    TOKEN_OPERAND,      // an identifier or a literal
    TOKEN_OPEN_BRACE,
    TOKEN_CLOSE_BRACE,
    TOKEN_OPEN_BRACKET, // round or square
    TOKEN_CLOSE_BRACKET,
    TOKEN_COMMA,
    TOKEN_SEMICOLON,
    TOKEN_ASSIGN,
    TOKEN_DO,
    TOKEN_ELSE,
    TOKEN_ENUM,
    TOKEN_WHILE,
    TOKEN_KEYWORD,
    TOKEN_OPERATOR,
};

// A struct, union or class with the types of its bases and members, an array with its element, a typedef or the like
// with what it stands for, or a vector.
struct clang_type {
    const void *identity;
    const void *const *parts; // their identities
    size_t part_count;
    bool is_record;
    unsigned lanes;
};

// What an `annotate` attribute is attached to.
enum clang_subject {
    SUBJECT_KERNEL,
    SUBJECT_KERNEL_RESOURCE, // an argument that is a buffer, an image or a sampler
    SUBJECT_SCALAR,          // an integer or floating-point variable with a constant initialiser
    SUBJECT_BOOLEAN,
    SUBJECT_LOCAL_ARRAY,
    SUBJECT_ALREADY_READ, // a variable that Clang may have folded before it could be told not to
    SUBJECT_OTHER,
};

struct clang_annotation {
    const char *text, *name; // its own, and its subject's; neither is terminated
    size_t length, name_length;
    enum clang_subject subject;
    const void *declaration; // the same for each redeclaration
};

struct clang_parameter {
    const void *declaration;
    unsigned size, alignment; // of the value, or of what it points to; 1 when that is unknown, and 0 for a handle
};

struct clang_kernel {
    LLVMValueRef function;
    const void *declaration;
    const char *file;
    unsigned line, column;
    const struct clang_parameter *parameters;
    const char *attributes; // those of OpenCL C, each written as __attribute__((...))
};

// `[first]` or `[first ... last]` in an initialiser.
struct clang_index_range {
    uint64_t first, last;
};

typedef void clang_printer(void *user, const char *text, size_t length);

// A callback that returns text has it reported as an error at the thing it was shown.
struct clang_job {
    const char *const *arguments; // as for `clang -cc1`, without the input
    size_t argument_count;
    const char *main_file;
    const struct clang_file *files;
    size_t file_count;
    LLVMContextRef context;
    bool emits_unused_functions;
    const char *const *hidden_extensions; // whose builtins are declared even while their macros are not defined
    size_t hidden_extension_count;

    void *user;
    void (*missed_file)(void *user, const char *path); // a file or folder that was looked for on disk in vain
    clang_printer *print;                              // takes the messages
    clang_printer *print_preprocessed;                 // if set, takes the preprocessed source, and nothing is parsed
    // An error from these five ends the parse at once.
    const char *(*saw_include)(void *user, const char *path, size_t size);
    const char *(*saw_token)(void *user, enum clang_token token, size_t length);
    const char *(*saw_type)(void *user, const struct clang_type *type); // after its parts
    const char *(*saw_specialisation)(void *user);
    const char *(*saw_designators)(void *user, const struct clang_index_range *ranges, size_t count); // of one value

    const char *(*saw_annotation)(void *user, const struct clang_annotation *annotation);
    // These two come once the module is complete. In C99's terms, an inline-only function gives no external definition.
    void (*saw_kernel)(void *user, const struct clang_kernel *kernel);
    void (*saw_inline_function)(void *user, LLVMValueRef function, bool is_inline_only);
    // Whether a variable with this annotation has a value or length that Clang must not take for a constant.
    bool (*is_variable_at_run_time)(const struct clang_annotation *annotation);
};

enum clang_outcome {
    CLANG_SUCCEEDED, // with a module, unless it only preprocessed, or met the errors that -verify expects
    CLANG_FAILED,    // on errors in the source
    CLANG_STOPPED,   // by a callback, the arguments or -verify
};

enum clang_outcome clang_compile(const struct clang_job *job, LLVMModuleRef *module);

#ifdef __cplusplus
}
#endif

#endif
