// One context of several devices. Memory follows the commands that use it.
// RUN: env ACLC_DEVICES=sim,vulkan:0,sim:g72 opencl-devices
#include "Inputs/client.h"

enum { DEVICES = 3, PART = 4096 };

static cl_device_id devices[DEVICES];
static cl_command_queue queues[DEVICES];
static cl_kernel add_one;

static void test_relay(void)
{
    cl_mem buffer = buffer_of(&(int){0}, sizeof(int));
    SET(add_one, 0, cl_mem, buffer);
    cl_event last = NULL;
    for (int i = 0; i < 30; i++)
        OK(clEnqueueTask(queues[i % DEVICES], add_one, i > 0, i ? &(cl_event){last} : NULL, &last));
    int *mapped = MAKE(clEnqueueMapBuffer, queues[0], buffer, CL_TRUE, CL_MAP_WRITE, 0, 4, 1, &last, NULL);
    EXPECT_EQUAL(*mapped, 30);
    *mapped = 50;
    OK(clEnqueueUnmapMemObject(queues[1], buffer, mapped, 0, NULL, &last));
    OK(clEnqueueMigrateMemObjects(queues[2], 1, &buffer, 0, 1, &last, NULL));
    EXPECT_EQUAL(read_int(queues[2], buffer, 0), 50);
}

static void test_parts_at_once(void)
{
    static int zeros[DEVICES * PART];
    cl_mem whole = buffer_of(zeros, sizeof zeros);
    for (size_t i = 0; i < 4 * DEVICES; i++) {
        cl_buffer_region region = {i % DEVICES * PART * sizeof(int), PART * sizeof(int)};
        SET(add_one, 0, cl_mem, MAKE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region));
        OK(launch(queues[i % DEVICES], add_one, PART));
    }
    for (int i = 0; i < DEVICES; i++)
        OK(clFinish(queues[i]));
    for (size_t i = 0; i < DEVICES; i++)
        EXPECT_EQUAL(read_int(queues[1], whole, i * PART + 9), 4);
}

static void test_image(void)
{
    const size_t corner[3] = {0}, size[] = {3, 2, 1};
    int texels[] = {1, 2, 3, 4, 5, 6}, found[6];
    cl_mem image = MAKE(clCreateImage2D, context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_R, CL_SIGNED_INT32}, 3, 2,
                        0, texels);
    OK(clEnqueueWriteImage(queues[1], image, CL_TRUE, corner, (size_t[]){1, 1, 1}, 0, 0, &(int){9}, NO_EVENTS));
    OK(clEnqueueReadImage(queues[2], image, CL_TRUE, corner, size, 0, 0, found, NO_EVENTS));
    EXPECT(found[0] == 9 && found[5] == 6);
}

static void test_binaries_stay_with_their_devices(void)
{
    cl_program program = program_of("kernel void k(void) {}");
    OK(clBuildProgram(program, 1, &devices[0], NULL, NULL, NULL));
    static unsigned char file[1 << 14];
    size_t sizes[DEVICES];
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL));
    EXPECT(sizes[0] && !sizes[1] && !sizes[2]);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, DEVICES * sizeof(void *), (void *[DEVICES]){file}, NULL));
    for (int i = 1; i < DEVICES; i++)
        EXPECT_EQUAL(
            CODE_OF(clCreateProgramWithBinary, context, 1, &devices[i], sizes, &(const cl_uchar *){file}, NULL),
            CL_INVALID_BINARY);
    EXPECT_EQUAL(launch(queues[1], kernel_of(program), 1), CL_INVALID_PROGRAM_EXECUTABLE);
}

int main(void)
{
    open_device();
    context = MAKE(clCreateContextFromType, NULL, CL_DEVICE_TYPE_ALL, take_complaint, NULL);
    EXPECT_EQUAL(QUERY(cl_uint, clGetContextInfo, context, CL_CONTEXT_NUM_DEVICES), DEVICES);
    OK(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL));
    EXPECT(strstr(QUERY_TEXT(clGetDeviceInfo, devices[2], CL_DEVICE_NAME), "G72"));
    for (int i = 0; i < DEVICES; i++)
        queues[i] = MAKE(clCreateCommandQueue, context, devices[i], 0);
    add_one = kernel_of(build("kernel void k(global int *p) { p[get_global_id(0)]++; }", NULL));
    test_relay();
    test_parts_at_once();
    test_image();
    test_binaries_stay_with_their_devices();
}
