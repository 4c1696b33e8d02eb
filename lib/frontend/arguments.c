#include "frontend/arguments.h"

#include "support/numbers.h"

#include <string.h>

// Clang's NAN is not the constant expression that OpenCL C requires.
__asm__(".pushsection .rodata.base_header, \"a\"\n"
        "base_header_start: .ascii \"#pragma clang system_header\\n\"\n"
        ".incbin \"" BASE_HEADER_PATH "\"\n"
        ".ascii \"#undef NAN\\n#define NAN (__builtin_nanf(\\\"\\\"))\\n\"\n"
        "base_header_end: .byte 0\n"
        ".popsection");
extern const char base_header_start[] __attribute__((visibility("hidden")));
extern const char base_header_end[] __attribute__((visibility("hidden")));

static const char *const fixed_arguments[] = {
    "-fdeclare-opencl-builtins",
    "-nostdsysteminc",
    "-nobuiltininc",
    "-ferror-limit",
    "20",
    "-Wno-compound-token-split-by-macro", // a matter of style, which unrolling macros repeat hundreds of times
    "-disable-pragma-debug-crash",

    // The IR is the same at every level: our own passes decide how much to optimise.
    "-O2",
    "-disable-lifetime-markers",
    "-relaxed-aliasing", // real kernels pun types
    "-fno-builtin",
    "-fno-threadsafe-statics",
    "-cl-kernel-arg-info",
    "-fdebug-compilation-dir=.",

    // Source takes these to mean that the output is portable SPIR.
    "-U__SPIR__",
    "-U__SPIR",
    "-D__ACLC__=1",

    // long long is long.
    "-U__SIZEOF_LONG_LONG__",
    "-D__SIZEOF_LONG_LONG__=8",
    "-U__LONG_LONG_MAX__",
    "-D__LONG_LONG_MAX__=__LONG_MAX__",

    // Clang would ignore Qualcomm's attribute. Its "half" and "full" waves have 64 and 128 work-items.
    ("-Dqcom_reqd_sub_group_size(wave)="
     "intel_reqd_sub_group_size(__builtin_constant_p(1) ? (wave)[0] == 'h' ? 64 : 128 : 0)"),
};

// Clang makes these errors, but other OpenCL compilers do not, and real programs rely on that.
static const char *const lenient_arguments[] = {
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=int-conversion",
    "-Wno-error=implicit-int",
    "-Wno-error=parentheses",
    "-Wno-error=return-mismatch",
};

static const struct {
    const char *argument;
    unsigned version;
} standards[] = {
    [CL_1_0] = {"-cl-std=CL1.0", 100},        [CL_1_1] = {"-cl-std=CL1.1", 110},
    [CL_1_2] = {"-cl-std=CL1.2", 120},        [CL_2_0] = {"-cl-std=CL2.0", 200},
    [CL_3_0] = {"-cl-std=CL3.0", 300},        [CL_CXX] = {"-cl-std=CLC++1.0", 200},
    [CL_CXX_1_0] = {"-cl-std=CLC++1.0", 200}, [CL_CXX_2021] = {"-cl-std=CLC++2021", 300},
};

unsigned opencl_version(enum standard standard)
{
    return standards[standard].version;
}

struct clang_file clang_prelude(struct arena *arena, const string_list *hidden_extensions)
{
    size_t size = (uintptr_t)base_header_end - (uintptr_t)base_header_start;
    if (!hidden_extensions->count)
        return (struct clang_file){CLANG_PRELUDE_NAME, base_header_start, size};
    struct bytes text = {.arena = arena};
    bytes_append(&text, base_header_start, size);
    vector_for_each (name, hidden_extensions)
        bytes_printf(&text, "#undef %s\n", *name);
    return (struct clang_file){CLANG_PRELUDE_NAME, bytes_text(&text), text.size};
}

static void add_extensions(struct arena *arena, string_list *arguments, const string_list *extensions,
                           const string_list *hidden_extensions)
{
    struct bytes list = {.arena = arena};
    bytes_printf(&list, "-cl-ext=-all");
    bool has_images = false;
    vector_for_each (name, extensions) {
        // Clang does not know Arm's, and offers subgroups only from OpenCL C 2.0.
        if (strstr(*name, "cl_arm_") || strstr(*name, "cl_khr_subgroup"))
            vector_push(arena, arguments, arena_printf(arena, "-D%s=1", *name));
        bytes_printf(&list, ",+%s", *name);
        has_images |= strcmp(*name, "__opencl_c_images") == 0;
    }
    vector_for_each (name, hidden_extensions)
        bytes_printf(&list, ",+%s", *name);
    vector_push(arena, arguments, bytes_text(&list));
    if (!has_images)
        vector_push(arena, arguments, "-U__IMAGE_SUPPORT__");
}

string_list clang_arguments(const struct program *program, const struct frontend_options *options,
                            const string_list *hidden_extensions, bool only_preprocesses)
{
    struct arena *arena = program->arena;
    bool is_cxx = options->standard >= CL_CXX;
    const char *chosen[] = {
        program->target.pointer_bits == 64 ? "-triple=spir64-unknown-unknown" : "-triple=spir-unknown-unknown",
        only_preprocesses ? "-E" : NULL,
        only_preprocesses ? "-imacros" : "-include", // the prelude's types are no part of the program's text
        CLANG_PRELUDE_NAME,
        is_cxx ? "-xclcpp" : "-xcl",
        standards[options->standard].argument,
        arena_printf(arena, "-D__OPENCL_VERSION__=%u", MAX(opencl_version(options->standard), 120)),
        arena_printf(arena, "-D%s", options->target_macro),
        is_cxx ? NULL : "-fgnu89-inline", // so that a plain `inline` function has a body to call
        program->target.has_double ? NULL : "-cl-single-precision-constant",
        options->line_tables || hidden_extensions->count ? "-debug-info-kind=line-tables-only" : NULL,
        options->value_names ? NULL : "-discard-value-names",
        options->colour ? "-fcolor-diagnostics" : NULL,
        options->leaks ? "-disable-free" : NULL,
    };
    string_list arguments = {0};
    for (size_t i = 0; i < COUNT_OF(fixed_arguments); i++)
        vector_push(arena, &arguments, fixed_arguments[i]);
    for (size_t i = 0; i < COUNT_OF(lenient_arguments) && !options->warnings_are_errors; i++)
        vector_push(arena, &arguments, lenient_arguments[i]);
    for (size_t i = 0; i < COUNT_OF(chosen); i++)
        if (chosen[i])
            vector_push(arena, &arguments, chosen[i]);
    if (string_list_has(&options->clang_arguments, "-cl-finite-math-only")) // which Clang's driver would translate
        string_list_split(arena, &arguments, "-menable-no-infs -menable-no-nans", " ");
    add_extensions(arena, &arguments, &options->extensions, hidden_extensions);
    vector_for_each (argument, &options->clang_arguments)
        vector_push(arena, &arguments, *argument);
    return arguments;
}
