// printf, in the buffer format that clspv's hosts read. The host does the formatting.
#ifndef ACLC_LOWER_PRINTF_H
#define ACLC_LOWER_PRINTF_H

#include "lower/program.h"

// Replaces each call with code that appends a record to PRINTF_BUFFER_NAME, and fills program->printf_formats.
// Functions must be inlined and variables promoted, so that every string can be traced to literals.
bool lower_printf(struct program *program);

#endif
