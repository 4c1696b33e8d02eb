// An unspecified result must not disturb anything around it.

kernel void divide_by_zero(global int *out, int a, int b, int chosen)
{
    int divisor = 0, zero = 0, least = INT_MIN, minus_one = -1;
    if (chosen)
        divisor = b, out[0] = 1;
    else
        out[1] = 2;
    out[2] = a / divisor;
    out[3] = a % zero ? 7 : 7 + chosen;
    out[4] = clamp(least / minus_one, 5, 5 + chosen);
    out[5] = (1 / 0 | b) >> 1 & 1;
    out[6] = ((uint2)(a) / (uint2)(0, 2)).y;
}

kernel void convert_out_of_range(global int *out, int one)
{
    float huge = 1e10f;
    if ((int)huge > 0)
        out[0] = one;
    else
        out[0] = 1;
    out[1] = clamp(convert_int(INFINITY), 3, 2 + one);
    out[2] = ((int)1e10f | 2 * one) & 2;
}

kernel void fourth_lane(global uchar4 *bytes, global uint *words, uchar x)
{
    uchar3 three = (uchar3)(x, 7, 8);
    bytes[0] = as_uchar4(three);
    bytes[1] = (uchar4)(three.hi, three.odd);
    words[0] = as_uint(three) & 0xFFFFFF;
    words[1] = as_ulong((uint3)(1, 2, x).hi);
}

/* TEST
variants("-w -O0", "-w -O2", *(["-w -int8=0"] if target == "vulkan" else []))
run("divide_by_zero", 1, InOut(np.zeros(7, int32), [0, 2, 0, 7, 5, 1, 4], where=np.arange(7) != 2), 8, 2, 0)
run("convert_out_of_range", 1, Out([1, 3, 2]), 1)
run("fourth_lane", 1, Out(np.array([4, 7, 8, 0, 8, 0, 7, 0], uint8), where=np.array([1, 1, 1, 0, 1, 0, 1, 0], bool)),
    Out([0x080704, 4]), uint8(4))
*/
