#include "support/bytes.h"

#include <stdio.h>
#include <string.h>

uint8_t *bytes_extend(struct bytes *bytes, size_t size)
{
    size_t needed = bytes->size + size + 1;
    if (needed > bytes->capacity) {
        bytes->capacity = needed > bytes->capacity * 2 ? needed : bytes->capacity * 2;
        uint8_t *moved = arena_allocate(bytes->arena, bytes->capacity);
        bytes->data = bytes->size ? memcpy(moved, bytes->data, bytes->size) : moved;
    }
    bytes->size += size;
    return bytes->data + bytes->size - size;
}

void bytes_append(struct bytes *bytes, const void *data, size_t size)
{
    if (size)
        memcpy(bytes_extend(bytes, size), data, size);
}

void bytes_vprintf(struct bytes *bytes, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    size_t length = (size_t)vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    vsnprintf((char *)bytes_extend(bytes, length), length + 1, format, arguments);
}

void bytes_printf(struct bytes *bytes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    bytes_vprintf(bytes, format, arguments);
    va_end(arguments);
}

const char *bytes_text(const struct bytes *bytes)
{
    return bytes->data ? (const char *)bytes->data : "";
}
