#include "support/vector.h"

#include <string.h>

void *vector_grow(struct arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size)
{
    size_t grown = *capacity ? (size_t)*capacity * 2 : 4;
    if (grown < needed)
        grown = needed;
    void *moved = arena_allocate(arena, grown * item_size);
    if (items)
        memcpy(moved, items, *capacity * item_size);
    *capacity = (uint32_t)grown;
    return moved;
}
