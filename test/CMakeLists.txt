# `check` builds the tools, then runs the whole suite. Programs that only tests use go in test/bin, on lit's PATH.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)

add_custom_target(check
  COMMAND ${CMAKE_COMMAND} -E env ACLC_LLVM_ROOT=${ACLC_LLVM_ROOT} ${CMAKE_CURRENT_SOURCE_DIR}/run --build ${PROJECT_BINARY_DIR}
  USES_TERMINAL)
add_dependencies(check aclc aclspv aclrun)

# aclc_test_program(NAME SOURCES file... [USES target...])
function(aclc_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 program "" "" "SOURCES;USES")
  add_executable(${name} ${program_SOURCES})
  target_link_libraries(${name} PRIVATE ${program_USES})
  add_dependencies(check ${name})
endfunction()
add_subdirectory(fuzz)
add_subdirectory(compile)
