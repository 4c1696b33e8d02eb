// What other OpenCL compilers only warn of, and `inline` in all its forms.
// RUN: aclspv %s -o %t.out 2>&1 | FileCheck %s -DLEVEL=warning
// RUN: not aclspv -Werror %s -o %t.out 2>&1 | FileCheck %s -DLEVEL=error
// RUN: aclspv -w %s -o %t.out 2>&1 | count 0
// RUN: aclspv -Weverything %s -o %t.out 2>&1 | FileCheck %s -DLEVEL=warning --implicit-check-not=built-in

inline int plain(int x) { return x + 1; }
extern inline int external(int x) { return x * 2; }
static inline int internal(int x) { return x - 3; }
int later(int x);

int first(global int *p) { return *p; }

kernel void k(global int *out, global float *in, int a, int b)
{
    // CHECK: [[LEVEL]]: incompatible pointer types
    out[0] = first(in);
    // CHECK: [[LEVEL]]: chained comparison
    out[1] = a < b <= 0;
    out[2] = later(internal(external(plain(a))));
}

int later(int x) { return -x; }
extern int later(int x);

/* TEST
options("-w")
run("k", 1, Out([0x3f800000, 0, -9]), np.float32([1]), 5, 7)
*/
