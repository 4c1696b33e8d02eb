#include "lower/intrinsics.h"

#include "lower/ir.h"

#include <stdio.h>
#include <string.h>

enum effect { EFFECT_NONE, EFFECT_READS, EFFECT_WRITES, EFFECT_PER_CALL, EFFECT_CONVERGES, EFFECT_SYNCHRONISES };

static const struct {
    const char *name;
    size_t length;
    enum effect effect;
    bool is_optional;
} table[INTRINSIC_COUNT] = {
    {"", 0, EFFECT_NONE, false},
#define INTRINSIC(id, name, effect) {name, sizeof(name) - 1, effect, false},
#define OPTIONAL(id, name) {name, sizeof(name) - 1, EFFECT_NONE, true},
#include "lower/intrinsics.def"
};

enum intrinsic intrinsic_named(const char *name, size_t length)
{
    for (enum intrinsic id = INTRINSIC_NONE + 1; id < INTRINSIC_COUNT; id++) {
        size_t end = table[id].length;
        if (end <= length && (end == length || name[end] == '.') && !memcmp(name, table[id].name, end))
            return id;
    }
    return INTRINSIC_NONE;
}

enum intrinsic called_intrinsic(LLVMValueRef value)
{
    LLVMValueRef callee = called_function(value);
    if (!callee)
        return INTRINSIC_NONE;
    size_t length = 0;
    const char *name = LLVMGetValueName2(callee, &length);
    return intrinsic_named(name, length);
}

bool is_lowered_access(LLVMValueRef value)
{
    enum intrinsic intrinsic = called_intrinsic(value);
    return intrinsic == INTRINSIC_LOAD || intrinsic == INTRINSIC_STORE || intrinsic == INTRINSIC_ATOMIC;
}

bool intrinsic_is_optional(enum intrinsic intrinsic)
{
    return table[intrinsic].is_optional;
}

bool intrinsic_is_arithmetic(enum intrinsic intrinsic)
{
    return intrinsic >= INTRINSIC_FABS;
}

static void describe_effect(LLVMValueRef function, enum effect effect)
{
    add_function_attribute(function, "nounwind", 0);
    add_function_attribute(function, "willreturn", 0);
    if (effect == EFFECT_NONE) {
        add_function_attribute(function, "memory", MEMORY_NONE);
        add_function_attribute(function, "speculatable", 0);
    }
    if (effect == EFFECT_READS)
        add_function_attribute(function, "memory", MEMORY_READS);
    // Hidden state keeps two exchanges with different sets of active lanes from being merged.
    if (effect == EFFECT_CONVERGES)
        add_function_attribute(function, "memory", MEMORY_HIDDEN_STATE);
    if (effect == EFFECT_CONVERGES || effect == EFFECT_SYNCHRONISES) {
        add_function_attribute(function, "convergent", 0);
        add_function_attribute(function, "nomerge", 0);
    }
}

static int append_type_suffix(char *name, size_t room, LLVMTypeRef type)
{
    LLVMTypeRef scalar = scalar_type(type);
    if (is_integer_type(scalar) || is_float_type(scalar)) {
        char kind = is_integer_type(scalar) ? 'i' : 'f';
        return type == scalar ? snprintf(name, room, ".%c%u", kind, scalar_bits(type))
                              : snprintf(name, room, ".v%u%c%u", lane_count(type), kind, scalar_bits(type));
    }
    char *text = LLVMPrintTypeToString(type);
    int length = snprintf(name, room, ".%.80s", text);
    LLVMDisposeMessage(text);
    return length;
}

static LLVMValueRef declare(LLVMModuleRef module, enum intrinsic intrinsic, LLVMTypeRef result, LLVMValueRef *operands,
                            unsigned count)
{
    enum { MOST_OPERANDS = 8 };
    if (table[intrinsic].name[0] == 'l')
        return LLVMGetIntrinsicDeclaration(
            module, LLVMLookupIntrinsicID(table[intrinsic].name, table[intrinsic].length), &result, 1);

    char name[1024];
    LLVMTypeRef types[MOST_OPERANDS];
    size_t length = (size_t)(stpcpy(name, table[intrinsic].name) - name);
    if (LLVMGetTypeKind(result) != LLVMVoidTypeKind)
        length += (size_t)append_type_suffix(name + length, sizeof name - length, result);
    for (unsigned i = 0; i < count; i++) {
        types[i] = LLVMTypeOf(operands[i]);
        // Most operands are i32, so the name marks only the others.
        if (!is_integer_type(types[i]) || scalar_bits(types[i]) != 32) {
            name[length++] = '.';
            name[length++] = (char)('0' + i);
            length += (size_t)append_type_suffix(name + length, sizeof name - length, types[i]);
        }
    }
    LLVMValueRef function = LLVMGetNamedFunctionWithLength(module, name, length);
    if (!function) {
        name[length] = 0;
        function = LLVMAddFunction(module, name, LLVMFunctionType(result, types, count, false));
        describe_effect(function, table[intrinsic].effect);
    }
    return function;
}

LLVMValueRef build_intrinsic(LLVMBuilderRef builder, enum intrinsic intrinsic, LLVMTypeRef result,
                             LLVMValueRef *operands, unsigned count)
{
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    LLVMValueRef function = declare(module, intrinsic, result, operands, count);
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, operands, count, "");
}
