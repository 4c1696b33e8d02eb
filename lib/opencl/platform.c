// The platform: how the loader finds it, and which devices it has.
#include "opencl/platform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct _cl_platform_id the_platform = {{.dispatch = &dispatch_table, .type = HANDLE_PLATFORM}};

// Loading a Vulkan driver takes many times as long as all the rest of a start-up. So each item of the choice is opened
// only once an application has looked past the devices before it.
static struct {
    pthread_mutex_t lock;
    const char *unopened; // the rest of the choice
    bool is_chosen;       // by the user
    struct _cl_device_id devices[MOST_DEVICES];
    cl_uint count;
} known = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void open_next_item(void)
{
    char item[64];
    size_t length = strcspn(known.unopened, ",");
    snprintf(item, sizeof item, "%.*s", (int)length, known.unopened);
    known.unopened += length + (known.unopened[length] == ',');
    struct device *opened[MOST_DEVICES];
    struct device_error error;
    uint32_t count = devices_open(item, NULL, opened, MOST_DEVICES - known.count, &error);
    if (known.is_chosen && error.status)
        fprintf(stderr, "aclc: ACLC_DEVICES: %s", error.text);
    for (uint32_t i = 0; i < count; i++)
        known.devices[known.count++] =
            (struct _cl_device_id){.handle = {.dispatch = &dispatch_table, .type = HANDLE_DEVICE},
                                   .device = opened[i],
                                   .info = device_info(opened[i])};
}

// Null past the last.
static cl_device_id device_at(cl_uint position)
{
    pthread_mutex_lock(&known.lock);
    if (!known.unopened) {
        const char *choice = getenv("ACLC_DEVICES"), *copy = choice && *choice ? strdup(choice) : NULL;
        known.is_chosen = copy;
        known.unopened = copy ? copy : "mali,vulkan";
    }
    while (position >= known.count && *known.unopened)
        open_next_item();
    cl_device_id device = position < known.count ? &known.devices[position] : NULL;
    pthread_mutex_unlock(&known.lock);
    return device;
}

int find_device(const cl_device_id *list, cl_uint count, cl_device_id device)
{
    for (cl_uint i = 0; i < count; i++)
        if (list[i] == device)
            return (int)i;
    return -1;
}

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    if (platforms ? !num_entries : !num_platforms)
        return CL_INVALID_VALUE;
    if (platforms)
        *platforms = &the_platform;
    if (num_platforms)
        *num_platforms = 1;
    return CL_SUCCESS;
}

cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    return clGetPlatformIDs(num_entries, platforms, num_platforms);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info query, size_t room, void *value, size_t *size)
{
    struct reply reply = {NULL, room, value, size};
    if (platform && platform != &the_platform)
        return CL_INVALID_PLATFORM;
    switch (query) {
    case CL_PLATFORM_PROFILE: return reply_text(reply, "FULL_PROFILE");
    case CL_PLATFORM_VERSION: return reply_text(reply, OPENCL_VERSION_TEXT);
    case CL_PLATFORM_NUMERIC_VERSION: return reply_value(reply, cl_version, CL_MAKE_VERSION(3, 0, 0));
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR: return reply_text(reply, "aclc");
    case CL_PLATFORM_ICD_SUFFIX_KHR: return reply_text(reply, "ACLC");
    case CL_PLATFORM_EXTENSIONS: return reply_extensions(reply, NULL, EXTENSION_NAMES);
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return reply_extensions(reply, NULL, EXTENSION_VERSIONS);
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return reply_value(reply, cl_ulong, 1);
    default: return reply_unknown(reply, query);
    }
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint num_entries, cl_device_id *found,
                      cl_uint *num_devices)
{
    const cl_device_type types = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                 CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    if (platform && platform != &the_platform)
        return CL_INVALID_PLATFORM;
    if (!(type & types))
        return CL_INVALID_DEVICE_TYPE;
    if (found ? !num_entries : !num_devices)
        return CL_INVALID_VALUE;
    cl_uint count = 0, wanted = type == CL_DEVICE_TYPE_DEFAULT ? 1 : num_devices ? MOST_DEVICES : num_entries;
    cl_device_id device;
    for (cl_uint i = 0; count < wanted && (device = device_at(i)); i++) {
        if (!(type & (device_type(device) | (i ? 0 : CL_DEVICE_TYPE_DEFAULT))))
            continue;
        if (found && count < num_entries)
            found[count] = device;
        count++;
    }
    if (num_devices)
        *num_devices = count;
    return count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_int clRetainDevice(cl_device_id device)
{
    return handle_is(device, HANDLE_DEVICE) ? CL_SUCCESS : CL_INVALID_DEVICE;
}

cl_int clReleaseDevice(cl_device_id device)
{
    return clRetainDevice(device);
}

// The device layer gives all its times by the host's clock.
cl_int clGetHostTimer(cl_device_id device, cl_ulong *host_timestamp)
{
    if (!handle_is(device, HANDLE_DEVICE))
        return CL_INVALID_DEVICE;
    if (!host_timestamp)
        return CL_INVALID_VALUE;
    *host_timestamp = device_clock_ns();
    return CL_SUCCESS;
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *device_timestamp, cl_ulong *host_timestamp)
{
    cl_int code = clGetHostTimer(device, device_timestamp ? host_timestamp : NULL);
    if (!code)
        *device_timestamp = *host_timestamp;
    return code;
}

// These are hints. The compiler stays loaded, since LLVM cannot be unloaded safely.
cl_int clUnloadPlatformCompiler(cl_platform_id platform)
{
    return platform == &the_platform ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

cl_int clUnloadCompiler(void)
{
    return CL_SUCCESS;
}

void *clGetExtensionFunctionAddress(const char *name)
{
    static const struct {
        const char *name;
        void *function;
    } functions[] = {
        {"clIcdGetPlatformIDsKHR", (void *)clIcdGetPlatformIDsKHR},
        {"clGetPlatformInfo", (void *)clGetPlatformInfo}, // Debian's loader asks for it this way
        {"clCreateCommandQueueWithPropertiesKHR", (void *)clCreateCommandQueueWithProperties},
        {"clCreateProgramWithILKHR", (void *)clCreateProgramWithIL},
        {"clGetKernelSubGroupInfoKHR", (void *)clGetKernelSubGroupInfo},
    };
    for (size_t i = 0; name && i < COUNT_OF(functions); i++)
        if (strcmp(name, functions[i].name) == 0)
            return functions[i].function;
    return NULL;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
    return platform == &the_platform ? clGetExtensionFunctionAddress(name) : NULL;
}
