#include "support/map.h"

struct map_entry {
    const void *key;
    union {
        void *pointer;
        uint32_t number;
    };
};

// The entry that holds `key`, or the free one where it belongs.
static struct map_entry *probe(const struct map *map, const void *key)
{
    uint32_t mask = map->capacity - 1;
    uint32_t index = (uint32_t)(((uint64_t)(uintptr_t)key * 0x9E3779B97F4A7C15U) >> 32) & mask;
    while (map->entries[index].key && map->entries[index].key != key)
        index = (index + 1) & mask;
    return &map->entries[index];
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? old.capacity * 4 : 32;
    map->entries = arena_array(map->arena, struct map_entry, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *probe(map, old.entries[i].key) = old.entries[i];
}

static struct map_entry *claim(struct map *map, const void *key)
{
    if (map->count * 2 >= map->capacity)
        grow(map);
    struct map_entry *entry = probe(map, key);
    map->count += !entry->key;
    entry->key = key;
    return entry;
}

void *map_get(const struct map *map, const void *key)
{
    return map->count ? probe(map, key)->pointer : NULL;
}

void map_put(struct map *map, const void *key, void *value)
{
    claim(map, key)->pointer = value;
}

uint32_t map_get_number(const struct map *map, const void *key)
{
    return map->count ? probe(map, key)->number : 0;
}

void map_put_number(struct map *map, const void *key, uint32_t value)
{
    claim(map, key)->number = value;
}
