// With aligned strides a warp runs only the copy with wide accesses, and with any others the results are the same.
// RUN: aclrun %s --device sim --kernel rows --global 8 zeros:int:32 zeros:int:400 int:32 int:3 --stats \
// RUN:   | FileCheck %s --check-prefix=ROWS
// ROWS: accesses: 4{{$}}
kernel void rows(global int4 *out, global const int *in, int stride, int count)
{
    int4 sum = 0;
#pragma nounroll
    for (int i = 0; i < count; i++)
        sum += vload4(0, in + i * stride + 4 * get_global_id(0));
    out[get_global_id(0)] = sum;
}

// Libraries keep their offsets in a vector.
// RUN: aclrun %s --device sim --kernel paired_offsets --global 8 zeros:int:32 zeros:int:400 int:32 int:3 --stats \
// RUN:   | FileCheck %s --check-prefix=PAIRED
// PAIRED: accesses: 7{{$}}
kernel void paired_offsets(global int4 *out, global const int *in, int stride, int count)
{
    int2 at = (int2)(4 * get_global_id(0), stride);
    int4 sum = 0;
#pragma nounroll
    for (int i = 0; i < count; i++, at += (int2)(stride, 4))
        sum += vload4(0, in + at.x) * vload4(0, in + at.y);
    out[get_global_id(0)] = sum;
}

// RUN: aclrun %s --device sim --kernel stores --global 8 zeros:short:400 int:64 --stats | FileCheck %s --check-prefix=STORES
// STORES: accesses: 3{{$}}
kernel void stores(global short *out, int stride)
{
    for (int row = 0; row < 3; row++)
        vstore8((short8)(row + 1), get_global_id(0), out + row * stride);
}

// A vector and the two elements after it merge into one access, which is likely to be aligned as the vector is.
// RUN: aclbi --print-after=version-alignment -kernel window %s -o %t.bi 2>&1 | FileCheck %s --check-prefix=WINDOW
// WINDOW: load <10 x i8>, {{.*}} align 8
kernel void window(global char8 *out, global const char *in, int stride, int count)
{
    char8 sum = 0;
#pragma nounroll
    for (int i = 0; i < count; i++) {
        global const char *row = in + i * stride + 8 * get_global_id(0);
        char8 first = vload8(0, row);
        sum += first * (char8)(first.s2345, first.s67, vload2(0, row + 8));
    }
    out[get_global_id(0)] = sum;
}

// Not all of a long run of loads is gathered under one test, which would keep every row live.
// RUN: aclbi --stats -kernel tall %s -o %t.bi 2>&1 | FileCheck %s --check-prefix=TALL
// TALL: spills: 0 stores
kernel void tall(global int8 *out, global const int *in, int stride)
{
    int8 highest = 0;
#pragma unroll
    for (int row = 0; row < 16; row++)
        highest = max(highest, vload8(get_global_id(0), in + row * stride));
    out[get_global_id(0)] = highest;
}

/* TEST
only("bifrost", "opencl")
every_gpu()
data = random(int32, 1200, -99, 99)
for stride in 64, 65, 66, 67, 68:
    lines = np.array([data[i * stride:][:64] for i in range(16)])
    run("rows", 8, Out(lines[:3, :32].sum(0, dtype=int32)), data, stride, 3)
    others = np.array([np.tile(data[stride + 4 * i:][:4], 8) for i in range(3)])
    run("paired_offsets", 8, Out((lines[:3, :32] * others).sum(0, dtype=int32)), data, stride, 3)
    small = data.astype(int8)
    products = [small[i * stride:][:64] * small[i * stride + 2:][:64] for i in range(3)]
    run("window", 8, Out(np.sum(products, 0, dtype=int8)), small, stride, 3)
    run("tall", 8, Out(np.maximum(lines.max(0), 0)), data, stride)
    expected = np.zeros(2 * stride + 64, int16)
    for row in range(3):
        expected[row * stride:][:64] = row + 1
    run("stores", 8, InOut(np.zeros_like(expected), expected), stride)

# Loads that no test can align, at every offset, up to the buffer's last byte.
for name, type in ("uchar", uint8), ("ushort", uint16), ("uint", uint32):
    for lanes in 3, 4, 8, 16:
        append_source(f"kernel void any_{name}{lanes}(global {name} *out, global const {name} *in)"
                      f"{{ uint i = get_global_id(0); vstore{lanes}(vload{lanes}(0, in + i), i, out); }}")
        values = random(type, 32 + lanes)
        run(f"any_{name}{lanes}", 33, Out(np.lib.stride_tricks.sliding_window_view(values, lanes).copy()), values)
*/
