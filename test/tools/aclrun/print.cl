// --print shows each output in its own type, and source gets the options that its launch calls for.
// DEFINE: %{launch} = --global 3 --local 2 --offset 10 --print out:%t:12 values:char:-1,2,3 zeros:half:3 \
// DEFINE:   float3:0.1,1e20,-0 hex:f9
// RUN: aclrun %s %{launch} | FileCheck --match-full-lines %s
// RUN: aclrun %s --device sim %{launch} | FileCheck --match-full-lines %s

// CHECK: {{.*}}tmp: 0.1 1e+20 -0
// CHECK-NEXT: small: 7 -14 -21
// CHECK-NEXT: ids: 10 11 12

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void show(global float *lanes, global char *small, global half *ids, float3 v, char factor)
{
    size_t i = get_global_id(0) - get_global_offset(0);
    lanes[i] = v[i];
    small[i] *= factor;
    ids[i] = get_global_id(0);
}
