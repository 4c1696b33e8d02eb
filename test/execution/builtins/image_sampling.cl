// Every addressing and filter mode on every shape of image, against the formulas of the specification.

#define DEFINE(shape, coordinates)                                                                                     \
    kernel void sample_##shape(global float4 *out, read_only shape##_t image, sampler_t sampler, global float4 *at)    \
    {                                                                                                                  \
        out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)].coordinates);                         \
    }

DEFINE(image1d, x)
DEFINE(image1d_array, xy)
DEFINE(image2d, xy)
DEFINE(image2d_array, xyzw)
DEFINE(image3d, xyzw)

constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST | CLK_NORMALIZED_COORDS_FALSE;

kernel void literal_samplers(global float4 *out, read_only image2d_t flat, read_only image3d_t solid)
{
    const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST | CLK_NORMALIZED_COORDS_FALSE;
    int i = get_global_id(0);
    out[3 * i] = read_imagef(flat, border, (int2)(i - 2, 1));
    out[3 * i + 1] = read_imagef(flat, edge, (int2)(i - 2, i));
    out[3 * i + 2] = read_imagef(solid, edge, (int4)(i - 2, 1, i - 1, 0));
}

/* TEST
only("vulkan", "bifrost")
import itertools

def texel(texels, indices, addressing):
    for index in indices:
        size = len(texels)
        if addressing == "clamp" and not 0 <= index < size:
            return np.zeros(4)
        if addressing == "mirrored_repeat":
            index = min(index % (2 * size), ~index % (2 * size))
        texels = texels[index % size if addressing == "repeat" else min(max(index, 0), size - 1)]
    return texels

# `position` is in texels, slowest axis first.
def sample(texels, position, addressing, filtering):
    if filtering == "nearest":
        return texel(texels, np.floor(position).astype(int), addressing)
    corner, fraction = np.divmod(position - 0.5, 1)
    return sum(np.where(step, fraction, 1 - fraction).prod() * texel(texels, corner.astype(int) + step, addressing)
               for step in itertools.product((0, 1), repeat=len(position)))

for shape, size in (("image1d", [5]), ("image1d_array", [4, 3]), ("image2d", [5, 3]), ("image2d_array", [4, 2, 3]),
                    ("image3d", [4, 3, 2])):
    texels = random(float32, (*size[::-1], 4))
    image = Image(f"{shape}:rgba:float:{'x'.join(map(str, size))}", texels)
    axes = len(size) - shape.endswith("array")
    for addressing, filtering, is_normalized in itertools.product(
            ["none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"], ["nearest", "linear"], [False, True]):
        if "repeat" in addressing and not is_normalized:
            continue
        # Odd eighths are exact in any filter, and never on an edge between texels.
        at = np.zeros((16, 4))
        for axis, extent in enumerate(size):
            low, high = (2, 4 * extent - 3) if addressing == "none" and axis < axes else (-5 * extent, 9 * extent)
            at[:, axis] = (2 * random(int32, 16, low, high) + 1) / 8
        expected = [sample(texels[int(np.clip(np.rint(point[axes]), 0, size[-1] - 1))] if axes < len(size) else texels,
                           point[:axes][::-1], addressing, filtering) for point in at]
        if is_normalized:
            at[:, :axes] /= size[:axes]
        run(f"sample_{shape}", 16, Out(float32(expected), atol=0.02 * (filtering == "linear")), image,
            Sampler("normalized," * is_normalized + f"{addressing},{filtering}"), float32(at))

flat, solid = random(float32, (3, 4, 4)), random(float32, (3, 2, 5, 4))
expected = [[texel(flat, [1, i - 2], "clamp"), texel(flat, [i, i - 2], "none"), texel(solid, [i - 1, 1, i - 2], "none")]
            for i in range(8)]
run("literal_samplers", 8, Out(float32(expected)), Image("image2d:rgba:float:4x3", flat),
    Image("image3d:rgba:float:5x2x3", solid))
*/
