// A program's own functions join the builtins of their name, however they are declared.
#ifdef __cplusplus
#define OVERLOAD
#else
#define OVERLOAD __attribute__((overloadable))
#endif

typedef struct {
    float value, slope;
} Dual;

OVERLOAD int mix(int from, int to, int weight) { return from + ((to - from) * weight >> 8); }
static OVERLOAD int ceil(int fixed) { return (fixed + 255) & ~255; }
int trunc(int fixed) { return fixed & ~255; }
OVERLOAD int rint(int fixed);
OVERLOAD Dual fabs(Dual d) { return (Dual){fabs(d.value), d.value < 0 ? -d.slope : d.slope}; }

// One with a builtin's own parameters takes its place, after the builtins have been used too.
OVERLOAD float floor(Dual d) { return floor(d.value); }
#ifndef __cplusplus
static
#endif
OVERLOAD float2 floor(float2 v) { return (float2)(floor(v.y), floor(v.x)); }

float shadowed(float mix) { return mix * 2; }

#ifdef __cplusplus
namespace fixed {
int round(int x) { return (x + 128) & ~255; }
}
using fixed::round;
template <typename T> T fmax(T *values) { return ::fmax(values[0], values[1]); }
struct Wrapped {
    float x;
    float rounded() const { return round(x); }
};
#endif

kernel void k(global float *out, float x)
{
    out[0] = mix(0, 512, 64) + mix(x, 2 * x, 0.5f);
    out[1] = ceil(1) + ceil(x);
    out[2] = trunc(300) + trunc(x) * trunc((float2)(x + 0.5f)).y + trunc(x + 0.25f) / 8;
    out[3] = rint(x) + rint(3);
    out[4] = fabs((Dual){-x, 1}).value + fabs(-x);
    out[5] = floor((float2)(x, 10 * x)).x + floor((Dual){x, 0});
    out[6] = shadowed(x);
#ifdef __cplusplus
    float pair[] = {x, 1};
    out[7] = Wrapped{x}.rounded() + round(200) + fmax(pair);
#else
    out[7] = 261.75f;
#endif
}

OVERLOAD int rint(int fixed) { return fixed * 100; }

/* TEST
only("vulkan", "bifrost")
variants("-Werror", "-Werror -cl-std=CL3.0", "-Werror -cl-std=CLC++2021")
run("k", 1, Out([128 + 4.125, 259, 256 + 6 + 0.375, 303, 5.5, 29, 5.5, 261.75]), 2.75)
*/
