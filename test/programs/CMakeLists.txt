aclc_test_program(aclbi-as SOURCES assembler/clauses.c assembler/directives.c assembler/main.c USES aclc_bifrost_isa)
