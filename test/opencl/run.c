// opencl-run FILE [OPTIONS [BINARY_TO_WRITE]]: builds a source or a program binary, runs its `k(global int *)`, and
// prints the result and whether the compiler had to be loaded. With no file, it lists the devices.
// RUN: env ACLC_DEVICES=sim:g31,vulkan:0,sim opencl-run | FileCheck %s --check-prefix=ORDER
// ORDER: G31
// ORDER-NEXT: llvmpipe
// ORDER-NEXT: G52
// RUN: opencl-run | FileCheck %s --check-prefix=DEFAULT --implicit-check-not=simul
// DEFAULT: {{.+}}
// RUN: env VK_ICD_FILENAMES=/nowhere ACLC_DEVICES=vulkan opencl-run 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: env ACLC_DEVICES=opencl opencl-run 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: aclc: ACLC_DEVICES
// NONE: no device
// RUN: echo 'kernel void k(global int *p) { printf("%%d%%s", *p, "!\n"); *p = 3; }' > %t.cl
// The second item is never opened, or it would be complained of.
// RUN: env ACLC_DEVICES=sim,absent ACLC_PROFILE=1 opencl-run %t.cl 2> %t.counts | FileCheck %s --check-prefix=PRINTED
// PRINTED: -1!
// PRINTED-NEXT: 3
// RUN: FileCheck %s --check-prefix=COUNTS --implicit-check-not=absent < %t.counts
// COUNTS: aclc: kernel k: launches 1,{{.*}} tuples {{[1-9]}}
#include "Inputs/client.h"

static void list_devices(void)
{
    cl_device_id devices[16];
    cl_uint count;
    OK(clGetPlatformIDs(1, &platform, NULL));
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, COUNT_OF(devices), devices, &count) == CL_DEVICE_NOT_FOUND)
        puts("no device");
    for (cl_uint i = 0; i < count; i++)
        puts(QUERY_TEXT(clGetDeviceInfo, devices[i], CL_DEVICE_NAME));
}

static char *read_all(const char *path, size_t *size)
{
    enum { ROOM = 1 << 22 };
    char *contents = calloc(ROOM, 1);
    FILE *file = fopen(path, "rb");
    EXPECT(file && contents);
    *size = fread(contents, 1, ROOM - 1, file);
    fclose(file);
    return contents;
}

static void write_binary(cl_program program, const char *path)
{
    size_t size = QUERY(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    void *binary = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    FILE *file = fopen(path, "wb");
    EXPECT(file && fwrite(binary, size, 1, file) && !fclose(file));
    free(binary);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        list_devices();
        return 0;
    }
    open_device();
    size_t size;
    const char *contents = read_all(argv[1], &size);
    cl_program program = strlen(contents) == size ? program_of(contents)
                                                  : MAKE(clCreateProgramWithBinary, context, 1, &device, &size,
                                                         (const cl_uchar **)&contents, NULL);
    if (clBuildProgram(program, 0, NULL, argv[2], NULL, NULL)) {
        fputs(log_of(program), stderr);
        return 1;
    }
    if (argc > 3)
        write_binary(program, argv[3]);
    int result = result_of(program);
    printf("%d %s\n", result, strstr(read_all("/proc/self/maps", &size), "libaclc.so") ? "compiled" : "reused");
}
