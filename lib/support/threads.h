// Shares tasks among threads. Which thread gets which task varies, so no result may depend on it.
#ifndef ACLC_SUPPORT_THREADS_H
#define ACLC_SUPPORT_THREADS_H

#include "support/vector.h"

#include <stdatomic.h>
#include <stdbool.h>

enum {
    MOST_THREADS = 64,
    COMPILER_STACK_BYTES = 256 << 20, // of any thread that compiles: Clang and LLVM recurse as deep as their input
};

struct task {
    void *subject;
    uint64_t size; // in instructions
};

struct task_queue {
    VECTOR(struct task) tasks;
    atomic_uint next;
};

// Returns how many threads, up to `most`, the tasks are worth. If that is several, it puts the largest first.
unsigned plan_tasks(struct task_queue *queue, unsigned most);
// Returns a task's subject, or null once all are taken.
void *take_task(struct task_queue *queue);
// Calls `work` once for each number below `count`, at the same time where threads can be had, and waits for all.
// If a call is abandoned, so is the caller.
void run_on_threads(unsigned count, void (*work)(void *context, unsigned number), void *context);

#endif
