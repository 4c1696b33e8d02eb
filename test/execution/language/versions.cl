kernel void version(global int *out) { *out = __OPENCL_C_VERSION__ == VERSION; }

/* TEST
only("vulkan", "bifrost")
variants("-DVERSION=120", *(f"-cl-std=CL{v} -DVERSION={v[0]}{v[2]}0" for v in ("1.0", "1.1", "1.2", "2.0", "3.0")))
run("version", 1, Out([1]))
*/
