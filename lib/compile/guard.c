// The stack is address space, not memory: only the pages that a compile reaches are ever made. Switching to it costs
// less than starting a thread, and keeps the allocator's fast path for programs with one.
#include "compile/guard.h"

#include "bridge/failure.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define LEAVING_FOR(stack)                                                                                             \
    (__asan_handle_no_return(), __sanitizer_start_switch_fiber(NULL, (stack).ss_sp, (stack).ss_size))
#define ARRIVED_FROM(stack) __sanitizer_finish_switch_fiber(NULL, (const void **)&(stack).ss_sp, &(stack).ss_size)
#else
#define LEAVING_FOR(stack)
#define ARRIVED_FROM(stack)
#endif

enum { GUARD_SIZE = 1 << 20 };

// makecontext cannot pass a pointer.
static _Thread_local struct guarded_job *current_job;
static _Thread_local ucontext_t *caller;

static void record_failure(struct guarded_job *job, const char *message)
{
    snprintf(job->failure, sizeof job->failure, "%s", message);
}

static void return_to_caller(void)
{
    LEAVING_FOR(caller->uc_stack);
    setcontext(caller);
}

static void enter(void)
{
    ARRIVED_FROM(caller->uc_stack);
    current_job->run(current_job->argument);
    return_to_caller();
}

static void leave(const char *message)
{
    record_failure(current_job, message);
    return_to_caller();
}

static void catch_llvm_failures(void)
{
    set_llvm_failure_handler(abandon);
}

static void run_on_stack(struct guarded_job *job, stack_t stack)
{
    ucontext_t here, there;
    getcontext(&there);
    there.uc_stack = stack;
    makecontext(&there, enter, 0);
    current_job = job;
    caller = &here;
    set_abandon_handler(leave);
    // AddressSanitizer cannot follow swapcontext.
    volatile bool has_entered = false;
    getcontext(&here);
    if (!has_entered) {
        has_entered = true;
        LEAVING_FOR(stack);
        setcontext(&there);
    }
    ARRIVED_FROM(stack);
    set_abandon_handler(NULL);
    caller = NULL;
}

bool run_guarded(struct guarded_job *job)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, catch_llvm_failures);

    size_t size = job->stack_size + GUARD_SIZE;
    char *stack =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED) {
        record_failure(job, "error: out of memory\n");
        return false;
    }
    mprotect(stack, GUARD_SIZE, PROT_NONE);
    madvise(stack, size, MADV_NOHUGEPAGE);
    job->failure[0] = 0;
    run_on_stack(job, (stack_t){.ss_sp = stack, .ss_size = size});
    munmap(stack, size);
    return !job->failure[0];
}
