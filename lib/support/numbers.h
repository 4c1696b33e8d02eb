// Small integer helpers.
#ifndef ACLC_SUPPORT_NUMBERS_H
#define ACLC_SUPPORT_NUMBERS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/param.h> // MIN and MAX

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline bool is_power_of_two(uint64_t value)
{
    return value && !(value & (value - 1));
}

// `alignment` is a power of two.
static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

static inline unsigned ceil_log2(uint64_t value)
{
    return value > 1 ? 64 - (unsigned)__builtin_clzll(value - 1) : 0;
}

#endif
