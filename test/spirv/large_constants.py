# More constant data than one instruction holds, as an array or as the reflection's text.
# RUN: %python %s > %t.cl
# RUN: aclspv -module-constants-in-storage-buffer %t.cl -o %t.spv
# RUN: %spirv-val %t.spv
# RUN: aclspv -S %t.cl -o - | FileCheck %s
# CHECK: [[ROW:%[^ ]+]] = OpTypeArray %uint %uint_32768
# CHECK: OpTypeArray [[ROW]] %uint_3
# CHECK: [[INDEX:%[0-9]+]] = OpShiftRightLogical %uint {{.*}} %uint_15
# CHECK: OpAccessChain %_ptr_Private_uint %table [[INDEX]]
print("constant uint table[] = {", ",".join(str(n * n % 1009) for n in range(70000)), "};")
print("kernel void look_up(global uint *p) { *p = table[*p]; }")
