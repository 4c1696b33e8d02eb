// A Mali made of host memory and the simulator. A job sees exactly the bytes that were listed for it.
#include "runtime/mali/driver.h"
#include "support/numbers.h"

#include <stdlib.h>

// Buffers lie apart, so that a stray access misses them all. Past the first few, the gaps must spare the addresses.
enum { WIDE_GAP = 1 << 20, WIDE_GAP_COUNT = 256, NARROW_GAP = 256 };

struct simulated_driver {
    struct mali_driver driver;
    pthread_mutex_t lock;
    struct free_list addresses;
};

static void free_allocation(struct mali_driver *driver, const struct mali_allocation *allocation)
{
    struct simulated_driver *simulated = (struct simulated_driver *)driver;
    if (!allocation->is_borrowed)
        free(allocation->buffer.data);
    pthread_mutex_lock(&simulated->lock);
    free_list_give(&simulated->addresses, allocation->piece.range);
    pthread_mutex_unlock(&simulated->lock);
}

// Every other buffer goes to the top of the addresses, to catch code that takes one as signed.
static bool allocate(struct call *call, struct mali_driver *driver, struct mali_allocation *allocation)
{
    struct simulated_driver *simulated = (struct simulated_driver *)driver;
    struct mali_buffer *buffer = &allocation->buffer;
    uint64_t size = align_up(buffer->size, MALI_BUFFER_ALIGNMENT);
    // A load may finish the buffer's last 16 bytes, which then lie in the same page.
    allocation->is_borrowed = buffer->data && (uintptr_t)buffer->data % 16 == 0;
    call_lock(call, &simulated->lock);
    uint32_t count = simulated->addresses.taken_count;
    bool has_room = free_list_take(&simulated->addresses, size + (count < WIDE_GAP_COUNT ? WIDE_GAP : NARROW_GAP),
                                   allocation->alignment, count % 2, &allocation->piece.range);
    call_unlock(call);
    if (!has_room)
        return call_fail(call, DEVICE_OUT_OF_MEMORY, "the simulated GPU has no addresses left");
    buffer->address = (uint32_t)allocation->piece.range.start;
    if (!allocation->is_borrowed && !(buffer->data = aligned_alloc(MALI_BUFFER_ALIGNMENT, size)))
        return call_fail(call, DEVICE_OUT_OF_MEMORY, "out of memory");
    return true;
}

static int compare_regions(const void *left, const void *right)
{
    uint64_t a = ((const struct sim_region *)left)->address, b = ((const struct sim_region *)right)->address;
    return (a > b) - (a < b);
}

// Regions that overlap are parts of one allocation, and are joined.
static bool run_job(struct call *call, struct mali_driver *driver, const struct mali_submission *submission)
{
    (void)driver;
    struct sim_region *regions = arena_array(&call->scratch, struct sim_region, submission->buffer_count);
    for (uint32_t i = 0; i < submission->buffer_count; i++) {
        const struct mali_buffer *buffer = &submission->buffers[i];
        regions[i] = (struct sim_region){buffer->address, buffer->size, buffer->data, buffer->is_code};
    }
    qsort(regions, submission->buffer_count, sizeof *regions, compare_regions);
    uint32_t count = 1;
    for (uint32_t i = 1; i < submission->buffer_count; i++) {
        struct sim_region *last = &regions[count - 1];
        if (regions[i].address < last->address + last->size)
            last->size = MAX(last->size, regions[i].address + regions[i].size - last->address);
        else
            regions[count++] = regions[i];
    }
    struct sim_request request = {submission->gpu, regions, count, submission->job->address, submission->simulation};
    return simulate_job(&request, &call->diagnostics);
}

static void close_driver(struct mali_driver *driver)
{
    free_list_destroy(&((struct simulated_driver *)driver)->addresses);
}

struct mali_driver *open_simulated_driver(struct arena *arena, const struct bi_gpu *gpu)
{
    struct simulated_driver *simulated = arena_new(arena, struct simulated_driver);
    simulated->driver = (struct mali_driver){.gpu = gpu,
                                             .core_count = 1,
                                             .core_slots = 1,
                                             .allocate = allocate,
                                             .free = free_allocation,
                                             .run_job = run_job,
                                             .close = close_driver};
    pthread_mutex_init(&simulated->lock, NULL);
    free_list_create(&simulated->addresses, (struct range){MALI_LOWEST_ADDRESS, (1ull << 32) - MALI_LOWEST_ADDRESS});
    return &simulated->driver;
}
