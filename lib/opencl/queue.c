// Command queues, what every clEnqueue* call does, and the commands that only order others.
#include "opencl/queue.h"

#include <assert.h>

enum { HOST_QUEUE_FLAGS = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE };

static void destroy_queue(void *object)
{
    cl_command_queue queue = object;
    assert(TAILQ_EMPTY(&queue->held)); // each command holds its queue
    queue_release(queue->device_queue);
}

static cl_int check_flags(cl_context context, cl_command_queue_properties flags)
{
    const cl_command_queue_properties on_device = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    if (!(flags & ~(cl_bitfield)HOST_QUEUE_FLAGS))
        return CL_SUCCESS;
    if ((flags & ~(cl_bitfield)(CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_PROFILING_ENABLE)) == on_device)
        return api_fail(context, CL_INVALID_QUEUE_PROPERTIES, "this device has no queues of its own");
    return api_fail(context, CL_INVALID_VALUE, "0x%llx is not a valid set of queue properties",
                    (unsigned long long)flags);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                                      cl_int *code_out)
{
    if (!handle_is(context, HANDLE_CONTEXT))
        return return_object(NULL, CL_INVALID_CONTEXT, code_out);
    int position = find_device(context->devices, context->device_count, device);
    cl_int code = position < 0 ? api_fail(context, CL_INVALID_DEVICE, "the queue's device is not in its context")
                               : check_flags(context, flags);
    if (code)
        return return_object(NULL, code, code_out);
    cl_command_queue queue = handle_create(HANDLE_QUEUE, sizeof *queue, context, destroy_queue);
    if (!queue)
        return return_object(NULL, api_fail_for_memory(context), code_out);
    queue->device = device;
    queue->position = (unsigned)position;
    queue->flags = flags;
    TAILQ_INIT(&queue->held);
    struct device_error error;
    if (!(queue->device_queue = queue_create(device->device, &error)))
        code = api_fail(context, CL_OUT_OF_RESOURCES, "%s", error.text);
    return return_object(queue, code, code_out);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties, cl_int *code_out)
{
    if (!handle_is(context, HANDLE_CONTEXT))
        return return_object(NULL, CL_INVALID_CONTEXT, code_out);
    struct property_list list;
    bool is_valid = properties_copy(&list, properties), has_size = false;
    cl_command_queue_properties flags = 0;
    for (const cl_properties *item = list.items; *item; item += 2) {
        if (*item == CL_QUEUE_PROPERTIES)
            flags = item[1];
        else if (*item == CL_QUEUE_SIZE)
            has_size = true;
        else
            is_valid = false;
    }
    if (!is_valid || (has_size && !(flags & CL_QUEUE_ON_DEVICE)))
        return return_object(NULL, api_fail(context, CL_INVALID_VALUE, "a queue property is unknown or repeated"),
                             code_out);
    cl_command_queue queue = clCreateCommandQueue(context, device, flags, code_out);
    if (queue)
        queue->properties = list;
    return queue;
}

cl_int clRetainCommandQueue(cl_command_queue queue)
{
    return handle_retain(queue, HANDLE_QUEUE, CL_INVALID_COMMAND_QUEUE);
}

cl_int clReleaseCommandQueue(cl_command_queue queue)
{
    cl_int code = clFlush(queue);
    return code ? code : handle_release(queue, HANDLE_QUEUE, CL_INVALID_COMMAND_QUEUE);
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info query, size_t room, void *value,
                             size_t *size)
{
    if (!handle_is(queue, HANDLE_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    struct reply reply = {queue, room, value, size};
    switch (query) {
    case CL_QUEUE_CONTEXT: return reply_value(reply, cl_context, queue->handle.context);
    case CL_QUEUE_DEVICE: return reply_value(reply, cl_device_id, queue->device);
    case CL_QUEUE_REFERENCE_COUNT: return reply_value(reply, cl_uint, queue->handle.references);
    case CL_QUEUE_PROPERTIES: return reply_value(reply, cl_command_queue_properties, queue->flags);
    case CL_QUEUE_PROPERTIES_ARRAY: return reply_bytes(reply, queue->properties.items, queue->properties.size);
    case CL_QUEUE_DEVICE_DEFAULT: return reply_value(reply, cl_command_queue, NULL);
    case CL_QUEUE_SIZE: return api_fail(queue, CL_INVALID_COMMAND_QUEUE, "only a queue on the device has a size");
    default: return reply_unknown(reply, query);
    }
}

cl_int clSetCommandQueueProperty(cl_command_queue queue, cl_command_queue_properties flags, cl_bool enable,
                                 cl_command_queue_properties *old_flags)
{
    if (!handle_is(queue, HANDLE_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    cl_int code = check_flags(queue->handle.context, flags);
    if (!code && flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        code = sequencer_finish(queue);
    if (code)
        return code;
    cl_command_queue_properties old =
        enable ? atomic_fetch_or(&queue->flags, flags) : atomic_fetch_and(&queue->flags, ~flags);
    if (old_flags)
        *old_flags = old;
    return CL_SUCCESS;
}

cl_int clFlush(cl_command_queue queue)
{
    if (!handle_is(queue, HANDLE_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    sequencer_flush(queue);
    return CL_SUCCESS;
}

cl_int clFinish(cl_command_queue queue)
{
    return handle_is(queue, HANDLE_QUEUE) ? sequencer_finish(queue) : CL_INVALID_COMMAND_QUEUE;
}

cl_int enqueue_check(const struct enqueue *call)
{
    if (!handle_is(call->queue, HANDLE_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    if (!call->waits != !call->wait_count)
        return api_fail(call->queue, CL_INVALID_EVENT_WAIT_LIST, "a wait list and its length disagree");
    return events_check(call->queue->handle.context, call->waits, call->wait_count, CL_INVALID_EVENT_WAIT_LIST);
}

cl_int enqueue_command(const struct enqueue *call, struct device_command *command, const struct device_error *error,
                       const struct memory_use *uses, cl_uint use_count)
{
    if (!command)
        return api_fail_as_device(call->queue, error->status, error->text);
    cl_event event = event_create(call, uses, use_count);
    if (!event) {
        command_discard(command);
        return api_fail_for_memory(call->queue);
    }
    event->command = command;
    sequencer_add(event);
    // What a blocking call reads may be the work of an earlier command that failed.
    cl_int code = call->blocks ? sequencer_wait(event) : CL_SUCCESS;
    if (call->blocks && !code)
        code = sequencer_take_error(call->queue);
    if (call->event && !code)
        *call->event = event;
    else
        handle_drop(event);
    return code;
}

cl_int enqueue_marker(const struct enqueue *call, const struct memory_use *uses, cl_uint use_count)
{
    struct device_error error;
    return enqueue_command(call, command_marker(call->queue->device->device, &error), &error, uses, use_count);
}

static cl_int check_and_mark(const struct enqueue *call)
{
    cl_int code = enqueue_check(call);
    return code ? code : enqueue_marker(call, NULL, 0);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return check_and_mark(&ENQUEUE(CL_COMMAND_MARKER, false));
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return check_and_mark(&ENQUEUE(CL_COMMAND_BARRIER, false));
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event *event)
{
    if (handle_is(queue, HANDLE_QUEUE) && !event)
        return api_fail(queue, CL_INVALID_VALUE, "a marker needs an event");
    return clEnqueueMarkerWithWaitList(queue, 0, NULL, event);
}

cl_int clEnqueueBarrier(cl_command_queue queue)
{
    return clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL);
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event *events)
{
    if (handle_is(queue, HANDLE_QUEUE) && (!count || !events))
        return api_fail(queue, CL_INVALID_VALUE, "there is no event to wait for");
    cl_int code = clEnqueueBarrierWithWaitList(queue, count, events, NULL);
    return code == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : code;
}
