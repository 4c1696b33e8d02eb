// The note is a run of 32-bit words. One set of functions both writes and reads it, so the two cannot disagree.
#include "bifrost/isa/file/note.h"
#include "bifrost/isa/clause.h"
#include "support/numbers.h"

#include <string.h>

enum { MAX_BLOCK_SIZE = 1 << 24, MAX_PRINTF_SIZE = 1 << 30 };

struct stream {
    struct bytes *output; // null when reading
    struct arena *arena;
    const uint8_t *input;
    size_t remaining;
    const char *error; // once set, all reads give zero
};

static void require(struct stream *stream, bool condition, const char *error)
{
    if (!condition && !stream->error)
        stream->error = error;
}

static const uint8_t *take(struct stream *stream, size_t size)
{
    require(stream, size <= stream->remaining, "its note ends early");
    if (stream->error)
        return NULL;
    stream->remaining -= size;
    stream->input += size;
    return stream->input - size;
}

static void transfer_bytes(struct stream *stream, void *value, size_t size)
{
    if (stream->output) {
        bytes_append(stream->output, value, size);
        return;
    }
    const uint8_t *bytes = take(stream, size);
    if (bytes)
        memcpy(value, bytes, size);
}

static void transfer_word(struct stream *stream, uint32_t *word)
{
    transfer_bytes(stream, word, sizeof *word);
}

static void transfer_below(struct stream *stream, uint32_t *word, uint64_t limit, const char *error)
{
    transfer_word(stream, word);
    require(stream, *word < limit, error);
}

static void transfer_string(struct stream *stream, const char **text)
{
    uint32_t length = *text ? (uint32_t)strlen(*text) : 0;
    transfer_word(stream, &length);
    if (stream->output) {
        memcpy(bytes_extend(stream->output, align_up(length, 4)), *text ? *text : "", length);
        return;
    }
    const uint8_t *bytes = take(stream, align_up(length, 4));
    *text = bytes ? arena_string(stream->arena, (const char *)bytes, length) : "";
}

// Every item takes at least a word, which bounds what a damaged count can allocate.
static void *transfer_count(struct stream *stream, void *items, uint32_t *count, uint32_t *capacity, size_t item_size)
{
    transfer_word(stream, count);
    if (stream->output)
        return items;
    require(stream, *count <= stream->remaining / 4, "a list is longer than its note");
    *count = *capacity = stream->error ? 0 : *count;
    return *count ? arena_allocate(stream->arena, *count * item_size) : NULL;
}

// Transfers the length, and then runs the body for each item.
#define transfer_each(item, stream, vector)                                                                            \
    (vector)->items =                                                                                                  \
        transfer_count(stream, (vector)->items, &(vector)->count, &(vector)->capacity, sizeof *(vector)->items);       \
    vector_for_each (item, vector)

static bool is_argument(const struct bi_kernel *kernel, uint32_t index, enum argument_kind kind)
{
    return index < kernel->arguments.count && kernel->arguments.items[index].kind == kind;
}

// The file has its own numbers for the values of an enum: their places in `values`.
static unsigned transfer_choice(struct stream *stream, unsigned value, const uint8_t *values, size_t count,
                                const char *error)
{
    uint32_t number = 0;
    while (stream->output && values[number] != value)
        number++;
    transfer_below(stream, &number, count, error);
    return values[number < count ? number : 0];
}

static void transfer_argument(struct stream *stream, struct argument *argument)
{
    static const uint8_t kinds[] = {ARGUMENT_VALUE, ARGUMENT_GLOBAL, ARGUMENT_CONSTANT,
                                    ARGUMENT_LOCAL, ARGUMENT_IMAGE,  ARGUMENT_SAMPLER};
    static const uint8_t shapes[] = {IMAGE_1D, IMAGE_1D_ARRAY, IMAGE_1D_BUFFER, IMAGE_2D, IMAGE_2D_ARRAY, IMAGE_3D};
    static const uint8_t accesses[] = {IMAGE_READ_ONLY, IMAGE_WRITE_ONLY, IMAGE_READ_WRITE};
    transfer_string(stream, &argument->name);
    transfer_string(stream, &argument->base_type_name);
    if (!stream->output)
        argument->type_name = argument->base_type_name;
    argument->kind = transfer_choice(stream, argument->kind, kinds, COUNT_OF(kinds), "an argument is of no known kind");
    transfer_word(stream, &argument->size);
    transfer_word(stream, &argument->alignment);
    transfer_word(stream, &argument->used_size);
    argument->image_shape =
        transfer_choice(stream, argument->image_shape, shapes, COUNT_OF(shapes), "an image is of no known shape");
    argument->image_access =
        transfer_choice(stream, argument->image_access, accesses, COUNT_OF(accesses), "an image has no known access");
    require(stream, !(argument->alignment & (argument->alignment - 1)), "an alignment is not a power of two");
    require(stream, argument->kind != ARGUMENT_VALUE || argument->used_size <= argument->size,
            "a value uses more bytes than it has");
}

static bool has_valid_index(const struct bi_kernel *kernel, const struct bi_uniform *uniform)
{
    if (uniform->source == BI_UNIFORM_ARGUMENT)
        return uniform->index < kernel->arguments.count;
    if (uniform->source >= BI_UNIFORM_GLOBAL_SIZE && uniform->source <= BI_UNIFORM_FIRST_GLOBAL_ID)
        return uniform->index < 3;
    return uniform->source < BI_UNIFORM_IMAGE_WIDTH || is_argument(kernel, uniform->index, ARGUMENT_IMAGE);
}

static void transfer_uniform(struct stream *stream, const struct bi_kernel *kernel, struct bi_uniform *uniform)
{
    transfer_below(stream, &uniform->source, BI_UNIFORM_SOURCE_COUNT, "a uniform has no known source");
    transfer_word(stream, &uniform->index);
    transfer_word(stream, &uniform->from);
    transfer_word(stream, &uniform->to);
    transfer_word(stream, &uniform->size);
    require(stream, has_valid_index(kernel, uniform), "a uniform's source does not exist");
    require(stream, (uint64_t)uniform->to + uniform->size <= kernel->uniform_block_size,
            "a uniform lies outside its block");
}

static void transfer_image(struct stream *stream, const struct bi_kernel *kernel, uint32_t *argument)
{
    transfer_word(stream, argument);
    require(stream, is_argument(kernel, *argument, ARGUMENT_IMAGE), "a descriptor's argument is not an image");
}

static void transfer_descriptor_tables(struct stream *stream, struct bi_kernel *kernel)
{
    transfer_each (argument, stream, &kernel->attributes)
        transfer_image(stream, kernel, argument);
    transfer_each (argument, stream, &kernel->textures)
        transfer_image(stream, kernel, argument);
    transfer_each (sampler, stream, &kernel->samplers) {
        transfer_word(stream, &sampler->argument);
        transfer_word(stream, &sampler->mask);
        require(stream, sampler->argument == BI_NO_ARGUMENT || is_argument(kernel, sampler->argument, ARGUMENT_SAMPLER),
                "a descriptor's argument is not a sampler");
    }
    require(stream, MAX(kernel->attributes.count, kernel->textures.count) <= BI_MAX_IMAGES, "it has too many images");
    require(stream, kernel->samplers.count <= BI_MAX_SAMPLERS, "it has too many samplers");
}

static void transfer_launch_state(struct stream *stream, struct bi_kernel *kernel)
{
    const uint64_t id_registers = 0xffull << BI_LOCAL_ID_XY;
    transfer_below(stream, &kernel->flags, BI_KERNEL_ALL_FLAGS + 1, "a kernel has unknown flags");
    transfer_word(stream, &kernel->register_count);
    require(stream, kernel->register_count == 32 || kernel->register_count == 64, "a register count is not 32 or 64");
    transfer_bytes(stream, &kernel->preloads, sizeof kernel->preloads);
    require(stream, !(kernel->preloads & ~id_registers), "a register cannot be preloaded");
    transfer_word(stream, &kernel->local_size);
    transfer_word(stream, &kernel->private_size);
    transfer_bytes(stream, kernel->required_local_size, sizeof kernel->required_local_size);
    const uint32_t *required = kernel->required_local_size;
    require(stream, !required[0] == !required[1] && !required[0] == !required[2], "a required local size is zero");
    transfer_below(stream, &kernel->uniform_block_size, MAX_BLOCK_SIZE + 1, "a uniform block is too large");
    transfer_below(stream, &kernel->push_words, BI_MAX_PUSH_WORDS + 1, "a kernel pushes too many uniforms");
}

static void transfer_kernel(struct stream *stream, const struct bi_binary *binary, struct bi_kernel *kernel)
{
    transfer_string(stream, &kernel->name);
    transfer_word(stream, &kernel->code_size);
    transfer_launch_state(stream, kernel);
    transfer_each (argument, stream, &kernel->arguments)
        transfer_argument(stream, argument);
    transfer_each (uniform, stream, &kernel->uniforms)
        transfer_uniform(stream, kernel, uniform);
    transfer_descriptor_tables(stream, kernel);
    transfer_each (line, stream, &kernel->lines) {
        transfer_word(stream, &line->clause_offset);
        transfer_word(stream, &line->tuple);
        transfer_word(stream, &line->file);
        transfer_word(stream, &line->line);
        require(stream, !line->line || line->file < binary->files.count, "a source line's file does not exist");
    }
}

static void transfer_binary(struct stream *stream, struct bi_binary *binary)
{
    uint32_t version = BI_FORMAT_VERSION, product_id = binary->gpu ? binary->gpu->product_id : 0;
    transfer_word(stream, &version);
    transfer_word(stream, &product_id);
    binary->gpu = bi_gpu_with_id(product_id);
    require(stream, binary->gpu, "it is for an unknown GPU");

    transfer_below(stream, &binary->printf_buffer_size, MAX_PRINTF_SIZE + 1, "its printf buffer is too large");
    transfer_each (format, stream, &binary->printf_formats) {
        transfer_string(stream, &format->text);
        format->argument_sizes = transfer_count(stream, format->argument_sizes, &format->argument_count, &(uint32_t){0},
                                                sizeof *format->argument_sizes);
        for (uint32_t i = 0; i < format->argument_count; i++)
            transfer_word(stream, &format->argument_sizes[i]);
    }
    transfer_each (file, stream, &binary->files)
        transfer_string(stream, file);
    transfer_each (kernel, stream, &binary->kernels)
        transfer_kernel(stream, binary, kernel);
}

void bi_write_note(const struct bi_binary *binary, struct bytes *note)
{
    // Writing stores back only what was there.
    struct bi_binary copy = *binary;
    transfer_binary(&(struct stream){.output = note}, &copy);
}

const char *bi_read_note(struct arena *arena, const uint8_t *note, size_t size, struct bi_binary *binary)
{
    struct stream stream = {.arena = arena, .input = note, .remaining = size};
    *binary = (struct bi_binary){0};
    transfer_binary(&stream, binary);
    require(&stream, !stream.remaining, "its note is too long");
    return stream.error;
}
