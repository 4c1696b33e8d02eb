# More constant data than one instruction holds, as an array or as the reflection's text.
# RUN: %python %s > %t.cl
# RUN: aclspv -module-constants-in-storage-buffer %t.cl -o %t.spv
# RUN: %spirv-val %t.spv
# RUN: spirv-dis %t.spv | grep -c ConstantDataStorageBuffer | grep -x 3
# RUN: aclrun %t.spv --global 1 --print values:uint:69999 | grep ': 615$'
# RUN: aclspv -max-module-constants=279999 -S %t.cl | grep -c ConstantDataStorageBuffer | grep -x 3
# RUN: aclspv -max-module-constants=280000 -S %t.cl | not grep ConstantDataStorageBuffer
# RUN: aclspv -cl-single-precision-constant -cl-kernel-arg-info -spv-version=1.3 -enable-printf \
# RUN:   -module-constants-in-storage-buffer %t.cl -o %t.spv 2>&1 | FileCheck %s --check-prefix=CLVK
# RUN: spirv-dis %t.spv | not grep ConstantDataStorageBuffer
# CLVK: warning: the constants stay in the module, since clvk cannot bind a buffer of them of more than 131,063 bytes
# RUN: aclspv -S %t.cl -o - | FileCheck %s
# CHECK: [[ROW:%[^ ]+]] = OpTypeArray %uint %uint_32768
# CHECK: OpTypeArray [[ROW]] %uint_3
# CHECK: [[INDEX:%[0-9]+]] = OpShiftRightLogical %uint {{.*}} %uint_15
# CHECK: OpAccessChain %_ptr_Private_uint %table [[INDEX]]
print("constant uint table[] = {", ",".join(str(n * n % 1009) for n in range(70000)), "};")
print("kernel void look_up(global uint *p) { *p = table[*p]; }")
