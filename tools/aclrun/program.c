// From the file on the command line to a program on a device. The compiler is loaded only for OpenCL C.
#include "aclrun.h"

#include "runtime/library.h"
#include "support/files.h"
#include "support/numbers.h"

#include <aclc/aclc.h>
#include <elf.h>
#include <libgen.h>
#include <string.h>

#define COMPILER_FUNCTIONS(F) F(aclc_compile) F(aclc_free_result)

// Every Vulkan device can dispatch this many work-groups along an axis.
enum { PORTABLE_GROUP_COUNT = 65535 };

struct compiler_functions {
    COMPILER_FUNCTIONS(LIBRARY_MEMBER)
};

enum program_kind { PROGRAM_SOURCE, PROGRAM_SPIRV, PROGRAM_BIFROST };

struct device *open_device(const struct command *command, struct diagnostics *diagnostics, struct device_choice choice)
{
    static struct device *(*const openers[])(const struct device_request *) = {
        [DEVICE_VULKAN] = open_vulkan_device,
        [DEVICE_SIMULATOR] = open_simulator_device,
        [DEVICE_MALI] = open_mali_device,
        [DEVICE_OPENCL] = open_opencl_device,
    };
    return openers[choice.kind](&(struct device_request){.arena = command->arena,
                                                         .diagnostics = diagnostics,
                                                         .index = choice.index,
                                                         .table_error = command->table_error,
                                                         .tuple_limit = command->tuple_limit});
}

// The name counts too, so that a damaged binary is refused as one and not read as source.
static enum program_kind kind_of(const struct program_source *source)
{
    const char *dot = strrchr(source->name, '.');
    if (source->size >= SELFMAG && !memcmp(source->data, ELFMAG, SELFMAG))
        return PROGRAM_BIFROST;
    if ((source->size >= 4 && !memcmp(source->data, "\x03\x02\x23\x07", 4)) || (dot && !strcmp(dot, ".spv")))
        return PROGRAM_SPIRV;
    return dot && !strcmp(dot, ".bi") ? PROGRAM_BIFROST : PROGRAM_SOURCE;
}

static bool check_choices(struct command *command, enum program_kind kind)
{
    struct location file = {.file = command->path};
    enum device_kind device = command->devices[0].kind;
    if (kind != PROGRAM_SOURCE && *command->build_options)
        return report_error_at(command->diagnostics, file, "--options needs OpenCL C, and this is already compiled");
    for (int i = 0; i <= command->compares; i++) {
        enum device_kind each = command->devices[i].kind;
        if (kind == PROGRAM_SPIRV && each != DEVICE_VULKAN)
            return report_error_at(command->diagnostics, file, "SPIR-V runs only on the device vulkan");
        if (kind == PROGRAM_BIFROST && each != DEVICE_SIMULATOR && each != DEVICE_MALI)
            return report_error_at(command->diagnostics, file, "Bifrost code runs only on the devices sim and mali");
        vector_for_each (step, &command->steps)
            if (step->specialisations.count && each != DEVICE_VULKAN)
                return report_error(command->diagnostics, "--spec needs the device vulkan");
    }
    return !command->shows_profile || device == DEVICE_SIMULATOR ||
           report_error(command->diagnostics, "--profile needs the device sim");
}

bool read_program(struct command *command, struct program_source *source)
{
    struct bytes file = {.arena = command->arena};
    if (!read_file(command->path, LARGEST_FILE, &file, command->diagnostics))
        return false;
    *source = (struct program_source){.name = command->path, .data = file.data, .size = file.size};
    enum program_kind kind = kind_of(source);
    if (!command->has_device)
        command->devices[0].kind = kind == PROGRAM_BIFROST || (kind == PROGRAM_SOURCE && command->shows_profile)
                                       ? DEVICE_SIMULATOR
                                       : DEVICE_VULKAN;
    return check_choices(command, kind);
}

// What the launches call for, so that source runs with no flag from the user.
static const char *implied_options(const struct command *command, enum device_kind kind, const struct device *device)
{
    bool is_vulkan = kind == DEVICE_VULKAN, has_offset = false, is_uniform = true;
    vector_for_each (step, &command->steps)
        for (int axis = 0; axis < 3; axis++) {
            uint32_t global = step->launch.global_size[axis], local = MAX(step->launch.local_size[axis], 1);
            has_offset |= step->launch.global_offset[axis] != 0;
            is_uniform &= global % local == 0 && !(is_vulkan && global / local > PORTABLE_GROUP_COUNT);
        }
    struct bytes options = {.arena = command->arena};
    if (!is_uniform)
        bytes_printf(&options, " -cl-arm-non-uniform-work-group-size");
    if (is_vulkan)
        bytes_printf(&options, " -cl-kernel-arg-info%s", has_offset ? " -global-offset" : "");
    if (kind == DEVICE_MALI)
        bytes_printf(&options, " --gpu %s", mali_device_gpu(device));
    if (kind == DEVICE_SIMULATOR && command->shows_profile)
        bytes_printf(&options, " -g");
    return bytes_text(&options);
}

static bool compile(struct command *command, enum device_kind kind, const struct device *device,
                    struct program_source *source)
{
    static const char *const names[] = {COMPILER_FUNCTIONS(LIBRARY_NAME) NULL};
    struct compiler_functions compiler;
    if (!load_library(ACLRUN_COMPILER, names, &compiler, command->diagnostics))
        return false;
    const struct aclc_result *result = compiler.aclc_compile(&(struct aclc_request){
        .target = kind == DEVICE_VULKAN ? ACLC_VULKAN : ACLC_BIFROST,
        .flags = command->diagnostics->colour ? ACLC_COLOUR : 0,
        .options =
            arena_printf(command->arena, "%s %s", implied_options(command, kind, device), command->build_options),
        .sources = &(struct aclc_file){source->name, source->data, source->size},
        .source_count = 1,
    });
    bytes_printf(&command->diagnostics->text, "%s", result->log);
    bool has_binary = result->succeeded && result->kernel_count && result->output_count;
    if (has_binary) {
        source->data = arena_copy(command->arena, result->outputs[0].data, result->outputs[0].size);
        source->size = result->outputs[0].size;
    } else if (result->succeeded) {
        report_error(command->diagnostics, "these --options make no binary to run");
    }
    compiler.aclc_free_result(result);
    return has_binary;
}

struct device_program *load_program(struct command *command, enum device_kind kind, struct device *device,
                                    const struct program_source *source)
{
    struct program_source loaded = *source;
    if (kind == DEVICE_OPENCL)
        loaded.build_options =
            arena_printf(command->arena, "-I \"%s\" %s", dirname(arena_printf(command->arena, "%s", source->name)),
                         command->build_options);
    else if (kind_of(source) == PROGRAM_SOURCE && !compile(command, kind, device, &loaded))
        return NULL;
    return device->load(device, &loaded);
}
