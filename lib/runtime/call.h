// One call into the device layer: its scratch memory and messages, and a way back out when the host's memory runs out.
// Arenas never return null, so running out unwinds to run_call(), which lets go of the locks that the call holds.
#ifndef ACLC_RUNTIME_CALL_H
#define ACLC_RUNTIME_CALL_H

#include "runtime/device.h"

#include <pthread.h>

struct call {
    struct arena scratch;
    struct diagnostics diagnostics;
    enum device_status status; // that a failure will have
    pthread_mutex_t *locks[4];
    unsigned lock_count;
};

// Returns what `work` does, and always fills `error`. If `work` fails without naming a status, it gets `status`.
bool run_call(bool (*work)(struct call *call, void *subject), void *subject, enum device_status status,
              struct device_error *error);

// These return false.
bool call_fail(struct call *call, enum device_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool device_fail(struct device_error *error, enum device_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// For a lock under which memory is allocated. The last one taken is the first let go.
void call_lock(struct call *call, pthread_mutex_t *lock);
void call_unlock(struct call *call);

// Zeroed memory for free(). The first unwinds if there is none, and the second fills `error` and returns null.
void *call_allocate(size_t size) __attribute__((returns_nonnull));
void *allocate_or_fail(size_t size, struct device_error *error);

#endif
