// Replaces struct and array values by their scalar and vector members.
// Only cmpxchg keeps its pair, read by extractvalue, for the pointer lowering to replace.
//
//     s = load {i32, float} p                 a = load i32 p;  b = load float p + 4
//     x = extractvalue s, 1          =>       x is b
#include "lower/splitter.h"

static bool is_aggregate(const struct target *target, LLVMTypeRef type)
{
    (void)target;
    return LLVMGetTypeKind(type) == LLVMStructTypeKind || LLVMGetTypeKind(type) == LLVMArrayTypeKind;
}

static unsigned leaf_count(LLVMTypeRef type)
{
    if (!is_aggregate(NULL, type))
        return 1;
    unsigned count = 0;
    for (unsigned i = 0; i < member_count(type); i++)
        count += leaf_count(member_type(type, i));
    return count;
}

struct leaves {
    struct parts parts;
    uint64_t *offsets;
};

static void add_leaves(struct splitter *splitter, LLVMValueRef value, uint64_t offset, struct leaves *leaves)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!is_aggregate(NULL, type)) {
        leaves->offsets[leaves->parts.count] = offset;
        leaves->parts.values[leaves->parts.count++] = value;
        return;
    }
    for (unsigned i = 0; i < member_count(type); i++)
        add_leaves(splitter, LLVMBuildExtractValue(splitter->builder, value, i, ""),
                   offset + member_offset(splitter->lowering->layout, type, i), leaves);
}

// Takes apart a value that was not split: a constant, or an instruction that has to stay.
static struct leaves leaves_of(struct splitter *splitter, LLVMValueRef value)
{
    unsigned count = leaf_count(LLVMTypeOf(value));
    struct leaves leaves = {{new_parts(splitter, count).values, 0}, arena_array(splitter->arena, uint64_t, count)};
    add_leaves(splitter, value, 0, &leaves);
    return leaves;
}

static struct parts members_of(struct splitter *splitter, LLVMValueRef value)
{
    const struct parts *parts = find_parts(splitter, value);
    return parts ? *parts : leaves_of(splitter, value).parts;
}

static struct parts split_incoming(struct splitter *splitter, LLVMValueRef value, struct parts phi_parts)
{
    (void)phi_parts;
    return members_of(splitter, value);
}

// Where the member that an insertvalue or extractvalue names starts among the leaves.
static unsigned first_leaf(LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    unsigned first = 0;
    for (unsigned depth = 0; depth < LLVMGetNumIndices(instruction); depth++) {
        unsigned index = LLVMGetIndices(instruction)[depth];
        for (unsigned i = 0; i < index; i++)
            first += leaf_count(member_type(type, i));
        type = member_type(type, index);
    }
    return first;
}

static void split_extract(struct splitter *splitter, LLVMValueRef extract)
{
    const struct parts *whole = find_parts(splitter, LLVMGetOperand(extract, 0));
    if (!whole && !LLVMIsConstant(LLVMGetOperand(extract, 0)))
        return;
    struct parts member = {members_of(splitter, LLVMGetOperand(extract, 0)).values + first_leaf(extract),
                           leaf_count(LLVMTypeOf(extract))};
    if (is_aggregate(NULL, LLVMTypeOf(extract)))
        replace_by_parts(splitter, extract, member);
    else
        replace_by_value(splitter, extract, member.values[0]);
}

static void split_insert(struct splitter *splitter, LLVMValueRef insert)
{
    struct parts whole = members_of(splitter, LLVMGetOperand(insert, 0));
    struct parts member = members_of(splitter, LLVMGetOperand(insert, 1));
    whole.values = arena_copy(splitter->arena, whole.values, whole.count * sizeof(LLVMValueRef));
    for (unsigned i = 0, first = first_leaf(insert); i < member.count; i++)
        whole.values[first + i] = member.values[i];
    replace_by_parts(splitter, insert, whole);
}

static void split_access(struct splitter *splitter, LLVMValueRef access)
{
    bool is_load = LLVMIsALoadInst(access);
    LLVMValueRef value = accessed_value(access);
    struct leaves leaves = leaves_of(splitter, LLVMGetPoison(LLVMTypeOf(value)));
    struct parts parts = is_load ? leaves.parts : members_of(splitter, value);
    for (unsigned i = 0; i < parts.count; i++) {
        LLVMValueRef pointer = build_byte_offset(splitter->builder, accessed_pointer(access),
                                                 constant_i32(splitter->lowering, (uint32_t)leaves.offsets[i]));
        LLVMValueRef piece = is_load ? LLVMBuildLoad2(splitter->builder, LLVMTypeOf(parts.values[i]), pointer, "")
                                     : LLVMBuildStore(splitter->builder, parts.values[i], pointer);
        LLVMSetAlignment(piece, alignment_at(LLVMGetAlignment(access), leaves.offsets[i]));
        LLVMSetVolatile(piece, LLVMGetVolatile(access));
        leaves.parts.values[i] = piece;
    }
    replace_by_parts(splitter, access, leaves.parts);
}

static void split_select(struct splitter *splitter, LLVMValueRef select)
{
    struct parts chosen = members_of(splitter, LLVMGetOperand(select, 1));
    struct parts other = members_of(splitter, LLVMGetOperand(select, 2));
    struct parts result = new_parts(splitter, chosen.count);
    for (unsigned i = 0; i < result.count; i++)
        result.values[i] =
            LLVMBuildSelect(splitter->builder, LLVMGetOperand(select, 0), chosen.values[i], other.values[i], "");
    replace_by_parts(splitter, select, result);
}

static void split_freeze(struct splitter *splitter, LLVMValueRef freeze)
{
    struct parts source = members_of(splitter, LLVMGetOperand(freeze, 0));
    struct parts result = new_parts(splitter, source.count);
    for (unsigned i = 0; i < result.count; i++)
        result.values[i] = LLVMBuildFreeze(splitter->builder, source.values[i], "");
    replace_by_parts(splitter, freeze, result);
}

// An operation overflowed if its result differs from the one in twice as many bits.
static void split_checked_arithmetic(struct splitter *splitter, LLVMValueRef call)
{
    static const struct {
        const char *name;
        LLVMOpcode opcode, extension;
    } operations[] = {
        {"llvm.uadd.with.overflow", LLVMAdd, LLVMZExt}, {"llvm.sadd.with.overflow", LLVMAdd, LLVMSExt},
        {"llvm.usub.with.overflow", LLVMSub, LLVMZExt}, {"llvm.ssub.with.overflow", LLVMSub, LLVMSExt},
        {"llvm.umul.with.overflow", LLVMMul, LLVMZExt}, {"llvm.smul.with.overflow", LLVMMul, LLVMSExt},
    };
    LLVMBuilderRef builder = splitter->builder;
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        if (!calls_function_named(call, operations[i].name))
            continue;
        LLVMValueRef a = LLVMGetOperand(call, 0), b = LLVMGetOperand(call, 1);
        LLVMTypeRef wide = integers_like(LLVMTypeOf(a), 2 * scalar_bits(LLVMTypeOf(a)));
        LLVMOpcode extension = operations[i].extension;
        LLVMValueRef wide_a = LLVMBuildCast(builder, extension, a, wide, "");
        LLVMValueRef wide_b = LLVMBuildCast(builder, extension, b, wide, "");
        LLVMValueRef exact = LLVMBuildBinOp(builder, operations[i].opcode, wide_a, wide_b, "");
        struct parts result = new_parts(splitter, 2);
        result.values[0] = LLVMBuildBinOp(builder, operations[i].opcode, a, b, "");
        result.values[1] =
            LLVMBuildICmp(builder, LLVMIntNE, exact, LLVMBuildCast(builder, extension, result.values[0], wide, ""), "");
        replace_by_parts(splitter, call, result);
    }
}

static void split(struct splitter *splitter, LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMExtractValue: split_extract(splitter, instruction); break;
    case LLVMInsertValue: split_insert(splitter, instruction); break;
    case LLVMLoad:
    case LLVMStore: split_access(splitter, instruction); break;
    case LLVMSelect: split_select(splitter, instruction); break;
    case LLVMFreeze: split_freeze(splitter, instruction); break;
    case LLVMCall: split_checked_arithmetic(splitter, instruction); break;
    case LLVMPHI: split_phi(splitter, instruction, members_of(splitter, LLVMGetPoison(LLVMTypeOf(instruction)))); break;
    default: break;
    }
}

void split_aggregates(struct lowering *lowering, LLVMValueRef function)
{
    split_function(lowering, function, is_aggregate, split, split_incoming);
}
