// An integer with few significant bits still overflows a half, and stays infinite when it is widened again, whatever
// lies between the integer and the half.

/* TEST
x = np.array([0, 1, 2, 3, 15, -1, -2, -16], int32)
s, u = ((x << 28 >> 28) << 15).astype(float32), ((x & 15) << 15).astype(float32)
FORMS = {
    "(half)s": s, "(half)u": u, "convert_half(s)": s, "(half)(float)u": u, "(half)(long)s": s,
    "(half)(x > 1 ? (float)s : 3.0f)": np.where(x > 1, s, 3),
    "(half)((float)s + (float)u)": s + u,
    "(half)((float)u * -4.0f)": u * -4,
    "(half)((float)(x & 1) * 1048576.0f)": (x & 1) * 2.0 ** 20,
    "(half)((float)(ushort)(x << 15) + (float)(ushort)(x << 15))": (x & 1) * 2.0 ** 16,
    "(half)-fabs((float)s)": -abs(s),
    "(half)fmax((float)s, 0.0f)": np.maximum(s, 0),
    "(half)floor((float)s)": s,
    "(half)((float)u * (float)quarter)": u / 4,
    "convert_half4((float4)(1, (float)s, (float)u, 2)).y": s,
    "convert_half2((int2)(s, x)).x": s,
    "(half)(table[0] = (float)u, table[x & 0])": u,
    "(half)(scratch[i] = (float)u, scratch[i])": u,
    "(half)widened(u)": u,
}
append_source("""
kernel void widen(global float *out, global const int *in, global float *scratch, half quarter)
{
    int i = get_global_id(0), x = in[i], s = (int)((uint)x << 28) >> 28 << 15;
    uint u = (x & 15) << 15;
    float table[2];
""" + "".join(f"    out[{n} * 8 + i] = {form};\n" for n, form in enumerate(FORMS)) + "}\n")
with np.errstate(over="ignore"):
    expected = np.stack([np.asarray(v).astype(float16).astype(float32) for v in FORMS.values()])
variants("", "-arch=spir64" if target == "vulkan" else "-O1")
run("widen", 8, Out(expected), x, InOut(np.zeros(8, float32), None), float16(0.25))
run("count", 1, Out(np.array([0, 32768, np.inf, np.inf], float32)))
*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

float widened(uint u)
{
    return u;
}

kernel void count(global float *out)
{
#pragma nounroll
    for (float f = 0; f < 131072; f += 32768)
        *out++ = (half)f;
}
