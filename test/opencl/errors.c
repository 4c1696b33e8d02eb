// A mistake gives the specification's code and a line in the context's callback, and the context goes on working.
// RUN: %on-each-device opencl-errors
// RUN: env ACLC_DEVICES=sim opencl-errors 2>&1 | FileCheck %s --implicit-check-not=aclc:
// CHECK: aclc: error: kernel k, {{.*}} writes 4 bytes at address 0x0,
#include "Inputs/client.h"

#include <sys/resource.h>

#define REFUSED(call, code)                                                                                            \
    do {                                                                                                               \
        int before = complaints;                                                                                       \
        EXPECT_EQUAL(call, code);                                                                                      \
        EXPECT(complaints > before && *last_complaint);                                                                \
    } while (0)

static cl_kernel store;
static cl_mem buffer;

static void test_bad_calls(void)
{
    int number = 0;
    cl_context other = MAKE(clCreateContext, NULL, 1, &device, NULL, NULL);
    cl_mem foreign = MAKE(clCreateBuffer, other, 0, 4, NULL);
    cl_event foreign_event = MAKE(clCreateUserEvent, other);
    REFUSED(CODE_OF(clCreateBuffer, context, 0, 0, NULL), CL_INVALID_BUFFER_SIZE);
    REFUSED(CODE_OF(clCreateBuffer, context, 0, SIZE_MAX, NULL), CL_INVALID_BUFFER_SIZE);
    REFUSED(CODE_OF(clCreateBuffer, context, 0, 4, &number), CL_INVALID_HOST_PTR);
    REFUSED(CODE_OF(clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, NULL), CL_INVALID_VALUE);
    REFUSED(CODE_OF(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){4, 4}),
            CL_MISALIGNED_SUB_BUFFER_OFFSET);
    REFUSED(CODE_OF(clCreateImage2D, context, 0, &(cl_image_format){CL_R, CL_FLOAT}, SIZE_MAX, 1, 0, NULL),
            CL_INVALID_IMAGE_SIZE);
    REFUSED(CODE_OF(clCreateSampler, context, CL_TRUE, 0, CL_FILTER_LINEAR), CL_INVALID_VALUE);
    REFUSED(CODE_OF(clCreateCommandQueue, context, device, 1 << 20), CL_INVALID_VALUE);
    REFUSED(CODE_OF(clCreatePipe, context, 0, 4, 4, NULL), CL_INVALID_OPERATION);
    EXPECT_EQUAL(clGetPipeInfo(buffer, CL_PIPE_PACKET_SIZE, 4, &number, NULL), CL_INVALID_MEM_OBJECT);
    REFUSED(clEnqueueReadBuffer(queue, foreign, CL_TRUE, 0, 4, &number, NO_EVENTS), CL_INVALID_CONTEXT);
    REFUSED(clEnqueueReadBuffer(queue, (cl_mem)store, CL_TRUE, 0, 4, &number, NO_EVENTS), CL_INVALID_MEM_OBJECT);
    REFUSED(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, NULL, NO_EVENTS), CL_INVALID_VALUE);
    REFUSED(clEnqueueFillBuffer(queue, buffer, &number, 3, 0, 6, NO_EVENTS), CL_INVALID_VALUE);
    REFUSED(clEnqueueMarkerWithWaitList(queue, 1, NULL, NULL), CL_INVALID_EVENT_WAIT_LIST);
    REFUSED(clEnqueueMarkerWithWaitList(queue, 1, &foreign_event, NULL), CL_INVALID_CONTEXT);
    REFUSED(clGetMemObjectInfo(buffer, CL_MEM_SIZE, 1, &number, NULL), CL_INVALID_VALUE);

    REFUSED(clSetKernelArg(store, 3, 4, &number), CL_INVALID_ARG_INDEX);
    REFUSED(clSetKernelArg(store, 1, 2, &number), CL_INVALID_ARG_SIZE);
    REFUSED(clSetKernelArg(store, 0, sizeof(cl_mem), &(uintptr_t){12345}), CL_INVALID_MEM_OBJECT);
    REFUSED(clSetKernelArg(store, 0, sizeof(cl_mem), &foreign), CL_INVALID_MEM_OBJECT);
    REFUSED(clSetKernelArg(kernel_of(build("kernel void k(sampler_t s) {}", NULL)), 0, sizeof(cl_sampler), NULL),
            CL_INVALID_SAMPLER);
    size_t one = 1, most = QUERY(size_t, clGetKernelWorkGroupInfo, store, device, CL_KERNEL_WORK_GROUP_SIZE);
    REFUSED(clEnqueueNDRangeKernel(queue, store, 4, NULL, &one, NULL, NO_EVENTS), CL_INVALID_WORK_DIMENSION);
    REFUSED(clEnqueueNDRangeKernel(queue, store, 1, &(size_t){SIZE_MAX}, &one, NULL, NO_EVENTS),
            CL_INVALID_GLOBAL_OFFSET);
    REFUSED(clEnqueueNDRangeKernel(queue, store, 2, NULL, (size_t[]){most, 2}, (size_t[]){most, 2}, NO_EVENTS),
            CL_INVALID_WORK_GROUP_SIZE);
    OK(clSetKernelArg(store, 2, SIZE_MAX, NULL));
    REFUSED(launch(queue, store, 1), CL_OUT_OF_RESOURCES);
    OK(clSetKernelArg(store, 2, 4, NULL));
}

// Vulkan does not report a stray access.
static void test_fault(void)
{
    if (!strstr(QUERY_TEXT(clGetDeviceInfo, device, CL_DEVICE_NAME), "Mali"))
        return;
    SET(store, 1, int, 1 << 28);
    cl_event event;
    OK(clEnqueueTask(queue, store, 0, NULL, &event));
    REFUSED(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT_EQUAL(status_of(event), CL_OUT_OF_RESOURCES);
    OK(clFinish(queue));
    // With no event to ask, the next call that waits tells.
    OK(launch(queue, store, 1));
    REFUSED(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &(int){0}, NO_EVENTS), CL_OUT_OF_RESOURCES);
    SET(store, 1, int, 0);
}

static void test_fault_without_callback(void)
{
    if (!strstr(QUERY_TEXT(clGetDeviceInfo, device, CL_DEVICE_NAME), "simulator"))
        return;
    context = MAKE(clCreateContext, NULL, 1, &device, NULL, NULL);
    queue = MAKE(clCreateCommandQueue, context, device, 0);
    cl_kernel kernel = kernel_of(build("kernel void k(global int *p) { *p = 1; }", NULL));
    SET(kernel, 0, cl_mem, NULL);
    OK(launch(queue, kernel, 1));
    EXPECT_EQUAL(clFinish(queue), CL_OUT_OF_RESOURCES);
}

static void test_exhaustion(void)
{
#if !defined(__SANITIZE_ADDRESS__) // which needs all the address space that it has reserved
    struct rlimit old;
    getrlimit(RLIMIT_AS, &old);
    setrlimit(RLIMIT_AS, &(struct rlimit){(rlim_t)3 << 30, old.rlim_max});
    cl_mem buffers[64];
    size_t count = 0;
    cl_int code = CL_SUCCESS;
    int before = complaints;
    while (count < COUNT_OF(buffers) && (buffers[count] = clCreateBuffer(context, 0, 100 << 20, NULL, &code)))
        count++;
    setrlimit(RLIMIT_AS, &old);
    EXPECT(code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY || getenv("QEMU_LD_PREFIX"));
    EXPECT_EQUAL(complaints - before, code != CL_SUCCESS);
    while (count)
        OK(clReleaseMemObject(buffers[--count]));
#endif
}

int main(void)
{
    open_device();
    store = kernel_of(build("kernel void k(global int *p, int i, local volatile int *l) { *l = 7; p[i] = *l; }", NULL));
    buffer = buffer_of((int[4]){0}, 16);
    SET(store, 0, cl_mem, buffer);
    SET(store, 1, int, 0);
    OK(clSetKernelArg(store, 2, 4, NULL));
    test_bad_calls();
    test_fault();
    test_exhaustion();
    OK(launch(queue, store, 1));
    EXPECT_EQUAL(read_int(queue, buffer, 0), 7);
    test_fault_without_callback();
}
