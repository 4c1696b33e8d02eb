// The builtins that generated kernels call, for the host. Each follows the specification's wording, lane by lane and in
// 128 bits, and shares nothing with the compiler's library.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define DEFINE __attribute__((overloadable))
#define VECTORS(F, ...) F(2, __VA_ARGS__) F(3, __VA_ARGS__) F(4, __VA_ARGS__) F(8, __VA_ARGS__) F(16, __VA_ARGS__)
#define LANES(n, type, lane)                                                                                           \
    {                                                                                                                  \
        type##n r;                                                                                                     \
        for (int i = 0; i < n; i++)                                                                                    \
            r[i] = lane;                                                                                               \
        return r;                                                                                                      \
    }
#define LIFT1(n, name, R, T) DEFINE R##n name(T##n a) LANES(n, R, name(a[i]))
#define LIFT2(n, name, R, T) DEFINE R##n name(T##n a, T##n b) LANES(n, R, name(a[i], b[i]))
#define LIFT3(n, name, R, T) DEFINE R##n name(T##n a, T##n b, T##n c) LANES(n, R, name(a[i], b[i], c[i]))
#define UNARY(name, R, T, value) DEFINE R name(T a) { return value; } VECTORS(LIFT1, name, R, T)
#define BINARY(name, R, T, value) DEFINE R name(T a, T b) { return value; } VECTORS(LIFT2, name, R, T)
#define TERNARY(name, T, value) DEFINE T name(T a, T b, T c) { return value; } VECTORS(LIFT3, name, T, T)

typedef __int128 wide;
#define BITS(T) ((int)sizeof(T) * 8)
#define IS_SIGNED(T) ((T)-1 < 0)
#define HIGHEST(T) (((wide)1 << (BITS(T) - IS_SIGNED(T))) - 1)
#define SATURATE(T, value) limit(value, IS_SIGNED(T) ? -HIGHEST(T) - 1 : 0, HIGHEST(T))
#define WHOLE(a) (a != a ? 0 : a > 0x1p70f ? (wide)1 << 70 : a < -0x1p70f ? -((wide)1 << 70) : (wide)a)

static wide limit(wide value, wide low, wide high)
{
    return value < low ? low : value > high ? high : value;
}

#define CONVERT(n, R, T, suffix) DEFINE R##n convert_##R##n##suffix(T##n a) LANES(n, R, convert_##R##suffix(a[i]))
#define CONVERSION(R, T, suffix, value) DEFINE R convert_##R##suffix(T a) { return value; } VECTORS(CONVERT, R, T, suffix)
#define TO_INTEGER(R, T) CONVERSION(R, T, , (R)a) CONVERSION(R, T, _sat, SATURATE(R, WHOLE(a)))
#define MEMORY(n, T)                                                                                                   \
    DEFINE T##n vload##n(size_t offset, const T *p) LANES(n, T, p[offset * n + i])                                     \
    DEFINE T##n vload##n(size_t offset, const constant T *p) LANES(n, T, p[offset * n + i])                            \
    DEFINE void vstore##n(T##n a, size_t offset, T *p) { for (int i = 0; i < n; i++) p[offset * n + i] = a[i]; }
#define SELECT(n, T, S) DEFINE T##n select(T##n a, T##n b, S##n c) LANES(n, T, c[i] < 0 ? b[i] : a[i])
#define ANY_TYPE(T, S)                                                                                                 \
    TO_INTEGER(char, T) TO_INTEGER(uchar, T) TO_INTEGER(short, T) TO_INTEGER(ushort, T)                                \
    TO_INTEGER(int, T) TO_INTEGER(uint, T) TO_INTEGER(long, T) TO_INTEGER(ulong, T)                                    \
    CONVERSION(half, T, , (float)a) CONVERSION(float, T, , a) VECTORS(SELECT, T, S)

#define INTEGER(T, S, U)                                                                                               \
    ANY_TYPE(T, S) VECTORS(MEMORY, T)                                                                                  \
    UNARY(abs, U, T, a < 0 ? -(wide)a : a)                                                                             \
    UNARY(clz, T, T, a ? __builtin_clzl((U)a) - (64 - BITS(T)) : BITS(T))                                              \
    UNARY(popcount, T, T, __builtin_popcountl((U)a))                                                                   \
    BINARY(min, T, T, b < a ? b : a)                                                                                   \
    BINARY(max, T, T, a < b ? b : a)                                                                                   \
    BINARY(abs_diff, U, T, a < b ? (wide)b - a : (wide)a - b)                                                          \
    BINARY(add_sat, T, T, SATURATE(T, (wide)a + b))                                                                    \
    BINARY(sub_sat, T, T, SATURATE(T, (wide)a - b))                                                                    \
    BINARY(hadd, T, T, ((wide)a + b) >> 1)                                                                             \
    BINARY(rhadd, T, T, ((wide)a + b + 1) >> 1)                                                                        \
    BINARY(mul_hi, T, T, (unsigned __int128)a * (unsigned __int128)b >> BITS(T))                                       \
    BINARY(rotate, T, T, ((unsigned __int128)(U)a << BITS(T) | (U)a) << (U)b % BITS(T) >> BITS(T))                     \
    TERNARY(bitselect, T, (a & ~c) | (b & c))
#define VOTE(n, S)                                                                                                     \
    DEFINE int any(S##n a) { int r = 0; for (int i = 0; i < n; i++) r |= a[i] < 0; return r; }                         \
    DEFINE int all(S##n a) { return !any(~a); }
#define INTEGERS(S) INTEGER(S, S, u##S) INTEGER(u##S, S, u##S) VECTORS(VOTE, S)

#define FLOAT(T, S)                                                                                                    \
    ANY_TYPE(T, S)                                                                                                     \
    UNARY(fabs, T, T, __builtin_fabsf(a))                                                                              \
    UNARY(floor, T, T, __builtin_floorf(a))                                                                            \
    UNARY(ceil, T, T, __builtin_ceilf(a))                                                                              \
    UNARY(trunc, T, T, __builtin_truncf(a))                                                                            \
    UNARY(rint, T, T, __builtin_rintf(a))                                                                              \
    BINARY(fmin, T, T, b < a || a != a ? b : a)                                                                        \
    BINARY(fmax, T, T, a < b || a != a ? b : a)                                                                        \
    TERNARY(clamp, T, fmin(fmax(a, b), c))                                                                             \
    TERNARY(mad, T, a * b + c)

// Work-items take turns, so these need not be atomic.
#define ATOMIC(name, space, T, value, ...)                                                                             \
    DEFINE T atomic_##name(volatile space T *p, ##__VA_ARGS__) { T old = *p; *p = value; return old; }
#define ATOMICS(space, T)                                                                                              \
    ATOMIC(add, space, T, (uint)old + a, T a) ATOMIC(sub, space, T, (uint)old - a, T a)                                \
    ATOMIC(inc, space, T, old + 1u) ATOMIC(dec, space, T, old - 1u) ATOMIC(xchg, space, T, a, T a)                     \
    ATOMIC(and, space, T, old & a, T a) ATOMIC(or, space, T, old | a, T a) ATOMIC(xor, space, T, old ^ a, T a)         \
    ATOMIC(min, space, T, min(old, a), T a) ATOMIC(max, space, T, max(old, a), T a)                                    \
    ATOMIC(cmpxchg, space, T, old == a ? b : old, T a, T b)

#define ARM_DOT(R, T)                                                                                                  \
    DEFINE R arm_dot(T##4 a, T##4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }                         \
    DEFINE R arm_dot_acc(T##4 a, T##4 b, R c) { return (uint)arm_dot(a, b) + c; }                                      \
    DEFINE R arm_dot_acc_sat(T##4 a, T##4 b, R c) { return SATURATE(R, (wide)arm_dot(a, b) + c); }

// The nearest half, or its neighbour if that lies on the wrong side of `a`.
static ushort round_to_half(float a, bool may_rise, bool may_fall)
{
    half nearest = a;
    int step = (nearest > a && !may_rise) ? -1 : (nearest < a && !may_fall) ? 1 : 0;
    return as_ushort(nearest) + (as_short(nearest) < 0 ? -step : step);
}
#define STORE_HALVES(n, mode)                                                                                          \
    DEFINE void vstore_half##n##mode(float##n a, size_t offset, half *p)                                               \
    { for (int i = 0; i < n; i++) vstore_half##mode(a[i], offset * n + i, p); }
#define STORE_HALF(mode, may_rise, may_fall)                                                                           \
    DEFINE void vstore_half##mode(float a, size_t offset, half *p)                                                     \
    { ((ushort *)p)[offset] = round_to_half(a, may_rise, may_fall); }                                                  \
    VECTORS(STORE_HALVES, mode)
#define LOAD_HALVES(n, unused) DEFINE float##n vload_half##n(size_t offset, const half *p) LANES(n, float, p[offset * n + i])
DEFINE float vload_half(size_t offset, const half *p) { return p[offset]; }

VECTORS(LOAD_HALVES, ) STORE_HALF(, true, true) STORE_HALF(_rte, true, true) STORE_HALF(_rtz, a < 0, a > 0)
STORE_HALF(_rtp, true, false) STORE_HALF(_rtn, false, true)
ARM_DOT(int, char) ARM_DOT(uint, uchar)
INTEGERS(char) INTEGERS(short) INTEGERS(int) INTEGERS(long)
FLOAT(half, short) FLOAT(float, int)
ATOMICS(global, int) ATOMICS(global, uint) ATOMICS(local, int) ATOMICS(local, uint)
