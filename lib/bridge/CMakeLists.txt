aclc_component(bridge
  SOURCES
    analysis.cpp
    clang.cpp
    passes.cpp
    failure.cpp
    transfer.cpp
  USES aclc_llvm)
target_compile_options(aclc_bridge PRIVATE -fno-exceptions -fno-rtti)
