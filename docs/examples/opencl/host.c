// An ordinary OpenCL program, which knows nothing of aclc. It sums the squares of 1 to 1,000 on the first device.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static const char *source = "kernel void sum_squares(global uint *sum)\n"
                            "{\n"
                            "    uint n = get_global_id(0) + 1;\n"
                            "    atomic_add(sum, n * n);\n"
                            "}\n";

static void check(cl_int status, const char *step)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "cannot %s: error %d\n", step, status);
        exit(EXIT_FAILURE);
    }
}

static void CL_CALLBACK print_error(const char *text, const void *details, size_t size, void *user)
{
    (void)details, (void)size, (void)user;
    fprintf(stderr, "%s\n", text);
}

int main(void)
{
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    char name[256];
    check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL), "find a device");
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL), "name the device");
    cl_context context = clCreateContext(NULL, 1, &device, print_error, NULL, &status);
    check(status, "create a context");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "create a queue");

    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status, "create a program");
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "build the program");
    cl_kernel kernel = clCreateKernel(program, "sum_squares", &status);
    check(status, "create a kernel");

    const size_t count = 1000;
    cl_uint sum = 0;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof sum, &sum, &status);
    check(status, "create a buffer");
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer), "set the argument");
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL), "launch");
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof sum, &sum, 0, NULL, NULL), "read the sum");
    printf("%s: the squares of 1 to %zu add up to %u\n", name, count, sum);

    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return EXIT_SUCCESS;
}
