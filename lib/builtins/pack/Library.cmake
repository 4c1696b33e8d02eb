# Turns OpenCL C and libclc into the pieces that library.c embeds. Each unit is rebuilt on its own.

find_file(ACLC_LIBCLC nvptx64--.bc PATHS /usr/lib/clc /usr/share/clc NO_CMAKE_FIND_ROOT_PATH REQUIRED
  DOC "libclc's NVPTX library")

# This program runs during the build, so it is for this machine even when the rest is not.
set(packer ${CMAKE_CURRENT_BINARY_DIR}/aclc_pack)
add_custom_command(OUTPUT ${packer}
  COMMAND ${ACLC_LLVM_ROOT}/bin/clang -O1 -Wall -Wextra -Werror -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}/lib
    -isystem ${ACLC_LLVM_ROOT}/include -MD -MF ${packer}.d ${CMAKE_CURRENT_LIST_DIR}/pack.c
    -L${ACLC_LLVM_ROOT}/lib -Wl,-rpath,${ACLC_LLVM_ROOT}/lib -lLLVM -o ${packer}
  DEPENDS ${CMAKE_CURRENT_LIST_DIR}/pack.c DEPFILE ${packer}.d VERBATIM)
add_custom_target(aclc_packer DEPENDS ${packer})

function(add_pieces module)
  cmake_path(GET module STEM unit)
  add_custom_command(OUTPUT ${module}.inc COMMAND ${packer} ${module} ${module}.inc
    DEPENDS aclc_packer ${packer} ${module} VERBATIM)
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
