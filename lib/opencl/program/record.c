#include "opencl/program/record.h"

#include <endian.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct digest digest_of(const void *data, size_t size)
{
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits(data, size));
    struct digest digest;
    memcpy(digest.bytes, canonical.digest, sizeof digest.bytes);
    return digest;
}

bool digests_match(struct digest a, struct digest b)
{
    return memcmp(a.bytes, b.bytes, sizeof a.bytes) == 0;
}

void record_put_number(struct bytes *out, uint32_t number)
{
    bytes_append(out, &(uint32_t){htole32(number)}, sizeof number);
}

void record_put_block(struct bytes *out, const void *data, size_t size)
{
    record_put_number(out, (uint32_t)size);
    bytes_append(out, data, size);
    bytes_extend(out, 1);
}

void record_put_text(struct bytes *out, const char *text)
{
    record_put_block(out, text, text ? strlen(text) : 0);
}

void record_put_digest(struct bytes *out, struct digest digest)
{
    bytes_append(out, digest.bytes, sizeof digest.bytes);
}

void record_seal(struct bytes *out)
{
    record_put_digest(out, digest_of(out->data, out->size));
}

struct record_reader record_unseal(const void *data, size_t size)
{
    const uint8_t *start = data;
    struct digest seal;
    if (size < sizeof seal)
        return (struct record_reader){start, start, true};
    size -= sizeof seal;
    memcpy(&seal, start + size, sizeof seal);
    return (struct record_reader){start, start + size, !digests_match(seal, digest_of(data, size))};
}

static const uint8_t *take(struct record_reader *reader, uint64_t size)
{
    reader->is_damaged = reader->is_damaged || size > (size_t)(reader->end - reader->next);
    if (reader->is_damaged)
        return NULL;
    reader->next += size;
    return reader->next - size;
}

uint32_t record_get_number(struct record_reader *reader)
{
    uint32_t number = 0;
    const uint8_t *bytes = take(reader, sizeof number);
    if (bytes)
        memcpy(&number, bytes, sizeof number);
    return le32toh(number);
}

uint32_t record_get_count(struct record_reader *reader)
{
    uint32_t count = record_get_number(reader);
    reader->is_damaged = reader->is_damaged || count > (size_t)(reader->end - reader->next);
    return reader->is_damaged ? 0 : count;
}

const void *record_get_block(struct record_reader *reader, size_t *size)
{
    *size = record_get_number(reader);
    const uint8_t *bytes = take(reader, (uint64_t)*size + 1);
    if (bytes && !bytes[*size])
        return bytes;
    reader->is_damaged = true;
    *size = 0;
    return "";
}

const char *record_get_text(struct record_reader *reader)
{
    return record_get_block(reader, &(size_t){0});
}

struct digest record_get_digest(struct record_reader *reader)
{
    struct digest digest = {0};
    const uint8_t *bytes = take(reader, sizeof digest);
    if (bytes)
        memcpy(&digest, bytes, sizeof digest);
    return digest;
}
