// The numbers that hand-written hosts rely on. An argument's line has its kernel, position, place and name.
// DEFINE: %{show} = -S %s -o - | %python %S/Inputs/interface.py | FileCheck %s --match-full-lines --check-prefix

// RUN: aclspv %{show} PLAIN
// PLAIN: ArgumentStorageBuffer first 0 0 0 unused
// PLAIN-NEXT: ArgumentStorageBuffer first 2 0 1 out
// PLAIN-NEXT: ArgumentWorkgroup first 4 3 16 shared
// PLAIN-NEXT: ArgumentStorageBuffer first 6 0 2 in
// PLAIN-NEXT: ArgumentPodPushConstant first 1 0 1 a
// PLAIN-NEXT: ArgumentPodPushConstant first 3 16 12 b
// PLAIN-NEXT: ArgumentPodPushConstant first 5 32 2 c
// PLAIN-NEXT: ArgumentStorageBuffer second 0 0 0 out
// PLAIN-NEXT: SpecConstantWorkgroupSize 0 1 2
// PLAIN-NOT: {{.}}

// RUN: aclspv -pod-ubo -constant-args-ubo -distinct-kernel-descriptor-sets -global-offset %{show} UNIFORM
// UNIFORM: ArgumentUniform first 6 0 2 in
// UNIFORM: ArgumentPodUniform first 3 0 3 16 12 b
// UNIFORM: ArgumentStorageBuffer second 0 1 0 out
// UNIFORM: SpecConstantGlobalOffset 4 5 6

// RUN: aclspv -cluster-pod-kernel-args=0 %{show} APART
// APART: ArgumentPodUniform first 1 0 1 0 1 a
// APART: ArgumentStorageBuffer first 2 0 2 out
// APART: ArgumentPodUniform first 3 0 3 0 12 b

// RUN: aclspv -max-pushconstant-size=32 -no-8bit-storage=ubo %{show} STORAGE
// STORAGE: ArgumentPodStorageBuffer first 5 0 3 32 2 c

// RUN: aclspv -global-offset -cl-arm-non-uniform-work-group-size -module-constants-in-storage-buffer %{show} REGIONS
// REGIONS: ArgumentPodPushConstant first 1 32 1 a
// REGIONS: PushConstantGlobalOffset 0 12
// REGIONS-NEXT: PushConstantRegionOffset 16 12
// REGIONS: ConstantDataStorageBuffer 1 0 0100000005000000020100000d000000

// RUN: aclspv -arch=spir64 -physical-storage-buffers %{show} PHYSICAL
// PHYSICAL: ArgumentPointerPushConstant first 0 8 8 unused
// PHYSICAL: ArgumentPodPushConstant first 1 16 1 a
// PHYSICAL: ArgumentPointerPushConstant first 2 24 8 out
// PHYSICAL: ConstantDataPointerPushConstant 0 8 0100000005000000020100000d000000

// Sets go to literal samplers, arguments, printf and constants, in that order; but clvk binds only three.
// RUN: aclspv -DSAMPLES -module-constants-in-storage-buffer %{show} SAMPLES
// SAMPLES: ArgumentSampledImage third 0 1 0 image
// SAMPLES: ArgumentPodPushConstant third 2 0 4 x
// SAMPLES: LiteralSampler 0 0 18
// SAMPLES: ConstantDataStorageBuffer 2 0 {{.*}}
// RUN: aclspv -DSAMPLES -DPRINTS -cl-single-precision-constant -cl-kernel-arg-info -spv-version=1.0 -enable-printf -module-constants-in-storage-buffer %{show} ALL --implicit-check-not=ConstantData
// ALL: PrintfBufferStorageBuffer 2 0 1048576
// ALL: PrintfInfo 0 %d 4

// RUN: not aclspv -pod-pushconstant -max-pushconstant-size=32 %s -o %t.spv 2>&1 | FileCheck %s --check-prefix=FULL
// FULL: layout.cl:[[@LINE+1]]:{{[0-9]+}}: error: the arguments of kernel 'first' need 36 bytes, but -max-pushconstant-size is 32
kernel void first(global int *unused, char a, global float *out, float3 b, local float4 *shared, short c,
                  constant float *in)
{
    out[get_global_id(0)] = a + b.z + c + *in;
}

constant int table[] = {1, 5, 258, 13};

kernel void second(global int *out)
{
    *out = table[*out];
#ifdef PRINTS
    printf("%d", *out);
#endif
}

#ifdef SAMPLES
kernel void third(read_only image2d_t image, global float4 *out, float x)
{
    *out = read_imagef(image, CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST, (float2)x);
}
#endif

// clvk adds up the sizes of all local variables, so only the largest kernel's are given.
// RUN: aclspv -DLOCALS %{show} LOCALS
// LOCALS-NOT: {{.*}} 64
// LOCALS: {{42|WorkgroupVariableSize}} %{{.*}} 128
// LOCALS-NOT: {{.}}
#ifdef LOCALS
#define KERNEL_WITH(length)                                                                                            \
    kernel void with_##length(global int *p)                                                                           \
    {                                                                                                                  \
        local int shared[length];                                                                                      \
        shared[p[0]] = p[1];                                                                                           \
        p[2] = shared[p[3]];                                                                                           \
    }
KERNEL_WITH(16)
KERNEL_WITH(32)
#endif
