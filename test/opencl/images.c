// Images of every type: transfers, maps, fills, samplers, and images in buffers.
// RUN: %on-each-device opencl-images
#include "Inputs/client.h"

static const cl_image_format integers = {CL_R, CL_SIGNED_INT32};
static const size_t corner[3];

static const struct shape {
    cl_mem_object_type type;
    const char *options;
    size_t size[3];
} shapes[] = {
    {CL_MEM_OBJECT_IMAGE1D, "-D T=image1d_t -D AT=x -D AXES=1", {5, 1, 1}},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER, "-D T=image1d_buffer_t -D AT=x -D AXES=1", {5, 1, 1}},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, "-D T=image1d_array_t -D AT=(int2)(x,y) -D AXES=2", {5, 3, 1}},
    {CL_MEM_OBJECT_IMAGE2D, "-D T=image2d_t -D AT=(int2)(x,y) -D AXES=2", {5, 3, 1}},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, "-D T=image2d_array_t -D AT=(int4)(x,y,z,0) -D AXES=3", {5, 3, 2}},
    {CL_MEM_OBJECT_IMAGE3D, "-D T=image3d_t -D AT=(int4)(x,y,z,0) -D AXES=3", {5, 3, 2}},
};

static cl_mem make_image(const struct shape *shape, const cl_image_format *format, cl_mem_flags flags, void *host)
{
    const size_t *size = shape->size;
    cl_image_desc description = {.image_type = shape->type,
                                 .image_width = size[0],
                                 .image_height = size[1],
                                 .image_depth = size[2],
                                 .image_array_size = size[shape->type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2]};
    if (shape->type != CL_MEM_OBJECT_IMAGE1D_BUFFER)
        return MAKE(clCreateImage, context, flags, format, &description, host);
    description.buffer = MAKE(clCreateBuffer, context, flags, size[0] * 4, host);
    return MAKE(clCreateImage, context, 0, format, &description, NULL);
}

static void test_shape(const struct shape *shape, cl_mem_flags flags)
{
    const size_t *size = shape->size, count = size[0] * size[1] * size[2];
    static int texels[30];
    int found[30];
    for (int i = 0; i < 30; i++)
        texels[i] = 100 + i;
    cl_mem in = make_image(shape, &integers, flags, texels), out = make_image(shape, &integers, 0, NULL);

    // The last texel is changed through a map, and the first by a fill.
    size_t last[] = {size[0] - 1, size[1] - 1, size[2] - 1}, row_pitch, slice_pitch;
    char *mapped =
        MAKE(clEnqueueMapImage, queue, in, CL_TRUE, CL_MAP_WRITE, corner, size, &row_pitch, &slice_pitch, NO_EVENTS);
    size_t y_pitch = shape->type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? slice_pitch : row_pitch;
    *(int *)(mapped + last[0] * 4 + last[1] * y_pitch + last[2] * slice_pitch) += 1000;
    OK(clEnqueueUnmapMemObject(queue, in, mapped, NO_EVENTS));
    OK(clEnqueueFillImage(queue, in, (int[4]){-5}, corner, (size_t[]){1, 1, 1}, NO_EVENTS));

    cl_kernel kernel = kernel_of(build("#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable\n"
                                       "kernel void k(read_only T in, write_only T out) {"
                                       "    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);"
                                       "    write_imagei(out, AT, read_imagei(in, AT) * 2);"
                                       "    for (int i = 0; i < 2 * AXES; i++) {" // writes outside are dropped
                                       "        int at[] = {get_global_id(0), get_global_id(1), get_global_id(2)};"
                                       "        at[i / 2] = i % 2 ? get_global_size(i / 2) : -65536;"
                                       "        x = at[0], y = at[1], z = at[2];"
                                       "        write_imagei(out, AT, 0); } }",
                                       shape->options));
    SET(kernel, 0, cl_mem, in);
    SET(kernel, 1, cl_mem, out);
    OK(clEnqueueNDRangeKernel(queue, kernel, 3, NULL, size, NULL, NO_EVENTS));
    cl_mem buffer = buffer_of(NULL, sizeof found + 4);
    OK(clEnqueueCopyImageToBuffer(queue, out, buffer, corner, size, 4, NO_EVENTS));
    OK(clEnqueueCopyBufferToImage(queue, buffer, in, 4, corner, size, NO_EVENTS));
    OK(clEnqueueCopyImage(queue, in, in, last, (size_t[]){1, 0, 0}, (size_t[]){1, 1, 1}, NO_EVENTS));
    OK(clEnqueueReadImage(queue, in, CL_TRUE, corner, size, 0, 0, found, NO_EVENTS));
    for (size_t i = 0; i < count; i++)
        EXPECT_EQUAL(found[i], 2 * (i == 0 ? -5 : i == 1 || i == count - 1 ? 1099 + (int)count : 100 + (int)i));
    EXPECT_EQUAL(clEnqueueReadImage(queue, in, CL_TRUE, (size_t[]){0, 0, 1}, size, 0, 0, found, NO_EVENTS),
                 CL_INVALID_VALUE);
    OK(clReleaseMemObject(in));
}

static void test_layers_as_rows(void)
{
    int texels[15], found[15];
    for (int i = 0; i < 15; i++)
        texels[i] = i * i;
    cl_mem array = make_image(&shapes[2], &integers, CL_MEM_COPY_HOST_PTR, texels);
    cl_mem plane = make_image(&shapes[3], &integers, 0, NULL);
    OK(clEnqueueCopyImage(queue, array, plane, corner, corner, shapes[2].size, NO_EVENTS));
    OK(clEnqueueReadImage(queue, plane, CL_TRUE, corner, shapes[3].size, 0, 0, found, NO_EVENTS));
    EXPECT(memcmp(found, texels, sizeof found) == 0);
}

static void test_fill(cl_channel_order order, cl_channel_type type, const void *colour, uint32_t expected)
{
    cl_mem image = make_image(&shapes[3], &(cl_image_format){order, type}, 0, NULL);
    uint32_t found = 0;
    OK(clEnqueueFillImage(queue, image, colour, corner, shapes[3].size, NO_EVENTS));
    OK(clEnqueueReadImage(queue, image, CL_TRUE, (size_t[]){4, 2, 0}, (size_t[]){1, 1, 1}, 0, 0, &found, NO_EVENTS));
    EXPECT_EQUAL(found, expected);
}

// A kernel's writes to a buffer show in the image that lies in it, through a sampler.
static void test_image_in_buffer(void)
{
    size_t pitch = 4 * QUERY(cl_uint, clGetDeviceInfo, device, CL_DEVICE_IMAGE_PITCH_ALIGNMENT);
    cl_mem buffer = buffer_of(NULL, 2 * pitch), out = buffer_of(NULL, 4);
    cl_image_desc description = {CL_MEM_OBJECT_IMAGE2D, 2, 2, .image_row_pitch = pitch, .buffer = buffer};
    cl_mem image = MAKE(clCreateImage, context, 0, &(cl_image_format){CL_R, CL_FLOAT}, &description, NULL);
    cl_program program = build("kernel void fill(global float *p) { p[get_global_id(0)] = get_global_id(0); }"
                               "kernel void k(read_only image2d_t image, sampler_t s, global int *out)"
                               "{ *out = read_imagef(image, s, (float2)(1.75f, 0.75f)).x; }",
                               NULL);
    cl_kernel fill = MAKE(clCreateKernel, program, "fill"), sample = kernel_of(program);
    SET(fill, 0, cl_mem, buffer);
    OK(launch(queue, fill, pitch / 2));
    SET(sample, 0, cl_mem, image);
    SET(sample, 1, cl_sampler, MAKE(clCreateSampler, context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST));
    SET(sample, 2, cl_mem, out);
    OK(launch(queue, sample, 1));
    EXPECT_EQUAL(read_int(queue, out, 0), pitch / 4 + 1);
    description.image_height = 3;
    EXPECT_EQUAL(CODE_OF(clCreateImage, context, 0, &integers, &description, NULL), CL_INVALID_IMAGE_SIZE);
}

int main(void)
{
    open_device();
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        test_shape(&shapes[i], CL_MEM_COPY_HOST_PTR);
        test_shape(&shapes[i], CL_MEM_USE_HOST_PTR);
    }
    test_layers_as_rows();
    test_fill(CL_BGRA, CL_UNORM_INT8, (float[]){2, 0.5F, -1, 0.2F}, 0x33ff8000);
    test_fill(CL_RG, CL_SNORM_INT16, (float[4]){-2, 0.5F}, 0x40008001);
    test_fill(CL_RG, CL_HALF_FLOAT, (float[4]){1, -2.5F}, 0xc1003c00);
    test_fill(CL_RGBA, CL_SIGNED_INT8, (int[]){-300, 300, -1, 5}, 0x05ff7f80);
    test_fill(CL_R, CL_UNSIGNED_INT16, (unsigned[4]){70000}, 0xffff);
    test_image_in_buffer();
    EXPECT_EQUAL(CODE_OF(clCreateImage2D, context, 0, &(cl_image_format){CL_LUMINANCE, CL_FLOAT}, 2, 2, 0, NULL),
                 CL_IMAGE_FORMAT_NOT_SUPPORTED);
}
