# RUN: %python %s conditions 1500 > %t.cl
# RUN: aclspv -O0 %t.cl -o %t.spv
# RUN: %spirv-val --max-control-flow-nesting-depth 40 %t.spv
# RUN: %python %s loops 401 > %t.cl
# RUN: not aclspv -O0 %t.cl -o %t.spv 2>&1 | FileCheck %s
# CHECK: .cl:{{[0-9]+}}:{{[0-9]+}}: error: loops are nested deeper than the limit of 400
import sys

kind, count = sys.argv[1], int(sys.argv[2])
print("kernel void deep(volatile global int *p) {")
if kind == "conditions":
    print(*(f"if (p[{n}]) return;" for n in range(count)), sep="\n")
else:
    print(*(f"top{n}: p[0] = {n};" for n in range(count)), sep="\n")
    print(*(f"if (p[{n}]) goto top{n};" for n in reversed(range(count))), sep="\n")
print("}")
