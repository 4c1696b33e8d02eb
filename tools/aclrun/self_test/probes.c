// Chooses the instructions to probe. A form's fields can be combined in thousands of ways, so one combination is kept
// only if it gives some field a value that none before it did.
#include "probes.h"

#include "bifrost/isa/print.h"
#include "bifrost/isa/table/form.h"
#include "bifrost/sim/sim.h"
#include "support/numbers.h"

#include <assert.h>

enum { MOST_FIELDS = 12 };

struct survey {
    struct arena *arena;
    const struct bi_gpu *gpu;
    enum bi_opcode opcode;
    probe_vector probes;
};

static const char *name_of(struct arena *arena, const struct probe *probe)
{
    const struct bi_instruction *instruction = probed_instruction(probe);
    const struct bi_operation *operation = &bi_operations[instruction->opcode];
    struct bytes name = {.arena = arena};
    bytes_printf(&name, probe->unit == BI_FMA ? "*" : "+");
    bi_print_operation(&name, instruction->opcode, instruction->modifiers);
    unsigned count = operation->message ? 0 : operation->source_count - !!(operation->flags & BI_BRANCHES);
    for (unsigned i = 0; i < count; i++) {
        const struct bi_source *source = &instruction->sources[i];
        bytes_printf(&name, "%s %c", i ? "," : "", source->kind == BI_SOURCE_LITERAL ? '0' : 'a' + i);
        bi_print_source_modifiers(&name, instruction->opcode, source->swizzle, source->abs, source->neg);
    }
    return bytes_text(&name);
}

static void add_probe(struct survey *survey, struct probe probe)
{
    probe.is_trusted = bi_is_trusted(survey->gpu, probe.unit, probed_instruction(&probe));
    probe.kernel.name = name_of(survey->arena, &probe);
    write_probe(survey->arena, &probe);
    vector_push(survey->arena, &survey->probes, probe);
}

// Some operations are trusted only while one of their sources is zero.
static void add_probes(struct survey *survey, struct probe probe)
{
    add_probe(survey, probe);
    if (vector_last(&survey->probes).is_trusted)
        return;
    for (unsigned i = 1; i < bi_operations[survey->opcode].source_count; i++) {
        struct probe simpler = probe;
        struct bi_source *source = &simpler.tuple.instructions[probe.unit].sources[i];
        source->kind = BI_SOURCE_LITERAL;
        source->value = 0;
        if (bi_is_trusted(survey->gpu, probe.unit, probed_instruction(&simpler)))
            add_probe(survey, simpler);
    }
}

// Some forms are told apart by whether the first source's selector is below the second's, so both orders are tried.
static bool try_word(struct survey *survey, enum bi_unit unit, uint32_t word)
{
    const struct bi_operation *operation = &bi_operations[survey->opcode];
    for (unsigned higher = 0; higher < 2; higher++) {
        struct bi_instruction instruction;
        uint32_t selectors = operation->source_count > 1 ? 1u << operation->sources[!higher].first_bit : 0;
        if (!bi_decode_instruction(unit, word | selectors, &instruction) || instruction.opcode != survey->opcode)
            continue;
        struct probe probe = {.unit = unit, .tuple = probe_tuple(unit, instruction)};
        if (!sim_models(&probe.tuple, unit))
            return false;
        add_probes(survey, probe);
        return true;
    }
    return false;
}

static unsigned value_count(const struct bi_field *field)
{
    return field->kind == BI_FIELD_CHOICE ? MIN(field->count, 1u << field->bits) : 1;
}

// Counts like an odometer. Returns false after the last combination.
static bool next_values(const struct bi_form *form, unsigned *values)
{
    for (unsigned i = 0; i < form->field_count; i++) {
        if (++values[i] < value_count(&form->fields[i]))
            return true;
        values[i] = 0;
    }
    return false;
}

static uint64_t choice_of(const struct bi_field *field, unsigned value)
{
    return field->kind == BI_FIELD_CHOICE ? field->choices[value] : 0;
}

// Beside an unproven value, a proven one does not count as tried.
static void survey_form(struct survey *survey, const struct bi_form *form)
{
    assert(form->field_count <= MOST_FIELDS);
    unsigned values[MOST_FIELDS] = {0};
    uint32_t tried[MOST_FIELDS] = {0};
    do {
        uint32_t word = form->bits, tries[MOST_FIELDS];
        uint64_t marks = 0;
        for (unsigned i = 0; i < form->field_count; i++) {
            word |= values[i] << form->fields[i].first_bit;
            marks |= choice_of(&form->fields[i], values[i]);
        }
        bool is_new = !form->field_count;
        for (unsigned i = 0; i < form->field_count; i++) {
            bool counts = !(marks & BI_CHOICE_UNPROVEN & ~choice_of(&form->fields[i], values[i]));
            tries[i] = (uint32_t)counts << values[i];
            is_new |= (tries[i] & ~tried[i]) != 0;
        }
        if (is_new && !(marks & BI_CHOICE_RESERVED) && try_word(survey, form->unit, word))
            for (unsigned i = 0; i < form->field_count; i++)
                tried[i] |= tries[i];
    } while (next_values(form, values));
}

static bool is_part_of_another(enum bi_opcode opcode, enum bi_unit unit)
{
    return opcode == BI_OP_NOP || opcode == BI_OP_ATOM_CX || opcode == BI_OP_ATOM_POST_I32 ||
           opcode == BI_OP_DTSEL_IMM || (opcode == BI_OP_SEG_ADD && unit == BI_ADD);
}

probe_vector make_probes(struct arena *arena, const struct bi_gpu *gpu, enum bi_opcode opcode)
{
    const struct bi_operation *operation = &bi_operations[opcode];
    struct survey survey = {arena, gpu, opcode, {0}};
    for (const struct bi_form *form = operation->forms; form < operation->forms + operation->form_count; form++)
        if (bi_gpu_has(gpu, opcode) && form->evidence != BI_UNKNOWN && !is_part_of_another(opcode, form->unit))
            survey_form(&survey, form);
    return survey.probes;
}
