// The -hack- options keep a pattern out of the module, and leave the results alone.
// RUN: aclspv -hack-convert-to-float -hack-scf -hack-mul-extended -S %s -o - \
// RUN:   | FileCheck %s --implicit-check-not=OpSLessThan --implicit-check-not=MulExtended
// CHECK: [[CONVERTED:%[0-9]+]] = OpConvertSToF
// CHECK: OpFAdd %float [[CONVERTED]] %float_0
// CHECK: [[NARROWED:%[0-9]+]] = OpFConvert %half
// CHECK: OpFAdd %half [[NARROWED]] %half_n0x0p_0
// RUN: aclspv -cl-std=CL2.0 -hack-atomic-flag-barrier -S %s | FileCheck %s --check-prefix=FENCES
// FENCES: OpAtomicExchange
// FENCES-NEXT: OpMemoryBarrier
// FENCES: OpMemoryBarrier
// FENCES: OpAtomicStore
/* TEST
only("vulkan")
variants("", "-hack-convert-to-float -hack-scf -hack-mul-extended")
a = np.array([16777217, 2**30 + 1, -5, -2**29 + 1], int32)
b = a[::-1].copy()
run("patterns", 4, Out(a.astype(float32).astype(int32)), Out((a < b).astype(int32)),
    Out((a.astype(int64) * b >> 32).astype(int32)), a, b)
*/
kernel void patterns(global int *rounded, global int *less, global int *high, global const int *as, global const int *bs)
{
    int id = get_global_id(0), a = as[id], b = bs[id];
    rounded[id] = (float)a;
    less[id] = a < b;
    high[id] = mul_hi(a, b);
}

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void narrow(global half *out, float x)
{
    *out = x;
}

#if __OPENCL_C_VERSION__ >= 200
kernel void lock(global atomic_flag *flag, global int *count)
{
    if (!atomic_flag_test_and_set_explicit(flag, memory_order_acquire)) {
        ++*count;
        atomic_flag_clear_explicit(flag, memory_order_release);
    }
}
#endif
