// Neighbouring work-items write neighbouring bytes, which must not undo one another on any device.

kernel void in_global(global uchar *bytes, global short *shorts, global uchar3 *triples)
{
    int id = get_global_id(0);
    bytes[id] += id;
    shorts[id] = -id;
    triples[id].y = id;
}

kernel void in_local(global uint *out, local uint *more)
{
    local uint words[16];
    int id = get_local_id(0);
    ((local uchar *)words)[id] = id * 3;
    ((local ushort *)more)[id] = id * 1000;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = words[id % 16] ^ more[id % 32];
}

/* TEST
every_layout()
ids, old, triples = np.arange(63), random(uint8, 63), random(uint8, (63, 4))
changed = triples.copy()
changed[:, 1] = ids
run("in_global", 63, InOut(old, old + ids), Out(-ids.astype(int16)), InOut(triples, changed, where=[1, 1, 1, 0] == np.ones(4)))
ids = np.arange(64)
run("in_local", 64, Out((ids * 3).astype(uint8).view(uint32)[ids % 16] ^ (ids * 1000).astype(uint16).view(uint32)[ids % 32]),
    Local(128), local=64)
*/
