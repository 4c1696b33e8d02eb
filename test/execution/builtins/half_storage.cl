// vload_half and vstore_half, which need no half arithmetic, for each width and rounding mode.

kernel void load_all(global float *out, global const half *in)
{
    out[get_global_id(0)] = vload_half(get_global_id(0), in);
}

kernel void through_private_and_local(global float4 *out, global const float4 *in)
{
    size_t id = get_local_id(0);
    ushort own[4] = {0};
    local ushort shared[8 * 3];
    vstore_half3(in[id].xyz, 0, (half *)own + 1);
    vstore_half3(vload_half3(0, (half *)own + 1), id, (local half *)shared);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = (float4)(vload_half3(7 - id, (local half *)shared), own[0]);
}

/* TEST
from elementwise import *
from rounding import *

halves = np.arange(0, 65536, 7).astype(uint16).view(float16)
run("load_all", len(halves), Out(halves.astype(float32)), halves)
x = random(float32, (8, 4))
run("through_private_and_local", 8, Out(x[::-1].astype(float16).astype(float32) * float32([1, 1, 1, 0]), ulp=0), x,
    local=8)

for source, widths in (float32, [1, 2, 3, 4, 8, 16]), (float64, [1, 3] * (target != "bifrost")):
    for lanes in widths:
        x = near_halves(random, source, COUNT)
        n = lanes if lanes > 1 else ""
        value = f"vload{n}(id, in)" if n else "in[id]"
        # Each row starts one element in, so that it is only as aligned as a half.
        stores = "".join(f"vstore_half{n}{mode}({value}, id, out + {row * (COUNT + 1) + 1});"
                         for row, mode in enumerate(TO_INTEGER))
        name = f"store_{type_name(source, lanes)}"
        append_source(f"kernel void {name}(global half *out, global const {type_name(source)} *in)"
                      f"{{ size_t id = get_global_id(0); {stores} }}")
        expected = np.array([np.insert(to_floats(x, float16, mode), 0, 0) for mode in TO_INTEGER])
        run(name, COUNT // lanes, InOut(np.zeros_like(expected), expected), x)

for lanes in 2, 3, 4, 8, 16:
    append_source(f"""kernel void move{lanes}(global half *out, global const half *in)
    {{
        size_t id = get_global_id(0);
        vstorea_half{lanes}(vloada_half{lanes}(id, in) + vload_half{lanes}(id, in + 1), id, out);
    }}""")
    stride = 4 if lanes == 3 else lanes
    x = random(int8, 65).astype(float16)
    expected = np.zeros((4, stride), float16)
    expected[:, :lanes] = x[:4 * stride].reshape(4, stride)[:, :lanes] + x[1:4 * lanes + 1].reshape(4, lanes)
    run(f"move{lanes}", 4, InOut(np.zeros_like(expected), expected), x)
*/
