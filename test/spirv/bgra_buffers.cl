// The option is for devices whose host binds a BGRA image buffer as RGBA. Here the driver swaps too, so the two cancel.
/* TEST
only("vulkan")
options("-hack-image1d-buffer-bgra")
texels = np.array([[255, 0, 0, 255], [0, 255, 255, 0]], uint8)
for order in "rgba", "bgra":
    run("read", 2, Out((texels / 255).astype(float32)), Image(f"image1d_buffer:{order}:unorm_int8:2", texels))
run("read_2d", 2, Out((texels[:, [2, 1, 0, 3]] / 255).astype(float32)), Image("image2d:bgra:unorm_int8:2x1", texels))
*/
kernel void read(global float4 *out, image1d_buffer_t image)
{
    out[get_global_id(0)] = read_imagef(image, (int)get_global_id(0));
}

kernel void read_2d(global float4 *out, image2d_t image)
{
    out[get_global_id(0)] = read_imagef(image, (int2)(get_global_id(0), 0));
}
