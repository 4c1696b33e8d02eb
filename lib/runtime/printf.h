// Turns the records that a kernel's printf calls left in a buffer into text.
#ifndef ACLC_RUNTIME_PRINTF_H
#define ACLC_RUNTIME_PRINTF_H

#include "interface/printf.h"
#include "runtime/call.h"

// `entries` is indexed by id. Appends to `text`. Fails on a record that matches no entry; a full buffer is no failure.
bool format_printf_buffer(struct bytes *text, const struct printf_format *entries, uint32_t entry_count,
                          const uint8_t *buffer, size_t size, struct diagnostics *diagnostics);
// The same, into a launch's outcome.
bool collect_printed(struct call *call, const struct printf_format *entries, uint32_t entry_count,
                     const uint8_t *buffer, size_t size, struct outcome *outcome);

#endif
