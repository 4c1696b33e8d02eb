// Byte products use IDP where the GPU has it. Unsigned bytes are flipped to signed, on whichever unit is idle.
// RUN: aclbi --verify-each -S --gpu g52 %s -o - | FileCheck %s
// RUN: aclbi --verify-each -S --gpu g72 %s -o - | FileCheck %s --check-prefix=NONE
// NONE-NOT: IDP

// CHECK-LABEL: .kernel rows
// CHECK-DAG: +IADD.v4s8
// CHECK-DAG: *IDP.v4i8.sext0.sext1
kernel void rows(global uint *out, global const uchar16 *a, global const uchar16 *b)
{
    uint16 products = convert_uint16(a[get_global_id(0)]) * convert_uint16(b[get_global_id(0)]);
    uint8 eight = products.lo + products.hi;
    uint4 four = eight.lo + eight.hi;
    out[get_global_id(0)] = four.x + four.y + four.z + four.w;
}

/* TEST
every_gpu()
a, b = random(uint8, (8, 16)), random(uint8, (8, 16))
a[0] = b[0] = 255
run("rows", 8, Out((a.astype(uint32) * b).sum(1, dtype=uint32)), a, b)
*/
