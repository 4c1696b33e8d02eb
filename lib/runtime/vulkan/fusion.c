// Finds out whether a driver fuses multiply-adds. No property says so, but Vulkan has all those that are decorated
// NoContraction computed alike, so one kernel can tell. The answer is kept on disk for each driver.
#include "runtime/vulkan/context.h"

#include "support/cache_folder.h"
#include "support/files.h"

#include <string.h>
#include <zlib.h>

// x[0] = fma(x[0], x[0], x[1]), where each element is 8 bytes. The type of an element goes between these.
static const char kernel_start[] = "OpCapability Shader\n"
                                   "OpExtension \"SPV_KHR_storage_buffer_storage_class\"\n"
                                   "OpExtension \"SPV_KHR_non_semantic_info\"\n"
                                   "%glsl = OpExtInstImport \"GLSL.std.450\"\n"
                                   "%reflection = OpExtInstImport \"NonSemantic.ClspvReflection.1\"\n"
                                   "OpMemoryModel Logical GLSL450\n"
                                   "OpEntryPoint GLCompute %fuse \"fuse\"\n"
                                   "OpExecutionMode %fuse LocalSize 1 1 1\n"
                                   "%name = OpString \"fuse\"\n"
                                   "OpDecorate %array ArrayStride 8\n"
                                   "OpDecorate %block Block\n"
                                   "OpMemberDecorate %block 0 Offset 0\n"
                                   "OpDecorate %x DescriptorSet 0\n"
                                   "OpDecorate %x Binding 0\n"
                                   "OpDecorate %result NoContraction\n";
static const char kernel_end[] =
    "%void = OpTypeVoid\n"
    "%function = OpTypeFunction %void\n"
    "%uint = OpTypeInt 32 0\n"
    "%zero = OpConstant %uint 0\n"
    "%one = OpConstant %uint 1\n"
    "%array = OpTypeRuntimeArray %element\n"
    "%block = OpTypeStruct %array\n"
    "%to_block = OpTypePointer StorageBuffer %block\n"
    "%to_element = OpTypePointer StorageBuffer %element\n"
    "%x = OpVariable %to_block StorageBuffer\n"
    "%fuse = OpFunction %void None %function\n"
    "%start = OpLabel\n"
    "%first = OpAccessChain %to_element %x %zero %zero\n"
    "%second = OpAccessChain %to_element %x %zero %one\n"
    "%factor = OpLoad %element %first\n"
    "%term = OpLoad %element %second\n"
    "%result = OpExtInst %element %glsl Fma %factor %factor %term\n"
    "OpStore %first %result\n"
    "OpReturn\n"
    "OpFunctionEnd\n"
    "%kernel = OpExtInst %void %reflection Kernel %fuse %name\n"
    "%argument = OpExtInst %void %reflection ArgumentStorageBuffer %kernel %zero %zero %zero\n";

static struct device_program *load_probe(struct call *call, struct device *device, bool is_double,
                                         struct device_error *error)
{
    const char *text = arena_printf(&call->scratch, "%s%s%s%s", is_double ? "OpCapability Float64\n" : "", kernel_start,
                                    is_double ? "%element = OpTypeFloat 64\n"
                                              : "%float = OpTypeFloat 32\n%element = OpTypeVector %float 2\n",
                                    kernel_end);
    struct bytes module = vulkan_assemble(&call->scratch, text);
    return program_load(device, &(struct program_source){.data = module.data, .size = module.size, .is_trusted = true},
                        error);
}

// (1 + d) * (1 + d) rounds to 1 + 2d, so only a fused sum is left with d * d.
static enum fusion run_probe(struct call *call, struct device *device, bool is_double)
{
    union operands {
        double wide[2];
        float narrow[4];
    } x = is_double ? (union operands){.wide = {1 + 0x1p-30, -1 - 0x1p-29}}
                    : (union operands){.narrow = {1 + 0x1p-15f, 0, -1 - 0x1p-14f, 0}};
    struct device_error error;
    struct device_program *program = load_probe(call, device, is_double, &error);
    struct device_queue *queue = queue_create(device, &error);
    const struct place host = {.host = &x}, buffer = {.memory = memory_create(device, sizeof x, NULL, &error)};
    const uint64_t extent[] = {sizeof x, 1, 1};
    const struct launch launch = {
        .dimensions = 1,
        .global_size = {1},
        .arguments = &(struct launch_argument){.kind = ARGUMENT_GLOBAL, .memory = buffer.memory, .size = sizeof x},
        .argument_count = 1};
    bool has_run = program && queue && buffer.memory &&
                   queue_run(queue, command_copy(device, &buffer, &host, extent, &error), &error) &&
                   queue_run(queue, command_launch(program, &launch, &error), &error) &&
                   queue_run(queue, command_copy(device, &host, &buffer, extent, &error), &error);
    memory_release(buffer.memory);
    queue_release(queue);
    program_release(program);
    return !has_run ? FUSION_UNKNOWN : (is_double ? x.wide[0] == 0x1p-60 : x.narrow[0] == 0x1p-30f) ? FUSES : SPLITS;
}

static enum fusion probe(struct call *call, struct device *device)
{
    enum fusion fusion = run_probe(call, device, false);
    return fusion == FUSES && device->info.fp64.is_present ? run_probe(call, device, true) : fusion;
}

// A file that says anything else is ignored, and replaced.
static const char *record_of(struct call *call, const struct device *device, enum fusion fusion)
{
    return arena_printf(&call->scratch, "%s %s multiply-adds\n", device->info.identity,
                        fusion == FUSES ? "fuses" : "splits");
}

static enum fusion recall_or_probe(struct call *call, struct device *device)
{
    const char *folder = cache_folder(&call->scratch, true), *identity = device->info.identity;
    if (!folder)
        return probe(call, device);
    const char *path =
        arena_printf(&call->scratch, "%s/driver-%08lx", folder, crc32_z(0, (const Bytef *)identity, strlen(identity)));
    struct diagnostics ignored = {.text.arena = &call->scratch};
    struct bytes stored = {.arena = &call->scratch};
    read_file(path, cache_size_limit(), &stored, &ignored);
    for (enum fusion fusion = FUSES; fusion <= SPLITS; fusion++)
        if (!strcmp(bytes_text(&stored), record_of(call, device, fusion)))
            return fusion;
    enum fusion fusion = probe(call, device);
    const char *record = record_of(call, device, fusion);
    if (fusion != FUSION_UNKNOWN)
        write_files(&(struct output_file){path, record, strlen(record)}, 1, &ignored);
    return fusion;
}

bool vulkan_fuses(struct call *call, struct vulkan_device *device)
{
    if (device->fusion == FUSION_UNKNOWN)
        device->fusion = recall_or_probe(call, &device->base);
    return device->fusion == FUSES;
}
