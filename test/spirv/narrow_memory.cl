// Neighbouring work-items write neighbouring bytes and shorts, with and without the device's small types.
/* TEST
only("vulkan", "opencl")
every_layout()
if target == "vulkan":
    variants("", "-int8=0")
data = random(uint8, 64)
run("bytes", 64, Out(data[::-1] + uint8(1)), Out(data.astype(uint16) * uint16(257)), data, local=32)
words = data[::-1].copy().view(uint32)
run("local_bytes", 64, Out(words), data, local=64)
run("beside_atomic", 64, Out(np.append(data[::-1].astype(uint32), 64).astype(uint32)), data, local=64)
changed = np.tile(data[:16], (8, 1))
changed[range(8), data[:8] % 16] = 7
run("private_bytes", 8, Out(changed.view(uint32).sum(axis=1, dtype=uint32)), data)
*/
kernel void bytes(global uchar *reversed, global ushort *doubled, global const uchar *data)
{
    int id = get_global_id(0);
    reversed[63 - id] = data[id] + 1;
    doubled[id] = data[id] * 257;
}

kernel void local_bytes(global uint *out, global const uchar *data)
{
    local uint words[16];
    int id = get_local_id(0);
    ((local uchar *)words)[63 - id] = data[id];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < 16)
        out[id] = words[id];
}

kernel void beside_atomic(global uint *out, global const uchar *data)
{
    local struct {
        uint count;
        uchar bytes[64];
    } shared;
    int id = get_local_id(0);
    if (id == 0)
        shared.count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    shared.bytes[id] = data[id];
    atomic_inc(&shared.count);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = shared.bytes[63 - id];
    if (id == 0)
        out[64] = shared.count;
}

kernel void private_bytes(global uint *out, global const uchar *data)
{
    uint words[4];
    for (int i = 0; i < 4; i++)
        words[i] = ((global const uint *)data)[i];
    ((uchar *)words)[data[get_global_id(0)] % 16] = 7;
    out[get_global_id(0)] = words[0] + words[1] + words[2] + words[3];
}
