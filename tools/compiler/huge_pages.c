// Much of a small compile's time would be page faults. So this asks for huge pages, for the program's code and for
// the heap. It is only advice: where Linux does not take it, nothing changes.
#include "support/numbers.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, HEAP_SIZE = 256 << 20, LARGEST_IN_HEAP = 32 << 20, LEEWAY = 256 };

static void *volatile skipped; // never freed, nor touched

// Has malloc take one large run of address space at the start, and keeps it from giving memory back.
static void prepare_heap(void)
{
    mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP);
    mallopt(M_TRIM_THRESHOLD, 2 * HEAP_SIZE);
    mallopt(M_TOP_PAD, HEAP_SIZE);
    // One block takes what lies before the first huge page, and makes the heap grow. malloc writes just after it, and a
    // page that is touched before the advice stays small.
    uintptr_t next = (uintptr_t)(skipped = calloc(1, 1));
    char *top = sbrk(0), *first_page = top + (align_up((uintptr_t)top + LEEWAY, HUGE_PAGE) - (uintptr_t)top);
    skipped = malloc((uintptr_t)first_page - next - LEEWAY);
    mallopt(M_TOP_PAD, HUGE_PAGE);
    madvise(first_page, HEAP_SIZE, MADV_HUGEPAGE);
}

// symbols.order has these first and last, and between them the code that compiles run.
static int start_of_ordered_code(void)
{
    return 0;
}

static int end_of_ordered_code(void)
{
    return 1; // or the linker could make one function of the two
}

// Linux then keeps what it can of this part of the file in pieces of 2 MiB, each of which a run maps in one fault.
// Doing so for the whole program gains little more, and doubles its resident size.
static void prepare_code(void)
{
    char *start = (char *)start_of_ordered_code, *end = (char *)end_of_ordered_code;
    start -= (uintptr_t)start % HUGE_PAGE;
    if (start < end)
        madvise(start, align_up((size_t)(end - start), HUGE_PAGE), MADV_HUGEPAGE);
}

// Runs before LLVM's constructors, which allocate too.
__attribute__((constructor(101))) static void ask_for_huge_pages(void)
{
    prepare_code();
    prepare_heap();
}
