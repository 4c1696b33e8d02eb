// The reductions and scans that subgroups and work-groups have in common.
#ifndef ACLC_BUILTINS_EXPAND_COMBINE_H
#define ACLC_BUILTINS_EXPAND_COMBINE_H

#include "builtins/call.h"

// Rows for GROUP_reduce_add, GROUP_scan_inclusive_min and the rest. The variant is an enum scan.
// clang-format off
#define COMBINING_ROWS(name, expand, scan) \
    {name "_add", "T:T", expand, scan}, {name "_min", "T:T", expand, scan}, {name "_max", "T:T", expand, scan}
#define SCAN_ROWS(group, expand) \
    COMBINING_ROWS(group "_reduce", expand, SCAN_REDUCE), \
    COMBINING_ROWS(group "_scan_inclusive", expand, SCAN_INCLUSIVE), \
    COMBINING_ROWS(group "_scan_exclusive", expand, SCAN_EXCLUSIVE)
// clang-format on

// These go by the end of the call's name and the type of its first argument.
enum combiner combiner_of(const struct builtin_call *call);
LLVMValueRef builtin_combine(const struct builtin_call *call, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef identity_of(const struct builtin_call *call);

#endif
