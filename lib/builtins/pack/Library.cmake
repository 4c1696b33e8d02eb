# Turns OpenCL C and libclc into the pieces that library.c embeds. Each unit is rebuilt on its own.

find_file(ACLC_LIBCLC nvptx64--.bc PATHS /usr/lib/clc /usr/share/clc REQUIRED DOC "libclc's NVPTX library")
find_library(ACLC_SHARED_LLVM LLVM PATHS ${ACLC_LLVM_ROOT}/lib NO_DEFAULT_PATH REQUIRED)

add_executable(aclc_pack ${CMAKE_CURRENT_LIST_DIR}/pack.c)
set_target_properties(aclc_pack PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(aclc_pack PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(aclc_pack PRIVATE aclc_llvm_headers ${ACLC_SHARED_LLVM})

function(add_pieces module)
  cmake_path(GET module STEM unit)
  add_custom_command(OUTPUT ${module}.inc COMMAND aclc_pack ${module} ${module}.inc DEPENDS aclc_pack ${module} VERBATIM)
  add_custom_target(aclc_pieces_${unit} DEPENDS ${module}.inc)
  add_dependencies(aclc_builtins aclc_pieces_${unit})
  set_property(TARGET aclc_builtins APPEND_STRING PROPERTY PIECE_INCLUDES "#include \"${module}.inc\"\n")
endfunction()

# builtin_library(FILE.cl...) adds every function of those files that is not static.
function(builtin_library)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source STEM unit)
    set(module ${CMAKE_CURRENT_BINARY_DIR}/${unit}.bc)
    add_custom_command(OUTPUT ${module}
      COMMAND ${ACLC_LLVM_ROOT}/bin/clang -target spir -cl-std=CL1.2 -Wall -Wextra -Werror -O2 -ffp-contract=off
        -fno-ident -Xclang -fno-convergent-functions -Xclang -disable-llvm-passes -I${PROJECT_SOURCE_DIR}/lib
        -MD -MF ${module}.d -c -emit-llvm ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${module}
      DEPENDS ${source} DEPFILE ${module}.d VERBATIM)
    add_pieces(${module})
  endforeach()
endfunction()

# builtin_library_from_libclc(UNIT PREFIX SYMBOL...) adds those functions of libclc, with PREFIX before their names.
function(builtin_library_from_libclc unit prefix)
  set(module ${CMAKE_CURRENT_BINARY_DIR}/${unit}.ll)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/libclc.sed)
  list(TRANSFORM ARGN PREPEND --func= OUTPUT_VARIABLE functions)
  add_custom_command(OUTPUT ${module}
    COMMAND ${ACLC_LLVM_ROOT}/bin/llvm-extract --recursive ${functions} --rglob=^[A-Z] -S ${ACLC_LIBCLC} -o ${module}
    COMMAND sed -i -f ${script} -e s/@_Z/@${prefix}_Z/g ${module}
    DEPENDS ${ACLC_LIBCLC} ${script} VERBATIM)
  add_pieces(${module})
endfunction()
