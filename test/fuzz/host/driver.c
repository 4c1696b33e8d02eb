// Runs generated kernels that were compiled for the host, to give the fuzzer its right answers.
//
// Usage: fuzz-host LIBRARY KERNEL... < INITIAL. Each kernel starts from the same buffers, read from standard input,
// and leaves them on standard output. Work-items are coroutines that yield at barriers.
#include <dlfcn.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

enum { GROUP_SIZE = 12, GROUP_COUNT = 2, ITEMS = GROUP_SIZE * GROUP_COUNT, POOL = 64, STACK_SIZE = 4 << 20 };

// check.py has the same layout.
struct buffers {
    alignas(16) uint32_t hashes[3 * ITEMS], counters[4];
    uint8_t first[ITEMS * POOL], second[ITEMS * POOL], input[ITEMS * POOL], table[POOL];
};

static struct buffers buffers;
static alignas(128) uint8_t scratch[8192], shared[GROUP_SIZE * POOL], stacks[GROUP_SIZE][STACK_SIZE];
static ucontext_t scheduler, items[GROUP_SIZE];
static void (*kernel)(void *, void *, void *, void *, void *, void *, void *, void *);
static size_t group, item, finished_count;

// The names are those that Clang gives OpenCL's overloadable functions.
size_t get_group_id(void) __asm__("_Z12get_group_idj");
size_t get_local_id(void) __asm__("_Z12get_local_idj");
size_t get_global_id(void) __asm__("_Z13get_global_idj");
void barrier(void) __asm__("_Z7barrierj");

size_t get_group_id(void)
{
    return group;
}

size_t get_local_id(void)
{
    return item;
}

size_t get_global_id(void)
{
    return group * GROUP_SIZE + item;
}

void barrier(void)
{
    swapcontext(&items[item], &scheduler);
}

static void run_item(void)
{
    kernel(buffers.hashes, buffers.counters, buffers.first, buffers.second, scratch, buffers.input, buffers.table,
           shared);
    finished_count++;
}

// Fails if some work-items finish while others wait at a barrier.
static bool run_group(void)
{
    for (item = 0; item < GROUP_SIZE; item++) {
        getcontext(&items[item]);
        items[item].uc_stack = (stack_t){.ss_sp = stacks[item], .ss_size = STACK_SIZE};
        items[item].uc_link = &scheduler;
        makecontext(&items[item], run_item, 0);
    }
    for (finished_count = 0; !finished_count;)
        for (item = 0; item < GROUP_SIZE; item++)
            swapcontext(&scheduler, &items[item]);
    return finished_count == GROUP_SIZE;
}

static int fail(const char *reason)
{
    fprintf(stderr, "error: %s\n", reason);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    static struct buffers initial;
    if (argc < 2 || fread(&initial, sizeof initial, 1, stdin) != 1)
        return fail("usage: fuzz-host LIBRARY KERNEL... < INITIAL");
    void *library = dlopen(argv[1], RTLD_NOW);
    for (int i = 2; i < argc; i++) {
        if (!library || !(kernel = (__typeof__(kernel))dlsym(library, argv[i])))
            return fail(dlerror());
        buffers = initial;
        for (group = 0; group < GROUP_COUNT; group++)
            if (!run_group())
                return fail("only some work-items reached a barrier");
        fwrite(&buffers, sizeof buffers, 1, stdout);
    }
    return EXIT_SUCCESS;
}
