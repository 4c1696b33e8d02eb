// What real programs get away with: these warn, and mean what they do in C.

static int first(global const int *p) { return *p; }

kernel void lenient(global int *out, global const uint *in, int low)
{
    int id = get_global_id(0);
    out[id] = first(in + id) + (low < id < 1) * 100;
}

/* TEST
run("lenient", 4, Out([105, 106, 7, 8]), uint32([5, 6, 7, 8]), 1)
*/
