aclc_test_program(mali-api-test SOURCES api.c USES aclc-mali)

# Debian has the panfrost driver's header only among the kernel's sources.
file(GLOB panfrost_headers CONFIGURE_DEPENDS
  /usr/include/drm/panfrost_drm.h /usr/src/linux-headers-*/include/uapi/drm/panfrost_drm.h)
if(panfrost_headers)
  list(GET panfrost_headers 0 panfrost_header)
  configure_file(${panfrost_header} kernel/panfrost_drm.h COPYONLY)
  find_path(ACLC_DRM_HEADERS drm.h PATH_SUFFIXES libdrm REQUIRED)
  add_library(panfrost-stand-in MODULE stand_in.c)
  target_include_directories(panfrost-stand-in SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/kernel ${ACLC_DRM_HEADERS})
  target_link_libraries(panfrost-stand-in PRIVATE aclc_bifrost_sim ${CMAKE_DL_LIBS})
  target_compile_options(panfrost-stand-in PRIVATE -U_FORTIFY_SOURCE)
  set_target_properties(panfrost-stand-in PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  add_dependencies(check panfrost-stand-in)
else()
  message(STATUS "panfrost_drm.h was not found, so the panfrost stand-in and its tests are left out")
endif()
