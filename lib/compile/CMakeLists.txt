aclc_component(compile
  SOURCES
    api.c
    c_header.c
    depfile.c
    details.c
    guard.c
    interface.c
    math_names.c
    option_table.c
    options.c
    outputs.c
    pipeline.c
    reflect.c
    settle.c
  USES json-c aclc_bifrost_isa aclc_frontend aclc_builtins aclc_lower aclc_spirv aclc_bifrost_codegen)
target_compile_definitions(aclc_compile PRIVATE ACLC_VERSION="${PROJECT_VERSION}")

# The shared library exports only aclc_*, so that it can share a process with a driver's own LLVM.
add_library(aclc SHARED $<TARGET_OBJECTS:aclc_compile>)
add_library(aclc::aclc ALIAS aclc)
target_link_libraries(aclc PRIVATE aclc_compile)
target_include_directories(aclc PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(aclc PRIVATE
  -static-libstdc++ -static-libgcc LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,defs)
set_target_properties(aclc PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
