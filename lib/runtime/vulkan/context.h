// What the parts of the Vulkan device share. It needs Vulkan 1.1, and works from a module's reflection alone.
//
//   device.c    finds devices and describes them      program.c      loads modules
//   features.c  what they have, and modules need      pipeline.c     a kernel's layout and pipelines
//   options.c   compiler options that suit them       launch.c       checks and records a launch
//   memory.c    buffers, cut from large blocks        descriptors.c  binds its arguments
//   images.c    images and samplers                   transfers.c    records copies and fills
//   fusion.c    whether the driver fuses fma          batch.c        submits and times what was recorded
#ifndef ACLC_RUNTIME_VULKAN_CONTEXT_H
#define ACLC_RUNTIME_VULKAN_CONTEXT_H

#include "runtime/backend.h"
#include "runtime/heap.h"
#include "runtime/library.h"
#include "runtime/vulkan/reflection.h"

#include <vulkan/vulkan_core.h>

// clang-format off
#define VULKAN_FUNCTIONS(F)                                                                                            \
    F(vkCreateInstance) F(vkDestroyInstance) F(vkEnumeratePhysicalDevices) F(vkEnumerateDeviceExtensionProperties)     \
    F(vkGetPhysicalDeviceProperties) F(vkGetPhysicalDeviceProperties2) F(vkGetPhysicalDeviceFeatures2)                 \
    F(vkGetPhysicalDeviceMemoryProperties) F(vkGetPhysicalDeviceQueueFamilyProperties)                                 \
    F(vkGetPhysicalDeviceFormatProperties2) F(vkGetPhysicalDeviceImageFormatProperties)                                \
    F(vkCreateDevice) F(vkDestroyDevice) F(vkGetDeviceProcAddr) F(vkGetDeviceQueue) F(vkQueueSubmit)                   \
    F(vkCreateFence) F(vkDestroyFence) F(vkResetFences) F(vkWaitForFences)                                             \
    F(vkAllocateMemory) F(vkFreeMemory) F(vkMapMemory)                                                                 \
    F(vkCreateBuffer) F(vkDestroyBuffer) F(vkGetBufferMemoryRequirements) F(vkBindBufferMemory)                        \
    F(vkCreateImage) F(vkDestroyImage) F(vkGetImageMemoryRequirements) F(vkBindImageMemory)                            \
    F(vkCreateBufferView) F(vkDestroyBufferView) F(vkCreateImageView) F(vkDestroyImageView)                            \
    F(vkCreateSampler) F(vkDestroySampler) F(vkCreateShaderModule) F(vkDestroyShaderModule)                            \
    F(vkCreateDescriptorSetLayout) F(vkDestroyDescriptorSetLayout) F(vkCreatePipelineLayout)                           \
    F(vkDestroyPipelineLayout) F(vkCreateComputePipelines) F(vkDestroyPipeline) F(vkCreatePipelineCache)               \
    F(vkDestroyPipelineCache) F(vkGetPipelineCacheData) F(vkCreateDescriptorPool) F(vkResetDescriptorPool)             \
    F(vkDestroyDescriptorPool) F(vkAllocateDescriptorSets) F(vkUpdateDescriptorSets)                                   \
    F(vkCreateCommandPool) F(vkDestroyCommandPool) F(vkResetCommandPool) F(vkAllocateCommandBuffers)                   \
    F(vkBeginCommandBuffer) F(vkEndCommandBuffer) F(vkCmdBindPipeline) F(vkCmdBindDescriptorSets)                      \
    F(vkCmdPushConstants) F(vkCmdDispatch) F(vkCmdPipelineBarrier) F(vkCmdCopyBufferToImage)                           \
    F(vkCmdCopyImageToBuffer) F(vkCmdCopyBuffer) F(vkCmdFillBuffer)                                                    \
    F(vkCreateQueryPool) F(vkDestroyQueryPool) F(vkCmdResetQueryPool) F(vkCmdWriteTimestamp) F(vkGetQueryPoolResults)
// clang-format on

struct vulkan_functions {
    VULKAN_FUNCTIONS(LIBRARY_MEMBER)
};

// The devices that were found together share one.
struct vulkan_instance {
    atomic_uint references;
    struct vulkan_functions api;
    VkInstance handle;
};

// What the device has, which is also what is turned on. A group that it lacks stays zero.
struct vulkan_features {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDevice16BitStorageFeatures storage16;
    VkPhysicalDeviceVariablePointersFeatures pointers;
    VkPhysicalDevice8BitStorageFeatures storage8;
    VkPhysicalDeviceShaderFloat16Int8Features small;
    VkPhysicalDeviceShaderAtomicInt64Features atomic64;
    VkPhysicalDeviceBufferDeviceAddressFeatures address;
    VkPhysicalDeviceUniformBufferStandardLayoutFeatures layout;
    VkPhysicalDeviceShaderSubgroupExtendedTypesFeatures subgroup;
    VkPhysicalDeviceSubgroupSizeControlFeatures size_control;
    VkPhysicalDeviceVulkanMemoryModelFeatures model;
    VkPhysicalDeviceShaderIntegerDotProductFeatures dot;
    VkPhysicalDeviceMaintenance4Features maintenance4;
    VkPhysicalDeviceZeroInitializeWorkgroupMemoryFeatures zeroing;
    VkPhysicalDeviceRobustness2FeaturesEXT robustness;
};

struct vulkan_properties {
    VkPhysicalDeviceProperties2 core;
    VkPhysicalDeviceSubgroupProperties subgroup;
    VkPhysicalDeviceMaintenance3Properties maintenance3;
    VkPhysicalDeviceDriverProperties driver;
    VkPhysicalDeviceFloatControlsProperties floats;
    VkPhysicalDeviceSubgroupSizeControlProperties size_control;
};

// Where the device's memory is the host's, the first serves for the next two.
enum vulkan_heap {
    HEAP_BUFFERS,
    HEAP_UPLOADS, // the host writes, and kernels read
    HEAP_STAGING, // the host reads
    HEAP_IMAGES,
    HEAP_COUNT
};

enum fusion { FUSION_UNKNOWN, FUSES, SPLITS };

struct vulkan_device {
    struct device base;
    struct vulkan_instance *instance;
    const struct vulkan_functions *api;
    VkPhysicalDevice physical;
    uint32_t version; // the lower of the device's and ours
    struct vulkan_properties properties;
    const VkPhysicalDeviceLimits *limits;
    struct vulkan_features features;
    VECTOR(const char *) extensions; // those that it has and we can use
    VkPhysicalDeviceMemoryProperties memory;
    uint32_t queue_family;
    uint32_t timestamp_bits; // 0 if the queue has no clock
    bool has_format_flags2;
    bool is_old_lavapipe;
    _Atomic enum fusion fusion;

    // From vulkan_start() on.
    atomic_bool is_started;
    VkDevice logical;
    PFN_vkGetBufferDeviceAddress get_address; // null without device addresses
    pthread_mutex_t queue_lock;
    VkQueue queue;
    struct heap heaps[HEAP_COUNT];
    atomic_uint image_memory_types;
    VkSampler samplers[SAMPLER_LINEAR * 2]; // by their bits; made under the device's lock when first used
};

// Part of a block, which is one VkBuffer.
struct vulkan_buffer {
    VkBuffer handle; // null for a null pointer
    uint64_t offset, size;
    uint8_t *data; // null unless the host sees it
    VkDeviceAddress address;
    struct heap_piece piece; // if it has one to itself
};

struct vulkan_memory {
    struct device_memory base;
    struct vulkan_buffer buffer;
};

// An image buffer is a view of its storage. Any other image that has storage is a copy of it, which each launch that
// uses the image brings up to date: a driver chooses the pitch of a linear image, and so cannot take the user's.
struct vulkan_image {
    struct device_image base;
    VkImage handle; // null for an image buffer
    VkImageView view;
    VkBufferView texels;
    struct heap_piece piece;
    VkFormatFeatureFlags2 uses;
    atomic_bool has_layout; // it gets the general layout as it is first submitted, and keeps it
};

struct binding {
    uint32_t set, number;
    VkDescriptorType type;
    uint32_t block_size; // of a buffer that the host assembles
};

struct pipeline {
    const void *key; // its specialisation constants' ids and values
    size_t key_size;
    bool is_for_overlap;
    VkPipeline handle;
};

// Made at a kernel's first launch. From then on only its pipelines change.
struct kernel_layout {
    VkPipelineLayout handle;
    item_vector items; // the module's, then the kernel's
    VECTOR(struct binding) bindings;
    VECTOR(VkDescriptorSetLayout) sets;
    uint32_t push_size;
    VECTOR(struct pipeline) pipelines;
};

struct vulkan_program {
    struct device_program base;
    const uint32_t *words;
    size_t word_count;
    struct reflection reflection;
    struct vulkan_buffer *module_buffers; // in step with reflection.module_items
    pthread_mutex_t lock;                 // of the arena and all below
    VkShaderModule modules[2];            // the second is for launches whose buffers overlap
    VkPipelineCache cache;
    size_t saved_cache_size;
    struct kernel_layout *layouts; // in step with the kernels
};

// What a descriptor points at; the members that its type lacks are zero.
struct descriptor {
    VkDescriptorBufferInfo buffer;
    VkDescriptorImageInfo image;
    VkBufferView texels;
};

// What has been recorded since the last submission.
struct batch {
    struct arena arena;
    bool is_used, is_open, ends_with_result;
    uint32_t recorded_count, finished_count, query_count, next_query, pool;
    VECTOR(struct heap_piece) pieces;
    VECTOR(struct vulkan_image *) new_images;
    struct vulkan_buffer result; // what the last command leaves for the host: bytes that it read, or printed
    uint64_t submitted_ns, completed_ns, ticks[2 * LARGEST_BATCH];
    // What the last launch bound. A loop of launches usually binds the same again.
    VkPipeline pipeline;
    const struct kernel_layout *layout;
    const struct descriptor *descriptors;
};

struct vulkan_queue {
    struct device_queue base;
    struct arena arena;
    VkCommandPool command_pool;
    VkCommandBuffer prologue, commands;
    VkFence fence;
    VkQueryPool timestamps;
    VECTOR(VkDescriptorPool) descriptor_pools;
    struct batch batch;
};

// A launch that is being recorded.
struct vulkan_launch {
    struct call *call;
    struct vulkan_device *device;
    struct vulkan_queue *queue;
    const struct vulkan_program *program;
    const struct kernel_layout *layout;
    const struct launch *request;
};

static inline struct vulkan_device *vulkan_device_of(struct device *device)
{
    return (struct vulkan_device *)device;
}

// device.c
bool vulkan_succeeded(struct call *call, VkResult result, const char *action);
// Makes an object, and leaves `handle` null if that fails.
#define VULKAN_CREATE(call, device, type, info, handle)                                                                \
    (vulkan_succeeded(call, (device)->api->vkCreate##type((device)->logical, info, NULL, handle),                      \
                      "create a " #type) ||                                                                            \
     (*(handle) = VK_NULL_HANDLE, false))
// Makes the logical device, unless that is done.
bool vulkan_start(struct call *call, struct vulkan_device *device);

// features.c
void vulkan_query_features(struct call *call, struct vulkan_device *device);
bool vulkan_has_extension(const struct vulkan_device *device, const char *name, uint32_t core_version);
bool vulkan_check_module(struct call *call, const struct vulkan_program *program, bool is_trusted);

// spirv_tools.c
bool vulkan_validate(struct call *call, const struct vulkan_program *program);
struct bytes vulkan_assemble(struct arena *arena, const char *text); // empty if that fails

// fusion.c. It may run a kernel, so no lock may be held.
bool vulkan_fuses(struct call *call, struct vulkan_device *device);

// options.c
void vulkan_describe_floats(struct vulkan_device *device);
bool vulkan_add_compiler_options(struct call *call, struct device *device, unsigned needs, struct bytes *options);

// memory.c. A buffer can be read to the next multiple of 16 bytes, as uniform buffers are.
bool vulkan_shares_memory(const struct vulkan_device *device);
void vulkan_create_heaps(struct vulkan_device *device);
bool vulkan_allocate(struct call *call, struct vulkan_device *device, enum vulkan_heap heap, uint64_t size,
                     struct vulkan_buffer *buffer);
bool vulkan_bind_image(struct call *call, struct vulkan_device *device, struct vulkan_image *image);
struct vulkan_buffer vulkan_part_of(const struct device_memory *memory, uint64_t offset, uint64_t size);
bool vulkan_create_memory(struct call *call, struct device_memory *memory);
void vulkan_destroy_memory(struct device_memory *memory);

// images.c
bool vulkan_has_format(struct device *device, enum image_shape shape, struct image_format format,
                       enum image_access access);
VkFormatFeatureFlags2 vulkan_image_uses(enum image_shape shape, enum image_access access);
bool vulkan_create_image(struct call *call, struct device_image *image);
void vulkan_destroy_image(struct device_image *base);
bool vulkan_get_sampler(struct call *call, struct vulkan_device *device, uint32_t mask, VkSampler *sampler);

// program.c
bool vulkan_load(struct call *call, struct device_program *program, const struct program_source *source);
void vulkan_unload(struct device_program *base);
void *vulkan_save_cache(struct device_program *base, size_t *size);

// pipeline.c. The program's lock is held.
bool vulkan_lay_out_kernel(struct call *call, struct vulkan_program *program, uint32_t kernel);
bool vulkan_get_pipeline(struct call *call, const struct checked_launch *launch, const struct group_box *box,
                         bool is_for_overlap, VkPipeline *pipeline);
void vulkan_destroy_layout(const struct vulkan_device *device, struct kernel_layout *layout);

// launch.c
bool vulkan_prepare_launch(struct call *call, struct checked_launch *launch);
bool vulkan_record_launch(struct call *call, struct vulkan_queue *queue, const struct checked_launch *launch);
// Returns false for an item that is not one of the numbers that describe a launch.
bool vulkan_launch_number(const struct checked_launch *launch, const struct group_box *box, enum item_content content,
                          uint32_t axis, uint32_t *number);

// descriptors.c
bool vulkan_check_arguments(struct call *call, const struct checked_launch *launch, const struct kernel_layout *layout);
bool vulkan_bind_arguments(const struct vulkan_launch *launch);
// Writes what is the same for all of a launch: an argument, a fact about one, or a buffer's address.
void vulkan_write_item(const struct vulkan_launch *launch, const struct item *item, uint8_t *block);

// transfers.c
bool vulkan_record_transfer(struct call *call, struct vulkan_queue *queue, const struct transfer *transfer);
void vulkan_finish_transfer(const struct vulkan_queue *queue, const struct transfer *transfer);
// Copies between an image and its storage.
void vulkan_record_refresh(struct vulkan_queue *queue, struct vulkan_image *image, bool is_to_storage);

// batch.c
bool vulkan_record(struct call *call, struct device_queue *queue, const struct device_command *command, bool *is_last);
bool vulkan_submit(struct call *call, struct device_queue *queue);
bool vulkan_finish(struct call *call, struct device_queue *queue, const struct device_command *command,
                   struct outcome *outcome);
void vulkan_destroy_queue(struct device_queue *base);
// Later commands see all that earlier ones wrote.
void vulkan_record_barrier(const struct vulkan_queue *queue);
// Memory that lasts until the batch has finished.
bool vulkan_allocate_for_batch(struct call *call, struct vulkan_queue *queue, enum vulkan_heap heap, uint64_t size,
                               struct vulkan_buffer *buffer);
void vulkan_use_image(struct vulkan_queue *queue, struct vulkan_image *image);

#endif
