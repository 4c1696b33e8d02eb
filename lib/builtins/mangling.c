#include "builtins/mangling.h"

#include "builtins/text.h"
#include "support/numbers.h"

#include <stdlib.h>

static const struct {
    const char *code;
    enum type_kind kind;
    unsigned bits;
} scalars[] = {
    {"c", TYPE_SIGNED, 8},    {"a", TYPE_SIGNED, 8},  {"h", TYPE_UNSIGNED, 8},  {"s", TYPE_SIGNED, 16},
    {"t", TYPE_UNSIGNED, 16}, {"i", TYPE_SIGNED, 32}, {"j", TYPE_UNSIGNED, 32}, {"l", TYPE_SIGNED, 64},
    {"m", TYPE_UNSIGNED, 64}, {"Dh", TYPE_FLOAT, 16}, {"f", TYPE_FLOAT, 32},    {"d", TYPE_FLOAT, 64},
    {"b", TYPE_UNSIGNED, 1},  {"v", TYPE_OTHER, 0},
};

static const struct {
    const char *name;
    enum image_shape shape;
} images[] = {
    {"ocl_image1d_array_", IMAGE_1D_ARRAY},
    {"ocl_image1d_buffer_", IMAGE_1D_BUFFER},
    {"ocl_image1d_", IMAGE_1D},
    {"ocl_image2d_array_", IMAGE_2D_ARRAY},
    {"ocl_image2d_", IMAGE_2D},
    {"ocl_image3d_", IMAGE_3D},
};

enum { MOST_COMPOUND_TYPES = 24 };

struct reader {
    const char *next;
    unsigned depth;
    // Each type but a scalar is spelt once, and is then S_, S0_, S1_ and so on.
    struct source_type seen[2 * MOST_COMPOUND_TYPES];
    unsigned seen_count;
};

static bool accept(struct reader *reader, const char *text)
{
    const char *rest = after_prefix(reader->next, text);
    if (rest)
        reader->next = rest;
    return rest;
}

static unsigned read_number(struct reader *reader)
{
    char *end = NULL;
    unsigned number = (unsigned)strtoul(reader->next, &end, 10);
    reader->next = end;
    return number;
}

// Returns the name's length, or zero if there is none.
static size_t read_name(struct reader *reader, const char **name)
{
    size_t length = read_number(reader);
    *name = reader->next;
    if (strnlen(*name, length) < length)
        return 0;
    reader->next += length;
    return length;
}

static bool read_named_type(struct reader *reader, struct source_type *type)
{
    const char *name = NULL;
    size_t length = read_name(reader, &name);
    *type = (struct source_type){.kind = after_prefix(name, "ocl_sampler") ? TYPE_SAMPLER : TYPE_OTHER};
    for (size_t i = 0; i < COUNT_OF(images); i++)
        if (after_prefix(name, images[i].name) && length == strlen(images[i].name) + strlen("ro"))
            *type = (struct source_type){.kind = TYPE_IMAGE, .image_shape = images[i].shape};
    return length;
}

// Address spaces, const and volatile make one type between them. The call's operands tell the address spaces.
static bool skip_qualifiers(struct reader *reader)
{
    const char *start = reader->next;
    if (accept(reader, "U3AS") && *reader->next)
        reader->next++;
    reader->next += strspn(reader->next, "rVK");
    return reader->next != start;
}

static bool read_type(struct reader *reader, struct source_type *type);

static bool read_compound_type(struct reader *reader, struct source_type *type)
{
    if (accept(reader, "P")) {
        // Clang spells the private address space with no letters, but still counts the type that it qualifies.
        bool is_plain_private = !after_prefix(reader->next, "U3AS") && !strspn(reader->next, "rVK");
        bool is_read = read_type(reader, type) && !type->is_pointer;
        if (is_read && is_plain_private)
            reader->seen[reader->seen_count++] = *type;
        type->is_pointer = true;
        return is_read;
    }
    if (accept(reader, "Dv")) {
        unsigned lanes = read_number(reader);
        bool is_read = accept(reader, "_") && read_type(reader, type);
        type->lanes = lanes;
        return is_read && lanes <= MOST_LANES;
    }
    return skip_qualifiers(reader) || accept(reader, "U7_Atomic") ? read_type(reader, type)
                                                                  : read_named_type(reader, type);
}

static bool read_type(struct reader *reader, struct source_type *type)
{
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        if (*reader->next == *scalars[i].code && accept(reader, scalars[i].code)) {
            *type = (struct source_type){.kind = scalars[i].kind, .bits = scalars[i].bits, .lanes = 1};
            return true;
        }
    if (accept(reader, "S")) {
        unsigned index = *reader->next == '_' ? 0 : read_number(reader) + 1;
        if (index >= reader->seen_count)
            return false;
        *type = reader->seen[index];
        return accept(reader, "_");
    }
    if (reader->depth++ == MOST_COMPOUND_TYPES || !read_compound_type(reader, type))
        return false;
    reader->seen[reader->seen_count++] = *type;
    return true;
}

bool demangle(const char *symbol, struct builtin_call *call)
{
    struct reader reader = {.next = symbol};
    const char *name = NULL;
    size_t length = accept(&reader, "_Z") ? read_name(&reader, &name) : 0;
    if (!length)
        return false;
    call->name = arena_string(call->program->arena, name, length);
    call->count = 0;
    if (!strcmp(reader.next, "v"))
        return true;
    for (; *reader.next; call->count++)
        if (call->count == MOST_ARGUMENTS || !read_type(&reader, &call->types[call->count]))
            return false;
    return true;
}

static const char *scalar_code(struct source_type type)
{
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        if (type.bits && scalars[i].kind == type.kind && scalars[i].bits == type.bits)
            return scalars[i].code;
    return NULL;
}

static bool is_same_vector(struct source_type a, struct source_type b)
{
    return a.lanes > 1 && a.lanes == b.lanes && a.kind == b.kind && a.bits == b.bits;
}

// The library repeats no compound type but its first parameter's.
const char *mangle(const struct builtin_call *call)
{
    struct bytes symbol = {.arena = call->program->arena};
    bytes_printf(&symbol, "_Z%zu%s", strlen(call->name), call->name);
    for (unsigned i = 0; i < call->count; i++) {
        struct source_type type = call->types[i];
        const char *code = scalar_code(type);
        const char *pointer = type.is_pointer ? "P" : "";
        if (!code || (type.is_pointer && pointer_space(call->arguments[i]) != ADDRESS_PRIVATE))
            return NULL;
        if (i && is_same_vector(type, call->types[0]))
            bytes_printf(&symbol, "%sS_", pointer);
        else if (type.lanes > 1)
            bytes_printf(&symbol, "%sDv%u_%s", pointer, type.lanes, code);
        else
            bytes_printf(&symbol, "%s%s", pointer, code);
    }
    return bytes_text(&symbol);
}
