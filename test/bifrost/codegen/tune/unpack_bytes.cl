// RUN: aclbi --emit-llvm %s -o - | FileCheck %s

// CHECK-LABEL: @six_bits(
// CHECK: add <4 x i8>
// CHECK-NOT: {{ (and|or|shl|lshr) }}
// CHECK-COUNT-4: sitofp i8
kernel void six_bits(global float4 *out, global const uchar4 *low, global const uchar4 *high)
{
    int4 l = convert_int4(*low), h = convert_int4(*high);
    *out = (float4)((l.x & 15 | (h.x & 3) << 4) - 32, (l.y & 15 | (h.y & 3) << 4) - 32,
                    (l.z & 15 | (h.z & 3) << 4) - 32, (l.w & 15 | (h.w & 3) << 4) - 32);
}

// CHECK-LABEL: @offset_after_conversion(
// CHECK-NOT: fadd
// CHECK: ret void
kernel void offset_after_conversion(global float4 *out, global const uchar4 *in)
{
    *out = convert_float4(*in >> (uchar)4) - 8.0f;
}

/* TEST
import random as chance

only("bifrost", "opencl")
low, high = np.array([0xF3, 0x00, 0x7F, 0x88], uint8), np.array([3, 0, 0xFE, 0x81], uint8)
run("six_bits", 1, Out((low & 15 | (high & 3) << 4).astype(float32) - 32), low, high)
run("offset_after_conversion", 1, Out((low >> 4).astype(float32) - 8), low)

# Fields of bytes of either sign, with offsets that do and do not keep them within a byte.
chance.seed(1)
a, b = np.arange(256).astype(uint8), random(uint8, 256)
values = {"a": a.astype(int32), "b": b.astype(int32), "sa": a.view(int8).astype(int32), "sb": b.view(int8).astype(int32)}


def field():
    x, shift, mask = chance.choice(list(values)), chance.randrange(8), chance.choice([1, 3, 15, 48, 127, 240, 255])
    return chance.choice([x, f"({x} >> {shift})", f"({x} >> {shift} & {mask})", f"(({x} & {mask}) << {shift // 2})",
                          f"({x} << {24 + shift // 2} >> {chance.randrange(24, 31)})"])


lines, expected = [], []
for i in range(150):
    integer = "(" + " | ".join(field() for _ in range(chance.choice([1, 1, 2]))) + ")"
    integer += chance.choice(["", "", " - 8", " - 32", " - 128", " + 100", " - 129"])
    after = chance.choice([" + 0", " - 8", " - 128", " + 120", " + 0.5", " * 3"])
    cast, type = chance.choice([("int", int32), ("int", int32), ("uint", uint32), ("char", int8), ("uchar", uint8)])
    before, after = (after, "") if "*" in after else ("", after)
    lines.append(f"EACH(out[{256 * i} + 4 * id + i] = (float)(({cast})({integer}){before}){after}{'f' * ('.' in after)})")
    number = eval(integer, dict(values)).astype(type)
    number = eval("n" + before, {"n": number if type == uint32 else number.astype(int32)})
    expected.append(eval("n" + after, {"n": number.astype(float32)}))
append_source("""
#define LANE(k, statement) { const int i = k, a = x.s##k, b = y.s##k, sa = (char)a, sb = (char)b; statement; }
#define EACH(statement) LANE(0, statement) LANE(1, statement) LANE(2, statement) LANE(3, statement)
kernel void fields(global float *out, global const uchar4 *first, global const uchar4 *second)
{ uint id = get_global_id(0); uchar4 x = first[id], y = second[id];
""" + "\n".join(lines) + "}")
run("fields", 64, Out(np.array(expected, float32)), a, b)
*/
