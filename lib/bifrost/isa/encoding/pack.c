// Writes a placed clause as quadwords.
#include "bifrost/isa/encoding/layout.h"

static uint64_t pack_header(const struct bi_header *header)
{
    uint64_t bits = 0;
    for (unsigned i = 0; i < BI_HEADER_FIELD_COUNT; i++)
        bits |= (uint64_t)((const uint8_t *)header)[bi_header_fields[i].offset] << bi_header_fields[i].first_bit;
    return bits;
}

static unsigned find_port_mode(bool reads, const struct bi_tuple *writer, bool one_register, bool is_first)
{
    const struct bi_instruction *fma = &writer->instructions[BI_FMA], *add = &writer->instructions[BI_ADD];
    if (!reads && !fma->write && !add->write)
        return is_first ? BI_MODE_IDLE_FIRST : BI_MODE_IDLE;
    unsigned mode = one_register && !(is_first && reads && (fma->write || add->write)) ? BI_MODE_IDLE_FIRST : 1;
    for (; mode < BI_MODE_IDLE; mode++)
        if (bi_port_modes[mode].reads == reads && bi_port_modes[mode].writes[BI_FMA] == fma->write &&
            bi_port_modes[mode].writes[BI_ADD] == add->write)
            break;
    return mode;
}

// Bits 34:20 of a register block. Two registers fit in 11 bits because the first is the lower.
static uint64_t pack_first_ports(const struct bi_ports *ports, unsigned control)
{
    unsigned p = ports->registers[0], q = ports->registers[1];
    if (ports->reads[1])
        return p < 32 ? p | q << 5 | control << 11 : (63 - p) | (63 - q) << 5 | control << 11;
    return (ports->reads[0] ? p : 2 << 5) | control << 7;
}

static uint64_t pack_register_block(const struct bi_ports *ports, const struct bi_tuple *writer, bool is_first)
{
    // Port 2 takes the first of these uses and port 3 the last, so an idle port repeats the other's register.
    unsigned uses[3] = {0}, count = 0;
    if (ports->reads[2])
        uses[count++] = ports->registers[2];
    for (unsigned unit = 0; unit < BI_UNIT_COUNT; unit++)
        if (writer->instructions[unit].write)
            uses[count++] = writer->instructions[unit].destination;
    unsigned port_2 = uses[0], port_3 = uses[count ? count - 1 : 0];

    unsigned mode = find_port_mode(ports->reads[2], writer, port_2 == port_3, is_first);
    unsigned control = is_first ? (mode & 7) | (mode & 16) >> 1 : mode & 15;
    return ports->fau_index | port_3 << 8 | port_2 << 14 | pack_first_ports(ports, control) << 20;
}

static void pack_tuple(const struct bi_clause *clause, unsigned index, uint64_t parts[3])
{
    const struct bi_tuple *tuple = &clause->tuples[index];
    const struct bi_tuple *writer = &clause->tuples[index ? index - 1 : clause->tuple_count - 1u];
    uint32_t fma = 0, add = 0;
    bi_encode_instruction(BI_FMA, &tuple->instructions[BI_FMA], &fma);
    bi_encode_instruction(BI_ADD, &tuple->instructions[BI_ADD], &add);
    parts[0] = pack_register_block(&tuple->ports, writer, index == 0) | (uint64_t)fma << 35;
    parts[1] = fma >> 10 | (uint64_t)add << 13;
    parts[2] = add >> 17;
}

static void put_bits(uint64_t quadword[2], unsigned first_bit, unsigned bits, uint64_t value)
{
    value &= (1ull << bits) - 1;
    quadword[first_bit / 64] |= value << first_bit % 64;
    if (first_bit < 64 && first_bit + bits > 64)
        quadword[1] |= value >> (64 - first_bit);
}

void bi_pack_clause(const struct bi_clause *clause, struct bytes *code)
{
    uint64_t parts[BI_PART_COUNT] = {pack_header(&clause->header), clause->constants[0] >> 4,
                                     clause->lone_constant_mode};
    for (unsigned i = 0; i < clause->tuple_count; i++)
        pack_tuple(clause, i, &parts[BI_PART_TUPLES + 3 * i]);

    const struct bi_layout *layout = &bi_layouts[clause->tuple_count];
    uint64_t quadwords[BI_MAX_CLAUSE_SIZE / BI_QUADWORD_SIZE][2] = {{0}};
    unsigned count = 0;
    for (; count < layout->format_count; count++) {
        const struct bi_format *format = &bi_formats[layout->formats[count]];
        quadwords[count][0] = format->tag;
        for (const struct bi_piece *piece = format->pieces; piece->bits; piece++)
            put_bits(quadwords[count], piece->quadword_bit, piece->bits, parts[piece->part] >> piece->part_bit);
    }
    for (unsigned i = layout->includes_constant; i < clause->constant_count; i += 2, count++) {
        quadwords[count][0] = BI_TAG_PAIR | layout->pair_positions[i / 2];
        put_bits(quadwords[count], 8, 60, clause->constants[i] >> 4);
        put_bits(quadwords[count], 68, 60, clause->constants[i + 1] >> 4);
    }
    quadwords[count - 1][0] |= BI_TAG_LAST;
    bytes_append(code, quadwords, (size_t)count * BI_QUADWORD_SIZE);
}

void bi_pad_program(struct bytes *code, size_t last_clause)
{
    bytes_extend(code, last_clause + BI_MAX_CLAUSE_SIZE - code->size);
}
