aclc_component(bridge
  SOURCES
    analysis.cpp
    clang.cpp
    passes.cpp
    failure.cpp
  USES aclc_interface aclc_llvm)
# GCC sees a null call in the inline code of Clang's class bases, on a path that never runs.
target_compile_options(aclc_bridge PRIVATE -fno-exceptions -fno-rtti -Wno-nonnull)
