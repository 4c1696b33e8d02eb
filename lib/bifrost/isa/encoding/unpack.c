// Reads a clause from untrusted bytes.
#include "bifrost/isa/encoding/layout.h"

#include <string.h>

struct reader {
    uint64_t quadwords[BI_MAX_CLAUSE_SIZE / BI_QUADWORD_SIZE][2]; // zero past the end, and no tag is zero
    uint64_t parts[BI_PART_COUNT];
    struct bi_clause *clause;
    struct bi_violation *violation;
};

// Clears the bits that it returns, so that only the tag and reserved bits remain.
static uint64_t take_bits(uint64_t quadword[2], unsigned first_bit, unsigned bits)
{
    uint64_t mask = (1ull << bits) - 1, value = quadword[first_bit / 64] >> first_bit % 64;
    quadword[first_bit / 64] &= ~(mask << first_bit % 64);
    if (first_bit < 64 && first_bit + bits > 64) {
        value |= quadword[1] << (64 - first_bit);
        quadword[1] &= ~(mask >> (64 - first_bit));
    }
    return value & mask;
}

static bool has_tags_of(const struct reader *reader, const struct bi_layout *layout)
{
    for (unsigned i = 0; i < layout->format_count; i++) {
        const struct bi_format *format = &bi_formats[layout->formats[i]];
        uint64_t tag = reader->quadwords[i][0] & (i + 1 == layout->format_count ? 0xff ^ BI_TAG_LAST : 0xff);
        for (const struct bi_piece *piece = format->pieces; piece->bits; piece++)
            if (piece->quadword_bit < 8)
                tag &= ~(7u << piece->quadword_bit);
        if (tag != format->tag)
            return false;
    }
    return true;
}

static bool read_constant_pairs(struct reader *reader, const struct bi_layout *layout)
{
    struct bi_clause *clause = reader->clause;
    for (unsigned pair = 0; !(reader->quadwords[layout->format_count + pair - 1][0] & BI_TAG_LAST); pair++) {
        if (pair == layout->pair_count)
            return bi_violate(reader->violation, BI_RULE_CLAUSE_CAPACITY,
                              "a clause has more constants than its tuples leave room for");
        uint64_t *quadword = reader->quadwords[layout->format_count + pair];
        if ((quadword[0] & (0xff ^ BI_TAG_LAST)) != (BI_TAG_PAIR | layout->pair_positions[pair]))
            return bi_violate(reader->violation, BI_RULE_CLAUSE_FORMAT,
                              "a constant quadword is missing, or is for another position");
        clause->constants[clause->constant_count++] = take_bits(quadword, 8, 60) << 4;
        clause->constants[clause->constant_count++] = take_bits(quadword, 68, 60) << 4;
    }
    return true;
}

static bool read_parts(struct reader *reader)
{
    struct bi_clause *clause = reader->clause;
    for (clause->tuple_count = 1; !has_tags_of(reader, &bi_layouts[clause->tuple_count]); clause->tuple_count++)
        if (clause->tuple_count == BI_MAX_TUPLES)
            return bi_violate(reader->violation, BI_RULE_CLAUSE_FORMAT,
                              "the quadwords' tags are not those of any clause");

    const struct bi_layout *layout = &bi_layouts[clause->tuple_count];
    for (unsigned i = 0; i < layout->format_count; i++) {
        uint64_t *quadword = reader->quadwords[i];
        for (const struct bi_piece *piece = bi_formats[layout->formats[i]].pieces; piece->bits; piece++)
            reader->parts[piece->part] |= take_bits(quadword, piece->quadword_bit, piece->bits) << piece->part_bit;
        if (quadword[0] >> 8 || quadword[1])
            return bi_violate(reader->violation, BI_RULE_CLAUSE_FORMAT, "a quadword has reserved bits set");
    }
    clause->constants[0] = reader->parts[BI_PART_CONSTANT] << 4;
    clause->lone_constant_mode = (uint8_t)reader->parts[BI_PART_CONSTANT_MODE];
    clause->constant_count = layout->includes_constant;
    return read_constant_pairs(reader, layout);
}

static bool read_header(struct reader *reader)
{
    uint64_t bits[2] = {reader->parts[BI_PART_HEADER]};
    for (const struct bi_header_field *field = bi_header_fields; field < bi_header_fields + BI_HEADER_FIELD_COUNT;
         field++)
        ((uint8_t *)&reader->clause->header)[field->offset] = (uint8_t)take_bits(bits, field->first_bit, field->bits);
    return !bits[0] || bi_violate(reader->violation, BI_RULE_CLAUSE_FORMAT, "the header has reserved bits set");
}

// Returns the control field.
static unsigned read_first_ports(uint64_t block, struct bi_ports *ports)
{
    unsigned p = block >> 20 & 31, q = block >> 25 & 63, control = block >> 31 & 15;
    if (control) {
        ports->reads[0] = ports->reads[1] = true;
        ports->registers[0] = (uint8_t)(p <= q ? p : 63 - p);
        ports->registers[1] = (uint8_t)(p <= q ? q : 63 - q);
        return control;
    }
    ports->reads[0] = !(q & 2);
    ports->registers[0] = (uint8_t)(p | (q & 1) << 5);
    return q >> 2;
}

static bool read_register_block(struct reader *reader, unsigned index)
{
    struct bi_clause *clause = reader->clause;
    struct bi_ports *ports = &clause->tuples[index].ports;
    uint64_t block = reader->parts[BI_PART_TUPLES + 3 * index];
    ports->fau_index = (uint8_t)block;
    unsigned control = read_first_ports(block, ports);
    uint8_t port_3 = block >> 8 & 63, port_2 = block >> 14 & 63;
    unsigned number = index == 0 ? (control & 7) | (control & 8) << 1 : control | (port_2 == port_3) << 4;

    const struct bi_port_mode *mode = &bi_port_modes[number];
    if (!mode->is_valid || (index && number == BI_MODE_IDLE_FIRST) || (!index && number == 7))
        return bi_violate(reader->violation, number == 7 ? BI_RULE_LAST_TUPLE_WRITES : BI_RULE_PORT_MODE,
                          number == 7 ? "a clause's last tuple writes two registers"
                                      : "a register block has a reserved mode");
    if (number >= BI_MODE_IDLE_FIRST && port_2 != port_3)
        return bi_violate(reader->violation, BI_RULE_PORT_MODE, "an idle port does not repeat the other's register");

    ports->reads[2] = mode->reads;
    ports->registers[2] = port_2;
    struct bi_instruction *writers = clause->tuples[index ? index - 1 : clause->tuple_count - 1u].instructions;
    for (unsigned unit = 0; unit < BI_UNIT_COUNT; unit++) {
        writers[unit].write = mode->writes[unit];
        if (mode->writes[unit])
            writers[unit].destination = unit == BI_FMA && mode->writes[BI_ADD] ? port_2 : port_3;
    }
    return true;
}

static enum bi_source_kind resolve_fau(const struct bi_clause *clause, unsigned index, bool high, uint32_t *value)
{
    int number = bi_constant_named(index);
    if (index == 0)
        return BI_SOURCE_LITERAL;
    if (number < 0) {
        *value = (index & ~BI_FAU_UNIFORM) * 2 + high;
        return index & BI_FAU_UNIFORM ? BI_SOURCE_UNIFORM : BI_SOURCE_SPECIAL;
    }
    if (number >= clause->constant_count)
        return BI_SOURCE_INVALID;
    enum bi_constant_kind kind = bi_constant_kind(clause, (unsigned)number);
    *value = (uint32_t)((clause->constants[number] | (index & 15)) >> (high ? 32 : 0));
    if (kind == BI_CONSTANT_BRANCH && high) {
        *value = (uint32_t)((int32_t)(*value << 4) >> 4);
        return BI_SOURCE_TARGET;
    }
    return kind == BI_CONSTANT_OTHER ? BI_SOURCE_INVALID : BI_SOURCE_LITERAL;
}

static enum bi_source_kind resolve(const struct bi_clause *clause, const struct bi_ports *ports, enum bi_unit unit,
                                   enum bi_selector selector, uint32_t *value)
{
    switch (selector) {
    case BI_ZERO_OR_T: return unit == BI_FMA ? BI_SOURCE_LITERAL : BI_SOURCE_T;
    case BI_FAU_LOW:
    case BI_FAU_HIGH: return resolve_fau(clause, ports->fau_index, selector == BI_FAU_HIGH, value);
    case BI_PREVIOUS_FMA: return BI_SOURCE_T0;
    case BI_PREVIOUS_ADD: return BI_SOURCE_T1;
    default:
        *value = ports->registers[selector];
        return ports->reads[selector] ? BI_SOURCE_REGISTER : BI_SOURCE_INVALID;
    }
}

static void resolve_sources(const struct bi_clause *clause, struct bi_tuple *tuple)
{
    for (unsigned unit = 0; unit < BI_UNIT_COUNT; unit++) {
        struct bi_instruction *instruction = &tuple->instructions[unit];
        for (unsigned i = 0; i < bi_operations[instruction->opcode].source_count; i++) {
            struct bi_source *source = &instruction->sources[i];
            source->kind = resolve(clause, &tuple->ports, unit, source->selector, &source->value);
        }
    }
    const struct bi_operation *fma = &bi_operations[tuple->instructions[BI_FMA].opcode];
    if (fma->flags & BI_STARTS_ATOMIC && fma->source_count == 2 && tuple->instructions[BI_ADD].opcode == BI_OP_ATOM_CX)
        tuple->instructions[BI_ADD].sources[2].kind = BI_SOURCE_IGNORED;
}

static bool read_instructions(struct reader *reader, unsigned index)
{
    const uint64_t *parts = &reader->parts[BI_PART_TUPLES + 3 * index];
    uint32_t fma = (uint32_t)(parts[0] >> 35 | (parts[1] & 0x1fff) << 10);
    uint32_t add = (uint32_t)(parts[1] >> 13 | parts[2] << 17);
    struct bi_instruction *instructions = reader->clause->tuples[index].instructions;
    return (bi_decode_instruction(BI_FMA, fma, &instructions[BI_FMA]) &&
            bi_decode_instruction(BI_ADD, add, &instructions[BI_ADD])) ||
           bi_violate(reader->violation, BI_RULE_CLAUSE_FORMAT, "an instruction has a reserved encoding");
}

bool bi_unpack_clause(const uint8_t *code, size_t size, struct bi_clause *clause, struct bi_violation *violation)
{
    struct reader reader = {.clause = clause, .violation = violation};
    memcpy(reader.quadwords, code, size < BI_MAX_CLAUSE_SIZE ? size - size % BI_QUADWORD_SIZE : BI_MAX_CLAUSE_SIZE);
    *clause = (struct bi_clause){0};
    if (!read_parts(&reader) || !read_header(&reader))
        return false;
    for (unsigned i = 0; i < clause->tuple_count; i++)
        if (!read_instructions(&reader, i))
            return false;
    for (unsigned i = 0; i < clause->tuple_count; i++) {
        if (!read_register_block(&reader, i))
            return false;
        resolve_sources(clause, &clause->tuples[i]);
    }
    return true;
}
