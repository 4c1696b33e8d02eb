// Turns the records that a kernel's printf calls left in a buffer into text. Both targets write the same records.
//
// Word 0 of the buffer counts the words claimed after it, which may be more than fit. A record is a format's id, then
// its arguments, each taking the bytes that the format's table entry gives. A string's argument is the id of its text.
#ifndef ACLC_RUNTIME_PRINTF_H
#define ACLC_RUNTIME_PRINTF_H

#include "support/diagnostics.h"

struct printf_entry {
    const char *text; // null if no format has this id
    const uint32_t *argument_sizes;
    uint32_t argument_count;
};

// `entries` is indexed by id. Appends to `text`. Fails on a record that matches no entry; a full buffer is no failure.
bool format_printf_buffer(struct bytes *text, const struct printf_entry *entries, uint32_t entry_count,
                          const uint8_t *buffer, size_t size, struct diagnostics *diagnostics);

#endif
