// Queues, and the events that stand for their commands. sequencer.c says how a command gets to its device.
#ifndef ACLC_OPENCL_QUEUE_H
#define ACLC_OPENCL_QUEUE_H

#include "opencl/platform.h"

#include <sys/queue.h>

struct _cl_command_queue {
    struct handle handle;
    cl_device_id device;
    unsigned position; // of the device in the context
    struct device_queue *device_queue;
    _Atomic(cl_command_queue_properties) flags;
    struct property_list properties;

    // Under the sequencer's lock
    TAILQ_HEAD(, _cl_event) held; // the commands that the device does not have yet, oldest first
    uint64_t barriers_enqueued, barriers_passed;
    uint64_t last_number, last_fence, flushed_fence;
    cl_int unreported_error; // of a command that failed, until the application has been told
};

struct memory_use {
    cl_mem memory;
    bool writes;
};

enum event_time { TIME_QUEUED, TIME_SUBMITTED, TIME_STARTED, TIME_ENDED, TIME_COUNT };

struct event_callback {
    struct event_callback *next;
    void(CL_CALLBACK *function)(cl_event event, cl_int status, void *user);
    void *user;
    cl_int status; // that it waits for
};

// One item of a wait list.
struct wait {
    cl_event event, waiter;
    bool is_pending;       // the rest is under the sequencer's lock
    LIST_ENTRY(wait) link; // among the event's pending waits
};

struct _cl_event {
    struct handle handle;
    cl_command_queue queue; // null for a user event
    cl_command_type type;
    bool is_timed;
    struct kernel_profile *profile; // where a launch's counts go, or null
    // Held until the command has finished. Both lists follow the event in its allocation.
    cl_uint wait_count, use_count;
    struct wait *waits;
    struct memory_use *uses;

    // Under the sequencer's lock
    cl_int status; // CL_QUEUED while it is held
    struct device_command *command;
    uint64_t number, fence; // its places in the queue and in the device's
    uint64_t barriers_before;
    LIST_HEAD(, wait) pending_waits; // of other commands, for this event
    cl_uint blocker_count;           // how many of its own waits are pending
    bool has_failed_wait, is_listed;
    TAILQ_ENTRY(_cl_event) held_link;
    STAILQ_ENTRY(_cl_event) link; // in one of the sequencer's lists, if it is listed
    struct event_callback *callbacks;
    cl_ulong times[TIME_COUNT];
};

// What all the clEnqueue* calls have in common.
struct enqueue {
    cl_command_queue queue;
    cl_command_type type;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
    bool blocks;
    struct kernel_profile *profile;
};

// Makes one from the parameters of the calling function, which all such functions name alike.
#define ENQUEUE(type, blocks) ((struct enqueue){queue, type, wait_count, waits, event, blocks, NULL})

// event.c. `invalid` is the error for anything but an event.
cl_int events_check(cl_context context, const cl_event *events, cl_uint count, cl_int invalid);
cl_event event_create(const struct enqueue *call, const struct memory_use *uses, cl_uint use_count);

// queue.c
cl_int enqueue_check(const struct enqueue *call);
// Takes the command over. If that is null, `error` says why.
cl_int enqueue_command(const struct enqueue *call, struct device_command *command, const struct device_error *error,
                       const struct memory_use *uses, cl_uint use_count);
cl_int enqueue_marker(const struct enqueue *call, const struct memory_use *uses, cl_uint use_count);

// sequencer.c. One lock guards the progress of every event. No callback is called and nothing is dropped under it.
void sequencer_lock(void);
void sequencer_unlock(void);
// Unlocks, after moving on the commands that were waiting for whatever has changed.
void sequencer_advance_and_unlock(void);
void sequencer_add(cl_event event);
void sequencer_flush(cl_command_queue queue);
// Ends a user event. Fails if it has ended before.
bool sequencer_set_status(cl_event event, cl_int status);
// These count as telling the application of the error that they return.
cl_int sequencer_poll(cl_event event);
cl_int sequencer_wait(cl_event event); // returns the event's last status
cl_int sequencer_finish(cl_command_queue queue);
cl_int sequencer_take_error(cl_command_queue queue);

#endif
