// Inline functions when inputs are linked. Each input calls its own body, as C99 allows: two may differ by a macro.
// An input that only declares the function gets an ordinary definition if there is one, or else an `extern inline` one,
// or else a plain inline one if there is just one.
#ifndef ACLC_FRONTEND_INLINE_FUNCTIONS_H
#define ACLC_FRONTEND_INLINE_FUNCTIONS_H

#include "frontend/frontend.h"

// Records in the IR, for the two below, what Clang knows of a definition.
void inline_mark_function(LLVMValueRef function, bool is_inline_only);
// Before a module is linked, gives its inline functions names that no other input has.
void inline_separate_functions(struct arena *arena, LLVMModuleRef module, unsigned input);
// Once all are linked, defines the functions that only inline ones can.
void inline_resolve_declarations(struct arena *arena, LLVMModuleRef module);

#endif
