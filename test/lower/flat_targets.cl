// A pointer that may reach a table or a buffer is followed without a branch, where both have addresses.
// RUN: aclbi %s --emit-llvm | FileCheck %s
// RUN: aclspv -arch=spir64 -physical-storage-buffers %s --emit-llvm | FileCheck %s
// CHECK: define {{.*}} @choose(
// CHECK-NOT: br i1
// CHECK: ret void
/* TEST
every_layout()
given = random(int32, 4, -99, 99)
ids = np.arange(16)
run("choose", 16, Out(np.where(ids % 3, np.array([2, 3, 5, 7])[ids % 4], given[ids % 4]).astype(int32)), given)
*/
constant int primes[] = {2, 3, 5, 7};

kernel void choose(global int *out, constant int *given)
{
    uint id = get_global_id(0);
    constant int *table = id % 3 ? primes : given;
    out[id] = table[id % 4];
}
