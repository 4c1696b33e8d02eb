# The Vulkan loader and OpenCL are opened at run time, so only their headers are needed here.
find_library(ACLC_SPIRV_TOOLS NAMES libSPIRV-Tools.a SPIRV-Tools REQUIRED)
aclc_component(runtime
  SOURCES
    device.c image.c library.c opencl.c printf.c scalar.c
    mali/device.c mali/images.c mali/jobs.c mali/launch.c mali/panfrost.c mali/profile.c mali/simulated.c
    mali/uniforms.c
    vulkan/arguments.c vulkan/device.c vulkan/dispatch.c vulkan/features.c vulkan/images.c vulkan/pipeline.c
    vulkan/reflection.c vulkan/resources.c
  USES aclc_support aclc_bifrost_sim ${ACLC_SPIRV_TOOLS} ${CMAKE_DL_LIBS} stdc++ m)
