# What `cmake --install` and CPack hand over. Every installed file finds the others by relative paths, so the tree can
# be moved.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/aclc)

install(TARGETS aclc-mali aclbi-dis EXPORT aclc-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(ACLC_WITH_ACLRUN)
  install(TARGETS aclrun EXPORT aclc-targets)
endif()
install(DIRECTORY include/aclc TYPE INCLUDE)
# Laid out as in the repository, so that the paths and links in them hold.
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

install(EXPORT aclc-targets NAMESPACE aclc:: DESTINATION ${package_dir})
write_basic_package_version_file(aclc-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/package/aclc-config.cmake cmake/package/AclcKernels.cmake
  ${PROJECT_BINARY_DIR}/aclc-config-version.cmake DESTINATION ${package_dir})

# The rest is for the whole toolchain.
if(ACLC_RUNTIME_ONLY)
  return()
endif()

install(TARGETS aclc aclspv EXPORT aclc-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES $<TARGET_FILE_DIR:aclspv>/aclbi TYPE BIN)
# The OpenCL loader looks in /etc/OpenCL/vendors, and finds the library named there as the dynamic linker would.
install(TARGETS aclc-opencl DESTINATION ${CMAKE_INSTALL_LIBDIR})
file(GENERATE OUTPUT installed.icd CONTENT "$<TARGET_SONAME_FILE_NAME:aclc-opencl>\n")
install(FILES ${PROJECT_BINARY_DIR}/installed.icd DESTINATION etc/OpenCL/vendors RENAME aclc.icd)

file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/package/aclc.pc.in aclc.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/aclc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# A manual page is the program's --help.
find_program(ACLC_HELP2MAN help2man)
function(add_manual_page name target summary)
  string(JOIN " " program ${CMAKE_CROSSCOMPILING_EMULATOR} "'$<TARGET_FILE_DIR:${target}>/${name}'")
  add_custom_command(OUTPUT ${name}.1
    COMMAND ${ACLC_HELP2MAN} --no-info --name=${summary} --source=aclc --version-string=${PROJECT_VERSION}
      --output=${name}.1 ${program}
    DEPENDS ${target} VERBATIM)
  add_custom_target(${name}_manual ALL DEPENDS ${name}.1)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endfunction()
if(ACLC_HELP2MAN)
  add_manual_page(aclspv aclspv "compile OpenCL C to SPIR-V for Vulkan")
  add_manual_page(aclbi aclspv "compile OpenCL C to Mali Bifrost machine code")
  add_manual_page(aclbi-dis aclbi-dis "disassemble and check Mali Bifrost machine code")
  add_manual_page(aclrun aclrun "run a kernel on Vulkan, Mali, the Bifrost simulator or OpenCL")
else()
  message(WARNING "help2man was not found, so there will be no manual pages")
endif()

# The notices of what is built into our binaries, from the Debian packages that supplied it.
foreach(package IN ITEMS llvm-22-dev libclang-22-dev libclc-22 spirv-tools spirv-headers libjson-c-dev
                         libxxhash-dev libzstd-dev zlib1g-dev libc6-dev libstdc++6)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  if(EXISTS ${notice})
    install(FILES ${notice} DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices RENAME ${package}.txt)
  else()
    message(WARNING "There is no ${notice}. Add that notice yourself if you pass these binaries on.")
  endif()
endforeach()

set(CPACK_GENERATOR TGZ) # tools/release/deb makes the .deb
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME aclc-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
