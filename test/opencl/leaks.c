// Makes, uses and releases one of everything, over and over. The heap, the mappings, the descriptors and the threads
// must come back to where they were.
// RUN: env GLIBC_TUNABLES=glibc.malloc.tcache_count=0 ACLC_DEVICES=sim opencl-leaks 10000
// RUN: env GLIBC_TUNABLES=glibc.malloc.tcache_count=0 ACLC_DEVICES=vulkan opencl-leaks 10000
#include "Inputs/client.h"

#include <dirent.h>
#include <malloc.h>

static const char source[] = "kernel void k(global int *p, read_only image2d_t i, sampler_t s) "
                             "{ *p = read_imagei(i, s, (int2)0).x; }";
static atomic_int contexts_destroyed;

static void CL_CALLBACK count_context(cl_context destroyed, void *user)
{
    (void)destroyed, (void)user;
    contexts_destroyed++;
}

static void CL_CALLBACK do_nothing(cl_event event, cl_int status, void *user)
{
    (void)event, (void)status, (void)user;
}

static void cycle(int number, bool launches)
{
    context = MAKE(clCreateContext, NULL, 1, &device, take_complaint, NULL);
    OK(clSetContextDestructorCallback(context, count_context, NULL));
    queue = MAKE(clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE);
    cl_kernel kernel = kernel_of(build(source, NULL));
    cl_mem whole = buffer_of(&(int){number}, 4);
    cl_mem part = MAKE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 4});
    cl_mem image = MAKE(clCreateImage2D, context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_R, CL_SIGNED_INT32}, 1, 1,
                        0, &number);
    cl_sampler sampler = MAKE(clCreateSampler, context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
    SET(kernel, 0, cl_mem, part);
    SET(kernel, 1, cl_mem, image);
    SET(kernel, 2, cl_sampler, sampler);
    cl_event gate = MAKE(clCreateUserEvent, context), event;
    OK(launches ? clEnqueueTask(queue, kernel, 1, &gate, &event)
                : clEnqueueMarkerWithWaitList(queue, 1, &gate, &event));
    OK(clSetEventCallback(event, CL_COMPLETE, do_nothing, NULL));
    OK(clSetUserEventStatus(gate, number % 2 ? -1 : CL_COMPLETE));
    int *left_mapped = MAKE(clEnqueueMapBuffer, queue, whole, CL_TRUE, CL_MAP_READ, 0, 4, NO_EVENTS);
    EXPECT_EQUAL(*left_mapped, number);
    if (number % 100 == 0) {
        cl_program wrong = program_of("kernel void k(void) { nonsense; }");
        EXPECT_EQUAL(clBuildProgram(wrong, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
        OK(clReleaseProgram(wrong));
    }
    OK(clReleaseContext(context) | clReleaseCommandQueue(queue) | clReleaseKernel(kernel) | clReleaseMemObject(whole) |
       clReleaseMemObject(part) | clReleaseMemObject(image) | clReleaseSampler(sampler) | clReleaseEvent(gate) |
       clReleaseEvent(event));
}

static long count_entries(const char *path)
{
    long count = 0;
    DIR *folder = opendir(path);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

struct usage {
    long heap, mappings, descriptors, threads;
};

static struct usage run_cycles(int count)
{
    // A Vulkan driver compiles again for each new program, which takes long and has leaks of its own.
    bool launches = strstr(QUERY_TEXT(clGetDeviceInfo, device, CL_DEVICE_NAME), "Mali");
    contexts_destroyed = 0;
    for (int i = 0; i < count; i++)
        cycle(i, launches);
    await_count(&contexts_destroyed, count);
    usleep(200000); // for the last queue's thread to end
    struct mallinfo2 heap = mallinfo2();
    return (struct usage){(long)(heap.uordblks + heap.hblkhd), count_entries("/proc/self/map_files"),
                          count_entries("/proc/self/fd"), count_entries("/proc/self/task")};
}

int main(int argc, char **argv)
{
    EXPECT_EQUAL(argc, 2);
    open_device();
    int count = (int)strtol(argv[1], NULL, 10);
    struct usage before = run_cycles(300), after = run_cycles(count);
    // The smallest block that malloc gives is 32 bytes, so this is less than one in each 16 cycles.
    EXPECT_EQUAL(MAX(after.heap - before.heap, 2 * count), 2 * count);
    EXPECT(after.mappings < before.mappings + 8);
    EXPECT_EQUAL(after.descriptors, before.descriptors);
    EXPECT(after.threads <= before.threads);
}
