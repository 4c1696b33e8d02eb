// Queues. Whichever thread finds a queue idle runs its commands: one that waits for them, or else the queue's own.
// So a launch that is waited for at once costs no thread switch, and a program that never flushes starts no thread.
#include "runtime/backend.h"

#include "support/numbers.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

// Up to this size, staging a transfer inside a batch costs less than ending the batch for the host to make it: copying
// 64 KiB takes a few microseconds, and a submission some tens.
enum { SMALL_TRANSFER = 64 << 10 };
enum { EXIT_SECONDS = 5 };

struct device_command *command_marker(struct device *device, struct device_error *error)
{
    (void)device;
    return allocate_or_fail(sizeof(struct device_command), error);
}

void command_discard(struct device_command *command)
{
    if (command && command->kind == COMMAND_TRANSFER)
        release_transfer(&command->transfer);
    else if (command && command->kind == COMMAND_LAUNCH)
        release_launch(&command->launch);
    free(command);
}

// The command lets go of its objects first, since whoever is notified may take them for unused.
static void complete(struct device_command *command, const struct outcome *outcome)
{
    struct completion completion = command->completion;
    command_discard(command);
    if (completion.notify)
        completion.notify(completion.context, outcome);
}

static void complete_with_error(struct device_command *command, const struct device_error *error)
{
    uint64_t now = device_clock_ns();
    complete(command, &(struct outcome){error->status, error->text, now, now, .printed = ""});
}

static bool suits_host(const struct device_command *command)
{
    return command->kind == COMMAND_MARKER ||
           (command->kind == COMMAND_TRANSFER && transfer_suits_host(&command->transfer));
}

static void run_on_host(struct device_command *command)
{
    bool is_timed = command->completion.is_timed;
    struct outcome outcome = {.error = "", .start_ns = is_timed ? device_clock_ns() : 0, .printed = ""};
    if (command->kind == COMMAND_TRANSFER)
        transfer_on_host(&command->transfer);
    outcome.end_ns = is_timed ? device_clock_ns() : 0;
    complete(command, &outcome);
}

struct step {
    struct device_queue *queue;
    struct device_command *command;
    bool is_last;
    struct outcome outcome;
    struct arena scratch; // taken over from the call, for the outcome to point into
};

static bool record_step(struct call *call, void *subject)
{
    struct step *step = subject;
    return step->queue->device->operations->record(call, step->queue, step->command, &step->is_last);
}

static bool submit_batch(struct call *call, void *subject)
{
    struct device_queue *queue = subject;
    return queue->device->operations->submit(call, queue);
}

static bool finish_step(struct call *call, void *subject)
{
    struct step *step = subject;
    if (!step->queue->device->operations->finish(call, step->queue, step->command, &step->outcome))
        return false;
    step->scratch = call->scratch;
    call->scratch = (struct arena){0};
    return true;
}

static void finish_on_device(struct device_queue *queue, struct device_command *command)
{
    struct device_error error;
    struct step step = {queue, command, .outcome = {.error = error.text, .printed = ""}};
    if (run_call(finish_step, &step, DEVICE_FAULT, &error))
        complete(command, &step.outcome);
    else
        complete_with_error(command, &error);
    arena_free(&step.scratch);
}

// A batch goes on past what the host could do, if that is small and there is more for the device behind it.
static bool joins_batch(const struct device_command *command)
{
    for (; command && suits_host(command); command = command->next) {
        const uint64_t *extent = command->transfer.extent;
        if (command->kind == COMMAND_TRANSFER &&
            (!command->transfer.to.memory || extent[0] * extent[1] * extent[2] > SMALL_TRANSFER))
            return false;
    }
    return command;
}

// Returns the first command that it did not take.
static struct device_command *run_batch(struct device_queue *queue, struct device_command *first)
{
    struct device_error recording, submission;
    struct step step = {.queue = queue, .command = first};
    while (run_call(record_step, &step, DEVICE_OUT_OF_MEMORY, &recording)) {
        step.command = step.command->next;
        if (step.is_last || !joins_batch(step.command))
            break;
    }
    bool has_run = run_call(submit_batch, queue, DEVICE_LOST, &submission);
    for (struct device_command *next; first != step.command; first = next) {
        next = first->next;
        if (has_run)
            finish_on_device(queue, first);
        else
            complete_with_error(first, &submission);
    }
    if (!recording.status)
        return first;
    struct device_command *next = first->next;
    complete_with_error(first, &recording);
    return next;
}

static void run_commands(struct device_queue *queue, struct device_command *command)
{
    while (command) {
        struct device_command *next = command->next;
        if (suits_host(command))
            run_on_host(command);
        else if (queue->device->operations->record)
            next = run_batch(queue, command);
        else
            finish_on_device(queue, command);
        command = next;
    }
}

// Runs the next commands, but none past `fence`. The lock is held, except while they run.
static void take_turn(struct device_queue *queue, uint64_t fence)
{
    uint64_t count = MIN(fence - queue->completed, LARGEST_BATCH);
    struct device_command *taken = queue->first, *last = taken;
    for (uint64_t i = 1; i < count; i++)
        last = last->next;
    queue->first = last->next;
    last->next = NULL;
    if (!queue->first)
        queue->last = &queue->first;
    queue->is_running = true;
    pthread_mutex_unlock(&queue->lock);
    run_commands(queue, taken);
    pthread_mutex_lock(&queue->lock);
    queue->is_running = false;
    queue->completed += count;
    pthread_cond_broadcast(&queue->has_progressed);
}

static void destroy(struct device_queue *queue)
{
    if (queue->device->operations->destroy_queue)
        queue->device->operations->destroy_queue(queue);
    device_release(queue->device);
    pthread_cond_destroy(&queue->has_work);
    pthread_cond_destroy(&queue->has_progressed);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}

static bool is_in_use(const struct device_queue *queue)
{
    return queue->completed < queue->pushed || queue->waiter_count;
}

// A program may exit with work still flushed, and a Vulkan driver's destructors would then pull the ground from under
// the thread that is running it. So an exit first waits, for a while, until no such queue is busy.
static struct {
    pthread_mutex_t lock;
    pthread_cond_t has_changed;
    unsigned count;
    bool is_awaited;
} busy_queues = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0, false};

static void await_busy_queues(void)
{
    struct timespec deadline = {.tv_sec = time(NULL) + EXIT_SECONDS};
    pthread_mutex_lock(&busy_queues.lock);
    while (busy_queues.count && !pthread_cond_timedwait(&busy_queues.has_changed, &busy_queues.lock, &deadline))
        continue;
    pthread_mutex_unlock(&busy_queues.lock);
}

// LLVM, in lavapipe, registers destructors while it compiles, and exit() runs the newest first. Only those of the
// exiting thread's own storage come sooner still, and C has no other way to add one.
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *symbol_of_library);

static void await_as_thread_ends(void *unused)
{
    (void)unused;
    await_busy_queues();
}

static void await_first_if_main_thread(void)
{
    static _Thread_local bool is_settled;
    if (!is_settled && gettid() == getpid())
        __cxa_thread_atexit_impl(await_as_thread_ends, NULL, &busy_queues);
    is_settled = true;
}

static void set_busy(struct device_queue *queue, bool is_busy)
{
    if (queue->is_busy == is_busy || queue->device->info.kind != DEVICE_VULKAN)
        return;
    queue->is_busy = is_busy;
    await_first_if_main_thread();
    pthread_mutex_lock(&busy_queues.lock);
    busy_queues.count += is_busy ? 1 : -1;
    if (!busy_queues.is_awaited)
        busy_queues.is_awaited = !atexit(await_busy_queues);
    pthread_cond_broadcast(&busy_queues.has_changed);
    pthread_mutex_unlock(&busy_queues.lock);
}

// It leaves the work to a waiter if there is one, since both would only take turns.
static void *serve(void *subject)
{
    struct device_queue *queue = subject;
    pthread_mutex_lock(&queue->lock);
    while (!queue->is_released || is_in_use(queue)) {
        bool has_work = queue->completed < queue->flushed && !queue->is_running && !queue->waiter_count;
        set_busy(queue, has_work);
        if (has_work)
            take_turn(queue, queue->flushed);
        else
            pthread_cond_wait(&queue->has_work, &queue->lock);
    }
    set_busy(queue, false);
    bool is_joined = !queue->has_thread;
    pthread_mutex_unlock(&queue->lock);
    if (!is_joined) {
        pthread_detach(pthread_self());
        destroy(queue);
    }
    return NULL;
}

// The lock is held. Returns false if there is work and no thread for it. Signals are for the application's threads.
static bool wake_thread(struct device_queue *queue)
{
    queue->flushed = queue->pushed;
    if (queue->completed == queue->flushed)
        return true;
    if (!queue->has_thread) {
        sigset_t all, before;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);
        queue->has_thread = !pthread_create(&queue->thread, NULL, serve, queue);
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    }
    set_busy(queue, queue->has_thread);
    pthread_cond_signal(&queue->has_work);
    return queue->has_thread;
}

struct device_queue *queue_create(struct device *device, struct device_error *error)
{
    struct device_queue *queue = allocate_or_fail(device->operations->queue_size, error);
    if (!queue)
        return NULL;
    queue->device = device;
    queue->last = &queue->first;
    add_reference(&device->references);
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->has_work, NULL);
    pthread_cond_init(&queue->has_progressed, NULL);
    return queue;
}

uint64_t queue_push(struct device_queue *queue, struct device_command *command, const struct completion *completion)
{
    if (completion)
        command->completion = *completion;
    pthread_mutex_lock(&queue->lock);
    *queue->last = command;
    queue->last = &command->next;
    uint64_t fence = ++queue->pushed;
    if (fence - MAX(queue->flushed, queue->completed) >= LARGEST_BATCH)
        wake_thread(queue);
    pthread_mutex_unlock(&queue->lock);
    return fence;
}

// Lets go of the lock. A released queue is destroyed by the last to use it, which is its own thread if it has one.
static void leave(struct device_queue *queue)
{
    bool is_unowned = queue->is_released && !queue->has_thread && !is_in_use(queue);
    if (queue->has_thread && (queue->is_released || queue->completed < queue->flushed))
        pthread_cond_signal(&queue->has_work);
    pthread_mutex_unlock(&queue->lock);
    if (is_unowned)
        destroy(queue);
}

static void run_until(struct device_queue *queue, uint64_t fence)
{
    queue->waiter_count++;
    while (queue->completed < fence) {
        if (queue->is_running)
            pthread_cond_wait(&queue->has_progressed, &queue->lock);
        else
            take_turn(queue, fence);
    }
    queue->waiter_count--;
}

void queue_wait(struct device_queue *queue, uint64_t fence)
{
    pthread_mutex_lock(&queue->lock);
    run_until(queue, MIN(fence, queue->pushed));
    if (queue->is_released && !queue->has_thread)
        run_until(queue, queue->pushed);
    leave(queue);
}

static void keep_error(void *context, const struct outcome *outcome)
{
    struct device_error *error = context;
    error->status = outcome->status;
    snprintf(error->text, sizeof error->text, "%s", outcome->error);
}

bool queue_run(struct device_queue *queue, struct device_command *command, struct device_error *error)
{
    if (command)
        queue_wait(queue, queue_push(queue, command, &(struct completion){keep_error, error, false}));
    return command && !error->status;
}

void queue_flush(struct device_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    wake_thread(queue);
    pthread_mutex_unlock(&queue->lock);
}

// An idle queue's thread is joined, so that none is still at work when the program goes on to exit.
void queue_release(struct device_queue *queue)
{
    if (!queue)
        return;
    pthread_mutex_lock(&queue->lock);
    if (!wake_thread(queue) && !queue->waiter_count)
        run_until(queue, queue->pushed);
    queue->is_released = true;
    if (queue->has_thread && !is_in_use(queue)) {
        queue->has_thread = false;
        pthread_cond_signal(&queue->has_work);
        pthread_mutex_unlock(&queue->lock);
        pthread_join(queue->thread, NULL);
        pthread_mutex_lock(&queue->lock);
    }
    leave(queue);
}
