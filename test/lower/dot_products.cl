// RUN: aclspv -cl-arm-integer-dot-product --emit-llvm %s -o - | FileCheck %s --check-prefixes=CHECK,VULKAN
// RUN: aclbi --emit-llvm %s -o - | FileCheck %s --implicit-check-not='dot4x8{{.*}}i32 0)'

// CHECK-LABEL: @mixed_signs(
// CHECK: @acl.dot4x8
// VULKAN-NOT: mul
// CHECK: ret void
kernel void mixed_signs(global int *out, global const char4 *a, global const uchar4 *b)
{
    int i = get_global_id(0);
    int4 products = convert_int4(a[i]) * convert_int4(b[i]);
    out[i] = products.w + i + products.x + products.z + products.y;
}

// CHECK-LABEL: @by_shifts(
// CHECK: @acl.dot4x8
kernel void by_shifts(global uint *out, global const uint *a, global const uint *b)
{
    uint i = get_global_id(0), sum = 0;
#pragma unroll
    for (int shift = 0; shift < 32; shift += 8)
        sum += (a[i] >> shift & 255) * (b[i] >> shift & 255);
    out[i] = sum;
}

// Three of these products make one.
// CHECK-LABEL: @crossed(
// CHECK: @acl.dot4x8
// CHECK-NOT: @acl.dot4x8
// CHECK: ret void
kernel void crossed(global int *out, global const char4 *a, global const char4 *b)
{
    int i = get_global_id(0);
    out[i] = a[i].x * b[i].x + a[i].y * b[i].y + a[i].z * b[i].z + a[i].w * b[i].z;
}

// CHECK-LABEL: @zero_points(
// CHECK-COUNT-3: @acl.dot4x8
// CHECK-NOT: @acl.dot4x8
// CHECK: ret void
kernel void zero_points(global int *out, global const uint *a, global const uint *b, int a_zero, int b_zero)
{
    int i = get_global_id(0), sum = 0;
#pragma unroll
    for (int shift = 0; shift < 32; shift += 8)
        sum += ((int)(a[i] >> shift & 255) - a_zero) * ((int)(b[i] >> shift & 255) + b_zero);
    out[i] = sum;
}

// CHECK-LABEL: @weighted(
// CHECK: @acl.dot4x8{{.*}} i32 14879053,
// CHECK: ret void
kernel void weighted(global int *out, global const uint *a)
{
    uint pixel = a[get_global_id(0)];
    out[get_global_id(0)] = 77 * (pixel & 255) + 9 * (pixel >> 8 & 255) + -29 * (pixel >> 16 & 255);
}

/* TEST
import random as chance

every_gpu()
if target == "vulkan":
    variants("", "-cl-arm-integer-dot-product")
a, b = random(uint8, (32, 4)), random(uint8, (32, 4))
signed_a, signed_b = a.view(int8).astype(int32), b.view(int8).astype(int32)
run("mixed_signs", 32, Out(((signed_a * b).sum(1) + np.arange(32)).astype(int32)), a, b)
run("by_shifts", 32, Out((a.astype(uint32) * b).sum(1).astype(uint32)), a, b)
run("crossed", 32, Out((signed_a * signed_b[:, [0, 1, 2, 2]]).sum(1).astype(int32)), a, b)
run("zero_points", 32, Out(((a.astype(int32) - 7) * (b.astype(int32) - 300)).sum(1).astype(int32)), a, b, 7, -300)
run("weighted", 32, Out((a[:, :3] * np.array([77, 9, -29])).sum(1).astype(int32)), a)

# Sums of groups of like terms, in any order and with some missing, on bytes at the ends of their ranges.
chance.seed(1)
words = np.where(random(int32, (32, 4, 4), 0, 2) == 0, random(uint8, (32, 4, 4)), random(uint8, (32, 4, 4)) & 0x80)
words = np.where(random(int32, (32, 4, 4), 0, 3) == 0, ~words, words).astype(uint8)
values = {f"{kind}{w}_{i}": words.view(type)[:, w, i].astype(int64)
          for kind, type in (("u", uint8), ("s", int8)) for w in range(4) for i in range(4)} | {"z": 1000003}


def factors():
    kind, word, offset = chance.choice("us"), chance.randrange(4), chance.choice(["", "", "+ z", "- z", "- 128", "+ 3"])
    return chance.choice([[f"({kind}{word}_{i} {offset})" for i in range(4)]] * 2 +
                         [[f"({kind}{chance.randrange(4)}_{chance.randrange(4)} {offset})" for i in range(4)]])


def group():
    others = chance.choice([factors(), factors(), factors(), ["z"] * 4, ["1"] * 4, ["-1000"] * 4,
                            [str(chance.randrange(low, low + 256)) for low in [chance.choice([-200, -128, 0])] * 4]])
    return [" * ".join(chance.sample(pair, 2)) for pair in zip(factors(), others)][:chance.choice([2, 3, 4, 4, 4])]


sums = [" + ".join(chance.sample(terms, len(terms))) for terms in
        (sum((group() for _ in range(chance.randrange(1, 4))), []) for _ in range(60))]
declarations = "".join(f"uint u{w}_{i} = as_uchar4(in[4 * id + {w}]).s{i}, s{w}_{i} = (char)u{w}_{i};"
                       for w in range(4) for i in range(4))
append_source(f"""kernel void sums(global uint *out, global const uint *in, uint z) {{
    uint id = get_global_id(0); {declarations}
    {"".join(f"out[{32 * i} + id] = {text};" for i, text in enumerate(sums))} }}""")
run("sums", 32, Out(np.array([eval(text, dict(values)) for text in sums]).astype(uint32)), words, values["z"])
*/
