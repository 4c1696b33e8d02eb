// libFuzzer's entry point for .bi files: the reader, and then the loader and the simulator on whatever it accepts.
#include "bifrost/isa/print.h"
#include "runtime/mali/loader.h"

#include <string.h>

enum { BUFFER_SIZE = 1024, LARGEST_VALUE = 4096 };

static struct launch_argument make_argument(struct device *device, const struct argument *parameter)
{
    static const uint8_t zeros[LARGEST_VALUE];
    struct device_error error;
    struct launch_argument argument = {
        .kind = parameter->kind, .size = 64, .value = zeros, .sampler = SAMPLER_CLAMP | SAMPLER_LINEAR};
    if (parameter->kind == ARGUMENT_VALUE) {
        argument.size = parameter->size % LARGEST_VALUE;
    } else if (parameter->kind == ARGUMENT_IMAGE) {
        argument.image =
            image_create(device, &(struct image){IMAGE_2D, {ORDER_RGBA, CHANNEL_FLOAT}, 8, 8, 1, 1}, NULL, &error);
    } else if (parameter->kind == ARGUMENT_GLOBAL || parameter->kind == ARGUMENT_CONSTANT) {
        argument.size = BUFFER_SIZE;
        argument.memory = memory_create(device, BUFFER_SIZE, NULL, &error);
        memset(memory_address(argument.memory), 0, BUFFER_SIZE);
    }
    return argument;
}

static void launch_kernel(struct arena *arena, struct device_queue *queue, struct device_program *program,
                          uint32_t kernel)
{
    const struct signature *signature = &program->kernels[kernel].signature;
    struct launch_argument *arguments = arena_array(arena, struct launch_argument, signature->argument_count);
    for (uint32_t i = 0; i < signature->argument_count; i++)
        arguments[i] = make_argument(program->device, &signature->arguments[i]);
    struct launch launch = {.kernel = kernel,
                            .dimensions = 1,
                            .global_size = {12},
                            .arguments = arguments,
                            .argument_count = signature->argument_count,
                            .wants_profile = true};
    struct device_error error;
    struct device_command *command = command_launch(program, &launch, &error);
    if (command)
        queue_wait(queue, queue_push(queue, command, NULL));
    for (uint32_t i = 0; i < signature->argument_count; i++) {
        memory_release(arguments[i].memory);
        image_release(arguments[i].image);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct diagnostics diagnostics = {.text.arena = &arena};
    uint8_t *file = arena_copy(&arena, data, size);
    bi_seal_binary(file, size); // or the checksum would stop nearly every input
    struct device *device;
    struct device_error error;
    struct device_settings settings = {.takes_any_gpu = true, .table_error = size % 2, .tuple_limit = 1};
    devices_find(find_simulator, (struct device_search){&settings, NULL, &device, 0, 1}, &error);
    struct device_queue *queue = queue_create(device, &error);
    struct device_program *program = program_load(device, &(struct program_source){.data = file, .size = size}, &error);
    if (program) {
        const struct bi_binary *binary = &((struct mali_program *)program)->binary;
        for (uint32_t i = 0; i < program->kernel_count; i++)
            if (binary->kernels.items[i].private_size <= BUFFER_SIZE &&
                binary->printf_buffer_size <= 1 << 20) // or slow
                launch_kernel(&arena, queue, program, i);
        bi_print_binary(&(struct bytes){.arena = &arena}, binary, &diagnostics);
    }
    program_release(program);
    queue_release(queue);
    device_release(device);
    arena_free(&arena);
    return 0;
}
