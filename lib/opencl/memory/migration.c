// Keeps memory coherent in a context of several devices. Each device that uses an object has a replica of the whole of
// its root. A command that writes makes the others stale, and one whose replica is stale is held while the contents
// come over through host memory. That starts only once no command is using the root, so that writes to two of its
// sub-buffers from two devices both survive.
#include "opencl/memory/memory.h"

#include <assert.h>
#include <stdlib.h>

struct migration {
    cl_mem root;
    unsigned to;
    struct device_command *upload;
    struct device_queue *upload_queue;
    void *staging;
};

static bool has_one_device(cl_event event)
{
    return event->handle.context->device_count == 1;
}

static void free_migration(struct migration *migration)
{
    command_discard(migration->upload);
    free(migration->staging);
    free(migration);
}

static void push_and_flush(struct device_queue *queue, struct device_command *command,
                           void (*notify)(void *, const struct outcome *), struct migration *migration)
{
    queue_push(queue, command, &(struct completion){notify, migration, false});
    queue_flush(queue);
}

static void end_migration(void *argument, const struct outcome *outcome)
{
    struct migration *migration = argument;
    cl_mem root = migration->root;
    sequencer_lock();
    root->is_migrating = false;
    if (outcome->status)
        root->migration_error = CL_OUT_OF_RESOURCES;
    else
        root->current_replicas |= 1U << migration->to;
    sequencer_advance_and_unlock();
    free_migration(migration);
    handle_drop(root);
}

static void end_download(void *argument, const struct outcome *outcome)
{
    struct migration *migration = argument;
    struct device_command *upload = migration->upload;
    if (outcome->status) {
        end_migration(migration, outcome);
        return;
    }
    migration->upload = NULL;
    push_and_flush(migration->upload_queue, upload, end_migration, migration);
}

static struct device_command *make_copy(const struct migration *migration, unsigned position,
                                        struct device_queue **queue)
{
    cl_context context = migration->root->handle.context;
    struct region whole = mem_whole(migration->root);
    struct place host = {.host = migration->staging}, device;
    struct device_error error;
    if (!(*queue = context_transfer_queue(context, position, &error)) ||
        !mem_place(migration->root, position, whole.origin, &device, &error))
        return NULL;
    bool is_upload = position == migration->to;
    return command_copy(context->devices[position]->device, is_upload ? &device : &host, is_upload ? &host : &device,
                        whole.extent, &error);
}

static bool start_migration(cl_mem root, unsigned to)
{
    assert(root->current_replicas && !root->running_uses && !root->is_migrating);
    struct migration *migration = malloc(sizeof *migration);
    if (!migration)
        return false;
    *migration = (struct migration){.root = root, .to = to, .staging = malloc(root->size)};
    struct device_queue *queue;
    struct device_command *download;
    if (!migration->staging || !(migration->upload = make_copy(migration, to, &migration->upload_queue)) ||
        !(download = make_copy(migration, (unsigned)__builtin_ctz(root->current_replicas), &queue))) {
        free_migration(migration);
        return false;
    }
    handle_hold(root);
    root->is_migrating = true;
    push_and_flush(queue, download, end_download, migration);
    return true;
}

cl_int migration_gather(cl_event event)
{
    cl_int status = CL_SUBMITTED;
    for (cl_uint i = 0; !has_one_device(event) && i < event->use_count; i++) {
        cl_mem root = event->uses[i].memory->root;
        bool is_stale = root->current_replicas && !(root->current_replicas >> event->queue->position & 1);
        if (is_stale && root->migration_error) {
            cl_int error = root->migration_error;
            root->migration_error = CL_SUCCESS;
            return error;
        }
        if (is_stale && !root->is_migrating && !root->running_uses && !start_migration(root, event->queue->position))
            return CL_MEM_OBJECT_ALLOCATION_FAILURE;
        if (is_stale || root->is_migrating)
            status = CL_QUEUED;
    }
    return status;
}

void migration_begin_uses(cl_event event)
{
    for (cl_uint i = 0; !has_one_device(event) && i < event->use_count; i++) {
        cl_mem root = event->uses[i].memory->root;
        root->running_uses++;
        if (event->uses[i].writes)
            root->current_replicas = 1U << event->queue->position;
    }
}

void migration_end_uses(cl_event event)
{
    for (cl_uint i = 0; !has_one_device(event) && i < event->use_count; i++)
        event->uses[i].memory->root->running_uses--;
}

// Moving to the host, or without the contents, needs nothing that the next use will not do.
cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                  cl_mem_migration_flags flags, cl_uint wait_count, const cl_event *waits,
                                  cl_event *event)
{
    const struct enqueue *call = &ENQUEUE(CL_COMMAND_MIGRATE_MEM_OBJECTS, false);
    cl_int code = enqueue_check(call);
    if (code)
        return code;
    if (!count || !objects ||
        flags & ~(cl_mem_migration_flags)(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
        return api_fail(queue, CL_INVALID_VALUE, "there is no object to migrate, or the flags are unknown");
    struct memory_use *uses = calloc(count, sizeof *uses);
    if (!uses)
        return api_fail_for_memory(queue);
    for (cl_uint i = 0; i < count && !code; i++) {
        code = mem_check_object(queue, objects[i]);
        uses[i].memory = objects[i];
    }
    if (!code)
        code = enqueue_marker(call, uses, flags ? 0 : count);
    free(uses);
    return code;
}
