// Programs use cl_khr_subgroups without asking for OpenCL C 2.0.

kernel void k(global int *out)
{
#if defined(cl_khr_subgroups) && defined(cl_khr_subgroup_shuffle)
    int first = sub_group_shuffle((int)get_global_id(0), 0u);
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = first + get_sub_group_local_id() + sub_group_reduce_max(7);
#endif
}

/* TEST
only("vulkan", "bifrost")
run("k", 16, Out(np.arange(16, dtype=int32) + 7), local=16)
*/
