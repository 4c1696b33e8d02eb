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

uint32_t open_devices(struct arena *arena, struct device_choice choice, const struct device_settings *settings,
                      struct device **devices, uint32_t most, struct device_error *error)
{
    if (choice.kind == DEVICE_OPENCL)
        return open_system_opencl(choice.detail, devices, most, error);
    const char *kind = device_kind_names[choice.kind];
    return devices_open(choice.detail ? arena_printf(arena, "%s:%s", kind, choice.detail) : kind, settings, devices,
                        most, error);
}

bool pass_on(struct command *command, const char *text)
{
    bytes_printf(&command->diagnostics->text, "%s", text);
    return false;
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

static bool passes_a_buffer_twice(const struct step *step)
{
    for (uint32_t i = 0; i < step->launch.argument_count; i++)
        for (uint32_t j = 0; j < i; j++)
            if (step->arguments[i].storage == step->arguments[j].storage &&
                step->arguments[i].passed.kind == ARGUMENT_GLOBAL && step->arguments[j].passed.kind == ARGUMENT_GLOBAL)
                return true;
    return false;
}

unsigned needs_of(const struct command *command, enum device_kind kind)
{
    static const char *const float_options[] = {"-fp16", "-fp64", "-denorm-", "-rounding-mode-"};
    unsigned needs = NEED_DISTINCT_BUFFERS;
    vector_for_each (step, &command->steps) {
        if (passes_a_buffer_twice(step))
            needs &= ~NEED_DISTINCT_BUFFERS;
        for (int axis = 0; axis < 3; axis++) {
            uint32_t global = step->launch.global_size[axis], local = MAX(step->launch.local_size[axis], 1);
            if (step->launch.global_offset[axis])
                needs |= NEED_OFFSET;
            if (global % local || (kind == DEVICE_VULKAN && global / local > PORTABLE_GROUP_COUNT))
                needs |= NEED_NON_UNIFORM;
        }
    }
    for (size_t i = 0; i < COUNT_OF(float_options); i++)
        if (strstr(command->build_options, float_options[i]))
            needs |= NEED_OWN_FLOAT_MODES;
    return needs;
}

// Returns null, having said why, if the device cannot meet the needs.
static const struct aclc_result *compile(struct command *command, const struct compiler_functions *compiler,
                                         struct device *device, const struct program_source *source, unsigned needs)
{
    enum device_kind kind = device_info(device)->kind;
    struct device_error error;
    const char *options = device_compiler_options(device, needs, &error);
    if (!options) {
        pass_on(command, error.text);
        return NULL;
    }
    return compiler->aclc_compile(&(struct aclc_request){
        .target = kind == DEVICE_VULKAN ? ACLC_VULKAN : ACLC_BIFROST,
        .flags = command->diagnostics->colour ? ACLC_COLOUR : 0,
        .options =
            arena_printf(command->arena, "%s%s %s", options,
                         kind == DEVICE_SIMULATOR && command->shows_profile ? " -g" : "", command->build_options),
        .sources = &(struct aclc_file){source->name, source->data, source->size},
        .source_count = 1,
    });
}

static bool load_binary(struct command *command, struct device *device, const struct program_source *source,
                        struct loaded_program *loaded)
{
    struct device_error error;
    loaded->program = program_load(device, source, &error);
    if (!loaded->program)
        return pass_on(command, error.text);
    const struct device_kernel *kernels = program_kernels(loaded->program, &loaded->kernel_count);
    loaded->signatures = arena_array(command->arena, struct signature, loaded->kernel_count);
    for (uint32_t i = 0; i < loaded->kernel_count; i++)
        loaded->signatures[i] = kernels[i].signature;
    return true;
}

// Logical addressing makes faster code, so device addresses are used only by a program that needs them.
static bool load_source(struct command *command, struct device *device, const struct program_source *source,
                        unsigned needs, struct loaded_program *loaded)
{
    static const char *const names[] = {COMPILER_FUNCTIONS(LIBRARY_NAME) NULL};
    struct compiler_functions compiler;
    if (!ACLRUN_HAS_COMPILER)
        return report_error_at(command->diagnostics, (struct location){.file = source->name},
                               "this aclrun was built without the compilers, and runs only .bi and .spv files");
    if (!load_library(ACLRUN_COMPILER, names, &compiler, command->diagnostics))
        return false;
    const struct aclc_result *result = compile(command, &compiler, device, source, needs);
    if (result && result->needs_device_addresses && device_info(device)->has_device_addresses) {
        compiler.aclc_free_result(result);
        result = compile(command, &compiler, device, source, needs | NEED_DEVICE_ADDRESSES);
    }
    if (!result)
        return false;
    pass_on(command, result->log);
    struct location file = {.file = source->name};
    if (result->succeeded && result->needs_device_addresses)
        report_warning_at(command->diagnostics, file,
                          "%s has no device addresses, so an address that one launch stores means nothing to another",
                          device_info(device)->name);
    bool has_binary = result->succeeded && result->kernel_count && result->output_count;
    if (result->succeeded && !has_binary)
        report_error_at(command->diagnostics, file, "there is no kernel, or these --options make no binary to run");
    // The user's options may ask for what the device lacks.
    bool is_loaded = has_binary && load_binary(command, device,
                                               &(struct program_source){.name = source->name,
                                                                        .data = result->outputs[0].data,
                                                                        .size = result->outputs[0].size,
                                                                        .is_trusted = !*command->build_options},
                                               loaded);
    compiler.aclc_free_result(result);
    return is_loaded;
}

bool load_program(struct command *command, struct device *device, const struct program_source *source, unsigned needs,
                  struct loaded_program *loaded)
{
    struct program_source given = *source;
    if (device_info(device)->kind == DEVICE_OPENCL)
        given.build_options =
            arena_printf(command->arena, "-I \"%s\" %s", dirname(arena_printf(command->arena, "%s", source->name)),
                         command->build_options);
    else if (kind_of(source) == PROGRAM_SOURCE)
        return load_source(command, device, source, needs, loaded);
    return load_binary(command, device, &given, loaded);
}
