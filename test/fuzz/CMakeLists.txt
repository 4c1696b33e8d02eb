# The reference runs on this machine, whatever the rest is built for.
set(host ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fuzz-host)
add_custom_command(OUTPUT ${host}
  COMMAND ${ACLC_LLVM_ROOT}/bin/clang -cl-std=CL2.0 -O0 -fPIC -Wno-psabi
          -c ${CMAKE_CURRENT_SOURCE_DIR}/host/builtins.cl -o host_builtins.o
  COMMAND ${ACLC_LLVM_ROOT}/bin/clang -O2 -Wall -Wextra -Werror -D_GNU_SOURCE -rdynamic
          ${CMAKE_CURRENT_SOURCE_DIR}/host/driver.c host_builtins.o -lm -o ${host}
  DEPENDS host/builtins.cl host/driver.c)
add_custom_target(fuzz_host ALL DEPENDS ${host})
add_dependencies(check fuzz_host)

aclc_fuzz_target(fuzz-clause clause.c bifrost/isa/*/*.c)
aclc_fuzz_target(fuzz-binary binary.c bifrost/isa/*/*.c bifrost/sim/*.c runtime/mali/*.c
  runtime/call.c runtime/device.c runtime/heap.c runtime/launch.c runtime/memory.c runtime/printf.c runtime/queue.c
  runtime/transfer.c interface/*.c -lm)
