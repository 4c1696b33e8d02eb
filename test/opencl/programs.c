// Programs: options, logs, separate compiles, binaries, and kernels past a limit.
// RUN: %on-each-device opencl-programs
#include "Inputs/client.h"

static cl_int build_code(const char *source, const char *options, const char *in_log)
{
    cl_program program = program_of(source);
    cl_int code = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    EXPECT(strstr(log_of(program), in_log));
    EXPECT_EQUAL(QUERY(cl_build_status, clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS),
                 code ? CL_BUILD_ERROR : CL_BUILD_SUCCESS);
    OK(clReleaseProgram(program));
    return code;
}

static void test_options(void)
{
    static const char source[] = "kernel void k(global int *p) { *p = V; }";
    static const struct {
        const char *options;
        int value;
    } cases[] = {
        {"-D V='x'", 'x'},
        {"-DV=' '", ' '},
        {"-DV='\"'+'\\n'", '"' + '\n'},
        {"\t-D \"V=1 + 2\"\n-w -g", 3},
        {"-DV=\"(4 * 2)\" -cl-fast-relaxed-math -cl-mad-enable -cl-denorms-are-zero", 8},
        {"-DV=sizeof(\\\"abc\\\") -cl-opt-disable", 4},
        {"-DV=1 -U V -D V=__OPENCL_VERSION__+__OPENCL_C_VERSION__ -Werror", 420},
        {"-DV=__OPENCL_C_VERSION__ -cl-std=CL3.0 -cl-nv-verbose -I \"\"", 300},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXPECT_EQUAL(result_of(build(source, cases[i].options)), cases[i].value);
    const char *const refused[] = {"other.cl",     "@options", "-o out",  "--reflect=out", "-MD",
                                   "-cl-nonsense", "-D",       "-DV=\"1", "-cl-std=CL9.9", "-create-library"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        EXPECT_EQUAL(build_code(source, refused[i], "error: "), CL_INVALID_BUILD_OPTIONS);
    EXPECT_EQUAL(build_code(source, "", "<source>:1:37: error: use of undeclared"), CL_BUILD_PROGRAM_FAILURE);
    EXPECT(strstr(last_complaint, "use of undeclared"));
    for (int i = 0; i < 2; i++) // the second comes from the cache
        OK(build_code(source, "-DV=1.5f", "warning: implicit conversion"));
    EXPECT_EQUAL(build_code("void f(void); kernel void k(void) { f(); } kernel void l(void) {}", "", "'f'"),
                 CL_BUILD_PROGRAM_FAILURE);
    EXPECT_EQUAL(QUERY(size_t, clGetProgramInfo, build("", ""), CL_PROGRAM_NUM_KERNELS), 0);
}

static unsigned char stored[1 << 16];

static size_t store(cl_program program)
{
    size_t size = QUERY(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    EXPECT(size <= sizeof stored);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(void *), &(unsigned char *){stored}, NULL));
    return size;
}

static cl_program restore(size_t size, cl_program_binary_type type)
{
    cl_program program = MAKE(clCreateProgramWithBinary, context, 1, &device, &size, &(const cl_uchar *){stored}, NULL);
    EXPECT_EQUAL(QUERY(cl_uint, clGetProgramBuildInfo, program, device, CL_PROGRAM_BINARY_TYPE), type);
    return program;
}

static cl_program compile(const char *source, const char *options)
{
    cl_program program = program_of(source), header = program_of("int triple(int);\n#define SEVEN 7");
    OK(clCompileProgram(program, 0, NULL, options, 1, &header, &(const char *){"in/memory.h"}, NULL, NULL));
    return program;
}

static void test_linking(void)
{
    cl_program parts[] = {compile("#include <in/memory.h>\nint add(int, int); int triple(int x) "
                                  "{ return add(x, add(x, x)); }",
                                  NULL),
                          compile("int add(int a, int b) { return a + b; }", "-cl-std=CL3.0")};
    cl_program library = MAKE(clLinkProgram, context, 0, NULL, "-create-library", 2, parts, NULL, NULL);
    cl_program user = compile("#include \"in/memory.h\"\nkernel void k(global int *p) { *p = triple(SEVEN); }", NULL);
    cl_program inputs[] = {restore(store(user), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT),
                           restore(store(library), CL_PROGRAM_BINARY_TYPE_LIBRARY)};
    EXPECT_EQUAL(CODE_OF(clCreateKernel, user, "k"), CL_INVALID_PROGRAM_EXECUTABLE);
    EXPECT_EQUAL(result_of(MAKE(clLinkProgram, context, 0, NULL, NULL, 2, inputs, NULL, NULL)), 21);

    cl_int code;
    cl_program failed = clLinkProgram(context, 0, NULL, NULL, 1, inputs, NULL, NULL, &code);
    EXPECT_EQUAL(code, CL_LINK_PROGRAM_FAILURE);
    EXPECT(strstr(log_of(failed), "triple"));
}

static void test_binaries(void)
{
    size_t size = store(build("kernel void k(global int *p) { *p = 42; }", NULL));
    cl_program program = restore(size, CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    EXPECT_EQUAL(result_of(program), 42);
    const unsigned char *file = stored;
    for (size_t i = 0; i < size; i++) {
        size_t cut = i + !i;
        stored[i] ^= 0x10;
        EXPECT_EQUAL(CODE_OF(clCreateProgramWithBinary, context, 1, &device, &size, &file, NULL), CL_INVALID_BINARY);
        stored[i] ^= 0x10;
        EXPECT_EQUAL(CODE_OF(clCreateProgramWithBinary, context, 1, &device, &cut, &file, NULL), CL_INVALID_BINARY);
    }
}

// The first is past a limit of the device, and the second past one of the compiler.
static void test_kernels_fail_alone(void)
{
    cl_program program = build("#define BODY(n) { local int a[n]; a[*p] = 1; barrier(1); *p = a[p[1]]; }\n"
                               "kernel void large(global int *p) BODY(200000)\n"
                               "kernel void k(global int *p) { *p = 5; }\n"
                               "kernel void huge(global int *p) BODY(9000000)\n"
                               "kernel __attribute__((reqd_work_group_size(64, 64, 4))) void wide(global int *p) {}",
                               NULL);
    EXPECT(strcmp(QUERY_TEXT(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "large;k;huge;wide") == 0);
    cl_kernel kernels[4];
    OK(clCreateKernelsInProgram(program, 4, kernels, NULL));
    for (int i = 0; i < 4; i++) {
        SET(kernels[i], 0, cl_mem, buffer_of((int[2]){0}, 8));
        cl_int code = clEnqueueNDRangeKernel(queue, kernels[i], 3, NULL, (size_t[]){64, 64, 4}, NULL, NO_EVENTS);
        EXPECT(i == 1 ? !code : code == CL_OUT_OF_RESOURCES || (i == 3 && code == CL_INVALID_WORK_GROUP_SIZE));
        EXPECT(i % 2 || strstr(last_complaint, "local memory"));
    }
    EXPECT_EQUAL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_INVALID_OPERATION);
    EXPECT_EQUAL(result_of(program), 5);
}

int main(void)
{
    open_device();
    test_options();
    test_linking();
    test_binaries();
    test_kernels_fail_alone();
}
