aclc_component(bifrost_sim
  SOURCES fault.c float.c images.c integer.c job.c memory.c rounding.c sim.c texel.c translate.c warp.c
  USES aclc_bifrost_isa m)
# Rounding depends on each sum being rounded as written. -O3 vectorises the loops over a warp's lanes.
target_compile_options(aclc_bifrost_sim PRIVATE -ffp-contract=off -fno-math-errno)
set_source_files_properties(float.c integer.c PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
