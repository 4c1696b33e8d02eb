// Makes one wide access of neighbouring narrow ones in a block, where the target's costs allow.
//
//     a = load p; b = load p + 4      becomes      v = load <2 x i32> p; a = v[0]; b = v[1]
//
// Accesses are sorted by their addresses' linear sums, which brings neighbours together in O(n log n); LLVM's
// vectoriser compares them in pairs. Loads move up to the first of them, and stores down to the last. All loads are
// merged before any store is looked at, since a load and a store must not pass each other on the way.
#include "lower/optimise/linear_sums.h"

#include <assert.h>
#include <stdlib.h>

// No target has a wider access.
enum { WIDEST_BYTES = 16 };
// How many accesses and calls one access may be moved past. It keeps the work linear; a 16 x 16 tile needs this many.
enum { MOST_OBSTACLES = 256 };

struct piece {
    LLVMValueRef access;
    struct linear_sum address;
    unsigned bytes, lane_bits;
    uint32_t turn; // loads count from the start of the block, and stores from its end, so each moves to a lower turn
    uint32_t obstacles_before; // how many have a lower turn
};

// Pieces that become one access, in order of address.
struct merge {
    const struct piece *pieces;
    uint32_t count;
    unsigned bytes;
};

struct merger {
    struct lowering *lowering;
    struct cost_model costs;
    struct linear_sums sums;
    bool is_load;
    value_list obstacles; // of the block, by turn: whatever may touch memory, but for loads when merging loads
    VECTOR(struct merge) merges;
};

static unsigned space_of(LLVMValueRef access)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(accessed_pointer(access)));
}

static bool is_plain_access(LLVMValueRef instruction, LLVMOpcode opcode)
{
    return LLVMGetInstructionOpcode(instruction) == opcode && !LLVMGetVolatile(instruction) &&
           !LLVMIsAtomic(instruction);
}

static bool can_merge(const struct merger *merger, LLVMValueRef access, unsigned bytes, unsigned alignment)
{
    return merger->costs.can_merge_access(merger->costs.context, merger->is_load, bytes, alignment, space_of(access));
}

static bool may_have_neighbour(const struct merger *merger, LLVMValueRef instruction)
{
    if (!is_plain_access(instruction, merger->is_load ? LLVMLoad : LLVMStore))
        return false;
    LLVMTypeRef type = LLVMTypeOf(accessed_value(instruction));
    unsigned bits = scalar_bits(type);
    return bits >= 8 && is_power_of_two(bits) && bits * lane_count(type) <= 8 * WIDEST_BYTES / 2 &&
           can_merge(merger, instruction, WIDEST_BYTES, WIDEST_BYTES);
}

static bool is_obstacle(const struct merger *merger, LLVMValueRef instruction)
{
    if (LLVMIsACallInst(instruction))
        return !intrinsic_is_arithmetic(called_intrinsic(instruction));
    return (accessed_pointer(instruction) || LLVMIsAFenceInst(instruction)) &&
           !(merger->is_load && is_plain_access(instruction, LLVMLoad));
}

static int compare_numbers(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

// Those of one family have lanes of one width, and lie a constant apart.
static int compare_families(const struct piece *a, const struct piece *b)
{
    int order = compare_linear_terms(&a->address, &b->address);
    return order ? order : compare_numbers(a->lane_bits, b->lane_bits);
}

static int by_family_and_turn(const void *first, const void *second)
{
    const struct piece *a = first, *b = second;
    int order = compare_families(a, b);
    return order ? order : compare_numbers(a->turn, b->turn);
}

static int by_address(const void *first, const void *second)
{
    const struct piece *a = first, *b = second;
    int order = compare_numbers(a->address.constant, b->address.constant);
    return order ? order : compare_numbers(a->turn, b->turn);
}

// The bytes from one address on to another, in wrapping arithmetic.
static uint64_t distance(const struct merger *merger, const struct linear_sum *from, const struct linear_sum *to)
{
    return ((uint64_t)to->constant - (uint64_t)from->constant) &
           UINT64_MAX >> (64 - merger->lowering->target->pointer_bits);
}

static bool can_pass(struct merger *merger, const struct piece *piece, LLVMValueRef obstacle)
{
    if (is_plain_access(obstacle, LLVMLoad) || is_plain_access(obstacle, LLVMStore)) {
        if (!merger->costs.spaces_may_alias(space_of(obstacle), space_of(piece->access)))
            return true;
        struct linear_sum other = linear_sum_of_address(&merger->sums, accessed_pointer(obstacle));
        if (!compare_linear_terms(&other, &piece->address))
            return distance(merger, &piece->address, &other) >= piece->bytes &&
                   distance(merger, &other, &piece->address) >= accessed_bytes(merger->lowering->layout, obstacle);
    }
    return bridge_can_reorder(merger->lowering->runner, piece->access, obstacle);
}

static bool can_move_to(struct merger *merger, const struct piece *piece, const struct piece *leader)
{
    if (piece->obstacles_before - leader->obstacles_before > MOST_OBSTACLES)
        return false;
    for (uint32_t i = piece->obstacles_before; i-- > leader->obstacles_before;)
        if (!can_pass(merger, piece, merger->obstacles.items[i]))
            return false;
    return true;
}

// The most pieces from the first on that leave no gap, and that the target takes as one access.
static struct merge longest_merge(const struct merger *merger, const struct piece *pieces, uint32_t count)
{
    struct merge merge = {pieces, 1, pieces->bytes};
    uint64_t end = pieces->bytes;
    for (uint32_t i = 1; i < count; i++) {
        uint64_t start = distance(merger, &pieces->address, &pieces[i].address);
        if (start > end || start % (pieces->lane_bits / 8) || start + pieces[i].bytes > WIDEST_BYTES)
            break;
        end = MAX(end, start + pieces[i].bytes);
        if (can_merge(merger, pieces->access, (unsigned)end, LLVMGetAlignment(pieces->access)))
            merge = (struct merge){pieces, i + 1, (unsigned)end};
    }
    return merge;
}

// Every one of `pieces` can move to the place of any that has a lower turn.
static void plan_merges(struct merger *merger, struct piece *pieces, uint32_t count)
{
    qsort(pieces, count, sizeof *pieces, by_address);
    for (uint32_t i = 0; i < count;) {
        struct merge merge = longest_merge(merger, pieces + i, count - i);
        if (merge.count > 1)
            vector_push(&merger->lowering->scratch, &merger->merges, merge);
        i += merge.count;
    }
}

static void plan_block(struct merger *merger, LLVMBasicBlockRef block)
{
    struct lowering *lowering = merger->lowering;
    VECTOR(struct piece) pieces = {0};
    merger->obstacles.count = 0;
    for (LLVMValueRef access = merger->is_load ? LLVMGetFirstInstruction(block) : LLVMGetLastInstruction(block); access;
         access = merger->is_load ? LLVMGetNextInstruction(access) : LLVMGetPreviousInstruction(access)) {
        if (may_have_neighbour(merger, access))
            vector_push(&lowering->scratch, &pieces,
                        (struct piece){.access = access,
                                       .bytes = (unsigned)accessed_bytes(lowering->layout, access),
                                       .lane_bits = value_bits(accessed_value(access)),
                                       .turn = pieces.count,
                                       .obstacles_before = merger->obstacles.count});
        if (is_obstacle(merger, access))
            vector_push(&lowering->scratch, &merger->obstacles, access);
    }
    if (pieces.count < 2)
        return;
    // In the block's order, so that each address of a long chain finds the one before it known.
    for (uint32_t i = 0; i < pieces.count; i++) {
        struct piece *piece = &pieces.items[merger->is_load ? i : pieces.count - 1 - i];
        piece->address = linear_sum_of_address(&merger->sums, accessed_pointer(piece->access));
    }
    qsort(pieces.items, pieces.count, sizeof *pieces.items, by_family_and_turn);
    for (struct piece *leader = pieces.items, *end = leader + pieces.count, *next; leader < end; leader = next) {
        next = leader + 1;
        while (next < end && !compare_families(leader, next) && can_move_to(merger, next, leader))
            next++;
        plan_merges(merger, leader, (uint32_t)(next - leader));
    }
}

// Integers, unless all the pieces hold floats.
static LLVMTypeRef lane_type_of(const struct merge *merge)
{
    LLVMTypeRef type = NULL;
    for (uint32_t i = 0; i < merge->count && !(type && is_integer_type(type)); i++)
        type = scalar_type(LLVMTypeOf(accessed_value(merge->pieces[i].access)));
    return type;
}

static unsigned first_lane_of(const struct merger *merger, const struct merge *merge, const struct piece *piece)
{
    return (unsigned)distance(merger, &merge->pieces->address, &piece->address) / (piece->lane_bits / 8);
}

// `count` lanes from `first` on: a scalar, if that is one.
static LLVMValueRef extract_lanes(struct lowering *lowering, LLVMValueRef wide, unsigned first, unsigned count)
{
    if (count == lane_count(LLVMTypeOf(wide)))
        return wide;
    if (count == 1)
        return LLVMBuildExtractElement(lowering->builder, wide, constant_i32(lowering, first), "");
    LLVMValueRef mask[WIDEST_BYTES];
    for (unsigned i = 0; i < count; i++)
        mask[i] = constant_i32(lowering, first + i);
    return LLVMBuildShuffleVector(lowering->builder, wide, LLVMGetPoison(LLVMTypeOf(wide)),
                                  LLVMConstVector(mask, count), "");
}

static LLVMValueRef build_load(struct merger *merger, const struct merge *merge, const struct piece *leader,
                               LLVMTypeRef type)
{
    struct lowering *lowering = merger->lowering;
    LLVMBuilderRef builder = lowering->builder;
    // The lowest piece's own address may be computed only later.
    LLVMValueRef pointer = accessed_pointer(leader->access);
    LLVMValueRef back = constant_of(integer_type(lowering, lowering->target->pointer_bits),
                                    -distance(merger, &merge->pieces->address, &leader->address));
    if (!LLVMIsNull(back))
        pointer = LLVMBuildInBoundsGEP2(builder, integer_type(lowering, 8), pointer, &back, 1, "");
    LLVMValueRef wide = LLVMBuildLoad2(builder, type, pointer, "");
    for (const struct piece *piece = merge->pieces; piece < merge->pieces + merge->count; piece++) {
        LLVMTypeRef own = LLVMTypeOf(piece->access);
        LLVMValueRef lanes = extract_lanes(lowering, wide, first_lane_of(merger, merge, piece), lane_count(own));
        LLVMReplaceAllUsesWith(piece->access, build_bitcast(lowering, lanes, own));
    }
    return wide;
}

static LLVMValueRef build_store(struct merger *merger, const struct merge *merge, LLVMTypeRef type)
{
    struct lowering *lowering = merger->lowering;
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef wide = LLVMGetPoison(type);
    unsigned lane = 0;
    for (const struct piece *piece = merge->pieces; piece < merge->pieces + merge->count; piece++) {
        assert(lane == first_lane_of(merger, merge, piece)); // stores that overlap cannot pass each other
        LLVMValueRef data = accessed_value(piece->access);
        for (unsigned i = 0; i < lane_count(LLVMTypeOf(data)); i++) {
            LLVMValueRef value = build_bitcast(lowering, extract_lanes(lowering, data, i, 1), scalar_type(type));
            wide = LLVMBuildInsertElement(builder, wide, value, constant_i32(lowering, lane++), "");
        }
    }
    return LLVMBuildStore(builder, wide, accessed_pointer(merge->pieces->access));
}

static void carry_out(struct merger *merger, const struct merge *merge, value_list *replaced)
{
    const struct piece *leader = merge->pieces;
    for (const struct piece *piece = merge->pieces; piece < merge->pieces + merge->count; piece++) {
        leader = piece->turn < leader->turn ? piece : leader;
        vector_push(&merger->lowering->scratch, replaced, piece->access);
    }
    build_before(merger->lowering->builder, leader->access);
    LLVMTypeRef type = vector_of(lane_type_of(merge), 8 * merge->bytes / leader->lane_bits);
    LLVMValueRef wide = merger->is_load ? build_load(merger, merge, leader, type) : build_store(merger, merge, type);
    LLVMSetAlignment(wide, LLVMGetAlignment(merge->pieces->access));
    bridge_merge_metadata(wide, replaced->items + replaced->count - merge->count, merge->count);
}

static void merge_all(struct lowering *lowering, LLVMValueRef function, bool is_load)
{
    struct merger merger = {.lowering = lowering,
                            .costs = describe_costs(lowering->program),
                            .sums = begin_linear_sums(lowering),
                            .is_load = is_load};
    block_list blocks = order_reachable_blocks(&lowering->scratch, function);
    vector_for_each (block, &blocks)
        plan_block(&merger, *block);
    bridge_forget_analyses(lowering->runner);
    value_list replaced = {0};
    vector_for_each (merge, &merger.merges)
        carry_out(&merger, merge, &replaced);
    bridge_erase_accesses(replaced.items, replaced.count);
}

void merge_accesses(struct lowering *lowering, LLVMValueRef function)
{
    merge_all(lowering, function, true);
    merge_all(lowering, function, false);
}
