// A growable run of bytes in an arena, for binaries and text alike.
#ifndef ACLC_SUPPORT_BYTES_H
#define ACLC_SUPPORT_BYTES_H

#include "support/arena.h"

#include <stdint.h>

// Set `arena` and leave the rest zero. Once anything is appended, a zero byte follows the data.
struct bytes {
    struct arena *arena;
    uint8_t *data;
    size_t size, capacity;
};

// Adds `size` zero bytes and returns where they start.
uint8_t *bytes_extend(struct bytes *bytes, size_t size);
void bytes_append(struct bytes *bytes, const void *data, size_t size);
void bytes_printf(struct bytes *bytes, const char *format, ...) __attribute__((format(printf, 2, 3)));
void bytes_vprintf(struct bytes *bytes, const char *format, va_list arguments);
const char *bytes_text(const struct bytes *bytes);

#endif
