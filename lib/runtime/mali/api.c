// <aclc/mali.h>, as a client of the device layer. It allocates with malloc alone, so that it can report running out.
#include "runtime/backend.h"
#include "support/numbers.h"

#include <aclc/mali.h>
#include <stdlib.h>
#include <string.h>

struct aclc_mali_program {
    struct aclc_mali_program *next;
    struct device_program *program;
};

struct allocation {
    struct allocation *next;
    struct device_memory *memory;
};

struct aclc_mali {
    struct device *device;
    struct device_queue *queue; // null if the device could not be opened
    struct aclc_mali_program *programs;
    struct allocation *allocations;
    struct device_error error;
    char *output;
};

// Stands in when there is no memory even for the struct. Nothing writes to it.
static const struct aclc_mali unopened = {.error = {DEVICE_OUT_OF_HOST_MEMORY, "error: out of memory\n"}};

static bool begin_call(struct aclc_mali *mali)
{
    if (!mali || mali == &unopened)
        return false;
    free(mali->output);
    mali->output = NULL;
    mali->error.text[0] = 0;
    return mali->queue || device_fail(&mali->error, DEVICE_ABSENT, "the device is not open");
}

bool aclc_mali_open(enum aclc_mali_kind kind, struct aclc_mali **mali)
{
    struct aclc_mali *opened = calloc(1, sizeof *opened);
    *mali = opened ? opened : (struct aclc_mali *)&unopened;
    if (!opened)
        return false;
    struct device_search search = {&(struct device_settings){.takes_any_gpu = true}, NULL, &opened->device, 0, 1};
    if (devices_find(kind == ACLC_MALI_SIMULATOR ? find_simulator : find_mali_devices, search, &opened->error))
        opened->queue = queue_create(opened->device, &opened->error);
    else
        opened->device = NULL;
    return opened->queue;
}

void aclc_mali_close(struct aclc_mali *mali)
{
    if (!mali || mali == &unopened)
        return;
    while (mali->programs)
        aclc_mali_unload(mali, mali->programs);
    while (mali->allocations)
        aclc_mali_free(mali, memory_address(mali->allocations->memory));
    queue_release(mali->queue);
    device_release(mali->device);
    free(mali->output);
    free(mali);
}

const char *aclc_mali_log(const struct aclc_mali *mali)
{
    return mali ? mali->error.text : "error: the device is null\n";
}

const char *aclc_mali_output(const struct aclc_mali *mali)
{
    return mali && mali->output ? mali->output : "";
}

const char *aclc_mali_gpu(const struct aclc_mali *mali)
{
    return mali && mali->queue ? device_info(mali->device)->gpu : NULL;
}

void *aclc_mali_allocate(struct aclc_mali *mali, size_t size)
{
    struct allocation *allocation = begin_call(mali) ? allocate_or_fail(sizeof *allocation, &mali->error) : NULL;
    if (!allocation || !(allocation->memory = memory_create(mali->device, size, NULL, &mali->error))) {
        free(allocation);
        return NULL;
    }
    allocation->next = mali->allocations;
    mali->allocations = allocation;
    return memset(memory_address(allocation->memory), 0, size);
}

void aclc_mali_free(struct aclc_mali *mali, void *memory)
{
    for (struct allocation **link = mali ? &mali->allocations : NULL; link && *link; link = &(*link)->next) {
        struct allocation *allocation = *link;
        if (memory_address(allocation->memory) == memory) {
            *link = allocation->next;
            memory_release(allocation->memory);
            free(allocation);
            return;
        }
    }
}

struct aclc_mali_program *aclc_mali_load(struct aclc_mali *mali, const void *binary, size_t size)
{
    struct program_source source = {.data = binary, .size = binary ? size : 0};
    struct aclc_mali_program *loaded = begin_call(mali) ? allocate_or_fail(sizeof *loaded, &mali->error) : NULL;
    if (!loaded || !(loaded->program = program_load(mali->device, &source, &mali->error))) {
        free(loaded);
        return NULL;
    }
    loaded->next = mali->programs;
    return mali->programs = loaded;
}

void aclc_mali_unload(struct aclc_mali *mali, struct aclc_mali_program *program)
{
    for (struct aclc_mali_program **link = mali ? &mali->programs : NULL; link && *link; link = &(*link)->next)
        if (*link == program) {
            *link = program->next;
            program_release(program->program);
            free(program);
            return;
        }
}

// Returns null, having said why.
static const struct signature *find_kernel(struct aclc_mali *mali, const struct aclc_mali_program *program,
                                           const char *name, uint32_t *index)
{
    if (!begin_call(mali))
        return NULL;
    uint32_t count = 0;
    const struct device_kernel *kernels = program ? program_kernels(program->program, &count) : NULL;
    for (*index = 0; name && *index < count; ++*index)
        if (!strcmp(kernels[*index].signature.name, name))
            return &kernels[*index].signature;
    if (!program || !name)
        device_fail(&mali->error, DEVICE_BAD_ARGUMENT,
                    program ? "the kernel's name is null" : "the program was not loaded");
    else
        device_fail(&mali->error, DEVICE_BAD_ARGUMENT, "the program has no kernel named %s", name);
    return NULL;
}

const char *aclc_mali_kernel_name(const struct aclc_mali_program *program, uint32_t index)
{
    uint32_t count = 0;
    const struct device_kernel *kernels = program ? program_kernels(program->program, &count) : NULL;
    return index < count ? kernels[index].signature.name : NULL;
}

bool aclc_mali_get_parameter(struct aclc_mali *mali, const struct aclc_mali_program *program, const char *kernel,
                             uint32_t position, struct aclc_mali_parameter *parameter)
{
    static const enum aclc_mali_argument_kind kinds[ARGUMENT_KIND_COUNT] = {
        [ARGUMENT_VALUE] = ACLC_MALI_VALUE,     [ARGUMENT_GLOBAL] = ACLC_MALI_BUFFER,
        [ARGUMENT_CONSTANT] = ACLC_MALI_BUFFER, [ARGUMENT_LOCAL] = ACLC_MALI_LOCAL,
        [ARGUMENT_IMAGE] = ACLC_MALI_IMAGE,     [ARGUMENT_SAMPLER] = ACLC_MALI_SAMPLER,
    };
    const struct signature *signature = find_kernel(mali, program, kernel, &(uint32_t){0});
    if (!signature)
        return false;
    if (position >= signature->argument_count)
        return device_fail(&mali->error, DEVICE_BAD_ARGUMENT, "%s has only %u parameters", kernel,
                           signature->argument_count);
    const struct argument *argument = &signature->arguments[position];
    *parameter =
        (struct aclc_mali_parameter){argument->name, argument->type_name, kinds[argument->kind], argument->size};
    return true;
}

static bool convert_image(const struct aclc_mali_image *given, struct image *image)
{
    *image = (struct image){.format = {given->channel_order, given->channel_type}, .width = given->width};
    if (!image_shape_of_opencl_type(given->type, &image->shape) || !image_format_is_known(image->format))
        return false;
    image->height = image_dimensions(image->shape) > 1 ? given->height : 1;
    image->depth = image->shape == IMAGE_3D ? given->depth : 1;
    image->layers = image_is_array(image->shape) ? given->layers : 1;
    return true;
}

size_t aclc_mali_row_pitch(const struct aclc_mali *mali, const struct aclc_mali_image *image)
{
    struct image converted;
    if (!aclc_mali_gpu(mali) || !image || !convert_image(image, &converted))
        return 0;
    return align_up((uint64_t)image_texel_size(converted.format) * converted.width,
                    device_info(mali->device)->image_pitch_alignment);
}

// What one argument stands for during a launch.
struct binding {
    const struct aclc_mali_argument *given;
    struct image image;        // all zero for a buffer
    struct place host, device; // `device` is all zero unless this argument has a copy of its own there
    struct device_image *own_image;
    uint64_t extent[3];
    bool is_written;
};

struct launch_call {
    struct aclc_mali *mali;
    struct launch_argument *arguments;
    struct binding *bindings;
    bool has_failed;
};

static void note_outcome(void *context, const struct outcome *outcome)
{
    struct launch_call *call = context;
    struct aclc_mali *mali = call->mali;
    call->has_failed |= outcome->status != DEVICE_OK;
    strncat(mali->error.text, outcome->error, sizeof mali->error.text - 1 - strlen(mali->error.text));
    if (outcome->printed_size && !(mali->output = strndup(outcome->printed, outcome->printed_size)))
        call->has_failed = !device_fail(&mali->error, DEVICE_OUT_OF_HOST_MEMORY, "out of memory");
}

static bool run(struct launch_call *call, struct device_command *command)
{
    struct device_queue *queue = call->mali->queue;
    if (command)
        queue_wait(queue, queue_push(queue, command, &(struct completion){note_outcome, call, false}));
    return command && !call->has_failed;
}

static bool refuse(struct launch_call *call, uint32_t position, const char *reason)
{
    return device_fail(&call->mali->error, DEVICE_BAD_ARGUMENT, "argument %u %s", position + 1, reason);
}

static bool measure_image(struct launch_call *call, uint32_t position)
{
    struct binding *binding = &call->bindings[position];
    const struct aclc_mali_argument *given = binding->given;
    const struct image *image = &binding->image;
    if (!convert_image(&given->image, &binding->image))
        return refuse(call, position, "is an image of an unsupported type or format");
    binding->extent[0] = (uint64_t)image_texel_size(image->format) * image->width;
    binding->extent[1] = image->height;
    binding->extent[2] = (uint64_t)image->depth * image->layers;
    uint64_t rows = binding->extent[1] * binding->extent[2], room = rows ? given->size / rows : 0;
    binding->host.row_pitch = given->kind == ACLC_MALI_PITCHED_IMAGE ? room : binding->extent[0];
    return (given->data && image->width && room >= binding->extent[0]) ||
           refuse(call, position, "does not hold its image's texels");
}

static bool read_argument(struct launch_call *call, uint32_t position, const struct aclc_mali_argument *given)
{
    static const enum argument_kind kinds[] = {
        [ACLC_MALI_VALUE] = ARGUMENT_VALUE,     [ACLC_MALI_BUFFER] = ARGUMENT_GLOBAL,
        [ACLC_MALI_LOCAL] = ARGUMENT_LOCAL,     [ACLC_MALI_IMAGE] = ARGUMENT_IMAGE,
        [ACLC_MALI_SAMPLER] = ARGUMENT_SAMPLER, [ACLC_MALI_PITCHED_IMAGE] = ARGUMENT_IMAGE,
    };
    if ((size_t)given->kind >= COUNT_OF(kinds))
        return refuse(call, position, "is of no known kind");
    if (given->kind == ACLC_MALI_VALUE && !given->data)
        return refuse(call, position, "has no data");
    enum argument_kind kind = kinds[given->kind];
    bool has_memory = kind == ARGUMENT_GLOBAL || kind == ARGUMENT_IMAGE;
    call->arguments[position] =
        (struct launch_argument){.kind = kind,
                                 .size = kind == ARGUMENT_LOCAL ? MAX(given->size, 1) : given->size,
                                 .value = given->data,
                                 .sampler = given->sampler};
    call->bindings[position] = (struct binding){.given = given,
                                                .host.host = has_memory ? given->data : NULL,
                                                .extent = {given->size, 1, 1},
                                                .is_written = !given->is_read_only};
    return kind != ARGUMENT_IMAGE || measure_image(call, position);
}

// Arguments that start at the same byte are one, which the first of them describes.
static bool find_first_user(struct launch_call *call, uint32_t position, uint32_t *first)
{
    const struct binding *binding = &call->bindings[position];
    for (*first = 0; call->bindings[*first].host.host != binding->host.host;)
        ++*first;
    struct binding *shared = &call->bindings[*first];
    shared->is_written |= binding->is_written;
    shared->extent[0] = MAX(shared->extent[0], binding->extent[0]);
    return (!memcmp(&shared->image, &binding->image, sizeof shared->image) &&
            shared->host.row_pitch == binding->host.row_pitch) ||
           refuse(call, position, "shares memory with an earlier one, but not as two buffers or as one image");
}

static struct image_storage find_gpu_memory(const struct aclc_mali *mali, const struct binding *binding)
{
    for (const struct allocation *allocation = mali->allocations; allocation; allocation = allocation->next) {
        uintptr_t offset = (uintptr_t)binding->host.host - (uintptr_t)memory_address(allocation->memory);
        if (offset < allocation->memory->size)
            return (struct image_storage){allocation->memory, offset, binding->host.row_pitch, 0};
    }
    return (struct image_storage){0};
}

// Memory that the GPU can already see is used in place if its layout allows, and any other is copied.
static bool place_argument(struct launch_call *call, struct binding *binding, struct launch_argument *argument)
{
    struct aclc_mali *mali = call->mali;
    struct image_storage own = find_gpu_memory(mali, binding);
    bool is_in_place = own.memory && (binding->extent[1] * binding->extent[2] == 1 ||
                                      own.row_pitch % device_info(mali->device)->image_pitch_alignment == 0);
    if (argument->kind == ARGUMENT_IMAGE) {
        argument->image = binding->own_image =
            image_create(mali->device, &binding->image, is_in_place ? &own : NULL, &mali->error);
    } else {
        argument->memory =
            is_in_place ? own.memory : memory_create(mali->device, binding->extent[0], NULL, &mali->error);
        argument->offset = own.offset;
        argument->size = binding->extent[0];
    }
    if (is_in_place || !(argument->image || argument->memory))
        return argument->image || argument->memory;
    binding->device = (struct place){.memory = argument->memory, .image = argument->image};
    return run(call, command_copy(mali->device, &binding->device, &binding->host, binding->extent, &mali->error));
}

static bool place_arguments(struct launch_call *call, const struct aclc_mali_argument *given, uint32_t count)
{
    uint32_t first;
    for (uint32_t i = 0; i < count; i++)
        if (!read_argument(call, i, &given[i]) || (call->bindings[i].host.host && !find_first_user(call, i, &first)))
            return false;
    for (uint32_t i = 0; i < count; i++) {
        if (!call->bindings[i].host.host || !find_first_user(call, i, &first))
            continue;
        if (first < i)
            call->arguments[i] = call->arguments[first];
        else if (!place_argument(call, &call->bindings[i], &call->arguments[i]))
            return false;
    }
    return true;
}

static bool finish_arguments(struct launch_call *call, uint32_t count, bool has_run)
{
    struct aclc_mali *mali = call->mali;
    for (uint32_t i = 0; i < count; i++) {
        const struct binding *binding = &call->bindings[i];
        if (has_run && binding->is_written && (binding->device.memory || binding->device.image))
            has_run =
                run(call, command_copy(mali->device, &binding->host, &binding->device, binding->extent, &mali->error));
        memory_release(binding->device.memory);
        image_release(binding->own_image);
    }
    return has_run;
}

bool aclc_mali_launch(struct aclc_mali *mali, struct aclc_mali_program *program, const char *kernel,
                      const struct aclc_mali_range *range, const struct aclc_mali_argument *arguments,
                      uint32_t argument_count)
{
    struct launch launch = {.argument_count = argument_count};
    if (!find_kernel(mali, program, kernel, &launch.kernel))
        return false;
    if (!range || (argument_count && !arguments))
        return device_fail(&mali->error, DEVICE_BAD_ARGUMENT, "the range or the arguments are null");
    launch.dimensions = range->dimensions;
    memcpy(launch.global_size, range->global_size, sizeof launch.global_size);
    memcpy(launch.local_size, range->local_size, sizeof launch.local_size);
    memcpy(launch.global_offset, range->global_offset, sizeof launch.global_offset);

    struct launch_call call = {.mali = mali};
    launch.arguments = call.arguments =
        allocate_or_fail((argument_count + 1ull) * sizeof *call.arguments, &mali->error);
    call.bindings = allocate_or_fail((argument_count + 1ull) * sizeof *call.bindings, &mali->error);
    bool has_run = call.arguments && call.bindings &&
                   finish_arguments(&call, argument_count,
                                    place_arguments(&call, arguments, argument_count) &&
                                        run(&call, command_launch(program->program, &launch, &mali->error)));
    free(call.arguments);
    free(call.bindings);
    return has_run;
}
