// The records that a kernel's printf calls leave in a buffer, for the host to format. Both targets write the same.
//
// Word 0 of the buffer counts the words claimed after it, which may be more than fit. A record is a format's id, then
// its arguments, each taking the bytes that the format gives. A string's argument is the id of its text.
#ifndef ACLC_INTERFACE_PRINTF_H
#define ACLC_INTERFACE_PRINTF_H

#include <stdint.h>

// One format, or one string printed by %s. Its id is its position in the program's list.
struct printf_format {
    const char *text; // null if no format has this id
    uint32_t *argument_sizes;
    uint32_t argument_count;
};

#endif
