// What a kind of device implements. The layer above counts references, checks what every device would check, and runs
// queues. It allocates each object zeroed and as large as the back end asks, whose own struct starts with the one here.
// A destroy operation also gets objects whose creation failed part way.
#ifndef ACLC_RUNTIME_BACKEND_H
#define ACLC_RUNTIME_BACKEND_H

#include "runtime/call.h"
#include "support/vector.h"

#include <stdatomic.h>

struct device {
    atomic_uint references;
    const struct device_operations *operations;
    struct device_info info;
    struct device_settings settings;
    pthread_mutex_t lock; // of `arena`, `options` and whatever is set up late
    struct arena arena;
    const char *options[NEED_COMBINATIONS]; // by needs
};

struct device_memory {
    atomic_uint references;
    struct device *device;
    uint64_t size;
    uint8_t *data; // the caller's own memory or null; then, once created, what memory_address() gives
};

struct device_image {
    atomic_uint references;
    struct device *device;
    struct image description;
    struct image_storage storage;
};

struct device_program {
    atomic_uint references;
    struct device *device;
    struct arena arena;
    const char *name;
    struct device_kernel *kernels;
    uint32_t kernel_count;
};

// A checked place. If `image` is set, the texels are in a layout of the device's own, from `origin`. Otherwise the
// bytes lie in rows, at `offset` in `memory` if that is set, and at `data` if the host can reach them.
struct transfer_end {
    struct device_image *image;
    uint32_t origin[3]; // in texels
    struct device_memory *memory;
    uint8_t *data;
    uint64_t offset, row_pitch, slice_pitch;
};

enum { LARGEST_PATTERN = 128 };

struct transfer {
    struct transfer_end to, from;
    uint64_t extent[3];
    uint32_t pattern_size; // 0 for a copy
    uint8_t pattern[LARGEST_PATTERN];
};

// A non-uniform range has up to this many sizes of group: on each axis, the full one or what is left over.
enum { MOST_GROUP_SHAPES = 8 };

// Its three axes are all filled in, and its arguments match the kernel's. A value can be read up to the kernel's size.
struct checked_launch {
    struct launch launch;
    struct device_program *program;
    const struct device_kernel *kernel;
    uint64_t prepared[MOST_GROUP_SHAPES]; // for the back end
};

enum command_kind { COMMAND_MARKER, COMMAND_TRANSFER, COMMAND_LAUNCH };

struct device_command {
    enum command_kind kind;
    struct device_command *next;
    struct completion completion;
    union {
        struct transfer transfer;
        struct checked_launch launch; // its arguments follow in the same allocation
    };
};

struct device_queue {
    struct device *device;
    pthread_mutex_t lock; // of all below
    pthread_cond_t has_work, has_progressed;
    struct device_command *first, **last; // those that nobody has taken yet
    uint64_t pushed, flushed, completed;  // fences
    bool is_running;                      // one thread at a time runs commands
    bool has_thread, is_busy, is_released;
    unsigned waiter_count;
    pthread_t thread;
};

enum { LARGEST_BATCH = 64 }; // commands in one submission: enough to hide its cost, and few enough to start soon

// Those marked optional may be null.
struct device_operations {
    size_t memory_size, image_size, program_size, queue_size;
    void (*close)(struct device *device);
    bool (*has_format)(struct device *device, enum image_shape shape, struct image_format format,
                       enum image_access access);
    bool (*add_compiler_options)(struct call *call, struct device *device, unsigned needs, struct bytes *options);

    bool (*create_memory)(struct call *call, struct device_memory *memory);
    void (*destroy_memory)(struct device_memory *memory);
    // Optional. Without these an image is nothing but rows in memory, which it is given if it has none.
    bool (*create_image)(struct call *call, struct device_image *image);
    void (*destroy_image)(struct device_image *image);

    bool (*load)(struct call *call, struct device_program *program, const struct program_source *source);
    void (*unload)(struct device_program *program);
    void *(*save_cache)(struct device_program *program, size_t *size); // optional

    // Makes the device's own checks and builds what the launch needs, when the command is made.
    bool (*prepare_launch)(struct call *call, struct checked_launch *launch);

    // A command is a launch, or a transfer that the host cannot make alone. A device either runs each one to its end in
    // `finish`, or first records a batch and submits it. `record` sets `is_last` if the batch must end there, and
    // `submit` returns when the device has done it all. The outcome may point into the call's scratch memory.
    bool (*record)(struct call *call, struct device_queue *queue, const struct device_command *command, bool *is_last);
    bool (*submit)(struct call *call, struct device_queue *queue);
    bool (*finish)(struct call *call, struct device_queue *queue, const struct device_command *command,
                   struct outcome *outcome);
    void (*destroy_queue)(struct device_queue *queue); // optional
};

// Where the devices of one item of a choice go.
struct device_search {
    const struct device_settings *settings;
    const char *detail; // what follows the colon, or null
    struct device **devices;
    uint32_t count, most;
};

// Adds a device to a search that has room. If its set-up then fails, device_search_drop() takes it back.
struct device *device_search_add(struct device_search *search, const struct device_operations *operations, size_t size,
                                 enum device_kind kind);
void device_search_drop(struct device_search *search);
// Whether the search is for the device with this number among those of its kind.
bool device_search_wants(const struct device_search *search, uint32_t index);

// Each adds what it finds, and says why if that is nothing.
typedef bool device_finder(struct call *call, struct device_search *search);
device_finder find_mali_devices, find_simulator, find_vulkan_devices;
// devices_open(), for one kind.
uint32_t devices_find(device_finder *find, struct device_search search, struct device_error *error);

static inline void add_reference(atomic_uint *references)
{
    atomic_fetch_add_explicit(references, 1, memory_order_relaxed);
}

// Returns whether that was the last.
static inline bool drop_reference(atomic_uint *references)
{
    return atomic_fetch_sub_explicit(references, 1, memory_order_acq_rel) == 1;
}

// launch.c
void release_launch(struct checked_launch *launch);

static inline uint32_t launch_group_count(const struct launch *launch, unsigned axis)
{
    return (launch->global_size[axis] - 1) / launch->local_size[axis] + 1;
}

// A box of groups that all have one size.
struct group_box {
    uint32_t first_group[3], group_count[3], local_size[3];
};

// Bit n of `shape` picks what is left over on axis n. Returns false if the launch has no such groups.
bool launch_group_box(const struct launch *launch, unsigned shape, struct group_box *box);

// transfer.c
bool transfer_suits_host(const struct transfer *transfer);
void transfer_on_host(const struct transfer *transfer);
void release_transfer(struct transfer *transfer);

#endif
