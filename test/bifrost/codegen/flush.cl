// -cl-denorms-are-zero flushes float subnormals, and never half ones.

kernel void floats(global float *p) { p[0] = p[1] * p[2]; }
kernel void halves(global float *out, global const half *in) { out[0] = vload_half(0, in) * 2; }

/* TEST
only("bifrost")
options("-cl-denorms-are-zero")
run("floats", 1, InOut(float32([9, 1e-38, 0.25]), [0, 1e-38, 0.25]))
run("halves", 1, Out([2.0 ** -23]), float16([2 ** -24]))
*/
