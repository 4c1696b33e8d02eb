#include "interface/scalar.h"

#include "support/numbers.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the host shares buffers with little-endian devices");

static const struct scalar_type types[] = {
    {"char", SCALAR_SIGNED, 1},     {"uchar", SCALAR_UNSIGNED, 1}, {"short", SCALAR_SIGNED, 2},
    {"ushort", SCALAR_UNSIGNED, 2}, {"int", SCALAR_SIGNED, 4},     {"uint", SCALAR_UNSIGNED, 4},
    {"long", SCALAR_SIGNED, 8},     {"ulong", SCALAR_UNSIGNED, 8}, {"half", SCALAR_FLOAT, 2},
    {"float", SCALAR_FLOAT, 4},     {"double", SCALAR_FLOAT, 8},
};

union float_bits {
    _Float16 half;
    float single;
    double twice;
};

const struct scalar_type *scalar_type_named(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strlen(types[i].name) == length && !memcmp(types[i].name, name, length))
            return &types[i];
    return NULL;
}

const struct scalar_type *scalar_type_of(enum scalar_kind kind, size_t size)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i].kind == kind && types[i].size == size)
            return &types[i];
    return NULL;
}

uint64_t load_unsigned(const uint8_t *data, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, data, size);
    return value;
}

int64_t load_signed(const uint8_t *data, size_t size)
{
    uint64_t sign = (uint64_t)1 << (size * 8 - 1);
    return (int64_t)((load_unsigned(data, size) ^ sign) - sign);
}

double load_float(const uint8_t *data, size_t size)
{
    union float_bits bits = {.twice = 0};
    memcpy(&bits, data, size);
    return size == 2 ? (double)bits.half : size == 4 ? bits.single : bits.twice;
}

static bool parse_float(const char *text, size_t size, uint8_t *data)
{
    union float_bits bits;
    char *end;
    if (size == 2)
        bits.half = (_Float16)strtod(text, &end);
    else if (size == 4)
        bits.single = strtof(text, &end);
    else
        bits.twice = strtod(text, &end);
    memcpy(data, &bits, size);
    return end != text && !*end;
}

static bool parse_integer(const char *text, size_t size, uint8_t *data)
{
    char *end;
    int base = strpbrk(text, "xX") ? 16 : 10;
    bool is_negative = strchr(text, '-');
    errno = 0;
    uint64_t value = is_negative ? (uint64_t)strtoll(text, &end, base) : strtoull(text, &end, base);
    memcpy(data, &value, size);
    uint64_t kept = is_negative ? (uint64_t)load_signed(data, size) : load_unsigned(data, size);
    return end != text && !*end && !errno && kept == value;
}

bool parse_scalar(const struct scalar_type *type, const char *text, uint8_t *data)
{
    return (type->kind == SCALAR_FLOAT ? parse_float : parse_integer)(text, type->size, data);
}

static void print_float(struct bytes *text, const uint8_t *data, size_t size)
{
    char digits[32];
    for (int precision = size == 2 ? 5 : 6; precision <= 17; precision++) {
        uint8_t read_back[8];
        snprintf(digits, sizeof digits, "%.*g", precision, load_float(data, size));
        if (parse_float(digits, size, read_back) && !memcmp(read_back, data, size))
            break;
    }
    bytes_printf(text, "%s", digits);
}

void print_scalar(struct bytes *text, const struct scalar_type *type, const uint8_t *data)
{
    if (type->kind == SCALAR_FLOAT)
        print_float(text, data, type->size);
    else if (type->kind == SCALAR_SIGNED)
        bytes_printf(text, "%" PRId64, load_signed(data, type->size));
    else
        bytes_printf(text, "%" PRIu64, load_unsigned(data, type->size));
}

bool parse_hex(const char *text, struct bytes *data)
{
    size_t length = strlen(text);
    if (length % 2 || strspn(text, "0123456789abcdefABCDEF") != length)
        return false;
    uint8_t *next = bytes_extend(data, length / 2);
    for (; *text; text += 2)
        *next++ = (uint8_t)strtoul((char[]){text[0], text[1], 0}, NULL, 16);
    return true;
}
