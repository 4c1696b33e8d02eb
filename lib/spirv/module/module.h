// A SPIR-V module under construction: its sections, its ids and the capabilities it has come to need.
#ifndef ACLC_SPIRV_MODULE_H
#define ACLC_SPIRV_MODULE_H

#include "spirv/layout/interface.h"
#include "support/numbers.h"

#include <spirv/unified1/spirv.h>

// In the order of the file.
enum section {
    SECTION_CAPABILITIES,
    SECTION_EXTENSIONS,
    SECTION_IMPORTS,
    SECTION_MEMORY_MODEL,
    SECTION_ENTRY_POINTS,
    SECTION_EXECUTION_MODES,
    SECTION_STRINGS,
    SECTION_NAMES,
    SECTION_DECORATIONS,
    SECTION_GLOBALS,
    SECTION_FUNCTIONS,
    SECTION_REFLECTION,
    // The function being written, which moves to SECTION_FUNCTIONS when it is whole.
    SECTION_VARIABLES,
    SECTION_PROLOGUE,
    SECTION_BODY,
    SECTION_COUNT
};

// An instruction's length is 16 bits, and counts the opcode, the type and the result too.
enum { MOST_OPERANDS = 65535 - 3, LONGEST_STRING = MOST_OPERANDS * 4 - 1 };

// SPV_KHR_fma is newer than Debian's headers.
#define CAPABILITY_FMA ((SpvCapability)6030)
#define OP_FMA ((SpvOp)4427)

typedef VECTOR(uint32_t) word_vector;

// Set `arena` and leave the rest zero.
struct module {
    struct arena *arena;
    word_vector sections[SECTION_COUNT];
    uint32_t last_id;
    uint64_t capabilities; // bit n stands for row n of the table in capabilities.c
    unsigned float_widths; // of the types that it declares
    bool has_overlong_instruction;
    struct cache *cache;
};

// Stands for two arguments: an array of words and its length.
#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

uint32_t new_id(struct module *module);
void add_instruction(struct module *module, enum section section, SpvOp opcode, const uint32_t *words, size_t count);
// Lengthens the section's last instruction, which starts at word `start`.
void extend_instruction(struct module *module, enum section section, uint32_t start, const uint32_t *words,
                        size_t count);
// An instruction whose last operand is text.
void add_with_text(struct module *module, enum section section, SpvOp opcode, const uint32_t *words, size_t count,
                   const char *text);
// An instruction with a type and a result, which is returned.
uint32_t add_value(struct module *module, enum section section, SpvOp opcode, uint32_t type, const uint32_t *words,
                   size_t count);
uint32_t add_string(struct module *module, const char *text);
uint32_t add_import(struct module *module, const char *name);
void add_name(struct module *module, uint32_t id, const char *name);
void move_section(struct module *module, enum section from, enum section to);
void write_module(const struct module *module, uint32_t version, struct bytes *out);

#define DECORATE(module, ...) add_instruction(module, SECTION_DECORATIONS, SpvOpDecorate, WORDS(__VA_ARGS__))

// capabilities.c
void require_capability(struct module *module, SpvCapability capability);
// Declares the required capabilities and the extensions they need at the interface's version, and lists their features.
void declare_capabilities(struct module *module, struct spirv_interface *interface);

#endif
