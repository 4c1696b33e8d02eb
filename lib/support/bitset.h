// Fixed-size sets of small numbers. Operations on two sets need them to be the same size.
#ifndef ACLC_SUPPORT_BITSET_H
#define ACLC_SUPPORT_BITSET_H

#include "support/arena.h"

#include <stdbool.h>
#include <stdint.h>

struct bitset {
    uint64_t *words;
    uint32_t word_count;
};

#define BITSET_END UINT32_MAX

static inline struct bitset bitset_new(struct arena *arena, uint32_t size)
{
    uint32_t word_count = (size + 63) / 64;
    return (struct bitset){arena_array(arena, uint64_t, word_count), word_count};
}

static inline bool bitset_has(struct bitset set, uint32_t member)
{
    return set.words[member / 64] >> (member % 64) & 1;
}

static inline void bitset_add(struct bitset set, uint32_t member)
{
    set.words[member / 64] |= (uint64_t)1 << (member % 64);
}

static inline void bitset_remove(struct bitset set, uint32_t member)
{
    set.words[member / 64] &= ~((uint64_t)1 << (member % 64));
}

// Returns whether `set` grew.
static inline bool bitset_add_all(struct bitset set, struct bitset other)
{
    uint64_t added = 0;
    for (uint32_t i = 0; i < set.word_count; i++) {
        added |= other.words[i] & ~set.words[i];
        set.words[i] |= other.words[i];
    }
    return added != 0;
}

static inline uint32_t bitset_count(struct bitset set)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < set.word_count; i++)
        count += (uint32_t)__builtin_popcountll(set.words[i]);
    return count;
}

// The least member that is at least `from`, or BITSET_END.
static inline uint32_t bitset_next(struct bitset set, uint32_t from)
{
    for (uint32_t i = from / 64; i < set.word_count; i++) {
        uint64_t word = i == from / 64 ? set.words[i] & ~(uint64_t)0 << (from % 64) : set.words[i];
        if (word)
            return i * 64 + (uint32_t)__builtin_ctzll(word);
    }
    return BITSET_END;
}

#define bitset_for_each(member, set)                                                                                   \
    for (uint32_t member = bitset_next(set, 0); member != BITSET_END; member = bitset_next(set, member + 1))

#endif
