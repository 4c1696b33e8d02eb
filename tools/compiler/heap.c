// Most of a small compile's time is page faults, and a third of those are the heap's. This has malloc take one large
// run of address space at the start, asks for huge pages there, and keeps it from giving memory back.
#include "support/numbers.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, HEAP_SIZE = 256 << 20, LARGEST_IN_HEAP = 32 << 20 };

static void *volatile skipped; // never freed, nor touched

// Runs before LLVM's constructors, which allocate too.
__attribute__((constructor(101))) static void prepare_heap(void)
{
    mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP);
    mallopt(M_TRIM_THRESHOLD, 2 * HEAP_SIZE);
    mallopt(M_TOP_PAD, HEAP_SIZE);
    char *start = malloc(2 * HUGE_PAGE);
    mallopt(M_TOP_PAD, HUGE_PAGE);
    if (!start)
        return;
    size_t gap = align_up((uintptr_t)start + 1, HUGE_PAGE) - (uintptr_t)start;
    madvise(start + gap, HEAP_SIZE, MADV_HUGEPAGE);
    skipped = realloc(start, gap);
}
