// Cuts a typed load or store into the widest accesses that its alignment allows.
// The value is put together as a vector of equal units and cast, in types that later passes legalise.
#include "lower/pointers/pointers.h"

enum { WIDEST_ACCESS = 16 };

static unsigned chunk_size(const struct target *target, unsigned alignment, uint64_t remaining)
{
    static const unsigned sizes[] = {16, 12, 8, 4, 2};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (sizes[i] <= remaining && alignment >= MIN(1U << ceil_log2(sizes[i]), MAX(target->wide_access_alignment, 4)))
            return sizes[i];
    return 1;
}

// The value's bytes, in units that no chunk cuts.
static LLVMTypeRef raw_type(struct lowering *lowering, struct access access, LLVMTypeRef type)
{
    uint64_t size = LLVMStoreSizeOfType(lowering->layout, type);
    unsigned unit = alignment_at(MIN(access.alignment, 4), size);
    return vector_of(integer_type(lowering, 8 * unit), (unsigned)(size / unit));
}

LLVMValueRef build_reinterpret(struct lowering *lowering, LLVMValueRef value, LLVMTypeRef type)
{
    unsigned from = (unsigned)LLVMSizeOfTypeInBits(lowering->layout, LLVMTypeOf(value));
    unsigned to = (unsigned)LLVMSizeOfTypeInBits(lowering->layout, type);
    if (from != to) {
        value = build_bitcast(lowering, value, integer_type(lowering, from));
        value = LLVMBuildIntCast2(lowering->builder, value, integer_type(lowering, to), false, "");
    }
    return build_bitcast(lowering, value, type);
}

// A shuffle of `count` lanes in which lane i, from `first` below `end`, is lane i + `shift` of the operands. The other
// lanes keep `a`'s if there is a `b`.
static LLVMValueRef move_lanes(struct lowering *lowering, LLVMValueRef a, LLVMValueRef b, unsigned count,
                               unsigned first, unsigned end, int shift)
{
    LLVMValueRef *mask = arena_array(&lowering->scratch, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        mask[i] = i >= first && i < end ? number(lowering, (uint32_t)((int)i + shift))
                  : b                   ? number(lowering, i)
                                        : LLVMGetPoison(lowering->i32);
    return LLVMBuildShuffleVector(lowering->builder, a, b ? b : LLVMGetPoison(LLVMTypeOf(a)),
                                  LLVMConstVector(mask, count), "");
}

static LLVMValueRef insert_units(struct lowering *lowering, LLVMValueRef whole, LLVMValueRef units, unsigned first)
{
    unsigned total = lane_count(LLVMTypeOf(whole)), count = lane_count(LLVMTypeOf(units));
    if (count == total)
        return units;
    if (count == 1)
        return LLVMBuildInsertElement(lowering->builder, whole, units, number(lowering, first), "");
    LLVMValueRef placed = move_lanes(lowering, units, NULL, total, first, first + count, -(int)first);
    return move_lanes(lowering, whole, placed, total, first, first + count, (int)total);
}

static LLVMValueRef extract_units(struct lowering *lowering, LLVMValueRef whole, unsigned first, unsigned count)
{
    if (count == lane_count(LLVMTypeOf(whole)))
        return whole;
    if (count == 1)
        return LLVMBuildExtractElement(lowering->builder, whole, number(lowering, first), "");
    return move_lanes(lowering, whole, NULL, count, 0, count, (int)first);
}

static LLVMTypeRef data_type(struct lowering *lowering, unsigned bytes)
{
    return vector_of(lowering->i32, (bytes + 3) / 4);
}

// A store if `data` is given, otherwise a load.
static LLVMValueRef build_chunk(struct lowering *lowering, struct access access, unsigned position, unsigned bytes,
                                LLVMValueRef data)
{
    // No access wraps around its object.
    LLVMValueRef offset = position ? LLVMBuildNUWAdd(lowering->builder, access.offset,
                                                     constant_of(LLVMTypeOf(access.offset), position), "")
                                   : access.offset;
    LLVMValueRef operands[] = {
        number(lowering, access.object), offset,
        number(lowering, bytes),         number(lowering, alignment_at(access.alignment | WIDEST_ACCESS, position)),
        number(lowering, access.flags),  data};
    if (data)
        return build_intrinsic(lowering->builder, INTRINSIC_STORE, LLVMVoidTypeInContext(lowering->context), operands,
                               6);
    LLVMValueRef load = build_intrinsic(lowering->builder, INTRINSIC_LOAD, data_type(lowering, bytes), operands, 5);
    // LLVM may merge or drop a call that only reads, so a volatile load is declared to write.
    set_call_memory(load, access.flags & ACCESS_INVARIANT  ? MEMORY_NONE
                          : access.flags & ACCESS_VOLATILE ? MEMORY_ANY
                                                           : MEMORY_READS);
    if (bytes < 4)
        set_result_range(load, 0, 1U << 8 * bytes);
    return load;
}

// Reads the aligned words that hold a misaligned value, and shifts it out of them. The word with its last byte is read
// on its own, because the one after the others may lie outside the buffer.
static LLVMValueRef load_through_words(struct lowering *lowering, struct access access, unsigned size)
{
    LLVMBuilderRef builder = lowering->builder;
    unsigned count = (size + 3) / 4;
    struct access body = {access.object, build_with_constant(builder, LLVMAnd, access.offset, ~3U), 4, access.flags};
    struct access tail = body;
    tail.offset =
        build_with_constant(builder, LLVMAnd, build_with_constant(builder, LLVMAdd, access.offset, size - 1), ~3U);
    LLVMValueRef words = build_raw_load(lowering, body, vector_of(lowering->i32, count)), result = words;
    LLVMValueRef last = build_raw_load(lowering, tail, lowering->i32);
    LLVMValueRef shift = build_with_constant(builder, LLVMShl, access.offset, 3);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef next = i + 1 < count ? extract_units(lowering, words, i + 1, 1) : last;
        LLVMValueRef word =
            build_operation(lowering, INTRINSIC_FSHR, next, extract_units(lowering, words, i, 1), shift);
        result = insert_units(lowering, result, word, i);
    }
    return result;
}

LLVMValueRef build_raw_load(struct lowering *lowering, struct access access, LLVMTypeRef type)
{
    LLVMTypeRef raw = raw_type(lowering, access, type);
    unsigned unit = scalar_bits(raw) / 8, size = unit * lane_count(raw);
    if (lowering->target->pads_buffers_to_words && access.object == SPACE_GLOBAL && !(access.flags & ACCESS_VOLATILE) &&
        access.alignment < 4 && size > 2 * access.alignment)
        return build_reinterpret(lowering, load_through_words(lowering, access, size), type);
    LLVMValueRef whole = LLVMGetPoison(raw);
    for (unsigned position = 0, bytes; position < size; position += bytes) {
        bytes = chunk_size(lowering->target, alignment_at(access.alignment, position), size - position);
        LLVMValueRef data = build_chunk(lowering, access, position, bytes, NULL);
        whole =
            insert_units(lowering, whole, build_reinterpret(lowering, data, vector_of(scalar_type(raw), bytes / unit)),
                         position / unit);
    }
    return build_reinterpret(lowering, whole, type);
}

void build_raw_store(struct lowering *lowering, struct access access, LLVMValueRef value)
{
    LLVMTypeRef raw = raw_type(lowering, access, LLVMTypeOf(value));
    unsigned unit = scalar_bits(raw) / 8, size = unit * lane_count(raw);
    LLVMValueRef whole = build_reinterpret(lowering, value, raw);
    for (unsigned position = 0, bytes; position < size; position += bytes) {
        bytes = chunk_size(lowering->target, alignment_at(access.alignment, position), size - position);
        LLVMValueRef units = extract_units(lowering, whole, position / unit, bytes / unit);
        build_chunk(lowering, access, position, bytes, build_reinterpret(lowering, units, data_type(lowering, bytes)));
    }
}
