cmake_minimum_required(VERSION 3.25)
project(aclc VERSION 0.1.0 DESCRIPTION "OpenCL C compilers for Vulkan and Mali Bifrost" LANGUAGES C CXX)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(BuildSettings)

add_subdirectory(lib/support)
add_subdirectory(lib/lower)
add_subdirectory(lib/spirv)
add_subdirectory(lib/builtins)
add_subdirectory(lib/runtime)
