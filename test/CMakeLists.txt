# `check` builds the tools, then runs the whole suite. Programs that only tests use go in test/bin, on lit's PATH.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)

add_custom_target(check
  COMMAND ${CMAKE_COMMAND} -E env ACLC_LLVM_ROOT=${ACLC_LLVM_ROOT} ${CMAKE_CURRENT_SOURCE_DIR}/run --build ${PROJECT_BINARY_DIR}
  USES_TERMINAL)
add_dependencies(check aclc aclspv aclbi-dis aclrun)

# Tests that build a program against our libraries call `cc`.
if(CMAKE_CROSSCOMPILING)
  file(GENERATE OUTPUT bin/cc CONTENT "#!/bin/sh
exec '${CMAKE_C_COMPILER}' --target=${CMAKE_C_COMPILER_TARGET} '--sysroot=${CMAKE_SYSROOT}' -fuse-ld=lld -Qunused-arguments \"$@\" \\
  \${LIBRARY_PATH:+\"-L$LIBRARY_PATH\"} # which a cross compiler ignores
" FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endif()

# aclc_test_program(NAME SOURCES file... [USES target...])
function(aclc_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 program "" "" "SOURCES;USES")
  add_executable(${name} ${program_SOURCES})
  target_link_libraries(${name} PRIVATE ${program_USES})
  add_dependencies(check ${name})
endfunction()

# aclc_fuzz_target(NAME ENTRY file...) makes a libFuzzer program, on request only, from ENTRY and these files of lib/.
function(aclc_fuzz_target name entry)
  add_custom_target(${name}
    COMMAND ${ACLC_LLVM_ROOT}/bin/clang -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
      -D_GNU_SOURCE -I. -I../include -I${ACLC_LLVM_ROOT}/include ${CMAKE_CURRENT_SOURCE_DIR}/${entry} ${ARGN}
      support/*.c -o ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/lib)
endfunction()

aclc_fuzz_target(fuzz-reflection runtime/fuzz_reflection.c runtime/vulkan/reflection.c runtime/vulkan/module.c
  runtime/printf.c interface/*.c)
add_subdirectory(fuzz)
add_subdirectory(compile)
add_subdirectory(programs)
add_subdirectory(bifrost/isa)
add_subdirectory(runtime)
add_subdirectory(tools/aclrun/self_test)
add_subdirectory(opencl)
