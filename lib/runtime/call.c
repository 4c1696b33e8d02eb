#include "runtime/call.h"

#include "support/abandon.h"
#include "support/numbers.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct attempt {
    struct call call;
    bool (*work)(struct call *call, void *subject);
    void *subject;
    bool has_succeeded;
};

static void make_attempt(void *subject)
{
    struct attempt *attempt = subject;
    attempt->has_succeeded = attempt->work(&attempt->call, attempt->subject);
    assert(!attempt->call.lock_count);
}

bool run_call(bool (*work)(struct call *call, void *subject), void *subject, enum device_status status,
              struct device_error *error)
{
    struct attempt attempt = {.call.status = status, .work = work, .subject = subject};
    struct call *call = &attempt.call;
    call->diagnostics.text.arena = &call->scratch;
    if (run_unless_abandoned(make_attempt, &attempt, error->text)) {
        size_t length = MIN(call->diagnostics.text.size, sizeof error->text - 1);
        memcpy(error->text, bytes_text(&call->diagnostics.text), length);
        error->text[length] = 0;
        error->status = attempt.has_succeeded ? DEVICE_OK : call->status;
    } else {
        error->status = DEVICE_OUT_OF_HOST_MEMORY;
    }
    while (call->lock_count)
        call_unlock(call);
    arena_free(&call->scratch);
    return attempt.has_succeeded;
}

bool call_fail(struct call *call, enum device_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vreport_error_at(&call->diagnostics, (struct location){0}, format, arguments);
    va_end(arguments);
    call->status = status;
    return false;
}

bool device_fail(struct device_error *error, enum device_status status, const char *format, ...)
{
    char reason[sizeof error->text - sizeof "error: \n"];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    snprintf(error->text, sizeof error->text, "error: %s\n", reason);
    error->status = status;
    return false;
}

void call_lock(struct call *call, pthread_mutex_t *lock)
{
    assert(call->lock_count < COUNT_OF(call->locks));
    pthread_mutex_lock(lock);
    call->locks[call->lock_count++] = lock;
}

void call_unlock(struct call *call)
{
    pthread_mutex_unlock(call->locks[--call->lock_count]);
}

void *call_allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        abandon("out of memory");
    return memory;
}

void *allocate_or_fail(size_t size, struct device_error *error)
{
    void *memory = calloc(1, size);
    if (!memory)
        device_fail(error, DEVICE_OUT_OF_HOST_MEMORY, "out of memory");
    return memory;
}
