// What a device says of itself is what its kernels see.
// RUN: %on-each-device opencl-queries
// RUN: env ACLC_DEVICES=sim:g71 opencl-queries
// RUN: llvm-nm --dynamic --defined-only -j %build/lib/libaclc-opencl.so | FileCheck %s --implicit-check-not={{.}}
// CHECK: clGetExtensionFunctionAddress
// CHECK: clGetPlatformInfo
// CHECK: clIcdGetPlatformIDsKHR
#include "Inputs/client.h"
#include "interface/features.h"

#define ASK(type, query) QUERY(type, clGetDeviceInfo, device, CL_DEVICE_##query)

static bool is_listed(cl_device_info query, const char *name)
{
    cl_name_version entries[128];
    size_t size;
    OK(clGetDeviceInfo(device, query, sizeof entries, entries, &size));
    for (size_t i = 0; i < size / sizeof *entries; i++)
        if (strcmp(entries[i].name, name) == 0)
            return true;
    return false;
}

static void add_check(char *source, const char *name)
{
    bool is_reported =
        is_listed(name[0] == '_' ? CL_DEVICE_OPENCL_C_FEATURES : CL_DEVICE_EXTENSIONS_WITH_VERSION, name);
    sprintf(strchr(source, 0), "#if defined(%s) != %d\n#error %s\n#endif\n", name, is_reported, name);
}

static void test_macros(void)
{
    static char source[1 << 15];
    for (size_t i = 0; i < LANGUAGE_FEATURE_COUNT; i++)
        add_check(source, language_features[i].name);
    for (char *name = strtok(QUERY_TEXT(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS), " "); name;
         name = strtok(NULL, " ")) {
        add_check(source, name);
        sprintf(strchr(source, 0), "#pragma OPENCL EXTENSION %s : enable\n", name);
    }
    EXPECT(is_listed(CL_DEVICE_EXTENSIONS_WITH_VERSION, "cl_khr_image2d_from_buffer"));
    EXPECT_EQUAL(is_listed(CL_DEVICE_EXTENSIONS_WITH_VERSION, "cl_khr_fp64"), ASK(cl_ulong, DOUBLE_FP_CONFIG) != 0);
    EXPECT(!ASK(cl_ulong, DOUBLE_FP_CONFIG) || ASK(cl_ulong, DOUBLE_FP_CONFIG) & CL_FP_ROUND_TO_INF);
    OK(clReleaseProgram(build(source, "-cl-std=CL3.0 -Werror")));
}

static int evaluate(const char *expression)
{
    char source[256];
    snprintf(source, sizeof source, "kernel void k(global int *p) { *p = %s; }", expression);
    return result_of(build(source, NULL));
}

static void test_largest_group(void)
{
    cl_kernel kernel = kernel_of(build("kernel void k(global int *p, local int *l, int n) { l[n - get_local_id(0)] = 1;"
                                       "barrier(CLK_LOCAL_MEM_FENCE); atomic_add(p, l[n]); }",
                                       NULL));
    size_t items = ASK(size_t, MAX_WORK_GROUP_SIZE), bytes = ASK(cl_ulong, LOCAL_MEM_SIZE);
    cl_mem out = buffer_of(&(int){0}, 4);
    SET(kernel, 0, cl_mem, out);
    OK(clSetKernelArg(kernel, 1, bytes, NULL));
    SET(kernel, 2, int, (int)bytes / 4 - 1);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, NO_EVENTS));
    EXPECT_EQUAL(read_int(queue, out, 0), items);
    size_t width = QUERY(size_t, clGetKernelSubGroupInfo, kernel, device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
                         sizeof items, &items);
    EXPECT_EQUAL(evaluate("get_max_sub_group_size()"), width);
}

int main(void)
{
    open_device();
    test_macros();
    test_largest_group();
    EXPECT_EQUAL(evaluate("8 * sizeof(size_t)"), ASK(cl_uint, ADDRESS_BITS));
    if (ASK(cl_ulong, SINGLE_FP_CONFIG) & CL_FP_DENORM)
        EXPECT_EQUAL(evaluate("as_int(as_float(-*p) * 3)"), 3);
    EXPECT(ASK(cl_ulong, MAX_MEM_ALLOC_SIZE) <= ASK(cl_ulong, GLOBAL_MEM_SIZE));
    OK(clReleaseMemObject(buffer_of(NULL, ASK(cl_ulong, MAX_MEM_ALLOC_SIZE))));
}
