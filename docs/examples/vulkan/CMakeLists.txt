cmake_minimum_required(VERSION 3.25)
project(saxpy C)

find_package(aclc REQUIRED)
find_package(Vulkan REQUIRED)

add_executable(saxpy host.c)
target_link_libraries(saxpy PRIVATE Vulkan::Vulkan)
aclc_add_kernels(saxpy SOURCES saxpy.cl)
