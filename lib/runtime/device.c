// The checks and defaults that a launch gets whatever the device.
#include "runtime/device.h"

#include "support/map.h"

#include <string.h>
#include <time.h>

enum { DEFAULT_GROUP_SIZE = 64 };

const char *describe_parameter(struct arena *arena, const struct kernel_interface *kernel, uint32_t position)
{
    const struct parameter *parameter = &kernel->parameters[position];
    if (!parameter->name)
        return arena_printf(arena, "parameter %u of %s", position + 1, kernel->name);
    if (!parameter->type_name)
        return arena_printf(arena, "parameter %u (%s) of %s", position + 1, parameter->name, kernel->name);
    return arena_printf(arena, "parameter %u (%s %s) of %s", position + 1, parameter->type_name, parameter->name,
                        kernel->name);
}

double clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

// Only a type's name tells a 3-vector from a struct or a 4-vector, so without one the sizes alone decide.
static bool differ_by_vector_padding(const struct parameter *parameter, size_t size)
{
    bool may_be_3_vector = !parameter->type_name || strchr(parameter->type_name, '3') || parameter->size % 3 == 0;
    size_t shorter = size < parameter->size ? size : parameter->size, longer = size + parameter->size - shorter;
    return may_be_3_vector && longer <= 32 && shorter * 4 == longer * 3;
}

static bool check_argument(struct device *device, struct arena *arena, const struct kernel_interface *kernel,
                           uint32_t position, struct launch_argument *argument)
{
    static const char *const kind_names[] = {
        [PARAMETER_UNUSED] = "nothing",     [PARAMETER_VALUE] = "a value",  [PARAMETER_BUFFER] = "a buffer",
        [PARAMETER_LOCAL] = "local memory", [PARAMETER_IMAGE] = "an image", [PARAMETER_SAMPLER] = "a sampler",
    };
    const struct parameter *parameter = &kernel->parameters[position];
    if (parameter->kind == PARAMETER_UNUSED || (parameter->may_be_address && argument->kind == PARAMETER_BUFFER))
        return true;
    const char *name = describe_parameter(arena, kernel, position);
    if (argument->kind != parameter->kind)
        return report_error(device->diagnostics, "%s takes %s, but was given %s", name, kind_names[parameter->kind],
                            kind_names[argument->kind]);
    if (argument->kind == PARAMETER_IMAGE && parameter->type_name && !strncmp(parameter->type_name, "image", 5) &&
        strcmp(parameter->type_name, image_type_name(argument->image.type)) != 0)
        return report_error(device->diagnostics, "%s was given an %s", name, image_type_name(argument->image.type));
    if (argument->kind != PARAMETER_VALUE || !parameter->size || argument->size == parameter->size)
        return true;
    if (!differ_by_vector_padding(parameter, argument->size))
        return report_error(device->diagnostics, "%s takes %u bytes, but was given %zu", name, parameter->size,
                            argument->size);
    argument->value = memcpy(arena_allocate(arena, argument->size + parameter->size), argument->value, argument->size);
    argument->size = parameter->size;
    return true;
}

// Devices keep images in their own layouts, so the same bytes cannot also be a buffer or a different image.
static bool check_sharing(struct device *device, struct arena *arena, const struct kernel_interface *kernel,
                          const struct launch *launch)
{
    struct map first_users = {.arena = arena};
    for (uint32_t i = 0; i < launch->argument_count; i++) {
        struct launch_argument *argument = &launch->arguments[i];
        if (!argument->buffer)
            continue;
        const struct launch_argument *first = map_get(&first_users, argument->buffer);
        if (!first)
            map_put(&first_users, argument->buffer, argument);
        else if (first->kind != argument->kind ||
                 (first->kind == PARAMETER_IMAGE && memcmp(&first->image, &argument->image, sizeof first->image) != 0))
            return report_error(device->diagnostics, "%s and %s share memory, but not as two buffers or as one image",
                                describe_parameter(arena, kernel, (uint32_t)(first - launch->arguments)),
                                describe_parameter(arena, kernel, i));
    }
    return true;
}

static bool check_arguments(struct device *device, struct arena *arena, const struct kernel_interface *kernel,
                            struct launch *launch)
{
    if (launch->argument_count < kernel->parameter_count)
        return report_error(device->diagnostics, "no argument for %s, which takes %u",
                            describe_parameter(arena, kernel, launch->argument_count), kernel->parameter_count);
    if (launch->argument_count > kernel->parameter_count)
        return report_error(device->diagnostics, "too many arguments: %s takes %u, but was given %u", kernel->name,
                            kernel->parameter_count, launch->argument_count);
    launch->arguments = arena_copy(arena, launch->arguments, launch->argument_count * sizeof *launch->arguments);
    bool are_right = true;
    for (uint32_t i = 0; i < launch->argument_count; i++)
        are_right &= check_argument(device, arena, kernel, i, &launch->arguments[i]);
    return are_right && check_sharing(device, arena, kernel, launch);
}

static void choose_local_size(struct launch *launch)
{
    uint32_t room = DEFAULT_GROUP_SIZE;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t size = room;
        while (launch->global_size[axis] % size)
            size--;
        launch->local_size[axis] = size;
        room /= size;
    }
}

static bool check_range(struct device *device, const struct kernel_interface *kernel, struct launch *launch)
{
    const uint32_t *required = kernel->required_local_size;
    uint32_t *local = launch->local_size;
    if (!local[0] && required[0])
        memcpy(local, required, sizeof launch->local_size);
    else if (!local[0])
        choose_local_size(launch);
    if (required[0] && memcmp(local, required, sizeof launch->local_size) != 0)
        return report_error(device->diagnostics, "%s requires the local size %u,%u,%u, but was given %u,%u,%u",
                            kernel->name, required[0], required[1], required[2], local[0], local[1], local[2]);
    for (int axis = 0; axis < 3; axis++) {
        if (!launch->global_size[axis] || !local[axis])
            return report_error(device->diagnostics, "a global or local size is 0");
        if ((uint64_t)launch->global_size[axis] + launch->global_offset[axis] > (uint64_t)UINT32_MAX + 1)
            return report_error(device->diagnostics, "the global size and offset give ids that exceed 32 bits");
    }
    return true;
}

bool launch_kernel(struct device *device, struct device_program *program, const struct launch *launch,
                   struct launch_result *result)
{
    const struct kernel_interface *kernel = &program->kernels[launch->kernel];
    struct arena arena = {0};
    struct launch checked = *launch;
    bool has_run = check_arguments(device, &arena, kernel, &checked) && check_range(device, kernel, &checked) &&
                   device->launch(device, program, &checked, result);
    arena_free(&arena);
    return has_run;
}
