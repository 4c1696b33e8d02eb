// Takes each command from its enqueueing to its end.
//
// The device layer's queues run in order and know nothing of each other. So a command is *held* here until each event
// of its wait list has completed, or is already in the same device queue; then it is *pushed*. In an in-order queue
// a held command holds all later ones, and in an out-of-order queue only a barrier does. Most are never held at all.
//
//     queue A: write(a)   launch(waits for u)   read        u completes: the launch and the read are pushed
//              pushed     held                  held        u fails: the launch fails, and the read is pushed
#include "opencl/memory/memory.h"
#include "opencl/program/profile.h"

#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER; // a held command or a user event has moved on
static cl_command_queue holding_queues;

void schedule_lock(void)
{
    pthread_mutex_lock(&lock);
}

void schedule_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static void flush_up_to(cl_command_queue queue, uint64_t fence)
{
    if (queue->flushed_fence >= fence)
        return;
    queue->flushed_fence = queue->last_fence;
    queue_flush(queue->device_queue);
}

// For an event whose status is final, so that no callback can be added any more.
static void call_back(cl_event event)
{
    while (event->callbacks) {
        struct event_callback *callback = event->callbacks;
        event->callbacks = callback->next;
        callback->function(event, event->status < 0 ? event->status : callback->status, callback->user);
        free(callback);
    }
}

static void retire(cl_event event)
{
    for (cl_uint i = 0; i < event->wait_count; i++)
        handle_drop(event->waits[i]);
    for (cl_uint i = 0; i < event->use_count; i++)
        handle_drop(event->uses[i].memory);
    call_back(event);
    handle_drop(event);
}

static bool has_failed_wait(cl_event event)
{
    for (cl_uint i = 0; i < event->wait_count; i++)
        if (event->waits[i]->status < 0)
            return true;
    return false;
}

static void print(cl_context context, const char *text, size_t size)
{
    if (context->print) {
        context->print(text, size, true, context->user);
    } else {
        fwrite(text, 1, size, stdout);
        fflush(stdout);
    }
}

static void complete(void *argument, const struct outcome *outcome)
{
    cl_event event = argument;
    if (outcome->printed_size)
        print(event->handle.context, outcome->printed, outcome->printed_size);
    if (event->profile)
        profile_add(event->profile, outcome);
    cl_int error = outcome->status ? fail_as_device(event, outcome->status, outcome->error) : CL_SUCCESS;

    schedule_lock();
    if (error)
        event->queue->unreported_error = error;
    event->status = error ? error : has_failed_wait(event) ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_COMPLETE;
    event->times[TIME_STARTED] = MAX(outcome->start_ns, event->times[TIME_SUBMITTED]);
    event->times[TIME_ENDED] = MAX(outcome->end_ns, event->times[TIME_STARTED]);
    migration_end_uses(event);
    schedule_advance_and_unlock();
    retire(event);
}

static void push(cl_event event)
{
    cl_command_queue queue = event->queue;
    event->status = CL_SUBMITTED;
    if (event->is_timed)
        event->times[TIME_SUBMITTED] = device_clock_ns();
    migration_begin_uses(event);
    queue->last_fence = event->fence =
        queue_push(queue->device_queue, event->command, &(struct completion){complete, event, event->is_timed});
    if (queue->handle.context->device_count > 1) // another device may come to wait for its memory
        flush_up_to(queue, event->fence);
}

static bool is_barrier(cl_event event)
{
    return event->type == CL_COMMAND_BARRIER;
}

static bool is_in_order(cl_command_queue queue)
{
    return !(queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

// Returns CL_SUBMITTED if the command can be pushed, CL_QUEUED if it must be held, or the error that ends it.
static cl_int readiness(cl_event event, bool is_oldest)
{
    if (!is_oldest && !event->wait_count && (is_barrier(event) || event->type == CL_COMMAND_MARKER))
        return CL_QUEUED;
    if (has_failed_wait(event))
        return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    for (cl_uint i = 0; i < event->wait_count; i++) {
        cl_event other = event->waits[i];
        if (other->status != CL_COMPLETE && (other->queue != event->queue || other->status == CL_QUEUED))
            return CL_QUEUED;
    }
    return migration_gather(event);
}

// Failed commands are added to `failed`, to be retired once the lock is free. Returns whether any command moved.
static bool advance_queue(cl_command_queue queue, cl_event *failed)
{
    bool has_moved = false;
    for (cl_event *link = &queue->first_held, event; (event = *link);) {
        cl_int status = readiness(event, event == queue->first_held);
        if (status == CL_QUEUED) {
            if (is_in_order(queue) || is_barrier(event))
                break;
            link = &event->next;
            continue;
        }
        has_moved = true;
        queue->held_barriers -= is_barrier(event);
        if (!(*link = event->next))
            queue->end_of_held = link;
        if (status == CL_SUBMITTED) {
            push(event);
            continue;
        }
        if (status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
            queue->unreported_error = status;
        event->status = status;
        event->next = *failed;
        *failed = event;
    }
    if (has_moved) // the application may have flushed while they were held
        flush_up_to(queue, queue->last_fence);
    return has_moved;
}

void schedule_advance_and_unlock(void)
{
    cl_event failed = NULL;
    for (bool has_moved = holding_queues; has_moved;) {
        has_moved = false;
        for (cl_command_queue *link = &holding_queues, queue; (queue = *link);) {
            has_moved |= advance_queue(queue, &failed);
            if (queue->first_held)
                link = &queue->next_holding;
            else
                *link = queue->next_holding;
        }
        if (has_moved)
            pthread_cond_broadcast(&progress);
    }
    schedule_unlock();
    for (cl_event next; failed; failed = next) {
        next = failed->next;
        command_discard(failed->command);
        fail(failed, 0, "a command did not run, because %s",
             failed->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                 ? "an event that it waits for failed"
                 : "its memory could not be moved to the device");
        retire(failed);
    }
}

void schedule_command(cl_event event)
{
    cl_command_queue queue = event->queue;
    handle_hold(event);
    schedule_lock();
    event->number = ++queue->last_number;
    // OpenCL leaves this flush to the application, but many forget it.
    for (cl_uint i = 0; i < event->wait_count; i++)
        if (event->waits[i]->status == CL_SUBMITTED && event->waits[i]->queue && event->waits[i]->queue != queue)
            flush_up_to(event->waits[i]->queue, event->waits[i]->fence);
    bool is_behind = queue->first_held && (is_in_order(queue) || queue->held_barriers);
    cl_int status = is_behind ? CL_QUEUED : readiness(event, !queue->first_held);
    if (status == CL_SUBMITTED) {
        push(event);
        schedule_unlock();
        return;
    }
    if (!queue->first_held) {
        queue->next_holding = holding_queues;
        holding_queues = queue;
    }
    *queue->end_of_held = event;
    queue->end_of_held = &event->next;
    queue->held_barriers += is_barrier(event);
    if (status == CL_QUEUED)
        schedule_unlock();
    else
        schedule_advance_and_unlock();
}

void schedule_flush(cl_command_queue queue)
{
    schedule_lock();
    flush_up_to(queue, queue->last_fence);
    schedule_unlock();
}

bool schedule_set_status(cl_event event, cl_int status)
{
    schedule_lock();
    if (event->status != CL_SUBMITTED) {
        schedule_unlock();
        return false;
    }
    handle_hold(event); // a callback, or a thread that this wakes, may release it
    event->status = status;
    pthread_cond_broadcast(&progress);
    schedule_advance_and_unlock();
    retire(event);
    return true;
}

static cl_int tell_status_and_unlock(cl_event event)
{
    cl_int status = event->status;
    if (status < 0 && event->queue)
        event->queue->unreported_error = CL_SUCCESS;
    schedule_unlock();
    return status;
}

// An application that polls is waiting, even if it never flushed.
cl_int schedule_poll(cl_event event)
{
    schedule_lock();
    if (event->queue && event->status > CL_COMPLETE)
        flush_up_to(event->queue, event->queue->last_fence);
    return tell_status_and_unlock(event);
}

// Runs the commands on this thread if the queue's own is idle. Called and returns with the lock held.
static void wait_for_fence(cl_command_queue queue, uint64_t fence)
{
    queue->flushed_fence = MAX(queue->flushed_fence, fence);
    schedule_unlock();
    queue_wait(queue->device_queue, fence);
    schedule_lock();
    flush_up_to(queue, queue->last_fence);
}

cl_int schedule_wait(cl_event event)
{
    schedule_lock();
    if (event->status == CL_QUEUED)
        flush_up_to(event->queue, event->queue->last_fence);
    while (event->status == (event->queue ? CL_QUEUED : CL_SUBMITTED))
        pthread_cond_wait(&progress, &lock);
    if (event->status > CL_COMPLETE)
        wait_for_fence(event->queue, event->fence);
    return tell_status_and_unlock(event);
}

cl_int schedule_finish(cl_command_queue queue)
{
    schedule_lock();
    if (queue->first_held)
        flush_up_to(queue, queue->last_fence);
    for (uint64_t last = queue->last_number; queue->first_held && queue->first_held->number <= last;)
        pthread_cond_wait(&progress, &lock);
    wait_for_fence(queue, queue->last_fence);
    schedule_unlock();
    return schedule_take_error(queue);
}

cl_int schedule_take_error(cl_command_queue queue)
{
    schedule_lock();
    cl_int error = queue->unreported_error;
    queue->unreported_error = CL_SUCCESS;
    schedule_unlock();
    return error;
}
