// libFuzzer's entry point for .bi files: the reader, and then the loader and the simulator on whatever it accepts.
#include "bifrost/isa/print.h"
#include "runtime/mali/loader.h"

enum { BUFFER_SIZE = 1024, LARGEST_VALUE = 4096 };

static struct launch_argument make_argument(struct arena *arena, const struct parameter *parameter)
{
    struct launch_argument argument = {.kind = parameter->kind, .size = 64, .sampler = SAMPLER_CLAMP | SAMPLER_LINEAR};
    if (parameter->kind == PARAMETER_VALUE) {
        argument.size = parameter->size % LARGEST_VALUE;
        argument.value = arena_allocate(arena, argument.size);
    } else if (parameter->kind == PARAMETER_BUFFER || parameter->kind == PARAMETER_IMAGE) {
        argument.buffer = arena_new(arena, struct buffer);
        *argument.buffer = (struct buffer){arena_allocate(arena, BUFFER_SIZE), BUFFER_SIZE, true};
        argument.image = (struct image){IMAGE_TYPE_2D, ORDER_RGBA, CHANNEL_FLOAT, 8, 8, 1, 1};
    }
    return argument;
}

static void launch_all(struct device *device, struct device_program *program)
{
    const struct bi_binary *binary = &((struct mali_program *)program)->binary;
    for (uint32_t i = 0; i < program->kernel_count; i++) {
        const struct kernel_interface *kernel = &program->kernels[i];
        if (binary->kernels.items[i].private_size > BUFFER_SIZE || binary->printf_buffer_size > 1 << 20)
            continue; // valid, but slow
        struct launch launch = {.kernel = i, .dimensions = 1, .global_size = {12, 1, 1}, .wants_profile = true};
        launch.arguments = arena_array(device->arena, struct launch_argument, kernel->parameter_count);
        for (; launch.argument_count < kernel->parameter_count; launch.argument_count++)
            launch.arguments[launch.argument_count] =
                make_argument(device->arena, &kernel->parameters[launch.argument_count]);
        launch_kernel(device, program, &launch, &(struct launch_result){.printed.arena = device->arena});
    }
    bi_print_binary(&(struct bytes){.arena = device->arena}, binary, device->diagnostics);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct diagnostics diagnostics = {.text.arena = &arena};
    uint8_t *file = arena_copy(&arena, data, size);
    bi_seal_binary(file, size); // or the checksum would stop nearly every input
    struct device *device = open_simulator_device(&(struct device_request){
        .arena = &arena, .diagnostics = &diagnostics, .table_error = size % 2, .tuple_limit = 1});
    struct device_program *program = device->load(device, &(struct program_source){"input", file, size, NULL});
    if (program)
        launch_all(device, program);
    device->close(device);
    arena_free(&arena);
    return 0;
}
