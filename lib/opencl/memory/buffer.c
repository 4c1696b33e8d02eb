// Buffers and sub-buffers.
#include "opencl/memory/memory.h"

static cl_int check_size(cl_context context, size_t size)
{
    for (cl_uint i = 0; size && i < context->device_count; i++)
        if (size <= context->devices[i]->info->max_allocation)
            return CL_SUCCESS;
    return api_fail(context, CL_INVALID_BUFFER_SIZE,
                    "a buffer of %zu bytes is empty or past CL_DEVICE_MAX_MEM_ALLOC_SIZE", size);
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                    size_t size, void *host, cl_int *code_out)
{
    cl_int code;
    if ((code = mem_check_properties(context, properties)) || (code = mem_settle_flags(context, &flags, host, NULL)) ||
        (code = check_size(context, size)))
        return return_object(NULL, code, code_out);
    cl_mem buffer = mem_create(context, CL_MEM_OBJECT_BUFFER, flags, host, NULL);
    if (!buffer)
        return return_object(NULL, api_fail_for_memory(context), code_out);
    properties_copy(&buffer->properties, properties);
    buffer->size = size;
    return return_object(buffer, mem_initialise(buffer, host), code_out);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code_out)
{
    return clCreateBufferWithProperties(context, NULL, flags, size, host, code_out);
}

cl_int buffer_region(cl_mem buffer, size_t offset, size_t size, struct region *region)
{
    *region = (struct region){{offset}, {size, 1, 1}};
    if (offset <= buffer->size && size <= buffer->size - offset)
        return CL_SUCCESS;
    return api_fail(buffer, CL_INVALID_VALUE, "%zu bytes from offset %zu do not fit in a buffer of %zu", size, offset,
                    buffer->size);
}

static cl_int check_part(cl_mem parent, cl_buffer_create_type type, const cl_buffer_region *part)
{
    cl_context context = parent->handle.context;
    if (type != CL_BUFFER_CREATE_TYPE_REGION || !part)
        return api_fail(parent, CL_INVALID_VALUE, "a sub-buffer needs a region");
    if (!part->size)
        return api_fail(parent, CL_INVALID_BUFFER_SIZE, "the sub-buffer is empty");
    cl_int code = buffer_region(parent, part->origin, part->size, &(struct region){0});
    if (code)
        return code;
    for (cl_uint i = 0; i < context->device_count; i++)
        if (part->origin % context->devices[i]->info->buffer_alignment == 0)
            return CL_SUCCESS;
    return api_fail(parent, CL_MISALIGNED_SUB_BUFFER_OFFSET, "a sub-buffer must start at a multiple of %u bytes",
                    context->devices[0]->info->buffer_alignment);
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *description,
                         cl_int *code_out)
{
    if (!handle_is(parent, HANDLE_MEMORY))
        return return_object(NULL, CL_INVALID_MEM_OBJECT, code_out);
    if (mem_is_image(parent) || parent->parent)
        return return_object(NULL, api_fail(parent, CL_INVALID_MEM_OBJECT, "a sub-buffer needs a whole buffer"),
                             code_out);
    const cl_buffer_region *part = description;
    cl_context context = parent->handle.context;
    cl_int code;
    if ((code = mem_settle_flags(context, &flags, NULL, parent)) || (code = check_part(parent, type, part)))
        return return_object(NULL, code, code_out);
    cl_mem buffer = mem_create(context, CL_MEM_OBJECT_BUFFER, flags, NULL, parent);
    if (!buffer)
        return return_object(NULL, api_fail_for_memory(context), code_out);
    buffer->size = part->size;
    buffer->offset = part->origin;
    if (buffer->host)
        buffer->host = (char *)buffer->host + part->origin;
    return return_object(buffer, CL_SUCCESS, code_out);
}
