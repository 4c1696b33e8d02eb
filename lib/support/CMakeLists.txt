aclc_component(support SOURCES abandon.c arena.c bytes.c cache_folder.c diagnostics.c files.c loops.c map.c string_list.c threads.c vector.c)
# A failed assert() ends the job with an internal error, and spares the process.
target_compile_definitions(aclc_support PUBLIC $<$<COMPILE_LANGUAGE:C>:__assert_fail=abandon_on_assertion>)
