// What a launch asks of the driver, seen by replacing entries in the device's table of Vulkan functions.
// RUN: aclspv %S/../Inputs/add.cl -decorate-distinct-buffers -o %t.spv
// RUN: rm -rf %t.cache && env XDG_CACHE_HOME=%t.cache runtime-driver-calls %t.spv
#include "../Inputs/device_test.h"
#include "runtime/vulkan/context.h"

static struct vulkan_functions driver;
static struct calls {
    unsigned pipelines, allocations, copies, submissions;
} calls;

static VkResult create_pipelines(VkDevice logical, VkPipelineCache cache, uint32_t count,
                                 const VkComputePipelineCreateInfo *infos, const VkAllocationCallbacks *allocator,
                                 VkPipeline *pipelines)
{
    calls.pipelines++;
    return driver.vkCreateComputePipelines(logical, cache, count, infos, allocator, pipelines);
}

static VkResult allocate(VkDevice logical, const VkMemoryAllocateInfo *info, const VkAllocationCallbacks *allocator,
                         VkDeviceMemory *memory)
{
    calls.allocations++;
    return driver.vkAllocateMemory(logical, info, allocator, memory);
}

static void copy_buffer(VkCommandBuffer commands, VkBuffer from, VkBuffer to, uint32_t count,
                        const VkBufferCopy *regions)
{
    calls.copies++;
    driver.vkCmdCopyBuffer(commands, from, to, count, regions);
}

static VkResult submit(VkQueue handle, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
    calls.submissions++;
    return driver.vkQueueSubmit(handle, count, infos, fence);
}

static void open_and_watch(struct device_settings settings)
{
    open_device("vulkan", settings);
    struct vulkan_functions *api = &vulkan_device_of(device)->instance->api;
    driver = *api;
    api->vkCreateComputePipelines = create_pipelines;
    api->vkAllocateMemory = allocate;
    api->vkCmdCopyBuffer = copy_buffer;
    api->vkQueueSubmit = submit;
    calls = (struct calls){0};
}

static void test_launches(const struct program_source *source, bool keeps_memory_apart)
{
    open_and_watch((struct device_settings){.keeps_memory_apart = keeps_memory_apart});
    uint32_t next = device_info(device)->buffer_alignment;
    struct device_program *program = program_load(device, source, &error);
    struct device_memory *memory = memory_create(device, next + 8, NULL, &error);
    EXPECT(program && memory);
    copy((struct place){.memory = memory}, (struct place){.host = (int[]){10, 20}}, 8);
    copy((struct place){.memory = memory, .origin = {next}}, (struct place){.host = (int[]){1, 2}}, 8);
    const arguments apart = {BUFFER(memory, 0, 8), BUFFER(memory, next, 8)}, same = {apart[0], apart[0]};
    EXPECT(queue_run(queue, add(program, apart), &error));
    EXPECT(calls.pipelines == 1 && calls.allocations && (calls.copies || !keeps_memory_apart));

    // Later launches copy nothing, build nothing and share a submission.
    calls = (struct calls){0};
    for (int i = 0; i < 8; i++)
        queue_push(queue, add(program, apart), NULL);
    EXPECT(queue_run(queue, add(program, apart), &error));
    EXPECT(!calls.pipelines && !calls.allocations && !calls.copies && calls.submissions == 1);
    EXPECT(int_at(memory, 0) == 30 && int_at(memory, 1) == 30);

    // Buffers that overlap get other code, which is kept too.
    for (int i = 0; i < 2; i++)
        EXPECT(queue_run(queue, add(program, same), &error) && calls.pipelines == 1);
    EXPECT(int_at(memory, 0) == 240 && int_at(memory, 1) == 150);
    memory_release(memory);
    program_release(program);
    close_device();
}

static bool has_option(unsigned needs, const char *option)
{
    const char *options = device_compiler_options(device, needs, &error);
    EXPECT(options);
    return strstr(options, option);
}

static void test_options(void)
{
    open_and_watch((struct device_settings){0});
    bool fuses = has_option(0, "-use-native-builtins=fma");
    EXPECT(calls.pipelines && vulkan_device_of(device)->fusion != FUSION_UNKNOWN);
    EXPECT(has_option(0, " -decorate-distinct-buffers") && has_option(NEED_DISTINCT_BUFFERS, " -distinct-buffers"));
    EXPECT(!has_option(NEED_DISTINCT_BUFFERS | NEED_DEVICE_ADDRESSES, " -distinct-buffers"));
    EXPECT(has_option(0, "-hack-loop-results=0") == !device_info(device)->caution);
    close_device();

    // The probe's answer is remembered.
    open_and_watch((struct device_settings){0});
    EXPECT(has_option(0, "-use-native-builtins=fma") == fuses && !calls.pipelines);
    close_device();
}

int main(int argc, char **argv)
{
    EXPECT(argc == 2);
    struct program_source source = read_binary(argv[1]);
    test_launches(&source, false);
    test_launches(&source, true);
    test_options();
}
