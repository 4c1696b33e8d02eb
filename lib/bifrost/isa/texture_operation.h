// The literal that is TEXC's third source, in the forms that a compute kernel needs: level zero, all four components.
// TEXC's staging registers hold, where present and in this order, z, a fetch's level (zero) and the array layer.
#ifndef ACLC_BIFROST_ISA_TEXTURE_OPERATION_H
#define ACLC_BIFROST_ISA_TEXTURE_OPERATION_H

#include <stdbool.h>
#include <stdint.h>

enum bi_texel_type { BI_TEXEL_F16 = 0, BI_TEXEL_F32 = 4, BI_TEXEL_U32 = 14, BI_TEXEL_S32 = 15 };

struct bi_texture_operation {
    uint32_t sampler, texture; // below 16 and 128
    bool fetches;              // by integer coordinates, without filtering
    bool is_array;
    uint32_t dimensions;
    uint32_t texel_type;
};

static inline uint32_t bi_encode_texture_operation(struct bi_texture_operation operation)
{
    const uint32_t immediate_indices = 1u << 11, all_components = 15u << 28;
    const uint32_t fetch = 6u << 12 | 1u << 20, filter = 7u << 12 | 6u << 20;
    return operation.sampler | operation.texture << 4 | immediate_indices | (operation.fetches ? fetch : filter) |
           (uint32_t)operation.is_array << 17 | operation.dimensions << 18 | operation.texel_type << 24 |
           all_components;
}

static inline struct bi_texture_operation bi_decode_texture_operation(uint32_t word)
{
    return (struct bi_texture_operation){.sampler = word & 15,
                                         .texture = word >> 4 & 127,
                                         .fetches = (word >> 12 & 7) == 6,
                                         .is_array = word >> 17 & 1,
                                         .dimensions = word >> 18 & 3,
                                         .texel_type = word >> 24 & 15};
}

// Other forms do not encode back to the same word, or have a type of texel that is not listed.
static inline bool bi_is_known_texture_operation(uint32_t word)
{
    const uint32_t types = 1u << BI_TEXEL_F16 | 1u << BI_TEXEL_F32 | 1u << BI_TEXEL_U32 | 1u << BI_TEXEL_S32;
    struct bi_texture_operation operation = bi_decode_texture_operation(word);
    return bi_encode_texture_operation(operation) == word && (types >> operation.texel_type & 1);
}

#endif
