// Each work-item has its own start. Elements 1 to 41 take three single loads, nine wide ones and one more, beside the
// two of the bounds and the store.
// RUN: aclrun %s --device sim --kernel segments --global 1 zeros:uint:1 zeros:uint:41 values:int:1,41 --stats | FileCheck %s
// CHECK: accesses: 16{{$}}
kernel void segments(global uint *out, global const uint *values, global const int *starts)
{
    uint i = get_global_id(0), hash = 1;
    for (int j = starts[i], end = starts[i + 1]; j < end; j++)
        hash = hash * 31 + values[j];
    out[i] = hash;
}

// The counter outlives the loop, which may end before it is aligned.
kernel void search(global int *out, global const uchar *text)
{
    int j = get_global_id(0);
    while (text[j] > 40)
        j++;
    out[get_global_id(0)] = j;
}

/* TEST
only("bifrost", "opencl")
starts = np.cumsum(random(int32, 65, 0, 14), dtype=int32)
values, hashes = random(uint32, int(starts[-1])), []
for start, end in zip(starts, starts[1:]):
    hashes.append(1)
    for value in values[start:end]:
        hashes[-1] = (hashes[-1] * 31 + int(value)) % 2**32
run("segments", 64, Out(np.array(hashes, uint32)), values, starts)

text = np.append(random(uint8, 63), uint8(0))
run("search", 64, Out(np.array([i + np.argmax(text[i:] <= 40) for i in range(64)], int32)), text)
*/
