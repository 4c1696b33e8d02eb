aclc_component(bridge
  SOURCES
    clang.cpp
  USES aclc_llvm)
target_compile_options(aclc_bridge PRIVATE -fno-exceptions -fno-rtti)
