// What every OpenCL object shares: its place in the loader's protocol, its counts, and how calls answer and fail.
#ifndef ACLC_OPENCL_HANDLE_H
#define ACLC_OPENCL_HANDLE_H

#include "runtime/device.h"
#include "support/numbers.h"

#include <CL/cl_icd.h>
#include <pthread.h>
#include <stdatomic.h>

enum handle_type {
    HANDLE_FREED,
    HANDLE_PLATFORM = 0x61636c01, // unlikely numbers, so that other memory does not pass for an object
    HANDLE_DEVICE,
    HANDLE_CONTEXT,
    HANDLE_QUEUE,
    HANDLE_EVENT,
    HANDLE_MEMORY,
    HANDLE_SAMPLER,
    HANDLE_PROGRAM,
    HANDLE_KERNEL,
};

typedef void(CL_CALLBACK *destructor_function)(void *object, void *user);

// The first member of every object.
struct handle {
    const cl_icd_dispatch *dispatch; // first, where the loader looks for it
    enum handle_type type;
    atomic_uint references; // the application's, which is the count that it can ask for
    atomic_uint holds;      // those, and the ones that other objects and commands take
    cl_context context;     // held, except by a context, which names itself
    void (*destroy)(void *object);
    _Atomic(struct destructor *) destructors;
    uint64_t serial; // if it is registered
};

extern const cl_icd_dispatch dispatch_table;

static inline bool handle_is(const void *object, enum handle_type type)
{
    const struct handle *handle = object;
    return handle && handle->dispatch == &dispatch_table && handle->type == type;
}

// Returns a zeroed object with one reference, or null. `destroy` frees what it owns, and may be null.
void *handle_create(enum handle_type type, size_t size, cl_context context, void (*destroy)(void *object));
void *handle_hold(void *object);
void handle_drop(void *object); // takes null too
// clRetain* and clRelease*. `invalid` is the error for anything but an object of this type.
cl_int handle_retain(void *object, enum handle_type type, cl_int invalid);
cl_int handle_release(void *object, enum handle_type type, cl_int invalid);
cl_int handle_add_destructor(void *object, destructor_function function, void *user);
// Calls them now, newest first, and not after `destroy`.
void handle_call_destructors(void *object);

// A kernel's arguments are untyped bytes, and the kernel may not keep them alive. So objects that can be arguments are
// registered, and found again without reading through a pointer that may be anything.
bool handle_register(void *object);
// Returns the object with a new hold, or null unless it is registered, of this type and, if given, of this serial.
void *handle_find(const void *object, enum handle_type type, uint64_t serial);

// These give the callback of the object's context a line, and return the error code.
cl_int api_fail(const void *object, cl_int code, const char *format, ...) __attribute__((format(printf, 3, 4)));
cl_int api_fail_for_memory(const void *object);
cl_int api_fail_as_device(const void *object, enum device_status status, const char *text);
// Ends a call that returns an object. After an error the object, which may be null, is dropped.
void *return_object(void *object, cl_int code, cl_int *code_out);

// Where a clGet*Info call wants its answer.
struct reply {
    const void *object;
    size_t room;
    void *value;
    size_t *size;
};

cl_int reply_bytes(struct reply reply, const void *data, size_t size);
cl_int reply_text(struct reply reply, const char *text);
cl_int reply_unknown(struct reply reply, cl_uint query);
#define reply_value(reply, type, ...) reply_bytes(reply, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

// A copy of the names and values that an object was created with. Its size counts the final zero, if there was a list.
struct property_list {
    cl_properties items[9];
    size_t size;
};

// Fails if a name comes twice, or there are more than any object takes.
bool properties_copy(struct property_list *copy, const cl_properties *list);

#endif
