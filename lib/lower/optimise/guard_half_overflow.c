// Spells out the overflow of a conversion to half, wherever an optimiser might take its operand for an integer.
//
// InstCombine, ours or a Vulkan driver's, moves float arithmetic to integers where it can. It then takes a conversion
// from an integer with few significant bits to be exact, even to a half that it overflows, and loses the infinity.
//
//     h = fptrunc x      becomes      h = fptrunc (|x| >= 65520 ? x * infinity : x)
//
// Calls must be inlined and variables promoted, or every conversion would have to be guarded.
#include "lower/lowering.h"

#include <math.h>

// Halfway from the largest half, 65504, to 2^16: the least magnitude that rounds to infinity.
enum { HALF_OVERFLOW = 65520 };

// What a float might be to an optimiser that has folded all it can.
enum origin { ORIGIN_UNKNOWN, ORIGIN_CONSTANT, ORIGIN_INTEGER };

struct origins {
    struct map of_value;
    struct map of_memory; // by underlying object: of what is stored there
    bool has_changed;
};

static bool is_from_integer(LLVMValueRef value)
{
    return LLVMIsAUIToFPInst(value) || LLVMIsASIToFPInst(value);
}

static bool converts_to_half(LLVMValueRef value)
{
    return (is_from_integer(value) || LLVMIsAFPTruncInst(value)) && value_bits(value) == 16;
}

static bool is_kernel_parameter(LLVMValueRef value)
{
    return LLVMIsAArgument(value) && is_kernel(LLVMGetParamParent(value));
}

static enum origin origin_of(const struct origins *origins, LLVMValueRef value)
{
    if (LLVMIsAArgument(value))
        return is_kernel_parameter(value) ? ORIGIN_UNKNOWN : ORIGIN_INTEGER; // a driver inlines
    if (LLVMIsConstant(value))
        return LLVMIsUndef(value) ? ORIGIN_UNKNOWN : ORIGIN_CONSTANT;
    return map_get_number(&origins->of_value, value);
}

static enum origin origin_of_load(const struct origins *origins, LLVMValueRef load)
{
    LLVMValueRef object = bridge_underlying_object(accessed_pointer(load));
    enum origin stored = map_get_number(&origins->of_memory, object);
    // Other memory may also be filled by an initialiser, a copy, or a store through another name.
    return is_kernel_parameter(object) || LLVMIsAPHINode(object) ? stored : ORIGIN_INTEGER;
}

static enum origin origin_of_result(const struct origins *origins, LLVMValueRef instruction)
{
    LLVMValueRef callee = called_function(instruction);
    if (is_from_integer(instruction) || (callee && !LLVMIsDeclaration(callee) && !is_library_function(callee)))
        return ORIGIN_INTEGER;
    if (LLVMIsALoadInst(instruction))
        return origin_of_load(origins, instruction);
    // Arithmetic folds only if all its operands do. Anything else may pass any one of them on.
    bool is_arithmetic = LLVMIsABinaryOperator(instruction) || called_intrinsic(instruction) == INTRINSIC_FMULADD ||
                         called_intrinsic(instruction) == INTRINSIC_FMA;
    enum origin least = ORIGIN_INTEGER, most = ORIGIN_UNKNOWN;
    for (unsigned i = LLVMIsASelectInst(instruction) ? 1 : 0; i < operand_count(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (LLVMIsAConstantInt(operand))
            continue;
        enum origin origin = origin_of(origins, operand);
        least = MIN(least, origin);
        most = MAX(most, origin);
    }
    if (!is_arithmetic)
        return most;
    // Arithmetic on constants alone is a loop's counter, which LLVM makes an integer.
    return least == ORIGIN_UNKNOWN || is_integer_type(scalar_type(LLVMTypeOf(instruction))) ? ORIGIN_UNKNOWN
                                                                                            : ORIGIN_INTEGER;
}

static void raise_origin(struct origins *origins, struct map *map, LLVMValueRef key, enum origin origin)
{
    if (origin <= map_get_number(map, key))
        return;
    map_put_number(map, key, origin);
    origins->has_changed = true;
}

static struct origins find_origins(struct arena *arena, LLVMValueRef function)
{
    struct origins origins = {.of_value.arena = arena, .of_memory.arena = arena};
    value_list instructions = order_instructions(arena, function);
    do {
        origins.has_changed = false;
        vector_for_each (each, &instructions) {
            if (LLVMIsAStoreInst(*each))
                raise_origin(&origins, &origins.of_memory, bridge_underlying_object(accessed_pointer(*each)),
                             origin_of(&origins, LLVMGetOperand(*each, 0)));
            else if (value_bits(*each) > 16) // a half has been guarded already
                raise_origin(&origins, &origins.of_value, *each, origin_of_result(&origins, *each));
        }
    } while (origins.has_changed);
    return origins;
}

// An integer of 16 bits that is exact as a half is at most 65504.
static bool is_from_small_integer(LLVMModuleRef module, LLVMValueRef value)
{
    if (!is_from_integer(value))
        return false;
    LLVMValueRef integer = LLVMGetOperand(value, 0);
    unsigned bits = value_bits(integer);
    if (LLVMIsASIToFPInst(value))
        return bits < bridge_sign_bits(module, integer) + 16;
    return bits <= 64 && (~bridge_known_bits(module, integer).zeros & UINT64_MAX >> (64 - bits)) <= UINT16_MAX;
}

static void guard(struct lowering *lowering, LLVMValueRef conversion)
{
    LLVMBuilderRef builder = lowering->builder;
    build_before(builder, conversion);
    LLVMValueRef x = LLVMGetOperand(conversion, 0);
    // By way of float, which holds exactly every integer that does not overflow.
    if (is_from_integer(conversion))
        x = LLVMBuildCast(builder, LLVMGetInstructionOpcode(conversion), x,
                          vector_of(LLVMFloatTypeInContext(lowering->context), lane_count(LLVMTypeOf(x))), "");
    LLVMTypeRef type = LLVMTypeOf(x);
    LLVMValueRef limit = splat_constant(type, LLVMConstReal(scalar_type(type), HALF_OVERFLOW));
    LLVMValueRef infinity = splat_constant(type, LLVMConstReal(scalar_type(type), INFINITY));
    LLVMValueRef overflows =
        LLVMBuildFCmp(builder, LLVMRealOGE, BUILD_INTRINSIC(builder, INTRINSIC_FABS, type, x), limit, "");
    x = LLVMBuildSelect(builder, overflows, LLVMBuildFMul(builder, x, infinity, ""), x, "");
    replace_instruction(conversion, LLVMBuildFPTrunc(builder, x, LLVMTypeOf(conversion), ""));
}

void guard_half_overflow(struct lowering *lowering, LLVMValueRef function)
{
    value_list conversions = {0};
    for_each_instruction_in_function (instruction, function) {
        if (!converts_to_half(instruction))
            continue;
        bool is_narrowing = LLVMIsAFPTruncInst(instruction);
        if (!(is_narrowing && LLVMGetFastMathFlags(instruction) & LLVMFastMathNoInfs) &&
            !is_from_small_integer(lowering->module, is_narrowing ? LLVMGetOperand(instruction, 0) : instruction))
            vector_push(&lowering->scratch, &conversions, instruction);
    }
    if (!conversions.count)
        return;
    struct origins origins = find_origins(&lowering->scratch, function);
    vector_for_each (conversion, &conversions)
        if (is_from_integer(*conversion) || origin_of(&origins, LLVMGetOperand(*conversion, 0)) == ORIGIN_INTEGER)
            guard(lowering, *conversion);
}
