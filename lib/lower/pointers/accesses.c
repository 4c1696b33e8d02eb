// Lowers what goes through a pointer or handle. Where that may reach several objects, each gets a branch of its own.
// An access that can reach none, as through null, is undefined: it gives any value and does nothing.
#include "lower/pointers/pointers.h"

#include <string.h>

enum { SAMPLER_OPERAND = 6, MOST_IMAGE_OPERANDS = 7 };

struct request {
    struct function_memory *memory;
    LLVMValueRef instruction;
    LLVMTypeRef result; // null if there is none
    LLVMValueRef offset, value, comparand;
    uint32_t image;
};

// Builds the access to one object before `position`.
typedef LLVMValueRef access_builder(struct request *request, uint32_t object, LLVMValueRef position);

static LLVMValueRef dispatch(struct request *request, LLVMValueRef position, struct pointer pointer,
                             access_builder *build)
{
    struct lowering *lowering = request->memory->lowering;
    LLVMBuilderRef builder = lowering->builder;
    if (!pointer.targets.count)
        return request->result ? LLVMConstNull(request->result) : NULL;
    if (pointer.targets.count == 1)
        return build(request, pointer.targets.objects[0], position);

    LLVMBasicBlockRef test = bridge_split_block_before(position), join = LLVMGetInstructionParent(position);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(test));
    LLVMValueRef phi = request->result ? LLVMBuildPhi(builder, request->result, "") : NULL;
    for (uint32_t i = 0; i < pointer.targets.count; i++) {
        LLVMBasicBlockRef arm = test;
        if (i + 1 < pointer.targets.count) {
            LLVMPositionBuilderAtEnd(builder, test);
            arm = LLVMInsertBasicBlockInContext(lowering->context, join, "");
            test = LLVMInsertBasicBlockInContext(lowering->context, join, "");
            LLVMBuildCondBr(builder, build_selects(request->memory, pointer, pointer.targets.objects[i]), arm, test);
        }
        LLVMPositionBuilderAtEnd(builder, arm);
        LLVMValueRef branch = LLVMBuildBr(builder, join);
        build_before(builder, branch);
        LLVMValueRef value = build(request, pointer.targets.objects[i], branch);
        if (phi)
            LLVMAddIncoming(phi, &value, &arm, 1);
    }
    build_before(builder, position);
    return phi;
}

// Narrows a pointer to the objects that an access can legally reach.
static struct pointer reachable_through(struct function_memory *memory, LLVMValueRef value, bool writes)
{
    struct pointer pointer = pointer_of(memory, value);
    struct object_set matching = objects_in_space(memory, pointer.targets, space_of_type(LLVMTypeOf(value)));
    // C++ keeps temporaries and the like among the module's data, yet in the private address space.
    if (space_of_type(LLVMTypeOf(value)) == ADDRESS_PRIVATE)
        for (uint32_t i = 0; i < pointer.targets.count; i++)
            if (memory->lowering->program->objects.items[pointer.targets.objects[i]].data ||
                (!matching.count && pointer.targets.objects[i]))
                matching = join_sets(memory->splitter.arena, matching,
                                     single_object(memory->splitter.arena, pointer.targets.objects[i]));
    uint32_t *objects = arena_array(memory->splitter.arena, uint32_t, matching.count), count = 0;
    for (uint32_t i = 0; i < matching.count; i++)
        if (!writes || !is_read_only_object(memory, matching.objects[i]))
            objects[count++] = matching.objects[i];
    pointer.targets = (struct object_set){objects, count};
    return pointer;
}

static bool has_flat_address(struct function_memory *memory, uint32_t object)
{
    return memory->lowering->target->flat_global && object_space(memory, object) == ADDRESS_GLOBAL;
}

// Objects that all have addresses need no branch to choose among them. The space that stands for them comes last,
// where its selector is not tested.
static struct pointer merge_flat_targets(struct function_memory *memory, struct pointer pointer)
{
    uint32_t *objects = arena_array(memory->splitter.arena, uint32_t, pointer.targets.count), count = 0;
    for (uint32_t i = 0; i < pointer.targets.count; i++)
        if (!has_flat_address(memory, pointer.targets.objects[i]))
            objects[count++] = pointer.targets.objects[i];
    if (pointer.targets.count - count < 2)
        return pointer;
    LLVMBuilderRef builder = memory->lowering->builder;
    LLVMValueRef base = LLVMConstNull(memory->module->offset_type);
    for (uint32_t i = 0; i < pointer.targets.count; i++) {
        uint32_t object = pointer.targets.objects[i];
        if (object == SPACE_GLOBAL || !has_flat_address(memory, object))
            continue;
        LLVMValueRef address = build_flat_address(memory, object);
        base = build_select(builder, build_selects(memory, pointer, object), address, base);
    }
    objects[count++] = SPACE_GLOBAL;
    return (struct pointer){{objects, count}, pointer.selector, LLVMBuildAdd(builder, base, pointer.offset, "")};
}

static bool is_invariant(struct request *request, uint32_t object)
{
    LLVMValueRef pointer = accessed_pointer(request->instruction);
    if (is_read_only_object(request->memory, object) ||
        LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) == ADDRESS_CONSTANT)
        return true;
    LLVMValueRef root = bridge_underlying_object(pointer);
    const struct placement *placement = LLVMIsAArgument(root) ? map_get(&request->memory->placements, root) : NULL;
    if (!placement || object_space(request->memory, object) != ADDRESS_GLOBAL)
        return false;
    const struct object *argument =
        &request->memory->lowering->program->objects.items[placement->base ? placement->base : placement->object];
    return LLVMGetEnumAttributeAtIndex(LLVMGetParamParent(root), argument->argument + 1, attribute_kind("readonly"));
}

static unsigned metadata_kind(LLVMValueRef access, const char *name)
{
    return LLVMGetMDKindIDInContext(LLVMGetValueContext(access), name, (unsigned)strlen(name));
}

void mark_access_as_rare(LLVMValueRef access)
{
    LLVMSetMetadata(access, metadata_kind(access, "acl.rare"),
                    LLVMMDNodeInContext(LLVMGetValueContext(access), NULL, 0));
}

// LLVM drops metadata that it does not know from an access that it moves or merges, so this stays true.
void describe_address(LLVMValueRef access, unsigned alignment, unsigned residue)
{
    if (alignment <= LLVMGetAlignment(access))
        return;
    LLVMSetAlignment(access, MAX(LLVMGetAlignment(access), alignment_at(alignment, residue)));
    LLVMContextRef context = LLVMGetValueContext(access);
    LLVMTypeRef type = LLVMInt32TypeInContext(context);
    LLVMValueRef both[] = {constant_of(type, alignment), constant_of(type, residue % alignment)};
    LLVMSetMetadata(access, metadata_kind(access, "acl.residue"),
                    residue % alignment ? LLVMMDNodeInContext(context, both, 2) : NULL);
}

static struct access locate(struct request *request, uint32_t object)
{
    struct function_memory *memory = request->memory;
    struct lowering *lowering = memory->lowering;
    struct access access = {
        .object = object, .offset = request->offset, .alignment = LLVMGetAlignment(request->instruction)};
    LLVMValueRef congruence = LLVMGetMetadata(request->instruction, metadata_kind(request->instruction, "acl.residue"));
    access.is_rare = LLVMGetMetadata(request->instruction, metadata_kind(request->instruction, "acl.rare"));
    if (congruence) {
        access.alignment = (unsigned)LLVMConstIntGetZExtValue(metadata_operand(congruence, 0));
        access.residue = (unsigned)LLVMConstIntGetZExtValue(metadata_operand(congruence, 1));
    }
    if (LLVMGetVolatile(request->instruction))
        access.flags = ACCESS_VOLATILE;
    else if (!request->value && is_invariant(request, object))
        access.flags = ACCESS_INVARIANT;
    if (object != SPACE_GLOBAL && has_flat_address(memory, object)) {
        access.offset = LLVMBuildAdd(lowering->builder, build_flat_address(memory, object), access.offset, "");
        access.object = SPACE_GLOBAL;
    }
    if (access.object != SPACE_GLOBAL)
        access.offset = LLVMBuildTrunc(lowering->builder, access.offset, lowering->i32, "");
    return access;
}

static LLVMValueRef build_plain_access(struct request *request, uint32_t object, LLVMValueRef position)
{
    (void)position;
    if (!request->value)
        return build_raw_load(request->memory->lowering, locate(request, object), request->result);
    build_raw_store(request->memory->lowering, locate(request, object), request->value);
    return NULL;
}

static int atomic_operation_of(LLVMValueRef instruction)
{
    if (!LLVMIsAAtomicRMWInst(instruction))
        return LLVMIsALoadInst(instruction)    ? ATOMIC_LOAD
               : LLVMIsAStoreInst(instruction) ? ATOMIC_STORE
                                               : ATOMIC_COMPARE_EXCHANGE;
    switch (LLVMGetAtomicRMWBinOp(instruction)) {
    case LLVMAtomicRMWBinOpXchg: return ATOMIC_EXCHANGE;
    case LLVMAtomicRMWBinOpAdd: return ATOMIC_ADD;
    case LLVMAtomicRMWBinOpSub: return ATOMIC_SUB;
    case LLVMAtomicRMWBinOpAnd: return ATOMIC_AND;
    case LLVMAtomicRMWBinOpOr: return ATOMIC_OR;
    case LLVMAtomicRMWBinOpXor: return ATOMIC_XOR;
    case LLVMAtomicRMWBinOpMin: return ATOMIC_SMIN;
    case LLVMAtomicRMWBinOpMax: return ATOMIC_SMAX;
    case LLVMAtomicRMWBinOpUMin: return ATOMIC_UMIN;
    case LLVMAtomicRMWBinOpUMax: return ATOMIC_UMAX;
    default: return -1;
    }
}

static enum ordering ordering_of(LLVMValueRef instruction)
{
    switch (LLVMIsAAtomicCmpXchgInst(instruction) ? LLVMGetCmpXchgSuccessOrdering(instruction)
                                                  : LLVMGetOrdering(instruction)) {
    case LLVMAtomicOrderingAcquire: return ORDERING_ACQUIRE;
    case LLVMAtomicOrderingRelease: return ORDERING_RELEASE;
    case LLVMAtomicOrderingAcquireRelease:
    case LLVMAtomicOrderingSequentiallyConsistent:
        return LLVMIsALoadInst(instruction)    ? ORDERING_ACQUIRE
               : LLVMIsAStoreInst(instruction) ? ORDERING_RELEASE
                                               : ORDERING_ACQUIRE_RELEASE;
    default: return ORDERING_RELAXED;
    }
}

static enum scope scope_of(struct lowering *lowering, LLVMValueRef instruction)
{
    unsigned scope = LLVMGetAtomicSyncScopeID(instruction);
    if (scope == LLVMGetSyncScopeID(lowering->context, "subgroup", strlen("subgroup")))
        return SCOPE_SUBGROUP;
    return scope == LLVMGetSyncScopeID(lowering->context, "workgroup", strlen("workgroup")) ? SCOPE_WORK_GROUP
                                                                                            : SCOPE_DEVICE;
}

static LLVMValueRef apply_atomic(struct request *request, enum atomic_operation operation, LLVMValueRef old)
{
    static const LLVMOpcode opcodes[] = {LLVMAdd, LLVMSub, LLVMAnd, LLVMOr, LLVMXor};
    static const enum intrinsic extremes[] = {INTRINSIC_SMIN, INTRINSIC_SMAX, INTRINSIC_UMIN, INTRINSIC_UMAX};
    struct lowering *lowering = request->memory->lowering;
    if (operation >= ATOMIC_SMIN)
        return build_operation(lowering, extremes[operation - ATOMIC_SMIN], old, request->value, NULL);
    if (operation >= ATOMIC_ADD)
        return LLVMBuildBinOp(lowering->builder, opcodes[operation - ATOMIC_ADD], old, request->value, "");
    if (operation != ATOMIC_COMPARE_EXCHANGE)
        return request->value;
    return build_select(lowering->builder, LLVMBuildICmp(lowering->builder, LLVMIntEQ, old, request->comparand, ""),
                        request->value, old);
}

static LLVMValueRef build_atomic(struct request *request, uint32_t object, LLVMValueRef position)
{
    (void)position;
    struct lowering *lowering = request->memory->lowering;
    enum atomic_operation operation = atomic_operation_of(request->instruction);
    unsigned space = object_space(request->memory, object);
    struct access access = locate(request, object);
    // No other work-item can change these.
    if (space == ADDRESS_PRIVATE || is_read_only_object(request->memory, object)) {
        LLVMValueRef old = build_raw_load(lowering, access, request->result);
        if (operation != ATOMIC_LOAD)
            build_raw_store(lowering, access, apply_atomic(request, operation, old));
        return old;
    }
    enum scope scope =
        MIN(scope_of(lowering, request->instruction), space == ADDRESS_LOCAL ? SCOPE_WORK_GROUP : SCOPE_DEVICE);
    LLVMValueRef zero = LLVMConstNull(request->result);
    return BUILD_INTRINSIC(lowering->builder, INTRINSIC_ATOMIC, request->result, constant_i32(lowering, access.object),
                           access.offset, constant_i32(lowering, operation), constant_i32(lowering, scope),
                           constant_i32(lowering, ordering_of(request->instruction)),
                           request->value ? request->value : zero, request->comparand ? request->comparand : zero);
}

// Memory holds pointers as integers, and atomics work on nothing else.
static LLVMTypeRef stored_type(struct lowering *lowering, LLVMValueRef instruction, LLVMTypeRef type)
{
    if (is_pointer_or_handle(lowering->target, type) || LLVMIsAtomic(instruction))
        return integer_type(lowering, (unsigned)LLVMSizeOfTypeInBits(lowering->layout, type));
    return type;
}

static LLVMValueRef to_stored(struct function_memory *memory, LLVMValueRef value, LLVMTypeRef type)
{
    if (is_pointer_or_handle(memory->lowering->target, LLVMTypeOf(value)))
        return pointer_to_integer(memory, pointer_of(memory, value), type);
    return LLVMBuildBitCast(memory->lowering->builder, value, type, "");
}

static void replace_by_stored(struct function_memory *memory, LLVMValueRef instruction, LLVMValueRef stored)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (is_pointer_or_handle(memory->lowering->target, type))
        replace_by_pointer(memory, instruction, integer_to_pointer(memory, stored, targets_of(memory, instruction)));
    else
        replace_by_value(&memory->splitter, instruction, LLVMBuildBitCast(memory->lowering->builder, stored, type, ""));
}

static void replace_exchange_results(struct request *request, LLVMValueRef old)
{
    struct function_memory *memory = request->memory;
    LLVMValueRef succeeded = LLVMBuildICmp(memory->lowering->builder, LLVMIntEQ, old, request->comparand, "");
    for_each_use (use, request->instruction) {
        LLVMValueRef member = LLVMGetUser(use);
        if (LLVMIsAExtractValueInst(member))
            replace_by_stored(memory, member, LLVMGetIndices(member)[0] ? succeeded : old);
    }
    replace_by_value(&memory->splitter, request->instruction, NULL);
}

static void lower_memory_access(struct function_memory *memory, LLVMValueRef instruction)
{
    struct lowering *lowering = memory->lowering;
    bool is_load = LLVMIsALoadInst(instruction), is_store = LLVMIsAStoreInst(instruction);
    bool is_atomic = LLVMIsAtomic(instruction), is_exchange = LLVMIsAAtomicCmpXchgInst(instruction);
    LLVMValueRef data = is_load ? instruction : LLVMGetOperand(instruction, is_store ? 0 : is_exchange ? 2 : 1);
    LLVMTypeRef type = stored_type(lowering, instruction, LLVMTypeOf(data));
    if (is_atomic && (atomic_operation_of(instruction) < 0 || scalar_bits(type) < 32 ||
                      !is_legal_integer(lowering->target, scalar_bits(type)))) {
        report_unsupported(lowering->program, instruction,
                           "this %u-bit atomic operation is not supported on this target", scalar_bits(type));
        return;
    }
    struct pointer pointer = reachable_through(memory, accessed_pointer(instruction), !is_load);
    pointer = merge_flat_targets(memory, pointer);
    struct request request = {.memory = memory,
                              .instruction = instruction,
                              .result = is_store && !is_atomic ? NULL : type,
                              .offset = pointer.offset};
    request.value = is_load ? NULL : to_stored(memory, data, type);
    request.comparand = is_exchange ? to_stored(memory, LLVMGetOperand(instruction, 1), type) : NULL;
    LLVMValueRef result = dispatch(&request, instruction, pointer, is_atomic ? build_atomic : build_plain_access);
    if (is_exchange)
        replace_exchange_results(&request, result);
    else if (is_store)
        replace_by_value(&memory->splitter, instruction, NULL);
    else
        replace_by_stored(memory, instruction, result);
}

// Only the argument that a handle comes from says what it is, since its type may be that of a pointer.
static struct pointer handle_of(struct function_memory *memory, LLVMValueRef call, unsigned operand)
{
    struct pointer handle = pointer_of(memory, LLVMGetOperand(call, operand));
    handle.targets = objects_in_space(memory, handle.targets, ADDRESS_HANDLE);
    if (!handle.targets.count && is_pointer_type(LLVMTypeOf(LLVMGetOperand(call, operand))))
        report_unsupported(memory->lowering->program, call, "kernel_arg_base_type does not name this image or sampler");
    return handle;
}

// `sampler` is 0 for the intrinsics that take none.
static LLVMValueRef build_image_call(struct request *request, uint32_t sampler, LLVMValueRef position)
{
    (void)position;
    struct lowering *lowering = request->memory->lowering;
    LLVMValueRef call = request->instruction, operands[MOST_IMAGE_OPERANDS] = {constant_i32(lowering, request->image)};
    for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++)
        operands[i] = sampler && i == SAMPLER_OPERAND ? constant_i32(lowering, sampler) : LLVMGetOperand(call, i);
    return build_like(lowering->builder, call, LLVMTypeOf(call), operands);
}

static LLVMValueRef build_image_access(struct request *request, uint32_t image, LLVMValueRef position)
{
    request->image = image;
    if (called_intrinsic(request->instruction) != INTRINSIC_IMAGE_SAMPLE)
        return build_image_call(request, 0, position);
    return dispatch(request, position, handle_of(request->memory, request->instruction, SAMPLER_OPERAND),
                    build_image_call);
}

static void lower_image_access(struct function_memory *memory, LLVMValueRef call)
{
    bool writes = called_intrinsic(call) == INTRINSIC_IMAGE_WRITE;
    struct request request = {.memory = memory, .instruction = call, .result = writes ? NULL : LLVMTypeOf(call)};
    LLVMValueRef result = dispatch(&request, call, handle_of(memory, call, 0), build_image_access);
    replace_by_value(&memory->splitter, call, writes ? NULL : result);
}

static void lower_fence(struct function_memory *memory, LLVMValueRef fence)
{
    struct lowering *lowering = memory->lowering;
    BUILD_INTRINSIC(lowering->builder, INTRINSIC_FENCE, LLVMTypeOf(fence),
                    constant_i32(lowering, scope_of(lowering, fence)), constant_i32(lowering, ordering_of(fence)),
                    constant_i32(lowering, FENCE_LOCAL | FENCE_GLOBAL));
    replace_by_value(&memory->splitter, fence, NULL);
}

void lower_access(struct function_memory *memory, LLVMValueRef instruction)
{
    if (LLVMIsAFenceInst(instruction))
        lower_fence(memory, instruction);
    else if (LLVMIsACallInst(instruction))
        lower_image_access(memory, instruction);
    else
        lower_memory_access(memory, instruction);
}
