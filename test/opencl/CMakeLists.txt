add_library(aclc_opencl_client INTERFACE)
target_include_directories(aclc_opencl_client INTERFACE ${PROJECT_SOURCE_DIR}/lib)
target_compile_definitions(aclc_opencl_client INTERFACE $<TARGET_PROPERTY:aclc_opencl,INTERFACE_COMPILE_DEFINITIONS>)

foreach(name IN ITEMS bench buffers devices errors events il images kernels leaks programs queries run stored threads)
  aclc_test_program(opencl-${name} SOURCES ${name}.c USES OpenCL aclc_opencl_client)
  add_dependencies(opencl-${name} aclc-opencl)
endforeach()

# The platform and all of our code under it once more, with ThreadSanitizer. The test that needs these builds them.
if(NOT ACLC_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  add_library(aclc-opencl-tsan MODULE EXCLUDE_FROM_ALL)
  foreach(component IN ITEMS opencl runtime bifrost_sim bifrost_isa interface support)
    get_target_property(folder aclc_${component} SOURCE_DIR)
    get_target_property(sources aclc_${component} SOURCES)
    list(TRANSFORM sources PREPEND ${folder}/)
    target_sources(aclc-opencl-tsan PRIVATE ${sources})
    target_compile_definitions(aclc-opencl-tsan PRIVATE $<TARGET_PROPERTY:aclc_${component},COMPILE_DEFINITIONS>)
  endforeach()
  target_link_libraries(aclc-opencl-tsan PRIVATE aclc_runtime)
  target_link_options(aclc-opencl-tsan PRIVATE LINKER:-Bsymbolic)
  set_target_properties(aclc-opencl-tsan PROPERTIES
    C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

  add_executable(opencl-threads-tsan EXCLUDE_FROM_ALL threads.c)
  target_link_libraries(opencl-threads-tsan PRIVATE OpenCL aclc_opencl_client -fsanitize=thread)
  add_dependencies(opencl-threads-tsan aclc-opencl-tsan)
  add_dependencies(check opencl-threads-tsan)
  foreach(target IN ITEMS aclc-opencl-tsan opencl-threads-tsan)
    target_compile_options(${target} PRIVATE -O0 -g1 -fsanitize=thread)
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # or each file would be linted twice
  endforeach()
endif()
