// RUN: aclbi -cl-std=CL2.0 --verify-each --print-after=infer-address-spaces %s -o %t 2>&1 | FileCheck %s

// CHECK-LABEL: @plain(
// CHECK: store i32 1, ptr addrspace(1)
kernel void plain(global int *out) { *((int *)out + 1) = 1; }

// A generic pointer that only ever comes from null meets a real one.
kernel void from_null(global int *out, int n)
{
    int *nowhere = 0;
    for (int i = 0; i < n; i++)
        nowhere += out[i];
    *(n > 100 ? nowhere : (int *)out) = 7;
}

/* TEST
options("-cl-std=CL2.0")
run("plain", 1, InOut(int32([0, 0]), int32([0, 1])))
run("from_null", 1, InOut(int32([1, 2]), int32([7, 2])), 2)
*/
