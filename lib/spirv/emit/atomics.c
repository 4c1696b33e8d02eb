// Atomics, fences and barriers, in the GLSL450 memory model.
#include "spirv/emit/memory.h"

// Vulkan 1.0 has no subgroup memory scope, and the work-group's includes it.
static uint32_t memory_scope(struct emitter *e, enum scope scope)
{
    return constant_word(e->module, scope == SCOPE_DEVICE ? SpvScopeDevice : SpvScopeWorkgroup);
}

static uint32_t semantics(struct emitter *e, enum ordering ordering, unsigned fence_flags)
{
    static const uint32_t orders[] = {
        [ORDERING_ACQUIRE] = SpvMemorySemanticsAcquireMask,
        [ORDERING_RELEASE] = SpvMemorySemanticsReleaseMask,
        [ORDERING_ACQUIRE_RELEASE] = SpvMemorySemanticsAcquireReleaseMask,
    };
    uint32_t memory = (fence_flags & FENCE_LOCAL ? SpvMemorySemanticsWorkgroupMemoryMask : 0) |
                      (fence_flags & FENCE_GLOBAL ? SpvMemorySemanticsUniformMemoryMask : 0) |
                      (fence_flags & FENCE_IMAGE ? SpvMemorySemanticsImageMemoryMask : 0);
    return constant_word(e->module, orders[ordering] && memory ? orders[ordering] | memory : 0);
}

static void emit_fence(struct emitter *e, enum scope scope, enum ordering ordering, unsigned flags)
{
    if (flags && ordering != ORDERING_RELAXED)
        STATEMENT(e, SpvOpMemoryBarrier, memory_scope(e, scope), semantics(e, ordering, flags));
}

uint32_t emit_barrier(struct emitter *e, enum intrinsic intrinsic, LLVMValueRef call)
{
    enum scope scope = constant_operand(call, 0);
    unsigned flags = constant_operand(call, 2) & (FENCE_LOCAL | FENCE_GLOBAL | FENCE_IMAGE);
    if (intrinsic == INTRINSIC_BARRIER) {
        uint32_t waiting = scope == SCOPE_SUBGROUP ? subgroup_scope(e, call) : memory_scope(e, SCOPE_WORK_GROUP);
        STATEMENT(e, SpvOpControlBarrier, waiting, memory_scope(e, constant_operand(call, 1)),
                  semantics(e, ORDERING_ACQUIRE_RELEASE, flags));
    } else {
        emit_fence(e, scope, constant_operand(call, 1), flags);
    }
    return 0;
}

static uint32_t emit_atomic_operation(struct emitter *e, LLVMValueRef call)
{
    static const SpvOp opcodes[] = {
        [ATOMIC_EXCHANGE] = SpvOpAtomicExchange, [ATOMIC_ADD] = SpvOpAtomicIAdd,  [ATOMIC_SUB] = SpvOpAtomicISub,
        [ATOMIC_AND] = SpvOpAtomicAnd,           [ATOMIC_OR] = SpvOpAtomicOr,     [ATOMIC_XOR] = SpvOpAtomicXor,
        [ATOMIC_SMIN] = SpvOpAtomicSMin,         [ATOMIC_SMAX] = SpvOpAtomicSMax, [ATOMIC_UMIN] = SpvOpAtomicUMin,
        [ATOMIC_UMAX] = SpvOpAtomicUMax,
    };
    uint32_t object = constant_operand(call, 0), type = type_of(e, call);
    bool is_local = storage_of(e, object) == SpvStorageClassWorkgroup, is_long = scalar_bits(LLVMTypeOf(call)) == 64;
    struct element element = {.size = is_long ? 8 : 4, .is_long = is_long};
    if (is_local && element_for(e, object, element.size).size != element.size)
        report_unsupported(e->program, call, "Vulkan cannot mix 32-bit and 64-bit atomics in one local variable");
    if (is_long) {
        require_capability(e->module, SpvCapabilityInt64Atomics);
        e->extra_features |= 1U << (is_local ? FEATURE_SHARED_ATOMICS_64 : FEATURE_BUFFER_ATOMICS_64);
    }
    uint32_t pointer = element_pointer(e, object, element, offset_of(e, call));
    uint32_t scope = memory_scope(e, is_local ? SCOPE_WORK_GROUP : constant_operand(call, 3));
    enum atomic_operation operation = constant_operand(call, 2);
    enum ordering ordering = constant_operand(call, 4);
    const unsigned memory = FENCE_LOCAL | FENCE_GLOBAL;
    switch (operation) {
    case ATOMIC_LOAD:
        return OP(e, SpvOpAtomicLoad, type, pointer, scope, semantics(e, ordering & ORDERING_ACQUIRE, memory));
    case ATOMIC_STORE:
        STATEMENT(e, SpvOpAtomicStore, pointer, scope, semantics(e, ordering & ORDERING_RELEASE, memory),
                  operand_id(e, call, 5));
        return operand_id(e, call, 5);
    case ATOMIC_COMPARE_EXCHANGE:
        return OP(e, SpvOpAtomicCompareExchange, type, pointer, scope, semantics(e, ordering, memory),
                  semantics(e, ordering & ORDERING_ACQUIRE, memory), operand_id(e, call, 5), operand_id(e, call, 6));
    default:
        return OP(e, opcodes[operation], type, pointer, scope, semantics(e, ordering, memory), operand_id(e, call, 5));
    }
}

// Some drivers ignore the ordering on an atomic itself, and need it said again by fences.
uint32_t emit_atomic(struct emitter *e, LLVMValueRef call)
{
    enum scope scope = constant_operand(call, 3);
    enum ordering fenced = e->options->hack_atomic_barriers ? constant_operand(call, 4) : ORDERING_RELAXED;
    emit_fence(e, scope, fenced & ORDERING_RELEASE, FENCE_LOCAL | FENCE_GLOBAL);
    uint32_t result = emit_atomic_operation(e, call);
    emit_fence(e, scope, fenced & ORDERING_ACQUIRE, FENCE_LOCAL | FENCE_GLOBAL);
    return result;
}
