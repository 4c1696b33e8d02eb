// With -distinct-buffers, a store to one buffer does not make the others be read again.
// RUN: aclspv --emit-llvm %s | FileCheck %s --check-prefix=PLAIN
// RUN: aclspv -distinct-buffers --emit-llvm %s | FileCheck %s --check-prefix=DISTINCT
// RUN: aclspv -distinct-buffers -S %s | grep 'OpDecorate %out Restrict'
/* TEST
variants("", "-distinct-buffers")
data = random(int32, 40, -99, 99)
run("accumulate", 1, InOut(np.zeros(1, int32), [data.sum()]), data, 40)
run("exchange", 8, InOut(np.zeros(8, int32), np.arange(8, dtype=int32)), Out(np.arange(8, dtype=int32)[::-1]), local=8)
*/

// The sum stays in a register, and is stored once.
// PLAIN-LABEL: @accumulate(
// PLAIN-COUNT-2: call void @acl.store
// PLAIN-LABEL: @exchange(
// DISTINCT-LABEL: @accumulate(
// DISTINCT: call void @acl.store
// DISTINCT-NOT: call void @acl.store
// DISTINCT-LABEL: @exchange(
kernel void accumulate(global int *total, global const int *data, int n)
{
    for (int i = 0; i < n; i++)
        *total += data[i];
}

// Other work-items still write a buffer before a barrier.
kernel void exchange(global int *shared, global int *out)
{
    int id = get_local_id(0), stale = shared[7 - id];
    barrier(CLK_GLOBAL_MEM_FENCE);
    shared[id] = id;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[id] = shared[7 - id] + stale;
}
