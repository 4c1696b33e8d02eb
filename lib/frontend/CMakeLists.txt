aclc_component(frontend
  SOURCES
    annotate.c
    arguments.c
    attributes.c
    inline_functions.c
    missing_features.c
    nesting.c
    object.c
    parse.c
    type_limits.c
  USES aclc_bridge aclc_lower)

set(base_header ${ACLC_LLVM_ROOT}/lib/clang/22/include/opencl-c-base.h)
set_source_files_properties(arguments.c PROPERTIES
  COMPILE_DEFINITIONS BASE_HEADER_PATH="${base_header}"
  OBJECT_DEPENDS ${base_header})
