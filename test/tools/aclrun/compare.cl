// RUN: not aclrun %s --compare vulkan,sim --global 4 zeros:int:4 zeros:float:4 | FileCheck --match-full-lines %s
// RUN: aclrun %s --compare sim --ulp 2 --global 4 zeros:int:4 zeros:float:4 | FileCheck --check-prefix=CLOSE %s
// PoCL cannot find its own files under qemu-user.
// RUN: %if !emulated %{ aclrun %s --compare opencl,sim --global 4 zeros:int:4 zeros:float:4 \
// RUN:   | FileCheck --check-prefix=CLOSE %s %}

// CHECK: same: all 4 values agree
// CHECK-NEXT: near[3]: 1.0000002 on vulkan, 1 on sim (2 ulp)
// CHECK-NEXT: near: 1 of 4 values differ
// CLOSE: near: all 4 values agree

kernel void differ(global int *same, global float *near)
{
    size_t i = get_global_id(0);
    same[i] += i;
    near[i] = i ? 1 : NAN;
#ifdef VULKAN
    if (i == 3)
        near[i] += 2 * FLT_EPSILON;
#endif
}
