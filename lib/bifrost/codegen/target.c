// What a Bifrost GPU can be asked to do, for the shared stages.
#include "bifrost/codegen/calls/calls.h"
#include "bifrost/codegen/codegen.h"
#include "bifrost/codegen/tune/tune.h"
#include "bifrost/isa/gpu.h"
#include "lower/ir.h"

static bool has_operation(const struct target *target, enum intrinsic intrinsic, LLVMTypeRef scalar)
{
    (void)target;
    unsigned bits = scalar_bits(scalar);
    switch (intrinsic) {
    case INTRINSIC_CTTZ:
    case INTRINSIC_CTPOP:
    case INTRINSIC_BITREVERSE:
    case INTRINSIC_FSHL:
    case INTRINSIC_FSHR:
    case INTRINSIC_SMUL_HIGH:
    case INTRINSIC_UMUL_HIGH: return bits == 32;
    default: return bits == 8 || bits == 16 || bits == 32;
    }
}

struct target bifrost_target(const struct bifrost_options *options)
{
    return (struct target){
        .pointer_bits = 32,
        .flat_global = true,
        .flat_local_and_private = true,
        .constants_in_one_object = true,
        .buffer_alignment = 128,
        .wide_access_alignment = 16,
        .pads_buffers = true,
        .integer_widths = 8 | 16 | 32,
        .packed_vectors = true,
        .argument_words = CALL_ARGUMENT_WORDS,
        .has_operation = has_operation,
        .has_exact_fma = true,
        .keeps_subnormals = !options->flush_subnormals,
        .converts_halves_exactly = true,
        .fast_dots = bi_gpu_has(options->gpu, BI_OP_IDP_V4I8) ? FAST_DOTS_SIGNED : FAST_DOTS_NONE,
        .passes = bifrost_passes,
        .pass_count = bifrost_pass_count,
        .most_optimised_loops = 256,
        .tune_costs = tune_bifrost_costs,
        .subgroup_size = options->gpu->warp_size,
        .back_end = options,
    };
}
