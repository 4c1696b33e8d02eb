// Derives a builtin's overloads from its scalar ones.
#include "builtins/call.h"

#include "builtins/expand/build.h"
#include "builtins/expand/tables.h"
#include "builtins/library.h"
#include "builtins/mangling.h"

LLVMValueRef build_splat(LLVMBuilderRef builder, LLVMValueRef value, unsigned lanes)
{
    if (lanes == 1 || is_vector_type(LLVMTypeOf(value)))
        return value;
    LLVMTypeRef type = LLVMVectorType(LLVMTypeOf(value), lanes);
    LLVMTypeRef mask = integers_like(type, 32);
    LLVMValueRef first =
        LLVMBuildInsertElement(builder, LLVMGetPoison(type), value, LLVMConstNull(scalar_type(mask)), "");
    return LLVMBuildShuffleVector(builder, first, LLVMGetPoison(type), LLVMConstNull(mask), "");
}

void splat_arguments(struct builtin_call *call)
{
    for (unsigned i = 0; i < call->count; i++) {
        call->types[i].lanes = lane_count(call->result);
        call->arguments[i] = build_splat(call->builder, call->arguments[i], call->types[i].lanes);
    }
}

// Calls `expand` for each lane of the result, with that lane of every vector argument.
static LLVMValueRef expand_each_lane(struct builtin_call *call, expander *expand)
{
    LLVMValueRef result = LLVMGetPoison(call->result);
    for (unsigned lane = 0; lane < lane_count(call->result); lane++) {
        struct builtin_call scalar = *call;
        scalar.result = scalar_type(call->result);
        for (unsigned i = 0; i < call->count; i++) {
            scalar.types[i].lanes = 1;
            scalar.arguments[i] = call->types[i].is_pointer
                                      ? element_address(call, llvm_type(call, scalar.types[i]), call->arguments[i],
                                                        builtin_word(call, lane))
                                      : get_lane(call, call->arguments[i], lane);
        }
        LLVMValueRef value = expand(&scalar);
        if (!value || LLVMTypeOf(value) != scalar.result)
            return NULL;
        result = set_lane(call, result, lane, value);
    }
    return result;
}

static bool is_half(struct source_type type)
{
    return type.kind == TYPE_FLOAT && type.bits == 16;
}

static LLVMValueRef new_variable(const struct builtin_call *call, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(call->builder));
    LLVMBuilderRef entry = LLVMCreateBuilderInContext(context_of(call));
    LLVMPositionBuilderBefore(entry, first_in_function(function));
    LLVMValueRef variable = LLVMBuildAlloca(entry, type, "");
    LLVMDisposeBuilder(entry);
    return variable;
}

// Expands `call` as `inner`, which differs in the width of its floats. Its pointers, which are results, become private.
static LLVMValueRef expand_adapted(struct builtin_call *call, struct builtin_call *inner)
{
    for (unsigned i = 0; i < call->count; i++) {
        LLVMTypeRef type = llvm_type(call, inner->types[i]);
        inner->arguments[i] =
            call->types[i].is_pointer ? new_variable(call, type) : builtin_resize_float(call, call->arguments[i], type);
    }
    LLVMValueRef result = expand_call(inner);
    if (!result || LLVMTypeOf(result) != inner->result)
        return NULL;
    for (unsigned i = 0; i < call->count; i++)
        if (call->types[i].is_pointer) {
            LLVMValueRef value =
                LLVMBuildLoad2(call->builder, llvm_type(call, inner->types[i]), inner->arguments[i], "");
            LLVMBuildStore(call->builder, builtin_resize_float(call, value, llvm_type(call, call->types[i])),
                           call->arguments[i]);
        }
    return builtin_resize_float(call, result, call->result);
}

LLVMValueRef expand_as_float(struct builtin_call *call)
{
    struct builtin_call inner = *call;
    for (unsigned i = 0; i < call->count; i++)
        if (is_half(call->types[i]))
            inner.types[i].bits = 32;
    if (is_float_type(scalar_type(call->result)))
        inner.result = floats_like(call->result, 32);
    return expand_adapted(call, &inner);
}

// Only the math functions are derived. All have numbers as arguments and results, with as many lanes or with one.
static bool is_elementwise(const struct builtin_call *call)
{
    for (unsigned i = 0; i < call->count; i++) {
        struct source_type type = call->types[i];
        if (!type.bits || (type.lanes != lane_count(call->result) && (type.lanes != 1 || type.is_pointer)))
            return false;
    }
    return call->count && scalar_bits(call->result);
}

static LLVMValueRef derive(struct builtin_call *call)
{
    bool has_half = false;
    bool has_shared_pointer = false;
    for (unsigned i = 0; i < call->count; i++) {
        has_half |= is_half(call->types[i]);
        has_shared_pointer |= call->types[i].is_pointer && pointer_space(call->arguments[i]) != ADDRESS_PRIVATE;
    }
    struct builtin_call inner = *call;
    if (has_shared_pointer)
        return expand_adapted(call, &inner);
    if (is_vector_type(call->result))
        return expand_each_lane(call, expand_call);
    return has_half ? expand_as_float(call) : NULL;
}

LLVMValueRef expand_call(struct builtin_call *call)
{
    LLVMValueRef value = expand_from_table(call);
    const char *symbol = value ? NULL : mangle(call);
    if (symbol)
        value = build_library_call(call->program, call->builder, symbol, call->arguments, call->count);
    return value || !is_elementwise(call) ? value : derive(call);
}

LLVMValueRef build_float_builtin(const struct builtin_call *from, const char *name, LLVMValueRef *arguments,
                                 unsigned count)
{
    struct builtin_call call = {.program = from->program, .builder = from->builder, .name = name, .count = count};
    call.result = LLVMTypeOf(arguments[0]);
    for (unsigned i = 0; i < count; i++) {
        LLVMTypeRef type = LLVMTypeOf(arguments[i]);
        enum type_kind kind = is_float_type(scalar_type(type)) ? TYPE_FLOAT : TYPE_SIGNED;
        call.arguments[i] = arguments[i];
        call.types[i] = (struct source_type){.kind = kind, .bits = scalar_bits(type), .lanes = lane_count(type)};
    }
    return expand_call(&call);
}

LLVMTypeRef function_type_for(LLVMTypeRef result, LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef types[MOST_LANES];
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    return LLVMFunctionType(result, types, count, false);
}

LLVMValueRef expand_in_function(struct builtin_call *call, expander *expand)
{
    LLVMTypeRef type = function_type_for(call->result, call->arguments, call->count);
    LLVMValueRef function = LLVMAddFunction(call->program->module, "acl.expansion", type);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    add_function_attribute(function, "alwaysinline", 0);
    add_function_attribute(function, "convergent", 0);

    struct builtin_call inner = *call;
    for (unsigned i = 0; i < call->count; i++)
        if (!LLVMIsAConstant(call->arguments[i]))
            inner.arguments[i] = LLVMGetParam(function, i);
    inner.builder = LLVMCreateBuilderInContext(context_of(call));
    LLVMPositionBuilderAtEnd(inner.builder, LLVMAppendBasicBlockInContext(context_of(call), function, ""));
    LLVMValueRef value = expand(&inner);
    LLVMBuildRet(inner.builder, LLVMGetTypeKind(call->result) == LLVMVoidTypeKind ? NULL : value);
    LLVMDisposeBuilder(inner.builder);
    return LLVMBuildCall2(call->builder, type, function, call->arguments, call->count, "");
}
