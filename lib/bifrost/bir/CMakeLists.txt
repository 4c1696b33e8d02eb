aclc_component(bifrost_bir
  SOURCES bir.c build.c liveness.c machine.c print.c validate.c
  USES aclc_bifrost_isa)
