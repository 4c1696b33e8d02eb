// The self-test's kernels. kernels.c has their answers. `in[i]` is i, which no compiler can know.

#define ID get_global_id(0)
#define BUFFERS global uint *out, global const uint *in

kernel void integers(BUFFERS)
{
    uint x = in[ID] * 2654435761u, y = in[ID] + 3;
    ulong wide = (ulong)x * x;
    out[ID] = x / y + (int)x % (int)y + mul_hi(x, y) + rotate(x, y) + popcount(x) + (uint)(wide / y >> 7);
}

// Each function undoes another, so the errors of the hardware's tables must stay small.
kernel void functions(BUFFERS)
{
    float x = in[ID] + 1, sine = sin(x), cosine = cos(x), root = sqrt(x);
    float results[] = {exp(log(x)) / x,
                       root * root / x,
                       sine * sine + cosine * cosine,
                       rsqrt(x) * root,
                       native_exp2(native_log2(x)) * native_recip(x),
                       pow(x, 3) / (x * x * x)};
    out[ID] = 0;
    for (int i = 0; i < 6; i++)
        out[ID] |= !(fabs(results[i] - 1) < (i == 4 ? 1e-3f : 1e-5f)) << i;
}

// Drivers like to fold these as if x were finite and not -0.
kernel void special_values(BUFFERS)
{
    float x = as_float(in[ID] % 2 ? 0x7f800000 | in[ID] % 4 / 2 << 22 : 0x80000000 + in[0]);
    out[ID] = isnan(x - x) | isnan(x * 0) << 1 | signbit(x * 0) * (x == 0) << 2 | signbit(x + 0) * (x == 0) << 3 |
              (x != x) << 4;
}

// The product is 1 - k * k * 2^-46, which a multiply alone rounds to 1.
kernel void fused(BUFFERS)
{
    float step = in[ID] * 0x1p-23f;
    out[ID] = fma(1 + step, 1 - step, -1) * -0x1p46f;
}

// Odd numbers from 2049 lie half-way between two halves, and the smallest halves are subnormal.
kernel void halves(BUFFERS)
{
    ushort stored[2];
    vstore_half(2048.0f + in[ID], 0, (half *)stored);
    vstore_half(in[ID] * 0x1p-24f, 1, (half *)stored);
    out[ID] = vload_half(0, (half *)stored) + vload_half(1, (half *)stored) * 0x1p40f;
}

kernel void long_loop(BUFFERS)
{
    uint x = in[ID];
#pragma nounroll
    for (uint i = 0; i < 100000 * in[1]; i++)
        x = x * 1664525 + i;
    out[ID] = x;
}

// Work-items leave at different turns, each with the value that it loaded last.
kernel void divergent_loop(BUFFERS)
{
    uint i = in[ID], x;
    do
        x = in[i++];
    while (x % 11 != 10);
    out[ID] = x;
}

__attribute__((noinline)) uint cube(uint x)
{
    return x * x * x;
}

kernel void private_array(BUFFERS)
{
    uint cubes[200];
    for (uint i = 0; i < 200 * in[1]; i++)
        cubes[i] = cube(i + in[ID]);
    out[ID] = cubes[in[ID] * 7 % 200] + cube(in[3]);
}

// Each work-item reads what another wrote at the far end of local memory.
kernel void largest_group(BUFFERS)
{
    local uint shared[LOCAL_WORDS];
    uint i = get_local_id(0), size = get_local_size(0);
    for (uint at = i; at < LOCAL_WORDS; at += size)
        shared[at] = in[get_group_id(0)] * size + (LOCAL_WORDS - 1 - at) % size;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ID] = shared[LOCAL_WORDS - 1 - i];
}

// The work-items of 16 groups meet in 64 words, each of which has one kind of atomic.
kernel void atomics(BUFFERS)
{
    local uint count;
    uint x = in[ID], old = 0, seen;
    count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint ticket = atomic_inc(&count);
    global uint *word = out + ticket;
    switch (ticket % 4) {
    case 0: atomic_add(word, ticket); break;
    case 1: atomic_max(word, x / 64 + ticket); break;
    case 2: atomic_or(word, 1 << x / 64); break;
    default:
        while ((seen = atomic_cmpxchg(word, old, old + 3)) != old)
            old = seen;
    }
}

#ifdef cl_khr_subgroups
kernel void subgroups(BUFFERS)
{
    uint lane = in[get_sub_group_local_id()], size = get_sub_group_size();
    out[ID] = (sub_group_reduce_add(lane) != size * (size - 1) / 2) | (sub_group_broadcast(lane, 1) != 1) << 1 |
              (sub_group_scan_exclusive_add(in[1]) != lane) << 2 | sub_group_all(lane > 0) << 3 |
              !sub_group_any(lane == size - 1) << 4;
}
#endif

kernel void range(BUFFERS)
{
    uint i = get_group_id(0) * get_enqueued_local_size(0) + get_local_id(0);
    out[i] = ID - get_global_offset(0) + in[0];
}

// Each image has 64 texels of four bytes, which count from 0.
#define AT_2D (int2)(ID % 8, ID / 8)
#define AT_3D (int4)(ID % 4, ID / 4 % 4, ID / 16, 0)
#define BYTES(texel) as_uint(convert_uchar4_rte((texel) * 255))

constant sampler_t nearest = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant sampler_t linear = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
constant sampler_t repeating = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;

kernel void read_1d(BUFFERS, read_only image1d_t image)
{
    out[ID] = BYTES(read_imagef(image, repeating, (ID + 128.5f) / 64));
}

kernel void read_2d(BUFFERS, read_only image2d_t image)
{
    out[ID] = BYTES(read_imagef(image, AT_2D) + read_imagef(image, nearest, AT_2D + 8));
}

kernel void read_3d(BUFFERS, read_only image3d_t image)
{
    out[ID] = as_uint(convert_uchar4(read_imageui(image, nearest, AT_3D)));
}

kernel void read_array(BUFFERS, read_only image2d_array_t image)
{
    out[ID] = as_uint(convert_char4(read_imagei(image, nearest, convert_float4(AT_3D) + 0.25f)));
}

// Half-way to the next texel, each channel is 2 higher.
kernel void filter(BUFFERS, read_only image2d_t image)
{
    float4 texel = read_imagef(image, linear, convert_float2(AT_2D) + (float2)(1, 0.5f));
    out[ID] = BYTES(texel) - (ID % 8 < 7 ? 0x02020202 : 0);
}

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void read_halves(BUFFERS, read_only image2d_t image)
{
    out[ID] = BYTES(convert_float4(read_imageh(image, nearest, AT_2D)));
}
#endif

kernel void write_2d(BUFFERS, write_only image2d_t image)
{
    write_imagef(image, AT_2D, (255 - 4 * in[ID] - (float4)(0, 1, 2, 3)) / 255);
}
