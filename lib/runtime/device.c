// The lives of devices and programs, whatever their kind.
#include "runtime/backend.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

uint64_t device_clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

struct device *device_search_add(struct device_search *search, const struct device_operations *operations, size_t size,
                                 enum device_kind kind)
{
    assert(search->count < search->most);
    struct device *device = search->devices[search->count] = call_allocate(size);
    search->count++;
    device->references = 1;
    device->operations = operations;
    device->info.kind = kind;
    if (search->settings)
        device->settings = *search->settings;
    pthread_mutex_init(&device->lock, NULL);
    return device;
}

void device_search_drop(struct device_search *search)
{
    device_release(search->devices[--search->count]);
    search->devices[search->count] = NULL;
}

bool device_search_wants(const struct device_search *search, uint32_t index)
{
    char number[16];
    snprintf(number, sizeof number, "%u", index);
    return search->count < search->most && (!search->detail || !strcmp(search->detail, number));
}

struct finding {
    device_finder *find;
    struct device_search search;
};

static bool find_devices(struct call *call, void *subject)
{
    struct finding *finding = subject;
    return finding->find(call, &finding->search);
}

uint32_t devices_find(device_finder *find, struct device_search search, struct device_error *error)
{
    struct finding finding = {find, search};
    if (!run_call(find_devices, &finding, DEVICE_ABSENT, error))
        while (finding.search.count)
            device_search_drop(&finding.search);
    return finding.search.count;
}

void device_release(struct device *device)
{
    if (!device || !drop_reference(&device->references))
        return;
    device->operations->close(device);
    pthread_mutex_destroy(&device->lock);
    arena_free(&device->arena);
    free(device);
}

const struct device_info *device_info(const struct device *device)
{
    return &device->info;
}

bool device_has_format(struct device *device, enum image_shape shape, struct image_format format,
                       enum image_access access)
{
    return image_format_is_known(format) && device->operations->has_format(device, shape, format, access);
}

struct option_request {
    struct device *device;
    unsigned needs;
    const char *options;
};

// The back end may run a kernel to find out, so no lock is held meanwhile.
static bool choose_options(struct call *call, void *subject)
{
    struct option_request *request = subject;
    struct device *device = request->device;
    struct bytes options = {.arena = &call->scratch};
    pthread_mutex_lock(&device->lock);
    request->options = device->options[request->needs];
    pthread_mutex_unlock(&device->lock);
    if (request->options)
        return true;
    if (!device->operations->add_compiler_options(call, device, request->needs, &options))
        return false;
    call_lock(call, &device->lock);
    request->options = device->options[request->needs] = arena_printf(&device->arena, "%s", bytes_text(&options));
    call_unlock(call);
    return true;
}

const char *device_compiler_options(struct device *device, unsigned needs, struct device_error *error)
{
    assert(needs < NEED_COMBINATIONS);
    struct option_request request = {device, needs, NULL};
    return run_call(choose_options, &request, DEVICE_BAD_ARGUMENT, error) ? request.options : NULL;
}

struct loading {
    struct device_program *program;
    const struct program_source *source;
};

static bool load(struct call *call, void *subject)
{
    const struct loading *loading = subject;
    struct device_program *program = loading->program;
    program->name = arena_printf(&program->arena, "%s", loading->source->name ? loading->source->name : "the program");
    return program->device->operations->load(call, program, loading->source);
}

struct device_program *program_load(struct device *device, const struct program_source *source,
                                    struct device_error *error)
{
    struct device_program *program = allocate_or_fail(device->operations->program_size, error);
    if (!program)
        return NULL;
    program->references = 1;
    program->device = device;
    add_reference(&device->references);
    if (run_call(load, &(struct loading){program, source}, DEVICE_BAD_PROGRAM, error))
        return program;
    program_release(program);
    return NULL;
}

void program_release(struct device_program *program)
{
    if (!program || !drop_reference(&program->references))
        return;
    program->device->operations->unload(program);
    device_release(program->device);
    arena_free(&program->arena);
    free(program);
}

const struct device_kernel *program_kernels(const struct device_program *program, uint32_t *count)
{
    *count = program->kernel_count;
    return program->kernels;
}

void *program_save_cache(struct device_program *program, size_t *size)
{
    const struct device_operations *operations = program->device->operations;
    return operations->save_cache ? operations->save_cache(program, size) : NULL;
}
