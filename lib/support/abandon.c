#include "support/abandon.h"

#include <stdio.h>
#include <stdlib.h>

static _Thread_local void (*current_handler)(const char *message);

void set_abandon_handler(void (*handler)(const char *message))
{
    current_handler = handler;
}

void abandon_with(const char *message)
{
    if (current_handler)
        current_handler(message);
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
