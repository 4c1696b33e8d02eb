// Gives each point to the nearest of some centres, and counts each centre's points.
// aclrun: --global 16384 --local 64 zeros:uint:16384 zeros:uint:48 in:float in:float int:48

kernel void nearest(global uint *chosen, global uint *counts, global const float4 *points, global const float4 *centres,
                    int centre_count)
{
    float4 point = points[get_global_id(0)];
    float least = MAXFLOAT;
    uint best = 0;
    for (int i = 0; i < centre_count; i++) {
        float4 offset = point - centres[i].wzyx;
        float square = dot(offset, offset);
        if (square < least) {
            least = square;
            best = i;
        }
    }
    chosen[get_global_id(0)] = best;
    atomic_inc(&counts[best]);
}
