// The work-item functions. The intrinsics give i32 and take a constant dimension; the source need do neither.
#include "builtins/expand/work_item.h"

#include "builtins/expand/build.h"
#include "builtins/expand/tables.h"

enum { DIMENSIONS = 3 };

LLVMValueRef launch_value(const struct builtin_call *call, enum intrinsic intrinsic, unsigned dimension)
{
    return BUILD_INTRINSIC(call->builder, intrinsic, word_type(call), builtin_word(call, dimension));
}

static LLVMValueRef as_result(const struct builtin_call *call, LLVMValueRef value)
{
    return builtin_resize(call, value, scalar_bits(call->result), false);
}

static LLVMValueRef by_dimension(struct builtin_call *call, unsigned beyond_the_last)
{
    LLVMValueRef dimension = call->arguments[0];
    if (LLVMIsAConstantInt(dimension) && LLVMConstIntGetZExtValue(dimension) < DIMENSIONS)
        return as_result(call, launch_value(call, call->variant, (unsigned)LLVMConstIntGetZExtValue(dimension)));
    LLVMValueRef value = builtin_word(call, beyond_the_last);
    for (unsigned i = 0; i < DIMENSIONS; i++)
        value = builtin_choose(call, builtin_compare_with(call, LLVMIntEQ, dimension, i),
                               launch_value(call, call->variant, i), value);
    return as_result(call, value);
}

static LLVMValueRef expand_id(struct builtin_call *call)
{
    return by_dimension(call, 0);
}

static LLVMValueRef expand_size(struct builtin_call *call)
{
    return by_dimension(call, 1);
}

static LLVMValueRef expand_work_dim(struct builtin_call *call)
{
    return build_intrinsic(call->builder, INTRINSIC_WORK_DIM, call->result, NULL, 0);
}

static LLVMValueRef linear_id(const struct builtin_call *call, bool is_global, unsigned bits)
{
    LLVMValueRef linear = NULL;
    for (unsigned i = DIMENSIONS; i-- > 0;) {
        LLVMValueRef id = launch_value(call, is_global ? INTRINSIC_GLOBAL_ID : INTRINSIC_LOCAL_ID, i);
        if (is_global)
            id = builtin_operate(call, LLVMSub, id, launch_value(call, INTRINSIC_GLOBAL_OFFSET, i));
        id = builtin_resize(call, id, bits, false);
        if (linear) {
            LLVMValueRef size = launch_value(call, is_global ? INTRINSIC_GLOBAL_SIZE : INTRINSIC_LOCAL_SIZE, i);
            id = builtin_operate(call, LLVMAdd,
                                 builtin_operate(call, LLVMMul, linear, builtin_resize(call, size, bits, false)), id);
        }
        linear = id;
    }
    return linear;
}

LLVMValueRef local_linear_id(const struct builtin_call *call)
{
    return linear_id(call, false, 32);
}

LLVMValueRef group_size(const struct builtin_call *call, enum intrinsic sizes)
{
    LLVMValueRef size = launch_value(call, sizes, 0);
    for (unsigned i = 1; i < DIMENSIONS; i++)
        size = builtin_operate(call, LLVMMul, size, launch_value(call, sizes, i));
    return size;
}

static LLVMValueRef expand_global_linear_id(struct builtin_call *call)
{
    return linear_id(call, true, scalar_bits(call->result));
}

static LLVMValueRef expand_local_linear_id(struct builtin_call *call)
{
    return as_result(call, local_linear_id(call));
}

const struct builtin work_item_builtins[] = {
    {"get_global_id", "s:w", expand_id, INTRINSIC_GLOBAL_ID},
    {"get_local_id", "s:w", expand_id, INTRINSIC_LOCAL_ID},
    {"get_group_id", "s:w", expand_id, INTRINSIC_GROUP_ID},
    {"get_global_offset", "s:w", expand_id, INTRINSIC_GLOBAL_OFFSET},
    {"get_global_size", "s:w", expand_size, INTRINSIC_GLOBAL_SIZE},
    {"get_local_size", "s:w", expand_size, INTRINSIC_LOCAL_SIZE},
    {"get_enqueued_local_size", "s:w", expand_size, INTRINSIC_ENQUEUED_LOCAL_SIZE},
    {"get_num_groups", "s:w", expand_size, INTRINSIC_NUM_GROUPS},
    {"get_work_dim", "w:", expand_work_dim, 0},
    {"get_global_linear_id", "s:", expand_global_linear_id, 0},
    {"get_local_linear_id", "s:", expand_local_linear_id, 0},
    {0},
};
