// How many staging registers a message uses, where the table cannot say.
#include "bifrost/isa/clause.h"
#include "bifrost/isa/texture_operation.h"

static unsigned registers_for_format(uint32_t modifiers)
{
    unsigned components = ((modifiers & BI_VECTOR_MASK) >> BI_VECTOR_SHIFT) + 1;
    switch (modifiers & BI_MODE_MASK) {
    case BI_AS_F16:
    case BI_AS_S16:
    case BI_AS_U16: return (components + 1) / 2;
    default: return components;
    }
}

static struct bi_staging atomic_staging(enum bi_opcode partner)
{
    switch (partner) {
    case BI_OP_ATOM_C_RETURN_I32: return (struct bi_staging){1, 2};
    case BI_OP_ATOM_C_RETURN_I64: return (struct bi_staging){2, 4};
    case BI_OP_ATOM_C1_RETURN_I32: return (struct bi_staging){0, 2};
    case BI_OP_ATOM_C1_RETURN_I64: return (struct bi_staging){0, 4};
    case BI_OP_ATOM_C_I32: return (struct bi_staging){1, 0};
    case BI_OP_ATOM_C_I64: return (struct bi_staging){2, 0};
    default: return (struct bi_staging){0, 0};
    }
}

struct bi_staging bi_staging_of(const struct bi_tuple *tuple)
{
    const struct bi_instruction *message = &tuple->instructions[BI_ADD];
    if (message->opcode == BI_OP_ATOM_CX)
        return atomic_staging(tuple->instructions[BI_FMA].opcode);
    if (message->opcode == BI_OP_TEXC) {
        struct bi_texture_operation texture = bi_decode_texture_operation(message->sources[2].value);
        return (struct bi_staging){(texture.dimensions == 3) + texture.fetches + texture.is_array,
                                   texture.texel_type == BI_TEXEL_F16 ? 2 : 4};
    }
    const struct bi_operation *operation = &bi_operations[message->opcode];
    struct bi_staging staging = {operation->staging_reads, operation->staging_writes};
    if (staging.reads == BI_STAGING_VARIES)
        staging.reads = registers_for_format(message->modifiers);
    if (staging.writes == BI_STAGING_VARIES)
        staging.writes = registers_for_format(message->modifiers);
    if ((message->modifiers & BI_DETAIL_MASK) == BI_TO_D0)
        staging.writes = 2;
    return staging;
}
