aclc_test_program(api-test SOURCES api.c USES aclc pthread)
aclc_fuzz_target(fuzz-options fuzz_options.c compile/options.c compile/option_table.c frontend/attributes.c)
