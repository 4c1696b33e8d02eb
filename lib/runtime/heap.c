#include "runtime/heap.h"

#include "support/numbers.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

// A block is small beside a board's memory, and holds a thousand typical small buffers. The idle ones have room for
// what a launch needs again and again: private memory for every thread, and staging for a large picture.
enum { BLOCK_SIZE = 4 << 20, MOST_IDLE_BYTES = 64 << 20 };

static void reserve(struct free_list *list, uint32_t needed)
{
    if (needed <= list->capacity)
        return;
    struct range *grown = call_allocate(sizeof *grown * needed * 2);
    if (list->count)
        memcpy(grown, list->ranges, sizeof *grown * list->count);
    free(list->ranges);
    list->ranges = grown;
    list->capacity = needed * 2;
}

void free_list_create(struct free_list *list, struct range whole)
{
    reserve(list, 2);
    list->ranges[list->count++] = whole;
}

void free_list_destroy(struct free_list *list)
{
    free(list->ranges);
}

// Puts the non-empty ones of `parts` in the place of `removed` ranges.
static void splice(struct free_list *list, uint32_t position, uint32_t removed, const struct range parts[2])
{
    uint32_t added = (parts[0].size != 0) + (parts[1].size != 0);
    struct range *at = list->ranges + position;
    assert(list->count - removed + added <= list->capacity);
    if (added != removed)
        memmove(at + added, at + removed, (list->count - position - removed) * sizeof *at);
    list->count += added - removed;
    for (unsigned i = 0; i < 2; i++)
        if (parts[i].size)
            *at++ = parts[i];
}

bool free_list_take(struct free_list *list, uint64_t size, uint64_t alignment, bool is_highest, struct range *taken)
{
    reserve(list, list->taken_count + 2);
    for (uint32_t i = 0; i < list->count; i++) {
        uint32_t position = is_highest ? list->count - 1 - i : i;
        struct range room = list->ranges[position];
        uint64_t end = room.start + room.size;
        uint64_t start = is_highest ? (end - size) & ~(alignment - 1) : align_up(room.start, alignment);
        if (size > room.size || start < room.start || start > end - size)
            continue;
        splice(list, position, 1,
               (struct range[]){{room.start, start - room.start}, {start + size, end - size - start}});
        list->taken_count++;
        *taken = (struct range){start, size};
        return true;
    }
    return false;
}

void free_list_give(struct free_list *list, struct range range)
{
    uint32_t position = 0, removed = 0;
    for (uint32_t high = list->count; position < high;) {
        uint32_t middle = (position + high) / 2;
        if (list->ranges[middle].start < range.start)
            position = middle + 1;
        else
            high = middle;
    }
    if (position < list->count && list->ranges[position].start == range.start + range.size) {
        range.size += list->ranges[position].size;
        removed++;
    }
    if (position && list->ranges[position - 1].start + list->ranges[position - 1].size == range.start) {
        position--;
        range = (struct range){list->ranges[position].start, list->ranges[position].size + range.size};
        removed++;
    }
    splice(list, position, removed, (struct range[]){range, {0}});
    list->taken_count--;
}

void heap_create(struct heap *heap, void *owner, size_t block_struct_size,
                 bool (*create)(struct call *call, struct heap_block *block), void (*destroy)(struct heap_block *block))
{
    *heap = (struct heap){owner, block_struct_size, create, destroy, PTHREAD_MUTEX_INITIALIZER, NULL, 0};
}

// The lock is held.
static void trim(struct heap *heap, uint64_t idle_bytes)
{
    for (struct heap_block **link = &heap->blocks; *link && heap->idle_bytes > idle_bytes;) {
        struct heap_block *block = *link;
        if (block->free.taken_count) {
            link = &block->next;
            continue;
        }
        *link = block->next;
        heap->idle_bytes -= block->size;
        heap->destroy(block);
        free_list_destroy(&block->free);
        free(block);
    }
}

// The block is listed before it is made, and has no room until then, so a failure leaves it for trim() to destroy.
static struct heap_block *add_block(struct call *call, struct heap *heap, uint64_t size)
{
    trim(heap, 0); // none of them was of use, and the driver may need their memory
    struct heap_block *block = call_allocate(heap->block_struct_size);
    *block = (struct heap_block){.next = heap->blocks, .heap = heap, .size = size};
    heap->blocks = block;
    heap->idle_bytes += size;
    if (!heap->create(call, block)) {
        trim(heap, 0);
        return NULL;
    }
    free_list_create(&block->free, (struct range){0, size});
    return block;
}

static bool take_from(struct heap_block *block, uint64_t size, uint64_t alignment, struct heap_piece *piece)
{
    if (!block->free.count || !free_list_take(&block->free, size, alignment, false, &piece->range))
        return false;
    piece->block = block;
    block->heap->idle_bytes -= block->free.taken_count == 1 ? block->size : 0;
    return true;
}

// A small piece never goes in a large block, which it would keep alive.
bool heap_take(struct call *call, struct heap *heap, uint64_t size, uint64_t alignment, struct heap_piece *piece)
{
    call_lock(call, &heap->lock);
    struct heap_block *block = heap->blocks;
    while (block && !(block->size <= MAX(BLOCK_SIZE, 2 * size) && take_from(block, size, alignment, piece)))
        block = block->next;
    if (!block && (block = add_block(call, heap, size > BLOCK_SIZE / 4 ? size : BLOCK_SIZE)))
        take_from(block, size, alignment, piece);
    call_unlock(call);
    return block;
}

void heap_give(const struct heap_piece *piece)
{
    struct heap_block *block = piece->block;
    if (!block)
        return;
    struct heap *heap = block->heap;
    pthread_mutex_lock(&heap->lock);
    free_list_give(&block->free, piece->range);
    heap->idle_bytes += block->free.taken_count ? 0 : block->size;
    trim(heap, MOST_IDLE_BYTES);
    pthread_mutex_unlock(&heap->lock);
}

void heap_trim(struct heap *heap)
{
    pthread_mutex_lock(&heap->lock);
    trim(heap, 0);
    pthread_mutex_unlock(&heap->lock);
}
