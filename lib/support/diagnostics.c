#include "support/diagnostics.h"

enum colour { RED = 31, MAGENTA = 35 };

__attribute__((format(printf, 5, 0))) static void write_message(struct diagnostics *diagnostics,
                                                                struct location location, const char *kind,
                                                                enum colour colour, const char *format,
                                                                va_list arguments)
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
    if (diagnostics->colour)
        bytes_printf(text, "\033[1;%dm", colour);
    bytes_printf(text, diagnostics->colour ? "%s: \033[0;1m" : "%s: ", kind);
    bytes_vprintf(text, format, arguments);
    bytes_printf(text, diagnostics->colour ? "\033[0m\n" : "\n");
}

void report_warning_at(struct diagnostics *diagnostics, struct location location, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_message(diagnostics, location, "warning", MAGENTA, format, arguments);
    va_end(arguments);
}

bool vreport_error_at(struct diagnostics *diagnostics, struct location location, const char *format, va_list arguments)
{
    write_message(diagnostics, location, "error", RED, format, arguments);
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
