// Swizzles as the lists of bytes that they read, and the shortest way to assemble a word from bytes of others.
#ifndef ACLC_BIFROST_CODEGEN_LANES_H
#define ACLC_BIFROST_CODEGEN_LANES_H

#include "bifrost/bir/build.h"

struct byte_list {
    uint8_t count, bytes[4];
};

struct byte_list swizzle_bytes(enum bi_swizzle swizzle);
// A swizzle for the same role as `like` that reads these bytes, or BI_SWIZZLE_COUNT.
enum bi_swizzle swizzle_like(enum bi_swizzle like, const uint8_t *bytes);

struct byte_source {
    struct bir_operand word;
    uint8_t byte;
    bool matters;
};

struct bir_operand swizzle_gather(struct bir_builder *builder, const struct byte_source wanted[4]);

#endif
