// Memory that lives until its owner frees all of it at once.
#ifndef ACLC_SUPPORT_ARENA_H
#define ACLC_SUPPORT_ARENA_H

#include <stdarg.h>
#include <stddef.h>

// A zeroed struct is an empty arena.
struct arena {
    struct arena_chunk *chunks;
    char *next, *end;
    size_t chunk_size;
};

// Returns zeroed memory aligned for any type, never null.
void *arena_allocate(struct arena *arena, size_t size) __attribute__((returns_nonnull, malloc));
void *arena_copy(struct arena *arena, const void *data, size_t size);
char *arena_string(struct arena *arena, const char *text, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments);
void arena_free(struct arena *arena);

#define arena_new(arena, type) ((type *)arena_allocate(arena, sizeof(type)))
#define arena_array(arena, type, count) ((type *)arena_allocate(arena, sizeof(type) * (size_t)(count)))

#endif
