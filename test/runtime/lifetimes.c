// Memory, programs and queues have lives of their own, on every kind of device.
// RUN: aclbi %S/Inputs/add.cl -o %t.bi && aclspv %S/Inputs/add.cl -o %t.spv
// RUN: env GLIBC_TUNABLES=glibc.malloc.tcache_count=0 runtime-lifetimes sim %t.bi
// RUN: env GLIBC_TUNABLES=glibc.malloc.tcache_count=0 runtime-lifetimes vulkan %t.spv
// RUN: %if panfrost-stand-in %{ %stand-in GLIBC_TUNABLES=glibc.malloc.tcache_count=0 runtime-lifetimes mali %t.bi %}
#include "Inputs/device_test.h"

#include <malloc.h>

static struct program_source source;

static struct device_program *load(void)
{
    struct device_program *program = program_load(device, &source, &error);
    EXPECT(program);
    source.is_trusted = true;
    return program;
}

// Everything is released while the commands still wait to run.
static void test_programs_share_a_buffer(void)
{
    struct device_memory *sum = upload((int[]){10, 20}, 8), *term = upload((int[]){1, 2}, 8);
    for (int i = 0; i < 2; i++) {
        struct device_program *program = load();
        struct device_command *command = add(program, (arguments){BUFFER(sum, 0, 8), BUFFER(term, 0, 8)});
        EXPECT(command);
        program_release(program);
        queue_push(queue, command, NULL);
    }
    memory_release(term);
    EXPECT(int_at(sum, 0) == 14 && int_at(sum, 1) == 22);
    memory_release(sum);
}

static void test_many_buffers(void)
{
    enum { COUNT = 10000 };
    static struct device_memory *buffers[COUNT];
    for (int i = 0; i < COUNT; i++)
        buffers[i] = upload((int[]){i, 1}, 8);
    struct device_program *program = load();
    EXPECT(
        queue_run(queue, add(program, (arguments){BUFFER(buffers[5000], 0, 8), BUFFER(buffers[9999], 0, 8)}), &error));
    EXPECT(int_at(buffers[5000], 1) == 10000);
    for (int i = 0; i < COUNT; i++) {
        EXPECT(int_at(buffers[i], 0) == i + (i == 5000));
        memory_release(buffers[i]);
    }
    program_release(program);
}

// A Vulkan driver compiles at each program's first launch, which takes long and has leaks of its own.
static size_t heap_after_loads(int count)
{
    struct device_memory *memory = upload((int[]){0, 0}, 8);
    for (int i = 0; i < count; i++) {
        struct device_program *program = load();
        if (device_info(device)->gpu)
            EXPECT(queue_run(queue, add(program, (arguments){BUFFER(memory, 0, 8), BUFFER(memory, 0, 8)}), &error));
        program_release(program);
    }
    memory_release(memory);
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

int main(int argc, char **argv)
{
    EXPECT(argc == 3);
    source = read_binary(argv[2]);
    open_device(argv[1], (struct device_settings){0});
    test_programs_share_a_buffer();
    test_many_buffers();
    EXPECT_ERROR(memory_create(device, 1ull << 50, NULL, &error), DEVICE_OUT_OF_MEMORY, "cannot hold a buffer");
    size_t before = heap_after_loads(100);
    EXPECT(heap_after_loads(20000) < before + 20000);
    close_device();
}
