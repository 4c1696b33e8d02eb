// Reduced from seed 5145: InstCombine leaves a constant bitcast from a one-lane vector as the operand of a phi.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef uint __attribute__((may_alias)) any_uint;
static uint mix_in(uint hash, uint value) { return (hash ^ hash >> 15) * 33 + value; }
kernel void seed5145(global uint *restrict hashes, global uint *restrict counters, global uint4 *restrict first, global uchar *restrict second, global ulong *restrict scratch, global const ushort *restrict input, constant uint *restrict table, local uint4 *restrict shared, uchar arg14, uint2 arg15)
{
    uint hash = ((global const any_uint *)input)[get_global_id(0)];
    char4 a22[4] = {(char4)((char)0x40u, (char)0xfeu, (char)0x64u, (char)0xbfu), (char4)((char)0x6u, (char)0x1fu, (char)0xfdu, (char)0x1fu), (char4)((char)0xfu, (char)0xe9u, (char)0x7u, (char)0x40u), (char4)((char)0x20u, (char)0x72u, (char)0xfeu, (char)0x73u)};
    if ((((uint)get_local_id(0) & 6) == 0)) {
    } else {
        a22[0 + (uint)get_group_id(0) * (uint)((uint)arg15.s0 & 3) * 1] ^= (char4)(1);
        a22[3].s3 = (char)(1);
    }
    { char4 seen = a22[3]; hash = mix_in(hash, seen.s0); hash = mix_in(hash, seen.s1); hash = mix_in(hash, seen.s2); hash = mix_in(hash, seen.s3); }
    hashes[get_global_id(0)] = hash;
}

/* TEST
import zlib
only('bifrost')
options('-w -O2 --gpu g76 -DCHECK_IEEE')
initial = ((np.arange(4880, dtype=np.uint64) + 9) ** 3 * 2654435761 >> 17).astype(np.uint8).view(
    [('hashes', '<u4', (48,)), ('counters', '<u4', (4,)), ('first', '|u1', (1536,)), ('second', '|u1', (1536,)), ('input', '|u1', (1536,)), ('table', '|u1', (64,))])[0]
run('seed5145', 24,
    InOut(initial['hashes'], [386401307, 780858036, 4148971993, 1895672364, 850382520, 3799737458, 2500902210, 558054393, 1159168939, 1956999801, 2875105429, 4176480747, 3834212414, 1175890095, 1101337862, 1160012640, 3977590385, 871467815, 1618187614, 524394850, 82935232, 3902018627, 3320054828, 2647844696, 784921094, 1631404746, 2403712853, 1417545026, 1266855981, 283990705, 1029283689, 1835146224, 1034184930, 1220092634, 675144564, 2043431241, 3607096567, 3681774103, 583294022, 1217093407, 3865382460, 2599158841, 4257078194, 2876387649, 1067884418, 1458946321, 2314941063, 1951501698]),
    InOut(initial['counters'], initial['counters']),
    InOut(initial['first'], initial['first']),
    InOut(initial['second'], initial['second']),
    InOut(np.zeros(8192, uint8), None),
    initial['input'], initial['table'], Local(768),
    Value(bytes.fromhex('00')),
    Value(bytes.fromhex('10000000f9ffffff')),
    local=12)
*/
