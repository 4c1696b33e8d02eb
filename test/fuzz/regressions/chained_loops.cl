// Reduced from seed 202578: unrolling leaves a chain of loops, on which strength reduction took exponential time.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef uint __attribute__((may_alias)) any_uint;
static uint mix_in(uint hash, uint value) { return (hash ^ hash >> 15) * 33 + value; }
typedef struct __attribute__((packed)) { uint f0; uint f1; int f2; } s202578_type1;
kernel void seed202578(global uint *hashes, global uint *counters, global uint4 *first, global uchar *second, global ulong *scratch, global const ushort *input, constant uint *table, local uint4 *shared, uint arg2, int arg3, uint arg4, uint arg5)
{
    uint hash = ((global const any_uint *)input)[get_global_id(0)];
    local s202578_type1 a6[12];
    a6[get_local_id(0)] = (s202578_type1){0xfffffffau, 0x800u, (int)0x80000000u};
    global s202578_type1 *a7 = (global s202578_type1 *)(scratch + 32);
    a7[get_global_id(0)] = (s202578_type1){0xab79e674u, 0x3ffffu, (int)0x27u};
    int fuel = 3;
    uint n13 = 0;
    uint n14 = 0;
    n13 = 0;
    do {
        n14 = 0;
        do {
            a7[get_global_id(0)] = a6[get_local_id(0)];
            label15:;
            if ((arg5 < (uint)(1)) && fuel > 0) { fuel--; goto label15; }
        } while (++n14 < 4);
    } while (++n13 < 5);
    hashes[get_global_id(0)] = hash;
}

/* TEST
import zlib
only('bifrost')
options('-w -O1 --gpu g31 -DCHECK_IEEE')
initial = ((np.arange(4880, dtype=np.uint64) + 9) ** 3 * 2654435761 >> 17).astype(np.uint8).view(
    [('hashes', '<u4', (48,)), ('counters', '<u4', (4,)), ('first', '|u1', (1536,)), ('second', '|u1', (1536,)), ('input', '|u1', (1536,)), ('table', '|u1', (64,))])[0]
run('seed202578', 24,
    InOut(initial['hashes'], [3256148872, 1362307729, 2796579116, 1546075122, 221461376, 1433339249, 3497407327, 434463207, 3394579363, 2153982767, 3567975462, 1690581795, 3394142913, 2715970973, 2216400720, 261528439, 3723302060, 2327551627, 2963068080, 3945550261, 3590631733, 214011596, 704545814, 3377868717, 784921094, 1631404746, 2403712853, 1417545026, 1266855981, 283990705, 1029283689, 1835146224, 1034184930, 1220092634, 675144564, 2043431241, 3607096567, 3681774103, 583294022, 1217093407, 3865382460, 2599158841, 4257078194, 2876387649, 1067884418, 1458946321, 2314941063, 1951501698]),
    InOut(initial['counters'], initial['counters']),
    InOut(initial['first'], initial['first']),
    InOut(initial['second'], initial['second']),
    InOut(np.zeros(8192, uint8), None),
    initial['input'], initial['table'], Local(768),
    Value(bytes.fromhex('ffff0100')),
    Value(bytes.fromhex('ffffffff')),
    Value(bytes.fromhex('18000000')),
    Value(bytes.fromhex('2358aead')),
    local=12)
*/
