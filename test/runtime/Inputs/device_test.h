// For tests that call the device layer itself.
#ifndef ACLC_TEST_DEVICE_TEST_H
#define ACLC_TEST_DEVICE_TEST_H

#include "runtime/device.h"
#include "support/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))
#define EXPECT_ERROR(call, wanted, words) EXPECT(!(call) && error.status == (wanted) && strstr(error.text, words))
#define BUFFER(object, start, bytes) {.kind = ARGUMENT_GLOBAL, .memory = (object), .offset = (start), .size = (bytes)}

typedef struct launch_argument arguments[];

static struct device *device;
static struct device_queue *queue;
static struct device_error error;

static _Noreturn void fail(const char *condition, int line)
{
    fprintf(stderr, "line %d: %s\n%s", line, condition, error.text);
    exit(EXIT_FAILURE);
}

static inline void open_device(const char *choice, struct device_settings settings)
{
    EXPECT(devices_open(choice, &settings, &device, 1, &error));
    EXPECT(queue = queue_create(device, &error));
}

static inline void close_device(void)
{
    queue_release(queue);
    device_release(device);
}

static inline struct program_source read_binary(const char *path)
{
    static struct arena arena;
    struct bytes file = {.arena = &arena};
    EXPECT(read_file(path, 1 << 20, &file, &(struct diagnostics){.text.arena = &arena}));
    return (struct program_source){.name = path, .data = file.data, .size = file.size};
}

static inline void copy(struct place to, struct place from, uint64_t size)
{
    EXPECT(queue_run(queue, command_copy(device, &to, &from, (uint64_t[]){size, 1, 1}, &error), &error));
}

static inline struct device_memory *upload(const void *data, uint64_t size)
{
    struct device_memory *memory = memory_create(device, size, NULL, &error);
    EXPECT(memory);
    copy((struct place){.memory = memory}, (struct place){.host = (void *)data}, size);
    return memory;
}

static inline int int_at(struct device_memory *memory, uint64_t index)
{
    int value;
    copy((struct place){.host = &value}, (struct place){.memory = memory, .origin = {index * sizeof value}},
         sizeof value);
    return value;
}

// The kernel of Inputs/add.cl, on one work-item.
static inline struct device_command *add(struct device_program *program, const struct launch_argument *list)
{
    return command_launch(
        program, &(struct launch){.dimensions = 1, .global_size = {1}, .arguments = list, .argument_count = 2}, &error);
}

#endif
