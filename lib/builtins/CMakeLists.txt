aclc_component(builtins
  SOURCES
    call.c
    library.c
    link.c
    mangling.c
    table.c
    expand/atomic.c
    expand/ballot.c
    expand/build.c
    expand/combine.c
    expand/common.c
    expand/conversion.c
    expand/dot_product.c
    expand/geometric.c
    expand/image.c
    expand/integer.c
    expand/relational.c
    expand/rounding.c
    expand/subgroup.c
    expand/synchronisation.c
    expand/vector.c
    expand/work_group.c
    expand/work_item.c
  USES aclc_lower)

include(pack/Library.cmake)
builtin_library(expand/geometric.cl)
add_subdirectory(math)

get_target_property(piece_includes aclc_builtins PIECE_INCLUDES)
file(CONFIGURE OUTPUT pieces.inc CONTENT "${piece_includes}")
target_include_directories(aclc_builtins PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
