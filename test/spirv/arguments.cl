// By-value, constant and local arguments of awkward sizes, and module constants, wherever a layout puts them.
/* TEST
only("vulkan", "opencl")
every_layout()
run("mixed", 1, Out(np.array([-3, 1.5, 2.5, 3.5, -300, 7, 2**33, 6], float32)), int8(-3),
    Value(np.array([1.5, 2.5, 3.5, 0], float32)), int16(-300), 7, int64(2**33), Value(np.array([1, 2, 3, 0], float32)))
table = random(uint8, 21)
run("indexed", 21, Out(table.astype(int32) + 5), int8(5), Value(table))
run("unaligned", 2, Out(table[:8].view(int32) + 5), int8(5), Value(table))
large = random(int32, 100)
run("too_large_to_push", 100, Out(large[::-1] ^ 9), Value(large), 9)
vectors = random(int32, (16, 4), -99, 99)
squares = np.arange(16, dtype=int32) ** 2 % 256
run("spaces", 16, Out(vectors[::-1, :3].sum(axis=1, dtype=int32) + vectors.flat[:16] + squares), vectors, Local(16 * 12),
    local=16)
*/
kernel void mixed(global float *out, char a, float3 b, short c, int d, long e, float3 last)
{
    vstore8((float8)(a, b, c, d, e, last.x + last.y + last.z), 0, out);
}

typedef struct {
    uchar bytes[21];
} table;

kernel void indexed(global int *out, char bias, table t)
{
    out[get_global_id(0)] = t.bytes[get_global_id(0)] + bias;
}

kernel void unaligned(global int *out, char bias, table t)
{
    out[get_global_id(0)] = as_int(vload4(get_global_id(0), t.bytes)) + bias;
}

typedef struct {
    int words[100];
} large;

kernel void too_large_to_push(global int *out, large l, int mask)
{
    out[get_global_id(0)] = l.words[99 - get_global_id(0)] ^ mask;
}

typedef struct {
    int x, y, z;
} triple;

constant uchar squares[] = {0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225};

kernel void spaces(global int *out, constant int4 *vectors, local triple *shared)
{
    int id = get_local_id(0);
    int4 v = vectors[id];
    shared[15 - id] = (triple){v.x, v.y, v.z};
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = shared[id].x + shared[id].y + shared[id].z + ((constant int *)vectors)[id] + squares[id];
}
