// The Vulkan back end: the lowered form to SPIR-V, with clspv's layouts and reflection.
#ifndef ACLC_SPIRV_SPIRV_H
#define ACLC_SPIRV_SPIRV_H

#include "lower/program.h"
#include "spirv/layout/interface.h"

// As the module's header writes them.
enum spirv_version {
    SPIRV_LOWEST_POSSIBLE = 0, // 1.0, or 1.3 for a module with subgroup functions
    SPIRV_1_0 = 0x10000,
    SPIRV_1_3 = 0x10300,
    SPIRV_1_4 = 0x10400,
    SPIRV_1_5 = 0x10500,
    SPIRV_1_6 = 0x10600,
};

enum storage_kinds { STORAGE_SSBO = 1, STORAGE_UBO = 2, STORAGE_PUSH_CONSTANT = 4 };

// Start from SPIRV_DEFAULT_OPTIONS. A set of widths is the widths or-ed together: 16 | 32. Whether ranges may be
// non-uniform, and the size of the printf buffer, come from the program's lower_options.
struct spirv_options {
    unsigned version;        // -spv-version, as a spirv_version
    unsigned source_version; // -cl-std: 120, 200, 300
    bool debug_lines;        // -g
    bool kernel_arg_info;    // -cl-kernel-arg-info

    // The device
    bool spir64;                   // -arch=spir64
    bool int8;                     // -int8
    bool fp64;                     // -fp64
    bool integer_dot_product;      // -cl-arm-integer-dot-product, or a dot product among the feature macros
    unsigned no_8bit_storage;      // -no-8bit-storage, as storage_kinds
    unsigned no_16bit_storage;     // -no-16bit-storage
    unsigned rounding_mode_rte;    // -rounding-mode-rte, as widths
    unsigned denorm_preserve;      // -denorm-preserve
    unsigned denorm_flush_to_zero; // -denorm-flush-to-zero
    unsigned preserved_specials;   // -signed-zero-inf-nan-preserve
    unsigned khr_fma;              // -spv-khr-fma
    bool exact_fma;                // --use-native-builtins names fma, or -cl-native-math
    bool hack_mul_extended;        // -hack-mul-extended
    bool hack_signed_compare;      // -hack-scf
    bool hack_convert_to_float;    // -hack-convert-to-float
    bool hack_image1d_buffer_bgra; // -hack-image1d-buffer-bgra

    bool hack_atomic_barriers; // -hack-atomic-flag-barrier
    bool hack_loop_results;    // -hack-loop-results
    bool is_for_clvk;          // the command line is clvk's, so the module must keep to what that can load

    // The layout
    bool cluster_pod_kernel_args;            // -cluster-pod-kernel-args
    bool pod_ubo;                            // -pod-ubo
    bool pod_pushconstant;                   // -pod-pushconstant
    unsigned max_pushconstant_size;          // -max-pushconstant-size
    bool constant_args_ubo;                  // -constant-args-ubo
    unsigned max_ubo_size;                   // -max-ubo-size
    bool std430_ubo_layout;                  // -std430-ubo-layout
    bool module_constants_in_storage_buffer; // -module-constants-in-storage-buffer
    unsigned max_module_constants;           // -max-module-constants: so many bytes stay in the module even so
    bool distinct_kernel_descriptor_sets;    // -distinct-kernel-descriptor-sets
    bool global_offset;                      // -global-offset
    bool global_offset_push_constant;        // -global-offset-push-constant
    bool work_dim;                           // -work-dim
    bool decorates_distinct_buffers;         // -decorate-distinct-buffers, or -distinct-buffers
    bool physical_storage_buffers;           // -physical-storage-buffers, which needs spir64
};

#define SPIRV_DEFAULT_OPTIONS                                                                                          \
    ((struct spirv_options){.source_version = 120,                                                                     \
                            .int8 = true,                                                                              \
                            .fp64 = true,                                                                              \
                            .hack_loop_results = true,                                                                 \
                            .cluster_pod_kernel_args = true,                                                           \
                            .max_pushconstant_size = 128,                                                              \
                            .max_ubo_size = 65536,                                                                     \
                            .work_dim = true})

// The target keeps a pointer to `options`.
struct target spirv_target(const struct spirv_options *options);

// Appends the module to `out` in the host's byte order, and describes it in `interface`, whose arrays live in the
// program's arena. Returns false after reporting an error.
bool emit_spirv(struct program *program, const struct spirv_options *options, struct bytes *out,
                struct spirv_interface *interface);

// Appends the assembly text of `module` to `out`.
bool disassemble_spirv(const struct bytes *module, struct bytes *out, struct diagnostics *diagnostics);

#endif
