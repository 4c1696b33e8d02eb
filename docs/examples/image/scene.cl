// Draws a picture to filter: three shaded balls over a chequered floor.

constant float4 balls[] = {{0.30f, 0.52f, 0.20f, 0}, {0.66f, 0.40f, 0.15f, 0}, {0.62f, 0.72f, 0.17f, 0}};
constant float4 colours[] = {{0.9f, 0.25f, 0.2f, 1}, {0.95f, 0.75f, 0.2f, 1}, {0.2f, 0.55f, 0.9f, 1}};

kernel void scene(write_only image2d_t out)
{
    int2 pixel = {get_global_id(0), get_global_id(1)};
    float2 at = (convert_float2(pixel) + 0.5f) / convert_float2(get_image_dim(out));
    float3 colour = (float3)(0.75f, 0.85f, 0.95f);
    if (at.y > 0.5f) {
        int2 square = convert_int2(floor((float2)(at.x - 0.5f, 1) * 2 / (at.y - 0.2f)));
        colour = (square.x ^ square.y) & 1 ? 0.85f : 0.55f;
    }
    for (int i = 0; i < 3; i++) {
        float2 across = (at - balls[i].xy) / balls[i].z;
        float rise = 1 - dot(across, across);
        if (rise > 0)
            colour = colours[i].xyz * (0.55f + 0.45f * dot((float3)(across, sqrt(rise)), (float3)(-0.5f, -0.5f, 0.7f)));
    }
    write_imagef(out, pixel, (float4)(colour, 1));
}
