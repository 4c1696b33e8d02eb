// More work-groups than one Vulkan dispatch or one Mali job need hold.

kernel void mark(global uchar *out) { out[get_global_id(0)] = get_group_id(0) % 251 + (get_num_groups(0) != 70000); }

/* TEST
options("-cl-std=CL2.0")
run("mark", 70000, Out((np.arange(70000) % 251).astype(uint8)), local=1)
*/
