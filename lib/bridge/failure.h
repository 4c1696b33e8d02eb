// What LLVM does when it cannot go on. By itself it would print and end the process.
#ifndef ACLC_BRIDGE_FAILURE_H
#define ACLC_BRIDGE_FAILURE_H

#ifdef __cplusplus
extern "C" {
#endif

// Call once. The handler must not return. The program's own LLVM and C++ library are not affected: ours are private.
void set_llvm_failure_handler(void (*handler)(const char *reason));

#ifdef __cplusplus
}
#endif

#endif
