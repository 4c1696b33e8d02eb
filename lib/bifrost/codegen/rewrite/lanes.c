// Moving bytes and halves about.
#include "bifrost/codegen/rewrite/lanes.h"

#include "support/numbers.h"

#include <string.h>

static const char *const swizzle_names[BI_SWIZZLE_COUNT] = {[BI_WHOLE] = "h01",
#define SWIZZLE_NAME(id, text) [BI_##id] = (text),
                                                            BI_SWIZZLES(SWIZZLE_NAME)
#undef SWIZZLE_NAME
};

struct byte_list swizzle_bytes(enum bi_swizzle swizzle)
{
    const char *name = swizzle_names[swizzle];
    unsigned width = name[0] == 'h' ? 2 : 1;
    struct byte_list list = {0};
    for (const char *lane = name + 1; *lane; lane++) {
        for (unsigned i = 0; i < width; i++)
            list.bytes[list.count++] = (uint8_t)((unsigned)(*lane - '0') * width + i);
    }
    return list;
}

enum bi_swizzle swizzle_like(enum bi_swizzle like, const uint8_t *bytes)
{
    unsigned count = swizzle_bytes(like).count;
    for (enum bi_swizzle swizzle = 0; swizzle < BI_SWIZZLE_COUNT; swizzle++) {
        struct byte_list list = swizzle_bytes(swizzle);
        // Two bytes can be one half or two lanes, which are different things.
        bool same_role = list.count == count && (count != 2 || swizzle_names[swizzle][0] == swizzle_names[like][0]);
        if (same_role && !memcmp(list.bytes, bytes, count))
            return swizzle;
    }
    return BI_SWIZZLE_COUNT;
}

// Finds one operand, with one of the swizzles, that gives all the wanted bytes.
static bool find_operand(const struct byte_source *wanted, const enum bi_swizzle *swizzles, size_t swizzle_count,
                         struct bir_operand *operand)
{
    BIR_FOR_EACH_ITEM (swizzle, swizzles, swizzle_count) {
        struct byte_list list = swizzle_bytes(*swizzle);
        const struct bir_operand *word = NULL;
        uint32_t literal = 0;
        bool matches = true, is_literal = true;
        for (unsigned i = 0; i < list.count; i++) {
            if (!wanted[i].matters)
                continue;
            word = word ? word : &wanted[i].word;
            matches &= bir_same_word(*word, wanted[i].word) && wanted[i].byte == list.bytes[i];
            is_literal &= wanted[i].word.kind == BIR_LITERAL;
            literal |= (wanted[i].word.index >> 8 * wanted[i].byte & 0xff) << 8 * list.bytes[i];
        }
        if (is_literal || matches) {
            *operand = bir_swizzled(is_literal ? bir_literal(literal) : *word, *swizzle);
            return true;
        }
    }
    return false;
}

// MKVEC.v4i8 reads only even bytes, and a tuple only three registers.
static struct bir_operand gather_one_by_one(struct bir_builder *builder, const struct byte_source wanted[4])
{
    struct bir_operand bytes[4];
    unsigned values = 0;
    for (unsigned i = 0; i < 4; i++) {
        if (!find_operand(&wanted[i], (const enum bi_swizzle[]){BI_B0, BI_B2}, 2, &bytes[i])) {
            struct bir_operand swapped = bir_op(builder, BI_OP_SWZ_V4I8, 0, bir_swizzled(wanted[i].word, BI_B1032));
            bytes[i] = bir_swizzled(swapped, wanted[i].byte == 1 ? BI_B0 : BI_B2);
        }
        values += bytes[i].kind != BIR_LITERAL;
    }
    if (values == 4) {
        struct bir_operand pair =
            bir_op(builder, BI_OP_MKVEC_V2I16, 0, bir_swizzled(bytes[0], bytes[0].swizzle == BI_B0 ? BI_H0 : BI_H1),
                   bir_swizzled(bytes[1], bytes[1].swizzle == BI_B0 ? BI_H0 : BI_H1));
        bytes[0] = bir_swizzled(pair, BI_B0);
        bytes[1] = bir_swizzled(pair, BI_B2);
    }
    return bir_op(builder, BI_OP_MKVEC_V4I8, 0, bytes[0], bytes[1], bytes[2], bytes[3]);
}

struct bir_operand swizzle_gather(struct bir_builder *builder, const struct byte_source wanted[4])
{
    static const enum bi_swizzle whole[] = {BI_WHOLE}, half[] = {BI_H0, BI_H1}, halves[] = {BI_H11, BI_H00, BI_H10};
    static const enum bi_swizzle bytes[] = {BI_B0000, BI_B1111, BI_B2222, BI_B3333,
                                            BI_B0011, BI_B2233, BI_B1032, BI_B3210};
    struct bir_operand low, high;
    if (find_operand(wanted, whole, COUNT_OF(whole), &low))
        return low;
    if (find_operand(wanted, halves, COUNT_OF(halves), &low))
        return bir_op(builder, BI_OP_SWZ_V2I16, 0, low);
    if (find_operand(wanted, bytes, COUNT_OF(bytes), &low))
        return bir_op(builder, BI_OP_SWZ_V4I8, 0, low);
    if (find_operand(wanted, half, COUNT_OF(half), &low) && find_operand(wanted + 2, half, COUNT_OF(half), &high))
        return bir_op(builder, BI_OP_MKVEC_V2I16, 0, low, high);
    return gather_one_by_one(builder, wanted);
}
