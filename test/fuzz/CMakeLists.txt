add_custom_command(OUTPUT host_builtins.o
  COMMAND ${ACLC_LLVM_ROOT}/bin/clang -cl-std=CL2.0 -O0 -fPIC -Wno-psabi
          -c ${CMAKE_CURRENT_SOURCE_DIR}/host/builtins.cl -o host_builtins.o
  DEPENDS host/builtins.cl)
aclc_test_program(fuzz-host SOURCES host/driver.c host_builtins.o USES ${CMAKE_DL_LIBS} m)
set_target_properties(fuzz-host PROPERTIES ENABLE_EXPORTS ON C_VISIBILITY_PRESET default)

aclc_fuzz_target(fuzz-clause clause.c bifrost/isa/*/*.c)
aclc_fuzz_target(fuzz-binary binary.c bifrost/isa/*/*.c bifrost/sim/*.c runtime/mali/*.c
  runtime/device.c runtime/image.c runtime/printf.c runtime/scalar.c -lm)
