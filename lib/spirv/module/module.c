// Encodes instructions into sections, and sections into a file. Nothing here knows what an instruction means.
#include "spirv/module/module.h"

#include <string.h>

uint32_t new_id(struct module *module)
{
    return ++module->last_id;
}

static void append(struct module *module, enum section section, const uint32_t *words, size_t count)
{
    word_vector *vector = &module->sections[section];
    vector_reserve(module->arena, vector, vector->count + count);
    for (size_t i = 0; i < count; i++)
        vector->items[vector->count++] = words[i];
}

void extend_instruction(struct module *module, enum section section, uint32_t start, const uint32_t *words,
                        size_t count)
{
    append(module, section, words, count);
    uint32_t *first = &module->sections[section].items[start], length = module->sections[section].count - start;
    module->has_overlong_instruction |= length > UINT16_MAX;
    *first = (*first & SpvOpCodeMask) | length << SpvWordCountShift;
}

void add_instruction(struct module *module, enum section section, SpvOp opcode, const uint32_t *words, size_t count)
{
    uint32_t start = module->sections[section].count;
    append(module, section, WORDS(opcode));
    extend_instruction(module, section, start, words, count);
}

static void extend_with_text(struct module *module, enum section section, uint32_t start, const char *text)
{
    size_t length = strlen(text);
    for (size_t done = 0; done <= length; done += 4) {
        uint32_t word = 0;
        for (size_t i = 0; i < 4 && done + i < length; i++)
            word |= (uint32_t)(uint8_t)text[done + i] << 8 * i;
        extend_instruction(module, section, start, &word, 1);
    }
}

void add_with_text(struct module *module, enum section section, SpvOp opcode, const uint32_t *words, size_t count,
                   const char *text)
{
    uint32_t start = module->sections[section].count;
    add_instruction(module, section, opcode, words, count);
    extend_with_text(module, section, start, text);
}

uint32_t add_value(struct module *module, enum section section, SpvOp opcode, uint32_t type, const uint32_t *words,
                   size_t count)
{
    uint32_t start = module->sections[section].count, id = new_id(module);
    append(module, section, WORDS(opcode, type, id));
    extend_instruction(module, section, start, words, count);
    return id;
}

uint32_t add_string(struct module *module, const char *text)
{
    uint32_t id = new_id(module);
    add_with_text(module, SECTION_STRINGS, SpvOpString, &id, 1, text);
    return id;
}

uint32_t add_import(struct module *module, const char *name)
{
    uint32_t id = new_id(module);
    add_with_text(module, SECTION_IMPORTS, SpvOpExtInstImport, &id, 1, name);
    return id;
}

void add_name(struct module *module, uint32_t id, const char *name)
{
    if (name && *name)
        add_with_text(module, SECTION_NAMES, SpvOpName, &id, 1, name);
}

void move_section(struct module *module, enum section from, enum section to)
{
    append(module, to, module->sections[from].items, module->sections[from].count);
    module->sections[from].count = 0;
}

void write_module(const struct module *module, uint32_t version, struct bytes *out)
{
    enum { UNREGISTERED_GENERATOR = 0, SCHEMA = 0 };
    uint32_t header[] = {SpvMagicNumber, version, UNREGISTERED_GENERATOR, module->last_id + 1, SCHEMA};
    bytes_append(out, header, sizeof header);
    for (const word_vector *section = module->sections; section < module->sections + SECTION_COUNT; section++)
        if (section->count)
            bytes_append(out, section->items, section->count * sizeof(uint32_t));
}
