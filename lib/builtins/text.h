// Reading the parts of a function's name.
#ifndef ACLC_BUILTINS_TEXT_H
#define ACLC_BUILTINS_TEXT_H

#include <string.h>

// The rest of `text`, or null if it does not start with `prefix`.
static inline const char *after_prefix(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) ? NULL : text + length;
}

#endif
