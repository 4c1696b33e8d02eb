// Reads without a sampler, writes and queries, for every shape of image and kind of texel.
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

#define DEFINE(name, shape, suffix, coordinates)                                                                       \
    kernel void name(write_only shape##_t out, read_only shape##_t in)                                                 \
    {                                                                                                                  \
        int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);                                     \
        int4 mirrored = (int4)(get_image_width(in) - 1 - at.x, at.yzw);                                                \
        write_image##suffix(out, at.coordinates, read_image##suffix(in, mirrored.coordinates));                        \
    }

DEFINE(image1d, image1d, f, x)
DEFINE(image1d_buffer, image1d_buffer, f, x)
DEFINE(image1d_array, image1d_array, f, xy)
DEFINE(image2d, image2d, f, xy)
DEFINE(image2d_array, image2d_array, f, xyzw)
DEFINE(image3d, image3d, f, xyzw)
DEFINE(signed_texels, image2d, i, xy)
DEFINE(unsigned_texels, image2d, ui, xy)

kernel void channels(global float4 *out, global int4 *numbers, read_only image2d_t red, read_only image2d_t bgra,
                     read_only image2d_t integers)
{
    const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST | CLK_NORMALIZED_COORDS_FALSE;
    out[0] = read_imagef(red, (int2)0);
    out[1] = read_imagef(bgra, (int2)0);
    out[2] = read_imagef(red, border, (int2)-1);
    numbers[0] = read_imagei(integers, border, (float2)0.5f);
    numbers[1] = read_imagei(integers, border, (int2)-1);
}

kernel void queries(global int *out, read_only image3d_t solid, write_only image2d_array_t layers,
                    read_only image1d_array_t rows)
{
    vstore4(get_image_dim(solid), 0, out);
    vstore2(get_image_dim(layers), 2, out);
    out[6] = get_image_array_size(layers);
    out[7] = get_image_array_size(rows);
    out[8] = get_image_height(solid) * 10 + get_image_depth(solid);
    out[9] = get_image_channel_order(solid) == CLK_RGBA && get_image_channel_order(rows) == CLK_R;
    out[10] = get_image_channel_data_type(solid) == CLK_FLOAT && get_image_channel_data_type(layers) == CLK_UNORM_INT8;
}

/* TEST
only("vulkan", "bifrost")
def mirror(kernel, shape, size, order, channel, texels):
    form = f"{shape}:{order}:{channel}:{'x'.join(map(str, size))}"
    run(kernel, size, Image(form, Out(texels[..., ::-1, :])), Image(form, texels))

for shape, size in (("image1d", [5]), ("image1d_buffer", [6]), ("image1d_array", [4, 3]), ("image2d", [5, 3]),
                    ("image2d_array", [4, 2, 3]), ("image3d", [4, 3, 2])):
    mirror(shape, shape, size, "rgba", "float", random(float32, (*size[::-1], 4)))
for kernel, order, channel, dtype in (
        ("image2d", "rgba", "unorm_int8", uint8), ("image2d", "rg", "unorm_int16", uint16),
        ("image2d", "r", "half_float", float16), ("signed_texels", "rgba", "signed_int8", int8),
        ("signed_texels", "r", "signed_int32", int32), ("unsigned_texels", "rgba", "unsigned_int16", uint16)):
    mirror(kernel, "image2d", [4, 3], order, channel, random(dtype, (3, 4, len(order))))

run("channels", 1, Out([[2.5, 0, 0, 1], [0.2, 0.4, 1, 0], [0, 0, 0, 1]], ulp=2), Out([[-1, 2, -3, 4], [0, 0, 0, 0]]),
    Image("image2d:r:float:1x1", float32([2.5])), Image("image2d:bgra:unorm_int8:1x1", uint8([255, 102, 51, 0])),
    Image("image2d:rgba:signed_int16:1x1", int16([-1, 2, -3, 4])))
run("queries", 1, Out([4, 3, 2, 0, 5, 6, 7, 9, 32, 1, 1]), Image("image3d:rgba:float:4x3x2", np.zeros(96, float32)),
    Image("image2d_array:rgba:unorm_int8:5x6x7", InOut(np.zeros(840, uint8), None)),
    Image("image1d_array:r:float:2x9", np.zeros(18, float32)))
*/
