// The float overloads of the functions that are written once for both widths.
#include "builtins/math/both_widths.h"
