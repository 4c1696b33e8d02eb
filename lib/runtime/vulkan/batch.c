// A batch is one command buffer: its commands are recorded with a barrier after each, submitted, waited for, and then
// finished one by one. Only its last may leave something for the host to read.
#include "runtime/vulkan/context.h"

#include "runtime/printf.h"
#include "support/numbers.h"

#define WORK_STAGES (VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT)
#define WRITES (VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT)
#define ACCESSES (WRITES | VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_UNIFORM_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT)

static struct vulkan_device *device_of(const struct vulkan_queue *queue)
{
    return vulkan_device_of(queue->base.device);
}

static bool create_objects(struct call *call, struct vulkan_queue *queue)
{
    struct vulkan_device *device = device_of(queue);
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    VK_COMMAND_POOL_CREATE_TRANSIENT_BIT, device->queue_family};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkQueryPoolCreateInfo queries = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                     .queryCount = COUNT_OF(queue->batch.ticks)};
    if (!(queue->command_pool || VULKAN_CREATE(call, device, CommandPool, &pool, &queue->command_pool)) ||
        !(queue->fence || VULKAN_CREATE(call, device, Fence, &fence, &queue->fence)) ||
        !(queue->timestamps || !device->timestamp_bits ||
          VULKAN_CREATE(call, device, QueryPool, &queries, &queue->timestamps)))
        return false;
    VkCommandBuffer buffers[2];
    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, queue->command_pool,
                                        VK_COMMAND_BUFFER_LEVEL_PRIMARY, COUNT_OF(buffers)};
    if (!vulkan_succeeded(call, device->api->vkAllocateCommandBuffers(device->logical, &info, buffers),
                          "allocate a command buffer"))
        return false;
    queue->prologue = buffers[0];
    queue->commands = buffers[1];
    return true;
}

static void clear_batch(struct vulkan_queue *queue)
{
    const struct vulkan_device *device = device_of(queue);
    struct batch *batch = &queue->batch;
    if (!batch->is_used)
        return;
    device->api->vkResetCommandPool(device->logical, queue->command_pool, 0);
    for (uint32_t i = 0; i < MIN(batch->pool + 1, queue->descriptor_pools.count); i++)
        device->api->vkResetDescriptorPool(device->logical, queue->descriptor_pools.items[i], 0);
    vector_for_each (piece, &batch->pieces)
        heap_give(piece);
    arena_free(&batch->arena);
    *batch = (struct batch){0};
}

void vulkan_destroy_queue(struct device_queue *base)
{
    struct vulkan_queue *queue = (struct vulkan_queue *)base;
    const struct vulkan_device *device = device_of(queue);
    if (!queue->command_pool)
        return;
    clear_batch(queue);
    vector_for_each (pool, &queue->descriptor_pools)
        device->api->vkDestroyDescriptorPool(device->logical, *pool, NULL);
    device->api->vkDestroyQueryPool(device->logical, queue->timestamps, NULL);
    device->api->vkDestroyFence(device->logical, queue->fence, NULL);
    device->api->vkDestroyCommandPool(device->logical, queue->command_pool, NULL);
    arena_free(&queue->arena);
}

static bool begin_commands(struct call *call, const struct vulkan_queue *queue, VkCommandBuffer commands)
{
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    return vulkan_succeeded(call, device_of(queue)->api->vkBeginCommandBuffer(commands, &info), "record commands");
}

static bool open_batch(struct call *call, struct vulkan_queue *queue)
{
    clear_batch(queue); // of one that failed
    if (!queue->commands && !create_objects(call, queue))
        return false;
    queue->batch.is_used = true;
    return queue->batch.is_open = begin_commands(call, queue, queue->commands);
}

void vulkan_record_barrier(const struct vulkan_queue *queue)
{
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, WRITES, ACCESSES};
    device_of(queue)->api->vkCmdPipelineBarrier(queue->commands, WORK_STAGES, WORK_STAGES, 0, 1, &barrier, 0, NULL, 0,
                                                NULL);
}

bool vulkan_allocate_for_batch(struct call *call, struct vulkan_queue *queue, enum vulkan_heap heap, uint64_t size,
                               struct vulkan_buffer *buffer)
{
    struct batch *batch = &queue->batch;
    vector_reserve(&batch->arena, &batch->pieces, batch->pieces.count + 1);
    if (!vulkan_allocate(call, device_of(queue), heap, size, buffer))
        return false;
    vector_push(&batch->arena, &batch->pieces, buffer->piece);
    return true;
}

void vulkan_use_image(struct vulkan_queue *queue, struct vulkan_image *image)
{
    if (!image->has_layout)
        vector_push(&queue->batch.arena, &queue->batch.new_images, image);
}

static void record_time(struct vulkan_queue *queue, const struct device_command *command)
{
    const struct vulkan_functions *api = device_of(queue)->api;
    if (!command->completion.is_timed || !queue->timestamps)
        return;
    if (!queue->batch.query_count)
        api->vkCmdResetQueryPool(queue->commands, queue->timestamps, 0, COUNT_OF(queue->batch.ticks));
    api->vkCmdWriteTimestamp(queue->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queue->timestamps,
                             queue->batch.query_count++);
}

bool vulkan_record(struct call *call, struct device_queue *base, const struct device_command *command, bool *is_last)
{
    struct vulkan_queue *queue = (struct vulkan_queue *)base;
    struct batch *batch = &queue->batch;
    if (!batch->is_open && !open_batch(call, queue))
        return false;
    if (batch->recorded_count)
        vulkan_record_barrier(queue);
    record_time(queue, command);
    if ((command->kind == COMMAND_LAUNCH && !vulkan_record_launch(call, queue, &command->launch)) ||
        (command->kind == COMMAND_TRANSFER && !vulkan_record_transfer(call, queue, &command->transfer)))
        return false;
    record_time(queue, command);
    batch->recorded_count++;
    batch->ends_with_result = *is_last = batch->result.handle;
    return true;
}

// Under the lock of the device's queue, so that of two batches with the same new image the first to run does this.
static bool record_prologue(struct call *call, struct vulkan_queue *queue)
{
    const struct vulkan_functions *api = device_of(queue)->api;
    if (!begin_commands(call, queue, queue->prologue))
        return false;
    vector_for_each (image, &queue->batch.new_images) {
        VkImageMemoryBarrier barrier = {
            .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
            .dstAccessMask = ACCESSES,
            .newLayout = VK_IMAGE_LAYOUT_GENERAL,
            .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
            .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
            .image = (*image)->handle,
            .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, VK_REMAINING_ARRAY_LAYERS}};
        if (!atomic_exchange(&(*image)->has_layout, true))
            api->vkCmdPipelineBarrier(queue->prologue, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, WORK_STAGES, 0, 0, NULL, 0,
                                      NULL, 1, &barrier);
    }
    return vulkan_succeeded(call, api->vkEndCommandBuffer(queue->prologue), "record commands");
}

static bool submit(struct call *call, struct vulkan_queue *queue)
{
    struct vulkan_device *device = device_of(queue);
    bool has_prologue = queue->batch.new_images.count;
    const VkCommandBuffer buffers[] = {queue->prologue, queue->commands};
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .commandBufferCount = 1 + has_prologue,
                         .pCommandBuffers = buffers + !has_prologue};
    call_lock(call, &device->queue_lock);
    queue->batch.submitted_ns = device_clock_ns();
    bool is_submitted =
        (!has_prologue || record_prologue(call, queue)) &&
        vulkan_succeeded(call, device->api->vkQueueSubmit(device->queue, 1, &info, queue->fence), "submit work");
    call_unlock(call);
    return is_submitted;
}

bool vulkan_submit(struct call *call, struct device_queue *base)
{
    struct vulkan_queue *queue = (struct vulkan_queue *)base;
    const struct vulkan_device *device = device_of(queue);
    const struct vulkan_functions *api = device->api;
    struct batch *batch = &queue->batch;
    batch->is_open = false;
    if (!batch->recorded_count)
        return true;
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, WRITES, ACCESSES | VK_ACCESS_HOST_READ_BIT};
    api->vkCmdPipelineBarrier(queue->commands, WORK_STAGES, WORK_STAGES | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                              NULL, 0, NULL);
    if (!vulkan_succeeded(call, api->vkEndCommandBuffer(queue->commands), "record commands") || !submit(call, queue) ||
        !vulkan_succeeded(call, api->vkWaitForFences(device->logical, 1, &queue->fence, VK_TRUE, UINT64_MAX),
                          "run the kernel"))
        return false;
    batch->completed_ns = device_clock_ns();
    return vulkan_succeeded(call, api->vkResetFences(device->logical, 1, &queue->fence), "reset a fence") &&
           (!batch->query_count ||
            vulkan_succeeded(call,
                             api->vkGetQueryPoolResults(device->logical, queue->timestamps, 0, batch->query_count,
                                                        sizeof batch->ticks, batch->ticks, sizeof *batch->ticks,
                                                        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                             "read the device's clock"));
}

// The device's clock starts anywhere, so its last reading is taken for the moment at which the wait returned.
static uint64_t next_time(struct vulkan_queue *queue)
{
    const struct vulkan_device *device = device_of(queue);
    struct batch *batch = &queue->batch;
    uint64_t ticks = (batch->ticks[batch->query_count - 1] - batch->ticks[batch->next_query++]) &
                     UINT64_MAX >> (64 - device->timestamp_bits);
    double earlier_ns = (double)ticks * device->limits->timestampPeriod;
    return batch->completed_ns - (uint64_t)MIN(earlier_ns, (double)(batch->completed_ns - batch->submitted_ns));
}

static bool read_result(struct call *call, const struct vulkan_queue *queue, const struct device_command *command,
                        struct outcome *outcome)
{
    if (command->kind == COMMAND_TRANSFER) {
        vulkan_finish_transfer(queue, &command->transfer);
        return true;
    }
    const struct reflection *reflection = &((struct vulkan_program *)command->launch.program)->reflection;
    return collect_printed(call, reflection->printf_formats.items, reflection->printf_formats.count,
                           queue->batch.result.data, queue->batch.result.size, outcome);
}

bool vulkan_finish(struct call *call, struct device_queue *base, const struct device_command *command,
                   struct outcome *outcome)
{
    struct vulkan_queue *queue = (struct vulkan_queue *)base;
    struct batch *batch = &queue->batch;
    bool has_times = command->completion.is_timed && queue->timestamps;
    outcome->start_ns = has_times ? next_time(queue) : batch->submitted_ns;
    outcome->end_ns = has_times ? next_time(queue) : batch->completed_ns;
    if (++batch->finished_count < batch->recorded_count)
        return true;
    bool is_read = !batch->ends_with_result || read_result(call, queue, command, outcome);
    clear_batch(queue);
    return is_read;
}
