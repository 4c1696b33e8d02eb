// cl_khr_integer_dot_product and Arm's extensions of the same kind. A third argument is added to the product.
#include "builtins/expand/build.h"
#include "builtins/expand/tables.h"

#include <string.h>

static LLVMValueRef accumulate(const struct builtin_call *call, LLVMValueRef product)
{
    if (call->count < 3)
        return product;
    if (!strstr(call->name, "_sat"))
        return builtin_operate(call, LLVMAdd, product, call->arguments[2]);
    return APPLY(call, is_signed(call, 2) ? INTRINSIC_SADD_SAT : INTRINSIC_UADD_SAT, product, call->arguments[2]);
}

static LLVMValueRef dot_of_bytes(const struct builtin_call *call, bool is_a_signed, bool is_b_signed)
{
    LLVMValueRef a = builtin_reinterpret(call, call->arguments[0], call->result);
    LLVMValueRef b = builtin_reinterpret(call, call->arguments[1], call->result);
    return accumulate(
        call, APPLY(call, INTRINSIC_DOT4X8, a, b, builtin_word(call, is_a_signed), builtin_word(call, is_b_signed)));
}

static LLVMValueRef expand_dot(struct builtin_call *call)
{
    if (call->types[0].bits == 8 && call->types[0].lanes == 4)
        return dot_of_bytes(call, is_signed(call, 0), is_signed(call, 1));
    LLVMValueRef a = builtin_resize(call, call->arguments[0], 32, is_signed(call, 0));
    LLVMValueRef b = builtin_resize(call, call->arguments[1], 32, is_signed(call, 1));
    return accumulate(call, fold_lanes(call, LLVMAdd, builtin_operate(call, LLVMMul, a, b)));
}

// The suffix starts with s or u for each operand.
static LLVMValueRef expand_packed_dot(struct builtin_call *call)
{
    return dot_of_bytes(call, call->suffix[0] == 's', call->suffix[0] && call->suffix[1] == 's');
}

const struct builtin dot_product_builtins[] = {
    {"dot", "w:II", expand_dot, 0},
    {"dot_acc_sat", "w:IIw", expand_dot, 0},
    {"dot_4x8packed_*", "w:ww", expand_packed_dot, 0},
    {"dot_acc_sat_4x8packed_*", "w:www", expand_packed_dot, 0},
    {"arm_dot", "w:II", expand_dot, 0},
    {"arm_dot_acc", "w:IIw", expand_dot, 0},
    {"arm_dot_acc_sat", "w:IIw", expand_dot, 0},
    {0},
};
