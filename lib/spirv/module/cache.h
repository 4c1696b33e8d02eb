// The only source of type and constant ids. Asking twice for the same thing gives the same id, and whatever a thing
// needs is declared before it, capabilities included.
#ifndef ACLC_SPIRV_CACHE_H
#define ACLC_SPIRV_CACHE_H

#include "spirv/module/module.h"

// Any type without a layout.
uint32_t cached_type(struct module *module, SpvOp opcode, const uint32_t *operands, size_t count);
uint32_t type_void(struct module *module);
uint32_t type_bool(struct module *module);
uint32_t type_uint(struct module *module, unsigned bits);
uint32_t type_float(struct module *module, unsigned bits);
uint32_t type_vector(struct module *module, uint32_t scalar, unsigned lanes); // the scalar itself for one lane
uint32_t type_words(struct module *module, unsigned count);                   // 1 to 4 lanes of uint
uint32_t type_pointer(struct module *module, SpvStorageClass storage, uint32_t pointee);
// `length` is the id of a constant, or 0 for a runtime array. A `stride` of 0 means no explicit layout.
uint32_t type_array(struct module *module, uint32_t element, uint32_t length, unsigned stride);
// A Block struct of one member.
uint32_t type_block(struct module *module, uint32_t member, bool is_coherent);
// A Block struct of `count` uint members.
uint32_t type_word_block(struct module *module, uint32_t count);

// Any constant, given its type and then its other operands.
uint32_t cached_constant(struct module *module, SpvOp opcode, const uint32_t *operands, size_t count);
// `bits` is the type's width, and 1 for bool.
uint32_t constant_scalar(struct module *module, uint32_t type, unsigned bits, uint64_t value);
uint32_t constant_word(struct module *module, uint32_t value);
uint32_t constant_bool(struct module *module, bool value);
uint32_t spec_constant(struct module *module, uint32_t spec_id, uint32_t type, unsigned bits, uint64_t initial);
uint32_t spec_constant_word(struct module *module, uint32_t spec_id, uint32_t initial);

#endif
