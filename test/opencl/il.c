// Programs given as SPIR-V: from Clang, and written by hand with specialisation constants.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: sed s/BITS/32/ %S/Inputs/specialised.spvasm | spirv-as --target-env spv1.2 - -o specialised32.spv
// RUN: sed s/BITS/64/ %S/Inputs/specialised.spvasm | spirv-as --target-env spv1.2 - -o specialised64.spv
// RUN: echo 'int twice(int); kernel void k(global int *p) { *p = twice(get_global_id(0) + max(*p, 4)); }' > k.cl
// RUN: clang --target=spirv32 -O0 -c k.cl -o clang32.spv && clang --target=spirv64 -O0 -c k.cl -o clang64.spv
// RUN: env XDG_CACHE_HOME=%t %on-each-device opencl-il
// RUN: env ACLC_DEVICES=sim ACLC_LLVM_SPIRV= opencl-il without
#include "Inputs/client.h"

static cl_uint module[4096];
static size_t size;

static cl_program load(const char *name, cl_uint bits)
{
    char path[64];
    snprintf(path, sizeof path, "%s%u.spv", name, bits);
    FILE *file = fopen(path, "rb");
    EXPECT(file && (size = fread(module, 1, sizeof module, file)) && !fclose(file));
    return MAKE(clCreateProgramWithIL, context, module, size);
}

static int build_and_run(cl_program program)
{
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    OK(clRetainProgram(program));
    return result_of(program);
}

static void test_constants(cl_uint bits)
{
    cl_program program = load("specialised", bits);
    EXPECT_EQUAL(build_and_run(program), 0);
    OK(clSetProgramSpecializationConstant(program, 1, 1, &(cl_uchar){2}));
    EXPECT_EQUAL(build_and_run(program), 260);
    OK(clSetProgramSpecializationConstant(program, 2, 8, &(cl_ulong){700ULL << 32}));
    OK(clSetProgramSpecializationConstant(program, 3, 1, &(cl_uchar){3}));
    EXPECT_EQUAL(clSetProgramSpecializationConstant(program, 2, 4, &(cl_uint){1}), CL_INVALID_VALUE);
    EXPECT_EQUAL(clSetProgramSpecializationConstant(program, 4, 4, &(cl_uint){1}), CL_INVALID_SPEC_ID);
    EXPECT_EQUAL(build_and_run(program), 703);
    cl_uint given_back[COUNT_OF(module)];
    OK(clGetProgramInfo(program, CL_PROGRAM_IL, size, given_back, NULL));
    EXPECT(memcmp(given_back, module, size) == 0);
}

static void test_linking_with_source(cl_uint bits)
{
    cl_program parts[] = {load("clang", bits), program_of("int twice(int x) { return 2 * x; }")};
    for (int i = 0; i < 2; i++)
        OK(clCompileProgram(parts[i], 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    EXPECT_EQUAL(result_of(MAKE(clLinkProgram, context, 0, NULL, NULL, 2, parts, NULL, NULL)), 8);
}

static void test_bad_modules(cl_uint bits)
{
    cl_program program = load("specialised", bits == 32 ? 64 : 32);
    EXPECT_EQUAL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    EXPECT(strstr(log_of(program), "spir"));
    EXPECT_EQUAL(CODE_OF(clCreateProgramWithIL, context, module, size - 1), CL_INVALID_VALUE);
    EXPECT_EQUAL(CODE_OF(clCreateProgramWithIL, context, module + 1, size - 4), CL_INVALID_VALUE);
    module[size / 4 - 1] += 1 << 16; // the last instruction runs past the end
    EXPECT_EQUAL(CODE_OF(clCreateProgramWithIL, context, module, size), CL_INVALID_VALUE);
    module[size / 4 - 1] = 1 << 16 | 0xfff0; // no such opcode
    program = MAKE(clCreateProgramWithIL, context, module, size);
    EXPECT_EQUAL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    EXPECT(strstr(log_of(program), "cannot read the SPIR-V"));
}

int main(int argc, char **argv)
{
    (void)argv;
    open_device();
    bool has_translator = argc == 1;
    EXPECT_EQUAL(!!strstr(QUERY_TEXT(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS), "il_program"), has_translator);
    EXPECT_EQUAL(!!*QUERY_TEXT(clGetDeviceInfo, device, CL_DEVICE_IL_VERSION), has_translator);
    if (!has_translator) {
        EXPECT_EQUAL(CODE_OF(clCreateProgramWithIL, context, module, sizeof module), CL_INVALID_OPERATION);
        return 0;
    }
    cl_uint bits = QUERY(cl_uint, clGetDeviceInfo, device, CL_DEVICE_ADDRESS_BITS);
    test_constants(bits);
    test_linking_with_source(bits);
    test_bad_modules(bits);
}
