aclc_test_program(runtime-lifetimes SOURCES lifetimes.c USES aclc_runtime)
aclc_test_program(runtime-driver-calls SOURCES vulkan/driver_calls.c USES aclc_runtime)
add_subdirectory(mali)
