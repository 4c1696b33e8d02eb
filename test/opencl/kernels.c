// Kernels: arguments, their descriptions, ranges and printf.
// RUN: %on-each-device opencl-kernels
#include "Inputs/client.h"

static void test_arguments(void)
{
    cl_kernel kernel = kernel_of(
        build("typedef struct { char c; long l; } pair; typedef int number;"
              "kernel __attribute__((work_group_size_hint(2, 1, 1))) void k(global number *restrict out, int3 v,"
              "    pair p, local volatile int *scratch, constant int *table, global const int *absent) {"
              "    *scratch = v.z; *out = *scratch + p.c + p.l + *table + (absent ? 0 : 10000); }",
              "-cl-kernel-arg-info"));
    cl_mem out = buffer_of(NULL, 4);
    SET(kernel, 0, cl_mem, out);
    OK(clSetKernelArg(kernel, 1, sizeof(cl_int3), &(cl_int3){{0, 0, 1}}));
    OK(clSetKernelArg(kernel, 2, 16, (cl_long[]){20, 300}));
    OK(clSetKernelArg(kernel, 3, 64, NULL));
    SET(kernel, 4, cl_mem, buffer_of(&(int){4000}, 4));
    EXPECT_EQUAL(launch(queue, kernel, 1), CL_INVALID_KERNEL_ARGS);
    OK(clSetKernelArg(kernel, 5, sizeof(cl_mem), NULL));
    cl_kernel clone = MAKE(clCloneKernel, kernel);
    OK(clSetKernelArg(kernel, 1, sizeof(cl_int3), &(cl_int3){{0, 0, 9}}));
    OK(launch(queue, clone, 1));
    EXPECT_EQUAL(read_int(queue, out, 0), 14321);

    EXPECT(QUERY(cl_ulong, clGetKernelWorkGroupInfo, kernel, NULL, CL_KERNEL_LOCAL_MEM_SIZE) >= 64);
    EXPECT(!strcmp(QUERY_TEXT(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES), "work_group_size_hint(2,1,1)"));
    EXPECT(!strcmp(QUERY_TEXT(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_NAME), "number*"));
    EXPECT(!strcmp(QUERY_TEXT(clGetKernelArgInfo, kernel, 3, CL_KERNEL_ARG_NAME), "scratch"));
    EXPECT_EQUAL(QUERY(cl_uint, clGetKernelArgInfo, kernel, 4, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
                 CL_KERNEL_ARG_ADDRESS_CONSTANT);
    const cl_ulong qualifiers[] = {
        CL_KERNEL_ARG_TYPE_RESTRICT, 0, 0, CL_KERNEL_ARG_TYPE_VOLATILE, CL_KERNEL_ARG_TYPE_CONST,
        CL_KERNEL_ARG_TYPE_CONST};
    for (cl_uint i = 0; i < COUNT_OF(qualifiers); i++)
        EXPECT_EQUAL(QUERY(cl_ulong, clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER), qualifiers[i]);
}

static void test_range(const char *options, cl_int expected)
{
    cl_kernel kernel = kernel_of(build("kernel void k(global int *p) { p[get_global_id(0) - 100] = "
                                       "get_group_id(0) * 100 + get_local_size(0) * 10 + get_work_dim(); }",
                                       options));
    cl_mem out = buffer_of(NULL, 4 * 70001);
    SET(kernel, 0, cl_mem, out);
    EXPECT_EQUAL(clEnqueueNDRangeKernel(queue, kernel, 1, &(size_t){100}, &(size_t){7}, &(size_t){4}, NO_EVENTS),
                 expected);
    if (!expected) {
        EXPECT_EQUAL(read_int(queue, out, 3), 41);
        EXPECT_EQUAL(read_int(queue, out, 6), 131);
        return;
    }
    // More groups than one job or dispatch takes, and none at all.
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, &(size_t){100}, &(size_t){70001}, &(size_t){1}, NO_EVENTS));
    OK(launch(queue, kernel, 0));
    EXPECT_EQUAL(read_int(queue, out, 70000), 7000011);
}

static void test_chosen_size(void)
{
    cl_kernel kernel = kernel_of(build("kernel void k(global int *p) { *p = get_local_size(0); }", NULL));
    cl_mem out = buffer_of(NULL, 4);
    SET(kernel, 0, cl_mem, out);
    EXPECT_EQUAL(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 0, NULL, NULL), CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    OK(launch(queue, kernel, 960));
    EXPECT(read_int(queue, out, 0) >= 16 && 960 % read_int(queue, out, 0) == 0);
}

// On Vulkan this takes a second compile, with device addresses.
static void test_one_buffer_twice(void)
{
    cl_kernel kernel = kernel_of(build("kernel void k(global int *a, global int *b) { *a = a == b ? 1 : 2; }", NULL));
    cl_mem out = buffer_of(NULL, 4);
    SET(kernel, 0, cl_mem, out);
    for (int expected = 1; expected <= 2; expected++) {
        SET(kernel, 1, cl_mem, expected == 1 ? out : buffer_of(NULL, 4));
        OK(launch(queue, kernel, 1));
        EXPECT_EQUAL(read_int(queue, out, 0), expected);
    }
}

// Lavapipe binds only 128 MiB. The program comes from a binary, which must be enough to make other code from.
static void test_large_buffer(void)
{
    enum { LAST = 40 << 20 };
    cl_program program =
        build("kernel void other(void) {} kernel void k(global int *p, int i) { p[i] = i + 1; }", NULL);
    size_t size = QUERY(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    const unsigned char *file = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof file, (void *)&file, NULL));
    program = MAKE(clCreateProgramWithBinary, context, 1, &device, &size, &file, NULL);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = kernel_of(program);
    for (int round = 0; round < 4; round++) {
        int last = round % 2 ? LAST : 5;
        cl_mem buffer = buffer_of(NULL, 4 * (size_t)last + 4);
        SET(kernel, 0, cl_mem, buffer);
        SET(kernel, 1, int, last);
        OK(launch(queue, kernel, 1));
        EXPECT_EQUAL(read_int(queue, buffer, (size_t)last), last + 1);
        OK(clReleaseMemObject(buffer));
    }
}

static void test_program_scope(void)
{
    cl_program program = build("global int n = 3; kernel void k(global int *p) { *p = n++; }", "-cl-std=CL3.0");
    EXPECT(QUERY(size_t, clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE) >= 4);
    OK(clRetainProgram(program));
    EXPECT_EQUAL(result_of(program), 3);
    EXPECT_EQUAL(result_of(program), 4);
}

static void CL_CALLBACK take_text(const char *text, size_t length, size_t is_complete, void *printed)
{
    EXPECT(is_complete);
    strncat(printed, text, length);
}

static void test_arm_printf(void)
{
    static char printed[64];
    const cl_context_properties properties[] = {CL_PRINTF_CALLBACK_ARM, (cl_context_properties)take_text,
                                                CL_PRINTF_BUFFERSIZE_ARM, 4096, 0};
    context = MAKE(clCreateContext, properties, 1, &device, take_complaint, printed);
    queue = MAKE(clCreateCommandQueue, context, device, 0);
    EXPECT_EQUAL(result_of(build("kernel void k(global int *p) { *p = printf(\"%d %s\", *p, \"said\"); }", NULL)), 0);
    EXPECT(strcmp(printed, "-1 said") == 0);
}

int main(void)
{
    open_device();
    test_arguments();
    test_range("", CL_INVALID_WORK_GROUP_SIZE);
    test_range("-cl-std=CL3.0 -cl-uniform-work-group-size", CL_INVALID_WORK_GROUP_SIZE);
    test_range("-cl-std=CL3.0", CL_SUCCESS);
    test_range("-cl-arm-non-uniform-work-group-size", CL_SUCCESS);
    test_chosen_size();
    test_one_buffer_twice();
    test_large_buffer();
    test_program_scope();
    test_arm_printf();
}
