# The device layer with the Mali and its simulator, which need nothing but the C library.
find_package(Threads REQUIRED)
aclc_component(runtime_mali
  SOURCES
    call.c device.c heap.c launch.c memory.c printf.c queue.c transfer.c
    mali/device.c mali/images.c mali/jobs.c mali/launch.c mali/panfrost.c mali/profile.c mali/simulated.c mali/uniforms.c
  USES aclc_interface aclc_bifrost_sim Threads::Threads m)

# <aclc/mali.h>
add_library(aclc-mali SHARED mali/api.c)
add_library(aclc::aclc-mali ALIAS aclc-mali)
target_link_libraries(aclc-mali PRIVATE aclc_runtime_mali)
target_include_directories(aclc-mali PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(aclc-mali PRIVATE LINKER:--as-needed LINKER:--gc-sections LINKER:-z,defs)
set_target_properties(aclc-mali PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

if(NOT ACLC_WITH_ACLRUN)
  return()
endif()

# The device layer with Vulkan. Its loader is opened at run time, so only its headers are needed here.
find_library(ACLC_SPIRV_TOOLS NAMES libSPIRV-Tools.a SPIRV-Tools REQUIRED)
find_package(ZLIB REQUIRED)
aclc_component(runtime
  SOURCES
    library.c open.c
    vulkan/batch.c vulkan/descriptors.c vulkan/device.c vulkan/features.c vulkan/fusion.c vulkan/images.c vulkan/launch.c
    vulkan/memory.c vulkan/module.c vulkan/options.c vulkan/pipeline.c vulkan/program.c vulkan/reflection.c
    vulkan/spirv_tools.c vulkan/transfers.c
  USES aclc_runtime_mali ${ACLC_SPIRV_TOOLS} ZLIB::ZLIB ${CMAKE_DL_LIBS} stdc++)
