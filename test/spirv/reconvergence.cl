// Work-items that part, by tangled conditions or by leaving loops early, are together again at the next exchange.
// RUN: aclspv -cl-std=CL3.0 -S %s -o - | FileCheck %s
// CHECK: OpControlBarrier
// CHECK-NOT: OpControlBarrier
/* TEST
only("vulkan")
options("-cl-std=CL3.0")
data = random(int32, 64, 0, 99)
values = np.array([next((i * 10 + j for i in range(4) for j in range(x % 5) if (x + i * j) % 7 == 3), -x)
                   for x in data.tolist()], int32)
values = np.where((values > 10) & (data % 2 == 1) | (data < 20), values + data[::-1], values)
run("meet", 64, Out(values[::-1]), Out(np.ones(64, int32)), data, local=64)
*/
kernel void meet(global int *out, global int *is_whole, global const int *data)
{
    local int shared[64];
    int id = get_local_id(0), x = data[id], value = -x;
    for (int i = 0; i < 4; i++) {
        for (int j = 0; j < x % 5; j++) {
            if ((x + i * j) % 7 == 3) {
                value = i * 10 + j;
                goto found;
            }
        }
    }
found:
    if ((value > 10 && data[id] % 2) || x < 20)
        value += data[63 - id];
    is_whole[id] = sub_group_reduce_add(1u) == get_sub_group_size();
    shared[id] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = shared[63 - id];
}
