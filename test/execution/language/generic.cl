// Generic pointers whose address space is known only at run time.

static void bump(int *p, int by) { *p += by; }

kernel void any_space(global int *data, global int *out)
{
    local int tile[12];
    int id = get_local_id(0), mine = 1000;
    tile[id] = 100;
    int *p = id % 3 == 0 ? (int *)(data + id) : id % 3 == 1 ? (int *)(tile + id) : &mine;
    bump(p, id);
    out[id] = tile[id] + mine;
}

kernel void stored_and_asked(global int *data, global int *out)
{
    local int tile[12];
    int id = get_local_id(0), mine = 3;
    tile[id] = 2;
    int *all[] = {data + id, tile + id, &mine, NULL}, *p = all[id % 4];
    global int *in_global = to_global(p);
    local int *in_local = to_local(p);
    private int *in_private = to_private(p);
    out[id] = (in_global ? *in_global : 0) + (in_local ? *in_local * 10 : 0) + (in_private ? *in_private * 100 : 0) - !p;
}

kernel void in_builtins(global float *data)
{
    local float tile[24];
    int id = get_local_id(0);
    float *p = id & 1 ? (float *)data : (float *)tile;
    vstore2((float2)(id + 0.25f, 0), id, p);
    float part = fract(p[2 * id], p + 2 * id + 1);
    vstore2(vload2(id, p) + part, id, data);
}

/* TEST
only("vulkan", "bifrost")
variants("-cl-std=CL2.0", "-cl-std=CL2.0 -O0", "-cl-std=CL3.0")
ids, data = np.arange(12, dtype=int32), random(int32, 12, 1, 9)
run("any_space", 12, InOut(data, data + ids * (ids % 3 == 0)), Out(1100 + ids * (ids % 3 != 0)), local=12)
run("stored_and_asked", 12, data, Out(np.choose(ids % 4, [data, 20, 300, -1]).astype(int32)), local=12)
run("in_builtins", 12, Out(np.column_stack([ids + 0.5, ids + 0.25]).astype(float32)), local=12)
*/
