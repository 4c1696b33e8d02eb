// What the options mean together: the combinations that are refused, and what each stage is told.
#include "bifrost/isa/gpu.h"
#include "compile/options.h"
#include "interface/features.h"
#include "lower/lower.h"
#include "support/numbers.h"

#include <string.h>
#include <sys/sysinfo.h>

#define FEATURE_PREFIX "__opencl_c_"

static bool check_combinations(const struct options *options, struct diagnostics *diagnostics)
{
    const struct spirv_options *spirv = &options->spirv;
    unsigned widths = spirv->rounding_mode_rte | spirv->khr_fma;
    bool is_bifrost = options->target == ACLC_BIFROST, preprocesses = options->format == FORMAT_PREPROCESSED;
    bool stops_early = preprocesses || options->format == FORMAT_BITCODE || options->format == FORMAT_IR ||
                       options->format == FORMAT_LOWERED_IR;
    const struct {
        bool is_refused;
        const char *reason;
    } rules[] = {
        {is_bifrost && (spirv->spir64 || spirv->physical_storage_buffers),
         "-arch=spir64 and -physical-storage-buffers are for aclspv: on Bifrost, pointers and size_t have 32 bits"},
        {is_bifrost && spirv->denorm_flush_to_zero, "-denorm-flush-to-zero is for aclspv; use -cl-denorms-are-zero"},
        {preprocesses && options->input_is_ir, "-E cannot go with -x ir"},
        {spirv->pod_pushconstant && spirv->pod_ubo, "-pod-pushconstant cannot go with -pod-ubo"},
        {spirv->pod_pushconstant && !spirv->cluster_pod_kernel_args,
         "-pod-pushconstant cannot go with -cluster-pod-kernel-args=0"},
        {spirv->physical_storage_buffers && !spirv->spir64, "-physical-storage-buffers needs -arch=spir64"},
        {spirv->physical_storage_buffers && spirv->constant_args_ubo,
         "-physical-storage-buffers cannot go with -constant-args-ubo"},
        {options->uniform_work_groups && options->non_uniform_work_groups,
         "-cl-uniform-work-group-size cannot go with -cl-arm-non-uniform-work-group-size"},
        {spirv->denorm_preserve & spirv->denorm_flush_to_zero,
         "-denorm-preserve and -denorm-flush-to-zero cannot name the same width"},
        {widths & 16 && !options->fp16, "-fp16=0 cannot go with an arithmetic mode for 16 bits"},
        {widths & 64 && !spirv->fp64, "-fp64=0 cannot go with an arithmetic mode for 64 bits"},
        {string_list_has(&options->features, FEATURE_PREFIX "fp64") && !spirv->fp64,
         "-fp64=0 cannot go with the feature __opencl_c_fp64"},
        {string_list_has(&options->features, FEATURE_PREFIX "images") && !options->images,
         "-images=0 cannot go with the feature __opencl_c_images"},
        {options->symbol && options->symbol[strspn(options->symbol, IDENTIFIER_CHARACTERS)],
         "-symbol takes a C identifier"},
        {options->reflection_file && stops_early, "-reflect describes a binary, and this output format makes none"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].is_refused)
            return report_error(diagnostics, "%s", rules[i].reason);
    vector_for_each (name, &options->features)
        if (strncmp(*name, FEATURE_PREFIX, strlen(FEATURE_PREFIX)) != 0)
            return report_error(diagnostics, "'%s' is not an OpenCL C feature: their names begin " FEATURE_PREFIX,
                                *name);
    vector_for_each (name, &options->native_builtins)
        if (!is_math_builtin(*name))
            return report_error(diagnostics, "-use-native-builtins: '%s' is not a builtin that a device may have",
                                *name);
    return true;
}

static bool is_offered(const struct options *options, const char *name)
{
    if ((!options->fp16 && strstr(name, "fp16")) || (!options->images && strstr(name, "image")) ||
        string_list_has(&options->disabled_extensions, name))
        return false;
    if (!options->lists_features || opencl_version(options->frontend.standard) < 300)
        return true;
    // Clang wants this extension and its feature to agree.
    if (strcmp(name, "cl_khr_3d_image_writes") == 0)
        name = FEATURE_PREFIX "3d_image_writes";
    bool follows_switch = strcmp(name, FEATURE_PREFIX "fp64") == 0 || strcmp(name, FEATURE_PREFIX "images") == 0;
    return follows_switch || !strstr(name, FEATURE_PREFIX) || string_list_has(&options->features, name);
}

static void settle_frontend(struct options *options, const struct target *target, struct arena *arena)
{
    struct frontend_options *frontend = &options->frontend;
    unsigned lacks = (target->has_double ? 0 : NEEDS_DOUBLE) | (target->integer_widths & 64 ? 0 : NEEDS_LONG_ATOMICS);
    for (size_t i = 0; i < LANGUAGE_FEATURE_COUNT; i++)
        if (!(language_features[i].needs & lacks) && is_offered(options, language_features[i].name))
            vector_push(arena, &frontend->extensions, language_features[i].name);
    frontend->input_is_ir = options->input_is_ir;
    frontend->warnings_are_errors = options->warnings_are_errors;
    frontend->target_macro = options->target == ACLC_VULKAN ? "VULKAN=100" : "__BIFROST__=1";
    frontend->value_names =
        options->format == FORMAT_IR || options->format == FORMAT_LOWERED_IR || options->lower.print_after;
    frontend->is_whole_program = options->format != FORMAT_IR && options->format != FORMAT_BITCODE;
    frontend->keeps_specialisations = options->target == ACLC_VULKAN;
}

static bool is_passed_to_clang(const struct options *options, const char *argument)
{
    return string_list_has(&options->frontend.clang_arguments, argument);
}

// clvk does not say who it is, but it adds these four to every build.
static bool comes_from_clvk(const struct options *options)
{
    return options->enable_printf && options->spirv.kernel_arg_info && options->spirv.version &&
           is_passed_to_clang(options, "-cl-single-precision-constant");
}

// One mode covers -0, infinity and NaN, so it can go only if the options give up all three.
static bool ignores_special_values(const struct options *options)
{
    return is_passed_to_clang(options, "-cl-fast-relaxed-math") ||
           (is_passed_to_clang(options, "-cl-finite-math-only") &&
            (options->lower.relaxed_math || is_passed_to_clang(options, "-cl-no-signed-zeros")));
}

static void settle_spirv(struct options *options)
{
    struct spirv_options *spirv = &options->spirv;
    spirv->decorates_distinct_buffers |= options->lower.distinct_buffers;
    // Halves are then converted by instructions that need shaderFloat16.
    spirv->denorm_preserve &= options->fp16 ? ~0U : ~16U;
    spirv->is_for_clvk = comes_from_clvk(options);
    // A clvk that does not name the widths refuses any module that declares the mode.
    if (!options->lists_preserved_specials && !spirv->is_for_clvk && !ignores_special_values(options))
        spirv->preserved_specials = 16 | 32 | 64;
    spirv->source_version = opencl_version(options->frontend.standard);
    spirv->debug_lines = options->frontend.line_tables;
    spirv->spir64 = options->pointer_bits == 64;
    spirv->global_offset |= spirv->global_offset_push_constant;
    spirv->exact_fma = options->lower.native_math || string_list_has(&options->native_builtins, "fma");
    vector_for_each (name, &options->features)
        spirv->integer_dot_product |= strstr(*name, "integer_dot_product") != NULL;
}

static bool settle_bifrost(struct options *options, struct diagnostics *diagnostics)
{
    options->bifrost.line_tables = options->frontend.line_tables;
    options->bifrost.gpu = bi_gpu_named(options->gpu);
    return options->bifrost.gpu ||
           report_error(diagnostics, "%s", bi_explain_unknown_gpu(diagnostics->text.arena, options->gpu));
}

static void settle_lowering(struct options *options, struct arena *arena)
{
    struct lower_options *lower = &options->lower;
    bool is_before_2_0 = opencl_version(options->frontend.standard) < 200;
    lower->uniform_work_groups = options->uniform_work_groups || (is_before_2_0 && !options->non_uniform_work_groups);
    lower->relaxed_math |= lower->native_math;
    if (!lower->thread_count)
        lower->thread_count = (unsigned)get_nprocs();
    if (lower->print_after || lower->time_passes) // kernels must take turns at the log and the clock
        lower->thread_count = 1;
    struct bytes names = {.arena = arena};
    vector_for_each (name, &options->native_builtins)
        bytes_printf(&names, "%s%s", names.size ? "," : "", *name);
    lower->native_builtins = (const char *)names.data;
}

bool settle_options(struct options *options, struct target *target, struct diagnostics *diagnostics)
{
    settle_spirv(options);
    if (!check_combinations(options, diagnostics) || !settle_bifrost(options, diagnostics))
        return false;
    settle_lowering(options, diagnostics->text.arena);
    *target = options->target == ACLC_VULKAN ? spirv_target(&options->spirv) : bifrost_target(&options->bifrost);
    settle_frontend(options, target, diagnostics->text.arena);
    return !options->lower.print_after || check_pass_name(target, options->lower.print_after, diagnostics);
}
