// The binary as C source, which is also C++. Every name in a header is a distinct identifier, whatever the kernels
// call things: other characters become _, and a keyword or a repeat gains a final _.
#include "compile/compilation.h"
#include "support/abandon.h"
#include "support/numbers.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

// Those of C and C++ that OpenCL C leaves free, and what <stdint.h> and compilers define.
static const char reserved_words[] =
    " alignas alignof and and_eq asm bitand bitor catch char16_t char32_t char8_t class co_await co_return co_yield"
    " compl concept const_cast consteval constexpr constinit decltype delete dynamic_cast explicit export friend"
    " int16_t int32_t int64_t int8_t linux mutable namespace new noexcept not not_eq nullptr operator or or_eq "
    "protected"
    " public reinterpret_cast requires static_assert static_cast template this thread_local throw try typeid typename"
    " typeof uint16_t uint32_t uint64_t uint8_t unix using virtual wchar_t xor xor_eq ";

static const struct {
    const char *opencl, *c;
    uint32_t size;
} scalar_types[] = {
    {"char", "int8_t", 1},   {"uchar", "uint8_t", 1}, {"short", "int16_t", 2}, {"ushort", "uint16_t", 2},
    {"int", "int32_t", 4},   {"uint", "uint32_t", 4}, {"long", "int64_t", 8},  {"ulong", "uint64_t", 8},
    {"half", "uint16_t", 2}, {"float", "float", 4},   {"double", "double", 8},
};

struct header {
    struct arena *arena;
    struct bytes *out;
    const struct spirv_interface *spirv;
    const char *prefix;
    void *names; // a tsearch tree of those at file scope
};

struct field {
    const char *name, *type;
    uint32_t offset, size, element_size;
};

typedef VECTOR(struct field) field_list;

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void keep_name(void *name)
{
    (void)name;
}

// Adds the identifier to the tree `names`.
static const char *identifier(struct arena *arena, void **names, const char *text)
{
    char *name = arena_printf(arena, "%s%s", !*text || (*text >= '0' && *text <= '9') ? "_" : "", text);
    for (char *next = name; *(next += strspn(next, IDENTIFIER_CHARACTERS));)
        *next = '_';
    while (has_word(reserved_words, name) || tfind(name, names, compare_names))
        name = arena_printf(arena, "%s_", name);
    if (!tsearch(name, names, compare_names))
        abandon("out of memory");
    return name;
}

static const char *global_name(struct header *header, const char *owner, const char *suffix)
{
    const char *text = arena_printf(header->arena, "%s_%s%s%s", header->prefix, owner, *owner ? "_" : "", suffix);
    return identifier(header->arena, &header->names, text);
}

static void write_constant(struct header *header, const char *owner, const char *suffix, uint32_t value)
{
    if (value != NOT_CHOSEN)
        bytes_printf(header->out, "enum { %s = %u };\n", global_name(header, owner, suffix), value);
}

static void write_binding(struct header *header, const char *owner, const struct spirv_place *place)
{
    if (place->resource == RESOURCE_NONE || place->resource == RESOURCE_PUSH_CONSTANT)
        return;
    write_constant(header, owner, "set", place->set);
    write_constant(header, owner, "binding", place->binding);
    write_constant(header, owner, "offset", place->offset);
}

static struct field argument_field(const struct argument *argument, const struct spirv_place *place)
{
    if (argument->kind != ARGUMENT_VALUE)
        return (struct field){argument->name, "uint64_t", place->offset, 8, 8};
    for (size_t i = 0; i < COUNT_OF(scalar_types) && !argument->is_struct; i++) {
        size_t length = strcspn(argument->base_type_name, "0123456789");
        if (strlen(scalar_types[i].opencl) == length &&
            memcmp(scalar_types[i].opencl, argument->base_type_name, length) == 0)
            return (struct field){argument->name, scalar_types[i].c, place->offset, place->size, scalar_types[i].size};
    }
    return (struct field){argument->name, "uint8_t", place->offset, place->size, 1};
}

static void add_words(struct arena *arena, field_list *fields, const char *name, const char *suffix, uint32_t offset,
                      uint32_t count)
{
    if (offset != NOT_CHOSEN)
        vector_push(arena, fields, {arena_printf(arena, "%s%s", name, suffix), "uint32_t", offset, 4 * count, 4});
}

static void add_address(struct arena *arena, field_list *fields, const char *name, const struct spirv_place *place)
{
    if (place->resource == RESOURCE_PUSH_CONSTANT)
        vector_push(arena, fields, {name, "uint64_t", place->offset, 8, 8});
}

static int compare_offsets(const void *a, const void *b)
{
    const struct field *first = a, *second = b;
    return (first->offset > second->offset) - (first->offset < second->offset);
}

static field_list push_constant_fields(const struct header *header, const struct spirv_kernel *kernel)
{
    struct arena *arena = header->arena;
    field_list fields = {0};
    for (unsigned i = 0; i < LAUNCH_FIELD_COUNT; i++)
        add_words(arena, &fields, launch_field_names[i], "", header->spirv->launch_offsets[i], 3);
    add_address(arena, &fields, "constants", &header->spirv->constants.place);
    add_address(arena, &fields, "variables", &header->spirv->variables.place);
    add_address(arena, &fields, "printf_buffer", &header->spirv->printf_buffer.place);
    for (uint32_t i = 0; i < kernel->signature->argument_count; i++) {
        const struct argument *argument = &kernel->signature->arguments[i];
        const struct spirv_argument *layout = &kernel->arguments[i];
        if (layout->place.resource == RESOURCE_PUSH_CONSTANT && layout->place.size)
            vector_push(arena, &fields, argument_field(argument, &layout->place));
        add_words(arena, &fields, argument->name, "_channel_order", layout->channel_order_offset, 1);
        add_words(arena, &fields, argument->name, "_channel_type", layout->channel_type_offset, 1);
        add_words(arena, &fields, argument->name, "_mask", layout->sampler_mask_offset, 1);
    }
    if (fields.count)
        qsort(fields.items, fields.count, sizeof *fields.items, compare_offsets);
    return fields;
}

static void write_field(const struct header *header, void **names, const struct field *field)
{
    if (!field->size)
        return;
    bytes_printf(header->out, "    %s %s", field->type, identifier(header->arena, names, field->name));
    if (field->size != field->element_size)
        bytes_printf(header->out, "[%u]", field->size / field->element_size);
    bytes_printf(header->out, ";\n");
}

static void write_padding(const struct header *header, void **names, uint32_t from, uint32_t to)
{
    const char *name = arena_printf(header->arena, "padding_%u", from);
    write_field(header, names, &(struct field){name, "uint8_t", from, to > from ? to - from : 0, 1});
}

static void write_push_constants(struct header *header, const struct spirv_kernel *kernel)
{
    field_list fields = push_constant_fields(header, kernel);
    write_constant(header, kernel->signature->name, "push_constant_size", kernel->push_constant_size);
    if (!fields.count)
        return;
    bytes_printf(header->out, "struct %s {\n", global_name(header, kernel->signature->name, "push_constants"));
    void *names = NULL;
    uint32_t end = 0;
    vector_for_each (field, &fields) {
        write_padding(header, &names, end, field->offset);
        write_field(header, &names, field);
        end = field->offset + field->size;
    }
    write_padding(header, &names, end, kernel->push_constant_size);
    bytes_printf(header->out, "};\n");
    tdestroy(names, keep_name);
}

static void write_kernel(struct header *header, const struct spirv_kernel *kernel)
{
    const struct signature *signature = kernel->signature;
    bytes_printf(header->out, "\n");
    if (signature->required_subgroup_size)
        write_constant(header, signature->name, "required_subgroup_size", signature->required_subgroup_size);
    for (uint32_t i = 0; i < signature->argument_count; i++) {
        const char *owner = arena_printf(header->arena, "%s_%s", signature->name, signature->arguments[i].name);
        write_binding(header, owner, &kernel->arguments[i].place);
        write_constant(header, owner, "length_spec_id", kernel->arguments[i].length_spec_id);
    }
    write_push_constants(header, kernel);
}

static void write_bytes(const uint8_t *data, size_t size, struct bytes *out)
{
    for (size_t i = 0; i < size; i++)
        bytes_printf(out, "%s%u,", i % 24 ? " " : "\n    ", data[i]);
}

static void write_module_buffer(struct header *header, const char *name, const struct spirv_module_buffer *buffer)
{
    if (buffer->place.resource == RESOURCE_NONE)
        return;
    write_binding(header, name, &buffer->place);
    write_constant(header, name, "size", buffer->size);
    if (!buffer->data || !buffer->size)
        return;
    bytes_printf(header->out, "static const uint8_t %s[] = {", global_name(header, name, "data"));
    write_bytes(buffer->data, buffer->size, header->out);
    bytes_printf(header->out, "\n};\n");
}

static void write_vulkan_interface(struct header *header)
{
    const struct spirv_interface *spirv = header->spirv;
    bytes_printf(header->out, "\n");
    for (unsigned i = 0; i < 3; i++)
        write_constant(header, "local_size", arena_printf(header->arena, "%c_spec_id", "xyz"[i]),
                       spirv->local_size_spec_ids[i]);
    for (unsigned i = 0; i < 3; i++)
        write_constant(header, "global_offset", arena_printf(header->arena, "%c_spec_id", "xyz"[i]),
                       spirv->global_offset_spec_ids[i]);
    write_constant(header, "work_dim", "spec_id", spirv->work_dim_spec_id);
    for (uint32_t i = 0; i < spirv->samplers.count; i++) {
        const char *owner = arena_printf(header->arena, "sampler_%u", i);
        write_constant(header, owner, "set", spirv->samplers.items[i].set);
        write_constant(header, owner, "binding", spirv->samplers.items[i].binding);
        write_constant(header, owner, "mask", spirv->samplers.items[i].mask);
    }
    write_module_buffer(header, "constants", &spirv->constants);
    write_module_buffer(header, "variables", &spirv->variables);
    write_module_buffer(header, "printf_buffer", &spirv->printf_buffer);
    for (uint32_t i = 0; i < spirv->kernel_count; i++)
        write_kernel(header, &spirv->kernels[i]);
}

void write_c_initialiser(const struct compilation *compilation, struct bytes *out)
{
    const struct bytes *binary = &compilation->binary;
    bytes_printf(out, "{");
    if (compilation->options.target == ACLC_BIFROST) {
        write_bytes(binary->data, binary->size, out);
        bytes_printf(out, "\n");
    } else { // clspv's form
        for (size_t i = 0; i < binary->size / 4; i++)
            bytes_printf(out, "%s%u", i ? ",\n" : "", ((const uint32_t *)binary->data)[i]);
    }
    bytes_printf(out, "}");
}

static const char *default_prefix(struct arena *arena, const struct options *options)
{
    if (!options->inputs.count || strcmp(options->inputs.items[0], "-") == 0)
        return "kernels";
    const char *name = basename(options->inputs.items[0]);
    const char *dot = strrchr(name, '.');
    return dot && dot > name ? arena_string(arena, name, (size_t)(dot - name)) : name;
}

void write_c_header(struct compilation *compilation, struct bytes *out)
{
    const struct options *options = &compilation->options;
    struct header header = {&compilation->work_arena, out, &compilation->spirv_interface, options->symbol, NULL};
    if (!header.prefix)
        header.prefix = default_prefix(header.arena, options);
    bool is_vulkan = options->target == ACLC_VULKAN;
    const char *array = global_name(&header, "", is_vulkan ? "spv" : "bi");
    const char *guard = global_name(&header, is_vulkan ? "spv" : "bi", "INCLUDED");
    bytes_printf(out, "/* Made by %s. */\n#ifndef %s\n#define %s\n\n#include <stdint.h>\n\n",
                 compiler_name(options->target), guard, guard);
    bytes_printf(out, "static const %s %s[] = ", is_vulkan ? "uint32_t" : "uint8_t", array);
    write_c_initialiser(compilation, out);
    bytes_printf(out, ";\n");
    if (is_vulkan)
        write_vulkan_interface(&header);
    bytes_printf(out, "\n#endif\n");
    tdestroy(header.names, keep_name);
}
