// An integer with few significant bits still overflows a half, and stays infinite when it is widened again.

/* TEST
x = np.array([0, 1, 2, 3, 15, -1, -2, -16], int32)
with np.errstate(over="ignore"):
    signed = ((x << 28 >> 28) << 15).astype(float16).astype(float32)
    unsigned = ((x & 15) << 15).astype(float16).astype(float32)
variants("", "-arch=spir64" if target == "vulkan" else "-O1")
run("widen", 8, Out(np.stack([signed, unsigned, signed, unsigned], 1)), x)
*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void widen(global float4 *out, global const int *in)
{
    int x = in[get_global_id(0)], s = (int)((uint)x << 28) >> 28 << 15;
    uint u = (x & 15) << 15;
    out[get_global_id(0)] = (float4)((float)(half)s, (float)(half)u, (float)convert_half(s), (float)(half)(float)u);
}
