// The device layer: one way to run compiled kernels on a Mali, the simulator or a Vulkan device.
//
//     devices_open("sim", NULL, &device, 1, &error);
//     program = program_load(device, &(struct program_source){.name = "a.bi", .data = bytes, .size = size}, &error);
//     memory = memory_create(device, 4096, NULL, &error);
//     queue = queue_create(device, &error);
//     command = command_launch(program, &launch, &error);
//     queue_wait(queue, queue_push(queue, command, &(struct completion){report, context}));
//
// Any thread may call anything at any time. Objects are counted: each holds on to those that it needs, and a command
// to all that it uses, so they may be released in any order and while they are in use. Releasing null does nothing.
// A call that fails returns null and fills `error`. Nothing here prints, or ends the process.
#ifndef ACLC_RUNTIME_DEVICE_H
#define ACLC_RUNTIME_DEVICE_H

#include "interface/signature.h"

struct device;
struct device_memory;
struct device_image;
struct device_program;
struct device_command;
struct device_queue;

enum device_status {
    DEVICE_OK,
    DEVICE_ABSENT,
    DEVICE_OUT_OF_HOST_MEMORY,
    DEVICE_OUT_OF_MEMORY,
    DEVICE_BAD_PROGRAM,  // damaged, for another device, or in need of what this one lacks
    DEVICE_BAD_ARGUMENT, // of a kernel, or of the call itself
    DEVICE_BAD_GROUP,    // a local size that the kernel or the device does not take
    DEVICE_BAD_RANGE,    // a global size or offset, likewise
    DEVICE_BAD_IMAGE,    // a format or size that the device lacks
    DEVICE_OVER_LIMIT,   // the kernel needs more local memory, descriptors or the like than there are
    DEVICE_FAULT,        // the kernel went wrong or never ended; the device can go on
    DEVICE_LOST,
};

// It needs no initialising. `text` is whole lines, such as "error: a global or local size is 0\n".
struct device_error {
    enum device_status status;
    char text[4096];
};

// Devices

enum device_kind { DEVICE_VULKAN, DEVICE_SIMULATOR, DEVICE_MALI, DEVICE_OPENCL, DEVICE_KIND_COUNT };

// What a device does with floats of one width, in code that was compiled with its options.
struct float_support {
    bool is_present, keeps_subnormals, keeps_inf_and_nan, rounds_to_nearest, has_fused_fma;
};

struct device_info {
    enum device_kind kind;
    const char *name;   // for people: "Mali-G52 (panfrost)", "llvmpipe (LLVM 15.0.6, 256 bits)"
    const char *choice; // that opens just this device: "vulkan:1", "sim:g72"
    const char *vendor, *driver;
    const char *identity; // differs wherever a pipeline cache would: the device, and its driver's build
    const char *gpu;      // aclbi's --gpu; null on Vulkan
    const char *caution;  // null, or one line about a known fault of this driver, for the user
    uint32_t vendor_id;
    bool is_cpu;                       // such as lavapipe; the simulator counts as a GPU
    bool shares_memory;                // memory_address() is never null
    uint32_t compute_units, clock_mhz; // the clock is 0 when unknown
    uint32_t timer_resolution_ns;

    uint64_t memory_size, max_allocation, max_constant_size;
    uint64_t max_bound_size;   // of a buffer argument, unless the code has NEED_DEVICE_ADDRESSES
    uint32_t buffer_alignment; // bytes, of a buffer argument's offset; a power of two from 128
    uint32_t cache_line_size, cache_size;
    uint32_t local_memory_size, max_parameter_size, max_constant_arguments, printf_buffer_size;
    uint32_t max_group_size, max_local_size[3];
    uint32_t subgroup_size; // 0 without subgroups

    uint32_t max_image_2d, max_image_3d, max_image_layers, max_image_buffer; // texels a side; 1D images are as 2D
    uint32_t max_read_images, max_write_images, max_samplers;
    uint32_t image_pitch_alignment; // bytes, of the rows of an image over a buffer; its offset is as a buffer's
    bool has_read_write_images, has_3d_image_writes;

    struct float_support fp16, fp32, fp64;
    bool has_int64, has_int64_atomics, has_dot_product, has_device_addresses;
};

// All of it may be zero.
struct device_settings {
    bool keeps_memory_apart; // a Vulkan device that shares the host's memory works as one that does not
    // For the simulator.
    bool takes_any_gpu;   // each program runs on the GPU that it was compiled for, whichever the device names
    uint32_t table_error; // each table operation's result is moved by up to this many ulp
    uint64_t tuple_limit; // a work-group that runs more counts as endless
};

// Opens up to `most` devices and returns how many. `choice` is a list such as "mali,vulkan:1,sim,sim:g72", in which a
// bare "mali" or "vulkan" is all of that kind. If some item gives none, `error` says why; otherwise its status is OK.
// Only the kinds that are named are touched, and most of a device's set-up waits for its first use.
uint32_t devices_open(const char *choice, const struct device_settings *settings, struct device **devices,
                      uint32_t most, struct device_error *error);
void device_release(struct device *device);
const struct device_info *device_info(const struct device *device);
bool device_has_format(struct device *device, enum image_shape shape, struct image_format format,
                       enum image_access access);

// What launches will ask of a program. On a Mali only the first matters.
enum compile_need {
    NEED_NON_UNIFORM = 1 << 0, // any local size, and any number of groups
    NEED_OFFSET = 1 << 1,
    NEED_64_BIT_POINTERS = 1 << 2,
    NEED_DEVICE_ADDRESSES = 1 << 3, // these imply 64-bit pointers, and need has_device_addresses
    NEED_OWN_FLOAT_MODES = 1 << 4,  // the user's options choose the float types, rounding or subnormals
    NEED_DISTINCT_BUFFERS = 1 << 5, // a promise: no launch will reach one buffer in two ways
    NEED_COMBINATIONS = 1 << 6
};

// The options that compile for all that the device offers and nothing that it lacks, to go before the user's.
// Vulkan devices take aclspv's output, and the others aclbi's. The text lasts as long as the device.
const char *device_compiler_options(struct device *device, unsigned needs, struct device_error *error);

// CLOCK_MONOTONIC, in which all times are given.
uint64_t device_clock_ns(void);

// Memory and images

// The memory starts with any contents. `host`, if not null, is the caller's own memory, to be used in place if the
// device can: memory_address() then returns it. Otherwise it is ignored, and nothing is copied from it.
struct device_memory *memory_create(struct device *device, uint64_t size, void *host, struct device_error *error);
void memory_release(struct device_memory *memory);
// Where the host sees the memory for all its life, aligned to 128 bytes unless it is the caller's own; or null if only
// copies reach it. It is coherent with commands that are pushed afterwards, and with those that have completed.
void *memory_address(const struct device_memory *memory);

// Where an image's texels lie. A layer counts as a slice.
struct image_storage {
    struct device_memory *memory;
    uint64_t offset, row_pitch, slice_pitch;
};

// With `storage`, the image is a view of that memory, and must be IMAGE_2D or IMAGE_1D_BUFFER.
struct device_image *image_create(struct device *device, const struct image *description,
                                  const struct image_storage *storage, struct device_error *error);
void image_release(struct device_image *image);
// For mapping in place. `memory` is null if the device keeps the texels in a layout of its own.
struct image_storage image_storage(const struct device_image *image);

// Programs

struct program_source {
    const char *name; // for messages
    const void *data; // a .bi or a SPIR-V module, at any alignment
    size_t size;
    bool is_trusted;   // our compiler made it with this device's options, so it is not validated again
    const void *cache; // null, or from program_save_cache(); one that is stale or damaged is ignored
    size_t cache_size;
    const char *build_options; // for a device that compiles OpenCL C itself
};

// A binary keeps less than the source says: a name or a type may be null, and qualifiers false. SPIR-V that was
// compiled with device_compiler_options() keeps all of them; a .bi keeps names, and types without typedefs. An argument
// that the binary leaves out is a value with no name and no size, and takes anything.
struct device_kernel {
    struct signature signature;
    uint32_t max_group_size;
    uint32_t subgroup_size; // also the best multiple for a group's size
    uint32_t local_memory_size, private_size;
    bool takes_non_uniform;
    bool values_may_be_addresses; // the binary cannot tell an untyped value of 8 bytes from a buffer
};

// Copies what it needs. A kernel that exceeds a limit fails at its launch, and not here.
struct device_program *program_load(struct device *device, const struct program_source *source,
                                    struct device_error *error);
void program_release(struct device_program *program);
const struct device_kernel *program_kernels(const struct device_program *program, uint32_t *count);
// What the driver has built for the program so far, to be freed with free(). Null if there is nothing that is new
// since the program was loaded or last saved.
void *program_save_cache(struct device_program *program, size_t *size);

// Commands. Making one checks it and copies its description, so that it may be pushed at any later time.

struct launch_argument {
    enum argument_kind kind;      // ARGUMENT_GLOBAL also serves for a constant buffer
    struct device_memory *memory; // null for a null pointer
    uint64_t offset;              // in `memory`: a sub-buffer is an offset and a size
    uint64_t size;                // bytes of a buffer, a value or local memory
    const void *value;            // a 3-vector may come with its padding or without
    struct device_image *image;
    uint32_t sampler; // SAMPLER_* bits
};

struct specialisation {
    uint32_t id;
    const char *value; // read as the constant's own type
};

struct launch {
    uint32_t kernel;     // its place in program_kernels()
    uint32_t dimensions; // 1 to 3; the sizes and offsets of the others are ignored
    // With local_size[0] zero, the kernel's required size is used, or else a good one that divides the global size.
    uint32_t global_size[3], local_size[3], global_offset[3];
    const struct launch_argument *arguments;
    uint32_t argument_count;
    struct device_memory *const *reachable; // other memory that the kernel may reach, through stored addresses
    uint32_t reachable_count;
    const struct specialisation *specialisations; // only Vulkan has these
    uint32_t specialisation_count;
    bool wants_profile; // by source line, on the simulator
    // If not null, called now and then during a long launch.
    void (*progress)(void *context, uint64_t groups_done, uint64_t group_count);
    void *progress_context;
};

// One end of a copy: host memory, device memory or an image. Host memory must last until the command completes.
struct place {
    void *host;
    struct device_memory *memory;
    struct device_image *image;
    uint64_t origin[3];              // bytes, rows and slices, in an image too; a layer of any array is a slice
    uint64_t row_pitch, slice_pitch; // not of an image; 0 for tightly packed
};

struct device_command *command_launch(struct device_program *program, const struct launch *launch,
                                      struct device_error *error);
// `extent` is bytes, rows and slices. The two regions must not overlap, unless they are the very same bytes.
struct device_command *command_copy(struct device *device, const struct place *to, const struct place *from,
                                    const uint64_t extent[3], struct device_error *error);
// Repeats a pattern of up to 128 bytes along each row. For an image the pattern is one texel, as it is stored.
struct device_command *command_fill(struct device *device, const struct place *to, const uint64_t extent[3],
                                    const void *pattern, uint32_t pattern_size, struct device_error *error);
// Does nothing but complete, after all that was pushed before it.
struct device_command *command_marker(struct device *device, struct device_error *error);
// For a command that will never be pushed.
void command_discard(struct device_command *command);

// Queues

struct statistic {
    const char *name; // one word, in static storage
    uint64_t value;
};

// Work executed on behalf of one source line. Line 0 collects what has no location.
struct profile_line {
    const char *file;
    uint32_t line;
    uint64_t tuples, accesses, cache_lines;
};

// How a command went. All of it lasts only for the call that receives it.
struct outcome {
    enum device_status status;
    const char *error;         // as device_error.text; after success it is empty, or a warning
    uint64_t start_ns, end_ns; // if it was timed; by the device's own clock where it has one
    const char *printed;       // what printf made
    size_t printed_size;
    const struct statistic *statistics; // of a launch on a Mali: jobs, and the simulator's counts
    uint32_t statistic_count;
    const struct profile_line *profile; // one entry for each line
    uint32_t profile_count;
};

// `notify` may be null. It is called once, in the queue's order and with no lock held, either on the queue's own thread
// or inside a queue_wait(). It may make, push, flush and release anything, but must not wait for a queue.
struct completion {
    void (*notify)(void *context, const struct outcome *outcome);
    void *context;
    bool is_timed;
};

// A queue runs its commands in order, and one that fails does not stop the rest. Queues are independent of each other.
struct device_queue *queue_create(struct device *device, struct device_error *error);
// Does not wait: what was pushed still runs.
void queue_release(struct device_queue *queue);
// Takes the command over, and never fails, waits or notifies. Returns its fence: a number that counts up from 1.
// Commands gather into a batch, which starts at a flush or a wait, or by itself once it is large.
uint64_t queue_push(struct device_queue *queue, struct device_command *command, const struct completion *completion);
// Has the queue's own thread run what was pushed. It starts when first needed; if it cannot, the work awaits a wait.
void queue_flush(struct device_queue *queue);
// Returns once the commands up to `fence` have completed and notified. If the queue's thread is idle, the caller runs
// them itself, so a wait with no flush before it costs no thread switch.
void queue_wait(struct device_queue *queue, uint64_t fence);
// Pushes a command and waits for it. If it is null, having failed to be made, `error` is left as it is.
bool queue_run(struct device_queue *queue, struct device_command *command, struct device_error *error);

#endif
