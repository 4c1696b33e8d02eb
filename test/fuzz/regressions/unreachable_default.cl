// Reduced from seed 2116, which failed on sim with aclbi: exit status.

typedef uchar __attribute__((may_alias)) any_uchar;
typedef uint __attribute__((may_alias)) any_uint;
typedef ulong __attribute__((may_alias)) any_ulong;
static uint mix_in(uint hash, uint value) { return (hash ^ hash >> 15) * 33 + value; }

kernel void seed2116(global uint *restrict hashes, global uint *restrict counters, global uint4 *restrict first, global uchar *restrict second, global ulong *restrict scratch, global const ushort *restrict input, constant uint *restrict table, local uint4 *restrict shared, uint arg10)
{
    uint hash = ((global const any_uint *)input)[get_global_id(0)];
    switch ((uint)((vload4(0, ((const global any_ulong *)input + (0)))).s1) % 4u * 1000) {
        default:;
        {
            const global any_uchar *left = ((const global any_uchar *)input + (0));
            const global any_ulong *right = ((const global any_ulong *)input + (0));
            hash += 0 + (uint)left[0] * (uint)right[0];
        }
        case 0:;
        case 1000:;
        case 3000:;
        { int16 seen = (int16)(1); hash = mix_in(hash, seen.s0); hash = mix_in(hash, seen.s1); hash = mix_in(hash, seen.s2); hash = mix_in(hash, seen.s3); hash = mix_in(hash, seen.s4); hash = mix_in(hash, seen.s5); hash = mix_in(hash, seen.s6); hash = mix_in(hash, seen.s7); hash = mix_in(hash, seen.s8); hash = mix_in(hash, seen.s9); hash = mix_in(hash, seen.sa); hash = mix_in(hash, seen.sb); hash = mix_in(hash, seen.sc); hash = mix_in(hash, seen.sd); hash = mix_in(hash, seen.se); hash = mix_in(hash, seen.sf); }
        case 2000:;
    }
    hashes[get_global_id(0)] = hash;
}

/* TEST
import zlib
options('-w -O2')
if target == 'bifrost':
    options('--verify-each --gpu g51')
initial = ((np.arange(4784, dtype=np.uint64) + 9) ** 3 * 2654435761 >> 17).astype(np.uint8).view([('hashes', '<u4', (24,)), ('counters', '<u4', (4,)), ('first', '|u1', (1536,)), ('second', '|u1', (1536,)), ('input', '|u1', (1536,)), ('table', '|u1', (64,))])[0]
run('seed2116', 24,
    InOut(initial['hashes'], [1447962432, 464017550, 1457168459, 2908516856, 3390679085, 4028349447, 2348028171, 4231565203, 3289590861, 2880548184, 2941030747, 2430721794, 469577335, 2857794939, 642674766, 3750849782, 1212343578, 2833245035, 1211714767, 681331622, 1568972926, 1963268660, 171291708, 2596035648]),
    InOut(initial['counters'], initial['counters']),
    InOut(initial['first'], initial['first']),
    InOut(initial['second'], initial['second']),
    InOut(np.zeros(8192, uint8), None),
    initial['input'], initial['table'], Local(768),
    Value(bytes.fromhex('ffff3f00')),
    local=12)
*/
