// An error has its place and a caret, and leaves no output.
// RUN: rm -f %t.out
// RUN: not aclspv %s -o %t.out 2>&1 | FileCheck %s --strict-whitespace
// RUN: not aclbi %s -o %t.out 2>&1 | FileCheck %s --strict-whitespace
// RUN: test ! -e %t.out
// RUN: not aclspv -o %t.out < %s 2>&1 | FileCheck %s --check-prefix=STDIN

// A function that no kernel calls is checked all the same.
// STDIN: <stdin>:[[@LINE+6]]:12: error:
// CHECK: diagnostics.cl:[[@LINE+5]]:12: error: use of undeclared identifier 'missing'
// CHECK-NEXT: |     return missing;
// CHECK-NEXT: |            ^
int unused(void)
{
    return missing;
}

kernel void k(global int *out)
{
    *out = 1;
}
