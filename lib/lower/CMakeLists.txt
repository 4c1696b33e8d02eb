aclc_component(lower
  SOURCES
    intrinsics.c
    ir.c
  USES aclc_support aclc_llvm_headers)
