find_library(SPIRV_TOOLS_LIBRARY libSPIRV-Tools.a REQUIRED)

aclc_component(spirv
  SOURCES
    access.c
    arguments.c
    atomics.c
    cache.c
    calls.c
    capabilities.c
    decorations.c
    disassemble.c
    function.c
    graph.c
    images.c
    indices.c
    instructions.c
    launch.c
    layout.c
    loop_results.c
    module.c
    objects.c
    phis.c
    reflection.c
    spirv.c
    structurize.c
    subgroups.c
    survey.c
    target.c
    values.c
  USES aclc_lower ${SPIRV_TOOLS_LIBRARY})
