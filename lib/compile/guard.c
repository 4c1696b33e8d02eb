// The stack is address space, not memory: only the pages that a compile reaches are ever made. Switching to it costs
// less than starting a thread, and keeps the allocator's fast path for programs with one.
#include "compile/guard.h"

#include <sys/mman.h>
#include <ucontext.h>

enum { GUARD_SIZE = 1 << 20 };

struct call {
    void (*job)(void *);
    void *argument;
};

// makecontext cannot pass a pointer.
static _Thread_local const struct call *current_call;

static void enter(void)
{
    current_call->job(current_call->argument);
}

const char *run_guarded(void (*job)(void *), void *argument, size_t stack_size)
{
    size_t size = stack_size + GUARD_SIZE;
    char *stack =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        return "out of memory";
    mprotect(stack, GUARD_SIZE, PROT_NONE);
    madvise(stack, size, MADV_NOHUGEPAGE);

    ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    callee.uc_link = &caller;
    makecontext(&callee, enter, 0);
    const struct call call = {job, argument};
    current_call = &call;
    swapcontext(&caller, &callee);
    current_call = NULL;
    munmap(stack, size);
    return NULL;
}
