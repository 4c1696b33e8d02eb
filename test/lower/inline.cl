// RUN: aclspv --print-after=inline %s -o %t 2>&1 | FileCheck %s --implicit-check-not="br i1"

// A callee's marked loop is unrolled once, before it is copied.
uint total(global const uint *p)
{
    uint sum = 0;
#pragma unroll
    for (int i = 0; i < 3; i++)
        sum += p[i];
    return sum;
}

// CHECK-LABEL: define {{.*}} @twice(
// CHECK-COUNT-6: load i32, ptr addrspace(1)
kernel void twice(global uint *out, global const uint *in) { *out = total(in) * total(in + 3); }

// A kernel that nothing calls gets its body back, with no copy made; one that is called keeps it apart.
// CHECK-LABEL: define {{.*}} @alone(
// CHECK-NOT: .i = 
// CHECK: ret
struct pair { uint a, b; };
kernel void alone(global uint *out, struct pair pair) { pair.a += 5; *out = pair.a * pair.b; }
kernel void called(global uint *out, struct pair pair) { pair.b++; *out += pair.a * pair.b; }
kernel void caller(global uint *out, struct pair pair) { called(out, pair); called(out, pair); }

/* TEST
run("twice", 1, Out(uint32([6 * 15])), uint32([1, 2, 3, 4, 5, 6]))
pair = np.array([(2, 3)], "u4,u4")[0]
run("alone", 1, Out(uint32([21])), pair)
run("called", 1, InOut(uint32([1]), uint32([9])), pair)
run("caller", 1, InOut(uint32([1]), uint32([17])), pair)
*/
