// Program binaries of format version 1 must open in every later release. Never make these files again. They are for a
// Mali-G52, from this source, compiled with -cl-kernel-arg-info:
//
//     constant int table[] = {3, 5, 7};
//     kernel void k(global int *result) { *result = 6 * table[get_global_size(0) + 1]; }
//
// RUN: env ACLC_DEVICES=sim opencl-stored %S/Inputs/version1_executable.bin %S/Inputs/version1_object.bin
#include "Inputs/client.h"

static cl_program open_binary(const char *path)
{
    static cl_uchar bytes[1 << 16];
    FILE *file = fopen(path, "rb");
    EXPECT(file);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return MAKE(clCreateProgramWithBinary, context, 1, &device, &size, &(const cl_uchar *){bytes}, NULL);
}

int main(int argc, char **argv)
{
    EXPECT_EQUAL(argc, 3);
    open_device();
    cl_program executable = open_binary(argv[1]), object = open_binary(argv[2]);
    OK(clBuildProgram(executable, 0, NULL, NULL, NULL, NULL));
    OK(clRetainProgram(executable)); // for kernel_of() takes it over
    EXPECT(!strcmp(QUERY_TEXT(clGetKernelArgInfo, kernel_of(executable), 0, CL_KERNEL_ARG_NAME), "result"));
    EXPECT_EQUAL(result_of(executable), 42);
    EXPECT_EQUAL(result_of(MAKE(clLinkProgram, context, 0, NULL, NULL, 1, &object, NULL, NULL)), 42);
}
