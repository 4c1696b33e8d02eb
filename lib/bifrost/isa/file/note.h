// The note of a .bi file, which describes its other sections.
#ifndef ACLC_BIFROST_ISA_NOTE_H
#define ACLC_BIFROST_ISA_NOTE_H

#include "bifrost/isa/binary.h"

// Raise this when the note changes, and keep reading every earlier version.
enum { BI_FORMAT_VERSION = 1 };

// Neither touches a kernel's `code`, or the data.
void bi_write_note(const struct bi_binary *binary, struct bytes *note);
// Returns null, or what is wrong.
const char *bi_read_note(struct arena *arena, const uint8_t *note, size_t size, struct bi_binary *binary);

#endif
