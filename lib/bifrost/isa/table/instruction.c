// Encodes and decodes single instructions by walking the forms of the table.
#include "bifrost/isa/instruction.h"
#include "bifrost/isa/table/form.h"
#include "support/numbers.h"

#include <stddef.h>

enum { ANY_ORDER = BI_ORDER_BELOW | BI_ORDER_EQUAL | BI_ORDER_ABOVE };

static uint32_t field_bits(const struct bi_field *field)
{
    return (1u << field->bits) - 1;
}

static unsigned order_of(const struct bi_instruction *instruction)
{
    unsigned a = instruction->sources[0].selector, b = instruction->sources[1].selector;
    return a < b ? BI_ORDER_BELOW : a == b ? BI_ORDER_EQUAL : BI_ORDER_ABOVE;
}

static uint64_t key_of(const struct bi_instruction *instruction)
{
    uint64_t key = instruction->modifiers;
    for (unsigned i = 0; i < bi_operations[instruction->opcode].source_count; i++) {
        const struct bi_source *source = &instruction->sources[i];
        key |= BI_KEY_SOURCE(i, source->swizzle | (source->abs ? BI_KEY_ABS : 0) | (source->neg ? BI_KEY_NEG : 0));
    }
    return key;
}

struct encoding {
    uint32_t word;
    enum bi_evidence evidence;
};

// Takes the field's part out of `key`.
static bool encode_choice(const struct bi_field *field, uint64_t *key, struct encoding *encoding)
{
    for (unsigned i = 0; i < field->count; i++) {
        if ((field->choices[i] & ~BI_CHOICE_UNPROVEN) != (*key & field->mask))
            continue;
        encoding->word |= (i & field_bits(field)) << field->first_bit;
        if (field->choices[i] & BI_CHOICE_UNPROVEN)
            encoding->evidence = MAX(encoding->evidence, BI_DOCUMENTED);
        *key &= ~field->mask;
        return true;
    }
    return false;
}

static bool encode_form(const struct bi_form *form, const struct bi_instruction *instruction, uint64_t key,
                        unsigned orders, struct encoding *encoding)
{
    *encoding = (struct encoding){form->bits, form->evidence};
    for (const struct bi_field *field = form->fields; field < form->fields + form->field_count; field++) {
        if (field->kind == BI_FIELD_CHOICE) {
            if (!encode_choice(field, &key, encoding))
                return false;
        } else if (field->kind == BI_FIELD_IMMEDIATE) {
            uint32_t value = instruction->immediates[field->count];
            if (value > field_bits(field))
                return false;
            encoding->word |= value << field->first_bit;
        } else if (!(field->count & orders)) {
            return false;
        }
    }
    return key == 0;
}

static bool encode_selectors(enum bi_unit unit, const struct bi_instruction *instruction, uint32_t *word)
{
    const struct bi_operation *operation = &bi_operations[instruction->opcode];
    for (unsigned i = 0; i < operation->source_count; i++) {
        const struct bi_source *source = &instruction->sources[i];
        if (!(bi_allowed_selectors(instruction->opcode, unit, i) >> source->selector & 1))
            return false;
        if (unit == BI_ADD && source->selector == BI_ZERO_OR_T &&
            !bi_can_swizzle_t(instruction->opcode, source->swizzle))
            return false;
        *word |= (uint32_t)source->selector << operation->sources[i].first_bit;
    }
    return true;
}

static bool encode_as_written(enum bi_unit unit, const struct bi_instruction *instruction, bool with_selectors,
                              struct encoding *encoding)
{
    const struct bi_operation *operation = &bi_operations[instruction->opcode];
    uint64_t key = key_of(instruction);
    unsigned orders = with_selectors ? order_of(instruction) : ANY_ORDER;
    for (const struct bi_form *form = operation->forms; form < operation->forms + operation->form_count; form++)
        if (form->unit == unit && encode_form(form, instruction, key, orders, encoding))
            return !with_selectors || encode_selectors(unit, instruction, &encoding->word);
    return false;
}

static void exchange_sources(struct bi_instruction *instruction, unsigned first)
{
    struct bi_source source = instruction->sources[first];
    instruction->sources[first] = instruction->sources[first + 1];
    instruction->sources[first + 1] = source;
}

static void exchange_modifiers(uint32_t *modifiers, uint32_t group, uint32_t a, uint32_t b)
{
    if ((*modifiers & group) == a || (*modifiers & group) == b)
        *modifiers ^= a ^ b;
}

// Tries the instruction as written, and then its other spellings.
static bool encode(enum bi_unit unit, const struct bi_instruction *instruction, bool with_selectors,
                   struct encoding *encoding)
{
    if (encode_as_written(unit, instruction, with_selectors, encoding))
        return true;
    unsigned flags = bi_operations[instruction->opcode].flags;
    struct bi_instruction other = *instruction;
    if (flags & BI_SELECTS && (other.modifiers & BI_COMPARE_MASK) == BI_NE) {
        exchange_sources(&other, 2);
        other.modifiers ^= BI_NE ^ BI_EQ;
    } else if (flags & BI_COMMUTES && (other.modifiers & BI_MODE_MASK) != BI_LEFT_WINS &&
               (other.modifiers & BI_COMPARE_MASK) != BI_TOTAL) {
        exchange_sources(&other, 0);
        exchange_modifiers(&other.modifiers, BI_COMPARE_MASK, BI_LT, BI_GT);
        exchange_modifiers(&other.modifiers, BI_COMPARE_MASK, BI_LE, BI_GE);
        exchange_modifiers(&other.modifiers, BI_MODE_MASK, BI_LIKE_C, BI_INVERSE_C);
    } else {
        return false;
    }
    return encode_as_written(unit, &other, with_selectors, encoding);
}

bool bi_can_modify(enum bi_unit unit, const struct bi_instruction *instruction, enum bi_evidence *evidence)
{
    struct encoding encoding;
    if (!encode(unit, instruction, false, &encoding))
        return false;
    if (evidence)
        *evidence = encoding.evidence;
    return true;
}

bool bi_encode_instruction(enum bi_unit unit, const struct bi_instruction *instruction, uint32_t *word)
{
    struct encoding encoding;
    if (!encode(unit, instruction, true, &encoding))
        return false;
    *word = encoding.word;
    return true;
}

static bool has_fixed_bits(const struct bi_operation *operation, const struct bi_form *form, uint32_t word)
{
    for (unsigned i = 0; i < operation->source_count; i++)
        word &= ~(7u << operation->sources[i].first_bit);
    for (unsigned i = 0; i < form->field_count; i++)
        word &= ~(field_bits(&form->fields[i]) << form->fields[i].first_bit);
    return word == form->bits;
}

static bool decode_form(enum bi_opcode opcode, const struct bi_form *form, uint32_t word,
                        struct bi_instruction *instruction)
{
    const struct bi_operation *operation = &bi_operations[opcode];
    *instruction = (struct bi_instruction){.opcode = opcode};
    for (unsigned i = 0; i < operation->source_count; i++)
        instruction->sources[i].selector = word >> operation->sources[i].first_bit & 7;

    uint64_t key = 0;
    for (const struct bi_field *field = form->fields; field < form->fields + form->field_count; field++) {
        uint32_t value = word >> field->first_bit & field_bits(field);
        if (field->kind == BI_FIELD_CHOICE)
            key |= value < field->count ? field->choices[value] : BI_CHOICE_RESERVED;
        else if (field->kind == BI_FIELD_IMMEDIATE)
            instruction->immediates[field->count] = (uint8_t)value;
        else if (!(field->count & order_of(instruction)))
            return false;
    }

    instruction->modifiers = (uint32_t)(key & ~BI_CHOICE_UNPROVEN);
    for (unsigned i = 0; i < operation->source_count; i++) {
        uint64_t part = key / BI_KEY_SOURCE(i, 1);
        instruction->sources[i].swizzle = part & BI_KEY_SWIZZLE;
        instruction->sources[i].abs = part & BI_KEY_ABS;
        instruction->sources[i].neg = part & BI_KEY_NEG;
    }
    return !(key & BI_CHOICE_RESERVED);
}

bool bi_decode_instruction(enum bi_unit unit, uint32_t word, struct bi_instruction *instruction)
{
    for (unsigned opcode = 0; opcode < BI_OPCODE_COUNT; opcode++) {
        const struct bi_operation *operation = &bi_operations[opcode];
        for (const struct bi_form *form = operation->forms; form < operation->forms + operation->form_count; form++)
            if ((word & form->bits) == form->bits && form->unit == unit && has_fixed_bits(operation, form, word) &&
                decode_form(opcode, form, word, instruction))
                return true;
    }
    return false;
}

bool bi_can_swizzle_t(enum bi_opcode opcode, enum bi_swizzle swizzle)
{
    uint64_t allowed = bi_operations[opcode].swizzles_of_t;
    return !allowed || allowed >> swizzle & 1;
}

enum bi_message bi_message_of(const struct bi_instruction *instruction)
{
    if ((instruction->modifiers & BI_MODE_MASK) == BI_UBO)
        return BI_MESSAGE_ATTRIBUTE;
    return bi_operations[instruction->opcode].message;
}
