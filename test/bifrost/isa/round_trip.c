// Seeded properties of the table and the packer: what is encoded decodes to the same thing.
// RUN: isa-round-trip
#include "bifrost/isa/encoding/layout.h"
#include "bifrost/isa/print.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : fail(#condition))

static struct arena arena;
static struct bytes context = {.arena = &arena};

static void fail(const char *condition)
{
    fprintf(stderr, "%s\nfails: %s\n", bytes_text(&context), condition);
    exit(EXIT_FAILURE);
}

static uint32_t below(uint64_t limit)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((state >> 32) * limit >> 32);
}

// Words near each form's fixed bits. Returns whether any of them was this operation.
static bool test_form(enum bi_opcode opcode, const struct bi_form *form)
{
    bool was_seen = false;
    for (unsigned i = 0; i < 400; i++) {
        uint32_t mask = below(1u << 20);
        uint32_t word = form->bits | (mask & below(1u << 20) & ((2u << i % 20) - 1)), again;
        struct bi_instruction instruction;
        if (!bi_decode_instruction(form->unit, word, &instruction))
            continue;
        was_seen |= instruction.opcode == opcode;
        context.size = 0;
        bytes_printf(&context, "%s 0x%x", bi_operations[instruction.opcode].name, word);
        EXPECT(bi_can_modify(form->unit, &instruction, NULL));
        EXPECT(!bi_encode_instruction(form->unit, &instruction, &again) || again == word);
    }
    return was_seen;
}

static void test_table(void)
{
    unsigned count = 0;
    for (unsigned opcode = 0; opcode < BI_OPCODE_COUNT; opcode++) {
        const struct bi_operation *operation = &bi_operations[opcode];
        bool was_seen[BI_UNIT_COUNT] = {false};
        for (unsigned i = 0; i < operation->form_count; i++)
            was_seen[operation->forms[i].unit] |= test_form(opcode, &operation->forms[i]);
        count += was_seen[BI_FMA] + was_seen[BI_ADD];
    }
    EXPECT(count == 304);
}

// Literals often share their upper bits, so that constants are shared, and have any top bits, so that pairs are turned.
static struct bi_source random_source(bool is_first_tuple, unsigned literal_share)
{
    if (below(8) < literal_share)
        return (struct bi_source){.value = below(4) ? below(16) << 28 | below(3) << 4 | below(2) : 0};
    if (!is_first_tuple && !below(3))
        return (struct bi_source){.kind = (uint8_t)(BI_SOURCE_T0 + below(2))};
    if (!below(12))
        return (struct bi_source){.kind = BI_SOURCE_UNIFORM, .value = below(BI_MAX_PUSH_WORDS)};
    return (struct bi_source){.kind = BI_SOURCE_REGISTER, .value = below(BI_REGISTER_COUNT)};
}

static void random_tuple(struct bi_tuple *tuple, bool is_first, bool branches)
{
    unsigned literal_share = below(9);
    do {
        struct bi_instruction *fma = &tuple->instructions[BI_FMA], *add = &tuple->instructions[BI_ADD];
        *fma = (struct bi_instruction){.opcode = below(2) ? BI_OP_FMA_F32 : BI_OP_MOV_I32};
        *add = (struct bi_instruction){.opcode = branches ? BI_OP_JUMP : below(2) ? BI_OP_ISUB_S32 : BI_OP_MOV_I32};
        for (struct bi_instruction *each = fma; each <= add; each++) {
            for (unsigned i = 0; i < bi_operations[each->opcode].source_count; i++)
                each->sources[i] = random_source(is_first, literal_share);
            each->write = below(2) ? BI_WRITE_NONE : (uint8_t)below(4);
            each->destination = each->write ? (uint8_t)below(BI_REGISTER_COUNT) : 0;
        }
        if (branches)
            add->sources[0] = (struct bi_source){.kind = BI_SOURCE_TARGET, .value = (below(1 << 20) - (1 << 19)) * 16};
    } while (!bi_place_tuple(tuple, below(3), NULL));
}

static void expect_same_after_packing(const struct bi_clause *clause)
{
    struct bytes code = {.arena = &arena}, text = {.arena = &arena};
    struct bi_clause unpacked;
    context.size = 0;
    bi_print_clause(&context, clause, 0);
    bi_pack_clause(clause, &code);
    EXPECT(code.size == bi_clause_size(clause) && bi_unpack_clause(code.data, code.size, &unpacked, NULL));
    EXPECT(!bi_unpack_clause(code.data, code.size - 1, &(struct bi_clause){0}, NULL));
    bi_print_clause(&text, &unpacked, 0);
    EXPECT(!strcmp(bytes_text(&text), bytes_text(&context)));
}

static void test_clauses(void)
{
    bool was_seen[BI_MAX_TUPLES + 1][BI_MAX_CONSTANTS + 2] = {{false}};
    for (unsigned i = 0; i < 40000; i++) {
        struct bi_clause clause = {.tuple_count = (uint8_t)(1 + below(BI_MAX_TUPLES))};
        for (const struct bi_header_field *field = bi_header_fields; field < bi_header_fields + BI_HEADER_FIELD_COUNT;
             field++)
            ((uint8_t *)&clause.header)[field->offset] = (uint8_t)below(1u << field->bits);
        for (unsigned n = 0; n < clause.tuple_count; n++)
            random_tuple(&clause.tuples[n], n == 0, n + 1 == clause.tuple_count && below(2));
        if (bi_place_clause(&clause, NULL)) {
            expect_same_after_packing(&clause);
            was_seen[clause.tuple_count][clause.constant_count] = true;
        }
    }
    for (unsigned tuples = 1; tuples <= BI_MAX_TUPLES; tuples++)
        for (unsigned pairs = 1; pairs <= bi_layouts[tuples].pair_count; pairs++)
            EXPECT(was_seen[tuples][bi_layouts[tuples].includes_constant + 2 * pairs]);
}

int main(void)
{
    test_table();
    test_clauses();
    arena_free(&arena);
    return EXIT_SUCCESS;
}
