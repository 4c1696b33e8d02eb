include(${CMAKE_CURRENT_LIST_DIR}/aclc-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AclcKernels.cmake)
