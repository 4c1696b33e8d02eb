aclc_component(builtins
  SOURCES
    features.c
  USES aclc_lower)
