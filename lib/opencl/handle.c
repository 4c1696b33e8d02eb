#include "opencl/platform.h"

#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct destructor {
    struct destructor *next;
    destructor_function function;
    void *user;
};

static struct {
    pthread_mutex_t lock;
    void *tree;
    uint64_t last_serial;
} registry = {.lock = PTHREAD_MUTEX_INITIALIZER};

static int compare_addresses(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void *handle_create(enum handle_type type, size_t size, cl_context context, void (*destroy)(void *object))
{
    struct handle *handle = calloc(1, size);
    if (handle)
        *handle = (struct handle){.dispatch = &dispatch_table,
                                  .type = type,
                                  .references = 1,
                                  .holds = 1,
                                  .context = context ? handle_hold(context) : (cl_context)handle,
                                  .destroy = destroy};
    return handle;
}

void *handle_hold(void *object)
{
    atomic_fetch_add_explicit(&((struct handle *)object)->holds, 1, memory_order_relaxed);
    return object;
}

void handle_call_destructors(void *object)
{
    struct handle *handle = object;
    for (struct destructor *destructor = handle->destructors, *next; destructor; destructor = next) {
        next = destructor->next;
        destructor->function(handle, destructor->user);
        free(destructor);
    }
    handle->destructors = NULL;
}

void handle_drop(void *object)
{
    struct handle *handle = object;
    if (!handle || --handle->holds)
        return;
    if (handle->serial) {
        pthread_mutex_lock(&registry.lock);
        tdelete(handle, &registry.tree, compare_addresses);
        pthread_mutex_unlock(&registry.lock);
    }
    if (handle->destroy)
        handle->destroy(handle);
    handle_call_destructors(handle);
    cl_context context = handle->type == HANDLE_CONTEXT ? NULL : handle->context;
    *(volatile enum handle_type *)&handle->type = HANDLE_FREED; // so that a second release is likely to be refused
    free(handle);
    handle_drop(context);
}

cl_int handle_retain(void *object, enum handle_type type, cl_int invalid)
{
    if (!handle_is(object, type))
        return invalid;
    struct handle *handle = handle_hold(object);
    handle->references++;
    return CL_SUCCESS;
}

static bool count_unless_zero(atomic_uint *count, int step)
{
    unsigned seen = *count;
    while (seen && !atomic_compare_exchange_weak(count, &seen, seen + (unsigned)step))
        continue;
    return seen;
}

cl_int handle_release(void *object, enum handle_type type, cl_int invalid)
{
    if (!handle_is(object, type))
        return invalid;
    if (!count_unless_zero(&((struct handle *)object)->references, -1))
        return api_fail(object, invalid, "an object was released more often than it was retained");
    handle_drop(object);
    return CL_SUCCESS;
}

cl_int handle_add_destructor(void *object, destructor_function function, void *user)
{
    struct handle *handle = object;
    if (!function)
        return api_fail(object, CL_INVALID_VALUE, "the destructor callback is null");
    struct destructor *destructor = malloc(sizeof *destructor);
    if (!destructor)
        return api_fail_for_memory(object);
    *destructor = (struct destructor){.function = function, .user = user};
    destructor->next = atomic_exchange(&handle->destructors, destructor);
    return CL_SUCCESS;
}

bool handle_register(void *object)
{
    struct handle *handle = object;
    pthread_mutex_lock(&registry.lock);
    if (tsearch(handle, &registry.tree, compare_addresses))
        handle->serial = ++registry.last_serial;
    pthread_mutex_unlock(&registry.lock);
    return handle->serial;
}

void *handle_find(const void *object, enum handle_type type, uint64_t serial)
{
    pthread_mutex_lock(&registry.lock);
    struct handle **node = tfind(object, &registry.tree, compare_addresses), *handle = node ? *node : NULL;
    bool is_found =
        handle && handle->type == type && (!serial || serial == handle->serial) && count_unless_zero(&handle->holds, 1);
    pthread_mutex_unlock(&registry.lock);
    return is_found ? handle : NULL;
}

cl_int api_fail(const void *object, cl_int code, const char *format, ...)
{
    cl_context context = object ? ((const struct handle *)object)->context : NULL;
    if (!context || !context->notify)
        return code;
    char text[sizeof(struct device_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (size_t length = strlen(text); length && text[length - 1] == '\n';)
        text[--length] = 0;
    context->notify(text, NULL, 0, context->user);
    return code;
}

cl_int api_fail_for_memory(const void *object)
{
    return api_fail(object, CL_OUT_OF_HOST_MEMORY, "out of memory");
}

cl_int api_fail_as_device(const void *object, enum device_status status, const char *text)
{
    static const cl_int codes[] = {
        [DEVICE_ABSENT] = CL_DEVICE_NOT_AVAILABLE,
        [DEVICE_OUT_OF_HOST_MEMORY] = CL_OUT_OF_HOST_MEMORY,
        [DEVICE_OUT_OF_MEMORY] = CL_MEM_OBJECT_ALLOCATION_FAILURE,
        [DEVICE_BAD_PROGRAM] = CL_INVALID_PROGRAM_EXECUTABLE,
        [DEVICE_BAD_ARGUMENT] = CL_INVALID_KERNEL_ARGS,
        [DEVICE_BAD_GROUP] = CL_INVALID_WORK_GROUP_SIZE,
        [DEVICE_BAD_RANGE] = CL_INVALID_GLOBAL_WORK_SIZE,
        [DEVICE_BAD_IMAGE] = CL_IMAGE_FORMAT_NOT_SUPPORTED,
    };
    return api_fail(object, status < COUNT_OF(codes) && codes[status] ? codes[status] : CL_OUT_OF_RESOURCES, "%s",
                    text);
}

void *return_object(void *object, cl_int code, cl_int *code_out)
{
    if (code_out)
        *code_out = code;
    if (code)
        handle_drop(object);
    return code ? NULL : object;
}

cl_int reply_bytes(struct reply reply, const void *data, size_t size)
{
    if (reply.value && reply.room < size)
        return api_fail(reply.object, CL_INVALID_VALUE, "the answer to a query takes %zu bytes, not %zu", size,
                        reply.room);
    if (reply.value && size)
        memcpy(reply.value, data, size);
    if (reply.size)
        *reply.size = size;
    return CL_SUCCESS;
}

cl_int reply_text(struct reply reply, const char *text)
{
    return reply_bytes(reply, text, strlen(text) + 1);
}

cl_int reply_unknown(struct reply reply, cl_uint query)
{
    return api_fail(reply.object, CL_INVALID_VALUE, "the query 0x%x is not one of this object's", query);
}

bool properties_copy(struct property_list *copy, const cl_properties *list)
{
    *copy = (struct property_list){0};
    size_t count = 0;
    for (; list && list[count]; count += 2) {
        if (count + 2 >= COUNT_OF(copy->items))
            return false;
        for (size_t i = 0; i < count; i += 2)
            if (list[i] == list[count])
                return false;
        memcpy(&copy->items[count], &list[count], 2 * sizeof *list);
    }
    copy->size = list ? (count + 1) * sizeof *list : 0;
    return true;
}
