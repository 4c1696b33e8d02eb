// RUN: %python -c "print('kernel void k(global int *p) {', 'for (int i = 0; i < p[0]; i++) p[1] += i;' * 150, '}')" > %t.cl
// RUN: aclbi --print-after=promote-counters %t.cl -o %t 2>&1 | FileCheck %s
// CHECK-COUNT-150: = phi i32

// A function long enough for its loop counters to be promoted one by one, among variables that must stay as they are.

/* TEST
loops = "".join(f"for (uint i = {k % 3}, j = 1; i < n; i++) {{ j += i; if (j & 4) sum += j * {k}; }}\n" for k in range(110))
append_source("kernel void sums(global uint *out, uint n) { uint sum = 0, seen = 1, *at = &seen;\n"
              f"{loops} *at += sum; *out = seen; }}")
total = 1
for k in range(110):
    j = 1
    for i in range(k % 3, 6):
        j += i
        total += j * k * bool(j & 4)
only("bifrost")  # lavapipe takes long over so many loops
run("sums", 1, Out(np.array([total], uint32)), uint32(6))
*/
