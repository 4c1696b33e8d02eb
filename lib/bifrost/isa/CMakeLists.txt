# The headers here are the interface. Each folder carries out one part of it.
aclc_component(bifrost_isa
  SOURCES
    table/gpu.c table/instruction.c table/operations.c table/staging.c table/trust.c
    encoding/layout.c encoding/pack.c encoding/place.c encoding/program.c encoding/unpack.c
    check/check_clause.c check/check_flow.c check/check_scoreboard.c check/rules.c
    file/binary.c file/note.c
    text/print.c text/print_binary.c
  USES aclc_interface)
