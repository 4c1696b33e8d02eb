// Makes a launch's command, with the checks and defaults that it gets whatever the device. An application may hold
// many thousands of commands, so each is one allocation, with its arguments and their values behind it.
#include "runtime/backend.h"

#include "support/numbers.h"

#include <stdlib.h>
#include <string.h>

// Whole warps on every GPU that we know, and small enough to leave several groups on a core.
enum { DEFAULT_GROUP_SIZE = 64 };

// Only a type's name tells a 3-vector from a struct or a 4-vector, and a typedef hides it, so sizes count too.
static bool differ_by_vector_padding(const struct argument *parameter, uint64_t size)
{
    bool may_be_3_vector = !parameter->type_name || strchr(parameter->type_name, '3') || parameter->size % 3 == 0 ||
                           parameter->used_size != parameter->size;
    uint64_t shorter = MIN(size, parameter->size), longer = MAX(size, parameter->size);
    return may_be_3_vector && longer <= 32 && shorter * 4 == longer * 3;
}

static const char *kind_phrase(enum argument_kind kind)
{
    static const char *const phrases[ARGUMENT_KIND_COUNT] = {
        [ARGUMENT_VALUE] = "a value",      [ARGUMENT_GLOBAL] = "a buffer", [ARGUMENT_CONSTANT] = "a buffer",
        [ARGUMENT_LOCAL] = "local memory", [ARGUMENT_IMAGE] = "an image",  [ARGUMENT_SAMPLER] = "a sampler",
    };
    return phrases[kind];
}

// These return null, or what is wrong.
static const char *check_buffer(struct arena *arena, const struct device *device, const struct launch_argument *buffer)
{
    if (!buffer->memory)
        return NULL;
    if (buffer->memory->device != device)
        return "was given another device's memory";
    if (buffer->offset % device->info.buffer_alignment || !buffer->size || buffer->offset > buffer->memory->size ||
        buffer->size > buffer->memory->size - buffer->offset)
        return arena_printf(arena, "must lie within its GPU memory, at a multiple of %u bytes",
                            device->info.buffer_alignment);
    return NULL;
}

static const char *check_image(struct arena *arena, const struct device *device, const struct argument *parameter,
                               const struct device_image *image)
{
    enum image_shape shape;
    if (!image || image->device != device)
        return "was given no image of this device";
    if (parameter->type_name && image_shape_named(parameter->type_name, &shape) && shape != image->description.shape)
        return arena_printf(arena, "was given an %s", image_type_name(image->description.shape));
    return NULL;
}

static const char *check_argument(struct arena *arena, const struct checked_launch *launch,
                                  const struct argument *parameter, const struct launch_argument *argument)
{
    const struct device *device = launch->program->device;
    enum argument_kind kind = parameter->kind == ARGUMENT_CONSTANT ? ARGUMENT_GLOBAL : parameter->kind;
    bool is_left_out = kind == ARGUMENT_VALUE && !parameter->name && !parameter->size;
    bool may_be_address = launch->kernel->values_may_be_addresses && kind == ARGUMENT_VALUE && !parameter->type_name &&
                          parameter->size == sizeof(uint64_t);
    if (argument->kind != kind && !is_left_out && !(may_be_address && argument->kind == ARGUMENT_GLOBAL))
        return arena_printf(arena, "takes %s, but was given %s", kind_phrase(kind), kind_phrase(argument->kind));
    switch (argument->kind) {
    case ARGUMENT_GLOBAL: return check_buffer(arena, device, argument);
    case ARGUMENT_IMAGE: return check_image(arena, device, parameter, argument->image);
    case ARGUMENT_LOCAL: return argument->size ? NULL : "was given no local memory";
    case ARGUMENT_VALUE:
        if (!parameter->size || argument->size == parameter->size ||
            differ_by_vector_padding(parameter, argument->size))
            return NULL;
        return arena_printf(arena, "takes %u bytes, but was given %ju", parameter->size, (uintmax_t)argument->size);
    default: return NULL;
    }
}

static bool check_arguments(struct call *call, const struct checked_launch *checked)
{
    const struct signature *signature = &checked->kernel->signature;
    const struct launch *launch = &checked->launch;
    if (launch->argument_count < signature->argument_count)
        return call_fail(call, DEVICE_BAD_ARGUMENT, "no argument for %s, which takes %u",
                         describe_parameter(&call->scratch, signature, launch->argument_count),
                         signature->argument_count);
    if (launch->argument_count > signature->argument_count)
        return call_fail(call, DEVICE_BAD_ARGUMENT, "too many arguments: %s takes %u, but was given %u",
                         signature->name, signature->argument_count, launch->argument_count);
    bool are_right = true;
    for (uint32_t i = 0; i < launch->argument_count; i++) {
        const char *fault = check_argument(&call->scratch, checked, &signature->arguments[i], &launch->arguments[i]);
        if (fault)
            are_right =
                call_fail(call, DEVICE_BAD_ARGUMENT, "%s %s", describe_parameter(&call->scratch, signature, i), fault);
    }
    return are_right;
}

static void choose_local_size(struct checked_launch *checked)
{
    struct launch *launch = &checked->launch;
    uint32_t room = MIN(DEFAULT_GROUP_SIZE, checked->kernel->max_group_size);
    for (int axis = 0; axis < 3; axis++) {
        uint32_t size = MIN(MIN(room, launch->global_size[axis]), checked->program->device->info.max_local_size[axis]);
        while (launch->global_size[axis] % size)
            size--;
        launch->local_size[axis] = size;
        room /= size;
    }
}

static bool check_group(struct call *call, struct checked_launch *checked)
{
    const struct signature *signature = &checked->kernel->signature;
    const struct device_info *info = &checked->program->device->info;
    const uint32_t *required = signature->required_local_size;
    uint32_t *local = checked->launch.local_size;
    if (!local[0] && required[0])
        memcpy(local, required, sizeof signature->required_local_size);
    else if (!local[0])
        choose_local_size(checked);
    if (required[0] && memcmp(local, required, sizeof signature->required_local_size) != 0)
        return call_fail(call, DEVICE_BAD_GROUP, "%s requires the local size %u,%u,%u, but was given %u,%u,%u",
                         signature->name, required[0], required[1], required[2], local[0], local[1], local[2]);
    if (!local[1] || !local[2])
        return call_fail(call, DEVICE_BAD_GROUP, "a local size is 0");
    if ((double)local[0] * local[1] * local[2] > checked->kernel->max_group_size)
        return call_fail(call, DEVICE_BAD_GROUP, "the local size %u,%u,%u exceeds the limit of %u work-items on %s",
                         local[0], local[1], local[2], checked->kernel->max_group_size, info->name);
    for (int axis = 0; axis < 3; axis++)
        if (local[axis] > info->max_local_size[axis])
            return call_fail(call, DEVICE_BAD_GROUP, "the local size %u along %c exceeds the limit of %u on %s",
                             local[axis], 'x' + axis, info->max_local_size[axis], info->name);
    return true;
}

static bool check_range(struct call *call, struct launch *launch)
{
    if (launch->dimensions < 1 || launch->dimensions > 3)
        return call_fail(call, DEVICE_BAD_RANGE, "a range has 1 to 3 dimensions, not %u", launch->dimensions);
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (axis >= launch->dimensions) {
            launch->global_size[axis] = launch->local_size[axis] = 1;
            launch->global_offset[axis] = 0;
        }
        if (!launch->global_size[axis])
            return call_fail(call, DEVICE_BAD_RANGE, "a global size is 0");
        if ((uint64_t)launch->global_size[axis] + launch->global_offset[axis] > (uint64_t)UINT32_MAX + 1)
            return call_fail(call, DEVICE_BAD_RANGE, "the global size and offset give ids that exceed 32 bits");
    }
    return true;
}

bool launch_group_box(const struct launch *launch, unsigned shape, struct group_box *box)
{
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t full = launch->global_size[axis] / launch->local_size[axis];
        uint32_t rest = launch->global_size[axis] % launch->local_size[axis];
        bool is_left_over = shape >> axis & 1;
        box->first_group[axis] = is_left_over ? full : 0;
        box->group_count[axis] = is_left_over ? rest != 0 : full;
        box->local_size[axis] = is_left_over ? rest : launch->local_size[axis];
        if (!box->group_count[axis])
            return false;
    }
    return true;
}

static bool check_launch(struct call *call, void *subject)
{
    struct checked_launch *checked = subject;
    return check_range(call, &checked->launch) && check_arguments(call, checked) && check_group(call, checked) &&
           checked->program->device->operations->prepare_launch(call, checked);
}

// Each argument keeps only the members of its kind, and holds on to its object.
static struct launch_argument copy_argument(const struct launch_argument *given)
{
    struct launch_argument argument = {.kind = given->kind == ARGUMENT_CONSTANT ? ARGUMENT_GLOBAL : given->kind,
                                       .offset = given->offset,
                                       .size = given->size,
                                       .sampler = given->sampler};
    if (argument.kind == ARGUMENT_GLOBAL && (argument.memory = given->memory))
        add_reference(&argument.memory->references);
    if (argument.kind == ARGUMENT_IMAGE && (argument.image = given->image))
        add_reference(&argument.image->references);
    return argument;
}

// Enough for the padding of any 3-vector, which the kernel may copy along with it.
static size_t room_for_value(const struct launch_argument *argument)
{
    return argument->kind == ARGUMENT_VALUE ? align_up(MIN(argument->size, UINT32_MAX), 32) : 0;
}

static struct device_command *copy_launch(const struct launch *launch, struct device_error *error)
{
    size_t size = sizeof(struct device_command) + launch->argument_count * sizeof *launch->arguments +
                  launch->reachable_count * sizeof(struct device_memory *);
    for (uint32_t i = 0; i < launch->argument_count; i++)
        size += room_for_value(&launch->arguments[i]);
    struct device_command *command = allocate_or_fail(size, error);
    if (!command)
        return NULL;
    struct launch_argument *arguments = (struct launch_argument *)(command + 1);
    struct device_memory **reachable = (struct device_memory **)(arguments + launch->argument_count);
    uint8_t *values = (uint8_t *)(reachable + launch->reachable_count);
    for (uint32_t i = 0; i < launch->argument_count; i++) {
        arguments[i] = copy_argument(&launch->arguments[i]);
        if (room_for_value(&arguments[i]))
            arguments[i].value = memcpy(values, launch->arguments[i].value, MIN(arguments[i].size, UINT32_MAX));
        values += room_for_value(&arguments[i]);
    }
    for (uint32_t i = 0; i < launch->reachable_count; i++) {
        reachable[i] = launch->reachable[i];
        add_reference(&reachable[i]->references);
    }
    command->kind = COMMAND_LAUNCH;
    command->launch.launch = *launch;
    command->launch.launch.arguments = arguments;
    command->launch.launch.reachable = reachable;
    return command;
}

struct device_command *command_launch(struct device_program *program, const struct launch *launch,
                                      struct device_error *error)
{
    if (launch->kernel >= program->kernel_count) {
        device_fail(error, DEVICE_BAD_ARGUMENT, "%s has no kernel number %u", program->name, launch->kernel);
        return NULL;
    }
    struct device_command *command = copy_launch(launch, error);
    if (!command)
        return NULL;
    command->launch.program = program;
    command->launch.kernel = &program->kernels[launch->kernel];
    add_reference(&program->references);
    if (run_call(check_launch, &command->launch, DEVICE_BAD_PROGRAM, error))
        return command;
    command_discard(command);
    return NULL;
}

void release_launch(struct checked_launch *launch)
{
    for (uint32_t i = 0; i < launch->launch.argument_count; i++) {
        memory_release(launch->launch.arguments[i].memory);
        image_release(launch->launch.arguments[i].image);
    }
    for (uint32_t i = 0; i < launch->launch.reachable_count; i++)
        memory_release(launch->launch.reachable[i]);
    program_release(launch->program);
}
