// Records commands, runs them, and times them.
#include "runtime/vulkan/context.h"

enum { TIMESTAMP_START, TIMESTAMP_END, TIMESTAMP_COUNT };

bool create_queue(struct vulkan_program *program)
{
    struct scope *scope = &program->scope;
    scope->api->vkGetDeviceQueue(scope->logical, scope->device->queue_family, 0, &program->queue);
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, scope->device->queue_family};
    VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandBufferCount = 1};
    VkQueryPoolCreateInfo queries = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                     .queryCount = TIMESTAMP_COUNT};
    return ADOPT(scope, COMMAND_POOL, vkCreateCommandPool, &pool, &commands.commandPool) &&
           succeeded(scope->diagnostics,
                     scope->api->vkAllocateCommandBuffers(scope->logical, &commands, &program->commands),
                     "allocate a command buffer") &&
           (!scope->device->timestamp_bits ||
            ADOPT(scope, QUERY_POOL, vkCreateQueryPool, &queries, &program->timestamps));
}

static void record_time(const struct vulkan_program *program, uint32_t query)
{
    if (!program->timestamps)
        return;
    if (query == TIMESTAMP_START)
        program->scope.api->vkCmdResetQueryPool(program->commands, program->timestamps, 0, TIMESTAMP_COUNT);
    program->scope.api->vkCmdWriteTimestamp(program->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                            program->timestamps, query);
}

static bool read_device_time(const struct vulkan_program *program, double *milliseconds)
{
    const struct scope *scope = &program->scope;
    uint64_t ticks[TIMESTAMP_COUNT] = {0};
    VkResult result =
        scope->api->vkGetQueryPoolResults(scope->logical, program->timestamps, 0, TIMESTAMP_COUNT, sizeof ticks, ticks,
                                          sizeof *ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    uint64_t passed =
        (ticks[TIMESTAMP_END] - ticks[TIMESTAMP_START]) & UINT64_MAX >> (64 - scope->device->timestamp_bits);
    *milliseconds = (double)passed * scope->device->properties.limits.timestampPeriod / 1e6;
    return succeeded(scope->diagnostics, result, "read the device's clock");
}

bool begin_commands(const struct vulkan_program *program)
{
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    if (!succeeded(program->scope.diagnostics, program->scope.api->vkBeginCommandBuffer(program->commands, &info),
                   "record commands"))
        return false;
    record_time(program, TIMESTAMP_START);
    return true;
}

bool run_commands(const struct vulkan_program *program, double *milliseconds)
{
    const struct vulkan_functions *api = program->scope.api;
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    record_time(program, TIMESTAMP_END);
    api->vkCmdPipelineBarrier(program->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                              VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL,
                              0, NULL);
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &program->commands};
    if (!succeeded(program->scope.diagnostics, api->vkEndCommandBuffer(program->commands), "record commands"))
        return false;
    double start = clock_ms();
    VkResult result = api->vkQueueSubmit(program->queue, 1, &submit, VK_NULL_HANDLE);
    if (result == VK_SUCCESS)
        result = api->vkQueueWaitIdle(program->queue);
    *milliseconds = clock_ms() - start;
    return succeeded(program->scope.diagnostics, result, "run the kernel") &&
           (!program->timestamps || read_device_time(program, milliseconds));
}
