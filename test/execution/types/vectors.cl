// Swizzles, lanes chosen at run time, comparisons, and the layout of 3-vectors.

kernel void swizzles(global float16 *out, global const float8 *in)
{
    int id = get_global_id(0);
    float8 v = in[id];
    float16 w = (float16)(v.s76543210, v.even, v.hi.lo, v.s3, 1);
    w.odd.hi = v.lo.wzyx;
    w.s0a += v.s55;
    out[id] = w;
}

kernel void run_time_lanes(global short16 *wide, global char4 *narrow)
{
    int id = get_global_id(0);
    short16 v = wide[id];
    char4 c = narrow[id];
    v[id] = v[15 - id] + c[id % 4];
    c[(id + 1) % 4] = id;
    wide[id] = v;
    narrow[id] = c;
}

kernel void comparisons(global char8 *bytes, global long2 *longs, global int3 *logic, global const float8 *in)
{
    int id = get_global_id(0);
    float8 v = in[id];
    bytes[id] = convert_char8(v) < (char)0;
    longs[id] = convert_long2(v.s01) >= convert_long2(v.s23);
    logic[id] = (v.s012 > 0 && v.s345 > 0) || !(v.s777 < 5);
}

kernel void three_lanes(global int3 *padded, global int *tight)
{
    int id = get_global_id(0);
    int3 v = padded[id];
    vstore3(v.zxy, id, tight);
    padded[id].y = sizeof v + vec_step(v);
}

/* TEST
ids = np.arange(16)
v = random(int32, (16, 8), -9, 9).astype(float32)
w = np.column_stack([v[:, ::-1], v[:, ::2], v[:, 4:6], v[:, 3], np.ones(16, float32)])
w[:, 9::2] = v[:, 3::-1]
w[:, [0, 10]] += v[:, [5, 5]]
run("swizzles", 16, Out(w), v)

wide, narrow = random(int16, (16, 16), -999, 999), random(int8, (16, 4))
new_wide, new_narrow = wide.copy(), narrow.copy()
new_wide[ids, ids] = wide[ids, 15 - ids] + narrow[ids, ids % 4]
new_narrow[ids, (ids + 1) % 4] = ids
run("run_time_lanes", 16, InOut(wide, new_wide), InOut(narrow, new_narrow))

lanes = np.arange(4) < 3
run("comparisons", 16, Out(-(v < 0).astype(int8)), Out(-(v[:, :2] >= v[:, 2:4]).astype(int64)),
    Out(-((v[:, :4] > 0) & (v[:, 3:7] > 0) | (v[:, 7:] >= 5)).astype(int32), where=lanes), v)

padded = random(int32, (16, 4))
run("three_lanes", 16, InOut(padded, np.where(np.arange(4) == 1, 20, padded), where=lanes), Out(padded[:, [2, 0, 1]]))
*/
