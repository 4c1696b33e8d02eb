// The way out of a job that cannot go on and cannot return, as when memory runs out.
#ifndef ACLC_SUPPORT_ABANDON_H
#define ACLC_SUPPORT_ABANDON_H

#include "support/diagnostics.h"

enum { ABANDON_MESSAGE_SIZE = 512 };

// For the calling thread; null removes it. The handler is given a whole error message, and must not return.
void set_abandon_handler(void (*handler)(const char *message));
// Runs `work` under a handler of its own, and then restores the one before. Returns false, with the whole error
// message in `message`, if the work was abandoned.
bool run_unless_abandoned(void (*work)(void *subject), void *subject, char message[ABANDON_MESSAGE_SIZE]);
// These call the handler. A program that set none is aborted.
_Noreturn void abandon(const char *reason);
_Noreturn void abandon_at(struct location location, const char *reason);
_Noreturn void abandon_with(const char *message);
// The build makes assert() call this.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library declares it too
_Noreturn void abandon_on_assertion(const char *condition, const char *file, unsigned line, const char *function);

#endif
