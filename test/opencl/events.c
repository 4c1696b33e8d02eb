// The order of commands: wait lists, user events, callbacks, markers, barriers and profiling.
// RUN: env MESA_SHADER_CACHE_DISABLE=true %on-each-device opencl-events
#include "Inputs/client.h"

static cl_kernel append; // multiplies by ten and adds a digit, so the result spells the order
static cl_mem digits;

static cl_event append_digit(cl_command_queue on, int digit, cl_event after)
{
    cl_event event;
    SET(append, 1, int, digit);
    OK(clEnqueueTask(on, append, after != NULL, after ? &after : NULL, &event));
    return event;
}

static int take_digits(void)
{
    int value = read_int(queue, digits, 0);
    OK(clEnqueueWriteBuffer(queue, digits, CL_TRUE, 0, sizeof(int), &(int){0}, NO_EVENTS));
    return value;
}

static void test_order_across_queues(void)
{
    cl_command_queue other = MAKE(clCreateCommandQueue, context, device, 0);
    cl_event gate = MAKE(clCreateUserEvent, context);
    cl_event first = append_digit(queue, 1, gate), second = append_digit(queue, 2, NULL);
    cl_event last = append_digit(queue, 4, append_digit(other, 3, second));
    OK(clFlush(queue));
    OK(clReleaseCommandQueue(other));
    EXPECT_EQUAL(status_of(first), CL_QUEUED);
    EXPECT_EQUAL(status_of(second), CL_QUEUED);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_EQUAL(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
    OK(clWaitForEvents(1, &last));
    EXPECT_EQUAL(take_digits(), 1234);
}

static void test_out_of_order(void)
{
    cl_command_queue loose = MAKE(clCreateCommandQueue, context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event gate = MAKE(clCreateUserEvent, context), marker;
    append_digit(loose, 2, gate);
    OK(clEnqueueMarkerWithWaitList(loose, 0, NULL, &marker));
    cl_event early = append_digit(loose, 1, NULL);
    OK(clEnqueueBarrier(loose));
    cl_event late = append_digit(loose, 3, NULL);
    OK(clWaitForEvents(1, &early));
    EXPECT_EQUAL(status_of(marker), CL_QUEUED);
    EXPECT_EQUAL(status_of(late), CL_QUEUED);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(loose));
    EXPECT_EQUAL(status_of(marker), CL_COMPLETE);
    EXPECT_EQUAL(take_digits(), 123);
}

// Commands wait for random earlier ones, over three queues with barriers, behind gates that open in a random order.
// A command checks that those it must follow have run, by a flag of each.
static void test_random_graph(void)
{
    enum { COUNT = 600, GATES = 8, QUEUES = 3 };
    cl_kernel mark = kernel_of(
        build("kernel void k(global int *done, int4 i) { done[i.x] = done[i.y] & done[i.z] & done[i.w]; }", NULL));
    static int done[COUNT] = {1};
    cl_mem flags = buffer_of(done, sizeof done);
    SET(mark, 0, cl_mem, flags);
    cl_command_queue queues[QUEUES];
    cl_event gates[GATES], events[COUNT];
    int last[QUEUES] = {0}, fenced[QUEUES] = {0};
    for (int i = 0; i < QUEUES; i++)
        queues[i] = MAKE(clCreateCommandQueue, context, device, i ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
    for (int i = 0; i < GATES; i++)
        gates[i] = MAKE(clCreateUserEvent, context);
    OK(clEnqueueMarker(queue, &events[0]));
    unsigned seed = 1;
    for (int i = 1; i < COUNT; i++) {
        int on = rand_r(&seed) % QUEUES, a = rand_r(&seed) % i, b = rand_r(&seed) % i;
        bool has_barrier = rand_r(&seed) % 16 == 0;
        if (has_barrier)
            OK(clEnqueueBarrier(queues[on]));
        if (has_barrier || !on)
            fenced[on] = last[on];
        OK(clSetKernelArg(mark, 1, sizeof(cl_int4), (int[]){i, a, b, fenced[on]}));
        cl_event waits[] = {events[a], events[b], gates[i % GATES]};
        OK(clEnqueueTask(queues[on], mark, 2 + (rand_r(&seed) % 4 == 0), waits, &events[i]));
        last[on] = i;
    }
    for (int i = 0; i < GATES; i++)
        OK(clSetUserEventStatus(gates[i * 5 % GATES], CL_COMPLETE));
    OK(clEnqueueReadBuffer(queue, flags, CL_TRUE, 0, sizeof done, done, COUNT, events, NULL));
    for (int i = 0; i < COUNT; i++)
        EXPECT_EQUAL(done[i], 1);
}

static atomic_int calls;
static cl_int statuses[4];

static void CL_CALLBACK record_status(cl_event event, cl_int status, void *user)
{
    (void)event, (void)user;
    statuses[calls] = status;
    calls++;
}

static void test_failure_spreads(void)
{
    cl_event gate = MAKE(clCreateUserEvent, context);
    cl_event second = append_digit(queue, 2, append_digit(queue, 1, gate));
    append_digit(queue, 3, NULL);
    OK(clSetEventCallback(second, CL_COMPLETE, record_status, NULL));
    OK(clSetUserEventStatus(gate, -99));
    EXPECT_EQUAL(clWaitForEvents(1, &second), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    await_count(&calls, 1);
    EXPECT(statuses[0] < 0);
    EXPECT_EQUAL(clEnqueueReadBuffer(queue, digits, CL_TRUE, 0, 4, &(int){0}, 1, &gate, NULL),
                 CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT_EQUAL(take_digits(), 3);

    // One failure is enough, though another event never ends.
    cl_event gates[] = {MAKE(clCreateUserEvent, context), MAKE(clCreateUserEvent, context)}, marker;
    OK(clEnqueueMarkerWithWaitList(queue, 2, gates, &marker));
    OK(clSetUserEventStatus(gates[1], -1));
    EXPECT(status_of(marker) < 0);
    OK(clReleaseEvent(marker));
    OK(clSetUserEventStatus(gates[0], CL_COMPLETE));
}

static void CL_CALLBACK open_gate(cl_event event, cl_int status, void *gate)
{
    OK(clSetUserEventStatus(gate, status));
    OK(clReleaseEvent(event));
}

static void test_callbacks(void)
{
    calls = 0;
    cl_event gates[] = {MAKE(clCreateUserEvent, context), MAKE(clCreateUserEvent, context)};
    OK(clSetEventCallback(append_digit(queue, 1, gates[0]), CL_COMPLETE, open_gate, gates[1]));
    cl_event second = append_digit(queue, 2, gates[1]);
    for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; status++)
        OK(clSetEventCallback(second, status, record_status, NULL));
    EXPECT_EQUAL(calls, 0);
    OK(clSetUserEventStatus(gates[0], CL_COMPLETE));
    await_count(&calls, 3);
    EXPECT(statuses[0] == CL_SUBMITTED && statuses[1] == CL_RUNNING && statuses[2] == CL_COMPLETE);
    OK(clSetEventCallback(second, CL_COMPLETE, record_status, NULL));
    EXPECT_EQUAL(calls, 4);
    EXPECT_EQUAL(take_digits(), 12);
}

static void test_polling_needs_no_flush(void)
{
    cl_event event = append_digit(queue, 7, NULL);
    while (status_of(event) > CL_COMPLETE)
        usleep(100);
    EXPECT_EQUAL(take_digits(), 7);
    EXPECT_EQUAL(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 0, NULL, NULL),
                 CL_PROFILING_INFO_NOT_AVAILABLE);
}

static void test_profiling(void)
{
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_command_queue timed = MAKE(clCreateCommandQueueWithProperties, context, device, properties);
    cl_ulong times[7];
    OK(clGetHostTimer(device, &times[0]));
    cl_event event = append_digit(timed, 1, NULL);
    OK(clFinish(timed));
    OK(clGetHostTimer(device, &times[6]));
    for (int i = 0; i < 5; i++)
        times[i + 1] = QUERY(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_QUEUED + i);
    for (int i = 0; i < 6; i++)
        EXPECT(times[i] <= times[i + 1]);
    EXPECT(times[3] < times[4]);
}

int main(void)
{
    open_device();
    append = kernel_of(build("kernel void k(global int *p, int digit) { *p = *p * 10 + digit; }", NULL));
    digits = buffer_of(&(int){0}, sizeof(int));
    SET(append, 0, cl_mem, digits);
    test_order_across_queues();
    test_out_of_order();
    test_random_graph();
    test_failure_spreads();
    test_callbacks();
    test_polling_needs_no_flush();
    test_profiling();
    // An application may end with work in flight, and while the driver is compiling it.
    cl_kernel fresh = kernel_of(build("kernel void k(global float *p) { *p = sin(*p); }", NULL));
    SET(fresh, 0, cl_mem, digits);
    for (int i = 0; i < 1000; i++)
        OK(launch(queue, fresh, 1));
    OK(clFlush(queue));
    usleep(5000);
}
