aclc_component(support SOURCES arena.c bytes.c diagnostics.c map.c vector.c)
