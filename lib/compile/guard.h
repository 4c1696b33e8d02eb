// Runs a compile on a stack of known size, whatever the calling thread's is.
#ifndef ACLC_COMPILE_GUARD_H
#define ACLC_COMPILE_GUARD_H

#include <stddef.h>

// Returns null, or why `job` could not run to its end.
const char *run_guarded(void (*job)(void *), void *argument, size_t stack_size);

#endif
