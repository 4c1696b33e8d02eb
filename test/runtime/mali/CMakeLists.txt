aclc_test_program(mali-api-test SOURCES api.c USES aclc-mali)
aclc_test_program(mali-job-sizes SOURCES job_sizes.c USES aclc_runtime_mali)

# Takes the place of one of the simulator's files, with a BITREV that forgets to swap the bytes.
add_library(broken_simulator OBJECT ${PROJECT_SOURCE_DIR}/lib/bifrost/sim/integer.c)
target_link_libraries(broken_simulator PUBLIC aclc_bifrost_sim)
target_compile_definitions(broken_simulator PRIVATE __builtin_bswap32=)
target_compile_options(broken_simulator PRIVATE -O0)
set_target_properties(broken_simulator PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# Debian has the panfrost driver's header only among the kernel's sources.
file(GLOB panfrost_headers CONFIGURE_DEPENDS
  /usr/include/drm/panfrost_drm.h /usr/src/linux-headers-*/include/uapi/drm/panfrost_drm.h)
if(panfrost_headers)
  list(GET panfrost_headers 0 panfrost_header)
  configure_file(${panfrost_header} kernel/panfrost_drm.h COPYONLY)
  find_path(ACLC_DRM_HEADERS drm.h PATH_SUFFIXES libdrm REQUIRED)
  foreach(name IN ITEMS panfrost-stand-in panfrost-stand-in-broken)
    add_library(${name} MODULE stand_in.c)
    target_include_directories(${name} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/kernel ${ACLC_DRM_HEADERS})
    target_link_libraries(${name} PRIVATE aclc_bifrost_sim ${CMAKE_DL_LIBS})
    target_compile_options(${name} PRIVATE -U_FORTIFY_SOURCE)
    set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
    add_dependencies(check ${name})
  endforeach()
  target_link_libraries(panfrost-stand-in-broken PRIVATE broken_simulator)
else()
  message(STATUS "panfrost_drm.h was not found, so the panfrost stand-in and its tests are left out")
endif()
