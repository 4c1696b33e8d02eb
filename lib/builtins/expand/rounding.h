// Conversions to floating-point types in a chosen rounding mode. They do not depend on how the device's own
// conversions round.
#ifndef ACLC_BUILTINS_EXPAND_ROUNDING_H
#define ACLC_BUILTINS_EXPAND_ROUNDING_H

#include "builtins/call.h"

enum rounding { ROUND_DEFAULT, ROUND_TO_EVEN, ROUND_TO_ZERO, ROUND_UP, ROUND_DOWN };

// The mode that a name such as vstore_half4_rtz ends with.
enum rounding rounding_of(const struct builtin_call *call);
// Whether the target's own conversion of float to half serves for `rounding`, subnormals included.
bool rounds_halves_natively(const struct builtin_call *call, enum rounding rounding);

// The bits of a narrower float, in the low part of lanes as wide as the original's. The default is to even.
LLVMValueRef narrow_float(const struct builtin_call *call, LLVMValueRef value, unsigned bits, enum rounding rounding);
// To float or double.
LLVMValueRef integer_to_float(const struct builtin_call *call, LLVMValueRef value, bool has_sign, unsigned bits,
                              enum rounding rounding);

#endif
