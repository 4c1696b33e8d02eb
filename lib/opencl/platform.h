// The platform, its devices, and contexts.
#ifndef ACLC_OPENCL_PLATFORM_H
#define ACLC_OPENCL_PLATFORM_H

#include "opencl/handle.h"

#define OPENCL_VERSION_TEXT "OpenCL 3.0 aclc " ACLC_VERSION

enum { MOST_DEVICES = 16 };

struct _cl_platform_id {
    struct handle handle;
};

struct _cl_device_id {
    struct handle handle;
    struct device *device;
    const struct device_info *info;
    atomic_flag has_cautioned;
};

typedef void(CL_CALLBACK *printf_callback)(const char *text, size_t length, size_t is_complete, void *user);

struct _cl_context {
    struct handle handle;
    cl_device_id devices[MOST_DEVICES];
    cl_uint device_count;
    cl_context_properties properties[COUNT_OF((struct property_list){0}.items)];
    size_t properties_size;
    void(CL_CALLBACK *notify)(const char *text, const void *details, size_t size, void *user);
    void *user;
    printf_callback print; // cl_arm_printf's
    uint32_t printf_buffer_size;

    pthread_mutex_t lock; // guards these queues, and what its memory objects make as they need it
    struct device_queue *transfer_queues[MOST_DEVICES];
};

extern struct _cl_platform_id the_platform;

// Returns the device's position in the list, or -1.
int find_device(const cl_device_id *devices, cl_uint count, cl_device_id device);
cl_device_type device_type(cl_device_id device);
cl_uint device_address_bits(cl_device_id device);
// The feature_need bits that the device meets.
unsigned device_abilities(cl_device_id device);

// extensions.c. A null device stands for the platform.
enum extension_list { EXTENSION_NAMES, EXTENSION_VERSIONS, FEATURE_VERSIONS };
cl_int reply_extensions(struct reply reply, cl_device_id device, enum extension_list list);
// Those that the compiler knows nothing of, with null at the end.
const char *const *platform_extensions(void);

// The queue for the copies that no application enqueued, or null.
struct device_queue *context_transfer_queue(cl_context context, unsigned position, struct device_error *error);

#endif
