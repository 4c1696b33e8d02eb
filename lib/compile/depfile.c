// -MD: a rule, for Make and Ninja, that the output depends on every file which was read from disk.
#include "compile/compilation.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Quotes as GCC does.
static void write_path(const char *path, struct bytes *out)
{
    size_t backslashes = 0;
    for (; *path; path++) {
        if (*path == ' ' || *path == '\t')
            memset(bytes_extend(out, backslashes + 1), '\\', backslashes + 1);
        else if (*path == '#' || *path == ':')
            bytes_append(out, "\\", 1);
        else if (*path == '$')
            bytes_append(out, "$", 1);
        backslashes = *path == '\\' ? backslashes + 1 : 0;
        bytes_append(out, path, 1);
    }
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

string_list files_read(struct compilation *compilation)
{
    string_list all = {0}, files = {0};
    vector_for_each (path, &compilation->options.inputs)
        if (strcmp(*path, "-") != 0)
            vector_push(&compilation->work_arena, &all, *path);
    vector_for_each (path, &compilation->options.option_files)
        vector_push(&compilation->work_arena, &all, *path);
    vector_for_each (path, &compilation->sources.included)
        vector_push(&compilation->work_arena, &all, *path);
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, compare_paths);
    vector_for_each (path, &all)
        if ((path == all.items || strcmp(path[-1], *path) != 0) && access(*path, F_OK) == 0)
            vector_push(&compilation->work_arena, &files, *path);
    return files;
}

bool write_dependencies(struct compilation *compilation, const char *target, struct bytes *out)
{
    string_list paths = {0}, files = files_read(compilation);
    vector_push(&compilation->work_arena, &paths, target);
    vector_for_each (path, &files)
        vector_push(&compilation->work_arena, &paths, *path);
    vector_for_each (path, &paths) {
        if (strpbrk(*path, "\r\n"))
            return report_error(&compilation->diagnostics, "a Make rule cannot name '%s', which holds a line break",
                                *path);
        bytes_printf(out, "%s", path == paths.items ? "" : " \\\n  ");
        write_path(*path, out);
        bytes_printf(out, "%s", path == paths.items ? ":" : "");
    }
    bytes_printf(out, "\n");
    return true;
}
