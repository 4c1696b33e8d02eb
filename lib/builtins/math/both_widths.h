// The functions that are written once, for real.h's `real`. float.cl and double.cl each compile them.
#include "builtins/math/real.h"

#include "builtins/math/exactly_rounded.inc"
#include "builtins/math/gamma.inc"
#include "builtins/math/parts.inc"
#include "builtins/math/remainder.inc"
