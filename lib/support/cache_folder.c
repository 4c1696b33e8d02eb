#include "support/cache_folder.h"

#include "support/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { DEFAULT_MEGABYTES = 256 };

size_t cache_size_limit(void)
{
    const char *setting = getenv("ACLC_CACHE_MB");
    unsigned long megabytes = setting && *setting ? strtoul(setting, NULL, 10) : DEFAULT_MEGABYTES;
    return MIN(megabytes, SIZE_MAX >> 22) << 20;
}

const char *cache_folder(struct arena *arena, bool creates)
{
    const char *base = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
    char *path = base && *base == '/'   ? arena_printf(arena, "%s/aclc", base)
                 : home && *home == '/' ? arena_printf(arena, "%s/.cache/aclc", home)
                                        : NULL;
    if (!path || !cache_size_limit())
        return NULL;
    for (char *end = path; creates && *end;) {
        end = strchrnul(end + 1, '/');
        char separator = *end;
        *end = 0;
        mkdir(path, 0700);
        *end = separator;
    }
    return path;
}
