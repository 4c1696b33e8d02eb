// RUN: aclspv --emit-llvm %s -o - | FileCheck %s --check-prefix=VULKAN
// RUN: aclbi --emit-llvm %s -o - | FileCheck %s --check-prefix=BIFROST

// A Vulkan driver merges whole words itself.
// VULKAN-LABEL: @floats(
// VULKAN-NOT: @acl.load.v4i32
kernel void floats(global float4 *out, global const float *in, int start, int stride, int count)
{
    float4 sum = 0;
    for (int i = 0; i < count; i++)
        sum += vload4(0, in + start + i * stride);
    *out = sum;
}

// VULKAN-LABEL: @bytes(
// VULKAN-DAG: @acl.load.v2i32({{.*}}, i32 8, i32 8,
// VULKAN-DAG: @acl.load.i32({{.*}}, i32 1, i32 1,
// BIFROST-LABEL: @bytes(
// BIFROST: @acl.store.5.v2i32(
kernel void bytes(global uchar *out, global const uchar *in, int start, int stride, int count)
{
    for (int i = 0; i < count; i++)
        vstore8(vload8(0, in + start + i * stride) + (uchar)1, i, out + start);
}

/* TEST
values, data = random(int32, 100, -99, 99).astype(float32), random(uint8, 101)
for start, stride, count in (0, 4, 9), (8, 8, 5), (1, 4, 9), (4, 3, 9), (2, 0, 1), (3, 10, 10), (0, 4, 0):
    rows = [start + i * stride for i in range(count)]
    run("floats", 1, Out(sum((values[row:row + 4] for row in rows), np.zeros(4, float32))), values, start, stride, count)
    expected = np.zeros(96, uint8)
    for i, row in enumerate(rows):
        expected[start + 8 * i:][:8] = data[row:row + 8] + 1
    run("bytes", 1, InOut(np.zeros(96, uint8), expected), data, start, stride, count)
*/
