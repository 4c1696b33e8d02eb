#include "support/threads.h"

#include "support/abandon.h"
#include "support/numbers.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

// Less work than this is done before another thread could be handed it.
enum { LEAST_SIZE_FOR_THREAD = 1000 };

struct thread {
    void (*work)(void *context, unsigned number);
    void *context;
    unsigned number;
    bool has_started;
    pthread_t handle;
    jmp_buf exit;
    char failure[ABANDON_MESSAGE_SIZE];
};

static _Thread_local struct thread *this_thread;

static int compare_sizes(const void *a, const void *b)
{
    uint64_t first = ((const struct task *)a)->size, second = ((const struct task *)b)->size;
    return (first < second) - (first > second);
}

// Where address space is scarce, stacks may take a quarter of it.
static uint64_t threads_with_room(void)
{
    struct rlimit space = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &space);
    return MIN(MIN(space.rlim_cur, SIZE_MAX) / 4 / COMPILER_STACK_BYTES, MOST_THREADS);
}

unsigned plan_tasks(struct task_queue *queue, unsigned most)
{
    uint64_t total = 0, largest = 0;
    vector_for_each (task, &queue->tasks) {
        total += task->size;
        largest = MAX(largest, task->size);
    }
    uint64_t worthwhile = MIN(queue->tasks.count, 1 + (total - largest) / LEAST_SIZE_FOR_THREAD);
    unsigned count = (unsigned)MIN(worthwhile, most);
    if (count > 1)
        count = (unsigned)MIN(count, threads_with_room());
    if (count <= 1)
        return 1;
    qsort(queue->tasks.items, queue->tasks.count, sizeof *queue->tasks.items, compare_sizes);
    return count;
}

void *take_task(struct task_queue *queue)
{
    unsigned position = atomic_fetch_add(&queue->next, 1);
    return position < queue->tasks.count ? queue->tasks.items[position].subject : NULL;
}

static void leave_thread(const char *message)
{
    snprintf(this_thread->failure, sizeof this_thread->failure, "%s", message);
    longjmp(this_thread->exit, 1);
}

static void *enter_thread(void *argument)
{
    this_thread = argument;
    set_abandon_handler(leave_thread);
    if (!setjmp(this_thread->exit))
        this_thread->work(this_thread->context, this_thread->number);
    return NULL;
}

// The caller only waits while threads run: were it abandoned, they would be left with its stack.
void run_on_threads(unsigned count, void (*work)(void *context, unsigned number), void *context)
{
    struct thread threads[MOST_THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, COMPILER_STACK_BYTES);
    for (unsigned i = 0; i < count; i++) {
        threads[i] = (struct thread){.work = work, .context = context, .number = i};
        threads[i].has_started =
            count > 1 && !pthread_create(&threads[i].handle, &attributes, enter_thread, &threads[i]);
    }
    pthread_attr_destroy(&attributes);
    for (unsigned i = 0; i < count; i++)
        if (threads[i].has_started)
            pthread_join(threads[i].handle, NULL);
    for (unsigned i = 0; i < count; i++) {
        if (threads[i].failure[0])
            abandon_with(threads[i].failure);
        if (!threads[i].has_started)
            work(context, i);
    }
}
