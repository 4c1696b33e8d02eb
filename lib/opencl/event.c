// Events as the application sees them.
#include "opencl/queue.h"

#include <stdlib.h>

static void destroy_event(void *object)
{
    cl_event event = object;
    for (struct event_callback *callback = event->callbacks, *next; callback; callback = next) {
        next = callback->next; // of a user event that was never set
        free(callback);
    }
    handle_drop(event->queue);
}

cl_event event_create(const struct enqueue *call, const struct memory_use *uses, cl_uint use_count)
{
    size_t size = sizeof(struct _cl_event) + call->wait_count * sizeof(struct wait) + use_count * sizeof *uses;
    cl_event event = handle_create(HANDLE_EVENT, size, call->queue->handle.context, destroy_event);
    if (!event)
        return NULL;
    event->queue = handle_hold(call->queue);
    event->type = call->type;
    event->status = CL_QUEUED;
    event->profile = call->profile;
    event->is_timed = call->event && call->queue->flags & CL_QUEUE_PROFILING_ENABLE;
    if (event->is_timed)
        event->times[TIME_QUEUED] = device_clock_ns();
    event->waits = (struct wait *)(event + 1);
    event->uses = (struct memory_use *)(event->waits + call->wait_count);
    for (; event->wait_count < call->wait_count; event->wait_count++)
        event->waits[event->wait_count] =
            (struct wait){.event = handle_hold(call->waits[event->wait_count]), .waiter = event};
    for (; event->use_count < use_count; event->use_count++, uses++)
        event->uses[event->use_count] = (struct memory_use){handle_hold(uses->memory), uses->writes};
    return event;
}

cl_int events_check(cl_context context, const cl_event *events, cl_uint count, cl_int invalid)
{
    for (cl_uint i = 0; i < count; i++) {
        if (!handle_is(events[i], HANDLE_EVENT))
            return api_fail(context, invalid, "item %u of a list of events is no event", i);
        if (events[i]->handle.context != context)
            return api_fail(context, CL_INVALID_CONTEXT, "event %u belongs to another context", i);
    }
    return CL_SUCCESS;
}

cl_event clCreateUserEvent(cl_context context, cl_int *code_out)
{
    if (!handle_is(context, HANDLE_CONTEXT))
        return return_object(NULL, CL_INVALID_CONTEXT, code_out);
    cl_event event = handle_create(HANDLE_EVENT, sizeof *event, context, destroy_event);
    if (!event)
        return return_object(NULL, api_fail_for_memory(context), code_out);
    event->type = CL_COMMAND_USER;
    event->status = CL_SUBMITTED;
    return return_object(event, CL_SUCCESS, code_out);
}

cl_int clSetUserEventStatus(cl_event event, cl_int status)
{
    if (!handle_is(event, HANDLE_EVENT))
        return CL_INVALID_EVENT;
    if (event->queue)
        return api_fail(event, CL_INVALID_EVENT, "only a user event's status can be set");
    if (status > CL_COMPLETE)
        return api_fail(event, CL_INVALID_VALUE, "a user event's status must be CL_COMPLETE or negative");
    if (!sequencer_set_status(event, status))
        return api_fail(event, CL_INVALID_OPERATION, "this user event's status has been set before");
    return CL_SUCCESS;
}

cl_int clRetainEvent(cl_event event)
{
    return handle_retain(event, HANDLE_EVENT, CL_INVALID_EVENT);
}

cl_int clReleaseEvent(cl_event event)
{
    return handle_release(event, HANDLE_EVENT, CL_INVALID_EVENT);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    if (!count || !events)
        return CL_INVALID_VALUE;
    if (!handle_is(events[0], HANDLE_EVENT))
        return CL_INVALID_EVENT;
    cl_int code = events_check(events[0]->handle.context, events, count, CL_INVALID_EVENT);
    if (code)
        return code;
    // This thread runs the first event's queue, and the others run meanwhile on their own.
    for (cl_uint i = 1; i < count; i++)
        if (events[i]->queue && events[i]->queue != events[0]->queue)
            sequencer_flush(events[i]->queue);
    for (cl_uint i = 0; i < count; i++)
        if (sequencer_wait(events[i]) < 0)
            code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    return code;
}

cl_int clSetEventCallback(cl_event event, cl_int status, void(CL_CALLBACK *function)(cl_event, cl_int, void *),
                          void *user)
{
    if (!handle_is(event, HANDLE_EVENT))
        return CL_INVALID_EVENT;
    if (!function || status < CL_COMPLETE || status > CL_SUBMITTED)
        return api_fail(event, CL_INVALID_VALUE, "an event callback is null, or waits for no valid status");
    struct event_callback *callback = malloc(sizeof *callback);
    if (!callback)
        return api_fail_for_memory(event);
    handle_hold(event); // the callback may release it
    sequencer_lock();
    cl_int current = event->status;
    if (current > status) {
        // Those for earlier states are called first.
        struct event_callback **link = &event->callbacks;
        while (*link && (*link)->status > status)
            link = &(*link)->next;
        *callback = (struct event_callback){*link, function, user, status};
        *link = callback;
    }
    sequencer_unlock();
    if (current <= status) {
        free(callback);
        function(event, current < 0 ? current : status, user);
    } else if (event->queue) {
        sequencer_flush(event->queue);
    }
    handle_drop(event);
    return CL_SUCCESS;
}

cl_int clGetEventInfo(cl_event event, cl_event_info query, size_t room, void *value, size_t *size)
{
    if (!handle_is(event, HANDLE_EVENT))
        return CL_INVALID_EVENT;
    struct reply reply = {event, room, value, size};
    switch (query) {
    case CL_EVENT_COMMAND_QUEUE: return reply_value(reply, cl_command_queue, event->queue);
    case CL_EVENT_CONTEXT: return reply_value(reply, cl_context, event->handle.context);
    case CL_EVENT_COMMAND_TYPE: return reply_value(reply, cl_command_type, event->type);
    case CL_EVENT_REFERENCE_COUNT: return reply_value(reply, cl_uint, event->handle.references);
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return reply_value(reply, cl_int, sequencer_poll(event));
    default: return reply_unknown(reply, query);
    }
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info query, size_t room, void *value, size_t *size)
{
    if (!handle_is(event, HANDLE_EVENT))
        return CL_INVALID_EVENT;
    struct reply reply = {event, room, value, size};
    if (query < CL_PROFILING_COMMAND_QUEUED || query > CL_PROFILING_COMMAND_COMPLETE)
        return reply_unknown(reply, query);
    if (!event->is_timed || sequencer_poll(event) != CL_COMPLETE)
        return api_fail(event, CL_PROFILING_INFO_NOT_AVAILABLE,
                        "only a completed command of a profiling queue has times");
    return reply_value(reply, cl_ulong, event->times[MIN(query - CL_PROFILING_COMMAND_QUEUED, TIME_ENDED)]);
}
