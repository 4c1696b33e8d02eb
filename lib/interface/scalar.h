// OpenCL C's scalar types on the host: their names, and their values as little-endian bytes and as text.
#ifndef ACLC_INTERFACE_SCALAR_H
#define ACLC_INTERFACE_SCALAR_H

#include "support/bytes.h"

#include <stdbool.h>

// The letters are NumPy's.
enum scalar_kind { SCALAR_SIGNED = 'i', SCALAR_UNSIGNED = 'u', SCALAR_FLOAT = 'f' };

struct scalar_type {
    const char *name;
    enum scalar_kind kind;
    uint32_t size;
};

// These return null if there is no such type.
const struct scalar_type *scalar_type_named(const char *name, size_t length);
const struct scalar_type *scalar_type_of(enum scalar_kind kind, size_t size);

uint64_t load_unsigned(const uint8_t *data, size_t size);
int64_t load_signed(const uint8_t *data, size_t size);
double load_float(const uint8_t *data, size_t size);

// Fails unless all of `text` is a number. An integer must fit the type's width, as either signed or unsigned.
bool parse_scalar(const struct scalar_type *type, const char *text, uint8_t *data);
// Prints the fewest digits that read back as the same value.
void print_scalar(struct bytes *text, const struct scalar_type *type, const uint8_t *data);
// Appends the bytes that pairs of hexadecimal digits spell.
bool parse_hex(const char *text, struct bytes *data);

#endif
