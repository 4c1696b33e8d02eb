// Calls between a kernel's functions. docs/bifrost-codegen.md describes the convention.
//
// Each function is compiled alone, callees first, so a caller knows which registers a call changes and keeps its values
// in the others. Until the registers are assigned a call is one instruction, and so is a return.
#ifndef ACLC_BIFROST_CODEGEN_CALLS_H
#define ACLC_BIFROST_CODEGEN_CALLS_H

#include "bifrost/bir/bir.h"

// Arguments arrive as a kernel's ids do, as preloads. The last says which call to return to.
enum { CALL_ARGUMENT_WORDS = BIR_PRELOAD_COUNT - 1, CALL_SITE_PRELOAD = BIR_PRELOAD_COUNT - 1 };

// A pass, after the branches are final: turns calls and returns into moves and jumps.
void bir_expand_calls(struct bir_function *function);
// Hands on to `next`, which is about to be compiled, what the kernel's functions share with `finished`.
void bir_follow_function(struct bir_function *next, const struct bir_function *finished);
// Records in `function` the registers that `finished`, its compiled copy, and its callees change.
void bir_record_clobbers(struct bir_function *function, const struct bir_function *finished);
// Joins compiled functions, the kernel last, into one that is ready to pack.
struct bir_function *bir_link_functions(struct bir_function **functions, uint32_t count);

#endif
