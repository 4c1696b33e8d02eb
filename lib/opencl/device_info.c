// clGetDeviceInfo. Each function answers the queries of one type, and fails for the rest.
#include "opencl/platform.h"

#include "opencl/program/il.h"

#include <stdio.h>

cl_device_type device_type(cl_device_id device)
{
    return device->info->is_cpu ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
}

// A program that needs device addresses must see the same size_t as one that does not.
cl_uint device_address_bits(cl_device_id device)
{
    return device->info->kind == DEVICE_VULKAN && device->info->has_device_addresses ? 64 : 32;
}

static bool answer(cl_ulong *out, cl_ulong value)
{
    *out = value;
    return true;
}

// Bifrost packs narrow values into its 32-bit registers.
static cl_uint vector_width(const struct device_info *info, bool is_present, cl_uint bytes)
{
    return !is_present ? 0 : info->gpu && bytes < 4 ? 4 / bytes : 1;
}

static bool find_vector_width(const struct device_info *info, cl_device_info query, cl_ulong *out)
{
#define WIDTH(type, is_present, bytes)                                                                                 \
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_##type:                                                                      \
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_##type: return answer(out, vector_width(info, is_present, bytes))
    switch (query) {
        WIDTH(CHAR, true, 1);
        WIDTH(SHORT, true, 2);
        WIDTH(INT, true, 4);
        WIDTH(LONG, info->has_int64, 8);
        WIDTH(HALF, info->fp16.is_present, 2);
        WIDTH(FLOAT, true, 4);
        WIDTH(DOUBLE, info->fp64.is_present, 8);
    default: return false;
    }
}

static bool find_uint(cl_device_id device, cl_device_info query, cl_ulong *out)
{
    const struct device_info *info = device->info;
    switch (query) {
    case CL_DEVICE_VENDOR_ID: return answer(out, info->vendor_id);
    case CL_DEVICE_NUMERIC_VERSION: return answer(out, CL_MAKE_VERSION(3, 0, 0));
    case CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR: return answer(out, CL_MAKE_VERSION(1, 2, 0));
    case CL_DEVICE_MAX_COMPUTE_UNITS: return answer(out, info->compute_units);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return answer(out, info->clock_mhz);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return answer(out, 3);
    case CL_DEVICE_ADDRESS_BITS: return answer(out, device_address_bits(device));
    case CL_DEVICE_MAX_READ_IMAGE_ARGS: return answer(out, info->max_read_images);
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS: return answer(out, info->max_write_images);
    case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
        return answer(out, info->has_read_write_images ? info->max_write_images : 0);
    case CL_DEVICE_MAX_SAMPLERS: return answer(out, info->max_samplers);
    // These two are in texels, which may be of one byte.
    case CL_DEVICE_IMAGE_PITCH_ALIGNMENT: return answer(out, info->image_pitch_alignment);
    case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: return answer(out, info->buffer_alignment);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return answer(out, info->buffer_alignment * 8);
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return answer(out, sizeof(cl_long16));
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return answer(out, CL_READ_WRITE_CACHE);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return answer(out, info->cache_line_size);
    case CL_DEVICE_MAX_CONSTANT_ARGS: return answer(out, info->max_constant_arguments);
    case CL_DEVICE_LOCAL_MEM_TYPE: return answer(out, info->gpu || info->is_cpu ? CL_GLOBAL : CL_LOCAL);
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return answer(out, info->shares_memory);
    case CL_DEVICE_MAX_NUM_SUB_GROUPS:
        return answer(out, info->subgroup_size ? howmany(info->max_group_size, info->subgroup_size) : 0);
    case CL_DEVICE_REFERENCE_COUNT:
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_IMAGE_SUPPORT:
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC:
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT: return answer(out, 1);
    // The simulator's warps take turns. Nothing says so of a Mali, and Vulkan promises nothing.
    case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: return answer(out, info->kind == DEVICE_SIMULATOR);
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT:
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
    case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT: // 0 is the type's own
    case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PIPE_SUPPORT:
    case CL_DEVICE_MAX_PIPE_ARGS:
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS: return answer(out, 0);
    default: return find_vector_width(info, query, out);
    }
}

// Sizes, and the handles and lists that are as wide.
static bool find_size(const struct device_info *info, cl_device_info query, cl_ulong *out)
{
    switch (query) {
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return answer(out, info->max_group_size);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return answer(out, MAX(info->subgroup_size, 1));
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT: return answer(out, info->max_image_2d);
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH: return answer(out, info->max_image_3d);
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: return answer(out, info->max_image_buffer);
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return answer(out, info->max_image_layers);
    case CL_DEVICE_MAX_PARAMETER_SIZE: return answer(out, info->max_parameter_size);
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return answer(out, MAX(info->timer_resolution_ns, 1));
    case CL_DEVICE_PRINTF_BUFFER_SIZE: return answer(out, info->printf_buffer_size);
    // Their initial values are stored in the binary, zeros too.
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: return answer(out, 1 << 20);
    case CL_DEVICE_PLATFORM: return answer(out, (uintptr_t)&the_platform);
    case CL_DEVICE_PARENT_DEVICE:
    case CL_DEVICE_PARTITION_PROPERTIES:
    case CL_DEVICE_PARTITION_TYPE: return answer(out, 0);
    default: return false;
    }
}

static cl_device_fp_config float_config(struct float_support support, cl_device_fp_config more)
{
    if (!support.is_present)
        return 0;
    return more | (support.keeps_subnormals ? CL_FP_DENORM : 0) | (support.keeps_inf_and_nan ? CL_FP_INF_NAN : 0) |
           (support.rounds_to_nearest ? CL_FP_ROUND_TO_NEAREST : CL_FP_ROUND_TO_ZERO) |
           (support.has_fused_fma ? CL_FP_FMA : 0);
}

static bool find_ulong(cl_device_id device, cl_device_info query, cl_ulong *out)
{
    const struct device_info *info = device->info;
    const cl_device_atomic_capabilities atomics = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
                                                  CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
                                                  CL_DEVICE_ATOMIC_SCOPE_DEVICE;
    switch (query) {
    case CL_DEVICE_TYPE: return answer(out, device_type(device));
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return answer(out, info->max_allocation);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return answer(out, info->memory_size);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return answer(out, info->cache_size);
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return answer(out, info->max_constant_size);
    case CL_DEVICE_LOCAL_MEM_SIZE: return answer(out, info->local_memory_size);
    case CL_DEVICE_HALF_FP_CONFIG: return answer(out, float_config(info->fp16, 0));
    case CL_DEVICE_SINGLE_FP_CONFIG: return answer(out, float_config(info->fp32, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT));
    case CL_DEVICE_DOUBLE_FP_CONFIG: // in software if need be; OpenCL C has directed rounding only in conversions
        return answer(out, float_config(info->fp64, CL_FP_FMA | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF));
    case CL_DEVICE_EXECUTION_CAPABILITIES: return answer(out, CL_EXEC_KERNEL);
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
        return answer(out, CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: return answer(out, atomics);
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES: return answer(out, atomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);
    case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
        return answer(out, CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR |
                               CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR);
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
    case CL_DEVICE_SVM_CAPABILITIES: return answer(out, 0);
    default: return false;
    }
}

static const char *find_text(const struct device_info *info, cl_device_info query)
{
    switch (query) {
    case CL_DEVICE_NAME: return info->name;
    case CL_DEVICE_VENDOR: return info->vendor;
    case CL_DRIVER_VERSION: return ACLC_VERSION;
    case CL_DEVICE_PROFILE: return info->has_int64 ? "FULL_PROFILE" : "EMBEDDED_PROFILE";
    case CL_DEVICE_VERSION: return OPENCL_VERSION_TEXT;
    case CL_DEVICE_OPENCL_C_VERSION: return "OpenCL C 1.2 aclc"; // the last that all of its features are present for
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return "v0000-01-01-00"; // none
    case CL_DEVICE_IL_VERSION: return il_translator() ? "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2" : "";
    case CL_DEVICE_BUILT_IN_KERNELS: return "";
    default: return NULL;
    }
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t room, void *value, size_t *size)
{
    static const cl_name_version languages[] = {{CL_MAKE_VERSION(1, 0, 0), "OpenCL C"},
                                                {CL_MAKE_VERSION(1, 1, 0), "OpenCL C"},
                                                {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"},
                                                {CL_MAKE_VERSION(3, 0, 0), "OpenCL C"}};
    static const cl_name_version ils[] = {{CL_MAKE_VERSION(1, 0, 0), "SPIR-V"},
                                          {CL_MAKE_VERSION(1, 1, 0), "SPIR-V"},
                                          {CL_MAKE_VERSION(1, 2, 0), "SPIR-V"}};
    if (!handle_is(device, HANDLE_DEVICE))
        return CL_INVALID_DEVICE;
    const struct device_info *info = device->info;
    struct reply reply = {NULL, room, value, size};
    cl_ulong number;
    if (find_uint(device, query, &number))
        return reply_value(reply, cl_uint, (cl_uint)number);
    if (find_size(info, query, &number))
        return reply_value(reply, size_t, (size_t)number);
    if (find_ulong(device, query, &number))
        return reply_value(reply, cl_ulong, number);
    if (find_text(info, query))
        return reply_text(reply, find_text(info, query));
    switch (query) {
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return reply_value(reply, size_t, info->max_local_size[0], info->max_local_size[1], info->max_local_size[2]);
    case CL_DEVICE_EXTENSIONS: return reply_extensions(reply, device, EXTENSION_NAMES);
    case CL_DEVICE_EXTENSIONS_WITH_VERSION: return reply_extensions(reply, device, EXTENSION_VERSIONS);
    case CL_DEVICE_OPENCL_C_FEATURES: return reply_extensions(reply, device, FEATURE_VERSIONS);
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS: return reply_bytes(reply, languages, sizeof languages);
    case CL_DEVICE_ILS_WITH_VERSION: return reply_bytes(reply, ils, il_translator() ? sizeof ils : 0);
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: return reply_bytes(reply, NULL, 0);
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
        return reply_value(reply, cl_device_integer_dot_product_acceleration_properties_khr,
                           {.signed_accelerated = info->has_dot_product,
                            .unsigned_accelerated = info->has_dot_product,
                            .mixed_signedness_accelerated = info->has_dot_product});
    default: return reply_unknown(reply, query);
    }
}
