// RUN: aclbi --stats %s -o %t | FileCheck %s

// Seven neighbouring bytes, however aligned, are three loads of words.
// CHECK-LABEL: kernel: window
// CHECK: messages: 4
kernel void window(global int *out, global const uchar *in)
{
    int x = get_global_id(0), sum = 0;
    for (int i = 0; i < 7; i++)
        sum = sum * 3 + in[x + i];
    out[x] = sum;
}

kernel void row(global int *out, global const short *in, int length)
{
    int x = get_global_id(0), sum = 0;
    for (int i = 0; i < length; i++)
        sum = sum * 3 + in[x + i];
    out[x] = sum;
}

/* TEST
def horner(values, length, count):
    return [np.polyval(values[x:x + length].astype(int), 3) for x in range(count)]

data, shorts = random(uint8, 23), random(int16, 19, -999, 999)
run("window", 17, Out(horner(data, 7, 17)), data)
for length in 1, 4, 11:
    run("row", 20 - length, Out(horner(shorts, length, 20 - length)), shorts, length)
*/
