#include "opencl/program/binary.h"

#include <CL/cl.h>
#include <string.h>

#define MAGIC "aclc OpenCL program"
enum { VERSION = 1 };

// Kinds are stored as letters, so that the enums are free to change.
static const char kind_letters[] = {[ARGUMENT_VALUE] = 'v', [ARGUMENT_GLOBAL] = 'g', [ARGUMENT_CONSTANT] = 'c',
                                    [ARGUMENT_LOCAL] = 'l', [ARGUMENT_IMAGE] = 'i',  [ARGUMENT_SAMPLER] = 's'};
static const char access_letters[] = {[IMAGE_READ_ONLY] = 'r', [IMAGE_WRITE_ONLY] = 'w', [IMAGE_READ_WRITE] = 'b'};

uint32_t binary_type_qualifiers(const struct argument *argument)
{
    return (argument->is_const ? CL_KERNEL_ARG_TYPE_CONST : 0) |
           (argument->is_restrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
           (argument->is_volatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

static void write_argument(const struct argument *argument, struct bytes *file)
{
    record_put_text(file, argument->name);
    record_put_text(file, argument->type_name);
    record_put_number(file, (uint8_t)kind_letters[argument->kind]);
    record_put_number(file, argument->size);
    record_put_number(file, argument->used_size);
    record_put_number(file, binary_type_qualifiers(argument));
    if (argument->kind == ARGUMENT_IMAGE) {
        record_put_number(file, image_opencl_type(argument->image_shape));
        record_put_number(file, (uint8_t)access_letters[argument->image_access]);
    }
}

void binary_write(const struct program_binary *binary, struct bytes *file)
{
    record_put_text(file, MAGIC);
    record_put_number(file, VERSION);
    record_put_number(file, binary->type);
    record_put_text(file, binary->target);
    record_put_number(file, binary->address_bits);
    record_put_digest(file, binary->maker);
    record_put_number(file, binary->flags);
    record_put_number(file, binary->global_variable_size);
    record_put_number(file, binary->kernel_count);
    for (const struct binary_kernel *kernel = binary->kernels; kernel < binary->kernels + binary->kernel_count;
         kernel++) {
        const struct signature *signature = &kernel->signature;
        record_put_text(file, signature->name);
        record_put_text(file, signature->attributes);
        record_put_text(file, kernel->failure);
        for (unsigned axis = 0; axis < 3; axis++)
            record_put_number(file, signature->required_local_size[axis]);
        record_put_number(file, signature->argument_count);
        for (uint32_t i = 0; i < signature->argument_count; i++)
            write_argument(&signature->arguments[i], file);
    }
    record_put_block(file, binary->code, binary->code_size);
    record_put_block(file, binary->object, binary->object_size);
    record_seal(file);
}

static unsigned read_letter(struct record_reader *reader, const char *letters, size_t count)
{
    const char *found = memchr(letters, (int)record_get_number(reader), count);
    reader->is_damaged |= !found;
    return found ? (unsigned)(found - letters) : 0;
}

static void read_argument(struct record_reader *reader, struct argument *argument)
{
    argument->name = record_get_text(reader);
    argument->type_name = record_get_text(reader);
    argument->kind = read_letter(reader, kind_letters, sizeof kind_letters);
    argument->size = record_get_number(reader);
    argument->used_size = record_get_number(reader);
    uint32_t qualifiers = record_get_number(reader);
    argument->is_const = qualifiers & CL_KERNEL_ARG_TYPE_CONST;
    argument->is_restrict = qualifiers & CL_KERNEL_ARG_TYPE_RESTRICT;
    argument->is_volatile = qualifiers & CL_KERNEL_ARG_TYPE_VOLATILE;
    if (argument->kind == ARGUMENT_IMAGE) {
        bool is_known = image_shape_of_opencl_type(record_get_number(reader), &argument->image_shape);
        argument->image_access = read_letter(reader, access_letters, sizeof access_letters);
        reader->is_damaged |= !is_known;
    }
    reader->is_damaged |= argument->used_size > argument->size;
}

static void read_kernel(struct arena *arena, struct record_reader *reader, struct binary_kernel *kernel)
{
    struct signature *signature = &kernel->signature;
    signature->name = record_get_text(reader);
    signature->attributes = record_get_text(reader);
    kernel->failure = record_get_text(reader);
    for (unsigned axis = 0; axis < 3; axis++)
        signature->required_local_size[axis] = record_get_number(reader);
    signature->argument_count = record_get_count(reader);
    signature->arguments = arena_array(arena, struct argument, signature->argument_count);
    for (uint32_t i = 0; i < signature->argument_count; i++)
        read_argument(reader, &signature->arguments[i]);
}

const char *binary_read(struct arena *arena, const void *file, size_t size, struct program_binary *binary)
{
    struct record_reader reader = {file, (const uint8_t *)file + size, false};
    if (strcmp(record_get_text(&reader), MAGIC) != 0)
        return "it was not made by aclc's OpenCL platform";
    if (record_get_number(&reader) > VERSION)
        return "it was made by a later release of aclc";
    reader = record_unseal(file, size);
    record_get_text(&reader);
    record_get_number(&reader);

    binary->type = record_get_number(&reader);
    binary->target = record_get_text(&reader);
    binary->address_bits = record_get_number(&reader);
    binary->maker = record_get_digest(&reader);
    binary->flags = record_get_number(&reader);
    binary->global_variable_size = record_get_number(&reader);
    binary->kernel_count = record_get_count(&reader);
    binary->kernels = arena_array(arena, struct binary_kernel, binary->kernel_count);
    for (uint32_t i = 0; i < binary->kernel_count; i++)
        read_kernel(arena, &reader, &binary->kernels[i]);
    binary->code = record_get_block(&reader, &binary->code_size);
    binary->object = record_get_block(&reader, &binary->object_size);
    bool has_type = binary->type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
                    binary->type == CL_PROGRAM_BINARY_TYPE_LIBRARY || binary->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    return reader.is_damaged || reader.next != reader.end || !has_type ? "it is damaged" : NULL;
}
