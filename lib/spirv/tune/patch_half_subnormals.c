// A Vulkan driver may flush a subnormal half to zero as it widens it, which OpenCL forbids for vload_half. Nothing else
// can go wrong, so the device's conversion stands unless it gives zero, and neighbouring conversions share one test.
//
//     a = unpack(w, 0)               a = unpack(w, 0); b = unpack(w, 1)
//     b = unpack(w, 1)      =>       if (min(|a|, |b|) == 0) { a = a == 0 ? exact(w, 0) : a; b = ... }
//
// Arithmetic waits for the test, so that several loads come before it and are in flight together. The pass comes late,
// so that loops are unrolled and loads merged while they are still in one block.
#include "spirv/tune/tune.h"

#include "bridge/analysis.h"

#include <assert.h>
#include <llvm-c/DebugInfo.h>

// More would make the patch, which true zeros also run, longer than the tests that they save.
enum { MOST_IN_GROUP = 16 };

struct group {
    LLVMValueRef conversions[MOST_IN_GROUP];
    unsigned count;
    value_list delayed;  // arithmetic on their results, which can wait until the group is complete
    struct map is_early; // those and the conversions, whose values are not right yet
};

// What a half whose exponent is zero stands for.
static LLVMValueRef build_subnormal(struct lowering *lowering, LLVMValueRef conversion)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMTypeRef type = LLVMTypeOf(conversion);
    LLVMValueRef pair = LLVMGetOperand(conversion, 0);
    unsigned shift = 16 * constant_operand(conversion, 1);
    LLVMValueRef units =
        LLVMBuildUIToFP(builder, build_with_constant(builder, LLVMAnd, pair, 0x3ffU << shift), type, "");
    LLVMValueRef magnitude = LLVMBuildFMul(builder, units, LLVMConstReal(type, shift ? 0x1p-40 : 0x1p-24), "");
    LLVMValueRef sign =
        build_with_constant(builder, LLVMAnd, build_with_constant(builder, LLVMShl, pair, 16 - shift), 1U << 31);
    return LLVMBuildBitCast(
        builder, LLVMBuildOr(builder, LLVMBuildBitCast(builder, magnitude, lowering->i32, ""), sign, ""), type, "");
}

static LLVMValueRef build_is_zero(LLVMBuilderRef builder, LLVMValueRef value)
{
    return LLVMBuildFCmp(builder, LLVMRealOEQ, value, LLVMConstNull(LLVMTypeOf(value)), "");
}

// Only what is delayed uses the group's results before `position`.
static void patch_group(struct lowering *lowering, const struct group *group, LLVMValueRef position)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMBasicBlockRef rest = LLVMGetInstructionParent(position),
                      from[] = {bridge_split_block_before(position),
                                LLVMInsertBasicBlockInContext(lowering->context, rest, "")};
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(from[0]), least = NULL;
    for (unsigned i = 0; i < group->count; i++) {
        LLVMValueRef rough = group->conversions[i];
        LLVMTypeRef type = LLVMTypeOf(rough);
        build_before(builder, position);
        LLVMValueRef phi = LLVMBuildPhi(builder, type, "");
        LLVMReplaceAllUsesWith(rough, phi);
        LLVMPositionBuilderAtEnd(builder, from[1]);
        LLVMValueRef exact =
            build_select(builder, build_is_zero(builder, rough), build_subnormal(lowering, rough), rough);
        LLVMAddIncoming(phi, (LLVMValueRef[]){rough, exact}, from, 2);
        build_before(builder, jump);
        LLVMValueRef magnitude = BUILD_INTRINSIC(builder, INTRINSIC_FABS, type, rough);
        least = least ? BUILD_INTRINSIC(builder, INTRINSIC_FMIN, type, least, magnitude) : magnitude;
    }
    LLVMBuildCondBr(builder, build_is_zero(builder, least), from[1], rest);
    LLVMInstructionEraseFromParent(jump);
    LLVMPositionBuilderAtEnd(builder, from[1]);
    LLVMBuildBr(builder, rest);
}

static void close_group(struct lowering *lowering, struct group *group, LLVMValueRef position)
{
    vector_for_each (instruction, &group->delayed) {
        build_before(lowering->builder, position);
        LLVMSetCurrentDebugLocation2(lowering->builder, LLVMInstructionGetDebugLoc(*instruction));
        LLVMInstructionRemoveFromParent(*instruction);
        LLVMInsertIntoBuilder(lowering->builder, *instruction);
    }
    patch_group(lowering, group, group->delayed.count ? group->delayed.items[0] : position);
    *group = (struct group){.is_early.arena = &lowering->scratch};
}

static bool uses_group(const struct group *group, LLVMValueRef instruction)
{
    for (unsigned i = 0; group->count && i < operand_count(instruction); i++)
        if (map_get_number(&group->is_early, LLVMGetOperand(instruction, i)))
            return true;
    return false;
}

void patch_half_subnormals(struct lowering *lowering, LLVMValueRef function)
{
    struct group group = {.is_early.arena = &lowering->scratch};
    for_each_block (block, function) {
        for_each_instruction (instruction, block) {
            bool is_conversion = called_intrinsic(instruction) == INTRINSIC_UNPACK_HALF;
            bool is_user = uses_group(&group, instruction), is_last = !LLVMGetNextInstruction(instruction);
            if (group.count == MOST_IN_GROUP || (group.count && is_last) ||
                (is_user && (is_conversion || !bridge_can_speculate(instruction))))
                close_group(lowering, &group, instruction);
            if (is_conversion)
                group.conversions[group.count++] = instruction;
            else if (is_user && group.count)
                vector_push(&lowering->scratch, &group.delayed, instruction);
            else
                continue;
            map_put_number(&group.is_early, instruction, true);
        }
        assert(!group.count);
    }
}
