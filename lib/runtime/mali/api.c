// <aclc/mali.h>, on the same device that aclrun uses.
#include "runtime/mali/loader.h"
#include "support/numbers.h"

#include <aclc/mali.h>
#include <string.h>

struct aclc_mali {
    struct arena arena;      // holds this struct too
    struct arena call_arena; // the log, the output, and whatever else one call needs
    struct diagnostics diagnostics;
    struct launch_result result;
    struct device *device; // null if it could not be opened
};

static void forget_last_call(struct aclc_mali *mali)
{
    arena_free(&mali->call_arena);
    mali->call_arena = (struct arena){0};
    mali->diagnostics = (struct diagnostics){.text.arena = &mali->call_arena};
    mali->result = (struct launch_result){.printed.arena = &mali->call_arena};
}

static bool begin_call(struct aclc_mali *mali)
{
    forget_last_call(mali);
    return mali->device || report_error(&mali->diagnostics, "the device is not open");
}

bool aclc_mali_open(enum aclc_mali_kind kind, struct aclc_mali **mali)
{
    struct arena arena = {0};
    struct aclc_mali *opened = *mali = arena_new(&arena, struct aclc_mali);
    opened->arena = arena;
    forget_last_call(opened);
    struct device_request request = {.arena = &opened->arena, .diagnostics = &opened->diagnostics};
    opened->device = kind == ACLC_MALI_SIMULATOR ? open_simulator_device(&request) : open_mali_device(&request);
    return opened->device;
}

void aclc_mali_close(struct aclc_mali *mali)
{
    if (!mali)
        return;
    if (mali->device)
        mali->device->close(mali->device);
    arena_free(&mali->call_arena);
    struct arena arena = mali->arena;
    arena_free(&arena);
}

const char *aclc_mali_log(const struct aclc_mali *mali)
{
    return bytes_text(&mali->diagnostics.text);
}

const char *aclc_mali_output(const struct aclc_mali *mali)
{
    return bytes_text(&mali->result.printed);
}

const char *aclc_mali_gpu(const struct aclc_mali *mali)
{
    return mali->device ? mali_device_gpu(mali->device) : NULL;
}

void *aclc_mali_allocate(struct aclc_mali *mali, size_t size)
{
    struct mali_buffer buffer;
    return begin_call(mali) && mali_allocate((struct mali_device *)mali->device, size, false, &buffer) ? buffer.data
                                                                                                       : NULL;
}

void aclc_mali_free(struct aclc_mali *mali, void *memory)
{
    if (mali->device)
        mali_free((struct mali_device *)mali->device, memory);
}

struct aclc_mali_program *aclc_mali_load(struct aclc_mali *mali, const void *binary, size_t size)
{
    struct program_source source = {.name = "the program", .data = binary, .size = size};
    return begin_call(mali) ? (struct aclc_mali_program *)mali->device->load(mali->device, &source) : NULL;
}

static bool has_known_format(const struct image *image)
{
    enum channel_type type = image->channel_type;
    if (image->order == ORDER_BGRA)
        return type == CHANNEL_UNORM_INT8;
    return (image->order == ORDER_R || image->order == ORDER_RG || image->order == ORDER_RGBA) &&
           ((type >= CHANNEL_SNORM_INT8 && type <= CHANNEL_UNORM_INT16) ||
            (type >= CHANNEL_SIGNED_INT8 && type <= CHANNEL_FLOAT));
}

// Returns null, or what is wrong.
static const char *convert_image(const struct aclc_mali_argument *argument, struct image *image)
{
    const struct aclc_mali_image *given = &argument->image;
    bool is_array = given->type == IMAGE_TYPE_1D_ARRAY || given->type == IMAGE_TYPE_2D_ARRAY;
    *image = (struct image){.type = given->type,
                            .order = given->channel_order,
                            .channel_type = given->channel_type,
                            .width = given->width,
                            .height = given->type >= IMAGE_TYPE_1D ? 1 : given->height,
                            .depth = given->type == IMAGE_TYPE_3D ? given->depth : 1,
                            .layers = is_array ? given->layers : 1};
    if (given->type < IMAGE_TYPE_2D || given->type > IMAGE_TYPE_1D_BUFFER || !has_known_format(image))
        return "is an image of an unsupported type or format";
    double size = (double)texel_size(image) * image->width * image->height * image->depth * image->layers;
    return argument->data && size > 0 && size <= (double)argument->size ? NULL : "does not hold its image's texels";
}

// Arguments that start at the same byte share a buffer.
static struct buffer *buffer_for(struct arena *arena, const struct aclc_mali_argument *argument,
                                 const struct launch *launch)
{
    struct buffer *buffer = NULL;
    for (uint32_t i = 0; i < launch->argument_count && !buffer; i++)
        if (launch->arguments[i].buffer && launch->arguments[i].buffer->data == argument->data)
            buffer = launch->arguments[i].buffer;
    buffer = buffer ? buffer : arena_new(arena, struct buffer);
    *buffer = (struct buffer){argument->data, MAX(buffer->size, argument->size),
                              buffer->is_output || !argument->is_read_only};
    return buffer;
}

static bool add_argument(struct aclc_mali *mali, const struct aclc_mali_argument *argument, struct launch *launch)
{
    static const enum parameter_kind kinds[] = {
        [ACLC_MALI_VALUE] = PARAMETER_VALUE,     [ACLC_MALI_BUFFER] = PARAMETER_BUFFER,
        [ACLC_MALI_LOCAL] = PARAMETER_LOCAL,     [ACLC_MALI_IMAGE] = PARAMETER_IMAGE,
        [ACLC_MALI_SAMPLER] = PARAMETER_SAMPLER,
    };
    struct launch_argument converted = {.value = argument->data, .size = argument->size, .sampler = argument->sampler};
    const char *error = NULL;
    if ((size_t)argument->kind >= COUNT_OF(kinds))
        error = "is of no known kind";
    else if (argument->kind == ACLC_MALI_VALUE && !argument->data)
        error = "has no data";
    else if (argument->kind == ACLC_MALI_IMAGE)
        error = convert_image(argument, &converted.image);
    if (error)
        return report_error(&mali->diagnostics, "argument %u %s", launch->argument_count + 1, error);

    converted.kind = kinds[argument->kind];
    if (argument->data && (argument->kind == ACLC_MALI_BUFFER || argument->kind == ACLC_MALI_IMAGE))
        converted.buffer = buffer_for(&mali->call_arena, argument, launch);
    launch->arguments[launch->argument_count++] = converted;
    return true;
}

static bool find_kernel(struct aclc_mali *mali, const struct device_program *program, const char *name, uint32_t *index)
{
    if (!program)
        return report_error(&mali->diagnostics, "the program was not loaded");
    for (*index = 0; *index < program->kernel_count; ++*index)
        if (!strcmp(program->kernels[*index].name, name))
            return true;
    return report_error(&mali->diagnostics, "the program has no kernel named %s", name);
}

bool aclc_mali_launch(struct aclc_mali *mali, struct aclc_mali_program *program, const char *kernel,
                      const struct aclc_mali_range *range, const struct aclc_mali_argument *arguments,
                      uint32_t argument_count)
{
    struct launch launch = {.dimensions = range->dimensions};
    if (!begin_call(mali) || !find_kernel(mali, (struct device_program *)program, kernel, &launch.kernel))
        return false;
    if (range->dimensions < 1 || range->dimensions > 3)
        return report_error(&mali->diagnostics, "a range has 1 to 3 dimensions, not %u", range->dimensions);
    for (unsigned axis = 0; axis < 3; axis++) {
        bool is_given = axis < range->dimensions;
        launch.global_size[axis] = is_given ? range->global_size[axis] : 1;
        launch.local_size[axis] = is_given ? range->local_size[axis] : range->local_size[0] != 0;
        launch.global_offset[axis] = is_given ? range->global_offset[axis] : 0;
    }
    launch.arguments = arena_array(&mali->call_arena, struct launch_argument, argument_count);
    for (uint32_t i = 0; i < argument_count; i++)
        if (!add_argument(mali, &arguments[i], &launch))
            return false;
    return launch_kernel(mali->device, (struct device_program *)program, &launch, &mali->result);
}
