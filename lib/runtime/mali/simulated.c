// A Mali made of host memory and the simulator.
#include "runtime/mali/driver.h"
#include "support/numbers.h"
#include "support/vector.h"

#include <stdlib.h>
#include <string.h>

// Buffers lie far enough apart for a stray access to miss them all.
enum { LOWEST_ADDRESS = 32 << 20, GAP = 1 << 20, PAGE_SIZE = 4096 };

struct simulated_driver {
    struct mali_driver driver;
    struct arena *arena;
    VECTOR(struct sim_region) regions; // in order of address
};

// Returns the first free address from `start`, or 0, and where its region belongs in the list.
static uint64_t find_room(const struct simulated_driver *simulated, uint64_t start, uint64_t size, uint64_t alignment,
                          uint32_t *position)
{
    uint64_t address = start;
    for (*position = 0; *position < simulated->regions.count; ++*position) {
        const struct sim_region *region = &simulated->regions.items[*position];
        if (address + size + GAP <= region->address)
            break;
        address = MAX(address, align_up(region->address + region->size + GAP, alignment));
    }
    return address + size <= UINT32_MAX ? address : 0;
}

static bool create_buffer(struct mali_driver *driver, uint32_t size, bool is_code, struct mali_buffer *buffer)
{
    struct simulated_driver *simulated = (struct simulated_driver *)driver;
    uint64_t alignment = is_code ? MAX(size, PAGE_SIZE) : PAGE_SIZE, address = 0;
    uint32_t position = 0;
    // Every other buffer goes above 2 GiB, to catch code that takes an address as signed.
    if (simulated->regions.count % 2)
        address = find_room(simulated, 1u << 31, size, alignment, &position);
    if (!address)
        address = find_room(simulated, LOWEST_ADDRESS, size, alignment, &position);
    uint8_t *data = address ? calloc(align_up(size, 4), 1) : NULL;
    if (!data)
        return report_error(driver->diagnostics, "the simulated GPU has no room for a buffer of %u bytes", size);

    vector_reserve(simulated->arena, &simulated->regions, simulated->regions.count + 1);
    struct sim_region *region = &simulated->regions.items[position];
    memmove(region + 1, region, (simulated->regions.count++ - position) * sizeof *region);
    *region = (struct sim_region){address, size, data, is_code};
    *buffer = (struct mali_buffer){data, (uint32_t)address, size, (uint32_t)(address / PAGE_SIZE)};
    return true;
}

static int compare_regions(const void *left, const void *right)
{
    uint64_t a = ((const struct sim_region *)left)->address, b = ((const struct sim_region *)right)->address;
    return (a > b) - (a < b);
}

static struct sim_region *region_of(const struct simulated_driver *simulated, const struct mali_buffer *buffer)
{
    struct sim_region key = {.address = buffer->address};
    return bsearch(&key, simulated->regions.items, simulated->regions.count, sizeof key, compare_regions);
}

static void destroy_buffer(struct mali_driver *driver, const struct mali_buffer *buffer)
{
    struct simulated_driver *simulated = (struct simulated_driver *)driver;
    struct sim_region *region = region_of(simulated, buffer);
    free(region->data);
    memmove(region, region + 1, (size_t)(&vector_last(&simulated->regions) - region) * sizeof *region);
    simulated->regions.count--;
}

// The job sees only the buffers that were listed, since the kernel driver keeps only those in place.
static bool run_job(struct mali_driver *driver, const struct mali_submission *submission)
{
    struct arena arena = {0};
    struct sim_region *regions = arena_array(&arena, struct sim_region, submission->buffer_count);
    for (uint32_t i = 0; i < submission->buffer_count; i++)
        regions[i] = *region_of((struct simulated_driver *)driver, &submission->buffers[i]);
    qsort(regions, submission->buffer_count, sizeof *regions, compare_regions);
    struct sim_request request = {driver->gpu, regions, submission->buffer_count, submission->job->address,
                                  submission->simulation};
    bool has_run = simulate_job(&request, driver->diagnostics);
    arena_free(&arena);
    return has_run;
}

static void close_driver(struct mali_driver *driver)
{
    vector_for_each (region, &((struct simulated_driver *)driver)->regions)
        free(region->data);
}

struct mali_driver *open_simulated_driver(struct arena *arena, struct diagnostics *diagnostics)
{
    struct simulated_driver *simulated = arena_new(arena, struct simulated_driver);
    simulated->arena = arena;
    simulated->driver = (struct mali_driver){.diagnostics = diagnostics,
                                             .is_simulated = true,
                                             .gpu = bi_gpu_named(BI_DEFAULT_GPU),
                                             .core_count = 1,
                                             .create_buffer = create_buffer,
                                             .destroy_buffer = destroy_buffer,
                                             .run_job = run_job,
                                             .close = close_driver};
    return &simulated->driver;
}
