# Language levels, warnings, and the helper that declares a component.

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
add_compile_options("$<$<CONFIG:>:-O2;-DNDEBUG>") # within a project that chose no build type
add_compile_options($<$<COMPILE_LANGUAGE:C>:-UNDEBUG>) # a failed assertion is better than a miscompile
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT DEFINED CMAKE_INSTALL_LIBDIR AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_INSTALL_LIBDIR lib) # the same in the .deb and the .tar.gz
endif()
include(GNUInstallDirs)
add_compile_options(-Wall -Wextra $<$<BOOL:${PROJECT_IS_TOP_LEVEL}>:-Werror> -ffunction-sections -fdata-sections)
add_compile_definitions(_GNU_SOURCE)

# LLVM's libraries are not instrumented, so neither is the C++ that shares their inline code.
option(ACLC_SANITIZE "Build the C code with AddressSanitizer and UBSan" OFF)
if(ACLC_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-g1;-fsanitize=address,undefined;-fno-sanitize-recover=all>")
  add_link_options(-fsanitize=address,undefined LINKER:--disable-new-dtags) # the sanitizer's dlopen ignores RUNPATH
endif()

set(ACLC_LLVM_ROOT /usr/lib/llvm-22 CACHE PATH "Where LLVM and Clang 22 are installed")
set(ACLC_TARGET_LLVM_ROOT ${CMAKE_SYSROOT}${ACLC_LLVM_ROOT}) # the libraries; the tools run on this machine
add_library(aclc_llvm_headers INTERFACE)
target_include_directories(aclc_llvm_headers SYSTEM INTERFACE ${ACLC_TARGET_LLVM_ROOT}/include)

# aclc_component(NAME SOURCES file... [USES target...]) makes the static library aclc_NAME.
function(aclc_component name)
  cmake_parse_arguments(PARSE_ARGV 1 component "" "" "SOURCES;USES")
  add_library(aclc_${name} STATIC ${component_SOURCES})
  target_include_directories(aclc_${name} PUBLIC ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(aclc_${name} PUBLIC ${component_USES})
endfunction()
