aclc_component(spirv
  SOURCES
    target.c
  USES aclc_lower)
