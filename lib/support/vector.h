// Growable arrays in an arena. A zeroed vector is empty. Growing moves the items.
#ifndef ACLC_SUPPORT_VECTOR_H
#define ACLC_SUPPORT_VECTOR_H

#include "support/arena.h"

#include <stdint.h>

#define VECTOR(type)                                                                                                   \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        uint32_t count, capacity;                                                                                      \
    }

void *vector_grow(struct arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size);

#define vector_reserve(arena, vector, needed)                                                                          \
    ((size_t)(needed) > (vector)->capacity                                                                             \
         ? (void)((vector)->items =                                                                                    \
                      vector_grow(arena, (vector)->items, &(vector)->capacity, needed, sizeof *(vector)->items))       \
         : (void)0)

// The item is evaluated first, so it may itself push to the vector.
#define vector_push(arena, vector, ...)                                                                                \
    do {                                                                                                               \
        __typeof__(*(vector)->items) pushed_item = __VA_ARGS__;                                                        \
        vector_reserve(arena, vector, (size_t)(vector)->count + 1);                                                    \
        (vector)->items[(vector)->count++] = pushed_item;                                                              \
    } while (0)

#define vector_pop(vector) ((vector)->items[--(vector)->count])
#define vector_last(vector) ((vector)->items[(vector)->count - 1])

// `item` points at each element in turn. The vector must not grow meanwhile.
#define vector_for_each(item, vector)                                                                                  \
    for (__typeof__(*(vector)->items) *item = (vector)->items; item && item < (vector)->items + (vector)->count; item++)

#endif
