// Buffers: every way in and out, sub-buffers, host pointers and lifetimes.
// RUN: %on-each-device opencl-buffers
#include "Inputs/client.h"

enum { SIZE = 4096 };

static unsigned char ramp[SIZE];
static cl_kernel increment;

static void expect_contents(cl_mem buffer, const void *expected, size_t size)
{
    unsigned char found[SIZE];
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, found, NO_EVENTS));
    EXPECT(memcmp(found, expected, size) == 0);
}

static void test_ranges(void)
{
    unsigned char model[SIZE];
    memcpy(model, ramp, SIZE);
    cl_mem buffer = buffer_of(ramp, SIZE);
    OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 7, 5, "hello", NO_EVENTS));
    memcpy(model + 7, (char[]){'h', 'e', 'l', 'l', 'o'}, 5);
    OK(clEnqueueCopyBuffer(queue, buffer, buffer, 3, 1001, 99, NO_EVENTS));
    memcpy(model + 1001, model + 3, 99);
    for (size_t size = 1; size <= 128; size *= 2) {
        OK(clEnqueueFillBuffer(queue, buffer, ramp + size, size, 9 * size, 3 * size, NO_EVENTS));
        for (size_t i = 0; i < 3; i++)
            memcpy(model + (9 + i) * size, ramp + size, size);
    }
    expect_contents(buffer, model, SIZE);
    EXPECT_EQUAL(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 9, 10, NO_EVENTS), CL_MEM_COPY_OVERLAP);
    EXPECT_EQUAL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, SIZE_MAX, 2, model, NO_EVENTS), CL_INVALID_VALUE);
}

static void test_rectangles(void)
{
    unsigned char model[16][16][16], host[3][4][10] = {0};
    memcpy(model, ramp, SIZE);
    cl_mem buffer = buffer_of(ramp, SIZE);
    const size_t size[] = {5, 3, 2}, left[] = {1, 2, 3}, right[] = {6, 2, 3}, in_host[] = {2, 1, 1};
    OK(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, left, in_host, size, 16, 256, 10, 40, host, NO_EVENTS));
    OK(clEnqueueWriteBufferRect(queue, buffer, CL_TRUE, (size_t[]){0, 9, 9}, in_host, size, 16, 256, 10, 40, host,
                                NO_EVENTS));
    // The rows of these two interleave, and share no byte.
    OK(clEnqueueCopyBufferRect(queue, buffer, buffer, left, right, size, 16, 256, 16, 256, NO_EVENTS));
    for (int z = 0; z < 2; z++) {
        for (int y = 0; y < 3; y++) {
            EXPECT(memcmp(&host[1 + z][1 + y][2], &model[3 + z][2 + y][1], 5) == 0);
            memcpy(&model[9 + z][9 + y][0], &model[3 + z][2 + y][1], 5);
            memcpy(&model[3 + z][2 + y][6], &model[3 + z][2 + y][1], 5);
        }
    }
    expect_contents(buffer, model, SIZE);
    EXPECT_EQUAL(
        clEnqueueCopyBufferRect(queue, buffer, buffer, left, (size_t[]){5, 4, 4}, size, 16, 256, 16, 256, NO_EVENTS),
        CL_MEM_COPY_OVERLAP);
    EXPECT_EQUAL(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, (size_t[]){0, 0, SIZE_MAX / 256 + 1}, in_host, size,
                                         16, 256, 10, 40, host, NO_EVENTS),
                 CL_INVALID_VALUE);
}

static void test_mapping(cl_mem_flags flags, size_t misalignment)
{
    static _Alignas(4096) unsigned char memory[2 * SIZE];
    unsigned char *host = memcpy(memory + misalignment, ramp, SIZE);
    size_t start = QUERY(cl_uint, clGetDeviceInfo, device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    cl_mem whole = MAKE(clCreateBuffer, context, flags, SIZE, host);
    cl_mem part = MAKE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){start, 64});
    SET(increment, 0, cl_mem, part);
    OK(launch(queue, increment, 64));

    unsigned char *mapped =
        MAKE(clEnqueueMapBuffer, queue, part, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 8, 16, NO_EVENTS);
    EXPECT_EQUAL(mapped == host + start + 8, !!(flags & CL_MEM_USE_HOST_PTR));
    EXPECT_EQUAL(QUERY(cl_uint, clGetMemObjectInfo, part, CL_MEM_MAP_COUNT), 1);
    EXPECT_EQUAL(mapped[3], (unsigned char)(ramp[start + 11] + 1));
    mapped[3] = 77;
    EXPECT_EQUAL(clEnqueueUnmapMemObject(queue, part, mapped + 1, NO_EVENTS), CL_INVALID_VALUE);
    OK(clEnqueueUnmapMemObject(queue, part, mapped, NO_EVENTS));
    OK(launch(queue, increment, 64));

    unsigned char model[SIZE];
    for (size_t i = 0; i < SIZE; i++)
        model[i] = i == start + 11 ? 78 : ramp[i] + (i - start < 64 ? 2 : 0);
    expect_contents(whole, model, SIZE);
    OK(clReleaseMemObject(whole));
    OK(clReleaseMemObject(part));
}

static char destroyed[8];

static void CL_CALLBACK note_destruction(cl_mem memory, void *letter)
{
    (void)memory;
    strncat(destroyed, letter, 1);
}

// A command keeps its buffers, and a sub-buffer its parent. A kernel keeps nothing.
static void test_lifetimes(void)
{
    cl_mem whole = buffer_of(ramp, SIZE);
    cl_mem part = MAKE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 64});
    OK(clSetMemObjectDestructorCallback(whole, note_destruction, "c"));
    OK(clSetMemObjectDestructorCallback(whole, note_destruction, "b"));
    OK(clSetMemObjectDestructorCallback(part, note_destruction, "a"));
    cl_event gate = MAKE(clCreateUserEvent, context);
    unsigned char found = 0;
    SET(increment, 0, cl_mem, part);
    OK(clEnqueueTask(queue, increment, 1, &gate, NULL));
    OK(clEnqueueReadBuffer(queue, whole, CL_FALSE, 0, 1, &found, NO_EVENTS));
    OK(clReleaseMemObject(whole));
    OK(clReleaseMemObject(part));
    EXPECT(!*destroyed);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    EXPECT_EQUAL(found, ramp[0] + 1);
    EXPECT(strcmp(destroyed, "abc") == 0);
    EXPECT_EQUAL(launch(queue, increment, 1), CL_INVALID_MEM_OBJECT);
}

static void test_host_access(void)
{
    cl_mem buffer = MAKE(clCreateBuffer, context, CL_MEM_HOST_READ_ONLY | CL_MEM_READ_ONLY, 64, NULL);
    EXPECT_EQUAL(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 1, ramp, NO_EVENTS), CL_INVALID_OPERATION);
    EXPECT_EQUAL(CODE_OF(clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 1, NO_EVENTS),
                 CL_INVALID_OPERATION);
    const cl_buffer_region region = {0, 8};
    EXPECT_EQUAL(CODE_OF(clCreateSubBuffer, buffer, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region),
                 CL_INVALID_VALUE);
    cl_mem part = MAKE(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    EXPECT_EQUAL(QUERY(cl_mem_flags, clGetMemObjectInfo, part, CL_MEM_FLAGS), CL_MEM_HOST_READ_ONLY | CL_MEM_READ_ONLY);
}

static void test_small_buffers_start_at_zero(void)
{
    for (int i = 0; i < 4; i++) {
        cl_mem buffer = buffer_of(NULL, 400);
        EXPECT_EQUAL(read_int(queue, buffer, 99), 0);
        OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 396, 4, &(int){7}, NO_EVENTS));
        OK(clReleaseMemObject(buffer));
    }
}

int main(void)
{
    open_device();
    test_small_buffers_start_at_zero();
    for (size_t i = 0; i < SIZE; i++)
        ramp[i] = (unsigned char)(i * 7 + i / 251);
    increment = kernel_of(build("kernel void k(global uchar *p) { p[get_global_id(0)]++; }", NULL));
    test_ranges();
    test_rectangles();
    test_mapping(CL_MEM_COPY_HOST_PTR, 0);
    test_mapping(CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, 0);
    test_mapping(CL_MEM_USE_HOST_PTR, 0);
    test_mapping(CL_MEM_USE_HOST_PTR, 3);
    test_lifetimes();
    test_host_access();
}
