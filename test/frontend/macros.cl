// RUN: aclspv %s -o %t.out -DSPV -DVERSION=120 -DLANGUAGE=120 -DDOUBLE=1
// RUN: aclspv %s -o %t.out -DSPV -DVERSION=120 -DLANGUAGE=100 -DDOUBLE=1 -cl-std=CL1.0
// RUN: aclspv %s -o %t.out -DSPV -DVERSION=120 -DLANGUAGE=110 -DDOUBLE=0 -cl-std=CL1.1 -fp64=0
// RUN: aclspv %s -o %t.out -DSPV -DVERSION=200 -DLANGUAGE=200 -DDOUBLE=1 -cl-std=CL2.0
// RUN: aclspv %s -o %t.out -DSPV -DVERSION=300 -DLANGUAGE=300 -DDOUBLE=1 -cl-std=CL3.0
// RUN: aclspv %s -o %t.out -DSPV -DVERSION=300 -DLANGUAGE=300 -DDOUBLE=0 -cl-std=CL3.0 -fp64=0 -DLISTED \
// RUN:   -enable-feature-macros=__opencl_c_subgroups,__opencl_c_int64
// RUN: aclspv %s -o %t.out -DSPV -DVERSION=300 -DLANGUAGE=300 -DDOUBLE=1 -cl-std=CL3.0 -images=0 -fp16=0 -DBARE
// RUN: aclspv %s -o %t.out -DSPV -DVERSION=120 -DLANGUAGE=120 -DDOUBLE=1 -arch=spir64 -DWIDE
// RUN: aclbi %s -o %t.out -DVERSION=120 -DLANGUAGE=120 -DDOUBLE=0
// RUN: aclbi %s -o %t.out -DVERSION=300 -DLANGUAGE=300 -DDOUBLE=0 -cl-std=CL3.0
// RUN: aclbi %s -o %t.out -DVERSION=300 -DLANGUAGE=300 -DDOUBLE=0 -cl-std=CL3.0 -DWITHHELD \
// RUN:   -disable-extensions=cl_khr_extended_bit_ops,__opencl_c_read_write_images

#if defined(WITHHELD) && (defined(cl_khr_extended_bit_ops) || defined(__opencl_c_read_write_images))
#error withheld
#endif
#if __OPENCL_VERSION__ != VERSION || __OPENCL_C_VERSION__ != LANGUAGE
#error version
#endif
#if (VULKAN == 100) != defined(SPV) || defined(__BIFROST__) == defined(SPV) || !__ACLC__ || defined(__SPIR__)
#error target
#endif
#if defined(cl_khr_fp64) != DOUBLE || (LANGUAGE == 300 && defined(__opencl_c_fp64) != DOUBLE)
#error double
#endif
#if defined(__IMAGE_SUPPORT__) == defined(BARE) || defined(cl_khr_fp16) == defined(BARE)
#error switches
#endif
#if defined(__opencl_c_pipes) || defined(__opencl_c_device_enqueue) || defined(cl_intel_subgroups)
#error a feature that does not work
#endif
#if LANGUAGE == 300 && (defined(__opencl_c_generic_address_space) == defined(LISTED) || !defined(__opencl_c_subgroups))
#error features
#endif

#ifdef WIDE
_Static_assert(sizeof(size_t) == 8 && sizeof(global int *) == 8, "");
#else
_Static_assert(sizeof(size_t) == 4 && sizeof(global int *) == 4, "");
#endif

kernel void k(global int *out)
{
    *out = 1;
}
