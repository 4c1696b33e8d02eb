// A hash map keyed by address. It offers no iteration, so output cannot come to depend on where things were allocated.
#ifndef ACLC_SUPPORT_MAP_H
#define ACLC_SUPPORT_MAP_H

#include "support/arena.h"

#include <stdint.h>

// Set `arena` and leave the rest zero. Keys are never null.
struct map {
    struct arena *arena;
    struct map_entry *entries;
    uint32_t count, capacity;
};

// An absent key gives null, or zero.
void *map_get(const struct map *map, const void *key);
void map_put(struct map *map, const void *key, void *value);
uint32_t map_get_number(const struct map *map, const void *key);
void map_put_number(struct map *map, const void *key, uint32_t value);

#endif
