// Cuts a typed load or store into the widest accesses that its alignment allows.
// The value is put together as a vector of equal units and cast, in types that later passes legalise.
#include "lower/pointers/pointers.h"

enum { WIDEST_ACCESS = 16 };

static unsigned alignment_of(struct access access, unsigned position)
{
    return alignment_at(access.alignment | WIDEST_ACCESS, access.residue + position);
}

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
    unsigned unit = alignment_at(MIN(alignment_of(access, 0), 4), size);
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
        mask[i] = i >= first && i < end ? constant_i32(lowering, (uint32_t)((int)i + shift))
                  : b                   ? constant_i32(lowering, i)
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
        return LLVMBuildInsertElement(lowering->builder, whole, units, constant_i32(lowering, first), "");
    LLVMValueRef placed = move_lanes(lowering, units, NULL, total, first, first + count, -(int)first);
    return move_lanes(lowering, whole, placed, total, first, first + count, (int)total);
}

static LLVMValueRef extract_units(struct lowering *lowering, LLVMValueRef whole, unsigned first, unsigned count)
{
    if (count == lane_count(LLVMTypeOf(whole)))
        return whole;
    if (count == 1)
        return LLVMBuildExtractElement(lowering->builder, whole, constant_i32(lowering, first), "");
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
        constant_i32(lowering, access.object), offset,
        constant_i32(lowering, bytes),         constant_i32(lowering, alignment_of(access, position)),
        constant_i32(lowering, access.flags),  data};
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

// Reads the aligned blocks that hold a value whose place among them is known.
static LLVMValueRef load_from_blocks(struct lowering *lowering, struct access access, LLVMTypeRef raw)
{
    unsigned unit = scalar_bits(raw) / 8, end = access.residue + unit * lane_count(raw);
    struct access blocks = access;
    blocks.offset = build_with_constant(lowering->builder, LLVMSub, access.offset, access.residue);
    blocks.residue = 0;
    unsigned size = (unsigned)align_up(end, MIN(MIN(access.alignment, WIDEST_ACCESS), 1U << ceil_log2(end)));
    LLVMValueRef units = build_raw_load(lowering, blocks, vector_of(scalar_type(raw), size / unit));
    return extract_units(lowering, units, access.residue / unit, lane_count(raw));
}

// Appends the words of `count` blocks, from the one that holds byte `position` of the access.
static void load_blocks(struct lowering *lowering, struct access access, unsigned position, unsigned block,
                        unsigned count, value_list *words)
{
    LLVMValueRef byte = build_with_constant(lowering->builder, LLVMAdd, access.offset, position);
    struct access blocks = access;
    blocks.offset = build_with_constant(lowering->builder, LLVMAnd, byte, -block);
    blocks.alignment = block;
    LLVMValueRef loaded = build_raw_load(lowering, blocks, vector_of(lowering->i32, count * block / 4));
    for (unsigned i = 0; i < count * block / 4; i++)
        vector_push(&lowering->scratch, words, extract_units(lowering, loaded, i, 1));
}

// The same for a value whose place is not known. It starts from 1 to `block` bytes into the words that are read, since
// an aligned one's first block is read twice. Bits of that distance choose between words, and the lowest two shift
// them. No block is read that holds none of the value, as it may lie outside the buffer.
static LLVMValueRef load_through_blocks(struct lowering *lowering, struct access access, unsigned size)
{
    LLVMBuilderRef builder = lowering->builder;
    unsigned block = MIN(MAX(1U << ceil_log2(size), 4), access.is_rare ? 4 : WIDEST_ACCESS), count = (size + 3) / 4;
    value_list loaded = {0};
    load_blocks(lowering, access, 0, block, 1, &loaded);
    if (size > block)
        load_blocks(lowering, access, block - 1, block, (size - 1) / block, &loaded);
    load_blocks(lowering, access, size - 1, block, 1, &loaded);
    LLVMValueRef *words = loaded.items, before = build_with_constant(builder, LLVMSub, access.offset, 1);
    for (unsigned step = block / 8; step; step /= 2) {
        LLVMValueRef stays = LLVMBuildIsNull(builder, build_with_constant(builder, LLVMAnd, before, 4ULL * step), "");
        for (unsigned i = 0; i < count + step; i++)
            words[i] = LLVMBuildSelect(builder, stays, words[i], words[i + step], "");
    }
    LLVMValueRef result = LLVMGetPoison(vector_of(lowering->i32, count));
    LLVMValueRef shift = build_with_constant(builder, LLVMMul, access.offset, -8U);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef word = words[i + 1];
        if (access.alignment < 4)
            word = build_operation(lowering, INTRINSIC_FSHL, word, words[i], shift);
        result = insert_units(lowering, result, word, i);
    }
    return result;
}

LLVMValueRef build_raw_load(struct lowering *lowering, struct access access, LLVMTypeRef type)
{
    LLVMTypeRef raw = raw_type(lowering, access, type);
    unsigned unit = scalar_bits(raw) / 8, size = unit * lane_count(raw);
    if (lowering->target->pads_buffers && access.object == SPACE_GLOBAL && !(access.flags & ACCESS_VOLATILE) &&
        size > alignment_of(access, 0)) {
        // Up to four words, or three narrower pieces, cost less one by one than choosing between them would.
        if (access.alignment < 8 && size > (access.alignment < 4 ? 3 * access.alignment : WIDEST_ACCESS) &&
            !access.residue)
            return build_reinterpret(lowering, load_through_blocks(lowering, access, size), type);
        if (access.residue && access.alignment >= 4)
            return build_reinterpret(lowering, load_from_blocks(lowering, access, raw), type);
    }
    LLVMValueRef whole = LLVMGetPoison(raw);
    for (unsigned position = 0, bytes; position < size; position += bytes) {
        bytes = chunk_size(lowering->target, alignment_of(access, position), size - position);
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
        bytes = chunk_size(lowering->target, alignment_of(access, position), size - position);
        LLVMValueRef units = extract_units(lowering, whole, position / unit, bytes / unit);
        build_chunk(lowering, access, position, bytes, build_reinterpret(lowering, units, data_type(lowering, bytes)));
    }
}
