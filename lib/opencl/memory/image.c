// Images: their formats, their creation, and the regions that commands name.
#include "opencl/memory/memory.h"

static cl_int read_format(cl_context context, const cl_image_format *given, struct image_format *format)
{
    if (!given)
        return api_fail(context, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the image format is null");
    cl_channel_order order = given->image_channel_order;
    cl_channel_type type = given->image_channel_data_type;
    bool is_packed_rgb = type == CL_UNORM_SHORT_565 || type == CL_UNORM_SHORT_555 || type == CL_UNORM_INT_101010;
    if (order < CL_R || order > CL_ABGR || type < CL_SNORM_INT8 || type > CL_UNORM_INT_101010_2 ||
        is_packed_rgb != (order == CL_RGB || order == CL_RGBx))
        return api_fail(context, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "0x%x with 0x%x is no image format", order, type);
    *format = (struct image_format){(enum channel_order)order, (enum channel_type)type};
    return CL_SUCCESS;
}

static bool device_takes_format(cl_device_id device, enum image_shape shape, struct image_format format,
                                cl_mem_flags flags)
{
    if (flags & CL_MEM_KERNEL_READ_AND_WRITE)
        return device->info->has_read_write_images &&
               device_has_format(device->device, shape, format, IMAGE_READ_WRITE);
    bool is_read = !(flags & CL_MEM_WRITE_ONLY);
    bool is_written =
        !(flags & CL_MEM_READ_ONLY) && (!is_read || shape != IMAGE_3D || device->info->has_3d_image_writes);
    return (!is_read || device_has_format(device->device, shape, format, IMAGE_READ_ONLY)) &&
           (!is_written || device_has_format(device->device, shape, format, IMAGE_WRITE_ONLY));
}

static bool context_takes_format(cl_context context, enum image_shape shape, struct image_format format,
                                 cl_mem_flags flags)
{
    bool is_taken = image_format_is_known(format);
    for (cl_uint i = 0; i < context->device_count && is_taken; i++)
        is_taken = device_takes_format(context->devices[i], shape, format, flags);
    return is_taken;
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint room,
                                  cl_image_format *formats, cl_uint *count_out)
{
    if (!handle_is(context, HANDLE_CONTEXT))
        return CL_INVALID_CONTEXT;
    enum image_shape shape;
    if (!image_shape_of_opencl_type(type, &shape) || (formats && !room) ||
        flags & ~(cl_mem_flags)(MEM_KERNEL_ACCESS | MEM_HOST_ACCESS | MEM_HOST_POINTER | CL_MEM_KERNEL_READ_AND_WRITE))
        return api_fail(context, CL_INVALID_VALUE, "the image type or the flags are unknown, or there is no room");
    cl_uint count = 0;
    for (unsigned i = 0; i < IMAGE_FORMAT_COUNT; i++) {
        if (!context_takes_format(context, shape, image_formats[i], flags))
            continue;
        if (formats && count < room)
            formats[count] = (cl_image_format){image_formats[i].order, image_formats[i].type};
        count++;
    }
    if (count_out)
        *count_out = count;
    return CL_SUCCESS;
}

static bool fits_device(const struct device_info *info, enum image_shape shape, const size_t sides[3], size_t layers)
{
    uint32_t most = shape == IMAGE_3D          ? info->max_image_3d
                    : shape == IMAGE_1D_BUFFER ? info->max_image_buffer
                                               : info->max_image_2d;
    return sides[0] <= most && sides[1] <= most && sides[2] <= most && layers <= info->max_image_layers;
}

static cl_int read_description(cl_context context, const cl_image_desc *given, struct image *image)
{
    if (!given || !image_shape_of_opencl_type(given->image_type, &image->shape) || given->num_mip_levels ||
        given->num_samples)
        return api_fail(context, CL_INVALID_IMAGE_DESCRIPTOR,
                        "the image's type is unknown, or it has levels or samples");
    cl_mem parent = given->buffer;
    bool is_buffer = handle_is(parent, HANDLE_MEMORY) && !mem_is_image(parent) && parent->handle.context == context;
    if (image->shape == IMAGE_1D_BUFFER ? !is_buffer : parent && !(is_buffer && image->shape == IMAGE_2D))
        return api_fail(context, CL_INVALID_IMAGE_DESCRIPTOR,
                        "an image buffer needs a buffer of its context, a 2D image may have one, and no other may");
    unsigned dimensions = image_dimensions(image->shape);
    size_t sides[3] = {given->image_width, dimensions > 1 ? given->image_height : 1,
                       dimensions > 2 ? given->image_depth : 1};
    size_t layers = image_is_array(image->shape) ? given->image_array_size : 1;
    if (!sides[0] || !sides[1] || !sides[2] || !layers)
        return api_fail(context, CL_INVALID_IMAGE_DESCRIPTOR, "the image is empty");
    bool fits = false;
    for (cl_uint i = 0; i < context->device_count; i++)
        fits |= fits_device(context->devices[i]->info, image->shape, sides, layers);
    if (!fits)
        return api_fail(context, CL_INVALID_IMAGE_SIZE, "an image of %zu x %zu x %zu in %zu layers is too large",
                        sides[0], sides[1], sides[2], layers);
    *image = (struct image){image->shape,       image->format,      (uint32_t)sides[0],
                            (uint32_t)sides[1], (uint32_t)sides[2], (uint32_t)layers};
    return CL_SUCCESS;
}

bool image_has_slices(const struct image *image)
{
    return image->shape == IMAGE_3D || image_is_array(image->shape);
}

bool image_settle_pitches(const struct image *image, const uint64_t extent[3], size_t *row_pitch, size_t *slice_pitch)
{
    size_t slice_size;
    *row_pitch = *row_pitch ? *row_pitch : (size_t)extent[0];
    if (*row_pitch < extent[0] || __builtin_mul_overflow(*row_pitch, extent[1], &slice_size))
        return false;
    *slice_pitch = *slice_pitch && image_has_slices(image) ? *slice_pitch : slice_size;
    return *slice_pitch >= slice_size && !__builtin_mul_overflow(*slice_pitch, extent[2], &slice_size);
}

static cl_int check_parent(cl_mem image)
{
    cl_context context = image->handle.context;
    // The last row needs no padding.
    if (image->size - image->row_pitch + mem_whole(image).extent[0] > image->parent->size)
        return api_fail(image, CL_INVALID_IMAGE_SIZE, "the image does not fit in its buffer");
    for (cl_uint i = 0; i < context->device_count && image->image.shape == IMAGE_2D; i++) {
        const struct device_info *info = context->devices[i]->info;
        if (image->row_pitch % info->image_pitch_alignment || (uintptr_t)image->host % info->buffer_alignment)
            return api_fail(image, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                            "an image in a buffer needs rows aligned to %u bytes, and a host pointer aligned to %u",
                            info->image_pitch_alignment, info->buffer_alignment);
    }
    return CL_SUCCESS;
}

static cl_int lay_out(cl_mem image, const cl_image_desc *given, const void *host)
{
    struct region whole = mem_whole(image);
    image->row_pitch = given->image_row_pitch;
    image->slice_pitch = given->image_slice_pitch;
    bool may_have_pitches = host || image->parent;
    if ((!may_have_pitches && (image->row_pitch || image->slice_pitch)) ||
        !image_settle_pitches(&image->image, whole.extent, &image->row_pitch, &image->slice_pitch) ||
        image->row_pitch % image_texel_size(image->image.format))
        return api_fail(image, CL_INVALID_IMAGE_DESCRIPTOR,
                        "the image's pitches do not suit its size or its host pointer");
    image->size = image->slice_pitch * (size_t)whole.extent[2];
    return image->parent ? check_parent(image) : CL_SUCCESS;
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                   const cl_image_format *format, const cl_image_desc *given, void *host,
                                   cl_int *code_out)
{
    struct image described = {0};
    cl_int code;
    if ((code = mem_check_properties(context, properties)) ||
        (code = read_format(context, format, &described.format)) ||
        (code = read_description(context, given, &described)) ||
        (code = mem_settle_flags(context, &flags, host, given->buffer)))
        return return_object(NULL, code, code_out);
    if (!context_takes_format(context, described.shape, described.format, flags))
        return return_object(
            NULL, api_fail(context, CL_IMAGE_FORMAT_NOT_SUPPORTED, "the device lacks this image format"), code_out);
    cl_mem image = mem_create(context, given->image_type, flags, host, given->buffer);
    if (!image)
        return return_object(NULL, api_fail_for_memory(context), code_out);
    properties_copy(&image->properties, properties);
    image->image = described;
    code = lay_out(image, given, host);
    return return_object(image, code ? code : mem_initialise(image, host), code_out);
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format, const cl_image_desc *given,
                     void *host, cl_int *code_out)
{
    return clCreateImageWithProperties(context, NULL, flags, format, given, host, code_out);
}

// OpenCL 1.1 had no descriptor, and so no error for one.
static cl_mem create_as_of_old(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                               const cl_image_desc *given, void *host, cl_int *code_out)
{
    cl_int code;
    cl_mem image = clCreateImage(context, flags, format, given, host, &code);
    return return_object(image, code == CL_INVALID_IMAGE_DESCRIPTOR ? CL_INVALID_IMAGE_SIZE : code, code_out);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                       size_t height, size_t row_pitch, void *host, cl_int *code_out)
{
    cl_image_desc given = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                           .image_width = width,
                           .image_height = height,
                           .image_row_pitch = row_pitch};
    return create_as_of_old(context, flags, format, &given, host, code_out);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                       size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void *host, cl_int *code_out)
{
    cl_image_desc given = {.image_type = CL_MEM_OBJECT_IMAGE3D,
                           .image_width = width,
                           .image_height = height,
                           .image_depth = depth,
                           .image_row_pitch = row_pitch,
                           .image_slice_pitch = slice_pitch};
    return create_as_of_old(context, flags, format, &given, host, code_out);
}

cl_int clGetImageInfo(cl_mem memory, cl_image_info query, size_t room, void *value, size_t *size)
{
    if (!handle_is(memory, HANDLE_MEMORY))
        return CL_INVALID_MEM_OBJECT;
    if (!mem_is_image(memory))
        return api_fail(memory, CL_INVALID_MEM_OBJECT, "a buffer was asked about as an image");
    struct reply reply = {memory, room, value, size};
    const struct image *image = &memory->image;
    switch (query) {
    case CL_IMAGE_FORMAT: return reply_value(reply, cl_image_format, {image->format.order, image->format.type});
    case CL_IMAGE_ELEMENT_SIZE: return reply_value(reply, size_t, image_texel_size(image->format));
    case CL_IMAGE_ROW_PITCH: return reply_value(reply, size_t, memory->row_pitch);
    case CL_IMAGE_SLICE_PITCH: return reply_value(reply, size_t, image_has_slices(image) ? memory->slice_pitch : 0);
    case CL_IMAGE_WIDTH: return reply_value(reply, size_t, image->width);
    case CL_IMAGE_HEIGHT: return reply_value(reply, size_t, image_dimensions(image->shape) > 1 ? image->height : 0);
    case CL_IMAGE_DEPTH: return reply_value(reply, size_t, image->shape == IMAGE_3D ? image->depth : 0);
    case CL_IMAGE_ARRAY_SIZE: return reply_value(reply, size_t, image_is_array(image->shape) ? image->layers : 0);
    case CL_IMAGE_BUFFER: return reply_value(reply, cl_mem, memory->parent);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return reply_value(reply, cl_uint, 0);
    default: return reply_unknown(reply, query);
    }
}

cl_int image_region(cl_mem memory, const size_t *origin, const size_t *extent, struct region *region)
{
    if (!origin || !extent)
        return api_fail(memory, CL_INVALID_VALUE, "an image's origin or region is null");
    const struct image *image = &memory->image;
    const uint32_t sides[3] = {image->width, image->height, image->depth * image->layers};
    for (unsigned axis = 0; axis < 3; axis++) {
        unsigned given = image->shape == IMAGE_1D_ARRAY && axis ? 3 - axis : axis; // its layer comes second
        if (!extent[given] || origin[given] > sides[axis] || extent[given] > sides[axis] - origin[given])
            return api_fail(memory, CL_INVALID_VALUE, "the region is empty, or leaves the image, in dimension %u",
                            given);
        uint64_t unit = axis ? 1 : image_texel_size(image->format);
        region->origin[axis] = origin[given] * unit;
        region->extent[axis] = extent[given] * unit;
    }
    return CL_SUCCESS;
}
