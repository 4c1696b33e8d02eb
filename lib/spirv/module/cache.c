// Entries lie in sorted runs whose lengths are the binary digits of their count, longest first. A search bisects each
// run, and an insertion merges runs of equal length, so no order of requests is quadratic.
#include "spirv/module/cache.h"

#include <stdlib.h>
#include <string.h>

struct entry {
    uint32_t hash; // of the rest of the key; it comes first in the order, and settles nearly every comparison
    uint32_t opcode;
    uint32_t layout; // what decorations add: a stride, a block's kind, or a spec id
    uint32_t count;
    const uint32_t *operands;
    uint32_t id;
};

struct cache {
    VECTOR(struct entry) entries, scratch;
};

enum { BLOCK_PLAIN = 1, BLOCK_COHERENT };

static int compare_entries(const void *first, const void *second)
{
    const struct entry *a = first, *b = second;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    int order = memcmp((uint32_t[]){a->opcode, a->layout, a->count}, (uint32_t[]){b->opcode, b->layout, b->count},
                       3 * sizeof(uint32_t));
    return order || !a->count ? order : memcmp(a->operands, b->operands, a->count * sizeof(uint32_t));
}

static const struct entry *find(const struct cache *cache, const struct entry *key)
{
    const struct entry *run = cache->entries.items, *found = NULL;
    for (uint32_t left = cache->entries.count; left && !found;) {
        uint32_t length = 0x80000000U >> __builtin_clz(left);
        found = bsearch(key, run, length, sizeof *run, compare_entries);
        run += length;
        left -= length;
    }
    return found;
}

static void merge_last_runs(struct arena *arena, struct cache *cache, uint32_t length)
{
    struct entry *end = cache->entries.items + cache->entries.count, *right = end - length, *out = right - length;
    vector_reserve(arena, &cache->scratch, length);
    struct entry *left = memcpy(cache->scratch.items, out, length * sizeof *out), *left_end = left + length;
    while (left < left_end)
        *out++ = right < end && compare_entries(right, left) < 0 ? *right++ : *left++;
}

static void insert(struct arena *arena, struct cache *cache, struct entry entry)
{
    if (entry.count)
        entry.operands = arena_copy(arena, entry.operands, entry.count * sizeof(uint32_t));
    vector_push(arena, &cache->entries, entry);
    for (uint32_t length = 1; !(cache->entries.count & length); length *= 2)
        merge_last_runs(arena, cache, length);
}

static void decorate_layout(struct module *module, const struct entry *entry)
{
    if (entry->opcode == SpvOpTypeArray || entry->opcode == SpvOpTypeRuntimeArray) {
        DECORATE(module, entry->id, SpvDecorationArrayStride, entry->layout);
    } else if (entry->opcode == SpvOpTypeStruct) {
        DECORATE(module, entry->id, SpvDecorationBlock);
        for (uint32_t member = 0; member < entry->count; member++)
            add_instruction(module, SECTION_DECORATIONS, SpvOpMemberDecorate,
                            WORDS(entry->id, member, SpvDecorationOffset, 4 * member));
        if (entry->layout == BLOCK_COHERENT)
            add_instruction(module, SECTION_DECORATIONS, SpvOpMemberDecorate,
                            WORDS(entry->id, 0, SpvDecorationCoherent));
    } else {
        DECORATE(module, entry->id, SpvDecorationSpecId, entry->layout - 1);
    }
}

static uint32_t declare(struct module *module, const struct entry *entry)
{
    if (entry->opcode >= SpvOpConstantTrue)
        return add_value(module, SECTION_GLOBALS, entry->opcode, entry->operands[0], entry->operands + 1,
                         entry->count - 1);
    uint32_t start = module->sections[SECTION_GLOBALS].count, id = new_id(module);
    add_instruction(module, SECTION_GLOBALS, entry->opcode, &id, 1);
    extend_instruction(module, SECTION_GLOBALS, start, entry->operands, entry->count);
    return id;
}

static uint32_t intern(struct module *module, SpvOp opcode, uint32_t layout, const uint32_t *operands, size_t count)
{
    if (!module->cache)
        module->cache = arena_new(module->arena, struct cache);
    struct entry key = {opcode + (layout << 8), opcode, layout, (uint32_t)count, operands, 0};
    for (size_t i = 0; i < count; i++)
        key.hash = key.hash * 0x9e3779b1U + operands[i];
    const struct entry *found = find(module->cache, &key);
    if (found)
        return found->id;
    key.id = declare(module, &key);
    if (layout)
        decorate_layout(module, &key);
    insert(module->arena, module->cache, key);
    return key.id;
}

uint32_t cached_type(struct module *module, SpvOp opcode, const uint32_t *operands, size_t count)
{
    return intern(module, opcode, 0, operands, count);
}

uint32_t type_void(struct module *module)
{
    return cached_type(module, SpvOpTypeVoid, NULL, 0);
}

uint32_t type_bool(struct module *module)
{
    return cached_type(module, SpvOpTypeBool, NULL, 0);
}

uint32_t type_uint(struct module *module, unsigned bits)
{
    if (bits != 32)
        require_capability(module, bits == 8    ? SpvCapabilityInt8
                                   : bits == 16 ? SpvCapabilityInt16
                                                : SpvCapabilityInt64);
    return cached_type(module, SpvOpTypeInt, WORDS(bits, false));
}

uint32_t type_float(struct module *module, unsigned bits)
{
    module->float_widths |= bits;
    if (bits != 32)
        require_capability(module, bits == 16 ? SpvCapabilityFloat16 : SpvCapabilityFloat64);
    return cached_type(module, SpvOpTypeFloat, WORDS(bits));
}

uint32_t type_vector(struct module *module, uint32_t scalar, unsigned lanes)
{
    return lanes == 1 ? scalar : cached_type(module, SpvOpTypeVector, WORDS(scalar, lanes));
}

uint32_t type_words(struct module *module, unsigned count)
{
    return type_vector(module, type_uint(module, 32), count);
}

uint32_t type_pointer(struct module *module, SpvStorageClass storage, uint32_t pointee)
{
    return cached_type(module, SpvOpTypePointer, WORDS(storage, pointee));
}

uint32_t type_array(struct module *module, uint32_t element, uint32_t length, unsigned stride)
{
    return length ? intern(module, SpvOpTypeArray, stride, WORDS(element, length))
                  : intern(module, SpvOpTypeRuntimeArray, stride, WORDS(element));
}

uint32_t type_block(struct module *module, uint32_t member, bool is_coherent)
{
    return intern(module, SpvOpTypeStruct, is_coherent ? BLOCK_COHERENT : BLOCK_PLAIN, WORDS(member));
}

uint32_t type_word_block(struct module *module, uint32_t count)
{
    uint32_t *members = arena_array(module->arena, uint32_t, count), word = type_words(module, 1);
    for (uint32_t i = 0; i < count; i++)
        members[i] = word;
    return intern(module, SpvOpTypeStruct, BLOCK_PLAIN, members, count);
}

uint32_t cached_constant(struct module *module, SpvOp opcode, const uint32_t *operands, size_t count)
{
    return intern(module, opcode, 0, operands, count);
}

static uint32_t intern_scalar(struct module *module, uint32_t layout, uint32_t type, unsigned bits, uint64_t value)
{
    SpvOp opcode = bits > 1 ? SpvOpConstant : value ? SpvOpConstantTrue : SpvOpConstantFalse;
    // The specialisation constants' opcodes run parallel to the plain ones.
    if (layout)
        opcode += SpvOpSpecConstant - SpvOpConstant;
    uint32_t operands[] = {type, (uint32_t)value, (uint32_t)(value >> 32)};
    return intern(module, opcode, layout, operands, bits == 1 ? 1 : bits == 64 ? 3 : 2);
}

uint32_t constant_scalar(struct module *module, uint32_t type, unsigned bits, uint64_t value)
{
    return intern_scalar(module, 0, type, bits, value);
}

uint32_t constant_word(struct module *module, uint32_t value)
{
    return constant_scalar(module, type_uint(module, 32), 32, value);
}

uint32_t constant_bool(struct module *module, bool value)
{
    return constant_scalar(module, type_bool(module), 1, value);
}

uint32_t spec_constant(struct module *module, uint32_t spec_id, uint32_t type, unsigned bits, uint64_t initial)
{
    return intern_scalar(module, spec_id + 1, type, bits, initial);
}

uint32_t spec_constant_word(struct module *module, uint32_t spec_id, uint32_t initial)
{
    return spec_constant(module, spec_id, type_uint(module, 32), 32, initial);
}
