# The Vulkan loader and OpenCL are opened at run time, so only their headers are needed here.
find_library(ACLC_SPIRV_TOOLS NAMES libSPIRV-Tools.a SPIRV-Tools REQUIRED)
aclc_component(runtime
  SOURCES
    device.c image.c library.c opencl.c printf.c scalar.c
    mali/arguments.c mali/device.c mali/images.c mali/jobs.c mali/launch.c mali/panfrost.c mali/profile.c mali/simulated.c
    mali/uniforms.c
    vulkan/arguments.c vulkan/commands.c vulkan/device.c vulkan/dispatch.c vulkan/features.c vulkan/images.c vulkan/pipeline.c
    vulkan/reflection.c vulkan/resources.c vulkan/transfers.c
  USES aclc_support aclc_bifrost_sim ${ACLC_SPIRV_TOOLS} ${CMAKE_DL_LIBS} stdc++ m)

# <aclc/mali.h>. It takes only the Mali device from the runtime, so it needs nothing but the C library.
add_library(aclc-mali SHARED mali/api.c)
add_library(aclc::aclc-mali ALIAS aclc-mali)
target_link_libraries(aclc-mali PRIVATE aclc_runtime)
target_include_directories(aclc-mali PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(aclc-mali PRIVATE LINKER:--as-needed LINKER:--gc-sections LINKER:-z,defs)
set_target_properties(aclc-mali PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
