// vload_half from private memory of another type.

kernel void from_shorts(global float *out, global const short *in)
{
    short bits[12];
    for (int i = 0; i < 12; i++)
        bits[i] = in[i];
    vstore3(vload_half3(get_global_id(0), (half *)bits), get_global_id(0), out);
}

/* TEST
halves = random(float16, 12, -100, 100)
run("from_shorts", 4, Out(halves.astype(float32)), halves)
*/
