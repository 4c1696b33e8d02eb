#include "support/abandon.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local void (*current_handler)(const char *message);

void set_abandon_handler(void (*handler)(const char *message))
{
    current_handler = handler;
}

struct escape {
    jmp_buf point;
    char *message;
};

static _Thread_local struct escape *current_escape;

static void take_escape(const char *message)
{
    snprintf(current_escape->message, ABANDON_MESSAGE_SIZE, "%s", message);
    longjmp(current_escape->point, 1);
}

bool run_unless_abandoned(void (*work)(void *subject), void *subject, char message[ABANDON_MESSAGE_SIZE])
{
    struct escape escape, *const outer_escape = current_escape;
    void (*const outer_handler)(const char *) = current_handler;
    escape.message = message;
    message[0] = 0;
    current_escape = &escape;
    current_handler = take_escape;
    if (!setjmp(escape.point))
        work(subject);
    current_escape = outer_escape;
    current_handler = outer_handler;
    return !message[0];
}

void abandon_with(const char *message)
{
    if (current_handler)
        current_handler(message);
    fputs(message, stderr);
    abort();
}

// There may be no memory for diagnostics.
void abandon_at(struct location location, const char *reason)
{
    char message[ABANDON_MESSAGE_SIZE];
    if (location.file)
        snprintf(message, sizeof message, "%.250s:%u:%u: error: %.200s\n", location.file, location.line,
                 location.column, reason);
    else
        snprintf(message, sizeof message, "error: %.200s\n", reason);
    abandon_with(message);
}

void abandon(const char *reason)
{
    abandon_at((struct location){0}, reason);
}

void abandon_on_assertion(const char *condition, const char *file, unsigned line, const char *function)
{
    char reason[ABANDON_MESSAGE_SIZE];
    snprintf(reason, sizeof reason, "internal error: %s, at %s:%u, relies on %s", function, basename(file), line,
             condition);
    abandon(reason);
}
