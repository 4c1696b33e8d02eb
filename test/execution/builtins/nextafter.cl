// nextafter steps through the subnormals even on a device whose arithmetic flushes them.

kernel void next(global float *out, global const float *x, global const float *y)
{
    out[get_global_id(0)] = nextafter(x[get_global_id(0)], y[get_global_id(0)]);
}

/* TEST
edges = np.array([0, 1, 2, 0x7FFFFF, 0x800000, 0x3F800000, 0x7F800000], uint32)
edges = np.concatenate([edges, edges | 0x80000000]).astype(uint32).view(float32)
x, y = (grid.ravel() for grid in np.meshgrid(edges, edges))
run("next", len(x), Out(np.where(x == y, y, np.nextafter(x, y))), x, y)
*/
