aclc_component(bridge
  SOURCES
    analysis.cpp
    clang.cpp
    clang_watcher.cpp
    passes.cpp
    failure.cpp
  USES aclc_interface aclc_llvm)
# GCC sees a null call in the inline code of Clang's class bases, on a path that never runs.
target_compile_options(aclc_bridge PRIVATE -fno-exceptions -fno-rtti -Wno-nonnull)

# clang_watcher.cpp steps between Clang's parser and this one function.
set(designator_action
  _ZN5clang4Sema26ActOnDesignatedInitializerERNS_11DesignationENS_14SourceLocationEbNS_12ActionResultIPNS_4ExprELb1EEE)
set_source_files_properties(clang_watcher.cpp PROPERTIES COMPILE_DEFINITIONS DESIGNATOR_ACTION="${designator_action}")
target_link_options(aclc_bridge INTERFACE LINKER:--wrap=${designator_action})
