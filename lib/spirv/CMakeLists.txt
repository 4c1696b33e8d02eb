find_library(SPIRV_TOOLS_LIBRARY libSPIRV-Tools.a REQUIRED)

aclc_component(spirv
  SOURCES
    passes.c
    spirv.c
    target.c
    emit/access.c
    emit/access_order.c
    emit/atomics.c
    emit/calls.c
    emit/decorations.c
    emit/function.c
    emit/idioms.c
    emit/images.c
    emit/indices.c
    emit/instructions.c
    emit/launch.c
    emit/objects.c
    emit/phis.c
    emit/subgroups.c
    emit/values.c
    flow/graph.c
    flow/loop_results.c
    flow/structurize.c
    layout/arguments.c
    layout/layout.c
    layout/reflection.c
    layout/survey.c
    module/cache.c
    module/capabilities.c
    module/disassemble.c
    module/module.c
    tune/counted_loops.c
    tune/factor_sums.c
    tune/patch_half_subnormals.c
    tune/unroll.c
  USES aclc_builtins aclc_lower ${SPIRV_TOOLS_LIBRARY})
