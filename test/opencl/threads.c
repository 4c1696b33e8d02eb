// Eight threads share a context, a program, a queue and a chain of events, and each has a queue of its own too.
// RUN: %on-each-device opencl-threads
// RUN: env ACLC_DEVICES=sim,vulkan:0 opencl-threads
#include "Inputs/client.h"

#include <pthread.h>

enum { THREADS = 8, ROUNDS = 60 };

static const char source[] = "kernel void k(global int *p, int n) { p[get_global_id(0)] += n * SCALE; }";
static cl_device_id devices[2];
static cl_uint device_count;
static cl_program shared_program;
static cl_mem total;
static atomic_int callbacks;

static pthread_mutex_t chain_lock = PTHREAD_MUTEX_INITIALIZER;
static cl_event end_of_chain;

static void CL_CALLBACK count_callback(cl_event event, cl_int status, void *user)
{
    (void)user;
    OK(status);
    OK(clReleaseEvent(event));
    callbacks++;
}

// The launches on `total` come from every queue, and only their events order them.
static void extend_chain(cl_command_queue on, cl_kernel kernel, int amount)
{
    cl_event waits[] = {MAKE(clCreateUserEvent, context), NULL}, event;
    SET(kernel, 0, cl_mem, total);
    SET(kernel, 1, int, amount);
    pthread_mutex_lock(&chain_lock);
    waits[1] = end_of_chain;
    OK(clEnqueueTask(on, kernel, 2, waits, &event));
    OK(clRetainEvent(end_of_chain = event));
    pthread_mutex_unlock(&chain_lock);
    OK(clSetEventCallback(event, CL_COMPLETE, count_callback, NULL));
    OK(clSetUserEventStatus(waits[0], CL_COMPLETE));
    OK(clReleaseEvent(waits[0]));
    OK(clReleaseEvent(waits[1]));
}

static void *work(void *argument)
{
    int number = (int)(intptr_t)argument, scale = number % 3 + 1;
    char options[16];
    snprintf(options, sizeof options, "-DSCALE=%d", scale);
    cl_kernel own = kernel_of(build(source, options));
    cl_command_queue own_queue = MAKE(clCreateCommandQueue, context, devices[number % device_count], 0);
    for (int round = 0; round < ROUNDS; round++) {
        cl_command_queue on = round % 2 ? queue : own_queue;
        cl_kernel shared = MAKE(clCreateKernel, shared_program, "k");
        extend_chain(on, shared, number + 1);
        OK(clReleaseKernel(shared));

        cl_mem buffer = buffer_of((int[16]){[15] = round}, 16 * sizeof(int));
        SET(own, 0, cl_mem, buffer);
        SET(own, 1, int, number);
        OK(launch(on, own, 16));
        if (round % 3 == 0)
            OK(clFlush(on));
        int *mapped = MAKE(clEnqueueMapBuffer, on, buffer, CL_TRUE, CL_MAP_READ, 0, 16 * sizeof(int), NO_EVENTS);
        EXPECT_EQUAL(mapped[15], round + number * scale);
        OK(clEnqueueUnmapMemObject(on, buffer, mapped, NO_EVENTS));
        OK(clReleaseMemObject(buffer));
        if (round % 5 == 0)
            OK(clFinish(on));
    }
    OK(clReleaseKernel(own));
    OK(clReleaseCommandQueue(own_queue));
    return NULL;
}

int main(void)
{
    open_device();
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, COUNT_OF(devices), devices, &device_count));
    device_count = MIN(device_count, COUNT_OF(devices));
    context = MAKE(clCreateContext, NULL, device_count, devices, NULL, NULL);
    queue = MAKE(clCreateCommandQueue, context, device, 0);
    shared_program = build(source, "-DSCALE=1");
    total = buffer_of(&(int){0}, sizeof(int));
    OK(clEnqueueMarker(queue, &end_of_chain));
    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < THREADS; i++)
        EXPECT(pthread_create(&threads[i], NULL, work, (void *)i) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    await_count(&callbacks, THREADS * ROUNDS);
    EXPECT_EQUAL(read_int(queue, total, 0), ROUNDS * THREADS * (THREADS + 1) / 2);
}
