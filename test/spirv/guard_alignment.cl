// A long vector of narrow elements goes as words where its address allows, and otherwise in pieces.
// RUN: aclspv --emit-llvm %s | FileCheck %s
// CHECK: br i1
// CHECK: @acl.load.i32(i32 {{[0-9]+}}, i32 %{{.*}}, i32 4, i32 4,
// CHECK: @acl.load.i32(i32 {{[0-9]+}}, i32 %{{.*}}, i32 1, i32 1,
/* TEST
every_layout()
data = random(uint8, 200)
expected = np.full(8 * 19, 0xA5A5, uint16)
for id in range(8):
    expected[19 * id:19 * id + 16] = data[3 + 17 * id:19 + 17 * id]
run("widen", 8, Out(expected), data, 17)
*/
kernel void widen(global ushort *out, global const uchar *in, int stride)
{
    int id = get_global_id(0);
    vstore16(convert_ushort16(vload16(0, in + 3 + id * stride)), 0, out + id * (stride + 2));
}
