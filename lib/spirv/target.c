// What a Vulkan device can be asked to do, for the shared stages.
#include "spirv/spirv.h"

#include "spirv/passes.h"

static bool has_operation(const struct target *target, enum intrinsic intrinsic, LLVMTypeRef scalar)
{
    const struct spirv_options *options = target->back_end;
    bool is_word = scalar_bits(scalar) == 32;
    switch (intrinsic) {
    case INTRINSIC_SMIN:
    case INTRINSIC_SMAX:
    case INTRINSIC_UMIN:
    case INTRINSIC_UMAX:
    case INTRINSIC_ABS: return true;
    // Vulkan has its bit instructions at 32 bits only.
    case INTRINSIC_CTLZ:
    case INTRINSIC_CTTZ:
    case INTRINSIC_CTPOP:
    case INTRINSIC_BITREVERSE: return is_word;
    case INTRINSIC_SMUL_HIGH:
    case INTRINSIC_UMUL_HIGH: return is_word && !options->hack_mul_extended;
    case INTRINSIC_DOT4X8: return options->integer_dot_product;
    default: return false;
    }
}

struct target spirv_target(const struct spirv_options *options)
{
    bool physical = options->physical_storage_buffers;
    unsigned float_widths = 16 | 32 | (options->fp64 ? 64 : 0);
    return (struct target){
        .pointer_bits = options->spir64 ? 64 : 32,
        .flat_global = physical,
        .constants_in_one_object = options->module_constants_in_storage_buffer || physical,
        // Offsets count from the start of a binding, whereas a host may pass any device address.
        .buffer_alignment = physical ? 1 : 128,
        .wide_access_alignment = 16,
        .integer_widths = (options->int8 ? 8 : 0) | 16 | 32 | 64,
        .calls_are_free = true,
        .has_ids_in_callees = true,
        .argument_words = 255, // SPIR-V's universal limit
        .has_operation = has_operation,
        .has_double = options->fp64,
        .has_exact_fma = options->exact_fma || (options->khr_fma & float_widths) == float_widths,
        .has_division = true,
        .keeps_subnormals = options->denorm_preserve & 32,
        .converts_halves_exactly = options->denorm_preserve & options->rounding_mode_rte & 16,
        .passes = spirv_passes,
        .pass_count = spirv_pass_count,
        .most_optimised_loops = 96, // a driver makes up for most of what is skipped
        .back_end = options,
    };
}
