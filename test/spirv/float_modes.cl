// SignedZeroInfNanPreserve is declared for the widths in use, unless the options give it up or the host lacks it.
// RUN: aclspv -S %s | FileCheck %s --check-prefixes=FLOAT,ALL --implicit-check-not=ExecutionMode
// RUN: aclspv -cl-finite-math-only -S %s | FileCheck %s --check-prefixes=FLOAT,ALL
// RUN: aclspv -cl-unsafe-math-optimizations -S %s | FileCheck %s --check-prefixes=FLOAT,ALL
// RUN: aclspv -rounding-mode-rte=32 -S %s | FileCheck %s --check-prefixes=FLOAT,ALL
// RUN: aclspv -signed-zero-inf-nan-preserve=16,32 -S %s | FileCheck %s --check-prefix=FLOAT --implicit-check-not=ExecutionMode
// FLOAT: OpCapability SignedZeroInfNanPreserve
// FLOAT: OpExtension "SPV_KHR_float_controls"
// FLOAT: OpExecutionMode %scale SignedZeroInfNanPreserve 32
// ALL: OpExecutionMode %scale SignedZeroInfNanPreserve 64

// RUN: aclspv -DREAL=int -DWIDE=long -S %s | FileCheck %s --check-prefix=NONE
// RUN: aclspv -signed-zero-inf-nan-preserve=none -S %s | FileCheck %s --check-prefix=NONE
// RUN: aclspv -cl-fast-relaxed-math -S %s | FileCheck %s --check-prefix=NONE
// RUN: aclspv -cl-finite-math-only -cl-no-signed-zeros -S %s | FileCheck %s --check-prefix=NONE
// NONE-NOT: SignedZero

// clvk before August 2026 refuses the capability; later it asks for it.
// DEFINE: %{clvk} = -cl-single-precision-constant -cl-kernel-arg-info -spv-version=1.3 -enable-printf
// RUN: aclspv %{clvk} -S %s | FileCheck %s --check-prefix=NONE
// RUN: aclspv %{clvk} -signed-zero-inf-nan-preserve=16,32,64 -S %s | FileCheck %s --check-prefixes=FLOAT,ALL

// RUN: aclspv -denorm-preserve=16,64 -denorm-flush-to-zero=32 %s -o %t.spv --reflect %t.json
// RUN: %spirv-val %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s --check-prefix=DENORM --implicit-check-not="Preserve 16"
// RUN: FileCheck %s --check-prefix=JSON < %t.json
// DENORM: OpExecutionMode %scale DenormPreserve 64
// DENORM: OpExecutionMode %scale DenormFlushToZero 32
// JSON: "shaderDenormPreserveFloat64"
// JSON: "shaderSignedZeroInfNanPreserveFloat32"

// RUN: aclspv -spv-khr-fma=32 -S %s | FileCheck %s --check-prefix=FMA
// FMA: OpCapability FMAKHR
// FMA: OpString "x SubgroupShuffleINTEL"
// FMA: = OpFmaKHR %float
// FMA: = OpExtInst %double {{.*}} Fma
#ifndef REAL
#define REAL float
#define WIDE double
#endif
kernel void scale(global REAL *x, global WIDE *y)
{
    x[0] = x[1] * x[2] + x[3];
    y[0] = y[1] * y[2] + y[3];
    printf("x SubgroupShuffleINTEL");
}
