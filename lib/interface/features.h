// The optional parts of OpenCL C that the compilers have, and what each asks of a device. docs/language.md shows the
// same list.
#ifndef ACLC_INTERFACE_FEATURES_H
#define ACLC_INTERFACE_FEATURES_H

#include "support/numbers.h"

enum feature_need {
    NEEDS_HALF = 1 << 0,
    NEEDS_DOUBLE = 1 << 1,
    NEEDS_LONG = 1 << 2,
    NEEDS_LONG_ATOMICS = 1 << 3,
    NEEDS_SUBGROUPS = 1 << 4,
    NEEDS_3D_IMAGE_WRITES = 1 << 5,
    NEEDS_READ_WRITE_IMAGES = 1 << 6,
};

// Extensions (cl_...) and OpenCL C 3.0 features (__opencl_c_...). Clang knows all of them as extensions except
// cl_arm_... and __opencl_c_int64, which are plain macros.
static const struct language_feature {
    const char *name;
    unsigned needs;
} language_features[] = {
    {"cl_khr_3d_image_writes", NEEDS_3D_IMAGE_WRITES},
    {"cl_khr_byte_addressable_store", 0},
    {"cl_khr_fp16", NEEDS_HALF},
    {"cl_khr_fp64", NEEDS_DOUBLE},
    {"cl_khr_global_int32_base_atomics", 0},
    {"cl_khr_global_int32_extended_atomics", 0},
    {"cl_khr_local_int32_base_atomics", 0},
    {"cl_khr_local_int32_extended_atomics", 0},
    {"cl_khr_int64_base_atomics", NEEDS_LONG_ATOMICS},
    {"cl_khr_int64_extended_atomics", NEEDS_LONG_ATOMICS},
    {"cl_khr_extended_bit_ops", 0},
    {"cl_khr_integer_dot_product", 0},
    {"cl_khr_subgroups", NEEDS_SUBGROUPS},
    {"cl_khr_subgroup_ballot", NEEDS_SUBGROUPS},
    {"cl_khr_subgroup_extended_types", NEEDS_SUBGROUPS},
    {"cl_khr_subgroup_non_uniform_vote", NEEDS_SUBGROUPS},
    {"cl_khr_subgroup_rotate", NEEDS_SUBGROUPS},
    {"cl_khr_subgroup_shuffle", NEEDS_SUBGROUPS},
    {"cl_khr_subgroup_shuffle_relative", NEEDS_SUBGROUPS},
    {"cl_arm_integer_dot_product_int8", 0},
    {"cl_arm_integer_dot_product_accumulate_int8", 0},
    {"cl_arm_integer_dot_product_accumulate_int16", 0},
    {"cl_arm_integer_dot_product_accumulate_saturate_int8", 0},
    {"__opencl_c_3d_image_writes", NEEDS_3D_IMAGE_WRITES},
    {"__opencl_c_atomic_order_acq_rel", 0},
    {"__opencl_c_atomic_order_seq_cst", 0},
    {"__opencl_c_atomic_scope_device", 0},
    {"__opencl_c_fp64", NEEDS_DOUBLE},
    {"__opencl_c_generic_address_space", 0},
    {"__opencl_c_images", 0},
    {"__opencl_c_int64", NEEDS_LONG},
    {"__opencl_c_integer_dot_product_input_4x8bit", 0},
    {"__opencl_c_integer_dot_product_input_4x8bit_packed", 0},
    {"__opencl_c_program_scope_global_variables", 0},
    {"__opencl_c_read_write_images", NEEDS_READ_WRITE_IMAGES},
    {"__opencl_c_subgroups", NEEDS_SUBGROUPS},
    {"__opencl_c_work_group_collective_functions", 0},
};

enum { LANGUAGE_FEATURE_COUNT = COUNT_OF(language_features) };

#endif
