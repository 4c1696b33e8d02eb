add_executable(aclbi-dis main.c)
target_link_libraries(aclbi-dis PRIVATE aclc_bifrost_isa)
target_compile_definitions(aclbi-dis PRIVATE ACLC_VERSION="${PROJECT_VERSION}")
