// What the parts of the Vulkan device share. It needs Vulkan 1.1.
#ifndef ACLC_RUNTIME_VULKAN_CONTEXT_H
#define ACLC_RUNTIME_VULKAN_CONTEXT_H

#include "runtime/library.h"
#include "runtime/vulkan/reflection.h"

#include <vulkan/vulkan_core.h>

// clang-format off
#define VULKAN_FUNCTIONS(F)                                                                                            \
    F(vkCreateInstance) F(vkDestroyInstance) F(vkEnumeratePhysicalDevices) F(vkEnumerateDeviceExtensionProperties)     \
    F(vkGetPhysicalDeviceProperties) F(vkGetPhysicalDeviceProperties2) F(vkGetPhysicalDeviceFeatures2)                 \
    F(vkGetPhysicalDeviceMemoryProperties) F(vkGetPhysicalDeviceQueueFamilyProperties)                                 \
    F(vkGetPhysicalDeviceFormatProperties) F(vkGetPhysicalDeviceImageFormatProperties)                                 \
    F(vkCreateDevice) F(vkDestroyDevice) F(vkGetDeviceProcAddr) F(vkGetDeviceQueue) F(vkQueueSubmit)                   \
    F(vkQueueWaitIdle) F(vkAllocateMemory) F(vkFreeMemory) F(vkMapMemory)                                              \
    F(vkCreateBuffer) F(vkDestroyBuffer) F(vkGetBufferMemoryRequirements) F(vkBindBufferMemory)                        \
    F(vkCreateImage) F(vkDestroyImage) F(vkGetImageMemoryRequirements) F(vkBindImageMemory)                            \
    F(vkCreateBufferView) F(vkDestroyBufferView) F(vkCreateImageView) F(vkDestroyImageView)                            \
    F(vkCreateSampler) F(vkDestroySampler) F(vkCreateShaderModule) F(vkDestroyShaderModule)                            \
    F(vkCreateDescriptorSetLayout) F(vkDestroyDescriptorSetLayout) F(vkCreatePipelineLayout)                           \
    F(vkDestroyPipelineLayout) F(vkCreateComputePipelines) F(vkDestroyPipeline) F(vkCreateDescriptorPool)              \
    F(vkDestroyDescriptorPool) F(vkAllocateDescriptorSets) F(vkUpdateDescriptorSets)                                   \
    F(vkCreateCommandPool) F(vkDestroyCommandPool) F(vkAllocateCommandBuffers) F(vkBeginCommandBuffer)                 \
    F(vkEndCommandBuffer) F(vkCmdBindPipeline) F(vkCmdBindDescriptorSets) F(vkCmdPushConstants) F(vkCmdDispatch)       \
    F(vkCmdPipelineBarrier) F(vkCmdCopyBufferToImage) F(vkCmdCopyImageToBuffer) F(vkCmdCopyBuffer)                     \
    F(vkCreateQueryPool) F(vkDestroyQueryPool) F(vkCmdResetQueryPool) F(vkCmdWriteTimestamp) F(vkGetQueryPoolResults)
// clang-format on

struct vulkan_functions {
    VULKAN_FUNCTIONS(LIBRARY_MEMBER)
};

struct vulkan_device {
    struct device base;
    struct vulkan_functions api;
    VkInstance instance;
    VkPhysicalDevice physical;
    uint32_t version; // the lower of the device's and ours
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    uint32_t queue_family;
    uint32_t timestamp_bits; // 0 if the queue has no clock
    VECTOR(struct vulkan_program *) programs;
};

struct owned_object {
    VkObjectType type;
    uint64_t handle;
};

// Objects that are destroyed together: a program's, or one launch's.
struct scope {
    struct arena *arena;
    struct vulkan_device *device;
    const struct vulkan_functions *api;
    struct diagnostics *diagnostics;
    VkDevice logical;
    PFN_vkGetBufferDeviceAddress get_address; // null unless the program uses physical addresses
    VECTOR(struct owned_object) objects;
};

struct mapped_buffer {
    VkBuffer handle; // null for a null pointer
    uint8_t *data;
    size_t size;
    VkDeviceAddress address;
};

struct device_image {
    VkImage handle;   // null for an image buffer
    VkImageView view; // likewise
    VkBufferView texels;
};

struct binding {
    uint32_t set, number;
    VkDescriptorType type;
    uint32_t block_size; // of a buffer that the host assembles
};

struct pipeline {
    VkSpecializationInfo specialisation;
    VkPipeline handle;
};

// Made at a kernel's first launch.
struct kernel_layout {
    VkPipelineLayout handle;
    VECTOR(struct item) items; // the module's, then the kernel's
    VECTOR(struct binding) bindings;
    VECTOR(VkDescriptorSetLayout) sets;
    uint32_t push_size;
    VECTOR(struct pipeline) pipelines;
};

// A program has a logical device to itself, with just the features that it needs.
struct vulkan_program {
    struct device_program base;
    const char *name;
    struct reflection reflection;
    struct scope scope;
    bool has_null_descriptors;
    uint32_t subgroup_size;
    VkQueue queue;
    VkCommandBuffer commands;
    VkQueryPool timestamps;
    VkShaderModule module;
    struct mapped_buffer *module_buffers; // in step with reflection.module_items
    struct kernel_layout *layouts;        // in step with the kernels
};

// What stands for one host buffer on the device. Arguments that pass the same one share this.
struct bound_buffer {
    struct mapped_buffer buffer;
    struct device_image image;
    VkFormatFeatureFlags image_uses;
    uint32_t first_argument;
};

struct vulkan_launch {
    const struct launch *request;
    struct vulkan_program *program;
    const struct kernel_layout *layout;
    struct scope scope;
    VECTOR(struct bound_buffer *) buffers;
    struct bound_buffer **argument_buffers; // by position; a null pointer has one with no handle
    VkDescriptorSet *sets;
};

// resources.c
bool succeeded(struct diagnostics *diagnostics, VkResult result, const char *action);
// Checks the result of a vkCreate call, and gives the scope what it made.
bool adopt(struct scope *scope, VkResult result, VkObjectType type, const void *handle);
#define ADOPT(scope, kind, create, info, handle)                                                                       \
    adopt(scope, (scope)->api->create((scope)->logical, info, NULL, handle), VK_OBJECT_TYPE_##kind,                    \
          (const void *)(handle))
void destroy_objects(struct scope *scope);
// The buffer is at least `size` bytes long; all of it is zero past `data`, which may be null.
bool create_buffer(struct scope *scope, const void *data, size_t size, struct mapped_buffer *buffer);
// A buffer in the memory that the host reads fastest.
bool create_buffer_for_host(struct scope *scope, size_t size, struct mapped_buffer *buffer);
bool allocate_memory(struct scope *scope, VkMemoryRequirements needs, VkMemoryPropertyFlags needed,
                     VkMemoryPropertyFlags preferred, VkDeviceMemory *memory);

// commands.c
bool create_queue(struct vulkan_program *program);
bool begin_commands(const struct vulkan_program *program);
// Afterwards the host and later commands see everything that these wrote. The time is by the device's clock if it has
// one, which leaves out the cost of submitting.
bool run_commands(const struct vulkan_program *program, double *milliseconds);

// images.c. An image's texels come from and go to a `staging` buffer; the image stays in the general layout.
bool create_image(struct scope *scope, const struct image *image, VkFormatFeatureFlags uses,
                  const struct mapped_buffer *staging, const char *name, struct device_image *created);
void record_upload(const struct vulkan_program *program, const struct image *image, VkBuffer staging, VkImage handle);
void record_download(const struct vulkan_program *program, const struct image *image, VkBuffer staging, VkImage handle);
bool create_sampler(struct scope *scope, uint32_t mask, VkSampler *sampler);

// features.c. Validates the module against the device, then makes program->scope.logical.
bool create_logical_device(struct vulkan_program *program, const struct program_source *source);

// pipeline.c. These return null on failure.
struct kernel_layout *get_layout(struct vulkan_program *program, uint32_t kernel);
const struct binding *find_binding(const struct kernel_layout *layout, const struct item *item);
VkPipeline get_pipeline(struct vulkan_program *program, uint32_t kernel, const VkSpecializationInfo *specialisation);

bool check_limit(const struct vulkan_program *program, uint32_t kernel, const char *what, uint64_t needed,
                 uint64_t most);

// arguments.c
bool bind_arguments(struct vulkan_launch *launch);
// The buffer that an item stands for, or null.
const struct mapped_buffer *buffer_of(const struct vulkan_launch *launch, const struct item *item);
// Writes what is the same for all of a launch: an argument, a fact about one, or a buffer's address.
void write_argument_item(const struct vulkan_launch *launch, const struct item *item, uint8_t *block);

// transfers.c
bool upload_images(const struct vulkan_launch *launch);
bool download_outputs(struct vulkan_launch *launch);

// dispatch.c
bool launch_on_vulkan(struct device *device, struct device_program *program, const struct launch *launch,
                      struct launch_result *result);

#endif
