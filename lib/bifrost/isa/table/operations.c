// Turns operations.def into data.
#include "bifrost/isa/table/notation.h"

const struct bi_operation bi_operations[BI_OPCODE_COUNT] = {
#define OPERATION(id, text, sources, properties, ...)                                                                  \
    {.name = text,                                                                                                     \
     sources,                                                                                                          \
     .forms = LIST(struct bi_form, __VA_ARGS__),                                                                       \
     .form_count = LENGTH(struct bi_form, __VA_ARGS__),                                                                \
     properties},
#include "bifrost/isa/table/operations.def"
};

bool bi_runs_on(enum bi_opcode opcode, enum bi_unit unit)
{
    const struct bi_operation *operation = &bi_operations[opcode];
    for (unsigned i = 0; i < operation->form_count; i++)
        if (operation->forms[i].unit == unit)
            return true;
    return false;
}
