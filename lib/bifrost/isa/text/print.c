// The disassembler.
#include "bifrost/isa/print.h"
#include "bifrost/isa/program.h"

const struct bi_modifier_name bi_modifier_names[] = {
#define GROUP(group, first_bit, bits)
#define MODIFIER(group, id, text) {BI_##group##_MASK, BI_##id, text},
#include "bifrost/isa/table/modifiers.def"
    {0},
};

#define SWIZZLE_NAME(id, text) [BI_##id] = (text),
const char *const bi_swizzle_names[BI_SWIZZLE_COUNT] = {BI_SWIZZLES(SWIZZLE_NAME)};

const char *const bi_message_names[BI_MESSAGE_COUNT] = {
    "none",    "varying", "attribute", "texture", "varying_texture", "load",       "store", "atomic",
    "barrier", "blend",   "tile",      NULL,      "depth_stencil",   "alpha_test", "job",
};

const char *const bi_flow_names[8] = {
    [BI_FLOW_END] = "end", [BI_FLOW_RECONVERGE] = "reconverge", [BI_FLOW_CONTINUE] = "continue"};

void bi_print_operation(struct bytes *text, enum bi_opcode opcode, uint32_t modifiers)
{
    bytes_printf(text, "%s", bi_operations[opcode].name);
    for (const struct bi_modifier_name *name = bi_modifier_names; modifiers && name->text; name++) {
        if ((modifiers & name->group) == name->modifier) {
            bytes_printf(text, ".%s", name->text);
            modifiers &= ~name->group;
        }
    }
}

void bi_print_source_modifiers(struct bytes *text, enum bi_opcode opcode, enum bi_swizzle swizzle, bool abs, bool neg)
{
    if (swizzle)
        bytes_printf(text, ".%s", bi_swizzle_names[swizzle]);
    if (abs)
        bytes_printf(text, ".abs");
    if (neg)
        bytes_printf(text, bi_operations[opcode].flags & BI_BITWISE ? ".not" : ".neg");
}

static void print_special(struct bytes *text, uint32_t word)
{
    switch (word) {
    case BI_LANE_ID: bytes_printf(text, "lane_id"); break;
    case BI_WARP_ID: bytes_printf(text, "warp_id"); break;
    case BI_CORE_ID: bytes_printf(text, "core_id"); break;
    default: bytes_printf(text, "fau%u.w%u", word / 2, word % 2);
    }
}

static void print_source(struct bytes *text, const struct bi_source *source, uint32_t offset)
{
    switch (source->kind) {
    case BI_SOURCE_LITERAL: bytes_printf(text, source->value < 10 ? "%u" : "0x%x", source->value); break;
    case BI_SOURCE_REGISTER: bytes_printf(text, "r%u", source->value); break;
    case BI_SOURCE_UNIFORM: bytes_printf(text, "u%u.w%u", source->value / 2, source->value % 2); break;
    case BI_SOURCE_SPECIAL: print_special(text, source->value); break;
    case BI_SOURCE_TARGET: bytes_printf(text, "clause_%u", (offset + source->value) / BI_QUADWORD_SIZE); break;
    case BI_SOURCE_T: bytes_printf(text, "t"); break;
    case BI_SOURCE_T0: bytes_printf(text, "t0"); break;
    case BI_SOURCE_T1: bytes_printf(text, "t1"); break;
    case BI_SOURCE_IGNORED: bytes_printf(text, "_"); break;
    default: bytes_printf(text, "invalid");
    }
}

static void print_instruction(struct bytes *text, const struct bi_clause *clause, const struct bi_tuple *tuple,
                              enum bi_unit unit, uint32_t offset)
{
    static const char *const halves[] = {"", "", ".h0", ".h1"};
    const struct bi_instruction *instruction = &tuple->instructions[unit];
    const struct bi_operation *operation = &bi_operations[instruction->opcode];
    bytes_printf(text, "    %c", unit == BI_FMA ? '*' : '+');
    bi_print_operation(text, instruction->opcode, instruction->modifiers);

    const char *separator = " ";
    if (instruction->write || bi_has_result(instruction->opcode)) {
        if (instruction->write)
            bytes_printf(text, " r%u%s:t%u", instruction->destination, halves[instruction->write], unit);
        else
            bytes_printf(text, " t%u", unit);
        separator = ", ";
    }
    for (unsigned i = 0; i < operation->source_count; i++, separator = ", ") {
        const struct bi_source *source = &instruction->sources[i];
        bytes_printf(text, "%s", separator);
        print_source(text, source, offset);
        bi_print_source_modifiers(text, instruction->opcode, source->swizzle, source->abs, source->neg);
    }
    for (unsigned i = 0; i < operation->immediate_count; i++, separator = ", ")
        bytes_printf(text, "%s#%u", separator, instruction->immediates[i]);
    if (operation->staging_reads || operation->staging_writes)
        bytes_printf(text, "%s@r%u", separator, clause->header.staging_register);
    bytes_printf(text, "\n");
}

static void print_choice(struct bytes *text, const char *key, unsigned value, const char *const *names, unsigned count)
{
    if (value < count && names[value])
        bytes_printf(text, " %s=%s", key, names[value]);
    else
        bytes_printf(text, " %s=%u", key, value);
}

static void print_if_set(struct bytes *text, const char *key, unsigned value)
{
    if (value)
        bytes_printf(text, value == 1 ? " %s" : " %s=%u", key, value);
}

static void print_header(struct bytes *text, const struct bi_header *header)
{
    print_choice(text, "flow", header->flow, bi_flow_names, 8);
    print_if_set(text, "prefetch", header->prefetch);
    if (header->message)
        print_choice(text, "message", header->message, bi_message_names, BI_MESSAGE_COUNT);
    if (header->slot)
        bytes_printf(text, " slot=%u", header->slot);
    if (header->next_message)
        print_choice(text, "next", header->next_message, bi_message_names, BI_MESSAGE_COUNT);
    const char *separator = " wait=";
    for (unsigned slot = 0; slot < 8; slot++) {
        if (header->wait_mask >> slot & 1) {
            bytes_printf(text, "%s%u", separator, slot);
            separator = ",";
        }
    }
    print_if_set(text, "staging_barrier", header->staging_barrier);
    print_if_set(text, "flush", header->flush);
    print_if_set(text, "suppress_infinity", header->suppress_infinity);
    print_if_set(text, "suppress_nan", header->suppress_nan);
    print_if_set(text, "float_exceptions", header->float_exceptions);
    print_if_set(text, "terminate_discarded", header->terminate_discarded);
}

void bi_print_clause(struct bytes *text, const struct bi_clause *clause, uint32_t offset)
{
    bytes_printf(text, "clause_%u:", offset / BI_QUADWORD_SIZE);
    print_header(text, &clause->header);
    bytes_printf(text, "\n");
    for (unsigned i = 0; i < clause->tuple_count; i++)
        for (unsigned unit = 0; unit < BI_UNIT_COUNT; unit++)
            print_instruction(text, clause, &clause->tuples[i], unit, offset);
}

bool bi_print_code(struct bytes *text, const char *name, const uint8_t *code, size_t size,
                   struct diagnostics *diagnostics)
{
    struct arena arena = {0};
    struct bi_program program = {&arena, diagnostics, .name = name};
    bool is_whole = bi_decode_program(&program, code, size);
    vector_for_each (item, &program.clauses)
        bi_print_clause(text, &item->clause, item->offset);
    arena_free(&arena);
    return is_whole;
}
