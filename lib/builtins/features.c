// Which optional parts of OpenCL C each target has. docs/language.md shows the same list.
#include "builtins/builtins.h"

#include "support/numbers.h"

enum need { NEEDS_NOTHING, NEEDS_DOUBLE, NEEDS_WIDE_ATOMICS };

static const struct {
    const char *name;
    enum need need;
} features[] = {
    {"cl_khr_3d_image_writes", NEEDS_NOTHING},
    {"cl_khr_byte_addressable_store", NEEDS_NOTHING},
    {"cl_khr_fp16", NEEDS_NOTHING},
    {"cl_khr_fp64", NEEDS_DOUBLE},
    {"cl_khr_global_int32_base_atomics", NEEDS_NOTHING},
    {"cl_khr_global_int32_extended_atomics", NEEDS_NOTHING},
    {"cl_khr_local_int32_base_atomics", NEEDS_NOTHING},
    {"cl_khr_local_int32_extended_atomics", NEEDS_NOTHING},
    {"cl_khr_int64_base_atomics", NEEDS_WIDE_ATOMICS},
    {"cl_khr_int64_extended_atomics", NEEDS_WIDE_ATOMICS},
    {"cl_khr_extended_bit_ops", NEEDS_NOTHING},
    {"cl_khr_integer_dot_product", NEEDS_NOTHING},
    {"cl_khr_subgroups", NEEDS_NOTHING},
    {"cl_khr_subgroup_ballot", NEEDS_NOTHING},
    {"cl_khr_subgroup_extended_types", NEEDS_NOTHING},
    {"cl_khr_subgroup_non_uniform_vote", NEEDS_NOTHING},
    {"cl_khr_subgroup_rotate", NEEDS_NOTHING},
    {"cl_khr_subgroup_shuffle", NEEDS_NOTHING},
    {"cl_khr_subgroup_shuffle_relative", NEEDS_NOTHING},
    {"cl_arm_integer_dot_product_int8", NEEDS_NOTHING},
    {"cl_arm_integer_dot_product_accumulate_int8", NEEDS_NOTHING},
    {"cl_arm_integer_dot_product_accumulate_int16", NEEDS_NOTHING},
    {"cl_arm_integer_dot_product_accumulate_saturate_int8", NEEDS_NOTHING},
    {"__opencl_c_3d_image_writes", NEEDS_NOTHING},
    {"__opencl_c_atomic_order_acq_rel", NEEDS_NOTHING},
    {"__opencl_c_atomic_order_seq_cst", NEEDS_NOTHING},
    {"__opencl_c_atomic_scope_device", NEEDS_NOTHING},
    {"__opencl_c_fp64", NEEDS_DOUBLE},
    {"__opencl_c_generic_address_space", NEEDS_NOTHING},
    {"__opencl_c_images", NEEDS_NOTHING},
    {"__opencl_c_int64", NEEDS_NOTHING},
    {"__opencl_c_integer_dot_product_input_4x8bit", NEEDS_NOTHING},
    {"__opencl_c_integer_dot_product_input_4x8bit_packed", NEEDS_NOTHING},
    {"__opencl_c_program_scope_global_variables", NEEDS_NOTHING},
    {"__opencl_c_read_write_images", NEEDS_NOTHING},
    {"__opencl_c_subgroups", NEEDS_NOTHING},
    {"__opencl_c_work_group_collective_functions", NEEDS_NOTHING},
};
_Static_assert(COUNT_OF(features) <= MOST_FEATURES, "the caller's array must hold every feature");

unsigned list_features(const struct target *target, const char *names[MOST_FEATURES])
{
    const bool is_met[] = {
        [NEEDS_NOTHING] = true,
        [NEEDS_DOUBLE] = target->has_double,
        [NEEDS_WIDE_ATOMICS] = target->integer_widths & 64,
    };
    unsigned count = 0;
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (is_met[features[i].need])
            names[count++] = features[i].name;
    return count;
}
