// Distances over a sphere between pairs of places: accurate math builtins.
// aclrun: --global 65536 --local 64 zeros:float:65536 in:float float:6371

kernel void haversine(global float *out, global const float4 *pairs, float radius)
{
    float4 p = pairs[get_global_id(0)];
    float north = sin((p.z - p.x) / 2), east = sin((p.w - p.y) / 2);
    float h = north * north + cos(p.x) * cos(p.z) * east * east;
    out[get_global_id(0)] = 2 * radius * atan2(sqrt(h), sqrt(1 - h));
}
