// Times the host's side of any OpenCL platform, on its default device. Figures are CPU time over all threads.
// The first start is cold only if XDG_CACHE_HOME is an empty folder.
// RUN: env ACLC_DEVICES=sim opencl-bench | FileCheck %s
// CHECK-COUNT-7: {{^[a-z].*: [0-9.]*[1-9]}}
#include "Inputs/client.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

enum { ITEMS = 16, LARGE = 64 << 20, TRIALS = 5, BATCH = 1000 };

static cl_kernel count_up;
static cl_mem counts, large;
static int launches;
static char *source, *destination;

static void launch_once(void)
{
    OK(clEnqueueNDRangeKernel(queue, count_up, 1, NULL, &(size_t){ITEMS}, &(size_t){ITEMS}, NO_EVENTS));
    launches++;
}

static void get_first_result(void)
{
    open_device();
    count_up = kernel_of(build("kernel void k(global int *counts) { counts[get_global_id(0)]++; }", NULL));
    counts = buffer_of((int[ITEMS]){0}, ITEMS * sizeof(int));
    SET(count_up, 0, cl_mem, counts);
    launch_once();
    EXPECT_EQUAL(read_int(queue, counts, ITEMS - 1), 1);
}

// Includes any compiler that the platform runs as a process.
static double start_ms(void)
{
    if (!fork()) {
        get_first_result();
        exit(0);
    }
    int status;
    struct rusage usage;
    EXPECT(wait3(&status, 0, &usage) > 0 && !status);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3 +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
}

static double cpu_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static double least_us(void (*step)(void), int repeats)
{
    double least = 1e30;
    for (int trial = 0; trial < TRIALS; trial++) {
        double start = cpu_us();
        for (int i = 0; i < repeats; i++)
            step();
        OK(clFinish(queue));
        double taken = cpu_us() - start;
        least = MIN(least, taken / repeats);
    }
    return least;
}

static void launch_and_finish(void)
{
    launch_once();
    OK(clFinish(queue));
}

static void map_and_unmap(void)
{
    char *bytes = MAKE(clEnqueueMapBuffer, queue, large, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, LARGE, NO_EVENTS);
    EXPECT_EQUAL(bytes[LARGE - 1], source[LARGE - 1]);
    OK(clEnqueueUnmapMemObject(queue, large, bytes, NO_EVENTS));
    OK(clFinish(queue));
}

static void write_large(void)
{
    OK(clEnqueueWriteBuffer(queue, large, CL_TRUE, 0, LARGE, source, NO_EVENTS));
}

static void copy_large(void)
{
    memcpy(destination, source, LARGE);
}

int main(void)
{
    double cold = start_ms(), warm = 1e30;
    for (int trial = 0; trial < TRIALS; trial++) {
        double taken = start_ms();
        warm = MIN(warm, taken);
    }
    printf("first result, cold, ms: %.1f\nfirst result, warm, ms: %.1f\n", cold, warm);

    get_first_result();
    printf("launch and finish, us: %.1f\n", least_us(launch_and_finish, BATCH));
    printf("launch in a batch, us: %.1f\n", least_us(launch_once, BATCH));
    EXPECT_EQUAL(read_int(queue, counts, 0), launches);

    EXPECT((source = malloc(LARGE)) && (destination = malloc(LARGE)));
    memset(source, 7, LARGE);
    large = buffer_of(NULL, LARGE);
    printf("write 64 MB, ms: %.2f\n", least_us(write_large, 1) / 1e3);
    printf("memcpy 64 MB, ms: %.2f\n", least_us(copy_large, 1) / 1e3);
    EXPECT_EQUAL(destination[LARGE - 1], 7);
    printf("map and unmap 64 MB, us: %.1f\n", least_us(map_and_unmap, 10));
}
