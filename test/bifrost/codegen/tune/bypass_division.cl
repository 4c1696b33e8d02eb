// Small dividends take a third of the tuples that large ones do.
// RUN: aclrun %s --device sim --global 1 values:int:1,2,3,4,5,6,7,65535 int:7 --stats | FileCheck %s
// CHECK: tuples: {{[12][0-9]$}}
kernel void divide(global int8 *p, int divisor)
{
    p[get_global_id(0)] /= divisor;
}

/* TEST
values = random(int32, (16, 8), 0, 65535)
values[1, 7], values[2, 0], values[3], values[4] = 65536, -1, 65535, random(int32, 8, -2**31 + 1, 2**31 - 1)
for divisor in 1, 7, -7, 255, 65535, 65536, 2**31 - 1, -2**31:
    run("divide", 16, InOut(values, np.fix(values / divisor).astype(int32)), divisor)
*/
