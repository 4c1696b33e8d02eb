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
    {"image1d", IMAGE_1D},
    {"image1d_array", IMAGE_1D_ARRAY},
    {"image1d_buffer", IMAGE_1D_BUFFER},
    {"image2d", IMAGE_2D},
    {"image2d_array", IMAGE_2D_ARRAY},
    {"image3d", IMAGE_3D},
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
    const struct step *step;
    struct step_argument *argument;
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
    return product(image_texel_size(image->format),
                   (uint32_t[]){image->width, image->height, image->depth, image->layers}, 4);
}

static struct storage *new_storage(const struct parser *parser, const char *path)
{
    struct command *command = parser->command;
    struct storage *storage = arena_new(command->arena, struct storage);
    *storage = (struct storage){.path = path, .name = path, .npy_header.arena = command->arena, .step = parser->step};
    if (path)
        storage->format = format_of_path(path);
    else
        storage->is_output = true;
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
    if (storage->format == FORMAT_NPZ)
        return refuse(parser, "an .npz is an archive of several arrays: use an .npy, as from numpy.save()");
    if (!storage->size)
        return refuse(parser, "a buffer cannot be empty; pass null instead");
    if (storage->size > LARGEST_FILE)
        return refuse(parser, "a buffer must be smaller than 4 GiB");
    if (!storage->data)
        storage->data = arena_allocate(parser->command->arena, storage->size);
    vector_push(parser->command->arena, &parser->command->storages, storage);
    parser->argument->storage = storage;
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
    if (storage->step == parser->step && !storage->is_read && is_same_file(path, path))
        return refuse(parser, "an earlier out: would zero this file before it is read; use inout: for both");
    storage->is_output |= is_output;
    parser->argument->storage = storage;
    return true;
}

static bool parse_array_size(const struct parser *parser, const char *text, struct storage *storage)
{
    uint32_t shape[MOST_DIMENSIONS], dimensions = parse_numbers(text, 'x', shape, MOST_DIMENSIONS);
    if (!dimensions)
        return refuse(parser, "its size is not a number below 2^32");
    storage->size = product(storage->type ? storage->type->size : 1, shape, dimensions);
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
    storage->size = image_size(&storage->picture);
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

static struct storage *parse_image_output(struct parser *parser)
{
    const struct image *image = &parser->argument->image;
    struct storage *storage = new_storage(parser, all_the_rest(parser));
    uint32_t planes = image->depth * image->layers;
    uint32_t shape[] = {planes, image->height, image->width, image_channel_count(image->format.order)};
    storage->type = channel_scalar(image->format.type);
    storage->size = image_size(image);
    storage->picture = png_shape(image->width, image->height * planes);
    if (storage->format == FORMAT_NPY)
        make_npy_header(storage, shape + (planes == 1), 4 - (planes == 1));
    if (storage->format == FORMAT_PNG && image_size(&storage->picture) != storage->size) {
        refuse(parser, "a PNG holds four 8-bit channels");
        return NULL;
    }
    return storage;
}

static bool parse_output(struct parser *parser)
{
    struct storage *storage =
        (parser->argument->passed.kind == ARGUMENT_IMAGE ? parse_image_output : parse_sized_output)(parser);
    if (!storage)
        return false;
    storage->is_output = true;
    struct storage *earlier = find_storage(parser->command, storage->path);
    if (!earlier)
        return add_storage(parser, storage);
    if (!earlier->is_output || earlier->size != storage->size)
        return refuse(parser, "an earlier argument names the same file; use inout: to share its buffer");
    parser->argument->storage = earlier;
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
    storage->must_match = true;
    storage->data = data.data;
    storage->size = data.size;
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
    if (image_dimensions(image->shape) > 1)
        extents[count++] = &image->height;
    if (image->shape == IMAGE_3D)
        extents[count++] = &image->depth;
    if (image_is_array(image->shape))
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
    *image = (struct image){.shape = type, .format = {order, channel_type}};
    if (!image_format_is_known(image->format))
        return refuse(parser, "bgra needs unorm_int8");
    if (!parse_extent(parser, image) || !parse_buffer(parser, next_field(parser, ":")))
        return false;
    struct storage *storage = parser->argument->storage;
    if (!storage->type)
        storage->type = channel_scalar(image->format.type);
    return storage->size == image_size(image) ||
           refuse(parser, arena_printf(parser->command->arena, "the image takes %ju bytes, but its data has %zu",
                                       (uintmax_t)image_size(image), storage->size));
}

static bool parse_sampler(struct parser *parser)
{
    uint32_t *mask = &parser->argument->passed.sampler, mode;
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
    parser->argument->type = type;
    parser->argument->passed.value = data.data;
    parser->argument->passed.size = data.size;
    return true;
}

static bool parse_local(struct parser *parser)
{
    uint32_t size = 0;
    if (!parse_numbers(all_the_rest(parser), 0, &size, 1) || !size)
        return refuse(parser, "expected a number of bytes, at least 1");
    parser->argument->passed.size = size;
    return true;
}

static bool parse_argument(struct parser *parser)
{
    enum argument_kind *kind = &parser->argument->passed.kind;
    const char *word = next_field(parser, ":"), *lanes;
    const struct scalar_type *type = lane_type(word, &lanes);
    if (type || !strcmp(word, "hex"))
        *kind = ARGUMENT_VALUE;
    else if (!strcmp(word, "local"))
        *kind = ARGUMENT_LOCAL;
    else if (!strcmp(word, "sampler"))
        *kind = ARGUMENT_SAMPLER;
    else
        *kind = strncmp(word, "image", 5) ? ARGUMENT_GLOBAL : ARGUMENT_IMAGE;
    switch (*kind) {
    case ARGUMENT_VALUE: return parse_value(parser, type, lanes);
    case ARGUMENT_LOCAL: return parse_local(parser);
    case ARGUMENT_SAMPLER: return parse_sampler(parser);
    case ARGUMENT_IMAGE: return parse_image(parser, word);
    default: return !strcmp(parser->text, "null") || parse_buffer(parser, word);
    }
}

bool load_arguments(struct command *command)
{
    vector_for_each (step, &command->steps) {
        struct launch *launch = &step->launch;
        launch->argument_count = step->argument_texts.count;
        step->arguments = arena_array(command->arena, struct step_argument, launch->argument_count);
        for (uint32_t i = 0; i < launch->argument_count; i++) {
            const char *text = step->argument_texts.items[i];
            struct parser parser = {
                command, i, text, arena_printf(command->arena, "%s", text), step, &step->arguments[i]};
            if (!parse_argument(&parser))
                return false;
        }
    }
    vector_for_each (storage, &command->storages)
        if ((*storage)->path && (*storage)->is_output && is_same_file((*storage)->path, command->path))
            return report_error(command->diagnostics, "the output '%s' would overwrite the program", (*storage)->path);
    return true;
}
