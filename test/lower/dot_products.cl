// RUN: aclspv -cl-arm-integer-dot-product --emit-llvm %s -o - | FileCheck %s

// CHECK-LABEL: @mixed_signs(
// CHECK: @acl.dot4x8
// CHECK-NOT: mul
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

// CHECK-LABEL: @crossed(
// CHECK-NOT: @acl.dot4x8
// CHECK: ret void
kernel void crossed(global int *out, global const char4 *a, global const char4 *b)
{
    int i = get_global_id(0);
    out[i] = a[i].x * b[i].x + a[i].y * b[i].y + a[i].z * b[i].z + a[i].w * b[i].z;
}

/* TEST
if target == "vulkan":
    variants("", "-cl-arm-integer-dot-product")
a, b = random(uint8, (32, 4)), random(uint8, (32, 4))
signed_a, signed_b = a.view(int8).astype(int32), b.view(int8).astype(int32)
run("mixed_signs", 32, Out(((signed_a * b).sum(1) + np.arange(32)).astype(int32)), a, b)
run("by_shifts", 32, Out((a.astype(uint32) * b).sum(1).astype(uint32)), a, b)
run("crossed", 32, Out((signed_a * signed_b[:, [0, 1, 2, 2]]).sum(1).astype(int32)), a, b)
*/
