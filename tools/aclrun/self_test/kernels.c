// Compiles each kernel of kernels.cl for the device, as a user's would be, and checks every word that it makes.
#include "self_test.h"

#include "support/numbers.h"

#include <string.h>

__asm__(".pushsection .rodata.self_test_source, \"a\"\n"
        "self_test_source: .incbin \"" SELF_TEST_SOURCE_PATH "\"\n"
        ".byte 0\n"
        ".popsection");
extern const char self_test_source[] __attribute__((visibility("hidden")));

enum { TEXELS = 64, SPARE_INPUTS = 16 };

static uint32_t zero(uint32_t i)
{
    (void)i;
    return 0;
}

static uint32_t own_number(uint32_t i)
{
    return i;
}

static uint32_t integers(uint32_t i)
{
    uint32_t x = i * 2654435761u, y = i + 3;
    return x / y + (uint32_t)((int32_t)x % (int32_t)y) + (uint32_t)((uint64_t)x * y >> 32) +
           (x << y % 32 | x >> -y % 32) + (uint32_t)__builtin_popcount(x) + (uint32_t)((uint64_t)x * x / y >> 7);
}

// Of -0, infinity, -0 and NaN in turn.
static uint32_t special_values(uint32_t i)
{
    return (uint32_t[]){0x04, 0x03, 0x04, 0x13}[i % 4];
}

static uint32_t square(uint32_t i)
{
    return i * i;
}

static uint32_t halves(uint32_t i)
{
    return 2048 + (i % 4 == 1 ? i - 1 : i + i % 2) + (i << 16);
}

static uint32_t long_loop(uint32_t x)
{
    for (uint32_t i = 0; i < 100000; i++)
        x = x * 1664525 + i;
    return x;
}

static uint32_t divergent_loop(uint32_t i)
{
    return i - i % 11 + 10;
}

static uint32_t private_array(uint32_t i)
{
    uint32_t x = i * 7 % 200 + i;
    return x * x * x + 27;
}

static uint32_t atomics(uint32_t i)
{
    return i >= 64 ? 0 : (uint32_t[]){16 * i, 15 + i, 0xffff, 48}[i % 4];
}

static uint32_t texel(uint32_t i)
{
    return 0x03020100 + i * 0x04040404;
}

static uint32_t inverted_texel(uint32_t i)
{
    return ~texel(i);
}

enum requirement { ANY_DEVICE, SPECIAL_VALUES, SUBGROUPS, HALF };

#define LARGEST_GROUP UINT32_MAX
#define IMAGE(shape, type, ...) TEXELS, .image = {IMAGE_##shape, {ORDER_RGBA, CHANNEL_##type}, __VA_ARGS__}

static const struct check {
    const char *title, *kernel;
    uint32_t (*answer)(uint32_t i);
    uint32_t global_size, local_size, offset;
    enum requirement requirement;
    struct image image; // its width is 0 if there is none
    bool writes_image;
} checks[] = {
    {"integer division and bit operations", "integers", integers, .global_size = 256},
    {"math functions", "functions", zero, .global_size = 256},
    {"NaN, infinity and -0", "special_values", special_values, 64, .requirement = SPECIAL_VALUES},
    {"fma rounds once", "fused", square, .global_size = 256},
    {"rounding to half", "halves", halves, .global_size = 128},
    {"a loop of 100,000 turns", "long_loop", long_loop, .global_size = 8},
    {"values that leave a divergent loop", "divergent_loop", divergent_loop, .global_size = 256},
    {"calls and private arrays", "private_array", private_array, .global_size = 256},
    {"atomics", "atomics", atomics, 1024, .local_size = 64},
    {"subgroups", "subgroups", zero, 256, 128, .requirement = SUBGROUPS},
    {"the largest group, with all local memory", "largest_group", own_number, 4096, .local_size = LARGEST_GROUP},
    {"more groups than one job takes", "range", own_number, 70000, .local_size = 1},
    {"an offset, and a smaller last group", "range", own_number, 1000, 48, .offset = 12345},
    {"repeating a 1D image", "read_1d", texel, IMAGE(1D, UNORM_INT8, 64, 1, 1, 1)},
    {"reading a 2D image and its border", "read_2d", texel, IMAGE(2D, UNORM_INT8, 8, 8, 1, 1)},
    {"reading a 3D image", "read_3d", texel, IMAGE(3D, UNSIGNED_INT8, 4, 4, 4, 1)},
    {"reading an image array", "read_array", texel, IMAGE(2D_ARRAY, SIGNED_INT8, 4, 4, 1, 4)},
    {"linear filtering", "filter", texel, IMAGE(2D, UNORM_INT8, 8, 8, 1, 1)},
    {"reading texels as half", "read_halves", texel, IMAGE(2D, UNORM_INT8, 8, 8, 1, 1), .requirement = HALF},
    {"writing an image", "write_2d", inverted_texel, IMAGE(2D, UNORM_INT8, 8, 8, 1, 1), .writes_image = true},
};

static bool meets(const struct device_info *info, enum requirement requirement)
{
    switch (requirement) {
    case SPECIAL_VALUES: return info->fp32.keeps_inf_and_nan;
    case SUBGROUPS: return info->subgroup_size > 1;
    case HALF: return info->fp16.is_present;
    default: return true;
    }
}

struct trial {
    struct bench *bench;
    const struct check *check;
    struct device_program *program;
    struct launch_argument arguments[3]; // out, in and the image
    uint32_t *words;
};

// The compiler's messages become the reason for a failure.
static bool build(struct trial *trial)
{
    struct bench *bench = trial->bench;
    struct diagnostics log = {.text.arena = bench->command->arena};
    struct command command = {.arena = log.text.arena, .diagnostics = &log};
    command.build_options = arena_printf(command.arena, "-cl-std=CL3.0 -w -kernel=%s -DLOCAL_WORDS=%u",
                                         trial->check->kernel, device_info(bench->device)->local_memory_size / 4);
    const struct program_source source = {
        .name = "self_test.cl", .data = self_test_source, .size = strlen(self_test_source)};
    struct loaded_program loaded = {0};
    bool is_built = load_program(&command, bench->device, &source, NEED_NON_UNIFORM | NEED_OFFSET, &loaded);
    trial->program = loaded.program;
    strncpy(bench->error.text, bytes_text(&log.text), sizeof bench->error.text - 1);
    return is_built;
}

static bool copy_image(struct trial *trial, bool is_to_host)
{
    const struct image *shape = &trial->check->image;
    const uint64_t extent[] = {shape->width * sizeof(uint32_t), shape->height, (uint64_t)shape->depth * shape->layers};
    const struct place host = {.host = trial->words}, image = {.image = trial->arguments[2].image};
    return bench_run(trial->bench, command_copy(trial->bench->device, is_to_host ? &host : &image,
                                                is_to_host ? &image : &host, extent, &trial->bench->error));
}

static bool give_arguments(struct trial *trial)
{
    struct bench *bench = trial->bench;
    uint32_t count = trial->check->global_size + SPARE_INPUTS, size = count * sizeof(uint32_t);
    trial->words = arena_array(bench->command->arena, uint32_t, count);
    for (unsigned position = 0; position < 2; position++) {
        for (uint32_t i = 0; i < count; i++)
            trial->words[i] = position ? i : 0;
        trial->arguments[position] = (struct launch_argument){
            .kind = ARGUMENT_GLOBAL, .memory = bench_upload(bench, trial->words, size), .size = size};
        if (!trial->arguments[position].memory)
            return false;
    }
    if (!trial->check->image.width)
        return true;
    for (uint32_t i = 0; i < TEXELS; i++)
        trial->words[i] = texel(i);
    trial->arguments[2] = (struct launch_argument){
        .kind = ARGUMENT_IMAGE, .image = image_create(bench->device, &trial->check->image, NULL, &bench->error)};
    return trial->arguments[2].image && copy_image(trial, false);
}

// Leaves the results in `words`.
static bool run_trial(struct trial *trial)
{
    struct bench *bench = trial->bench;
    const struct check *check = trial->check;
    if (!build(trial) || !give_arguments(trial))
        return false;
    const struct device_info *info = device_info(bench->device);
    uint32_t most = MIN(program_kernels(trial->program, &(uint32_t){0})->max_group_size, info->max_local_size[0]);
    const struct launch launch = {.dimensions = 1,
                                  .global_size = {check->global_size},
                                  .local_size = {MIN(check->local_size, 1u << (ceil_log2(most + 1) - 1))},
                                  .global_offset = {check->offset},
                                  .arguments = trial->arguments,
                                  .argument_count = check->image.width ? 3 : 2};
    return bench_run(bench, command_launch(trial->program, &launch, &bench->error)) &&
           (check->writes_image ? copy_image(trial, true)
                                : bench_download(bench, trial->arguments[0].memory, trial->words,
                                                 check->global_size * sizeof(uint32_t)));
}

static void judge(const struct trial *trial)
{
    const struct check *check = trial->check;
    uint32_t wrong_count = 0, first = 0;
    for (uint32_t i = 0; i < check->global_size; i++)
        if (trial->words[i] != check->answer(i) && !wrong_count++)
            first = i;
    if (wrong_count)
        bench_report(trial->bench, VERDICT_FAILED, "%s: word %u is %08x, not %08x (%u of %u are wrong)", check->title,
                     first, trial->words[first], check->answer(first), wrong_count, check->global_size);
    else
        bench_report(trial->bench, VERDICT_OK, "%s", check->title);
}

void check_kernels(struct bench *bench)
{
    if (!ACLRUN_HAS_COMPILER) {
        bench_report(bench, VERDICT_SKIPPED, "kernels in OpenCL C: this build has no compiler");
        return;
    }
    for (const struct check *check = checks; check < checks + COUNT_OF(checks); check++) {
        struct trial trial = {.bench = bench, .check = check};
        if (!meets(device_info(bench->device), check->requirement))
            bench_report(bench, VERDICT_SKIPPED, "%s: the device does not offer this", check->title);
        else if (run_trial(&trial))
            judge(&trial);
        else
            bench_report(bench, VERDICT_FAILED, "%s: %s", check->title,
                         reason_in(bench->command->arena, bench->error.text));
        memory_release(trial.arguments[0].memory);
        memory_release(trial.arguments[1].memory);
        image_release(trial.arguments[2].image);
        program_release(trial.program);
    }
}
