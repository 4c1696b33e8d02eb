// A regular file is replaced by renaming a finished one over it, so that neither a failure nor a kill can leave half.
#include "support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// A finished file under a temporary name. Both names are null if there is nothing to rename.
struct staged_file {
    const char *temporary, *destination;
};

static bool report_errno(struct diagnostics *diagnostics, const char *action, const char *path)
{
    return report_error(diagnostics, "cannot %s '%s': %m", action, path);
}

static bool read_all(int descriptor, const char *path, size_t limit, struct bytes *contents,
                     struct diagnostics *diagnostics)
{
    struct stat status;
    if (fstat(descriptor, &status))
        return report_errno(diagnostics, "read", path);
    size_t start = contents->size, expected = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    while (expected <= limit && contents->size - start <= limit) {
        size_t done = contents->size - start, room = done <= expected && expected ? expected - done + 1 : 1 << 16;
        ssize_t count = read(descriptor, bytes_extend(contents, room), room);
        contents->size -= room - (size_t)(count < 0 ? 0 : count);
        if (count == 0)
            return true;
        if (count < 0 && errno != EINTR)
            return report_errno(diagnostics, "read", path);
    }
    return report_error(diagnostics, "'%s' is larger than the limit of %zu bytes", path, limit);
}

bool read_file(const char *path, size_t limit, struct bytes *contents, struct diagnostics *diagnostics)
{
    if (!strcmp(path, "-"))
        return read_all(STDIN_FILENO, path, limit, contents, diagnostics);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return report_errno(diagnostics, "read", path);
    bool is_read = read_all(descriptor, path, limit, contents, diagnostics);
    close(descriptor);
    return is_read;
}

static bool is_same_inode(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool is_same_file(const char *path, const char *other_path)
{
    struct stat status, other;
    return !stat(path, &status) && !stat(other_path, &other) && S_ISREG(status.st_mode) &&
           is_same_inode(&status, &other);
}

static bool write_all(int descriptor, const struct output_file *file)
{
    for (size_t done = 0; done < file->size;) {
        ssize_t count = write(descriptor, (const char *)file->data + done, file->size - done);
        if (count < 0 && errno != EINTR)
            return false;
        done += (size_t)(count < 0 ? 0 : count);
    }
    return true;
}

static bool write_and_close(int descriptor, const struct output_file *file)
{
    if (descriptor < 0)
        return false;
    bool is_written = write_all(descriptor, file);
    return !close(descriptor) && is_written;
}

// The temporary name is short and beside the destination, so it fits wherever that does and can be renamed to it.
static int create_temporary(struct arena *arena, struct staged_file *staged)
{
    const char *slash = strrchr(staged->destination, '/');
    int folder_length = slash ? (int)(slash + 1 - staged->destination) : 0;
    for (unsigned attempt = 0;; attempt++) {
        char *name = arena_printf(arena, "%.*s.aclc-%d-%u", folder_length, staged->destination, getpid(), attempt);
        int descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0)
            staged->temporary = name;
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
}

static bool stage(struct arena *arena, const struct output_file *file, struct staged_file *staged)
{
    struct stat status, standard_output;
    bool exists = !stat(file->path, &status);
    // /dev/stdout may lead to a regular file that the shell has open, perhaps to append to.
    if (!strcmp(file->path, "-") ||
        (exists && !fstat(STDOUT_FILENO, &standard_output) && is_same_inode(&status, &standard_output)))
        return write_all(STDOUT_FILENO, file);
    if (exists && !S_ISREG(status.st_mode))
        return write_and_close(open(file->path, O_WRONLY | O_CLOEXEC), file);

    // A symbolic link stays a link, and a file keeps its permissions.
    staged->destination = exists ? realpath(file->path, arena_allocate(arena, PATH_MAX)) : file->path;
    return staged->destination && (!exists || !access(file->path, W_OK)) &&
           write_and_close(create_temporary(arena, staged), file) &&
           (!exists || !chmod(staged->temporary, status.st_mode & 0777));
}

bool write_files(const struct output_file *files, size_t count, struct diagnostics *diagnostics)
{
    struct arena arena = {0};
    struct staged_file *staged = arena_array(&arena, struct staged_file, count);
    bool is_written = true;
    for (size_t i = 0; i < count && is_written; i++)
        is_written = stage(&arena, &files[i], &staged[i]) || report_errno(diagnostics, "write", files[i].path);
    for (size_t i = 0; i < count; i++) {
        if (!staged[i].temporary)
            continue;
        if (is_written && rename(staged[i].temporary, staged[i].destination))
            is_written = report_errno(diagnostics, "write", files[i].path);
        if (!is_written)
            unlink(staged[i].temporary);
    }
    arena_free(&arena);
    return is_written;
}
