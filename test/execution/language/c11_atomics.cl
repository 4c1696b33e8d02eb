// C11 atomics, flags and work-group functions together, as a program would use them.

kernel void tally(global atomic_int *totals, global atomic_flag *flag, global int *winners)
{
    local atomic_uint bits;
    int id = get_global_id(0);
    if (get_local_id(0) == 0)
        atomic_init(&bits, 0);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_or_explicit(&bits, 1u << id, memory_order_relaxed, memory_scope_work_group);
    atomic_fetch_add(totals, id);
    atomic_fetch_min_explicit(totals + 1, -id, memory_order_acq_rel, memory_scope_device);
    int seen = 0;
    atomic_compare_exchange_strong(totals + 2, &seen, 77);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        atomic_fetch_xor(totals + 3, atomic_load(&bits));
    atomic_add(winners, !atomic_flag_test_and_set(flag) + 100 * (seen == 0));
}

#ifdef __opencl_c_work_group_collective_functions
kernel void collectives(global int *out, global const int *in)
{
    int value = in[get_global_id(0)];
    out[get_global_id(0)] =
        work_group_reduce_add(value) + 1000 * work_group_scan_exclusive_add(value) - work_group_broadcast(value, 3);
}
#endif

/* TEST
options("-cl-std=CL3.0")
run("tally", 24, InOut(np.zeros(4, int32), [276, -23, 77, 2**24 - 1]), InOut(int32([0]), lambda flag: flag[0] != 0),
    InOut(int32([0]), [101]), local=12)
if target != "opencl":
    data = random(int32, (2, 20), 0, 99)
    run("collectives", 40, Out((data.sum(1)[:, None] + 1000 * (data.cumsum(1) - data) - data[:, 3:4]).astype(int32)), data,
        local=20)
*/
