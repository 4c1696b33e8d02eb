// Serves the main thread's small allocations, which are nearly all LLVM's instructions and tables. The linker sends
// malloc and its kin through here.
//
// Passes walk instructions in the order they were made. glibc hands out whichever block was freed last, so after a few
// passes each step of a walk misses the cache. Here a page holds blocks of one size, and hands out its lowest free one.
#include "support/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    GRAIN = 16,
    LARGEST_BLOCK = 512,
    PAGE_BYTES = 8 << 10,
    PAGE_WORDS = PAGE_BYTES / GRAIN / 64,
    PAGES_AT_ONCE = 16,
    MOST_PAGES = 1 << 20,
};

struct page {
    uint64_t free_grains[PAGE_WORDS]; // a bit for the first grain of each free block
    struct page *next;
    uint16_t words_with_free; // a bit for each word above that is not zero
    uint16_t block_size;
    uint16_t frees_until_reuse; // a full page waits to be half empty; 0 for one that is in a list
};

void *glibc_malloc(size_t size) __asm__("__real_malloc");
void *glibc_aligned_alloc(size_t alignment, size_t size) __asm__("__real_aligned_alloc");
void *glibc_realloc(void *block, size_t size) __asm__("__real_realloc");
void glibc_free(void *block) __asm__("__real_free");
void *allocate(size_t size) __asm__("__wrap_malloc");
void *allocate_aligned(size_t alignment, size_t size) __asm__("__wrap_aligned_alloc");
void *reallocate(void *block, size_t size) __asm__("__wrap_realloc");
void release(void *block) __asm__("__wrap_free");

static _Thread_local bool is_main_thread;
static uintptr_t heap_start;
static bool *is_ours;     // for each page from heap_start on
static size_t page_count; // in that table
static struct page *pages_with_room[LARGEST_BLOCK / GRAIN];
static char *spare_pages, *spare_end;

// After huge_pages.c's constructor, and before LLVM's.
__attribute__((constructor(102))) static void start_serving(void)
{
    heap_start = (uintptr_t)&heap_start / PAGE_BYTES * PAGE_BYTES; // the heap lies above the program's data
    is_ours = mmap(NULL, MOST_PAGES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    is_main_thread = is_ours != MAP_FAILED;
    page_count = is_main_thread ? MOST_PAGES : 0;
}

static size_t page_number(const void *address)
{
    return ((uintptr_t)address - heap_start) / PAGE_BYTES;
}

static struct page *page_of(void *block)
{
    bool is_small = page_number(block) < page_count && is_ours[page_number(block)];
    return is_small ? (struct page *)((char *)block - (uintptr_t)block % PAGE_BYTES) : NULL;
}

static void mark_free(struct page *page, size_t offset)
{
    page->free_grains[offset / GRAIN / 64] |= (uint64_t)1 << offset / GRAIN % 64;
    page->words_with_free |= 1U << offset / GRAIN / 64;
}

// Where no more pages can be had, glibc serves from then on.
static struct page *new_page(size_t block_size)
{
    if (spare_pages == spare_end) {
        char *pages = glibc_aligned_alloc(PAGE_BYTES, (size_t)PAGES_AT_ONCE * PAGE_BYTES);
        if (!pages || page_number(pages) > MOST_PAGES - PAGES_AT_ONCE) {
            glibc_free(pages);
            is_main_thread = false;
            return NULL;
        }
        spare_pages = pages;
        spare_end = pages + (size_t)PAGES_AT_ONCE * PAGE_BYTES;
    }
    struct page *page = (struct page *)spare_pages;
    spare_pages += PAGE_BYTES;
    is_ours[page_number(page)] = true;
    *page = (struct page){.block_size = (uint16_t)block_size};
    for (size_t offset = align_up(sizeof *page, 64); offset + block_size <= PAGE_BYTES; offset += block_size)
        mark_free(page, offset);
    return page;
}

void *allocate(size_t size)
{
    if (size - 1 >= LARGEST_BLOCK || !is_main_thread)
        return glibc_malloc(size);
    struct page **list = &pages_with_room[(size - 1) / GRAIN];
    if (!*list && !(*list = new_page(align_up(size, GRAIN))))
        return glibc_malloc(size);
    struct page *page = *list;
    unsigned word = (unsigned)__builtin_ctz(page->words_with_free);
    size_t grain = 64 * word + (unsigned)__builtin_ctzll(page->free_grains[word]);
    page->free_grains[word] &= page->free_grains[word] - 1;
    if (!page->free_grains[word] && !(page->words_with_free &= page->words_with_free - 1)) {
        page->frees_until_reuse = PAGE_BYTES / 2 / page->block_size;
        *list = page->next;
    }
    return (char *)page + GRAIN * grain;
}

void *allocate_aligned(size_t alignment, size_t size)
{
    return alignment <= GRAIN ? allocate(size) : glibc_aligned_alloc(alignment, size);
}

// A small block that another thread frees is not used again.
void release(void *block)
{
    struct page *page = page_of(block);
    if (!page)
        return glibc_free(block);
    if (!is_main_thread)
        return;
    mark_free(page, (uintptr_t)block % PAGE_BYTES);
    if (page->frees_until_reuse == 1) {
        struct page **list = &pages_with_room[page->block_size / GRAIN - 1];
        page->next = *list;
        *list = page;
    }
    page->frees_until_reuse -= page->frees_until_reuse > 0;
}

void *reallocate(void *block, size_t size)
{
    const struct page *page = page_of(block);
    if (!page)
        return glibc_realloc(block, size);
    void *moved = allocate(size);
    if (moved) {
        memcpy(moved, block, MIN(size, page->block_size));
        release(block);
    }
    return moved;
}
