aclc_component(support SOURCES abandon.c arena.c bytes.c diagnostics.c files.c map.c threads.c vector.c)
