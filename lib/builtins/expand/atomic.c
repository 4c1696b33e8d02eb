// The atomic functions of OpenCL C 1.x, which are relaxed, and of 2.0, as LLVM's atomic instructions on integers.
#include "builtins/expand/build.h"
#include "builtins/expand/memory_model.h"
#include "builtins/expand/tables.h"
#include "builtins/text.h"
#include "support/numbers.h"

struct atomic {
    const struct builtin_call *call;
    LLVMValueRef address;
    LLVMTypeRef type; // the integer type of the object
    LLVMAtomicOrdering order;
    enum scope scope;
};

// `order` and `scope` are the positions of those arguments, if the call has them.
static struct atomic describe(const struct builtin_call *call, unsigned order, unsigned scope)
{
    LLVMValueRef address = call->arguments[0];
    struct atomic atomic = {call, address, LLVMIntTypeInContext(context_of(call), call->types[0].bits),
                            order_argument(call, order), scope_argument(call, scope)};
    if (pointer_space(address) == ADDRESS_LOCAL)
        atomic.scope = MIN(atomic.scope, SCOPE_WORK_GROUP);
    return atomic;
}

static LLVMValueRef set_scope(struct atomic atomic, LLVMValueRef instruction)
{
    const char *name = atomic.scope == SCOPE_SUBGROUP ? "subgroup" : "workgroup";
    if (atomic.scope != SCOPE_DEVICE)
        LLVMSetAtomicSyncScopeID(instruction, LLVMGetSyncScopeID(context_of(atomic.call), name, strlen(name)));
    LLVMSetAlignment(instruction, scalar_bits(atomic.type) / 8);
    return instruction;
}

static LLVMValueRef update(struct atomic atomic, LLVMAtomicRMWBinOp operation, LLVMValueRef operand)
{
    const struct builtin_call *call = atomic.call;
    if (operation == LLVMAtomicRMWBinOpMin && !is_signed(call, 0))
        operation = LLVMAtomicRMWBinOpUMin;
    if (operation == LLVMAtomicRMWBinOpMax && !is_signed(call, 0))
        operation = LLVMAtomicRMWBinOpUMax;
    return set_scope(atomic,
                     LLVMBuildAtomicRMW(call->builder, operation, atomic.address, operand, atomic.order, false));
}

// Neither target has a stronger order than acquire-release. That is sequentially consistent if every access is an
// update.
static bool must_update(struct atomic atomic)
{
    return atomic.order == LLVMAtomicOrderingSequentiallyConsistent;
}

static LLVMValueRef make_atomic(struct atomic atomic, LLVMValueRef access, LLVMAtomicOrdering unless_relaxed)
{
    LLVMSetOrdering(access, atomic.order == LLVMAtomicOrderingMonotonic ? atomic.order : unless_relaxed);
    return set_scope(atomic, access);
}

static LLVMValueRef load(struct atomic atomic)
{
    if (must_update(atomic))
        return update(atomic, LLVMAtomicRMWBinOpOr, LLVMConstNull(atomic.type));
    return make_atomic(atomic, LLVMBuildLoad2(atomic.call->builder, atomic.type, atomic.address, ""),
                       LLVMAtomicOrderingAcquire);
}

static LLVMValueRef store(struct atomic atomic, LLVMValueRef value)
{
    if (must_update(atomic))
        return update(atomic, LLVMAtomicRMWBinOpXchg, value);
    return make_atomic(atomic, LLVMBuildStore(atomic.call->builder, value, atomic.address), LLVMAtomicOrderingRelease);
}

// Returns the old value.
static LLVMValueRef compare_exchange(struct atomic atomic, LLVMValueRef expected, LLVMValueRef desired,
                                     LLVMAtomicOrdering on_failure)
{
    LLVMBuilderRef builder = atomic.call->builder;
    LLVMValueRef pair =
        LLVMBuildAtomicCmpXchg(builder, atomic.address, expected, desired, atomic.order, on_failure, false);
    return LLVMBuildExtractValue(builder, set_scope(atomic, pair), 0, "");
}

// Floats can only be moved. Every row's value has the object's type, or for addresses one of the same width.
static bool is_supported(const struct builtin_call *call, LLVMTypeRef value, bool does_arithmetic)
{
    struct source_type object = call->types[0];
    if (object.lanes != 1 || is_vector_type(value) || scalar_bits(value) != object.bits)
        return false;
    return object.bits >= 32 && !(does_arithmetic && object.kind == TYPE_FLOAT);
}

static struct atomic describe_relaxed(const struct builtin_call *call)
{
    struct atomic atomic = describe(call, MOST_ARGUMENTS, MOST_ARGUMENTS);
    atomic.order = LLVMAtomicOrderingMonotonic;
    return atomic;
}

static LLVMValueRef update_with_argument(struct atomic atomic)
{
    const struct builtin_call *call = atomic.call;
    if (!is_supported(call, call->result, call->variant != LLVMAtomicRMWBinOpXchg))
        return NULL;
    // atomic_inc and atomic_dec have no operand.
    LLVMValueRef operand = call->count > 1 ? bits_of(call, call->arguments[1]) : constant_of(atomic.type, 1);
    return builtin_reinterpret(call, update(atomic, call->variant, operand), call->result);
}

static LLVMValueRef expand_relaxed_update(struct builtin_call *call)
{
    return update_with_argument(describe_relaxed(call));
}

static LLVMValueRef expand_update(struct builtin_call *call)
{
    return update_with_argument(describe(call, 2, 3));
}

static LLVMValueRef expand_cmpxchg(struct builtin_call *call)
{
    if (!is_supported(call, call->result, true))
        return NULL;
    return compare_exchange(describe_relaxed(call), call->arguments[1], call->arguments[2],
                            LLVMAtomicOrderingMonotonic);
}

static LLVMValueRef expand_init(struct builtin_call *call)
{
    return LLVMBuildStore(call->builder, call->arguments[1], call->arguments[0]);
}

static LLVMValueRef expand_load(struct builtin_call *call)
{
    if (!is_supported(call, call->result, false))
        return NULL;
    return builtin_reinterpret(call, load(describe(call, 1, 2)), call->result);
}

static LLVMValueRef expand_store(struct builtin_call *call)
{
    if (!is_supported(call, LLVMTypeOf(call->arguments[1]), false))
        return NULL;
    return store(describe(call, 2, 3), bits_of(call, call->arguments[1]));
}

// Only a failure writes *expected: after a success, that memory may already belong to another work-item.
static LLVMValueRef build_compare_exchange(struct builtin_call *call)
{
    struct atomic atomic = describe(call, 3, 5);
    LLVMAtomicOrdering on_failure = order_argument(call, 4);
    if (on_failure == LLVMAtomicOrderingRelease || on_failure == LLVMAtomicOrderingAcquireRelease)
        on_failure = LLVMAtomicOrderingAcquire;
    LLVMValueRef expected = LLVMBuildLoad2(call->builder, atomic.type, call->arguments[1], "");
    LLVMValueRef old = compare_exchange(atomic, expected, bits_of(call, call->arguments[2]), on_failure);
    LLVMBasicBlockRef after = begin_if(call, builtin_compare(call, LLVMIntNE, old, expected));
    LLVMBuildStore(call->builder, old, call->arguments[1]);
    end_if(call, after);
    return builtin_resize(call, builtin_compare(call, LLVMIntEQ, old, expected), scalar_bits(call->result), false);
}

static LLVMValueRef expand_compare_exchange(struct builtin_call *call)
{
    return is_supported(call, LLVMTypeOf(call->arguments[2]), false) ? expand_in_function(call, build_compare_exchange)
                                                                     : NULL;
}

static LLVMValueRef expand_flag_test_and_set(struct builtin_call *call)
{
    if (!is_supported(call, word_type(call), true))
        return NULL;
    LLVMValueRef old = update(describe(call, 1, 2), LLVMAtomicRMWBinOpXchg, builtin_word(call, 1));
    return builtin_resize(call, is_nonzero(call, old), scalar_bits(call->result), false);
}

static LLVMValueRef expand_flag_clear(struct builtin_call *call)
{
    return is_supported(call, word_type(call), true) ? store(describe(call, 1, 2), builtin_word(call, 0)) : NULL;
}

// clang-format off
#define RELAXED(name, types, expand, variant) \
    {"atomic_" name, types, expand, variant}, \
    {"atom_" name, types, expand, variant}
#define ORDERED(name, types, orders, expand, variant) \
    {"atomic_" name, types, expand, variant}, \
    {"atomic_" name "_explicit", types orders, expand, variant}, \
    {"atomic_" name "_explicit", types orders "w", expand, variant}
#define UPDATE(name, operation) \
    RELAXED(name, "I:pI", expand_relaxed_update, LLVMAtomicRMWBinOp##operation), \
    ORDERED("fetch_" name, "I:pI", "w", expand_update, LLVMAtomicRMWBinOp##operation)
// clang-format on

const struct builtin atomic_builtins[] = {
    UPDATE("add", Add),
    UPDATE("sub", Sub),
    UPDATE("and", And),
    UPDATE("or", Or),
    UPDATE("xor", Xor),
    UPDATE("min", Min),
    UPDATE("max", Max),
    RELAXED("inc", "I:p", expand_relaxed_update, LLVMAtomicRMWBinOpAdd),
    RELAXED("dec", "I:p", expand_relaxed_update, LLVMAtomicRMWBinOpSub),
    RELAXED("xchg", "T:pT", expand_relaxed_update, LLVMAtomicRMWBinOpXchg),
    RELAXED("cmpxchg", "I:pII", expand_cmpxchg, 0),
    {"atomic_init", "v:pT", expand_init, 0},
    ORDERED("load", "T:p", "w", expand_load, 0),
    ORDERED("store", "v:pT", "w", expand_store, 0),
    ORDERED("exchange", "T:pT", "w", expand_update, LLVMAtomicRMWBinOpXchg),
    ORDERED("compare_exchange_strong", "s:ppT", "ww", expand_compare_exchange, 0),
    ORDERED("compare_exchange_weak", "s:ppT", "ww", expand_compare_exchange, 0),
    ORDERED("flag_test_and_set", "s:p", "w", expand_flag_test_and_set, 0),
    ORDERED("flag_clear", "v:p", "w", expand_flag_clear, 0),
    {0},
};
