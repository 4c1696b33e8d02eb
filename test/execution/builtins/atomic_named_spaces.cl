// Without the generic address space, a C11 atomic function has an overload for each space of each pointer.
/* TEST
only("vulkan", "bifrost")
options("-cl-std=CL3.0 -enable-feature-macros=__opencl_c_int64")
run("exchange", 1, InOut(np.array([5], int32), [7]), Out([0, 5, 1]))
*/
kernel void exchange(global atomic_int *value, global int *out)
{
    int expected = 4;
    out[0] = atomic_compare_exchange_strong_explicit(value, &expected, 6, memory_order_relaxed, memory_order_relaxed,
                                                     memory_scope_work_group);
    out[1] = expected;
    out[2] = atomic_compare_exchange_strong_explicit(value, &expected, 7, memory_order_relaxed, memory_order_relaxed,
                                                     memory_scope_work_group);
}
