// Reads headers and instructions by the names in the instruction table, and packs them.
#include "assembler.h"
#include "bifrost/isa/program.h"

#include <ctype.h>
#include <string.h>

static void parse_header_field(struct assembler *assembler, struct draft *draft, const char *key, char *value)
{
    struct bi_header *header = &draft->clause.header;
    if (!strcmp(key, "flow")) {
        header->flow = (uint8_t)parse_name(assembler, value, bi_flow_names, 8);
        draft->has_flow = true;
    } else if (!strcmp(key, "message")) {
        draft->message = (int)parse_name(assembler, value, bi_message_names, BI_MESSAGE_COUNT);
    } else if (!strcmp(key, "next")) {
        header->next_message = (uint8_t)parse_name(assembler, value, bi_message_names, BI_MESSAGE_COUNT);
    } else if (!strcmp(key, "wait")) {
        while (value)
            header->wait_mask |= 1u << parse_number(assembler, strsep(&value, ",")) % 8;
    } else if (!strcmp(key, "slot")) {
        header->slot = (uint8_t)parse_number(assembler, value);
    } else if (!strcmp(key, "flush")) {
        header->flush = (uint8_t)parse_number(assembler, value);
    } else if (!strcmp(key, "prefetch")) {
        header->prefetch = true;
    } else if (!strcmp(key, "staging_barrier")) {
        header->staging_barrier = true;
    } else if (!strcmp(key, "suppress_nan")) {
        header->suppress_nan = true;
    } else {
        fail(assembler, "unknown header field '%s'", key);
    }
}

void parse_header(struct assembler *assembler, const char *label)
{
    vector_push(&assembler->arena, &assembler->drafts,
                (struct draft){.label = label, .line = assembler->location.line, .has_add = true, .message = -1});
    for (char *value, one[] = "1"; (value = next_word(assembler));) {
        const char *key = strsep(&value, "=");
        parse_header_field(assembler, current_draft(assembler), key, value ? value : one);
    }
}

static uint32_t parse_modifier(struct assembler *assembler, const char *text)
{
    for (const struct bi_modifier_name *name = bi_modifier_names; name->text; name++)
        if (!strcmp(name->text, text))
            return name->modifier;
    fail(assembler, "unknown modifier .%s", text);
}

static void parse_mnemonic(struct assembler *assembler, char *text, struct bi_instruction *instruction)
{
    for (; instruction->opcode < (uint16_t)BI_OPCODE_COUNT; instruction->opcode++) {
        const char *name = bi_operations[instruction->opcode].name;
        size_t length = strlen(name);
        if (strncmp(text, name, length) != 0 || (text[length] && text[length] != '.'))
            continue;
        for (char *rest = text[length] ? text + length + 1 : NULL; rest;)
            instruction->modifiers |= parse_modifier(assembler, strsep(&rest, "."));
        return;
    }
    fail(assembler, "unknown operation %s", text);
}

static uint8_t parse_register(struct assembler *assembler, const char *text)
{
    return parse_number(assembler, text + 1) % BI_REGISTER_COUNT;
}

static bool is_numbered(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix)) && isdigit((unsigned char)text[strlen(prefix)]);
}

static struct bi_source parse_value(struct assembler *assembler, const char *text)
{
    static const struct {
        const char *text;
        struct bi_source source;
    } named[] = {
        {"t", {.kind = BI_SOURCE_T}},
        {"t0", {.kind = BI_SOURCE_T0}},
        {"t1", {.kind = BI_SOURCE_T1}},
        {"_", {.kind = BI_SOURCE_IGNORED}},
        {"lane_id", {.kind = BI_SOURCE_SPECIAL, .value = BI_LANE_ID}},
        {"warp_id", {.kind = BI_SOURCE_SPECIAL, .value = BI_WARP_ID}},
        {"core_id", {.kind = BI_SOURCE_SPECIAL, .value = BI_CORE_ID}},
    };
    for (size_t i = 0; i < sizeof named / sizeof *named; i++)
        if (!strcmp(named[i].text, text))
            return named[i].source;
    if (is_numbered(text, "r"))
        return (struct bi_source){.kind = BI_SOURCE_REGISTER, .value = parse_register(assembler, text)};
    if (is_numbered(text, "u"))
        return (struct bi_source){.kind = BI_SOURCE_UNIFORM, .value = 2 * parse_number(assembler, text + 1)};
    if (is_numbered(text, "fau"))
        return (struct bi_source){.kind = BI_SOURCE_SPECIAL, .value = 2 * parse_number(assembler, text + 3)};
    if (!isalpha((unsigned char)text[0]))
        return (struct bi_source){.kind = BI_SOURCE_LITERAL, .value = parse_number(assembler, text)};
    current_draft(assembler)->target = text;
    return (struct bi_source){.kind = BI_SOURCE_TARGET};
}

static struct bi_source parse_source(struct assembler *assembler, char *text)
{
    struct bi_source source = parse_value(assembler, strsep(&text, "."));
    while (text) {
        const char *suffix = strsep(&text, ".");
        if (is_numbered(suffix, "w"))
            source.value += parse_number(assembler, suffix + 1);
        else if (!strcmp(suffix, "abs"))
            source.abs = true;
        else if (!strcmp(suffix, "neg") || !strcmp(suffix, "not"))
            source.neg = true;
        else
            source.swizzle = (uint8_t)parse_name(assembler, suffix, bi_swizzle_names, BI_SWIZZLE_COUNT);
    }
    return source;
}

static void parse_destination(struct assembler *assembler, char *text, struct bi_instruction *instruction)
{
    if (text[0] == 't')
        return;
    instruction->write = strstr(text, ".h0")   ? BI_WRITE_LOW_HALF
                         : strstr(text, ".h1") ? BI_WRITE_HIGH_HALF
                                               : BI_WRITE_WORD;
    instruction->destination = parse_register(assembler, strsep(&text, ":."));
}

void parse_instruction(struct assembler *assembler, char *mnemonic)
{
    struct draft *draft = current_draft(assembler);
    enum bi_unit unit = mnemonic[0] == '*' ? BI_FMA : BI_ADD;
    if ((unit == BI_FMA || draft->has_add) && draft->clause.tuple_count++ == BI_MAX_TUPLES)
        fail(assembler, "H2: a clause has at most 8 tuples");
    draft->has_add = unit == BI_ADD;
    struct bi_instruction *instruction = &draft->clause.tuples[draft->clause.tuple_count - 1].instructions[unit];
    parse_mnemonic(assembler, mnemonic + 1, instruction);

    const struct bi_operation *operation = &bi_operations[instruction->opcode];
    if (bi_has_result(instruction->opcode) || (assembler->rest && strchr(assembler->rest, ':')))
        parse_destination(assembler, need_word(assembler), instruction);
    for (unsigned i = 0; i < operation->source_count; i++)
        instruction->sources[i] = parse_source(assembler, need_word(assembler));
    for (unsigned i = 0; i < operation->immediate_count; i++)
        instruction->immediates[i] = (uint8_t)parse_number(assembler, need_word(assembler) + 1);
    if (operation->staging_reads || operation->staging_writes)
        draft->clause.header.staging_register = parse_register(assembler, need_word(assembler) + 1);
    if (next_word(assembler))
        fail(assembler, "too many operands");
}

static const struct draft *find_target(struct assembler *assembler, const struct draft *draft)
{
    vector_for_each (other, &assembler->drafts)
        if (!strcmp(other->label, draft->target))
            return other;
    fail(assembler, "there is no label %s", draft->target);
}

static void complete_header(struct assembler *assembler, struct draft *draft)
{
    const struct bi_instruction *branch = bi_branch_of(&draft->clause);
    bool falls_through = (!branch || branch->opcode != BI_OP_JUMP) && draft != &vector_last(&assembler->drafts);
    const struct draft *next = falls_through ? draft + 1 : draft->target ? find_target(assembler, draft) : NULL;
    draft->clause.header.flow = next ? BI_FLOW_RECONVERGE : BI_FLOW_END;
    draft->clause.header.prefetch = falls_through;
    draft->clause.header.next_message = next ? next->clause.header.message : BI_MESSAGE_NONE;
}

static void place_clauses(struct assembler *assembler)
{
    uint32_t offset = 0;
    vector_for_each (draft, &assembler->drafts) {
        struct bi_violation violation;
        assembler->location.line = draft->line;
        if (!bi_place_clause(&draft->clause, &violation))
            fail(assembler, "H%u: %s", violation.rule, violation.text);
        if (draft->message >= 0)
            draft->clause.header.message = (uint8_t)draft->message;
        draft->offset = offset;
        offset += bi_clause_size(&draft->clause);
    }
}

void finish_kernel(struct assembler *assembler)
{
    if (!assembler->drafts.count)
        return;
    struct location location = assembler->location;
    struct bytes code = {.arena = &assembler->arena};
    place_clauses(assembler);
    vector_for_each (draft, &assembler->drafts) {
        assembler->location.line = draft->line;
        if (draft->target)
            bi_set_branch_offset(&draft->clause, (int32_t)(find_target(assembler, draft)->offset - draft->offset));
        if (!draft->has_flow)
            complete_header(assembler, draft);
        bi_pack_clause(&draft->clause, &code);
        vector_for_each (bit, &draft->flips)
            code.data[draft->offset + *bit / 8 % bi_clause_size(&draft->clause)] ^= 1u << *bit % 8;
    }
    if (!assembler->is_unpadded)
        bi_pad_program(&code, vector_last(&assembler->drafts).offset);
    current_kernel(assembler)->code = code.data;
    current_kernel(assembler)->code_size = (uint32_t)code.size;
    assembler->drafts.count = 0;
    assembler->location = location;
}
