// The profile charges executed work to the lines that caused it.
// RUN: aclbi -g %s -o %t.bi
// RUN: aclrun %t.bi --global 8 --local 8 zeros:int:8 int:100 --profile | FileCheck %s
kernel void work(global volatile int *data, int rounds)
{
    size_t i = get_global_id(0);
#pragma nounroll
    for (int round = 0; round < rounds; round++)
        // CHECK: % 200 200 [[#@LINE+1]] data[i]
        data[i] += round;
    // CHECK: % 1 1 [[#@LINE+1]] data[i]
    data[i] = 0;
}
