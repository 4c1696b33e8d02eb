// Vulkan samples 3D images and arrays only with normalised coordinates, so the kernel scales them, and must then do so
// for a flat image that shares the sampler.
/* TEST
only("vulkan", "opencl")
volume, layers, flat = random(float32, (3, 5, 7, 4)), random(float32, (3, 5, 7, 4)), random(float32, (5, 7, 4))
images = (Image("image3d:rgba:float:7x5x3", volume), Image("image2d_array:rgba:float:7x5x3", layers),
          Image("image2d:rgba:float:7x5", flat))
expected = np.stack([volume, layers, np.broadcast_to(flat, volume.shape), volume], axis=3)
run("sample", (7, 5, 3), Out(expected), *images, Sampler("clamp_to_edge,nearest"), 0)
run("sample", (7, 5, 3), Out(expected), *images, Sampler("normalized,clamp_to_edge,nearest"), 1)
*/
constant sampler_t literal = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

kernel void sample(global float4 *out, read_only image3d_t volume, read_only image2d_array_t layers,
                   read_only image2d_t flat, sampler_t sampler, int is_normalised)
{
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    float4 corner = (float4)(x, y, z, 0);
    float4 at = is_normalised ? (corner + 0.5f) / (float4)(7, 5, 3, 1) : corner;
    out += ((z * 5 + y) * 7 + x) * 4;
    out[0] = read_imagef(volume, sampler, at);
    out[1] = read_imagef(layers, sampler, (float4)(at.xy, z, 0));
    out[2] = read_imagef(flat, sampler, at.xy);
    out[3] = read_imagef(volume, literal, corner);
}
