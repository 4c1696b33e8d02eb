// The extensions and OpenCL C features that a device reports: the compiler's that it can run, and the platform's own.
#include "interface/features.h"
#include "opencl/platform.h"
#include "opencl/program/il.h"

#include <stdio.h>
#include <string.h>

static const char *const own_extensions[] = {
    "cl_khr_il_program", // first, so that it can be left out
    "cl_khr_icd",
    "cl_khr_create_command_queue",
    "cl_khr_extended_versioning",
    "cl_khr_image2d_from_buffer",
    "cl_arm_non_uniform_work_group_size",
    "cl_arm_printf",
    NULL,
};

enum { MOST_NAMES = LANGUAGE_FEATURE_COUNT + COUNT_OF(own_extensions) };

const char *const *platform_extensions(void)
{
    return own_extensions + !il_translator();
}

unsigned device_abilities(cl_device_id device)
{
    const struct device_info *info = device->info;
    return (info->fp16.is_present ? NEEDS_HALF : 0) | (info->fp64.is_present ? NEEDS_DOUBLE : 0) |
           (info->has_int64 ? NEEDS_LONG : 0) | (info->has_int64_atomics ? NEEDS_LONG_ATOMICS : 0) |
           (info->subgroup_size ? NEEDS_SUBGROUPS : 0) | (info->has_3d_image_writes ? NEEDS_3D_IMAGE_WRITES : 0) |
           (info->has_read_write_images ? NEEDS_READ_WRITE_IMAGES : 0);
}

static cl_name_version with_version(const char *name, bool is_feature)
{
    unsigned major = is_feature ? 3 : strcmp(name, "cl_khr_integer_dot_product") == 0 ? 2 : 1;
    cl_name_version entry = {.version = CL_MAKE_VERSION(major, 0, 0)};
    snprintf(entry.name, sizeof entry.name, "%s", name);
    return entry;
}

cl_int reply_extensions(struct reply reply, cl_device_id device, enum extension_list list)
{
    cl_name_version entries[MOST_NAMES];
    size_t count = 0;
    bool wants_features = list == FEATURE_VERSIONS;
    for (const char *const *name = platform_extensions(); *name && !wants_features; name++)
        entries[count++] = with_version(*name, false);
    for (size_t i = 0; device && i < LANGUAGE_FEATURE_COUNT; i++) {
        const struct language_feature *feature = &language_features[i];
        if (!(feature->needs & ~device_abilities(device)) && (feature->name[0] == '_') == wants_features)
            entries[count++] = with_version(feature->name, wants_features);
    }
    if (list != EXTENSION_NAMES)
        return reply_bytes(reply, entries, count * sizeof *entries);
    char text[MOST_NAMES * CL_NAME_VERSION_MAX_NAME_SIZE] = "", *end = text;
    for (size_t i = 0; i < count; i++)
        end = stpcpy(stpcpy(end, i ? " " : ""), entries[i].name);
    return reply_text(reply, text);
}
