// Barriers, fences, and the functions that ask about a generic pointer.
#include "builtins/expand/build.h"
#include "builtins/expand/memory_model.h"
#include "builtins/expand/tables.h"

// The values of Clang's memory_order and memory_scope enumerations.
enum { ORDER_RELAXED, ORDER_ACQUIRE = 2, ORDER_RELEASE, ORDER_ACQ_REL, ORDER_SEQ_CST };
enum { MEMORY_SCOPE_WORK_ITEM, MEMORY_SCOPE_WORK_GROUP, MEMORY_SCOPE_DEVICE, MEMORY_SCOPE_SUB_GROUP = 4 };

static unsigned constant_argument(const struct builtin_call *call, unsigned argument, unsigned otherwise)
{
    bool is_known = argument < call->count && LLVMIsAConstantInt(call->arguments[argument]);
    return is_known ? (unsigned)LLVMConstIntGetZExtValue(call->arguments[argument]) : otherwise;
}

LLVMAtomicOrdering order_argument(const struct builtin_call *call, unsigned argument)
{
    switch (constant_argument(call, argument, ORDER_SEQ_CST)) {
    case ORDER_RELAXED: return LLVMAtomicOrderingMonotonic;
    case ORDER_ACQUIRE: return LLVMAtomicOrderingAcquire;
    case ORDER_RELEASE: return LLVMAtomicOrderingRelease;
    case ORDER_ACQ_REL: return LLVMAtomicOrderingAcquireRelease;
    default: return LLVMAtomicOrderingSequentiallyConsistent;
    }
}

enum scope scope_argument(const struct builtin_call *call, unsigned argument)
{
    switch (constant_argument(call, argument, MEMORY_SCOPE_DEVICE)) {
    case MEMORY_SCOPE_SUB_GROUP: return SCOPE_SUBGROUP;
    case MEMORY_SCOPE_WORK_ITEM:
    case MEMORY_SCOPE_WORK_GROUP: return SCOPE_WORK_GROUP;
    default: return SCOPE_DEVICE;
    }
}

static unsigned flags_argument(const struct builtin_call *call)
{
    const unsigned all = FENCE_LOCAL | FENCE_GLOBAL | FENCE_IMAGE;
    return constant_argument(call, 0, all) & all;
}

LLVMValueRef build_barrier(const struct builtin_call *call, enum scope waiting, enum scope memory, unsigned fence_flags)
{
    return BUILD_INTRINSIC(call->builder, INTRINSIC_BARRIER, LLVMVoidTypeInContext(context_of(call)),
                           builtin_word(call, waiting), builtin_word(call, memory), builtin_word(call, fence_flags));
}

static LLVMValueRef expand_barrier(struct builtin_call *call)
{
    enum scope waiting = call->variant;
    return build_barrier(call, waiting, call->count > 1 ? scope_argument(call, 1) : waiting, flags_argument(call));
}

static LLVMValueRef build_fence(const struct builtin_call *call, enum scope scope, enum ordering ordering)
{
    unsigned flags = flags_argument(call);
    if (!flags || ordering == ORDERING_RELAXED)
        return builtin_word(call, 0);
    // Nothing outside the work-group sees its local memory.
    if (flags == FENCE_LOCAL && scope == SCOPE_DEVICE)
        scope = SCOPE_WORK_GROUP;
    return BUILD_INTRINSIC(call->builder, INTRINSIC_FENCE, call->result, builtin_word(call, scope),
                           builtin_word(call, ordering), builtin_word(call, flags));
}

// OpenCL C 1.2 has no other way to order accesses between work-groups, so programs rely on this one to do it.
static LLVMValueRef expand_mem_fence(struct builtin_call *call)
{
    return build_fence(call, SCOPE_DEVICE, call->variant);
}

static LLVMValueRef expand_work_item_fence(struct builtin_call *call)
{
    enum scope scope = scope_argument(call, 2);
    switch (order_argument(call, 1)) {
    case LLVMAtomicOrderingMonotonic: return build_fence(call, scope, ORDERING_RELAXED);
    case LLVMAtomicOrderingAcquire: return build_fence(call, scope, ORDERING_ACQUIRE);
    case LLVMAtomicOrderingRelease: return build_fence(call, scope, ORDERING_RELEASE);
    default: return build_fence(call, scope, ORDERING_ACQUIRE_RELEASE);
    }
}

static LLVMValueRef points_into(const struct builtin_call *call, enum address_space space)
{
    LLVMValueRef operands[] = {call->arguments[0], builtin_word(call, space)};
    LLVMTypeRef type = function_type_for(LLVMInt1TypeInContext(context_of(call)), operands, 2);
    LLVMValueRef function = LLVMGetNamedFunction(call->program->module, "acl.points_into");
    if (!function) {
        function = LLVMAddFunction(call->program->module, "acl.points_into", type);
        add_function_attribute(function, "memory", 0);
        add_function_attribute(function, "nounwind", 0);
        add_function_attribute(function, "willreturn", 0);
    }
    return LLVMBuildCall2(call->builder, type, function, operands, 2, "");
}

static LLVMValueRef expand_to_space(struct builtin_call *call)
{
    if (pointer_space(call->arguments[0]) != ADDRESS_GENERIC)
        return NULL;
    LLVMValueRef cast = LLVMBuildPointerCast(call->builder, call->arguments[0], call->result, "");
    return builtin_choose(call, points_into(call, call->variant), cast, LLVMConstNull(call->result));
}

static LLVMValueRef expand_get_fence(struct builtin_call *call)
{
    if (pointer_space(call->arguments[0]) != ADDRESS_GENERIC)
        return NULL;
    return builtin_choose(call, points_into(call, ADDRESS_LOCAL), builtin_word(call, FENCE_LOCAL),
                          builtin_word(call, FENCE_GLOBAL));
}

const struct builtin synchronisation_builtins[] = {
    {"barrier", "v:w", expand_barrier, SCOPE_WORK_GROUP},
    {"work_group_barrier", "v:w", expand_barrier, SCOPE_WORK_GROUP},
    {"work_group_barrier", "v:ww", expand_barrier, SCOPE_WORK_GROUP},
    {"sub_group_barrier", "v:w", expand_barrier, SCOPE_SUBGROUP},
    {"sub_group_barrier", "v:ww", expand_barrier, SCOPE_SUBGROUP},
    {"mem_fence", "v:w", expand_mem_fence, ORDERING_ACQUIRE_RELEASE},
    {"read_mem_fence", "v:w", expand_mem_fence, ORDERING_ACQUIRE},
    {"write_mem_fence", "v:w", expand_mem_fence, ORDERING_RELEASE},
    {"atomic_work_item_fence", "v:www", expand_work_item_fence, 0},
    {"__to_global", "P:P", expand_to_space, ADDRESS_GLOBAL},
    {"__to_local", "P:P", expand_to_space, ADDRESS_LOCAL},
    {"__to_private", "P:P", expand_to_space, ADDRESS_PRIVATE},
    {"get_fence", "w:P", expand_get_fence, 0},
    {0},
};
