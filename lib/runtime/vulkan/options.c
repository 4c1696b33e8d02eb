// The compiler options that suit a device: all that it offers, and nothing that it lacks.
#include "runtime/vulkan/context.h"

#include "support/numbers.h"

// Sets of float widths are sums of 16, 32 and 64.
#define WIDTHS_WITH(floats, mode)                                                                                      \
    ((floats)->shader##mode##Float16 * 16u | (floats)->shader##mode##Float32 * 32u |                                   \
     (floats)->shader##mode##Float64 * 64u)

// A larger table in the code costs a driver time that grows faster than its size: lavapipe takes 20 s over 64 KiB.
enum { LARGEST_TABLE_IN_CODE = 2048 };

static unsigned present_widths(const struct vulkan_device *device)
{
    return device->features.small.shaderFloat16 * 16u | 32 | device->features.core.features.shaderFloat64 * 64u;
}

// A device may need several widths to have the same mode. Then it is declared for all of those, or for none.
static unsigned independent_widths(unsigned wanted, unsigned present, VkShaderFloatControlsIndependence independence)
{
    unsigned tied = independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE          ? present
                    : independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY ? present & ~32u
                                                                                        : 0;
    return wanted & present & (tied & ~wanted ? ~tied : ~0u);
}

// Keeping float subnormals is slow on many GPUs, and OpenCL does not ask for it.
static unsigned subnormal_widths(const struct vulkan_device *device)
{
    const VkPhysicalDeviceFloatControlsProperties *floats = &device->properties.floats;
    return independent_widths(WIDTHS_WITH(floats, DenormPreserve) & ~32u, present_widths(device),
                              floats->denormBehaviorIndependence);
}

static unsigned nearest_widths(const struct vulkan_device *device)
{
    const VkPhysicalDeviceFloatControlsProperties *floats = &device->properties.floats;
    return independent_widths(WIDTHS_WITH(floats, RoundingModeRTE), present_widths(device),
                              floats->roundingModeIndependence);
}

// fma() is exact whatever the device does.
static struct float_support support_for(const struct vulkan_device *device, unsigned width)
{
    if (!(present_widths(device) & width))
        return (struct float_support){0};
    return (struct float_support){true, subnormal_widths(device) & width,
                                  WIDTHS_WITH(&device->properties.floats, SignedZeroInfNanPreserve) & width,
                                  nearest_widths(device) & width, true};
}

void vulkan_describe_floats(struct vulkan_device *device)
{
    device->base.info.fp16 = support_for(device, 16);
    device->base.info.fp32 = support_for(device, 32);
    device->base.info.fp64 = support_for(device, 64);
}

// Adds the option with a list of the names whose bits are set, unless there are none.
static void add_list(struct bytes *options, const char *option, unsigned bits, const char *const names[3])
{
    for (unsigned i = 0; i < 3; i++)
        if (bits >> i & 1) {
            bytes_printf(options, "%s%s", option, names[i]);
            option = ",";
        }
}

static void add_widths(struct bytes *options, const char *option, unsigned widths)
{
    add_list(options, option, widths / 16, (const char *[]){"16", "32", "64"});
}

static void add_float_options(const struct vulkan_device *device, unsigned needs, struct bytes *options)
{
    unsigned present = present_widths(device);
    unsigned specials = WIDTHS_WITH(&device->properties.floats, SignedZeroInfNanPreserve) & present;
    bytes_printf(options, "%s%s", present & 16 ? "" : " -fp16=0", present & 64 ? "" : " -fp64=0");
    if (!specials)
        bytes_printf(options, " -signed-zero-inf-nan-preserve=none");
    else if (specials != present)
        add_widths(options, " -signed-zero-inf-nan-preserve=", specials);
    if (needs & NEED_OWN_FLOAT_MODES)
        return;
    add_widths(options, " -denorm-preserve=", subnormal_widths(device));
    add_widths(options, " -rounding-mode-rte=", nearest_widths(device));
}

static void add_storage_options(const struct vulkan_device *device, struct bytes *options)
{
    static const char *const places[] = {"ssbo", "ubo", "pushconstant"};
    const VkPhysicalDevice8BitStorageFeatures *bytes = &device->features.storage8;
    const VkPhysicalDevice16BitStorageFeatures *shorts = &device->features.storage16;
    add_list(options, " -no-8bit-storage=",
             (!bytes->storageBuffer8BitAccess) | !bytes->uniformAndStorageBuffer8BitAccess << 1 |
                 !bytes->storagePushConstant8 << 2,
             places);
    add_list(options, " -no-16bit-storage=",
             (!shorts->storageBuffer16BitAccess) | !shorts->uniformAndStorageBuffer16BitAccess << 1 |
                 !shorts->storagePushConstant16 << 2,
             places);
    bytes_printf(options, "%s%s -max-pushconstant-size=%u -max-ubo-size=%u -max-module-constants=%d",
                 device->features.small.shaderInt8 ? "" : " -int8=0",
                 device->features.layout.uniformBufferStandardLayout ? " -std430-ubo-layout" : "",
                 MIN(device->limits->maxPushConstantsSize, 256), MIN(device->limits->maxUniformBufferRange, 65536),
                 LARGEST_TABLE_IN_CODE);
}

bool vulkan_add_compiler_options(struct call *call, struct device *base, unsigned needs, struct bytes *options)
{
    struct vulkan_device *device = vulkan_device_of(base);
    if (needs & NEED_DEVICE_ADDRESSES && !base->info.has_device_addresses)
        return report_error(&call->diagnostics, "%s has no device addresses", base->info.name);
    // Without the promise, a launch that does pass one buffer twice gets the module less its decorations. With device
    // addresses no host can make it, since a kernel may find a buffer's address in memory.
    bool are_distinct = needs & NEED_DISTINCT_BUFFERS && !(needs & NEED_DEVICE_ADDRESSES);
    bytes_printf(options, "-cl-kernel-arg-info -%sdistinct-buffers%s%s%s%s%s", are_distinct ? "" : "decorate-",
                 needs & NEED_NON_UNIFORM ? " -cl-arm-non-uniform-work-group-size" : "",
                 needs & NEED_OFFSET ? " -global-offset-push-constant" : "",
                 needs & (NEED_64_BIT_POINTERS | NEED_DEVICE_ADDRESSES) ? " -arch=spir64" : "",
                 needs & NEED_DEVICE_ADDRESSES ? " -physical-storage-buffers" : "",
                 base->info.has_dot_product ? " -cl-arm-integer-dot-product" : "");
    bytes_printf(options, "%s%s", device->is_old_lavapipe ? "" : " -hack-loop-results=0",
                 vulkan_fuses(call, device) ? " -use-native-builtins=fma" : "");
    add_storage_options(device, options);
    add_float_options(device, needs, options);
    return true;
}
