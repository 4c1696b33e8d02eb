find_package(PNG REQUIRED)
include(GNUInstallDirs)

# All but the linking, which a test does again with a broken simulator.
add_library(aclrun_objects OBJECT
  arguments.c command.c formats.c launches.c main.c program.c report.c system_opencl.c types.c
  self_test/instructions.c self_test/kernels.c self_test/probe_code.c self_test/probe_values.c self_test/probes.c
  self_test/self_test.c)
target_link_libraries(aclrun_objects PUBLIC aclc_runtime PNG::PNG)
set(self_test_source ${CMAKE_CURRENT_SOURCE_DIR}/self_test/kernels.cl)
set_source_files_properties(self_test/kernels.c PROPERTIES
  OBJECT_DEPENDS ${self_test_source} COMPILE_DEFINITIONS SELF_TEST_SOURCE_PATH="${self_test_source}")
# The compiler's library is large, so aclrun opens it only to run a .cl file.
target_compile_definitions(aclrun_objects PRIVATE
  ACLRUN_VERSION="${PROJECT_VERSION}" ACLRUN_COMPILER="libaclc.so.${PROJECT_VERSION_MAJOR}"
  ACLRUN_HAS_COMPILER=$<NOT:$<BOOL:${ACLC_RUNTIME_ONLY}>>)

add_executable(aclrun)
target_link_libraries(aclrun PRIVATE aclrun_objects)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(aclrun PROPERTIES BUILD_RPATH "$ORIGIN/../lib" INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
