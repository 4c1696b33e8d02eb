// What the platform's tests share. They reach it as applications do, through the system's loader.
#ifndef ACLC_TEST_OPENCL_CLIENT_H
#define ACLC_TEST_OPENCL_CLIENT_H

#include "support/numbers.h"

#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static inline void expect_at(const char *file, int line, const char *text, long long found, long long expected)
{
    if (found == expected)
        return;
    fprintf(stderr, "%s:%d: %s is %lld, not %lld\n", file, line, text, found, expected);
    exit(1);
}

#define EXPECT_EQUAL(found, expected) expect_at(__FILE__, __LINE__, #found, (long long)(found), (long long)(expected))
#define EXPECT(condition) expect_at(__FILE__, __LINE__, #condition, !!(condition), 1)
#define OK(call) EXPECT_EQUAL(call, CL_SUCCESS)
// For functions whose last parameter takes the error code.
#define MAKE(function, ...)                                                                                            \
    ({                                                                                                                 \
        cl_int made_code;                                                                                              \
        __auto_type made = function(__VA_ARGS__, &made_code);                                                          \
        expect_at(__FILE__, __LINE__, #function, made_code, CL_SUCCESS);                                               \
        made;                                                                                                          \
    })
#define CODE_OF(function, ...)                                                                                         \
    ({                                                                                                                 \
        cl_int made_code;                                                                                              \
        EXPECT(!function(__VA_ARGS__, &made_code));                                                                    \
        made_code;                                                                                                     \
    })
#define QUERY(type, function, ...)                                                                                     \
    ({                                                                                                                 \
        type answer;                                                                                                   \
        size_t answer_size;                                                                                            \
        OK(function(__VA_ARGS__, sizeof answer, &answer, &answer_size));                                               \
        EXPECT_EQUAL(answer_size, sizeof answer);                                                                      \
        answer;                                                                                                        \
    })
#define QUERY_TEXT(function, ...)                                                                                      \
    ({                                                                                                                 \
        static char text[1 << 14];                                                                                     \
        OK(function(__VA_ARGS__, sizeof text, text, NULL));                                                            \
        text;                                                                                                          \
    })
#define SET(kernel, index, type, value) OK(clSetKernelArg(kernel, index, sizeof(type), &(type){value}))
#define NO_EVENTS 0, NULL, NULL

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static atomic_int complaints;
static char last_complaint[1024];

static void CL_CALLBACK take_complaint(const char *text, const void *details, size_t size, void *user)
{
    (void)details, (void)size, (void)user;
    snprintf(last_complaint, sizeof last_complaint, "%s", text);
    complaints++;
}

static inline void open_device(void)
{
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL));
    context = MAKE(clCreateContext, NULL, 1, &device, take_complaint, NULL);
    queue = MAKE(clCreateCommandQueue, context, device, 0);
}

static inline cl_program program_of(const char *source)
{
    return MAKE(clCreateProgramWithSource, context, 1, &source, NULL);
}

static inline const char *log_of(cl_program program)
{
    return QUERY_TEXT(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
}

static inline cl_program build(const char *source, const char *options)
{
    cl_program program = program_of(source);
    cl_int code = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    if (code)
        fputs(log_of(program), stderr);
    OK(code);
    return program;
}

// Takes over the program, whose kernel is named k.
static inline cl_kernel kernel_of(cl_program program)
{
    cl_kernel kernel = MAKE(clCreateKernel, program, "k");
    OK(clReleaseProgram(program));
    return kernel;
}

static inline cl_mem buffer_of(const void *contents, size_t size)
{
    return MAKE(clCreateBuffer, context, contents ? CL_MEM_COPY_HOST_PTR : 0, size, (void *)contents);
}

static inline cl_int launch(cl_command_queue on, cl_kernel kernel, size_t items)
{
    return clEnqueueNDRangeKernel(on, kernel, 1, NULL, &items, NULL, NO_EVENTS);
}

static inline int read_int(cl_command_queue on, cl_mem buffer, size_t index)
{
    int value;
    OK(clEnqueueReadBuffer(on, buffer, CL_TRUE, index * sizeof value, sizeof value, &value, NO_EVENTS));
    return value;
}

// Takes over a program with `kernel void k(global int *)`, and returns what one work-item stores.
static inline int result_of(cl_program program)
{
    cl_kernel kernel = kernel_of(program);
    cl_mem out = buffer_of(&(int){-1}, sizeof(int));
    SET(kernel, 0, cl_mem, out);
    OK(launch(queue, kernel, 1));
    int result = read_int(queue, out, 0);
    OK(clReleaseMemObject(out));
    OK(clReleaseKernel(kernel));
    return result;
}

static inline cl_int status_of(cl_event event)
{
    return QUERY(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

// For what another thread does, without any call that would help it along.
static inline void await_count(atomic_int *count, int expected)
{
    for (int tries = 0; *count < expected && tries < 60000; tries++)
        usleep(1000);
    EXPECT_EQUAL(*count, expected);
}

#endif
