# A project that uses aclc: an installed one, or with -DACLC_GIT=URL one that it fetches.
cmake_minimum_required(VERSION 3.25)
project(consumer C)

if(ACLC_GIT)
  include(FetchContent)
  FetchContent_Declare(aclc GIT_REPOSITORY ${ACLC_GIT} GIT_TAG HEAD)
  FetchContent_MakeAvailable(aclc)
else()
  find_package(aclc 0.1 REQUIRED)
endif()

add_executable(host host.c)
target_link_libraries(host PRIVATE aclc::aclc)
aclc_add_kernels(host SOURCES fill.cl TARGETS vulkan bifrost OPTIONS "-DADD(a, b)=a + b" VULKAN_OPTIONS -pod-ubo)
aclc_add_kernels(host SOURCES fill.cl TARGETS bifrost SUFFIX _g72 OPTIONS "-DADD(a, b)=a + b" --gpu g72)
