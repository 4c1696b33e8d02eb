// An entry is written beside its place and renamed, so readers see all of it or none, and it ends with its digest.
//
// So that a store need not list the folder, the file "usage" grows by a byte for each block stored. Appending needs no
// lock. Whoever takes it past the bound removes the entries that were used longest ago, and cuts it to what is left.
#include "opencl/program/cache.h"

#include "support/cache_folder.h"
#include "support/files.h"
#include "support/numbers.h"
#include "support/vector.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define USAGE_NAME "usage"

enum { BLOCK_SIZE = 4096 };

struct stored_file {
    const char *name;
    struct timespec used;
    uint64_t blocks;
};

bool cache_is_on(void)
{
    return cache_size_limit() > 0;
}

static const char *entry_path(struct arena *arena, const char *folder, struct digest key)
{
    struct bytes path = {.arena = arena};
    bytes_printf(&path, "%s/", folder);
    for (size_t i = 0; i < sizeof key.bytes; i++)
        bytes_printf(&path, "%02x", key.bytes[i]);
    return bytes_text(&path);
}

struct record_reader cache_load(struct arena *arena, struct digest key)
{
    const char *folder = cache_folder(arena, false), *path = folder ? entry_path(arena, folder, key) : NULL;
    struct bytes entry = {.arena = arena};
    struct diagnostics ignored = {.text.arena = arena};
    if (!path || !read_file(path, cache_size_limit(), &entry, &ignored))
        return (struct record_reader){.is_damaged = true};
    utimensat(AT_FDCWD, path, NULL, 0);
    struct record_reader reader = record_unseal(entry.data, entry.size);
    bool is_misplaced = !digests_match(record_get_digest(&reader), key);
    reader.is_damaged |= is_misplaced;
    return reader;
}

struct bytes cache_start_entry(struct arena *arena, struct digest key)
{
    struct bytes entry = {.arena = arena};
    record_put_digest(&entry, key);
    return entry;
}

static int compare_newest_first(const void *a, const void *b)
{
    struct timespec first = ((const struct stored_file *)a)->used, second = ((const struct stored_file *)b)->used;
    return first.tv_sec != second.tv_sec ? (first.tv_sec < second.tv_sec ? 1 : -1)
                                         : (int)(second.tv_nsec - first.tv_nsec);
}

// Returns how many blocks are left. What a killed process left half written goes like any old entry.
static uint64_t evict(struct arena *arena, const char *path, uint64_t most_blocks)
{
    DIR *folder = opendir(path);
    if (!folder)
        return 0;
    VECTOR(struct stored_file) files = {0};
    struct stat status;
    for (struct dirent *item; (item = readdir(folder));)
        if (strcmp(item->d_name, USAGE_NAME) != 0 && !fstatat(dirfd(folder), item->d_name, &status, 0) &&
            S_ISREG(status.st_mode))
            vector_push(arena, &files,
                        {arena_printf(arena, "%s", item->d_name), status.st_mtim,
                         howmany((uint64_t)status.st_size, BLOCK_SIZE)});
    if (files.count)
        qsort(files.items, files.count, sizeof *files.items, compare_newest_first);
    uint64_t kept = 0;
    vector_for_each (file, &files) {
        if (kept + file->blocks <= most_blocks)
            kept += file->blocks;
        else
            unlinkat(dirfd(folder), file->name, 0);
    }
    closedir(folder);
    return kept;
}

static void account_for(struct arena *arena, const char *folder, uint64_t blocks, uint64_t most_blocks)
{
    void *zeros = arena_allocate(arena, blocks);
    int usage = open(arena_printf(arena, "%s/" USAGE_NAME, folder), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (usage < 0)
        return;
    off_t used = write(usage, zeros, blocks) == (ssize_t)blocks ? lseek(usage, 0, SEEK_END) : -1;
    // A new usage file says nothing of what was there before. Evicting a quarter keeps the listings rare.
    if (used <= (off_t)blocks || (uint64_t)used > most_blocks)
        (void)!ftruncate(usage, (off_t)evict(arena, folder, most_blocks - most_blocks / 4));
    close(usage);
}

void cache_store(struct digest key, struct bytes *entry)
{
    record_seal(entry);
    struct arena *arena = entry->arena;
    uint64_t limit = cache_size_limit();
    // Writing past the process's limit on a file's size would raise a signal.
    struct rlimit largest_file;
    if (entry->size > limit / 2 || getrlimit(RLIMIT_FSIZE, &largest_file) ||
        largest_file.rlim_cur < MAX(entry->size, 2 * limit / BLOCK_SIZE))
        return;
    const char *folder = cache_folder(arena, true);
    if (folder && write_files(&(struct output_file){entry_path(arena, folder, key), entry->data, entry->size}, 1,
                              &(struct diagnostics){.text.arena = arena}))
        account_for(arena, folder, howmany(entry->size, BLOCK_SIZE), limit / BLOCK_SIZE);
}
