// A cached compile stands if each header that it read has the same contents, and nothing has appeared at the paths
// where it looked in vain. Relative paths stay relative, so a change of folder is seen too.
#include "compile/details.h"
#include "opencl/program/compiler.h"
#include "support/files.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// The clock, and files that are tested for but never read.
static bool depends_on_more(const void *text, size_t size)
{
    static const char *const words[] = {"__DATE__", "__TIME", "__has_include", "__has_embed"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (size && memmem(text, size, words[i], strlen(words[i])))
            return true;
    return false;
}

static bool any_depends_on_more(const struct aclc_file *files, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (depends_on_more(files[i].data, files[i].size))
            return true;
    return false;
}

static bool read_header(const char *path, struct bytes *contents, struct stat *status)
{
    contents->size = 0;
    return !stat(path, status) && S_ISREG(status->st_mode) &&
           read_file(path, (size_t)status->st_size, contents, &(struct diagnostics){.text.arena = contents->arena});
}

static bool is_before(struct timespec a, struct timespec b)
{
    return a.tv_sec < b.tv_sec || (a.tv_sec == b.tv_sec && a.tv_nsec < b.tv_nsec);
}

bool headers_record(const struct compile_job *job, const struct compile_details *details, struct timespec start,
                    struct bytes *entry)
{
    if (!job->links &&
        (any_depends_on_more(job->inputs, job->input_count) || any_depends_on_more(job->headers, job->header_count)))
        return false;
    vector_for_each (word, &job->options.words)
        if (depends_on_more(*word, strlen(*word)))
            return false;
    record_put_number(entry, details->missed_count);
    for (uint32_t i = 0; i < details->missed_count; i++)
        record_put_text(entry, details->missed_paths[i]);
    record_put_number(entry, details->read_count);
    struct bytes contents = {.arena = entry->arena};
    for (uint32_t i = 0; i < details->read_count; i++) {
        const char *path = details->read_paths[i];
        struct stat status;
        // The time is taken after the read, so an old one shows that the compiler saw these same contents.
        if (!read_header(path, &contents, &status) || stat(path, &status) || !is_before(status.st_ctim, start) ||
            depends_on_more(contents.data, contents.size))
            return false;
        record_put_text(entry, path);
        record_put_digest(entry, digest_of(contents.data, contents.size));
    }
    return true;
}

bool headers_are_unchanged(struct arena *arena, struct record_reader *entry)
{
    for (uint32_t count = record_get_count(entry); count--;)
        if (access(record_get_text(entry), F_OK) == 0)
            return false;
    struct bytes contents = {.arena = arena};
    for (uint32_t count = record_get_count(entry); count--;)
        if (!read_header(record_get_text(entry), &contents, &(struct stat){0}) ||
            !digests_match(record_get_digest(entry), digest_of(contents.data, contents.size)))
            return false;
    return !entry->is_damaged;
}
