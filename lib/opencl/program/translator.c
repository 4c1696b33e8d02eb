// Finds and runs llvm-spirv.
#include "opencl/program/il.h"

#include "support/files.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

// Our LLVM reads the bitcode of its own release and of earlier ones. Debian 12 has 15.
enum { NEWEST_RELEASE = 22, OLDEST_RELEASE = 15 };
enum { STREAM_COUNT = STDERR_FILENO + 1 };

static char translator[PATH_MAX];

static void find_translator(void)
{
    const char *chosen = secure_getenv("ACLC_LLVM_SPIRV");
    snprintf(translator, sizeof translator, "%s", chosen ? chosen : "");
    for (int release = NEWEST_RELEASE; !chosen && release >= OLDEST_RELEASE && access(translator, X_OK); release--)
        snprintf(translator, sizeof translator, "/usr/bin/llvm-spirv-%d", release);
    if (access(translator, X_OK))
        translator[0] = 0;
}

const char *il_translator(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_translator);
    return *translator ? translator : NULL;
}

// Returns 0, an errno value, or -1 if the translator failed. An application that reaps all children hides that.
static int run(const int streams[STREAM_COUNT])
{
    const char *words[] = {translator, "-r", "--spirv-target-env=CL2.0", "/dev/stdin", "-o", "-", NULL};
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions), status = 0;
    if (error)
        return error;
    for (int i = 0; i < STREAM_COUNT && !error; i++)
        error = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    pid_t child = 0;
    if (!error)
        error = posix_spawn(&child, translator, &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (!error)
        TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return status ? -1 : error;
}

static struct bytes read_back(int stream, struct diagnostics *log)
{
    struct bytes contents = {.arena = log->text.arena};
    read_file(arena_printf(contents.arena, "/dev/fd/%d", stream), INT_MAX, &contents, log);
    return contents;
}

bool il_translate(struct aclc_file *module, struct diagnostics *log)
{
    int streams[STREAM_COUNT], error = 0;
    for (int i = 0; i < STREAM_COUNT; i++)
        if ((streams[i] = memfd_create("llvm-spirv", MFD_CLOEXEC)) < 0)
            error = errno;
    if (!error && pwrite(streams[STDIN_FILENO], module->data, module->size, 0) != (ssize_t)module->size)
        error = ENOSPC;
    if (!error)
        error = run(streams);
    struct bytes bitcode = {0}, said = {0};
    if (error <= 0) {
        bitcode = read_back(streams[STDOUT_FILENO], log);
        said = read_back(streams[STDERR_FILENO], log);
    }
    for (int i = 0; i < STREAM_COUNT; i++)
        close(streams[i]);
    if (error > 0)
        return report_error(log, "cannot run %s: %s", translator, strerror(error));
    if (error || !bitcode.size)
        return report_error(log, "%s cannot read the SPIR-V: %.*s", translator, (int)strcspn(bytes_text(&said), "\n"),
                            bytes_text(&said));
    module->data = bitcode.data;
    module->size = bitcode.size;
    return true;
}
