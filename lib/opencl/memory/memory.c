// What buffers and images share: flags, storage on each device, and queries.
#include "opencl/memory/memory.h"

#include <stdlib.h>
#include <string.h>

static bool has_several(cl_mem_flags flags)
{
    return flags & (flags - 1);
}

static bool narrows(cl_mem_flags flags, cl_mem_flags parent_flags)
{
    cl_mem_flags kernel = flags & MEM_KERNEL_ACCESS, host = flags & MEM_HOST_ACCESS;
    return !(flags & MEM_HOST_POINTER) && (!kernel || parent_flags & (kernel | CL_MEM_READ_WRITE)) &&
           (!host || host == CL_MEM_HOST_NO_ACCESS || !(parent_flags & MEM_HOST_ACCESS & ~host));
}

cl_int mem_settle_flags(cl_context context, cl_mem_flags *flags, const void *host, cl_mem parent)
{
    cl_mem_flags given = *flags;
    if (given & ~(cl_mem_flags)(MEM_KERNEL_ACCESS | MEM_HOST_ACCESS | MEM_HOST_POINTER) ||
        has_several(given & MEM_KERNEL_ACCESS) || has_several(given & MEM_HOST_ACCESS) ||
        (given & CL_MEM_USE_HOST_PTR && has_several(given & MEM_HOST_POINTER)))
        return api_fail(context, CL_INVALID_VALUE, "0x%llx is not a valid set of memory flags",
                        (unsigned long long)given);
    if (parent && !narrows(given, parent->flags))
        return api_fail(context, CL_INVALID_VALUE, "the memory flags allow more than the parent buffer's do");
    if (!host != !(given & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
        return api_fail(context, CL_INVALID_HOST_PTR, "a host pointer goes with CL_MEM_USE_HOST_PTR or COPY_HOST_PTR");
    cl_mem_flags inherited = parent ? parent->flags : CL_MEM_READ_WRITE;
    *flags |= inherited & (MEM_HOST_POINTER | (given & MEM_KERNEL_ACCESS ? 0 : MEM_KERNEL_ACCESS) |
                           (given & MEM_HOST_ACCESS ? 0 : MEM_HOST_ACCESS));
    return CL_SUCCESS;
}

cl_int mem_check_properties(cl_context context, const cl_mem_properties *properties)
{
    if (!handle_is(context, HANDLE_CONTEXT))
        return CL_INVALID_CONTEXT;
    return properties && *properties ? api_fail(context, CL_INVALID_PROPERTY, "there are no memory properties") : 0;
}

static void destroy_memory(void *object)
{
    cl_mem memory = object;
    for (cl_uint i = 0; i < memory->handle.context->device_count; i++) {
        image_release(memory->replicas[i].image);
        memory_release(memory->replicas[i].memory);
    }
    mappings_free(memory);
    // A sub-buffer's callbacks come before its parent's.
    handle_call_destructors(memory);
    handle_drop(memory->parent);
}

cl_mem mem_create(cl_context context, cl_mem_object_type type, cl_mem_flags flags, void *host, cl_mem parent)
{
    size_t size = sizeof(struct _cl_mem) + context->device_count * sizeof(struct replica);
    cl_mem memory = handle_create(HANDLE_MEMORY, size, context, destroy_memory);
    if (!memory)
        return NULL;
    memory->type = type;
    memory->flags = flags;
    memory->host = parent ? parent->host : flags & CL_MEM_USE_HOST_PTR ? host : NULL;
    memory->parent = parent ? handle_hold(parent) : NULL;
    memory->root = parent ? parent->root : memory;
    memory->offset = parent ? parent->offset : 0;
    if (handle_register(memory))
        return memory;
    handle_drop(memory);
    return NULL;
}

static bool make_replica(cl_mem memory, unsigned position, struct device_error *error)
{
    cl_context context = memory->handle.context;
    struct device *device = context->devices[position]->device;
    struct replica *own = &memory->replicas[position], *root = &memory->root->replicas[position];
    if (!mem_is_image(memory->root) && !root->memory) {
        void *host = context->device_count == 1 ? memory->root->host : NULL;
        if (!(root->memory = memory_create(device, memory->root->size, host, error)))
            return false;
    }
    if (!mem_is_image(memory) || own->image)
        return true;
    struct image_storage storage = {root->memory, memory->offset, memory->row_pitch, 0};
    return (own->image = image_create(device, &memory->image, memory->parent ? &storage : NULL, error));
}

bool mem_place(cl_mem memory, unsigned position, const uint64_t origin[3], struct place *place,
               struct device_error *error)
{
    pthread_mutex_t *lock = &memory->handle.context->lock;
    pthread_mutex_lock(lock);
    bool is_made = make_replica(memory, position, error);
    *place = (struct place){.origin = {origin[0], origin[1], origin[2]}, .image = memory->replicas[position].image};
    if (!mem_is_image(memory)) {
        place->memory = memory->root->replicas[position].memory;
        place->origin[0] += memory->offset;
    }
    pthread_mutex_unlock(lock);
    return is_made;
}

struct region mem_whole(cl_mem memory)
{
    const struct image *image = &memory->image;
    if (!mem_is_image(memory))
        return (struct region){.extent = {memory->size, 1, 1}};
    return (struct region){.extent = {(uint64_t)image->width * image_texel_size(image->format), image->height,
                                      (uint64_t)image->depth * image->layers}};
}

static void record_error(void *argument, const struct outcome *outcome)
{
    struct device_error *error = argument;
    error->status = outcome->status;
    *stpncpy(error->text, outcome->error, strnlen(outcome->error, sizeof error->text - 1)) = 0;
}

static bool upload(cl_mem memory, unsigned position, const struct place *to, void *host, struct device_error *error)
{
    void *address = to->memory ? memory_address(to->memory) : NULL;
    if (address) {
        if (address != host)
            memcpy(address, host, memory->size);
        return true;
    }
    cl_context context = memory->handle.context;
    struct place from = {.host = host, .row_pitch = memory->row_pitch, .slice_pitch = memory->slice_pitch};
    struct device_queue *queue = context_transfer_queue(context, position, error);
    struct device_command *copy =
        queue ? command_copy(context->devices[position]->device, to, &from, mem_whole(memory).extent, error) : NULL;
    if (copy)
        queue_wait(queue, queue_push(queue, copy, &(struct completion){record_error, error, false}));
    return copy && !error->status;
}

// OpenCL promises no contents, but programs take a fresh buffer of counters to be zero, as FFmpeg's tonemap does.
// Clearing this much takes about as long as a launch does.
enum { LARGEST_CLEARED_BUFFER = 64 << 10 };

static void clear_if_cheap(cl_mem memory, const struct place *place)
{
    if (place->memory && memory->size <= LARGEST_CLEARED_BUFFER && memory_address(place->memory))
        memset(memory_address(place->memory), 0, memory->size);
}

cl_int mem_initialise(cl_mem memory, void *host)
{
    cl_context context = memory->handle.context;
    struct device_error error;
    for (unsigned position = 0; position < context->device_count; position++) {
        struct place place;
        if (!mem_place(memory, position, (uint64_t[3]){0}, &place, &error) ||
            (host && !upload(memory, position, &place, host, &error)))
            continue;
        if (host)
            memory->current_replicas = 1U << position;
        else
            clear_if_cheap(memory, &place);
        return CL_SUCCESS;
    }
    if (error.status == DEVICE_BAD_ARGUMENT)
        return api_fail(context, CL_INVALID_VALUE, "%s", error.text);
    return api_fail_as_device(context, error.status, error.text);
}

cl_int mem_check_object(cl_command_queue queue, cl_mem memory)
{
    if (!handle_is(memory, HANDLE_MEMORY))
        return api_fail(queue, CL_INVALID_MEM_OBJECT, "a command was given something that is no memory object");
    if (memory->handle.context != queue->handle.context)
        return api_fail(queue, CL_INVALID_CONTEXT, "the memory object and the queue belong to different contexts");
    return CL_SUCCESS;
}

cl_int mem_check_use(cl_command_queue queue, cl_mem memory, bool wants_image, cl_map_flags host_access)
{
    cl_int code = mem_check_object(queue, memory);
    if (code)
        return code;
    if (mem_is_image(memory) != wants_image)
        return api_fail(queue, CL_INVALID_MEM_OBJECT, "this command needs %s", wants_image ? "an image" : "a buffer");
    if ((host_access & CL_MAP_READ && memory->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) ||
        (host_access & CL_MAP_WRITE && memory->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)))
        return api_fail(queue, CL_INVALID_OPERATION, "the memory object's flags deny the host this access");
    return CL_SUCCESS;
}

cl_int clRetainMemObject(cl_mem memory)
{
    return handle_retain(memory, HANDLE_MEMORY, CL_INVALID_MEM_OBJECT);
}

cl_int clReleaseMemObject(cl_mem memory)
{
    return handle_release(memory, HANDLE_MEMORY, CL_INVALID_MEM_OBJECT);
}

cl_int clSetMemObjectDestructorCallback(cl_mem memory, void(CL_CALLBACK *notify)(cl_mem, void *), void *user)
{
    if (!handle_is(memory, HANDLE_MEMORY))
        return CL_INVALID_MEM_OBJECT;
    return handle_add_destructor(memory, (destructor_function)notify, user);
}

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info query, size_t room, void *value, size_t *size)
{
    if (!handle_is(memory, HANDLE_MEMORY))
        return CL_INVALID_MEM_OBJECT;
    struct reply reply = {memory, room, value, size};
    switch (query) {
    case CL_MEM_TYPE: return reply_value(reply, cl_mem_object_type, memory->type);
    case CL_MEM_FLAGS: return reply_value(reply, cl_mem_flags, memory->flags);
    case CL_MEM_SIZE: return reply_value(reply, size_t, memory->size);
    case CL_MEM_HOST_PTR: return reply_value(reply, void *, memory->host);
    case CL_MEM_MAP_COUNT: return reply_value(reply, cl_uint, mappings_count(memory));
    case CL_MEM_REFERENCE_COUNT: return reply_value(reply, cl_uint, memory->handle.references);
    case CL_MEM_CONTEXT: return reply_value(reply, cl_context, memory->handle.context);
    case CL_MEM_ASSOCIATED_MEMOBJECT: return reply_value(reply, cl_mem, memory->parent);
    case CL_MEM_OFFSET: return reply_value(reply, size_t, mem_is_image(memory) ? 0 : (size_t)memory->offset);
    case CL_MEM_USES_SVM_POINTER: return reply_value(reply, cl_bool, CL_FALSE);
    case CL_MEM_PROPERTIES: return reply_bytes(reply, memory->properties.items, memory->properties.size);
    default: return reply_unknown(reply, query);
    }
}
