#include "support/diagnostics.h"

bool vreport_error_at(struct diagnostics *diagnostics, struct location location, const char *format, va_list arguments)
{
    struct bytes *text = &diagnostics->text;
    if (diagnostics->colour)
        bytes_printf(text, "\033[1m");
    if (location.file) {
        bytes_printf(text, "%s:", location.file);
        if (location.line)
            bytes_printf(text, "%u:%u:", location.line, location.column ? location.column : 1);
        bytes_printf(text, " ");
    }
    bytes_printf(text, diagnostics->colour ? "\033[1;31merror: \033[0;1m" : "error: ");
    bytes_vprintf(text, format, arguments);
    bytes_printf(text, diagnostics->colour ? "\033[0m\n" : "\n");
    diagnostics->error_count++;
    return false;
}

bool report_error_at(struct diagnostics *diagnostics, struct location location, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vreport_error_at(diagnostics, location, format, arguments);
    va_end(arguments);
    return false;
}

bool report_error(struct diagnostics *diagnostics, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vreport_error_at(diagnostics, (struct location){0}, format, arguments);
    va_end(arguments);
    return false;
}
