# libaclc-opencl.so, the installable client driver. It opens libaclc only when it has something to compile.
aclc_component(opencl
  SOURCES
    context.c device_info.c dispatch.c event.c extensions.c handle.c platform.c queue.c sequencer.c
    unsupported.c
    kernel/enqueue_kernel.c kernel/kernel.c kernel/kernel_info.c kernel/profile.c
    memory/buffer.c memory/image.c memory/image_transfer.c memory/map.c memory/memory.c memory/migration.c
    memory/sampler.c memory/texel.c memory/transfer.c
    program/binary.c program/build.c program/cache.c program/compiler.c program/headers.c program/il.c
    program/large_buffers.c program/libaclc.c program/loaded_binary.c program/options.c program/program.c
    program/record.c program/translator.c
  USES aclc_runtime)
target_compile_definitions(aclc_opencl
  PUBLIC CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_0_APIS CL_USE_DEPRECATED_OPENCL_1_1_APIS
    CL_USE_DEPRECATED_OPENCL_1_2_APIS CL_USE_DEPRECATED_OPENCL_2_0_APIS CL_USE_DEPRECATED_OPENCL_2_2_APIS
  PRIVATE ACLC_VERSION="${PROJECT_VERSION}")
set_target_properties(aclc_opencl PROPERTIES C_VISIBILITY_PRESET default) # exports.map chooses

# The loader has functions of the same names, so ours are bound here. Our threads and exit handlers outlive a dlclose.
add_library(aclc-opencl SHARED $<TARGET_OBJECTS:aclc_opencl>)
target_link_libraries(aclc-opencl PRIVATE aclc_opencl)
target_link_options(aclc-opencl PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-Bsymbolic LINKER:-z,nodelete LINKER:-z,defs
  LINKER:--as-needed LINKER:--gc-sections -static-libstdc++ -static-libgcc)
set_target_properties(aclc-opencl PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
add_dependencies(aclc-opencl aclc)

file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/vendors/aclc.icd CONTENT "$<TARGET_FILE:aclc-opencl>\n")
