#include "interface/signature.h"

const char *const argument_kind_names[] = {
    [ARGUMENT_VALUE] = "value", [ARGUMENT_GLOBAL] = "global", [ARGUMENT_CONSTANT] = "constant",
    [ARGUMENT_LOCAL] = "local", [ARGUMENT_IMAGE] = "image",   [ARGUMENT_SAMPLER] = "sampler",
};
