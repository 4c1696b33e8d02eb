// The only call of a kept function is found dead after the optimiser, and the function must go with it.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef char __attribute__((may_alias)) any_char;
typedef uchar __attribute__((may_alias)) any_uchar;
typedef int __attribute__((may_alias)) any_int;
typedef uint __attribute__((may_alias)) any_uint;
static uint mix_in(uint hash, uint value) { return (hash ^ hash >> 15) * 33 + value; }
static uint mix_long(uint hash, ulong value) { return mix_in(mix_in(hash, value), value >> 32); }
typedef struct { ushort f0; uint f1; } s932151_type1;
typedef struct { int f0; s932151_type1 f1; long2 f2[3]; int f3; } s932151_type2;
__attribute__((noinline)) long s932151_f10(private uint *trace, s932151_type1 arg4, long arg5, long2 arg6, float8 arg7)
{
    { long2 seen = arg6; (*trace) = mix_long((*trace), seen.s0); (*trace) = mix_long((*trace), seen.s1); }
    return (long)(1);
}
kernel void seed932151(global uint *restrict hashes, global uint *restrict counters, global uint4 *restrict first, global uchar *restrict second, global ulong *restrict scratch, global const ushort *restrict input, constant uint *restrict table, local uint4 *restrict shared, s932151_type1 arg17, s932151_type1 arg18)
{
    uint hash = ((global const any_uint *)input)[get_global_id(0)];
    local uchar *share = ((local uchar *)shared + get_local_id(0) * 64);
    for (uint w = 0; w < 16; w++) ((local any_uint *)share)[w] = (hash + w) * 0x49b23e4fu;
    global s932151_type2 *a20 = (global s932151_type2 *)(scratch + 32);
    a20[get_global_id(0)] = (s932151_type2){(int)0x7u, {(ushort)0x7fffu, 0x4000000u}, {(long2)((long)0x800000000ul, (long)0x8760122133f23468ul), (long2)((long)0xffffffffful, (long)0xe33ab6d0e1337d55ul), (long2)((long)0xfffffffffffffffcul, (long)0xab871276e7237796ul)}, (int)0xfffffff9u};
    long v23 = (long)(1);
    local any_int *p29 = ((local any_int *)share);
    any_uchar *p31 = ((any_uchar *)p29);
    {
        any_int *q32_start = ((any_int *)((global uchar *)first + get_global_id(0) * 64));
        any_int *q32 = q32_start;
        for (any_int *q32_end = q32 + (int)((uint)((vload8(1, ((any_char *)p31) + (0))).s3) % 4u); q32 != q32_end; q32++) {
            if ((((uint)(a20[get_global_id(0)].f0) & 2) == 0)) {
                { long returned = s932151_f10(&hash, arg17, (long)(1), (long2)(1), (float8)(1)); v23 ^= returned; }
            }
        }
    }
    hashes[get_global_id(0)] = hash;
}

/* TEST
import zlib
only('bifrost')
options('-w -O2 -cl-std=CL2.0 --gpu g51 -DCHECK_SUBNORMALS -DCHECK_SPECIALS')
initial = ((np.arange(4976, dtype=np.uint64) + 9) ** 3 * 2654435761 >> 17).astype(np.uint8).view(
    [('hashes', '<u4', (72,)), ('counters', '<u4', (4,)), ('first', '|u1', (1536,)), ('second', '|u1', (1536,)), ('input', '|u1', (1536,)), ('table', '|u1', (64,))])[0]
run('seed932151', 24,
    InOut(initial['hashes'], [2237933869, 4207218225, 3255925332, 2045183537, 3151974245, 580382857, 1252558138, 3484329747, 1246164142, 1476920744, 2492626843, 2575295523, 57272538, 1827348061, 1889673543, 2871627058, 3071999418, 806423675, 2963887375, 3564991506, 925500447, 1934205137, 628614341, 3880675988, 784921094, 1631404746, 2403712853, 1417545026, 1266855981, 283990705, 1029283689, 1835146224, 1034184930, 1220092634, 675144564, 2043431241, 3607096567, 3681774103, 583294022, 1217093407, 3865382460, 2599158841, 4257078194, 2876387649, 1067884418, 1458946321, 2314941063, 1951501698, 2996072347, 3764351343, 2538483864, 1945782195, 268521561, 167569446, 4186417590, 2067672740, 733746315, 2744972294, 2155441329, 1559172391, 3549989379, 2148624865, 4260645723, 3906784014, 3664152211, 1865160327, 1120475013, 4023919401, 284612364, 1119735243, 533307649, 1119153737]),
    InOut(initial['counters'], initial['counters']),
    InOut(initial['first'], initial['first']),
    InOut(initial['second'], initial['second']),
    InOut(np.zeros(8192, uint8), None),
    initial['input'], initial['table'], Local(768),
    Value(bytes.fromhex('ff7f0000ffffff7f')),
    Value(bytes.fromhex('9f55000013000000')),
    local=12)
*/
