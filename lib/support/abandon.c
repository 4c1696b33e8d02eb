#include "support/abandon.h"

#include <stdlib.h>

static _Thread_local void (*current_handler)(const char *reason);

void set_abandon_handler(void (*handler)(const char *reason))
{
    current_handler = handler;
}

void abandon(const char *reason)
{
    if (current_handler)
        current_handler(reason);
    abort();
}
