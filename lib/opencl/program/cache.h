// Files under $XDG_CACHE_HOME/aclc, named by their keys. Any number of processes may share them, and nothing that goes
// wrong with them is an error. These may abandon when memory runs out.
#ifndef ACLC_OPENCL_PROGRAM_CACHE_H
#define ACLC_OPENCL_PROGRAM_CACHE_H

#include "opencl/program/record.h"

bool cache_is_on(void);
// The reader is damaged if there is no such entry, or it is not as it was stored.
struct record_reader cache_load(struct arena *arena, struct digest key);
// Returns an empty entry to add fields to.
struct bytes cache_start_entry(struct arena *arena, struct digest key);
void cache_store(struct digest key, struct bytes *entry);

#endif
