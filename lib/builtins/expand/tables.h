// The builtins that are built directly as instructions, a table for each section of the specification.
#ifndef ACLC_BUILTINS_EXPAND_TABLES_H
#define ACLC_BUILTINS_EXPAND_TABLES_H

#include "builtins/call.h"

extern const struct builtin atomic_builtins[], ballot_builtins[], common_builtins[], conversion_builtins[],
    dot_product_builtins[], geometric_builtins[], image_builtins[], integer_builtins[], relational_builtins[],
    subgroup_builtins[], synchronisation_builtins[], vector_builtins[], work_group_builtins[], work_item_builtins[];

// Null if no row takes the call.
LLVMValueRef expand_from_table(const struct builtin_call *call);

#endif
