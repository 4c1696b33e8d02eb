// Where aclc keeps what it can make again.
#ifndef ACLC_SUPPORT_CACHE_FOLDER_H
#define ACLC_SUPPORT_CACHE_FOLDER_H

#include "support/arena.h"

#include <stdbool.h>

// In bytes, from ACLC_CACHE_MB. Zero turns the cache off.
size_t cache_size_limit(void);
// $XDG_CACHE_HOME/aclc or ~/.cache/aclc, or null if the cache is off or has no home. Any file in it may be removed at
// any time.
const char *cache_folder(struct arena *arena, bool creates);

#endif
