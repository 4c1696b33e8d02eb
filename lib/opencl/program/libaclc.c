// Finds the compiler, which is installed beside this library.
#include "opencl/program/compiler.h"
#include "runtime/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static char compiler_path[PATH_MAX];
static struct digest identity;

// At load time, since the loader's path may be relative to a folder that the application then leaves.
__attribute__((constructor)) static void locate(void)
{
    Dl_info self;
    char own_path[PATH_MAX];
    if (!dladdr(&identity, &self) || !realpath(self.dli_fname, own_path))
        return;
    snprintf(compiler_path, sizeof compiler_path, "%.*slibaclc.so." ACLC_VERSION,
             (int)(strrchr(own_path, '/') + 1 - own_path), own_path);
    struct stat files[2] = {0};
    stat(own_path, &files[0]);
    stat(compiler_path, &files[1]);
    const int64_t facts[] = {files[0].st_size, files[0].st_mtim.tv_sec, files[0].st_mtim.tv_nsec,
                             files[1].st_size, files[1].st_mtim.tv_sec, files[1].st_mtim.tv_nsec};
    identity = digest_of(facts, sizeof facts);
}

struct digest libaclc_identity(void)
{
    return identity;
}

const struct libaclc *libaclc_open(struct diagnostics *log)
{
    static const char *const names[] = {"aclc_compile", "aclc_free_result", "aclc_private_details", NULL};
    struct libaclc *library = arena_new(log->text.arena, struct libaclc);
    return load_library(compiler_path, names, library, log) ? library : NULL;
}
