// Eight work-items are one warp on the G52, so each access below is counted once for each time round.
// RUN: aclrun %s --profile --stats --global 8 zeros:int:8 int:5 | FileCheck %s
// RUN: aclrun --list-devices | FileCheck --check-prefix=DEVICES %s

// DEVICES: {{^}}vulkan {{.+}}
// DEVICES: {{^}}sim {{.+}}

// CHECK-DAG: tuples: [[#TUPLES:]]
// CHECK-DAG: accesses: 6
// CHECK: profile.cl
kernel void count(volatile global int *data, int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        // CHECK: % 5 5 [[#@LINE+1]] sum += data[i];
        sum += data[i];
    // CHECK: % 1 1 [[#@LINE+1]] data[get_global_id(0)] = sum;
    data[get_global_id(0)] = sum;
}
// CHECK: [[#TUPLES]] 6 6 total
