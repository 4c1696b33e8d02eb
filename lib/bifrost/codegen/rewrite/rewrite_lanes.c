// Rules for bytes and halves: many operations can pick their lanes themselves, for nothing.
#include "bifrost/codegen/rewrite/lanes.h"
#include "bifrost/codegen/rewrite/rewrite.h"

static bool origin_in(struct bir_operand source, unsigned byte, struct byte_source *origin)
{
    struct byte_list list = swizzle_bytes(source.swizzle);
    *origin = (struct byte_source){bir_unmodified(source), byte < list.count ? list.bytes[byte] : 0, true};
    return byte < list.count;
}

// Whether a byte of the instruction's result is simply a byte of one of its sources.
static bool find_origin(const struct bir_instr *instr, unsigned byte, struct byte_source *origin)
{
    const struct bir_operand *s = instr->sources;
    bool by_bytes =
        bir_is_plain_shift(instr, instr->opcode) && s[2].kind == BIR_LITERAL && s[2].index % 8 == 0 && s[2].index < 32;
    switch (instr->opcode) {
    case BI_OP_SWZ_V2I16:
    case BI_OP_SWZ_V4I8:
    case BI_OP_U8_TO_U32:
    case BI_OP_S8_TO_S32:
    case BI_OP_U16_TO_U32:
    case BI_OP_S16_TO_S32: return origin_in(s[0], byte, origin);
    case BI_OP_MKVEC_V2I16: return origin_in(s[byte / 2], byte % 2, origin);
    case BI_OP_MKVEC_V4I8: return origin_in(s[byte], 0, origin);
    case BI_OP_RSHIFT_OR_I32:
    case BI_OP_ARSHIFT_I32: return by_bytes && origin_in(s[0], byte + s[2].index / 8, origin);
    case BI_OP_LSHIFT_OR_I32: return by_bytes && origin_in(s[0], byte - s[2].index / 8, origin);
    case BI_OP_RSHIFT_OR_V2I16:
    case BI_OP_ARSHIFT_V2I16: return by_bytes && s[2].index == 8 && !byte && origin_in(s[0], 1, origin);
    case BI_OP_LSHIFT_AND_I32:
        return bir_is_plain_logic(instr, instr->opcode) && s[1].kind == BIR_LITERAL &&
               (s[1].index >> 8 * byte & 0xff) == 0xff && origin_in(s[0], byte, origin);
    default: return false;
    }
}

// Restates `source` in terms of what its definition reads.
static bool look_through(const struct rewriter *r, struct bir_operand *source, struct byte_list list)
{
    const struct bir_instr *definition = rewrite_definition(r, *source);
    struct byte_source first, origin;
    if (!definition || !find_origin(definition, list.bytes[0], &first))
        return false;
    for (unsigned i = 0; i < list.count; i++) {
        if (!find_origin(definition, list.bytes[i], &origin) || !bir_same_word(origin.word, first.word))
            return false;
        list.bytes[i] = origin.byte;
    }
    source->kind = first.word.kind;
    source->index = first.word.index;
    source->swizzle = swizzle_like(source->swizzle, list.bytes);
    return source->swizzle != BI_SWIZZLE_COUNT;
}

static bool fold_lanes(struct rewriter *r, struct bir_instr *instr)
{
    for (unsigned i = 0; i < bir_port_source_count(instr); i++) {
        struct bir_operand source = instr->sources[i];
        if (!rewrite_definition(r, source) || !look_through(r, &source, swizzle_bytes(source.swizzle)))
            continue;
        bool undoes_swizzle = !source.swizzle && (instr->opcode == BI_OP_SWZ_V2I16 || instr->opcode == BI_OP_SWZ_V4I8);
        if (undoes_swizzle ? rewrite_to_copy(r, instr, source) : rewrite_source(r, instr, i, source))
            return true;
    }
    return false;
}

// A narrow store ignores the rest of its register.
static bool store_low_bytes(struct rewriter *r, struct bir_instr *instr)
{
    enum bi_swizzle low = instr->opcode == BI_OP_STORE_I8 ? BI_B0 : BI_H0;
    struct bir_operand data = bir_swizzled(instr->sources[2], low);
    return look_through(r, &data, swizzle_bytes(low)) && data.swizzle == low &&
           rewrite_source(r, instr, 2, bir_unmodified(data));
}

// Extensions run on either unit and choose their lane, which masks and shifts cannot.
static bool mask_to_extension(struct rewriter *r, struct bir_instr *instr)
{
    struct bir_operand a = instr->sources[0], mask = instr->sources[1];
    if (!bir_is_plain_logic(instr, instr->opcode))
        return false;
    if (bir_is_literal(mask, 0xff))
        return rewrite_to(r, instr, BI_OP_U8_TO_U32, 0, BIR_SOURCES(bir_swizzled(a, BI_B0)));
    return bir_is_literal(mask, 0xffff) &&
           rewrite_to(r, instr, BI_OP_U16_TO_U32, 0, BIR_SOURCES(bir_swizzled(a, BI_H0)));
}

static bool shift_to_extension(struct rewriter *r, struct bir_instr *instr)
{
    struct bir_operand a = instr->sources[0], count = instr->sources[2];
    bool is_signed = instr->opcode == BI_OP_ARSHIFT_I32;
    if (!bir_is_plain_shift(instr, instr->opcode))
        return false;
    if (bir_is_literal(count, 24))
        return rewrite_to(r, instr, is_signed ? BI_OP_S8_TO_S32 : BI_OP_U8_TO_U32, 0,
                          BIR_SOURCES(bir_swizzled(a, BI_B3)));
    return bir_is_literal(count, 16) && rewrite_to(r, instr, is_signed ? BI_OP_S16_TO_S32 : BI_OP_U16_TO_U32, 0,
                                                   BIR_SOURCES(bir_swizzled(a, BI_H1)));
}

// A byte that indexes a table is moved into place and masked in one step.
static bool scale_byte(struct rewriter *r, struct bir_instr *instr)
{
    const struct bir_instr *byte = rewrite_defined_by(r, instr->sources[0], BI_OP_U8_TO_U32);
    struct bir_operand count = instr->sources[2];
    if (!byte || !bir_is_plain_shift(instr, instr->opcode) || count.kind != BIR_LITERAL || count.index >= 8 ||
        byte->sources[0].swizzle == BI_B0 || !rewrite_can_absorb(r, instr->sources[0]))
        return false;
    uint32_t position = 8u * (byte->sources[0].swizzle - BI_B0);
    return rewrite_to(r, instr, BI_OP_RSHIFT_AND_I32, 0,
                      BIR_SOURCES(bir_unmodified(byte->sources[0]), bir_literal(0xffu << count.index),
                                  bir_literal(position - count.index)));
}

static bool drop_extension(struct rewriter *r, struct bir_instr *instr)
{
    struct bir_operand a = instr->sources[0];
    bool is_signed = instr->opcode == BI_OP_S8_TO_S32 || instr->opcode == BI_OP_S16_TO_S32;
    uint32_t above = UINT32_MAX << ((a.swizzle == BI_B0 ? 8 : 16) - is_signed);
    return (a.swizzle == BI_B0 || a.swizzle == BI_H0) && !(above & ~rewrite_known_zeros(r, bir_unmodified(a))) &&
           rewrite_to_copy(r, instr, bir_unmodified(a));
}

static bool convert_lane(struct rewriter *r, struct bir_instr *instr)
{
    const struct bir_instr *extension = rewrite_definition(r, instr->sources[0]);
    bool is_signed = instr->opcode == BI_OP_S32_TO_F32;
    switch (extension ? extension->opcode : BI_OP_NOP) {
    case BI_OP_U8_TO_U32: return rewrite_to(r, instr, BI_OP_U8_TO_F32, 0, extension->sources);
    case BI_OP_U16_TO_U32: return rewrite_to(r, instr, BI_OP_U16_TO_F32, 0, extension->sources);
    case BI_OP_S8_TO_S32: return is_signed && rewrite_to(r, instr, BI_OP_S8_TO_F32, 0, extension->sources);
    case BI_OP_S16_TO_S32: return is_signed && rewrite_to(r, instr, BI_OP_S16_TO_F32, 0, extension->sources);
    default: return false;
    }
}

// Two halves that are converted one by one and then packed can be converted together.
static bool convert_pair(struct rewriter *r, struct bir_instr *instr)
{
    const struct bir_operand *s = instr->sources;
    const struct bir_instr *low = rewrite_definition(r, s[0]),
                           *high = low ? rewrite_defined_by(r, s[1], low->opcode) : NULL;
    if (!high || low->modifiers != high->modifiers)
        return false;
    if (low->opcode == BI_OP_V2F32_TO_V2F16)
        return rewrite_to(r, instr, low->opcode, low->modifiers,
                          BIR_SOURCES(low->sources[s[0].swizzle == BI_H1], high->sources[s[1].swizzle == BI_H1]));
    bool is_signed = low->opcode == BI_OP_S8_TO_S32;
    if ((!is_signed && low->opcode != BI_OP_U8_TO_U32) || s[0].swizzle != BI_H0 || s[1].swizzle != BI_H0 ||
        !bir_same_word(low->sources[0], high->sources[0]))
        return false;
    uint8_t bytes[] = {low->sources[0].swizzle - BI_B0, high->sources[0].swizzle - BI_B0};
    return rewrite_to(r, instr, is_signed ? BI_OP_V2S8_TO_V2S16 : BI_OP_V2U8_TO_V2U16, 0,
                      BIR_SOURCES(bir_swizzled(low->sources[0], swizzle_like(BI_B00, bytes))));
}

static bool pack_own_halves(struct rewriter *r, struct bir_instr *instr)
{
    const struct bir_operand *s = instr->sources;
    return bir_same_word(s[0], s[1]) && s[0].swizzle == BI_H0 && s[1].swizzle == BI_H1 &&
           rewrite_to_copy(r, instr, bir_unmodified(s[0]));
}

const struct rewrite_rule rewrite_lane_rules[] = {
    {convert_pair, {BI_OP_MKVEC_V2I16}},
    {fold_lanes, {0}},
    {pack_own_halves, {BI_OP_MKVEC_V2I16}},
    {store_low_bytes, {BI_OP_STORE_I8, BI_OP_STORE_I16}},
    {mask_to_extension, {BI_OP_LSHIFT_AND_I32}},
    {shift_to_extension, {BI_OP_RSHIFT_OR_I32, BI_OP_ARSHIFT_I32}},
    {scale_byte, {BI_OP_LSHIFT_OR_I32}},
    {drop_extension, {BI_OP_U8_TO_U32, BI_OP_S8_TO_S32, BI_OP_U16_TO_U32, BI_OP_S16_TO_S32}},
    {convert_lane, {BI_OP_S32_TO_F32, BI_OP_U32_TO_F32}},
    {0},
};
