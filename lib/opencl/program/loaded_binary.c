// Takes a program binary to its device. What a Vulkan driver builds from it is cached when the program is released, or
// else when the process ends, since many applications release nothing.
#include "opencl/program/cache.h"
#include "opencl/program/compiler.h"
#include "opencl/program/program.h"
#include "support/abandon.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t cached_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, loaded_binary) cached_binaries;
static pid_t owner; // a child of a fork must leave the driver alone

struct saving {
    struct arena arena;
    struct digest key;
    void *data;
    size_t size;
};

static void store_pipelines(void *subject)
{
    struct saving *saving = subject;
    struct bytes entry = cache_start_entry(&saving->arena, saving->key);
    record_put_block(&entry, saving->data, saving->size);
    cache_store(saving->key, &entry);
}

static void save_pipelines(const struct loaded_binary *binary)
{
    struct saving saving = {.key = binary->pipelines_key};
    if ((saving.data = program_save_cache(binary->on_device, &saving.size)))
        run_unless_abandoned(store_pipelines, &saving, (char[ABANDON_MESSAGE_SIZE]){0});
    free(saving.data);
    arena_free(&saving.arena);
}

static void save_all_pipelines(void)
{
    if (getpid() != owner)
        return;
    pthread_mutex_lock(&cached_lock);
    for (struct loaded_binary *binary = LIST_FIRST(&cached_binaries); binary; binary = LIST_NEXT(binary, link))
        save_pipelines(binary);
    pthread_mutex_unlock(&cached_lock);
}

static void cache_pipelines_later(struct loaded_binary *binary)
{
    pthread_mutex_lock(&cached_lock);
    if (!owner) { // after the driver has loaded, so that this runs before its own handlers
        owner = getpid();
        atexit(save_all_pipelines);
    }
    LIST_INSERT_HEAD(&cached_binaries, binary, link);
    pthread_mutex_unlock(&cached_lock);
}

struct loading {
    cl_device_id device;
    const void *file;
    size_t size;
    struct loaded_binary *binary;
    struct arena scratch;
    struct program_source source;
    const char *refusal;
};

static bool caches_pipelines(cl_device_id device)
{
    return device->info->kind == DEVICE_VULKAN && cache_is_on();
}

static void prepare(void *subject)
{
    struct loading *loading = subject;
    struct loaded_binary *binary = loading->binary;
    const struct program_binary *contents = &binary->contents;
    binary->file.data = arena_copy(&binary->arena, loading->file, loading->size);
    binary->file.size = loading->size;
    if ((loading->refusal = binary_read(&binary->arena, binary->file.data, loading->size, &binary->contents)))
        return;
    if (strcmp(contents->target, compile_target(loading->device)) != 0 ||
        contents->address_bits != device_address_bits(loading->device)) {
        loading->refusal = arena_printf(&loading->scratch, "it is for another device, %s", contents->target);
        return;
    }
    struct digest parts[] = {compile_maker(&loading->scratch, loading->device), {{0}}};
    loading->source = (struct program_source){.name = "the program binary",
                                              .data = contents->code,
                                              .size = contents->code_size,
                                              .is_trusted = digests_match(contents->maker, parts[0])};
    if (contents->type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE || !caches_pipelines(loading->device))
        return;
    parts[1] = digest_of(contents->code, contents->code_size);
    binary->pipelines_key = digest_of(parts, sizeof parts);
    struct record_reader entry = cache_load(&loading->scratch, binary->pipelines_key);
    loading->source.cache = record_get_block(&entry, &loading->source.cache_size);
    if (entry.is_damaged)
        loading->source.cache = NULL;
}

static cl_int load(struct loading *loading, struct device_error *problem)
{
    struct loaded_binary *binary = loading->binary;
    if (!binary || !run_unless_abandoned(prepare, loading, problem->text)) {
        strcpy(problem->text, "error: out of memory\n");
        return CL_OUT_OF_HOST_MEMORY;
    }
    if (loading->refusal) {
        snprintf(problem->text, sizeof problem->text, "error: cannot use the program binary: %s\n", loading->refusal);
        return CL_INVALID_BINARY;
    }
    if (binary->contents.type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE || !binary->contents.kernel_count ||
        !binary->contents.code_size)
        return CL_SUCCESS;
    if (!(binary->on_device = program_load(loading->device->device, &loading->source, problem)))
        return problem->status == DEVICE_BAD_PROGRAM ? CL_INVALID_BINARY : CL_OUT_OF_RESOURCES;
    if (caches_pipelines(loading->device))
        cache_pipelines_later(binary);
    return CL_SUCCESS;
}

cl_int loaded_binary_create(cl_device_id device, const void *file, size_t size, struct loaded_binary **binary,
                            struct device_error *problem)
{
    struct loading loading = {.device = device, .file = file, .size = size, .binary = calloc(1, sizeof **binary)};
    cl_int code = load(&loading, problem);
    arena_free(&loading.scratch);
    if (code)
        loaded_binary_free(loading.binary);
    *binary = code ? NULL : loading.binary;
    return code;
}

void loaded_binary_free(struct loaded_binary *binary)
{
    if (!binary)
        return;
    pthread_mutex_lock(&cached_lock);
    bool is_cached = binary->link.le_prev;
    if (is_cached)
        LIST_REMOVE(binary, link);
    pthread_mutex_unlock(&cached_lock);
    if (is_cached)
        save_pipelines(binary);
    loaded_binary_free(binary->addressed);
    program_release(binary->on_device);
    arena_free(&binary->arena);
    free(binary);
}
