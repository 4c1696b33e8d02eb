// The messages of one job. Libraries never print: they collect text here for their caller.
#ifndef ACLC_SUPPORT_DIAGNOSTICS_H
#define ACLC_SUPPORT_DIAGNOSTICS_H

#include "support/bytes.h"

#include <stdbool.h>

// Parts that are null or zero are left out of the message.
struct location {
    const char *file;
    unsigned line, column;
};

// Set `text.arena` and leave the rest zero.
struct diagnostics {
    struct bytes text;
    unsigned error_count;
    bool colour;
};

void report_warning_at(struct diagnostics *diagnostics, struct location location, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// These return false, so that a failing step can end with `return report_error(...)`.
bool report_error(struct diagnostics *diagnostics, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool report_error_at(struct diagnostics *diagnostics, struct location location, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool vreport_error_at(struct diagnostics *diagnostics, struct location location, const char *format, va_list arguments);

#endif
