// Takes each command from its enqueueing to its end.
//
// The device layer's queues run in order and know nothing of each other. So a command is *held* here until each event
// of its wait list has completed, or is already in the same device queue; then it is *pushed*. In an in-order queue
// a held command holds all later ones, and in an out-of-order queue only a barrier does. Most are never held at all.
// A held command is looked at again only when something that it waits for moves, so a long graph takes linear time.
//
//     queue A: write(a)   launch(waits for u)   read        u completes: the launch and the read are pushed
//              pushed     held                  held        u fails: the launch fails, and the read is pushed
#include "opencl/kernel/profile.h"
#include "opencl/memory/memory.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER; // a held command or a user event has moved on
STAILQ_HEAD(event_list, _cl_event);
static struct event_list woken = STAILQ_HEAD_INITIALIZER(woken); // empty while the lock is free
static struct event_list awaiting_memory = STAILQ_HEAD_INITIALIZER(awaiting_memory);

void sequencer_lock(void)
{
    pthread_mutex_lock(&lock);
}

void sequencer_unlock(void)
{
    assert(STAILQ_EMPTY(&woken));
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
    assert(event->status <= CL_COMPLETE && !event->blocker_count && LIST_EMPTY(&event->pending_waits));
    for (cl_uint i = 0; i < event->wait_count; i++)
        handle_drop(event->waits[i].event);
    for (cl_uint i = 0; i < event->use_count; i++)
        handle_drop(event->uses[i].memory);
    call_back(event);
    handle_drop(event);
}

static bool has_failed_wait(cl_event event)
{
    for (cl_uint i = 0; i < event->wait_count; i++)
        if (event->waits[i].event->status < 0)
            return true;
    return false;
}

static void add_to(struct event_list *list, cl_event event)
{
    if (!event->is_listed)
        STAILQ_INSERT_TAIL(list, event, link);
    event->is_listed = true;
}

static bool is_blocking(const struct wait *wait)
{
    cl_event event = wait->event;
    return event->status > CL_COMPLETE && (event->queue != wait->waiter->queue || event->status == CL_QUEUED);
}

static void end_wait(struct wait *wait)
{
    if (!wait->is_pending)
        return;
    LIST_REMOVE(wait, link);
    wait->is_pending = false;
    wait->waiter->blocker_count--;
}

// After the event's status has changed.
static void wake_waiters(cl_event event)
{
    for (struct wait *wait = LIST_FIRST(&event->pending_waits), *next; wait; wait = next) {
        next = LIST_NEXT(wait, link);
        if (is_blocking(wait))
            continue;
        end_wait(wait);
        wait->waiter->has_failed_wait |= event->status < 0;
        if (!wait->waiter->blocker_count || event->status < 0)
            add_to(&woken, wait->waiter);
    }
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
    if (outcome->status && !event->handle.context->notify) // a code alone would not say what went wrong
        fprintf(stderr, "aclc: %s", outcome->error);
    cl_int error = outcome->status ? api_fail_as_device(event, outcome->status, outcome->error) : CL_SUCCESS;

    sequencer_lock();
    if (error)
        event->queue->unreported_error = error;
    event->status = error ? error : has_failed_wait(event) ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_COMPLETE;
    event->times[TIME_STARTED] = MAX(outcome->start_ns, event->times[TIME_SUBMITTED]);
    event->times[TIME_ENDED] = MAX(outcome->end_ns, event->times[TIME_STARTED]);
    migration_end_uses(event);
    wake_waiters(event);
    sequencer_advance_and_unlock();
    retire(event);
}

static void push(cl_event event)
{
    cl_command_queue queue = event->queue;
    assert(event->status == CL_QUEUED);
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

// Whether the command's waits and its place in the queue let it move on, to the device or to its failure.
static bool is_free_to_move(cl_event event)
{
    cl_command_queue queue = event->queue;
    bool follows_all =
        is_in_order(queue) || (!event->wait_count && (is_barrier(event) || event->type == CL_COMMAND_MARKER));
    if (follows_all ? event != TAILQ_FIRST(&queue->held) : event->barriers_before > queue->barriers_passed)
        return false;
    return !event->blocker_count || event->has_failed_wait;
}

// Wakes the commands that this one may have held back in its queue.
static void stop_holding(cl_event event)
{
    cl_command_queue queue = event->queue;
    cl_event next = TAILQ_NEXT(event, held_link);
    TAILQ_REMOVE(&queue->held, event, held_link);
    for (cl_uint i = 0; i < event->wait_count; i++)
        end_wait(&event->waits[i]);
    if (!TAILQ_EMPTY(&queue->held))
        add_to(&woken, TAILQ_FIRST(&queue->held));
    if (!is_barrier(event))
        return;
    assert(event->barriers_before == queue->barriers_passed); // barriers leave in their order
    queue->barriers_passed++;
    for (; next && next->barriers_before == queue->barriers_passed; next = TAILQ_NEXT(next, held_link))
        add_to(&woken, next);
}

// Pushes a held command if it can go, or adds it to `failed`, to be retired once the lock is free.
static bool try_to_move(cl_event event, struct event_list *failed)
{
    if (!is_free_to_move(event))
        return false;
    cl_int status = has_failed_wait(event) ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : migration_gather(event);
    if (status == CL_QUEUED) {
        add_to(&awaiting_memory, event);
        return false;
    }
    stop_holding(event);
    if (status == CL_SUBMITTED) {
        push(event);
    } else {
        if (status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
            event->queue->unreported_error = status;
        event->status = status;
        add_to(failed, event);
    }
    wake_waiters(event);
    return true;
}

// The application may have flushed while these commands were held, so each run of them is flushed now.
static void move_woken(struct event_list *failed)
{
    cl_command_queue moved = NULL;
    for (cl_event event; (event = STAILQ_FIRST(&woken));) {
        STAILQ_REMOVE_HEAD(&woken, link);
        event->is_listed = false;
        if (!try_to_move(event, failed))
            continue;
        if (moved && moved != event->queue)
            flush_up_to(moved, moved->last_fence);
        moved = event->queue;
    }
    if (moved) {
        flush_up_to(moved, moved->last_fence);
        pthread_cond_broadcast(&progress);
    }
}

static void unlock_and_retire(struct event_list *failed)
{
    sequencer_unlock();
    for (cl_event event = STAILQ_FIRST(failed), next; event; event = next) {
        next = STAILQ_NEXT(event, link);
        command_discard(event->command);
        api_fail(event, 0, "a command did not run, because %s",
                 event->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                     ? "an event that it waits for failed"
                     : "its memory could not be moved to the device");
        retire(event);
    }
}

void sequencer_advance_and_unlock(void)
{
    struct event_list failed = STAILQ_HEAD_INITIALIZER(failed);
    STAILQ_CONCAT(&awaiting_memory, &woken); // they are the older
    STAILQ_CONCAT(&woken, &awaiting_memory);
    move_woken(&failed);
    unlock_and_retire(&failed);
}

static void start_wait(struct wait *wait)
{
    cl_event event = wait->event;
    wait->waiter->has_failed_wait |= event->status < 0;
    if (!(wait->is_pending = is_blocking(wait)))
        return;
    LIST_INSERT_HEAD(&event->pending_waits, wait, link);
    wait->waiter->blocker_count++;
    if (event->queue && event->status == CL_SUBMITTED) // OpenCL leaves this to the application, but many forget it
        flush_up_to(event->queue, event->fence);
}

void sequencer_add(cl_event event)
{
    cl_command_queue queue = event->queue;
    struct event_list failed = STAILQ_HEAD_INITIALIZER(failed);
    handle_hold(event);
    sequencer_lock();
    event->number = ++queue->last_number;
    event->barriers_before = queue->barriers_enqueued;
    queue->barriers_enqueued += is_barrier(event);
    for (cl_uint i = 0; i < event->wait_count; i++)
        start_wait(&event->waits[i]);
    TAILQ_INSERT_TAIL(&queue->held, event, held_link);
    try_to_move(event, &failed);
    move_woken(&failed);
    unlock_and_retire(&failed);
}

void sequencer_flush(cl_command_queue queue)
{
    sequencer_lock();
    flush_up_to(queue, queue->last_fence);
    sequencer_unlock();
}

bool sequencer_set_status(cl_event event, cl_int status)
{
    sequencer_lock();
    if (event->status != CL_SUBMITTED) {
        sequencer_unlock();
        return false;
    }
    handle_hold(event); // a callback, or a thread that this wakes, may release it
    event->status = status;
    wake_waiters(event);
    pthread_cond_broadcast(&progress);
    sequencer_advance_and_unlock();
    retire(event);
    return true;
}

static cl_int tell_status_and_unlock(cl_event event)
{
    cl_int status = event->status;
    if (status < 0 && event->queue)
        event->queue->unreported_error = CL_SUCCESS;
    sequencer_unlock();
    return status;
}

// An application that polls is waiting, even if it never flushed.
cl_int sequencer_poll(cl_event event)
{
    sequencer_lock();
    if (event->queue && event->status > CL_COMPLETE)
        flush_up_to(event->queue, event->queue->last_fence);
    return tell_status_and_unlock(event);
}

// Runs the commands on this thread if the queue's own is idle. Called and returns with the lock held.
static void wait_for_fence(cl_command_queue queue, uint64_t fence)
{
    queue->flushed_fence = MAX(queue->flushed_fence, fence);
    sequencer_unlock();
    queue_wait(queue->device_queue, fence);
    sequencer_lock();
    flush_up_to(queue, queue->last_fence);
}

cl_int sequencer_wait(cl_event event)
{
    sequencer_lock();
    if (event->status == CL_QUEUED)
        flush_up_to(event->queue, event->queue->last_fence);
    while (event->status == (event->queue ? CL_QUEUED : CL_SUBMITTED))
        pthread_cond_wait(&progress, &lock);
    if (event->status > CL_COMPLETE)
        wait_for_fence(event->queue, event->fence);
    return tell_status_and_unlock(event);
}

cl_int sequencer_finish(cl_command_queue queue)
{
    sequencer_lock();
    if (!TAILQ_EMPTY(&queue->held))
        flush_up_to(queue, queue->last_fence);
    for (uint64_t last = queue->last_number; !TAILQ_EMPTY(&queue->held) && TAILQ_FIRST(&queue->held)->number <= last;)
        pthread_cond_wait(&progress, &lock);
    wait_for_fence(queue, queue->last_fence);
    sequencer_unlock();
    return sequencer_take_error(queue);
}

cl_int sequencer_take_error(cl_command_queue queue)
{
    sequencer_lock();
    cl_int error = queue->unreported_error;
    queue->unreported_error = CL_SUCCESS;
    sequencer_unlock();
    return error;
}
