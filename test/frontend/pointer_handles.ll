; Images and samplers as the SPIR-V translator writes them: plain pointers, named only in the metadata.
; RUN: aclspv -x ir %s -o %t.spv && %spirv-val %t.spv
; RUN: aclbi -x ir %s -o %t.bi
; RUN: aclrun %t.spv --global 1 --print image2d:r:float:2x1:values:float:3,7 sampler:nearest image1d:r:float:1:zeros:float:1 | FileCheck %s
; RUN: aclrun %t.bi --global 1 --print image2d:r:float:2x1:values:float:3,7 sampler:nearest image1d:r:float:1:zeros:float:1 | FileCheck %s
; CHECK: {{ 7$}}

; RUN: sed 's/!kernel_arg_base_type !1//' %s > %t.ll
; RUN: not aclspv -x ir %t.ll -o %t.unnamed.spv 2>&1 | FileCheck %s --check-prefix=UNNAMED
; UNNAMED: .ll:1:1: error: kernel_arg_base_type does not name this image or sampler
source_filename = ""
target datalayout = "e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir-unknown-unknown"

define spir_kernel void @copy(ptr addrspace(1) %from, ptr addrspace(2) %sampler, ptr addrspace(1) %to)
    !kernel_arg_access_qual !0 !kernel_arg_base_type !1 {
  %texel = call spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(
      ptr addrspace(1) %from, ptr addrspace(2) %sampler, <2 x i32> <i32 1, i32 0>)
  call spir_func void @_Z12write_imagef14ocl_image1d_woiDv4_f(ptr addrspace(1) %to, i32 0, <4 x float> %texel)
  ret void
}

declare spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(ptr addrspace(1), ptr addrspace(2), <2 x i32>)
declare spir_func void @_Z12write_imagef14ocl_image1d_woiDv4_f(ptr addrspace(1), i32, <4 x float>)

!0 = !{!"read_only", !"none", !"write_only"}
!1 = !{!"image2d_t", !"sampler_t", !"image1d_t"}
