// Sobel's edge filter: dark where the picture changes fast.

constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void edges(read_only image2d_t in, write_only image2d_t out)
{
    int2 pixel = {get_global_id(0), get_global_id(1)};
    float3 across = 0, down = 0;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++) {
            float3 colour = read_imagef(in, nearest, pixel + (int2)(x, y)).xyz;
            across += colour * (float)(x * (2 - y * y));
            down += colour * (float)(y * (2 - x * x));
        }
    write_imagef(out, pixel, (float4)(1 - sqrt(across * across + down * down), 1));
}
