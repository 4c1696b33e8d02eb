// Selects loads, stores, atomics and barriers. The GPU's whole address space lies below 4 GiB, so the high word of
// every address is zero.
#include "bifrost/codegen/select/select.h"
#include "support/numbers.h"

#define SHARED_SPACES (BIR_GLOBAL | BIR_LOCAL)

struct place {
    struct bir_operand address;
    uint32_t segment;
    uint8_t space; // 0 if nothing writes it
};

struct access_size {
    unsigned bytes;
    enum bi_opcode load, store;
};

static const struct access_size *size_of_access(unsigned bytes)
{
    static const struct access_size sizes[] = {
        {1, BI_OP_LOAD_I8, BI_OP_STORE_I8},    {2, BI_OP_LOAD_I16, BI_OP_STORE_I16},
        {4, BI_OP_LOAD_I32, BI_OP_STORE_I32},  {8, BI_OP_LOAD_I64, BI_OP_STORE_I64},
        {12, BI_OP_LOAD_I96, BI_OP_STORE_I96}, {16, BI_OP_LOAD_I128, BI_OP_STORE_I128}};
    const struct access_size *size = sizes;
    while (size->bytes < bytes)
        size++;
    return size;
}

static struct place place_of(struct selector *s, LLVMValueRef call)
{
    const struct object *object = isel_object(s, call, 0);
    struct bir_operand offset = isel_operand(s, call, 1);
    switch (object->kind) {
    case SPACE_LOCAL: return (struct place){offset, BI_WLS, BIR_LOCAL};
    case SPACE_PRIVATE: return (struct place){offset, BI_TL, BIR_PRIVATE};
    case OBJECT_ARGUMENT:
        return (struct place){bir_add(s->builder, isel_argument_address(s, object->argument), offset), 0, 0};
    default: return (struct place){offset, 0, BIR_GLOBAL};
    }
}

static struct bir_instr *load(struct selector *s, struct place place, unsigned bytes)
{
    struct bir_instr *instr =
        bir_emit(s->builder, size_of_access(bytes)->load, place.segment | (bytes < 4 ? BI_ZEXT : 0),
                 BIR_SOURCES(place.address), (bytes + 3) / 4);
    instr->reads = place.space;
    return instr;
}

static struct bir_instr *store(struct selector *s, struct place place, unsigned bytes, LLVMValueRef data)
{
    struct bir_instr *instr =
        bir_emit(s->builder, size_of_access(bytes)->store, place.segment, BIR_SOURCES(place.address), 0);
    for (unsigned word = 0; 4 * word < bytes; word++)
        bir_add_staging(instr, isel_word(s, data, word));
    instr->writes = place.space;
    return instr;
}

// Bytes beyond the argument, such as a wide load's padding, read as zero.
static bool select_argument(struct selector *s, LLVMValueRef call, uint32_t argument, unsigned bytes)
{
    struct bir_operand words[BIR_MAX_STAGING] = {0};
    uint64_t start = constant_operand(call, 1), end = MIN(start + bytes, s->kernel->signature.arguments[argument].size);
    for (uint64_t from = start; from < end; from += 4)
        words[(from - start) / 4] =
            isel_uniform(s, BI_UNIFORM_ARGUMENT, argument, (uint32_t)from, (uint32_t)MIN(end - from, 4));
    return isel_define_words(s, call, words, BIR_MAX_STAGING);
}

static bool select_load(struct selector *s, LLVMValueRef call)
{
    const struct object *object = isel_object(s, call, 0);
    unsigned bytes = constant_operand(call, 2), flags = constant_operand(call, 4);
    if (object->kind == OBJECT_ARGUMENT && LLVMIsAConstantInt(LLVMGetOperand(call, 1)))
        return select_argument(s, call, object->argument, bytes);
    struct bir_instr *instr = load(s, place_of(s, call), bytes);
    if (flags & ACCESS_VOLATILE)
        instr->writes = instr->reads & SHARED_SPACES ? SHARED_SPACES : instr->reads;
    else if (flags & ACCESS_INVARIANT)
        instr->reads = 0;
    return isel_define_results(s, call, instr);
}

static bool select_store(struct selector *s, LLVMValueRef call)
{
    struct bir_instr *instr = store(s, place_of(s, call), constant_operand(call, 2), LLVMGetOperand(call, 5));
    if ((constant_operand(call, 4) & ACCESS_VOLATILE) && (instr->writes & SHARED_SPACES))
        instr->writes = SHARED_SPACES;
    return true;
}

static uint32_t operation_with_one(uint32_t operation, struct bir_operand value)
{
    if (operation == BI_AADD && bir_is_literal(value, UINT32_MAX))
        return BI_ADEC;
    switch (bir_is_literal(value, 1) ? operation : 0) {
    case BI_AADD: return BI_AINC;
    case BI_AUMAX: return BI_AUMAX1;
    case BI_ASMAX: return BI_ASMAX1;
    case BI_AOR: return BI_AOR1;
    default: return 0;
    }
}

// SEG_ADD takes a whole tuple, so a loop finds only the base that way, which can be hoisted.
static struct bir_operand full_address(struct bir_builder *builder, struct place place)
{
    if (!place.segment)
        return place.address;
    if (!builder->block->loop || place.address.kind != BIR_VALUE)
        return bir_op(builder, BI_OP_SEG_ADD, place.segment, place.address);
    return bir_add(builder, bir_op(builder, BI_OP_SEG_ADD, place.segment, bir_literal(0)), place.address);
}

// These have no segment. They return two opaque words, from which ATOM_POST makes the old value.
static struct bir_operand combine(struct selector *s, struct place place, uint32_t operation, struct bir_operand value)
{
    struct bir_builder *builder = s->builder;
    struct bir_operand address = full_address(builder, place);
    uint32_t with_one = operation_with_one(operation, value);
    struct bir_instr *instr = bir_emit(builder, with_one ? BI_OP_ATOM_C1_RETURN_I32 : BI_OP_ATOM_C_RETURN_I32,
                                       with_one ? with_one : operation, BIR_SOURCES(address, bir_literal(0), value), 2);
    if (!with_one)
        bir_add_staging(instr, value);
    instr->writes = SHARED_SPACES;
    return bir_op(builder, BI_OP_ATOM_POST_I32, operation, bir_value(instr->results[0]), bir_value(instr->results[1]));
}

static struct bir_instr *exchange(struct selector *s, struct place place, enum bi_opcode opcode,
                                  struct bir_operand value)
{
    struct bir_instr *instr = bir_emit(s->builder, opcode, place.segment, BIR_SOURCES(place.address), 1);
    bir_add_staging(instr, value);
    return instr;
}

// Plain accesses are not known to reach other cores during a job, so they serve only for local memory.
static bool select_atomic(struct selector *s, LLVMValueRef call)
{
    static const uint32_t combiners[] = {[ATOMIC_ADD] = BI_AADD,   [ATOMIC_AND] = BI_AAND,   [ATOMIC_OR] = BI_AOR,
                                         [ATOMIC_XOR] = BI_AXOR,   [ATOMIC_SMIN] = BI_ASMIN, [ATOMIC_SMAX] = BI_ASMAX,
                                         [ATOMIC_UMIN] = BI_AUMIN, [ATOMIC_UMAX] = BI_AUMAX};
    struct place place = place_of(s, call);
    enum atomic_operation operation = constant_operand(call, 2);
    struct bir_operand value = isel_operand(s, call, 5);
    struct bir_instr *instr = NULL;
    switch (operation) {
    case ATOMIC_LOAD:
        if (!place.segment)
            return isel_define(s, call, combine(s, place, BI_AOR, bir_literal(0)));
        instr = load(s, place, sizeof(uint32_t));
        break;
    case ATOMIC_STORE:
    case ATOMIC_EXCHANGE: instr = exchange(s, place, BI_OP_AXCHG_I32, value); break;
    case ATOMIC_COMPARE_EXCHANGE:
        instr = exchange(s, place, BI_OP_ACMPXCHG_I32, value);
        bir_add_staging(instr, isel_operand(s, call, 6));
        break;
    case ATOMIC_SUB:
        value =
            value.kind == BIR_LITERAL ? bir_literal(0 - value.index) : bir_subtract(s->builder, bir_literal(0), value);
        return isel_define(s, call, combine(s, place, BI_AADD, value));
    default: return isel_define(s, call, combine(s, place, combiners[operation], value));
    }
    instr->writes = SHARED_SPACES;
    return isel_define_results(s, call, instr);
}

static struct bir_operand address_of(struct selector *s, const struct object *object)
{
    switch (object->kind) {
    case OBJECT_ARGUMENT: return isel_uniform(s, BI_UNIFORM_ARGUMENT, object->argument, 0, sizeof(uint32_t));
    case OBJECT_CONSTANT_DATA: return isel_uniform(s, BI_UNIFORM_CONSTANT_DATA, 0, 0, sizeof(uint32_t));
    case OBJECT_GLOBAL_DATA: return isel_uniform(s, BI_UNIFORM_GLOBAL_DATA, 0, 0, sizeof(uint32_t));
    case OBJECT_PRINTF_BUFFER: return isel_uniform(s, BI_UNIFORM_PRINTF_BUFFER, 0, 0, sizeof(uint32_t));
    default: return bir_literal(0);
    }
}

// A warp runs in step, so its barrier is only a fence.
static bool select_barrier(struct selector *s, LLVMValueRef call)
{
    if (constant_operand(call, 0) == SCOPE_SUBGROUP) {
        s->has_fence = true;
        return true;
    }
    bir_emit(s->builder, BI_OP_BARRIER, 0, BIR_SOURCES(bir_literal(0)), 0)->writes = SHARED_SPACES;
    s->output->flags |= BI_KERNEL_HAS_BARRIER;
    return true;
}

bool select_memory(struct selector *s, LLVMValueRef call, enum intrinsic intrinsic)
{
    switch (intrinsic) {
    case INTRINSIC_LOAD: return select_load(s, call);
    case INTRINSIC_STORE: return select_store(s, call);
    case INTRINSIC_ATOMIC: return select_atomic(s, call);
    case INTRINSIC_ADDRESS: return isel_define(s, call, address_of(s, isel_object(s, call, 0)));
    case INTRINSIC_BARRIER: return select_barrier(s, call);
    case INTRINSIC_FENCE: s->has_fence = true; return true;
    default: return false;
    }
}
