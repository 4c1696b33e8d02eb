// <aclc/mali.h>, on the simulator. panfrost.test runs it on the stand-in too.
// RUN: aclbi %S/Inputs/kernels.cl -o %t.bi
// RUN: mali-api-test simulator %t.bi
// The library stands alone, and exports only its interface.
// RUN: llvm-readelf --needed-libs --dyn-symbols %build/lib/libaclc-mali.so > %t.symbols
// RUN: FileCheck %s --implicit-check-not=libstdc --implicit-check-not=" bi_" --implicit-check-not=" sim_" < %t.symbols
// CHECK: aclc_mali_launch
#include <aclc/mali.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))
#define EXPECT_ERROR(call, text) EXPECT(!(call) && strstr(aclc_mali_log(mali), text))
#define BUFFER(start, bytes) {.kind = ACLC_MALI_BUFFER, .data = (start), .size = (bytes)}
#define VALUE(variable) {.kind = ACLC_MALI_VALUE, .data = &(variable), .size = sizeof(variable)}

enum { IMAGE_2D = 0x10f1, R = 0x10b0, FLOAT = 0x10de, LINEAR_TO_EDGE = 0x22 };

typedef struct aclc_mali_argument arguments[];

static struct aclc_mali *mali;
static struct aclc_mali_program *program;
static const struct aclc_mali_range four = {.dimensions = 1, .global_size = {4}};
static int factor = 3;

static void fail(const char *condition, int line)
{
    fprintf(stderr, "line %d: %s\n%s", line, condition, aclc_mali_log(mali));
    exit(EXIT_FAILURE);
}

static bool scale(int *out, int *in)
{
    return aclc_mali_launch(mali, program, "scale", &four, (arguments){BUFFER(out, 16), BUFFER(in, 16), VALUE(factor)},
                            3);
}

static void test_host_memory(void)
{
    int in[4] = {1, 2, 3, 4}, out[4] = {0};
    EXPECT(scale(out, in) && out[0] == 3 && out[3] == 12);
    EXPECT(scale(in, in) && in[1] == 6);
    EXPECT(scale(out, NULL) && out[2] == -1);
}

static void test_gpu_memory(void)
{
    int *shared = aclc_mali_allocate(mali, 256);
    EXPECT(shared && shared[63] == 0);
    shared[3] = 7;
    EXPECT(scale(shared + 32, shared) && shared[35] == 21);
    EXPECT_ERROR(scale(shared + 1, shared), "multiple of 128");
    aclc_mali_free(mali, shared);
    EXPECT_ERROR(aclc_mali_allocate(mali, 0), "0 bytes");
}

static void test_local_memory(void)
{
    int data[4] = {1, 2, 3, 4};
    struct aclc_mali_range group = {.dimensions = 1, .global_size = {4}, .local_size = {4}};
    arguments list = {BUFFER(data, sizeof data), {.kind = ACLC_MALI_LOCAL, .size = 16}};
    EXPECT(aclc_mali_launch(mali, program, "reverse", &group, list, 2) && data[0] == 4 && data[3] == 1);
    list[1].size = 40000;
    EXPECT_ERROR(aclc_mali_launch(mali, program, "reverse", &group, list, 2), "40000 bytes of local memory");
}

static void test_image_and_output(void)
{
    float texels[] = {1, 2};
    struct aclc_mali_range one = {.dimensions = 1, .global_size = {1}};
    arguments list = {{ACLC_MALI_IMAGE, texels, sizeof texels, true, {IMAGE_2D, R, FLOAT, 2, 1, 0, 0}, 0},
                      {.kind = ACLC_MALI_SAMPLER, .sampler = LINEAR_TO_EDGE}};
    EXPECT(aclc_mali_launch(mali, program, "show", &one, list, 2) && !strcmp(aclc_mali_output(mali), "1.50\n"));
    list[0].image.height = 2;
    EXPECT_ERROR(aclc_mali_launch(mali, program, "show", &one, list, 2), "does not hold its image's texels");
    list[0].image.channel_order = 0;
    EXPECT_ERROR(aclc_mali_launch(mali, program, "show", &one, list, 2), "unsupported type or format");
}

// The second row starts a whole pitch after the first, whether it is copied or used in place.
static void test_row_pitch(void)
{
    const struct aclc_mali_image image = {IMAGE_2D, R, FLOAT, 2, 2, 0, 0};
    size_t pitch = aclc_mali_row_pitch(mali, &image);
    float *shared = aclc_mali_allocate(mali, 2 * pitch), own[] = {0, 0, 9, 5, 7, 9};
    EXPECT(pitch == 64 && shared);
    shared[pitch / sizeof *shared] = 8;
    struct aclc_mali_range second_row = {.dimensions = 1, .global_size = {1}, .global_offset = {1}};
    arguments list = {{ACLC_MALI_PITCHED_IMAGE, shared, 2 * pitch, true, image, 0},
                      {.kind = ACLC_MALI_SAMPLER, .sampler = LINEAR_TO_EDGE}};
    EXPECT(aclc_mali_launch(mali, program, "show", &second_row, list, 2) && !strcmp(aclc_mali_output(mali), "4.00\n"));
    list[0].data = own;
    list[0].size = sizeof own;
    EXPECT(aclc_mali_launch(mali, program, "show", &second_row, list, 2) && !strcmp(aclc_mali_output(mali), "6.00\n"));
    aclc_mali_free(mali, shared);
}

static void test_parameters(void)
{
    struct aclc_mali_parameter parameter;
    EXPECT(!strcmp(aclc_mali_kernel_name(program, 1), "tally") && !aclc_mali_kernel_name(program, 4));
    EXPECT(aclc_mali_get_parameter(mali, program, "scale", 2, &parameter) && !strcmp(parameter.name, "factor") &&
           !strcmp(parameter.type_name, "int") && parameter.kind == ACLC_MALI_VALUE && parameter.size == 4);
    EXPECT(!aclc_mali_get_parameter(mali, program, "scale", 3, &parameter));
}

static void test_mistakes(void)
{
    EXPECT_ERROR(aclc_mali_load(mali, "kernel", 6), "not a .bi file");
    EXPECT_ERROR(aclc_mali_launch(mali, program, "absent", &four, NULL, 0), "no kernel named absent");
    EXPECT_ERROR(aclc_mali_launch(mali, program, NULL, &four, NULL, 0), "error: ");
    EXPECT_ERROR(aclc_mali_allocate(mali, SIZE_MAX), "cannot hold");
    EXPECT_ERROR(aclc_mali_launch(mali, program, "scale", &four, NULL, 0), "no argument for parameter 1");
    EXPECT_ERROR(aclc_mali_launch(mali, program, "tally", &four, (arguments){VALUE(factor)}, 1), "takes a buffer");
    EXPECT_ERROR(aclc_mali_launch(mali, program, "tally", &(struct aclc_mali_range){0}, NULL, 0), "dimensions");
}

int main(int argc, char **argv)
{
    static char binary[1 << 16];
    if (argc != 3)
        return EXIT_FAILURE;
    EXPECT(aclc_mali_open(strcmp(argv[1], "simulator") ? ACLC_MALI_HARDWARE : ACLC_MALI_SIMULATOR, &mali));
    EXPECT(!strcmp(aclc_mali_gpu(mali), "g52"));
    FILE *file = fopen(argv[2], "rb");
    EXPECT(file);
    program = aclc_mali_load(mali, binary, fread(binary, 1, sizeof binary, file));
    fclose(file);
    memset(binary, 0, sizeof binary);
    EXPECT(program);

    test_mistakes();
    // More launches than the stand-in has buffers, so a leak shows.
    for (int i = 0; i < 400; i++)
        test_host_memory();
    test_gpu_memory();
    test_local_memory();
    test_image_and_output();
    test_row_pitch();
    test_parameters();
    aclc_mali_unload(mali, program);
    aclc_mali_close(mali);
    return EXIT_SUCCESS;
}
