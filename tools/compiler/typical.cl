/**
 * For order-symbols: the habits of real applications' source, which the examples and tests are too tidy to have.
 * @param TILE The side of a tile
 */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#pragma OPENCL EXTENSION all : disable
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#ifndef TILE
#define TILE 8
#endif
#if defined(cl_khr_int64_base_atomics) && TILE > 16 || !defined TILE
#error "no"
#elif (TILE & 1) == 1 ? 1 : 'a' < 0
#define WIDTH 1
#else
#define WIDTH 4
#endif
#undef UNUSED
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define QUOTE(x) #x
#define REPEAT(f, ...) ({ f(0, __VA_ARGS__); f(1, __VA_ARGS__); })
#define VECTOR(type) JOIN(type, WIDTH)
#define STEP(i, sum, p) sum = fma(JOIN(vload, WIDTH)(i, p), (VECTOR(float))(0.5f), sum)

typedef enum mode { CLAMP, WRAP = 2, MIRROR } mode;
typedef struct Tensor {
    __global uchar *data; /**< The first element */
    int strides[3];
    union { float scale; int bits; };
} Tensor;
typedef struct { float4 low, high; float2 range; char flags[4]; mode mode; } Box;
struct Node;
__constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
static __constant float weights[2][3] = {{1.f / 4, 0.5, -2e-1f}, {M_PI_F, FLT_MAX, 0}};

inline Tensor make_tensor(__global uchar *data, uint stride, const uint offset);
inline Tensor make_tensor(__global uchar *data, uint stride, const uint offset)
{
    Tensor tensor = {.data = data, .strides = {sizeof(float), stride, stride * stride}};
    tensor.data += offset + get_global_id(0) * tensor.strides[0] + get_global_id(1) * stride;
    return tensor;
}

static inline __attribute__((always_inline, overloadable)) int border(int x, const int size, mode how)
{
    switch (how) {
    case CLAMP: return clamp(x, 0, size - 1);
    case WRAP: x %= size; break;
    default:
        do x = x < 0 ? -x : 2 * size - x - 2;
        while (x >= size || x < 0);
    }
    return x;
}

bool overlaps(const Box *a, __global const Box *restrict b, float3 *normal)
{
    const Box other = *b;
    *normal = normalize(cross(a->low.xyz, other.high.xyz));
    normal->z = fabs(dot(a->high, other.low)) + length(a->range);
    return all(a->low <= other.high) && !(a->range.x > other.range.y || other.flags[1]);
}

__kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
void product(const int k, const __global float *restrict a, const __global float4 *restrict b, __global float *c, int n)
{
    __local float tile[TILE][TILE + 1];
    const int x = get_local_id(0), y = get_local_id(1), row = get_group_id(1) * TILE + y;
    float4 sums[4];
#pragma unroll
    for (int i = 0; i < 4; ++i)
        sums[i] = 0.0f;
    for (int at = 0; at < k; at += TILE) {
        tile[y][x] = row < n && at + x < k ? a[mad24(row, k, at + x)] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        _Pragma(QUOTE(unroll)) for (int i = 0; i < TILE; i++)
            for (int j = 0; j < 4; j++)
                sums[j] = mad(tile[i][(y + j) / 2], b[(at + i) * n + x + j], sums[j]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (uint j = 0; j < 4u; j++)
        vstore4(sums[j].wzyx, j, c + row * n);
    for (int half_size = get_local_size(0) >> 1; half_size > 0; half_size /= 2)
        if (x < half_size)
            tile[y][x] = fmax(tile[y][x], tile[y][x + half_size]);
}

__kernel void filter(__global uchar *in, __global char *out, uint stride, uint offset, int size, float gain, long bias)
{
    Tensor source = make_tensor(in, stride, offset);
    VECTOR(float) sum = (VECTOR(float))0;
    REPEAT(STEP, sum, (__global const float *)source.data);
    int8 total = 0;
    for (int dy = -1; dy <= size; dy++) {
        int line = border(get_global_id(1) + dy, size, CLAMP);
        if (line == 3 || gain == 0.f)
            continue;
        total += convert_int8(vload8(0, in + line * stride)) * (short)dy >> 2;
        sum.s01 += weights[dy & 1][abs(line) % 3] * exp(-gain * sum.z) / sqrt(sum.w);
    }
    total.lo = select(total.hi, convert_int4_sat_rte(floor(sum) + round(sum)), isgreater(sum, (float4)gain));
    total.s7 = (int)((bias * total.s0 + (1L << 30)) / 3) ^ ~min(max(size, 1), 9) / size;
    vstore8(convert_char8_sat(total), 0, out + get_global_id(0) * 8);
    half8 halves = vload8(1, (__global half *)in);
    *(__global half8 *)out = fmin(halves * halves + 1.0h, (half8)(halves.even, tanh(halves.odd)));
}

__kernel void shade(__read_only image2d_t in, __write_only image2d_t out, __global Box *boxes, Box probe,
                    volatile __global int *count, __constant float *table)
{
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    if (at.x >= get_image_width(in) || at.y >= (int)get_global_size(1))
        return;
    float4 pixel = read_imagef(in, nearest, at);
    float3 normal;
    int stack[32] = {0}, depth = 1;
    while (depth && boxes != NULL) {
        const int index = stack[--depth];
        if (!overlaps(&probe, &boxes[index], &normal) || isnan(normal.x))
            break;
        stack[depth++] = border(2 * index + 1, 31, boxes[index].mode);
        boxes[atomic_inc(count)] = probe;
        pixel.xyz = mix(pixel.xyz, normal, table[index]) * pow(normal.y, 2.2f) + log(normal.z) * sin(normal.x);
    }
    pixel.w = native_divide(atan2(pixel.x, pixel.y), cos(as_float(depth)));
    write_imagef(out, at, clamp(pixel, 0.0f, 1.0f));
}
