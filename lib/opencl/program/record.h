// The fields that program binaries and cache entries are made of, and the hash that names and checks them.
#ifndef ACLC_OPENCL_PROGRAM_RECORD_H
#define ACLC_OPENCL_PROGRAM_RECORD_H

#include "support/bytes.h"

#include <stdbool.h>

struct digest {
    uint8_t bytes[16];
};

struct digest digest_of(const void *data, size_t size); // XXH3-128, big-endian
bool digests_match(struct digest a, struct digest b);

// A number is 32 bits, little-endian. A block is its size, its bytes and a zero byte, so text is a block too.
void record_put_number(struct bytes *out, uint32_t number);
void record_put_block(struct bytes *out, const void *data, size_t size);
void record_put_text(struct bytes *out, const char *text);
void record_put_digest(struct bytes *out, struct digest digest);
// Appends the digest of all that came before.
void record_seal(struct bytes *out);

// Past the end, a reader gives zeros and empty blocks, and is marked as damaged. What it returns points into its data.
struct record_reader {
    const uint8_t *next, *end;
    bool is_damaged;
};

// The reader is damaged from the start unless the seal is right.
struct record_reader record_unseal(const void *data, size_t size);
uint32_t record_get_number(struct record_reader *reader);
uint32_t record_get_count(struct record_reader *reader); // of items that follow, so never more than the bytes left
const void *record_get_block(struct record_reader *reader, size_t *size);
const char *record_get_text(struct record_reader *reader);
struct digest record_get_digest(struct record_reader *reader);

#endif
