#include "interface/signature.h"

const char *const argument_kind_names[] = {
    [ARGUMENT_VALUE] = "value", [ARGUMENT_GLOBAL] = "global", [ARGUMENT_CONSTANT] = "constant",
    [ARGUMENT_LOCAL] = "local", [ARGUMENT_IMAGE] = "image",   [ARGUMENT_SAMPLER] = "sampler",
};

const char *describe_parameter(struct arena *arena, const struct signature *signature, uint32_t position)
{
    const struct argument *parameter = &signature->arguments[position];
    if (!parameter->name)
        return arena_printf(arena, "parameter %u of %s", position + 1, signature->name);
    if (!parameter->type_name)
        return arena_printf(arena, "parameter %u (%s) of %s", position + 1, parameter->name, signature->name);
    return arena_printf(arena, "parameter %u (%s %s) of %s", position + 1, parameter->type_name, parameter->name,
                        signature->name);
}
