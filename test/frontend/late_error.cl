// An error from a later stage has a line and column without -g, and no warning is repeated.
// RUN: not aclspv %s -o %t.out 2>&1 | FileCheck %s --implicit-check-not=warning: --implicit-check-not=error:
// RUN: not aclbi %s -o %t.out 2>&1 | FileCheck %s --implicit-check-not=warning: --implicit-check-not=error:

int elsewhere(int);

kernel void k(global int *out)
{
    // CHECK: late_error.cl:[[@LINE+1]]:{{[0-9]+}}: warning:
    out[1] = 1 << 2 + 3;
    // CHECK: late_error.cl:[[@LINE+1]]:14: error: {{.*}}elsewhere
    out[0] = elsewhere(out[0]);
}
