// Mapping. Where the host can reach the device's own bytes, a map and an unmap are markers. Otherwise they are copies
// from and to the application's host pointer, or a shadow of the whole object.
#include "opencl/memory/transfer.h"

#include <stdlib.h>

struct mapping {
    struct mapping *next;
    void *pointer;
    struct region region;
    struct transfer_end host; // the start of the whole object, and the region's origin
    bool is_in_place, is_written;
};

cl_uint mappings_count(cl_mem memory)
{
    cl_uint count = 0;
    pthread_mutex_lock(&memory->handle.context->lock);
    for (const struct mapping *mapping = memory->mappings; mapping; mapping = mapping->next)
        count++;
    pthread_mutex_unlock(&memory->handle.context->lock);
    return count;
}

void mappings_free(cl_mem memory)
{
    for (struct mapping *mapping = memory->mappings, *next; mapping; mapping = next) {
        next = mapping->next;
        free(mapping);
    }
    free(memory->shadow);
}

// A mapped pointer must last while the contents move, so with several devices nothing is mapped in place.
static struct transfer_end find_device_bytes(cl_mem memory)
{
    const struct replica *root = memory->root->replicas;
    struct image_storage storage = {root->memory, memory->offset, memory->row_pitch, memory->slice_pitch};
    if (root->image)
        storage = image_storage(root->image);
    char *address = memory->handle.context->device_count == 1 && storage.memory ? memory_address(storage.memory) : NULL;
    return (struct transfer_end){.host = address ? address + storage.offset : NULL,
                                 .row_pitch = (size_t)storage.row_pitch,
                                 .slice_pitch = (size_t)storage.slice_pitch};
}

static char *find_shadow(cl_mem memory)
{
    cl_mem root = memory->root;
    if (!root->shadow && posix_memalign(&root->shadow, sizeof(cl_long16), root->size))
        return NULL;
    return (char *)root->shadow + memory->offset;
}

// The context's lock is held.
static void list_mapping(cl_mem memory, struct mapping *mapping)
{
    mapping->next = memory->mappings;
    memory->mappings = mapping;
}

static bool add_mapping(cl_mem memory, struct mapping *mapping)
{
    pthread_mutex_lock(&memory->handle.context->lock);
    struct transfer_end *host = &mapping->host, device = find_device_bytes(memory);
    mapping->is_in_place =
        device.host && (!memory->host || (memory->host == device.host && !memory->root->replicas->image));
    *host = mapping->is_in_place ? device
                                 : (struct transfer_end){.host = memory->host ? memory->host : find_shadow(memory),
                                                         .row_pitch = memory->row_pitch,
                                                         .slice_pitch = memory->slice_pitch};
    const uint64_t *origin = mapping->region.origin;
    host->origin[0] = origin[0] + origin[1] * host->row_pitch + origin[2] * host->slice_pitch;
    if (host->host) {
        mapping->pointer = (char *)host->host + host->origin[0];
        list_mapping(memory, mapping);
    }
    pthread_mutex_unlock(&memory->handle.context->lock);
    return host->host;
}

// Of several regions that start at one pointer, the newest goes first.
static struct mapping *take_mapping(cl_mem memory, const void *pointer)
{
    pthread_mutex_lock(&memory->handle.context->lock);
    struct mapping **link = &memory->mappings;
    while (*link && (*link)->pointer != pointer)
        link = &(*link)->next;
    struct mapping *mapping = *link;
    if (mapping)
        *link = mapping->next;
    pthread_mutex_unlock(&memory->handle.context->lock);
    return mapping;
}

static cl_int check_map(const struct enqueue *call, cl_mem memory, cl_map_flags flags)
{
    cl_int code = enqueue_check(call);
    if (code)
        return code;
    if (flags & ~(cl_map_flags)(CL_MAP_READ | CL_MAP_WRITE) && flags != CL_MAP_WRITE_INVALIDATE_REGION)
        return api_fail(call->queue, CL_INVALID_VALUE, "0x%llx is not a valid set of map flags",
                        (unsigned long long)flags);
    return mem_check_use(call->queue, memory, call->type == CL_COMMAND_MAP_IMAGE,
                         flags == CL_MAP_WRITE_INVALIDATE_REGION ? CL_MAP_WRITE : flags);
}

// `made` is a copy, since another thread may end the mapping itself.
static cl_int map(const struct enqueue *call, cl_mem memory, cl_map_flags flags, struct mapping *made)
{
    struct mapping *mapping = malloc(sizeof *mapping);
    made->is_written = flags != CL_MAP_READ;
    if (!mapping || (*mapping = *made, !add_mapping(memory, mapping))) {
        free(mapping);
        return api_fail(memory, CL_MAP_FAILURE, "there is no host memory to map into");
    }
    made->pointer = mapping->pointer;
    made->host = mapping->host;
    struct transfer_end device = end_in_region(memory, &made->region);
    cl_int code = mapping->is_in_place || flags == CL_MAP_WRITE_INVALIDATE_REGION
                      ? enqueue_marker(call, &(struct memory_use){memory, false}, 1)
                      : enqueue_transfer(call, &made->host, &device, made->region.extent);
    if (code)
        free(take_mapping(memory, made->pointer));
    return code;
}

static void *return_pointer(const struct mapping *mapping, cl_int code, cl_int *code_out)
{
    if (code_out)
        *code_out = code;
    return code ? NULL : mapping->pointer;
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset,
                         size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event, cl_int *code_out)
{
    const struct enqueue *call = &ENQUEUE(CL_COMMAND_MAP_BUFFER, blocks);
    struct mapping mapping = {0};
    cl_int code;
    if (!(code = check_map(call, buffer, flags)) && !(code = buffer_region(buffer, offset, size, &mapping.region)))
        code =
            size ? map(call, buffer, flags, &mapping) : api_fail(queue, CL_INVALID_VALUE, "the region to map is empty");
    return return_pointer(&mapping, code, code_out);
}

void *clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocks, cl_map_flags flags, const size_t *origin,
                        const size_t *size, size_t *row_pitch, size_t *slice_pitch, cl_uint wait_count,
                        const cl_event *waits, cl_event *event, cl_int *code_out)
{
    const struct enqueue *call = &ENQUEUE(CL_COMMAND_MAP_IMAGE, blocks);
    struct mapping mapping = {0};
    cl_int code;
    if ((code = check_map(call, image, flags)) || (code = image_region(image, origin, size, &mapping.region)))
        return return_pointer(NULL, code, code_out);
    if (!row_pitch || (!slice_pitch && image_has_slices(&image->image)))
        return return_pointer(NULL, api_fail(queue, CL_INVALID_VALUE, "there is nowhere to put the pitches"), code_out);
    code = map(call, image, flags, &mapping);
    *row_pitch = mapping.host.row_pitch;
    if (slice_pitch)
        *slice_pitch = image_has_slices(&image->image) ? mapping.host.slice_pitch : 0;
    return return_pointer(&mapping, code, code_out);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void *pointer, cl_uint wait_count,
                               const cl_event *waits, cl_event *event)
{
    const struct enqueue *call = &ENQUEUE(CL_COMMAND_UNMAP_MEM_OBJECT, false);
    cl_int code;
    if ((code = enqueue_check(call)) || (code = mem_check_object(queue, memory)))
        return code;
    struct mapping *mapping = take_mapping(memory, pointer);
    if (!mapping)
        return api_fail(queue, CL_INVALID_VALUE, "this pointer is not one that the object is mapped at");
    struct transfer_end device = end_in_region(memory, &mapping->region);
    code = mapping->is_in_place || !mapping->is_written
               ? enqueue_marker(call, &(struct memory_use){memory, false}, 1)
               : enqueue_transfer(call, &device, &mapping->host, mapping->region.extent);
    if (!code) {
        free(mapping);
        return CL_SUCCESS;
    }
    pthread_mutex_lock(&memory->handle.context->lock);
    list_mapping(memory, mapping); // so that the application can try again
    pthread_mutex_unlock(&memory->handle.context->lock);
    return code;
}
