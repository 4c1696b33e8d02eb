// The work-item functions, however the offset and the shape of the range reach the kernel.
/* TEST
only("vulkan")
variants("-global-offset", "-global-offset-push-constant", "-global-offset -cl-arm-non-uniform-work-group-size",
         "-cl-std=CL2.0 -global-offset -pod-ubo")
ids = np.arange(12, dtype=uint32)
rows = np.stack(np.broadcast_arrays(ids + 5, ids % 4, ids // 4, 12, 4, 3, 5, 2), axis=1).astype(uint32)
run("describe", (1, 12), Out(rows), 1, local=(1, 4), offset=(0, 5))
*/
kernel void describe(global uint8 *out, int d)
{
    out[get_global_id(d) - get_global_offset(d)] =
        (uint8)(get_global_id(d), get_local_id(d), get_group_id(d), get_global_size(d), get_local_size(d),
                get_num_groups(d), get_global_offset(d), get_work_dim());
}
