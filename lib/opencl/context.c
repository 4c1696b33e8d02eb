// Contexts.
#include "opencl/platform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void(CL_CALLBACK *context_callback)(const char *text, const void *details, size_t size, void *user);

static void destroy_context(void *object)
{
    cl_context context = object;
    for (cl_uint i = 0; i < context->device_count; i++)
        queue_release(context->transfer_queues[i]);
    pthread_mutex_destroy(&context->lock);
}

static cl_int read_property(cl_context context, cl_context_properties name, cl_context_properties value)
{
    switch (name) {
    case CL_CONTEXT_PLATFORM:
        if (value == (cl_context_properties)&the_platform)
            return CL_SUCCESS;
        return api_fail(context, CL_INVALID_PLATFORM, "CL_CONTEXT_PLATFORM is another platform");
    case CL_CONTEXT_INTEROP_USER_SYNC:
        if (value == CL_TRUE || value == CL_FALSE)
            return CL_SUCCESS;
        break;
    case CL_PRINTF_CALLBACK_ARM: memcpy((void *)&context->print, &value, sizeof value); return CL_SUCCESS;
    case CL_PRINTF_BUFFERSIZE_ARM:
        context->printf_buffer_size = (uint32_t)value;
        if (value >= 0 && value <= INT32_MAX)
            return CL_SUCCESS;
    }
    return api_fail(context, CL_INVALID_PROPERTY, "the context property 0x%lx is unknown, or has a bad value",
                    (long)name);
}

static cl_int read_properties(cl_context context, const cl_context_properties *properties)
{
    size_t count = 0;
    for (; properties && properties[count]; count += 2) {
        cl_int code = read_property(context, properties[count], properties[count + 1]);
        if (code)
            return code;
        for (size_t i = 0; i < count; i += 2)
            if (properties[i] == properties[count])
                return api_fail(context, CL_INVALID_PROPERTY, "a context property is given twice");
        memcpy(&context->properties[count], &properties[count], 2 * sizeof *properties);
    }
    context->properties_size = properties ? (count + 1) * sizeof *properties : 0;
    return CL_SUCCESS;
}

static cl_int add_devices(cl_context context, const cl_device_id *devices, cl_uint count)
{
    if (!devices || !count)
        return api_fail(context, CL_INVALID_VALUE, "a context needs a device");
    for (cl_uint i = 0; i < count; i++) {
        cl_device_id device = devices[i];
        if (!handle_is(device, HANDLE_DEVICE))
            return api_fail(context, CL_INVALID_DEVICE, "device %u is not one of this platform's", i);
        if (find_device(context->devices, context->device_count, device) < 0)
            context->devices[context->device_count++] = device;
        if (device->info->caution && !atomic_flag_test_and_set(&device->has_cautioned))
            fprintf(stderr, "aclc: %.*s\n", (int)strcspn(device->info->caution, "\n"), device->info->caution);
    }
    return CL_SUCCESS;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices, const cl_device_id *devices,
                           context_callback notify, void *user, cl_int *code_out)
{
    if (user && !notify)
        return return_object(NULL, CL_INVALID_VALUE, code_out);
    cl_context context = handle_create(HANDLE_CONTEXT, sizeof *context, NULL, destroy_context);
    if (!context)
        return return_object(NULL, CL_OUT_OF_HOST_MEMORY, code_out);
    pthread_mutex_init(&context->lock, NULL);
    context->notify = notify;
    context->user = user;
    cl_int code = read_properties(context, properties);
    return return_object(context, code ? code : add_devices(context, devices, num_devices), code_out);
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                   context_callback notify, void *user, cl_int *code_out)
{
    cl_device_id devices[MOST_DEVICES];
    cl_uint count;
    cl_int code = clGetDeviceIDs(NULL, type, MOST_DEVICES, devices, &count);
    if (code)
        return return_object(NULL, code, code_out);
    return clCreateContext(properties, count, devices, notify, user, code_out);
}

cl_int clRetainContext(cl_context context)
{
    return handle_retain(context, HANDLE_CONTEXT, CL_INVALID_CONTEXT);
}

cl_int clReleaseContext(cl_context context)
{
    return handle_release(context, HANDLE_CONTEXT, CL_INVALID_CONTEXT);
}

cl_int clSetContextDestructorCallback(cl_context context, void(CL_CALLBACK *notify)(cl_context, void *), void *user)
{
    if (!handle_is(context, HANDLE_CONTEXT))
        return CL_INVALID_CONTEXT;
    return handle_add_destructor(context, (destructor_function)notify, user);
}

cl_int clGetContextInfo(cl_context context, cl_context_info query, size_t room, void *value, size_t *size)
{
    if (!handle_is(context, HANDLE_CONTEXT))
        return CL_INVALID_CONTEXT;
    struct reply reply = {context, room, value, size};
    switch (query) {
    case CL_CONTEXT_REFERENCE_COUNT: return reply_value(reply, cl_uint, context->handle.references);
    case CL_CONTEXT_NUM_DEVICES: return reply_value(reply, cl_uint, context->device_count);
    case CL_CONTEXT_DEVICES: return reply_bytes(reply, context->devices, context->device_count * sizeof(cl_device_id));
    case CL_CONTEXT_PROPERTIES: return reply_bytes(reply, context->properties, context->properties_size);
    default: return reply_unknown(reply, query);
    }
}

struct device_queue *context_transfer_queue(cl_context context, unsigned position, struct device_error *error)
{
    pthread_mutex_lock(&context->lock);
    if (!context->transfer_queues[position])
        context->transfer_queues[position] = queue_create(context->devices[position]->device, error);
    struct device_queue *queue = context->transfer_queues[position];
    pthread_mutex_unlock(&context->lock);
    return queue;
}
