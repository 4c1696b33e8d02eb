// A module on its way from Clang to a back end. docs/lowered-form.md says what holds once it is lowered.
#ifndef ACLC_LOWER_PROGRAM_H
#define ACLC_LOWER_PROGRAM_H

#include "interface/printf.h"
#include "interface/signature.h"
#include "lower/target.h"
#include "support/map.h"
#include "support/vector.h"

enum object_kind {
    OBJECT_NULL,
    SPACE_GLOBAL, // flat spaces: the offset is the address
    SPACE_LOCAL,
    SPACE_PRIVATE,
    OBJECT_ARGUMENT, // what an argument points to or is: a buffer, local array, image, sampler or value
    OBJECT_LOCAL_VARIABLE,
    OBJECT_PRIVATE_VARIABLE,
    OBJECT_STACK,         // the private variables of one kernel whose addresses escape
    OBJECT_CONSTANT_DATA, // module constants, with `data`
    OBJECT_GLOBAL_DATA,   // all program-scope variables, with `data`; they keep their values between launches
    OBJECT_PRINTF_BUFFER,
    OBJECT_LITERAL_SAMPLER,
};

// What the lowered code does to an object. Flat targets learn this for their spaces.
struct object_use {
    bool is_used, is_read, is_written, is_volatile;
    unsigned sizes;        // bit n is set if some load or store moves n bytes
    unsigned atomic_sizes; // likewise
    unsigned texel_kinds;  // bit n is set if some image operation has texel_kind n
    bool has_variable_offset;
};

struct object {
    enum object_kind kind;
    const char *name;
    LLVMValueRef function; // the only one that uses it, or null if it belongs to the module
    uint32_t argument;     // position, for OBJECT_ARGUMENT
    uint32_t size;         // bytes, or 0 when only the launch knows
    uint32_t alignment;
    const uint8_t *data;
    uint32_t sampler_mask;
    uint32_t length_spec_id;  // from aclspv_specid on a local array, or NOT_CHOSEN
    uint32_t element_size;    // of such an array
    uint32_t made_up_address; // of module data that an initialiser points into; private to the lowering
    struct object_use use;
};

struct kernel {
    LLVMValueRef function;
    struct signature signature;
    uint32_t first_argument_object; // argument n is object first_argument_object + n
    // Bytes that its variables take from the start of SPACE_LOCAL and SPACE_PRIVATE.
    uint32_t local_size, private_size;
    uint32_t stack_object; // its OBJECT_STACK, or 0
    uint32_t pool_object;  // the buffer in which it keeps addresses of that same buffer, or 0
    bool has_barrier;
    bool prints;
};

enum { OPTIMISE_FOR_SIZE = 4 };

struct lower_options {
    unsigned optimisation_level; // 0 to 3, or OPTIMISE_FOR_SIZE
    bool relaxed_math;           // -cl-fast-relaxed-math or -cl-unsafe-math-optimizations
    bool exact_division;         // -cl-fp32-correctly-rounded-divide-sqrt
    bool native_math;            // -cl-native-math: every builtin that has a native_ form takes it
    const char *native_builtins; // --use-native-builtins: the same for these comma-separated names; may be null
    bool distinct_buffers;       // the host promises to pass no buffer twice
    bool uniform_work_groups;
    bool leaves_variables_unset; // -no-zero-allocas
    bool guards_image_writes;    // -guard-image-writes
    uint32_t printf_buffer_size;
    unsigned thread_count;   // the most to use
    const char *print_after; // a pass name, "all", or null; the dump goes to `diagnostics`
    bool time_passes;
    bool verify_each; // run LLVM's verifier after every pass
};

struct program {
    struct arena *arena;
    struct diagnostics *diagnostics;
    LLVMModuleRef module;
    struct lower_options options;
    struct target target;
    VECTOR(struct kernel) kernels;
    struct map kernel_positions;   // by function, counting from 1
    VECTOR(struct object) objects; // indexed by the #object operand of an intrinsic
    VECTOR(struct printf_format) printf_formats;
    bool keeps_calls;                // inlining left some function other than a shared one
    bool needs_device_addresses;     // see aclc_result
    bool wants_line_tables;          // they would place one of the errors better
    const char *function_past_limit; // see report_past_limit
    const struct pass *running_pass; // a row of the target's table
    double *pass_ms;                 // by row, with --time-passes
    double pass_start_ms;
};

// Where an instruction or function is in the source. Without line tables, or for null, this is the start of the kernel
// or file.
struct location source_location(struct program *program, LLVMValueRef value);
// Reports an error at `value`, and returns false.
bool report_unsupported(struct program *program, LLVMValueRef value, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// The same for a limit that `value`'s function passes. If that is a kernel, the others may compile without it.
#define report_past_limit(program, value, ...)                                                                         \
    (blame_function(program, value), report_unsupported(program, value, __VA_ARGS__))
void blame_function(struct program *program, LLVMValueRef value);

#endif
