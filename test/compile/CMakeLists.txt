aclc_test_program(api-test SOURCES api.c USES aclc pthread)

# Built only on request: it needs Debian's libclang-rt-22-dev.
add_custom_target(fuzz-options
  COMMAND ${ACLC_LLVM_ROOT}/bin/clang -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
    -D_GNU_SOURCE -I. -I../include -I${ACLC_LLVM_ROOT}/include ${CMAKE_CURRENT_SOURCE_DIR}/fuzz_options.c
    compile/options.c compile/option_table.c frontend/attributes.c support/*.c
    -o ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fuzz-options
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/lib)
