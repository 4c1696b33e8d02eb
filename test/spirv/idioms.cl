// Operations are written in the forms that drivers make the fewest instructions of, and still give the right values.
// RUN: aclspv -S %s | FileCheck %s
/* TEST
only("vulkan", "opencl")
a, b, n = (random(uint32, 64) for _ in range(3))
n[:3] = 0, 32, 31
def turned(x, count):
    return (x << count % 32 | x >> (32 - count % 32) % 32).astype(uint32)
run("turn", 64, Out(np.stack([turned(a, uint32(7)), turned(b, uint32(13)), turned(a, n), turned(b, n)], 1)), a, b, n)
run("choose", 64, Out(a & ~n | b & n), a, b, n)
w = random(int32, 68, -999, 999)
run("weigh", 64, Out(w[:-4] + 3 * w[1:-3] - w[2:-2] - 3 * w[3:-1] - 3 * w[4:]), w)
run("look_up", 64, Out(np.array([3, 200, 41, 7, 255], uint32)[n % 5]), n)
longs = random(uint64, 64)
def turned_long(x, count):
    return x << uint64(count) | x >> uint64(64 - count)
run("turn_long", 64, Out(np.stack([turned_long(longs, count) for count in (1, 32, 40, 63)], 1)), longs)
q = random(uint8, (64, 4))
run("nibbles", 64, Out(np.concatenate([q & 15, q >> 4, (q << 3 ^ q >> 7) | 2, q >> 1], 1)), q)
signed = np.concatenate([w, [-2**31, 2**31 - 1, -1, 0]]).astype(int32)
def truncated(x, y):
    return np.sign(x.astype(int64)) * np.sign(y) * (np.abs(x.astype(int64)) // abs(y))
run("divide", 72, Out(np.stack([truncated(signed, 8), np.fmod(signed, 8), np.fmod(signed, -7), (signed & 255) // 7], 1).astype(int32)), signed)
run("pick_lanes", 16, Out(np.where(a > b, a, n)), a, b, n)
run("neighbours", 8, Out(np.array([w[i:i + 4] for i in range(1, 9)])), w)
*/

// CHECK-LABEL: %turn = OpFunction
// CHECK: OpBitwiseAnd %uint {{.*}} %uint_0
// CHECK-COUNT-4: OpISub %uint %uint_32
kernel void turn(global uint4 *out, global const uint *as, global const uint *bs, global const uint *ns)
{
    uint id = get_global_id(0), a = as[id], b = bs[id], n = ns[id];
    out[id] = (uint4)(rotate(a, 7u), (b << 13) + (b >> 19), rotate(a, n), b << n | b >> (32 - n));
}

// CHECK-LABEL: %choose = OpFunction
// CHECK: OpNot
kernel void choose(global uint *out, global const uint *as, global const uint *bs, global const uint *masks)
{
    uint id = get_global_id(0);
    out[id] = bitselect(as[id], bs[id], masks[id]);
}

// CHECK-LABEL: %weigh = OpFunction
// CHECK: OpIMul
// CHECK-NOT: OpIMul
kernel void weigh(global int *out, global const int *w)
{
    w += get_global_id(0);
    out[get_global_id(0)] = w[0] + 3 * w[1] - w[2] - w[3] * 3 + -3 * w[4];
}

// A byte of a small table is a word of its own.
// CHECK-LABEL: %look_up = OpFunction
// CHECK-NOT: OpShiftRightLogical
constant uchar table[] = {3, 200, 41, 7, 255};
kernel void look_up(global uint *out, global const uint *ns)
{
    out[get_global_id(0)] = table[ns[get_global_id(0)] % 5];
}

// The pieces of a load that may be misaligned count from one index.
// CHECK-LABEL: %neighbours = OpFunction
// CHECK-NOT: OpShiftRight
kernel void neighbours(global int4 *out, global const int *in)
{
    out[get_global_id(0)] = vload4(0, in + get_global_id(0) + 1);
}

// A 64-bit rotation takes one wide shift, or none for whole words.
// CHECK-LABEL: %turn_long = OpFunction
// CHECK-COUNT-3: OpCompositeInsert %v2uint
kernel void turn_long(global ulong4 *out, global const ulong *in)
{
    ulong x = in[get_global_id(0)];
    out[get_global_id(0)] = (ulong4)(rotate(x, 1UL), rotate(x, 32UL), x << 40 | x >> 24, (x >> 1) + (x << 63));
}

// CHECK-LABEL: %nibbles = OpFunction
// CHECK-NOT: OpShift{{.*}} %v4uchar
// CHECK: OpBitwiseAnd %uint {{.*}} %uint_252645135
// CHECK-NOT: OpShift{{.*}} %v4uchar
kernel void nibbles(global uchar16 *out, global const uchar4 *in)
{
    uchar4 q = in[get_global_id(0)];
    out[get_global_id(0)] = (uchar16)(q & (uchar)15, q >> (uchar)4, (q << (uchar)3 ^ q >> (uchar)7) | (uchar)2, q >> (uchar)9);
}

// Only the division by -7 needs signs.
// CHECK-LABEL: %divide = OpFunction
// CHECK: OpSDiv
// CHECK-NOT: OpSDiv
kernel void divide(global int4 *out, global const int *in)
{
    int x = in[get_global_id(0)];
    out[get_global_id(0)] = (int4)(x / 8, x % 8, x % -7, (x & 255) / 7);
}

// CHECK-LABEL: %pick_lanes = OpFunction
// CHECK-NOT: OpBitwiseOr
kernel void pick_lanes(global uint4 *out, global const uint4 *as, global const uint4 *bs, global const uint4 *ns)
{
    uint id = get_global_id(0);
    out[id] = as[id] > bs[id] ? as[id] : ns[id];
}
