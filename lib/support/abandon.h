// The way out of a job that cannot go on and cannot return, as when memory runs out.
#ifndef ACLC_SUPPORT_ABANDON_H
#define ACLC_SUPPORT_ABANDON_H

// For the calling thread; null removes it. The handler must not return.
void set_abandon_handler(void (*handler)(const char *reason));
// Calls the handler. A program that set none is aborted.
_Noreturn void abandon(const char *reason);

#endif
