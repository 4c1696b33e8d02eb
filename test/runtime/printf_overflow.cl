// A full printf buffer keeps its whole records, and the user is told.
// RUN: aclrun %s --options -printf-buffer-size=32 --global 1 int:9 2>&1 | FileCheck --match-full-lines %s
// RUN: aclrun %s --options -printf-buffer-size=32 --global 1 int:9 --device sim 2>&1 | FileCheck --match-full-lines %s

// CHECK: 0
// CHECK-NEXT: 1
// CHECK-NEXT: 2
// CHECK-NEXT: warning: the printf buffer of 32 bytes was too small, and output was lost

kernel void count(int n)
{
    for (int i = 0; i < n; i++)
        printf("%d\n", i);
}
