// Chains of conditions that would nest beyond what drivers, or SPIR-V itself, allow.
/* TEST
only("vulkan", "opencl")
COUNT = 150
limits = np.arange(COUNT, dtype=uint32) * 2
steps = "".join(f"if (id < limits[{n}]) goto done; sum = sum * 3 + {n}; marks[id] = sum;\n" for n in range(COUNT))
append_source(f"""
kernel void early_exits(global uint *out, global uint *marks, global const uint *limits)
{{
    uint id = get_global_id(0), sum = 1;
    {steps}
done:
    out[id] = sum;
}}""")
ids, sums = np.arange(320), np.ones(320, uint32)
for n in range(COUNT):
    sums = np.where(ids < limits[n], sums, sums * uint32(3) + uint32(n))
run("early_exits", 320, Out(sums), Out(sums), limits)
*/
