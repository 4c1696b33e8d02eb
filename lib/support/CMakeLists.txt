aclc_component(support SOURCES arena.c bytes.c diagnostics.c files.c map.c vector.c)
