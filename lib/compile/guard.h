// Runs a compile on a stack of known size, whatever the calling thread's is, and survives its being abandoned.
#ifndef ACLC_COMPILE_GUARD_H
#define ACLC_COMPILE_GUARD_H

#include "support/abandon.h"

#include <stdbool.h>
#include <stddef.h>

struct guarded_job {
    void (*run)(void *argument);
    void *argument;
    size_t stack_size;
    char failure[ABANDON_MESSAGE_SIZE]; // an error message, if the job did not finish
};

// Returns whether the job finished. If not, whatever it was changing is best left untouched.
bool run_guarded(struct guarded_job *job);

#endif
