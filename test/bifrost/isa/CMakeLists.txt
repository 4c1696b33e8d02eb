aclc_test_program(isa-round-trip SOURCES round_trip.c USES aclc_bifrost_isa)
