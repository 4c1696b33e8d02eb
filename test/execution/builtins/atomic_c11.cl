// The atomic functions of OpenCL C 2.0.

kernel void contend(global atomic_int *cells, global atomic_uint *largest, global const int *in, memory_order order)
{
    local atomic_int group_sum;
    int x = in[get_global_id(0)];
    if (get_local_id(0) == 0)
        atomic_init(&group_sum, 0);
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
    atomic_fetch_add_explicit(&group_sum, x, memory_order_relaxed, memory_scope_work_group);
    atomic_fetch_sub(cells + 1, x);
    atomic_fetch_min_explicit(cells + 2, x, memory_order_acquire);
    atomic_fetch_max_explicit(cells + 3, x, memory_order_release, memory_scope_device);
    atomic_fetch_xor_explicit(cells + 4, x, order);
    atomic_fetch_or_explicit(cells + 5, x & 0x707, memory_order_acq_rel);
    atomic_fetch_and(cells + 6, x | 0x70);
    atomic_fetch_max(largest, x);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        atomic_fetch_add(cells, atomic_load(&group_sum));
}

kernel void alone(global float *out, global atomic_float *cell, global atomic_flag *flag, global float *wanted)
{
    atomic_store(cell, 1.5f);
    out[0] = atomic_exchange(cell, -0.0f);
    float expected = 0.0f; // which has other bits
    out[1] = atomic_compare_exchange_strong(cell, &expected, 3.0f);
    out[2] = expected;
    out[3] = atomic_compare_exchange_strong_explicit(cell, &expected, 4.0f, memory_order_acq_rel, memory_order_relaxed);
    out[4] = atomic_compare_exchange_weak(cell, wanted, 5.0f);
    out[5] = atomic_load_explicit(cell, memory_order_acquire, memory_scope_device);
    out[6] = atomic_flag_test_and_set(flag);
    out[7] = atomic_flag_test_and_set_explicit(flag, memory_order_acquire);
    atomic_flag_clear_explicit(flag, memory_order_release);
}

/* TEST
only("vulkan", "bifrost")
options("-cl-std=CL2.0")
x = random(int32, 64)
total = x.sum(dtype=int32)
expected = [total, -total, x.min(), x.max(), np.bitwise_xor.reduce(x), np.bitwise_or.reduce(x & 0x707),
            np.bitwise_and.reduce(x | 0x70)]
run("contend", 64, InOut(int32([0, 0, 0, 0, 0, 0, -1]), expected), InOut(uint32([0]), x.view(uint32).max()), x, 0,
    local=16)
run("alone", 1, Out([1.5, 0, -0.0, 1, 0, 4, 0, 1]), Out([4.0]), InOut(int32([0]), [0]), InOut(float32([9]), [4]))
*/
