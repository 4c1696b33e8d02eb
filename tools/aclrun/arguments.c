// Turns each ARG of the command line into a launch's argument. A path may hold colons, so sizes are read from the end.
#include "aclrun.h"

#include "support/files.h"
#include "support/numbers.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DIMENSIONS = 8 };

struct keyword {
    const char *word;
    uint32_t value;
};

static const struct keyword image_types[] = {
    {"image1d", IMAGE_TYPE_1D},
    {"image1d_array", IMAGE_TYPE_1D_ARRAY},
    {"image1d_buffer", IMAGE_TYPE_1D_BUFFER},
    {"image2d", IMAGE_TYPE_2D},
    {"image2d_array", IMAGE_TYPE_2D_ARRAY},
    {"image3d", IMAGE_TYPE_3D},
    {0},
};
static const struct keyword channel_orders[] = {
    {"r", ORDER_R}, {"rg", ORDER_RG}, {"rgba", ORDER_RGBA}, {"bgra", ORDER_BGRA}, {0}};
static const struct keyword channel_types[] = {
    {"snorm_int8", CHANNEL_SNORM_INT8},
    {"snorm_int16", CHANNEL_SNORM_INT16},
    {"unorm_int8", CHANNEL_UNORM_INT8},
    {"unorm_int16", CHANNEL_UNORM_INT16},
    {"signed_int8", CHANNEL_SIGNED_INT8},
    {"signed_int16", CHANNEL_SIGNED_INT16},
    {"signed_int32", CHANNEL_SIGNED_INT32},
    {"unsigned_int8", CHANNEL_UNSIGNED_INT8},
    {"unsigned_int16", CHANNEL_UNSIGNED_INT16},
    {"unsigned_int32", CHANNEL_UNSIGNED_INT32},
    {"half_float", CHANNEL_HALF_FLOAT},
    {"float", CHANNEL_FLOAT},
    {0},
};
static const struct keyword sampler_modes[] = {
    {"normalized", SAMPLER_NORMALIZED}, {"none", SAMPLER_ADDRESS_NONE}, {"clamp_to_edge", SAMPLER_CLAMP_TO_EDGE},
    {"clamp", SAMPLER_CLAMP},           {"repeat", SAMPLER_REPEAT},     {"mirrored_repeat", SAMPLER_MIRRORED_REPEAT},
    {"nearest", SAMPLER_NEAREST},       {"linear", SAMPLER_LINEAR},     {0},
};

struct parser {
    struct command *command;
    uint32_t position;
    const char *text; // the whole ARG
    char *rest;       // a copy that is cut up as it is read; null once it is used up
    struct launch_argument *argument;
};

static bool refuse(const struct parser *parser, const char *reason)
{
    return report_error(parser->command->diagnostics, "argument %u, '%s': %s", parser->position + 1, parser->text,
                        reason);
}

static const char *next_field(struct parser *parser, const char *separator)
{
    const char *field = strsep(&parser->rest, separator);
    return field ? field : "";
}

static const char *all_the_rest(struct parser *parser)
{
    return next_field(parser, "");
}

static bool find_keyword(const struct parser *parser, const struct keyword *keywords, const char *word, uint32_t *value)
{
    struct bytes reason = {.arena = parser->command->arena};
    bytes_printf(&reason, "'%s' is not one of", word);
    for (const struct keyword *keyword = keywords; keyword->word; keyword++) {
        *value = keyword->value;
        if (!strcmp(keyword->word, word))
            return true;
        bytes_printf(&reason, "%s %s", keyword == keywords ? "" : ",", keyword->word);
    }
    return refuse(parser, bytes_text(&reason));
}

static const struct scalar_type *find_type(const struct parser *parser, const char *name)
{
    const struct scalar_type *type = scalar_type_named(name, strlen(name));
    if (!type)
        refuse(parser, arena_printf(parser->command->arena, "'%s' is not a scalar type", name));
    return type;
}

// The type of the scalars in "float", "uint4" or "short2*"; null for anything else.
static const struct scalar_type *lane_type(const char *name, const char **suffix)
{
    *suffix = name + strcspn(name, "0123456789*");
    return scalar_type_named(name, (size_t)(*suffix - name));
}

static bool parse_values(struct parser *parser, const struct scalar_type *type, struct bytes *data)
{
    do {
        const char *value = next_field(parser, ",");
        if (!parse_scalar(type, value, bytes_extend(data, type->size)))
            return refuse(parser, arena_printf(data->arena, "'%s' is not a value of type %s", value, type->name));
    } while (parser->rest);
    return true;
}

// Saturates, so that a size too large for any buffer cannot wrap round to a small one.
static uint64_t product(uint64_t factor, const uint32_t *numbers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        factor = MIN(factor * numbers[i], (uint64_t)LARGEST_FILE + 1);
    return factor;
}

static uint64_t image_size(const struct image *image)
{
    return product(texel_size(image), (uint32_t[]){image->width, image->height, image->depth, image->layers}, 4);
}

static struct storage *new_storage(const struct parser *parser, const char *path)
{
    struct command *command = parser->command;
    struct storage *storage = arena_new(command->arena, struct storage);
    *storage = (struct storage){.path = path, .name = path, .npy_header.arena = command->arena};
    if (path)
        storage->format = format_of_path(path);
    else
        storage->buffer.is_output = true;
    return storage;
}

static struct storage *find_storage(const struct command *command, const char *path)
{
    vector_for_each (storage, &command->storages)
        if ((*storage)->path && (!strcmp((*storage)->path, path) || is_same_file((*storage)->path, path)))
            return *storage;
    return NULL;
}

static bool add_storage(const struct parser *parser, struct storage *storage)
{
    if (!storage->buffer.size)
        return refuse(parser, "a buffer cannot be empty; pass null instead");
    if (storage->buffer.size > LARGEST_FILE)
        return refuse(parser, "a buffer must be smaller than 4 GiB");
    if (!storage->buffer.data)
        storage->buffer.data = arena_allocate(parser->command->arena, storage->buffer.size);
    vector_push(parser->command->arena, &parser->command->storages, storage);
    parser->argument->buffer = &storage->buffer;
    return true;
}

static bool parse_input(struct parser *parser, bool is_output)
{
    const char *path = all_the_rest(parser);
    struct storage *storage = find_storage(parser->command, path);
    if (!storage) {
        storage = new_storage(parser, path);
        if (!read_storage(parser->command, storage) || !add_storage(parser, storage))
            return false;
    }
    storage->buffer.is_output |= is_output;
    parser->argument->buffer = &storage->buffer;
    return true;
}

static bool parse_array_size(const struct parser *parser, const char *text, struct storage *storage)
{
    uint32_t shape[MOST_DIMENSIONS], dimensions = parse_numbers(text, 'x', shape, MOST_DIMENSIONS);
    if (!dimensions)
        return refuse(parser, "its size is not a number below 2^32");
    storage->buffer.size = product(storage->type ? storage->type->size : 1, shape, dimensions);
    if (storage->format == FORMAT_NPY)
        make_npy_header(storage, shape, dimensions);
    return true;
}

static bool parse_picture_size(const struct parser *parser, const char *text, struct storage *storage)
{
    uint32_t size[2];
    if (parse_numbers(text, 'x', size, 2) != 2)
        return refuse(parser, "a PNG's size is WIDTHxHEIGHT");
    storage->picture = png_shape(size[0], size[1]);
    storage->buffer.size = image_size(&storage->picture);
    return true;
}

static struct storage *parse_sized_output(struct parser *parser)
{
    char *path = parser->rest, *size = path ? strrchr(path, ':') : NULL;
    if (!size) {
        refuse(parser, "an output needs a size, as in out:PATH:BYTES or out:PATH:float:COUNT");
        return NULL;
    }
    *size++ = 0;
    char *colon = strrchr(path, ':');
    const struct scalar_type *type = colon ? scalar_type_named(colon + 1, strlen(colon + 1)) : NULL;
    if (type)
        *colon = 0;
    struct storage *storage = new_storage(parser, path);
    storage->type = type;
    return (storage->format == FORMAT_PNG ? parse_picture_size : parse_array_size)(parser, size, storage) ? storage
                                                                                                          : NULL;
}

static const struct scalar_type *channel_scalar(enum channel_type type)
{
    bool is_signed = type <= CHANNEL_SNORM_INT16 || (type >= CHANNEL_SIGNED_INT8 && type <= CHANNEL_SIGNED_INT32);
    return scalar_type_of(type >= CHANNEL_HALF_FLOAT ? SCALAR_FLOAT
                          : is_signed                ? SCALAR_SIGNED
                                                     : SCALAR_UNSIGNED,
                          channel_size(type));
}

static struct storage *parse_image_output(struct parser *parser)
{
    const struct image *image = &parser->argument->image;
    struct storage *storage = new_storage(parser, all_the_rest(parser));
    uint32_t planes = image->depth * image->layers;
    uint32_t shape[] = {planes, image->height, image->width, channel_count(image->order)};
    storage->type = channel_scalar(image->channel_type);
    storage->buffer.size = image_size(image);
    storage->picture = png_shape(image->width, image->height * planes);
    if (storage->format == FORMAT_NPY)
        make_npy_header(storage, shape + (planes == 1), 4 - (planes == 1));
    if (storage->format == FORMAT_PNG && image_size(&storage->picture) != storage->buffer.size) {
        refuse(parser, "a PNG holds four 8-bit channels");
        return NULL;
    }
    return storage;
}

static bool parse_output(struct parser *parser)
{
    struct storage *storage = (parser->argument->image.type ? parse_image_output : parse_sized_output)(parser);
    if (!storage)
        return false;
    storage->buffer.is_output = true;
    struct storage *earlier = find_storage(parser->command, storage->path);
    if (!earlier)
        return add_storage(parser, storage);
    if (!earlier->buffer.is_output || earlier->buffer.size != storage->buffer.size)
        return refuse(parser, "an earlier argument names the same file; use inout: to share its buffer");
    parser->argument->buffer = &earlier->buffer;
    return true;
}

static bool parse_inline_buffer(struct parser *parser, bool has_values)
{
    struct storage *storage = new_storage(parser, NULL);
    struct bytes data = {.arena = parser->command->arena};
    storage->type = find_type(parser, next_field(parser, ":"));
    if (!storage->type)
        return false;
    if (!has_values)
        return parse_array_size(parser, all_the_rest(parser), storage) && add_storage(parser, storage);
    if (!parse_values(parser, storage->type, &data))
        return false;
    storage->buffer.data = data.data;
    storage->buffer.size = data.size;
    return add_storage(parser, storage);
}

static bool parse_buffer(struct parser *parser, const char *kind)
{
    if (!strcmp(kind, "in") || !strcmp(kind, "inout"))
        return parse_input(parser, kind[2] != 0);
    if (!strcmp(kind, "out"))
        return parse_output(parser);
    if (!strcmp(kind, "values") || !strcmp(kind, "zeros"))
        return parse_inline_buffer(parser, kind[0] == 'v');
    return refuse(parser, "this is no kind of argument; see aclrun --help");
}

static bool parse_extent(struct parser *parser, struct image *image)
{
    uint32_t *extents[3] = {&image->width}, count = 1, numbers[3];
    image->height = image->depth = image->layers = 1;
    if (image->type == IMAGE_TYPE_2D || image->type == IMAGE_TYPE_2D_ARRAY || image->type == IMAGE_TYPE_3D)
        extents[count++] = &image->height;
    if (image->type == IMAGE_TYPE_3D)
        extents[count++] = &image->depth;
    if (image->type == IMAGE_TYPE_1D_ARRAY || image->type == IMAGE_TYPE_2D_ARRAY)
        extents[count++] = &image->layers;
    if (parse_numbers(next_field(parser, ":"), 'x', numbers, count) != count)
        return refuse(parser, arena_printf(parser->command->arena, "this image's size looks like %.*s",
                                           (int)count * 2 - 1, "8x4x2"));
    for (uint32_t i = 0; i < count; i++)
        *extents[i] = numbers[i];
    return true;
}

static bool parse_image(struct parser *parser, const char *kind)
{
    struct image *image = &parser->argument->image;
    uint32_t type, order, channel_type;
    if (!find_keyword(parser, image_types, kind, &type) ||
        !find_keyword(parser, channel_orders, next_field(parser, ":"), &order) ||
        !find_keyword(parser, channel_types, next_field(parser, ":"), &channel_type))
        return false;
    *image = (struct image){.type = type, .order = order, .channel_type = channel_type};
    if (order == ORDER_BGRA && channel_type != CHANNEL_UNORM_INT8)
        return refuse(parser, "bgra needs unorm_int8");
    if (!parse_extent(parser, image) || !parse_buffer(parser, next_field(parser, ":")))
        return false;
    struct storage *storage = storage_of(parser->argument->buffer);
    if (!storage->type)
        storage->type = channel_scalar(image->channel_type);
    return storage->buffer.size == image_size(image) ||
           refuse(parser, arena_printf(parser->command->arena, "the image takes %ju bytes, but its data has %zu",
                                       (uintmax_t)image_size(image), storage->buffer.size));
}

static bool parse_sampler(struct parser *parser)
{
    uint32_t *mask = &parser->argument->sampler, mode;
    while (parser->rest) {
        if (!find_keyword(parser, sampler_modes, next_field(parser, ","), &mode))
            return false;
        uint32_t rivals = mode & SAMPLER_ADDRESS_MASK ? SAMPLER_ADDRESS_MASK : SAMPLER_NEAREST | SAMPLER_LINEAR;
        if (mode > SAMPLER_NORMALIZED && *mask & rivals)
            return refuse(parser, "a sampler has one addressing mode and one filter");
        *mask |= mode;
    }
    if (!(*mask & SAMPLER_LINEAR))
        *mask |= SAMPLER_NEAREST;
    return (*mask & SAMPLER_ADDRESS_MASK) < SAMPLER_REPEAT || *mask & SAMPLER_NORMALIZED ||
           refuse(parser, "repeating needs normalized coordinates");
}

static bool parse_value(struct parser *parser, const struct scalar_type *type, const char *lanes)
{
    struct bytes data = {.arena = parser->command->arena};
    if (!type && (!parse_hex(all_the_rest(parser), &data) || !data.size))
        return refuse(parser, "expected pairs of hexadecimal digits");
    if (type && !parse_values(parser, type, &data))
        return false;
    size_t count = *lanes ? strtoul(lanes, NULL, 10) : 1;
    if (type && data.size != count * type->size)
        return refuse(parser, arena_printf(data.arena, "expected %zu value%s", count, count == 1 ? "" : "s"));
    if (type && count == 3)
        bytes_extend(&data, type->size);
    parser->argument->value = data.data;
    parser->argument->size = data.size;
    return true;
}

static bool parse_local(struct parser *parser)
{
    uint32_t size = 0;
    if (!parse_numbers(all_the_rest(parser), 0, &size, 1) || !size)
        return refuse(parser, "expected a number of bytes, at least 1");
    parser->argument->size = size;
    return true;
}

static bool parse_argument(struct parser *parser)
{
    enum parameter_kind *kind = &parser->argument->kind;
    const char *word = next_field(parser, ":"), *lanes;
    const struct scalar_type *type = lane_type(word, &lanes);
    if (type || !strcmp(word, "hex"))
        *kind = PARAMETER_VALUE;
    else if (!strcmp(word, "local"))
        *kind = PARAMETER_LOCAL;
    else if (!strcmp(word, "sampler"))
        *kind = PARAMETER_SAMPLER;
    else
        *kind = strncmp(word, "image", 5) ? PARAMETER_BUFFER : PARAMETER_IMAGE;
    switch (*kind) {
    case PARAMETER_VALUE: return parse_value(parser, type, lanes);
    case PARAMETER_LOCAL: return parse_local(parser);
    case PARAMETER_SAMPLER: return parse_sampler(parser);
    case PARAMETER_IMAGE: return parse_image(parser, word);
    default: return !strcmp(parser->text, "null") || parse_buffer(parser, word);
    }
}

bool load_arguments(struct command *command)
{
    vector_for_each (step, &command->steps) {
        struct launch *launch = &step->launch;
        launch->argument_count = step->argument_texts.count;
        launch->arguments = arena_array(command->arena, struct launch_argument, launch->argument_count);
        for (uint32_t i = 0; i < launch->argument_count; i++) {
            const char *text = step->argument_texts.items[i];
            struct parser parser = {command, i, text, arena_printf(command->arena, "%s", text), &launch->arguments[i]};
            if (!parse_argument(&parser))
                return false;
        }
    }
    vector_for_each (storage, &command->storages)
        if ((*storage)->path && (*storage)->buffer.is_output && is_same_file((*storage)->path, command->path))
            return report_error(command->diagnostics, "the output '%s' would overwrite the program", (*storage)->path);
    return true;
}

void fit_arguments(struct arena *arena, struct launch *launch, const struct kernel_interface *kernel)
{
    for (uint32_t i = 0; i < MIN(launch->argument_count, kernel->parameter_count); i++) {
        struct launch_argument *argument = &launch->arguments[i];
        const struct parameter *parameter = &kernel->parameters[i];
        if (!argument->buffer)
            continue;
        struct storage *storage = storage_of(argument->buffer);
        if (storage->format == FORMAT_PNG && argument->kind == PARAMETER_BUFFER && parameter->kind == PARAMETER_IMAGE) {
            argument->kind = PARAMETER_IMAGE;
            argument->image = storage->picture;
        }
        if (!storage->type && storage->format == FORMAT_PNG)
            storage->type = scalar_type_of(SCALAR_UNSIGNED, 1);
        else if (!storage->type && parameter->type_name)
            storage->type = lane_type(parameter->type_name, &(const char *){NULL});
        if (!storage->name)
            storage->name = parameter->name ? parameter->name : arena_printf(arena, "argument %u", i + 1);
    }
}
