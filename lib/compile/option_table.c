#include "compile/option_table.h"

#include "support/numbers.h"

#define FIELD(name) offsetof(struct options, name)
#define VALUES(...)                                                                                                    \
    .values = (const unsigned[])                                                                                       \
    {                                                                                                                  \
        __VA_ARGS__                                                                                                    \
    }

#define SECTION(compilers_, title) {.compilers = (compilers_), .action = HEADING, .help = (title)}
#define OPTION(compilers_, name_, value_, action_, ...)                                                                \
    {.name = (name_), .value = (value_), .compilers = (compilers_), .action = (action_), __VA_ARGS__}
#define SETS(field_, help_) .field = FIELD(field_), .help = (help_)
#define FLAG(compilers, name, field, help) OPTION(compilers, name, NULL, SET_FLAG, SETS(field, help))
#define CLANG(name, value, help_) OPTION(BOTH, name, value, ACCEPT, .help = (help_), .to_clang = "-" name)
#define WIDTHS(name, field, help) OPTION(ACLSPV, name, "16|32|64", ADD_CHOICES, SETS(field, help), VALUES(16, 32, 64))
#define STORAGE(name, field, help)                                                                                     \
    OPTION(ACLSPV, name, "ssbo|ubo|pushconstant", ADD_CHOICES, SETS(field, help),                                      \
           VALUES(STORAGE_SSBO, STORAGE_UBO, STORAGE_PUSH_CONSTANT))
#define IGNORED(compilers, name, value) OPTION(compilers, name, value, ACCEPT, .help = NULL)

// clang-format off
const struct option option_table[] = {
    SECTION(BOTH, "Input and output"),
    OPTION(BOTH, "o", "FILE", SET_TEXT, SETS(output, "Where to write; - is standard output")),
    OPTION(BOTH, "x", "cl|ir", SET_CHOICE, SETS(input_is_ir, "Read source, or what -output-format=bc or ll wrote")),
    OPTION(ACLSPV, "output-format", "spv|c|h|bc|ll", SET_CHOICE,
           SETS(format, "Binary; as a C initialiser or header; object to link, as bitcode or text")),
    OPTION(ACLBI, "output-format", "bi|c|h|bc|ll", SET_CHOICE,
           SETS(format, "Binary; as a C initialiser or header; object to link, as bitcode or text")),
    OPTION(BOTH, "S", NULL, SET_TO, SETS(format, "Print assembly"), VALUES(FORMAT_ASSEMBLY)),
    OPTION(BOTH, "E", NULL, SET_TO, SETS(format, "Print the preprocessed source"), VALUES(FORMAT_PREPROCESSED)),
    OPTION(BOTH, "kernel", "NAME", ADD_WORDS, SETS(frontend.kernels, "Compile only this kernel; repeat it for more")),
    OPTION(BOTH, "symbol", "NAME", SET_TEXT, SETS(symbol, "Prefix of a C header's names (default: from the first input)")),
    OPTION(BOTH, "reflect", "FILE", SET_TEXT, SETS(reflection_file, "Also write the kernels' interfaces as JSON")),
    FLAG(BOTH, "MD", writes_dependencies, "Also write a Make rule that lists the sources and headers"),
    OPTION(BOTH, "MF", "FILE", SET_TEXT, SETS(dependency_file, "Write that rule here (default: the output, ending in .d)"),
           .given = FIELD(writes_dependencies)),
    OPTION(BOTH, "MT", "TARGET", SET_TEXT, SETS(dependency_target, "That rule's target (default: the output)")),
    FLAG(BOTH, "g", frontend.line_tables, "Keep source positions in the binary"),
    OPTION(BOTH, "g0", NULL, CLEAR_FLAG, SETS(frontend.line_tables, NULL)),
    FLAG(BOTH, "g1", frontend.line_tables, NULL),
    FLAG(BOTH, "g2", frontend.line_tables, NULL),
    FLAG(BOTH, "g3", frontend.line_tables, NULL),
    FLAG(BOTH, "gline-tables-only", frontend.line_tables, NULL),
    FLAG(ACLSPV, "private-keep-object", keeps_object, NULL),
    FLAG(ACLBI, "stats", statistics, "Print each kernel's static counts"),
    FLAG(BOTH, "help", help, "Print this"),
    FLAG(BOTH, "h", help, NULL),
    FLAG(BOTH, "version", version, "Print the version"),

    SECTION(BOTH, "Language"),
    OPTION(BOTH, "cl-std", STANDARD_NAMES, SET_CHOICE, SETS(frontend.standard, "The language (default: CL1.2)")),
    CLANG("D", "NAME[=VALUE]", "Define a macro"),
    CLANG("U", "NAME", "Undefine a macro"),
    CLANG("I", "DIR", "Look for headers here"),
    CLANG("include", "FILE", "Include a header before the source"),
    CLANG("w", NULL, "No warnings"),
    OPTION(BOTH, "Werror", NULL, SET_FLAG, SETS(warnings_are_errors, "Warnings are errors"), .to_clang = "-Werror"),
    CLANG("W", "WARNING", "Turn one of Clang's warnings on, off with no-, or make it an error with error="),
    OPTION(BOTH, "enable-feature-macros", "LIST", ADD_WORDS,
           SETS(features, "The only OpenCL C 3.0 features to offer (default: all that work)"),
           .given = FIELD(lists_features)),
    OPTION(BOTH, "disable-extensions", "LIST", ADD_WORDS,
           SETS(disabled_extensions, "Do not offer these extensions and features")),
    FLAG(BOTH, "fp16", fp16, "=0 removes half"),
    FLAG(ACLSPV, "fp64", spirv.fp64, "=0 removes double"),
    FLAG(BOTH, "images", images, "=0 removes images"),
    OPTION(BOTH, "printf-buffer-size", "BYTES", SET_NUMBER,
           SETS(lower.printf_buffer_size, "Room for printf's output (default: 1048576)")),
    FLAG(BOTH, "cl-arm-non-uniform-work-group-size", non_uniform_work_groups,
         "Allow a smaller last work-group before OpenCL C 2.0"),
    FLAG(BOTH, "cl-uniform-work-group-size", uniform_work_groups, "Promise that every work-group is the same size"),
    FLAG(BOTH, "uniform-workgroup-size", uniform_work_groups, NULL),
    CLANG("verify", NULL, "Check diagnostics against the source's expected-error comments"),

    SECTION(BOTH, "Optimisation and arithmetic"),
    OPTION(BOTH, "O", "0|1|2|3|s|z", SET_CHOICE, SETS(lower.optimisation_level, "How much to optimise (default: 2)"),
           VALUES(0, 1, 2, 3, OPTIMISE_FOR_SIZE, OPTIMISE_FOR_SIZE)),
    OPTION(BOTH, "j", "N", SET_NUMBER,
           SETS(lower.thread_count, "Schedule Bifrost kernels on N threads, or with 0 one for each core (default: 1)")),
    FLAG(ACLSPV, "no-zero-allocas", lower.leaves_variables_unset, "Do not start small private variables at zero"),
    OPTION(BOTH, "cl-opt-disable", NULL, SET_TO, SETS(lower.optimisation_level, "The same as -O0"), VALUES(0)),
    CLANG("cl-single-precision-constant", NULL, "Unsuffixed literals are float"),
    OPTION(BOTH, "cl-fp32-correctly-rounded-divide-sqrt", NULL, SET_FLAG,
           SETS(lower.exact_division, "Round float division and sqrt correctly"),
           .to_clang = "-cl-fp32-correctly-rounded-divide-sqrt"),
    OPTION(BOTH, "cl-mad-enable", NULL, ACCEPT, .help = "Fuse multiplies and adds across statements",
           .to_clang = "-ffp-contract=fast"),
    CLANG("cl-no-signed-zeros", NULL, "Ignore the sign of zero"),
    OPTION(BOTH, "cl-no-signed-zeroes", NULL, ACCEPT, .to_clang = "-cl-no-signed-zeros"),
    CLANG("cl-finite-math-only", NULL, "Assume no NaN or infinity"),
    OPTION(BOTH, "cl-unsafe-math-optimizations", NULL, SET_FLAG, SETS(lower.relaxed_math, "Reorder arithmetic"),
           .to_clang = "-cl-unsafe-math-optimizations"),
    OPTION(BOTH, "cl-fast-relaxed-math", NULL, SET_FLAG, SETS(lower.relaxed_math, "Both of those, and faster builtins"),
           .to_clang = "-cl-fast-relaxed-math"),
    OPTION(BOTH, "cl-native-math", NULL, SET_FLAG, SETS(lower.native_math, "That, and the device's math at its own accuracy"),
           .to_clang = "-cl-fast-relaxed-math"),
    OPTION(BOTH, "use-native-builtins", "LIST", ADD_WORDS, SETS(native_builtins, "The device's math for these functions")),
    FLAG(BOTH, "distinct-buffers", lower.distinct_buffers, "Promise that no buffer is passed twice to one launch"),
    FLAG(ACLSPV, "decorate-distinct-buffers", spirv.decorates_distinct_buffers,
         "Tell the driver so, and change nothing else"),
    WIDTHS("rounding-mode-rte", spirv.rounding_mode_rte, "Declare rounding to nearest even for these widths"),
    WIDTHS("denorm-preserve", spirv.denorm_preserve, "Declare that subnormals are kept"),
    WIDTHS("denorm-flush-to-zero", spirv.denorm_flush_to_zero, "Declare that subnormals are flushed"),
    OPTION(ACLSPV, "signed-zero-inf-nan-preserve", "16|32|64|none", ADD_CHOICES,
           SETS(spirv.preserved_specials, "The widths at which the device can keep -0, infinity and NaN (default: all)"),
           VALUES(16, 32, 64, 0), .given = FIELD(lists_preserved_specials)),
    WIDTHS("spv-khr-fma", spirv.khr_fma, "Use SPV_KHR_fma"),

    SECTION(BOTH, "Device"),
    OPTION(ACLBI, "gpu", "NAME", SET_TEXT, SETS(gpu, "g31, g51, g52, g71, g72 or g76 (default: g52)")),
    FLAG(ACLBI, "guard-image-writes", lower.guards_image_writes, "Drop a write_image that is outside the image"),
    FLAG(ACLBI, "cl-denorms-are-zero", bifrost.flush_subnormals, "Flush float subnormals to zero"),
    OPTION(ACLSPV, "spv-version", "1.0|1.1|1.2|1.3|1.4|1.5|1.6", SET_CHOICE,
           SETS(spirv.version, "SPIR-V version (default: 1.0, or 1.3 for subgroups)"),
           VALUES(SPIRV_1_0, 0x10100, 0x10200, SPIRV_1_3, SPIRV_1_4, SPIRV_1_5, SPIRV_1_6)),
    OPTION(ACLSPV, "arch", "spir|spir64|spirv32|spirv64", SET_CHOICE,
           SETS(pointer_bits, "Width of size_t and pointers (default: spir)"), VALUES(32, 64, 32, 64)),
    FLAG(ACLSPV, "int8", spirv.int8, "=0 does without 8-bit integers"),
    STORAGE("no-8bit-storage", spirv.no_8bit_storage, "Do without 8-bit accesses to these"),
    STORAGE("no-16bit-storage", spirv.no_16bit_storage, "Do without 16-bit accesses to these"),
    FLAG(ACLSPV, "cl-arm-integer-dot-product", spirv.integer_dot_product, "Use the integer dot product instructions"),
    FLAG(ACLSPV, "hack-mul-extended", spirv.hack_mul_extended, "Avoid OpSMulExtended and OpUMulExtended"),
    FLAG(ACLSPV, "hack-scf", spirv.hack_signed_compare, "Avoid signed integer comparisons"),
    FLAG(ACLSPV, "hack-convert-to-float", spirv.hack_convert_to_float, "Keep drivers from folding conversions to float"),
    FLAG(ACLSPV, "hack-image1d-buffer-bgra", spirv.hack_image1d_buffer_bgra, "Swap red and blue in BGRA image buffers"),
    FLAG(ACLSPV, "hack-loop-results", spirv.hack_loop_results, "=0 drops a workaround that only lavapipe 22.3 needs"),
    FLAG(ACLSPV, "hack-atomic-flag-barrier", spirv.hack_atomic_barriers, "Put fences around atomics that order memory"),

    SECTION(ACLSPV, "Layout"),
    FLAG(ACLSPV, "cluster-pod-kernel-args", spirv.cluster_pod_kernel_args, "=0 gives each by-value argument a binding"),
    FLAG(ACLSPV, "pod-ubo", spirv.pod_ubo, "By-value arguments go in a uniform buffer"),
    FLAG(ACLSPV, "pod-pushconstant", spirv.pod_pushconstant, "By-value arguments go in push constants"),
    OPTION(ACLSPV, "max-pushconstant-size", "BYTES", SET_NUMBER,
           SETS(spirv.max_pushconstant_size, "Room in push constants (default: 128)")),
    FLAG(ACLSPV, "constant-args-ubo", spirv.constant_args_ubo, "constant pointers are uniform buffers"),
    OPTION(ACLSPV, "max-ubo-size", "BYTES", SET_NUMBER, SETS(spirv.max_ubo_size, "Room in those (default: 65536)")),
    FLAG(ACLSPV, "std430-ubo-layout", spirv.std430_ubo_layout, "Uniform buffers are laid out as storage buffers are"),
    FLAG(ACLSPV, "module-constants-in-storage-buffer", spirv.module_constants_in_storage_buffer,
         "The host puts the module's constants in a buffer"),
    OPTION(ACLSPV, "max-module-constants", "BYTES", SET_NUMBER,
           SETS(spirv.max_module_constants, "The same, but only if they are larger than this"),
           .given = FIELD(spirv.module_constants_in_storage_buffer)),
    FLAG(ACLSPV, "distinct-kernel-descriptor-sets", spirv.distinct_kernel_descriptor_sets, "Each kernel has its own set"),
    FLAG(ACLSPV, "global-offset", spirv.global_offset, "Support a global offset"),
    FLAG(ACLSPV, "global-offset-push-constant", spirv.global_offset_push_constant, "Take it from push constants"),
    FLAG(ACLSPV, "work-dim", spirv.work_dim, "=0 makes get_work_dim() 3"),
    FLAG(ACLSPV, "physical-storage-buffers", spirv.physical_storage_buffers, "Buffers are passed by device address"),
    FLAG(ACLSPV, "cl-kernel-arg-info", spirv.kernel_arg_info, "Reflect the arguments' types and qualifiers"),

    SECTION(BOTH, "Looking inside"),
    OPTION(BOTH, "emit-llvm", NULL, SET_TO, SETS(format, "Print the lowered LLVM IR"), VALUES(FORMAT_LOWERED_IR)),
    OPTION(BOTH, "print-after", "PASS", SET_TEXT, SETS(lower.print_after, "Print the code after this pass, or all")),
    FLAG(BOTH, "time-passes", lower.time_passes, "Print the CPU time that each pass took"),
    FLAG(BOTH, "verify-each", lower.verify_each, "Check the code after every pass"),

    // OpenCL's options that only give a permission which we do not take.
    IGNORED(ACLSPV, "cl-denorms-are-zero", NULL),
    IGNORED(BOTH, "cl-no-subgroup-ifp", NULL),
    IGNORED(BOTH, "cl-strict-aliasing", NULL),
    IGNORED(BOTH, "enable-link-options", NULL),

    // Hints for other vendors' compilers. Those named in full may have their value in the next word.
    IGNORED(BOTH, "cl-nv-arch", "NAME"),
    IGNORED(BOTH, "cl-nv-cstd", "NAME"),
    IGNORED(BOTH, "cl-nv-maxrregcount", "N"),
    IGNORED(BOTH, "cl-nv-opt-level", "N"),
    IGNORED(BOTH, "cl-nv-*", NULL),
    IGNORED(BOTH, "cl-intel-*", NULL),
    IGNORED(BOTH, "qcom-*", NULL),
    IGNORED(BOTH, "fbin-*", NULL), // AMD's, for what a program binary holds
    IGNORED(BOTH, "fno-bin-*", NULL),
    IGNORED(BOTH, "fno-strict-aliasing", NULL),

    // clspv's options for what always works here, or that steer its own passes.
    FLAG(BOTH, "enable-printf", enable_printf, NULL),
    IGNORED(BOTH, "long-vector", NULL),
    IGNORED(BOTH, "inline-entry-points", NULL),
    IGNORED(ACLSPV, "decorate-nonuniform", NULL),
    IGNORED(ACLSPV, "relaxed-ubo-layout", NULL),
    IGNORED(ACLSPV, "untyped-pointers", NULL),
    IGNORED(ACLSPV, "rewrite-packed-structs", NULL),
    IGNORED(ACLSPV, "no-inline-single", NULL),
    IGNORED(ACLSPV, "no-dra", NULL),
    IGNORED(ACLSPV, "no-smsv", NULL),
    IGNORED(ACLSPV, "vec3-to-vec4", NULL),
    IGNORED(ACLSPV, "no-vec3-to-vec4", NULL),
    IGNORED(ACLSPV, "enable-opaque-pointers", NULL),
    IGNORED(ACLSPV, "memmove-alloca-limit", "N"),
    IGNORED(ACLSPV, "replace-physical-pointer-bitcasts", NULL),
    IGNORED(ACLSPV, "hack-logical-ptrtoint", NULL),
    IGNORED(ACLSPV, "hack-initializers", NULL),
    IGNORED(ACLSPV, "hack-dis", NULL),
    IGNORED(ACLSPV, "hack-inserts", NULL),
    IGNORED(ACLSPV, "hack-undef", NULL),
    IGNORED(ACLSPV, "hack-phis", NULL),
    IGNORED(ACLSPV, "hack-block-order", NULL),
    IGNORED(ACLSPV, "hack-clamp-width", NULL),
    IGNORED(ACLSPV, "name-basic-blocks", NULL),
    IGNORED(ACLSPV, "show-*", NULL),
};
// clang-format on

const size_t option_count = COUNT_OF(option_table);
