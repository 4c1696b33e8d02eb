// Cuts small allocations from large blocks. A driver's own cost a system call each, and Vulkan may allow only 4,096.
#ifndef ACLC_RUNTIME_HEAP_H
#define ACLC_RUNTIME_HEAP_H

#include "runtime/call.h"

struct range {
    uint64_t start, size;
};

// The free parts of a span of addresses, in order. The list always has room for all that is out to come back.
struct free_list {
    struct range *ranges;
    uint32_t count, capacity, taken_count;
};

void free_list_create(struct free_list *list, struct range whole);
void free_list_destroy(struct free_list *list);
// Takes the lowest range that fits, or the highest. Returns false if none does.
bool free_list_take(struct free_list *list, uint64_t size, uint64_t alignment, bool is_highest, struct range *taken);
void free_list_give(struct free_list *list, struct range range);

// A driver's own block starts with this one.
struct heap_block {
    struct heap_block *next;
    struct heap *heap;
    uint64_t size;
    struct free_list free;
};

struct heap {
    void *owner;
    size_t block_struct_size;
    bool (*create)(struct call *call, struct heap_block *block);
    void (*destroy)(struct heap_block *block);
    pthread_mutex_t lock;
    struct heap_block *blocks;
    uint64_t idle_bytes; // of empty blocks, which are kept for reuse
};

struct heap_piece {
    struct heap_block *block; // null for none
    struct range range;
};

// `destroy` also gets a block whose creation failed.
void heap_create(struct heap *heap, void *owner, size_t block_struct_size,
                 bool (*create)(struct call *call, struct heap_block *block),
                 void (*destroy)(struct heap_block *block));
bool heap_take(struct call *call, struct heap *heap, uint64_t size, uint64_t alignment, struct heap_piece *piece);
void heap_give(const struct heap_piece *piece);
// Destroys the empty blocks.
void heap_trim(struct heap *heap);

#endif
