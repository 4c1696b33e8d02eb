// Compares the types of the numbers that were given with those that the kernel declares.
#include "aclrun.h"

#include "support/numbers.h"

#include <string.h>

const struct scalar_type *lane_type(const char *name, const char **suffix)
{
    *suffix = name + strcspn(name, "0123456789*");
    const char *rest = *suffix + strspn(*suffix, "0123456789");
    return !*rest || !strcmp(rest, "*") ? scalar_type_named(name, (size_t)(*suffix - name)) : NULL;
}

const struct scalar_type *channel_scalar(enum channel_type type)
{
    bool is_signed = type <= CHANNEL_SNORM_INT16 || (type >= CHANNEL_SIGNED_INT8 && type <= CHANNEL_SIGNED_INT32);
    return scalar_type_of(type >= CHANNEL_HALF_FLOAT ? SCALAR_FLOAT
                          : is_signed                ? SCALAR_SIGNED
                                                     : SCALAR_UNSIGNED,
                          image_channel_size(type));
}

static bool are_alike(const struct scalar_type *a, const struct scalar_type *b)
{
    return a->size == b->size && (a->kind == SCALAR_FLOAT) == (b->kind == SCALAR_FLOAT);
}

// Kernels take bytes to mean any data, pack bytes into integers, and keep halves as their bits.
static bool suits_pointer(const struct scalar_type *given, const struct scalar_type *declared)
{
    return are_alike(given, declared) || declared->size == 1 || (given->size == 1 && declared->kind != SCALAR_FLOAT) ||
           (given->size == 2 && declared->size == 2);
}

// Returns null, or what is wrong. A value of the wrong size is left to the device layer.
static const char *find_mismatch(struct arena *arena, const struct step_argument *argument,
                                 const struct argument *parameter, const struct scalar_type *declared)
{
    const struct storage *storage = argument->storage;
    if (!declared || (argument->passed.kind == ARGUMENT_VALUE) != (parameter->kind == ARGUMENT_VALUE))
        return NULL;
    if (argument->type && argument->passed.size == parameter->size && !are_alike(argument->type, declared))
        return arena_printf(arena, "takes %s, but was given %s; write hex: to pass the bits", declared->name,
                            argument->type->name);
    if (storage && storage->must_match && !suits_pointer(storage->type, declared))
        return arena_printf(arena, "takes %s, but %s holds %s; convert it, or pass the bits in a raw file",
                            declared->name, storage->path ? storage->path : "its buffer", storage->type->name);
    return NULL;
}

static void fit_storage(struct arena *arena, struct step_argument *argument, const struct argument *parameter,
                        uint32_t position, const struct scalar_type *declared)
{
    struct storage *storage = argument->storage;
    if (storage->format == FORMAT_PNG && argument->passed.kind == ARGUMENT_GLOBAL &&
        parameter->kind == ARGUMENT_IMAGE) {
        argument->passed.kind = ARGUMENT_IMAGE;
        argument->image = storage->picture;
    }
    if (!storage->type)
        storage->type = storage->format == FORMAT_PNG ? scalar_type_of(SCALAR_UNSIGNED, 1) : declared;
    if (!storage->name)
        storage->name = parameter->name ? arena_printf(arena, "%s", parameter->name)
                                        : arena_printf(arena, "argument %u", position + 1);
}

bool fit_arguments(struct command *command, struct step *step, const struct signature *signature)
{
    bool do_fit = true;
    for (uint32_t i = 0; i < MIN(step->launch.argument_count, signature->argument_count); i++) {
        struct step_argument *argument = &step->arguments[i];
        const struct argument *parameter = &signature->arguments[i];
        const char *type_name = parameter->base_type_name ? parameter->base_type_name : parameter->type_name;
        const struct scalar_type *declared = type_name ? lane_type(type_name, &(const char *){NULL}) : NULL;
        if (argument->passed.kind == ARGUMENT_IMAGE)
            declared = channel_scalar(argument->image.format.type);
        const char *mismatch = find_mismatch(command->arena, argument, parameter, declared);
        if (mismatch)
            do_fit =
                report_error(command->diagnostics, "%s %s", describe_parameter(command->arena, signature, i), mismatch);
        if (argument->storage)
            fit_storage(command->arena, argument, parameter, i, declared);
    }
    return do_fit;
}
