aclc_test_program(self-test-coverage SOURCES coverage.c
  ${PROJECT_SOURCE_DIR}/tools/aclrun/self_test/probes.c ${PROJECT_SOURCE_DIR}/tools/aclrun/self_test/probe_code.c
  USES aclc_bifrost_sim)
target_include_directories(self-test-coverage PRIVATE ${PROJECT_SOURCE_DIR}/tools/aclrun/self_test)

aclc_test_program(aclrun-broken USES aclrun_objects broken_simulator)
set_target_properties(aclrun-broken PROPERTIES BUILD_RPATH ${PROJECT_BINARY_DIR}/lib)
