// Whole files, read and written. The path "-" is standard input or standard output.
#ifndef ACLC_SUPPORT_FILES_H
#define ACLC_SUPPORT_FILES_H

#include "support/diagnostics.h"

struct output_file {
    const char *path;
    const void *data;
    size_t size;
};

// Appends to `contents`. A file of more than `limit` bytes is refused.
bool read_file(const char *path, size_t limit, struct bytes *contents, struct diagnostics *diagnostics);

// Each regular file is replaced whole, and none is unless all could be written. Devices and pipes are written in place.
bool write_files(const struct output_file *files, size_t count, struct diagnostics *diagnostics);

// Whether both paths lead to one existing regular file.
bool is_same_file(const char *path, const char *other_path);

#endif
