// The work-group functions and asynchronous copies. They need nothing of the device but local memory and barriers.
#include "builtins/expand/build.h"
#include "builtins/expand/combine.h"
#include "builtins/expand/memory_model.h"
#include "builtins/expand/tables.h"
#include "builtins/expand/work_item.h"
#include "support/numbers.h"

// A scan of a larger group goes through this many work-items at a time.
enum { SLOTS = 256 };

static LLVMValueRef local_barrier(const struct builtin_call *call)
{
    return build_barrier(call, SCOPE_WORK_GROUP, SCOPE_WORK_GROUP, FENCE_LOCAL);
}

// Calls can share this memory, since each ends with a barrier.
static LLVMValueRef scratch(const struct builtin_call *call, unsigned slots)
{
    unsigned slot_bytes = MAX(scalar_bits(call->result) / 8, 4);
    const char *name = arena_printf(call->program->arena, "acl.scratch.%ux%u", slots, slot_bytes);
    LLVMValueRef variable = LLVMGetNamedGlobal(call->program->module, name);
    if (!variable) {
        LLVMTypeRef type = LLVMArrayType2(word_type(call), slots * slot_bytes / 4);
        variable = LLVMAddGlobalInAddressSpace(call->program->module, type, name, ADDRESS_LOCAL);
        LLVMSetInitializer(variable, LLVMGetUndef(type));
        LLVMSetLinkage(variable, LLVMInternalLinkage);
        LLVMSetAlignment(variable, slot_bytes);
    }
    return variable;
}

static LLVMValueRef load(const struct builtin_call *call, LLVMValueRef address)
{
    return LLVMBuildLoad2(call->builder, call->result, address, "");
}

static void store_if(const struct builtin_call *call, LLVMValueRef condition, LLVMValueRef address, LLVMValueRef value)
{
    LLVMBasicBlockRef after = begin_if(call, condition);
    LLVMBuildStore(call->builder, value, address);
    end_if(call, after);
}

static LLVMValueRef build_broadcast(struct builtin_call *call)
{
    LLVMValueRef is_source = LLVMConstAllOnes(LLVMInt1TypeInContext(context_of(call)));
    for (unsigned i = 0; i < 3; i++) {
        LLVMValueRef id =
            i + 1 < call->count ? builtin_resize(call, call->arguments[i + 1], 32, false) : builtin_word(call, 0);
        is_source = builtin_operate(
            call, LLVMAnd, builtin_compare(call, LLVMIntEQ, launch_value(call, INTRINSIC_LOCAL_ID, i), id), is_source);
    }
    store_if(call, is_source, scratch(call, 1), call->arguments[0]);
    local_barrier(call);
    LLVMValueRef value = load(call, scratch(call, 1));
    local_barrier(call);
    return value;
}

// Half goes as float, so that local memory needs no 16-bit accesses.
static LLVMValueRef expand_collective(struct builtin_call *call, expander *build)
{
    if (is_vector_type(call->result))
        return NULL;
    return call->result == floats_like(call->result, 16) ? expand_as_float(call) : expand_in_function(call, build);
}

static LLVMValueRef expand_broadcast(struct builtin_call *call)
{
    return expand_collective(call, build_broadcast);
}

// Slot 0 stands in where `is_valid` is false, so that the address is always good.
static LLVMValueRef slot_address(const struct builtin_call *call, LLVMValueRef is_valid, LLVMValueRef slot)
{
    return element_address(call, call->result, scratch(call, SLOTS),
                           builtin_choose(call, is_valid, slot, builtin_word(call, 0)));
}

// Leaves each of the first `count` slots with the combination of the values up to its own.
static void scan_slots(const struct builtin_call *call, LLVMValueRef has_slot, LLVMValueRef slot, LLVMValueRef count)
{
    store_if(call, has_slot, slot_address(call, has_slot, slot), call->arguments[0]);
    local_barrier(call);
    struct built_loop loop = begin_loop(call, builtin_word(call, 1), count);
    LLVMValueRef distance = loop.index;
    LLVMValueRef takes_part =
        builtin_operate(call, LLVMAnd, has_slot, builtin_compare(call, LLVMIntUGE, slot, distance));
    LLVMValueRef earlier = load(call, slot_address(call, takes_part, builtin_operate(call, LLVMSub, slot, distance)));
    LLVMValueRef own = slot_address(call, takes_part, slot);
    LLVMValueRef sum = builtin_combine(call, earlier, load(call, own));
    local_barrier(call);
    store_if(call, takes_part, own, sum);
    local_barrier(call);
    end_loop(call, loop, distance);
}

static LLVMValueRef build_scan(struct builtin_call *call)
{
    LLVMValueRef total = LLVMBuildAlloca(call->builder, call->result, "");
    LLVMValueRef result = LLVMBuildAlloca(call->builder, call->result, "");
    LLVMBuildStore(call->builder, identity_of(call), total);
    LLVMValueRef size = group_size(call, INTRINSIC_LOCAL_SIZE);

    struct built_loop loop = begin_loop(call, builtin_word(call, 0), size);
    LLVMValueRef slot = builtin_operate(call, LLVMSub, local_linear_id(call), loop.index);
    LLVMValueRef has_slot = builtin_compare_with(call, LLVMIntULT, slot, SLOTS);
    LLVMValueRef count =
        APPLY(call, INTRINSIC_UMIN, builtin_operate(call, LLVMSub, size, loop.index), builtin_word(call, SLOTS));
    scan_slots(call, has_slot, slot, count);
    LLVMValueRef before = load(call, total);
    if (call->variant != SCAN_REDUCE) {
        LLVMValueRef last = builtin_operate_with(call, LLVMSub, slot, call->variant == SCAN_EXCLUSIVE);
        LLVMValueRef has_last = builtin_compare_with(call, LLVMIntULT, last, SLOTS);
        LLVMValueRef sum = builtin_combine(call, before, load(call, slot_address(call, has_last, last)));
        store_if(call, has_slot, result, builtin_choose(call, has_last, sum, before));
    }
    LLVMValueRef final =
        element_address(call, call->result, scratch(call, SLOTS), builtin_operate_with(call, LLVMSub, count, 1));
    LLVMBuildStore(call->builder, builtin_combine(call, before, load(call, final)), total);
    local_barrier(call);
    end_loop(call, loop, builtin_word(call, SLOTS));
    return load(call, call->variant == SCAN_REDUCE ? total : result);
}

static LLVMValueRef expand_scan(struct builtin_call *call)
{
    return expand_collective(call, build_scan);
}

static LLVMValueRef expand_vote(struct builtin_call *call)
{
    call->name = call->variant ? "work_group_reduce_min" : "work_group_reduce_max";
    call->arguments[0] = builtin_resize(call, is_nonzero(call, call->arguments[0]), 32, false);
    return expand_call(call);
}

// The work-items share the elements out, and finish before they go on. The stride is the global side's.
static LLVMValueRef build_copy(struct builtin_call *call)
{
    struct source_type element = call->types[0];
    unsigned bytes = element.bits / 8 * (element.lanes == 3 ? 4 : element.lanes);
    LLVMTypeRef type = vector_of(LLVMIntTypeInContext(context_of(call), MIN(bytes, 4) * 8), MAX(bytes / 4, 1));
    LLVMValueRef count = call->arguments[2];
    unsigned size_bits = scalar_bits(LLVMTypeOf(count));
    LLVMValueRef step = builtin_resize(call, group_size(call, INTRINSIC_LOCAL_SIZE), size_bits, false);

    struct built_loop loop = begin_loop(call, builtin_resize(call, local_linear_id(call), size_bits, false), count);
    LLVMValueRef addresses[2];
    for (unsigned i = 0; i < 2; i++) {
        bool has_stride = call->variant && pointer_space(call->arguments[i]) != ADDRESS_LOCAL;
        LLVMValueRef index = has_stride ? builtin_operate(call, LLVMMul, loop.index, call->arguments[3]) : loop.index;
        addresses[i] = element_address(call, type, call->arguments[i], index);
    }
    LLVMValueRef value = LLVMBuildLoad2(call->builder, type, addresses[1], "");
    LLVMSetAlignment(value, bytes);
    LLVMSetAlignment(LLVMBuildStore(call->builder, value, addresses[0]), bytes);
    end_loop(call, loop, step);
    return LLVMGetUndef(call->result);
}

// Nothing reads an event, so the optimiser removes the variables that hold them.
static LLVMValueRef expand_copy(struct builtin_call *call)
{
    expand_in_function(call, build_copy);
    return LLVMGetUndef(call->result);
}

static LLVMValueRef expand_wait(struct builtin_call *call)
{
    return build_barrier(call, SCOPE_WORK_GROUP, SCOPE_WORK_GROUP, FENCE_LOCAL | FENCE_GLOBAL);
}

// Neither target can prefetch, and it is only a hint.
static LLVMValueRef expand_prefetch(struct builtin_call *call)
{
    return call->arguments[0];
}

const struct builtin work_group_builtins[] = {
    {"work_group_broadcast", "T:Ts", expand_broadcast, 0},
    {"work_group_broadcast", "T:Tss", expand_broadcast, 0},
    {"work_group_broadcast", "T:Tsss", expand_broadcast, 0},
    {"work_group_all", "w:w", expand_vote, true},
    {"work_group_any", "w:w", expand_vote, false},
    SCAN_ROWS("work_group", expand_scan),
    {"async_work_group_copy", "e:ppse", expand_copy, false},
    {"async_work_group_strided_copy", "e:ppIIe", expand_copy, true},
    {"wait_group_events", "v:wP", expand_wait, 0},
    {"prefetch", "v:Ps", expand_prefetch, 0},
    {0},
};
