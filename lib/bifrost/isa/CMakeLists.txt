aclc_component(bifrost_isa
  SOURCES binary.c check_clause.c check_flow.c check_scoreboard.c gpu.c instruction.c layout.c note.c operations.c
          pack.c place.c print.c print_binary.c program.c rules.c staging.c unpack.c
  USES aclc_support)
