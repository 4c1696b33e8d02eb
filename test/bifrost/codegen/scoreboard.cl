// Waits come as late as they may, on every path.
// RUN: aclbi --verify-each -S %s -o - | FileCheck %s

// The loaded value is not needed until the end, so the load's own clause does not wait.
// CHECK-LABEL: .kernel late
// CHECK: message=load
// CHECK-NOT: wait=
// CHECK: +LOAD
// CHECK: clause_{{.*}} wait=0
// CHECK: message=store
kernel void late(global float *restrict out, global volatile float *in, float x)
{
    float loaded = in[0];
    for (int i = 0; i < 30; i++)
        x = fma(x, x, x);
    out[0] = x + loaded;
}

// CHECK-LABEL: .kernel around_barrier
// CHECK: message=store next=barrier wait=0,1,2,3,4,5
// CHECK: message=barrier {{.*}}wait=7
kernel void around_barrier(global int *out, local int *shared)
{
    shared[get_local_id(0)] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] = shared[15 - get_local_id(0)];
}

/* TEST
only("bifrost", "opencl")
run("late", 1, Out([5.0]), float32([5]), float32(0))
run("around_barrier", 16, Out(np.arange(15, -1, -1, dtype=int32)), Local(64), local=16)
*/
