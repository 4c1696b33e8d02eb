find_package(PNG REQUIRED)
include(GNUInstallDirs)

add_executable(aclrun arguments.c command.c formats.c launches.c main.c program.c report.c system_opencl.c types.c)
target_link_libraries(aclrun PRIVATE aclc_runtime PNG::PNG)

# The compiler's library is large, so aclrun opens it only to run a .cl file.
target_compile_definitions(aclrun PRIVATE
  ACLRUN_VERSION="${PROJECT_VERSION}" ACLRUN_COMPILER="libaclc.so.${PROJECT_VERSION_MAJOR}")
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(aclrun PROPERTIES BUILD_RPATH "$ORIGIN/../lib" INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
