// The self-test probes all that the instruction table lets aclbi emit. For each GPU, this finds the words in the packed
// code of the trusted probes. It then tries every word that each form can spell: each value that a field has in a
// trusted instruction must be among them.
//
// Operations that the simulator does not model are left out, and printed. The compiler must not name them.
// RUN: self-test-coverage > %t
// RUN: FileCheck %s < %t
// RUN: not grep -rwf %t %root/lib/bifrost/codegen %root/lib/bifrost/bir
// CHECK: BI_OP_BLEND
#include "bifrost/isa/program.h"
#include "bifrost/isa/table/form.h"
#include "bifrost/sim/sim.h"
#include "probes.h"
#include "support/numbers.h"

#include <stdio.h>
#include <string.h>

static const char *const identifiers[] = {
#define OPERATION(id, ...) "BI_OP_" #id,
#include "bifrost/isa/table/operations.def"
};

static struct arena arena;
static VECTOR(uint32_t) probed[BI_OPCODE_COUNT][BI_UNIT_COUNT];
static unsigned gap_count;

static void collect_words(const struct bi_kernel *kernel)
{
    struct bi_program program = {&arena, &(struct diagnostics){.text.arena = &arena}, .name = kernel->name};
    gap_count += !bi_decode_program(&program, kernel->code, kernel->code_size);
    vector_for_each (item, &program.clauses)
        for (unsigned i = 0; i < item->clause.tuple_count * BI_UNIT_COUNT; i++) {
            enum bi_unit unit = i % BI_UNIT_COUNT;
            const struct bi_instruction *instruction = &item->clause.tuples[i / BI_UNIT_COUNT].instructions[unit];
            uint32_t word;
            if (bi_encode_instruction(unit, instruction, &word))
                vector_push(&arena, &probed[instruction->opcode][unit], word);
        }
}

static uint32_t mask_of(const struct bi_field *field)
{
    return field->kind == BI_FIELD_CHOICE ? ((1u << field->bits) - 1) << field->first_bit : 0;
}

// Whether some probed word agrees with this one in the bits of `mask`.
static bool is_probed(enum bi_opcode opcode, enum bi_unit unit, uint32_t word, uint32_t mask)
{
    vector_for_each (other, &probed[opcode][unit])
        if (!((*other ^ word) & mask))
            return true;
    return false;
}

// Decoding leaves every source zero, which is the case that is most trusted.
static bool decodes_as(enum bi_opcode opcode, enum bi_unit unit, uint32_t word, struct bi_instruction *instruction)
{
    for (uint32_t selectors = 1; selectors <= 8; selectors *= 8)
        if (bi_decode_instruction(unit, word | (bi_operations[opcode].source_count > 1) * selectors, instruction) &&
            instruction->opcode == opcode)
            return true;
    return false;
}

// Returns whether the form has a trusted instruction that the simulator does not model.
static bool check_form(const struct bi_gpu *gpu, enum bi_opcode opcode, const struct bi_form *form)
{
    uint32_t choices = 0, fixed = UINT32_MAX, values = 0;
    for (const struct bi_field *field = form->fields; field < form->fields + form->field_count; field++) {
        choices |= mask_of(field);
        fixed &= ~(((1u << field->bits) - 1) << field->first_bit);
    }
    for (unsigned i = 0; i < bi_operations[opcode].source_count; i++)
        fixed &= ~(7u << bi_operations[opcode].sources[i].first_bit);
    bool is_unmodelled = false;
    do {
        uint32_t word = form->bits | values;
        bool is_covered = is_probed(opcode, form->unit, word, fixed);
        for (unsigned i = 0; i < form->field_count && is_covered; i++)
            is_covered = is_probed(opcode, form->unit, word, fixed | mask_of(&form->fields[i]));
        struct bi_instruction instruction;
        if (is_covered || !decodes_as(opcode, form->unit, word, &instruction) ||
            !bi_is_trusted(gpu, form->unit, &instruction))
            continue;
        struct bi_tuple tuple = probe_tuple(form->unit, instruction);
        if (sim_models(&tuple, form->unit) && gap_count++ < 20)
            fprintf(stderr, "%s: no probe covers 0x%x, a form of %s\n", gpu->name, word, bi_operations[opcode].name);
        is_unmodelled = true;
    } while ((values = (values - choices) & choices)); // the next subset of those bits
    return is_unmodelled;
}

int main(void)
{
    for (const struct bi_gpu *gpu = bi_gpus; gpu < bi_gpus + BI_GPU_COUNT; gpu++) {
        memset((void *)probed, 0, sizeof probed);
        for (unsigned opcode = 0; opcode < BI_OPCODE_COUNT; opcode++) {
            probe_vector probes = make_probes(&arena, gpu, opcode);
            vector_for_each (probe, &probes)
                if (probe->is_trusted)
                    collect_words(&probe->kernel);
        }
        for (unsigned opcode = 0; opcode < BI_OPCODE_COUNT; opcode++) {
            bool is_unmodelled = false;
            for (unsigned i = 0; i < bi_operations[opcode].form_count; i++)
                is_unmodelled |= check_form(gpu, opcode, &bi_operations[opcode].forms[i]);
            if (is_unmodelled && !probed[opcode][BI_FMA].count && !probed[opcode][BI_ADD].count)
                puts(identifiers[opcode]);
        }
        arena_free(&arena);
    }
    return gap_count != 0;
}
