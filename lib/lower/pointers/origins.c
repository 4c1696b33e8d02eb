// See origins.h. The analysis ignores the order of instructions, and keeps one set for all that an object holds.
#include "lower/pointers/origins.h"

#include <string.h>

// Giving up on a proof only refuses more, so this just bounds the time.
enum { MOST_PROOF_STEPS = 512 };

// Whether a type has a union in it, or nothing but pointers.
static bool invites_punning(LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return invites_punning(LLVMGetElementType(type));
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
        return is_pointer_type(type);
    const char *name = LLVMGetStructName(type);
    bool has_union = name && !strncmp(name, "union.", strlen("union.")), is_all_pointers = true;
    for (unsigned i = 0; i < member_count(type); i++) {
        bool invites = invites_punning(member_type(type, i));
        has_union |= invites && LLVMGetTypeKind(member_type(type, i)) == LLVMStructTypeKind;
        is_all_pointers &= invites;
    }
    return has_union || is_all_pointers;
}

static void set_origin(struct origin_tracer *tracer, LLVMValueRef value, struct origin origin)
{
    map_put(&tracer->origins, value, arena_copy(tracer->arena, &origin, sizeof origin));
}

static void add_root(struct origin_tracer *tracer, LLVMValueRef root, bool is_punned)
{
    set_origin(tracer, root, (struct origin){.objects = single_object(tracer->arena, tracer->contents.count)});
    vector_push(tracer->arena, &tracer->contents, (struct contents){.is_punned = is_punned});
}

static struct origin join_origins(struct origin_tracer *tracer, struct origin a, struct origin b)
{
    return (struct origin){join_sets(tracer->arena, a.objects, b.objects), a.mixer ? a.mixer : b.mixer};
}

struct origin origin_of(struct origin_tracer *tracer, LLVMValueRef value)
{
    const struct origin *known = map_get(&tracer->origins, value);
    if (known)
        return *known;
    struct origin origin = {0};
    if (LLVMIsAGlobalVariable(value) && space_of_type(LLVMTypeOf(value)) != ADDRESS_LOCAL)
        return (struct origin){.objects = tracer->module_data};
    if (LLVMIsAGlobalVariable(value) || LLVMIsAAllocaInst(value)) {
        add_root(
            tracer, value,
            invites_punning(LLVMIsAAllocaInst(value) ? LLVMGetAllocatedType(value) : LLVMGlobalGetValueType(value)));
        return origin_of(tracer, value);
    }
    for (int i = 0; LLVMIsAConstantExpr(value) && i < LLVMGetNumOperands(value); i++)
        origin = join_origins(tracer, origin, origin_of(tracer, LLVMGetOperand(value, (unsigned)i)));
    return origin;
}

static struct object_set objects_of(struct origin_tracer *tracer, LLVMValueRef value)
{
    return origin_of(tracer, value).objects;
}

static void widen_set(struct origin_tracer *tracer, struct object_set *set, struct object_set more)
{
    uint32_t count = set->count;
    *set = join_sets(tracer->arena, *set, more);
    tracer->changed |= set->count != count;
}

static void widen_origin(struct origin_tracer *tracer, LLVMValueRef value, struct origin more)
{
    struct origin old = origin_of(tracer, value), joined = join_origins(tracer, old, more);
    if (joined.objects.count == old.objects.count && joined.mixer == old.mixer)
        return;
    set_origin(tracer, value, joined);
    tracer->changed = true;
}

bool find_rivals(const struct origin_tracer *tracer, struct object_set a, struct object_set b, uint32_t rivals[2])
{
    uint32_t end = FIRST_ARGUMENT + tracer->kernel->signature.argument_count;
    for (uint32_t i = 0; i < a.count && a.objects[i] < end; i++) {
        for (uint32_t j = 0; j < b.count && b.objects[j] < end; j++) {
            rivals[0] = a.objects[i];
            rivals[1] = b.objects[j];
            bool is_foreign = rivals[0] == FOREIGN || rivals[1] == FOREIGN;
            unsigned buffers = is_traced_buffer(tracer, rivals[0]) + is_traced_buffer(tracer, rivals[1]);
            if (is_foreign ? buffers == 1
                           : buffers == 2 && rivals[0] != rivals[1] && !tracer->program->options.distinct_buffers)
                return true;
        }
    }
    return false;
}

bool is_pure_arithmetic(LLVMValueRef value)
{
    return LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) || LLVMIsAGetElementPtrInst(value) ||
           LLVMIsAFreezeInst(value) || intrinsic_is_arithmetic(called_intrinsic(value));
}

// Goes back through arithmetic, for as long as just one operand is an address.
static LLVMValueRef strip_offsets(struct origin_tracer *tracer, LLVMValueRef value)
{
    while (is_pure_arithmetic(value)) {
        LLVMValueRef base = NULL;
        for (unsigned i = 0; i < operand_count(value); i++) {
            if (!objects_of(tracer, LLVMGetOperand(value, i)).count)
                continue;
            if (base)
                return value;
            base = LLVMGetOperand(value, i);
        }
        if (!base)
            break;
        value = base;
    }
    return value;
}

struct value_pair {
    LLVMValueRef later, earlier;
};
typedef VECTOR(struct value_pair) pair_list;

static void require_pair(struct origin_tracer *tracer, pair_list *pairs, LLVMValueRef a, LLVMValueRef b)
{
    a = strip_offsets(tracer, a);
    b = strip_offsets(tracer, b);
    uint32_t rivals[2];
    if (a == b || !find_rivals(tracer, objects_of(tracer, a), objects_of(tracer, b), rivals))
        return;
    bool is_in_order = map_get_number(&tracer->positions, a) >= map_get_number(&tracer->positions, b);
    struct value_pair pair = {is_in_order ? a : b, is_in_order ? b : a};
    vector_for_each (known, pairs)
        if (known->later == pair.later && known->earlier == pair.earlier)
            return;
    vector_push(tracer->arena, pairs, pair);
}

static unsigned parameter_position(LLVMValueRef parameter)
{
    unsigned position = 0;
    while ((parameter = LLVMGetPreviousParam(parameter)))
        position++;
    return position;
}

// Reduces a pair to the pairs that it is chosen from. Returns false if it is no choice.
static bool expand_pair(struct origin_tracer *tracer, pair_list *pairs, struct value_pair pair)
{
    LLVMValueRef a = pair.later, b = pair.earlier;
    if (LLVMIsAPHINode(a)) {
        bool is_twin = LLVMIsAPHINode(b) && LLVMGetInstructionParent(a) == LLVMGetInstructionParent(b);
        for (unsigned i = 0; i < LLVMCountIncoming(a); i++)
            require_pair(tracer, pairs, LLVMGetIncomingValue(a, i),
                         is_twin ? incoming_from(b, LLVMGetIncomingBlock(a, i)) : b);
        return true;
    }
    if (LLVMIsASelectInst(a)) {
        bool is_twin = LLVMIsASelectInst(b) && LLVMGetOperand(a, 0) == LLVMGetOperand(b, 0);
        for (unsigned i = 1; i <= 2; i++)
            require_pair(tracer, pairs, LLVMGetOperand(a, i), is_twin ? LLVMGetOperand(b, i) : b);
        return true;
    }
    value_list *calls =
        LLVMIsAArgument(a) && LLVMIsAArgument(b) ? map_get(&tracer->calls, LLVMGetParamParent(a)) : NULL;
    for (uint32_t i = 0; calls && i < calls->count; i++)
        require_pair(tracer, pairs, LLVMGetOperand(calls->items[i], parameter_position(a)),
                     LLVMGetOperand(calls->items[i], parameter_position(b)));
    return calls;
}

// The proof that they cannot is by induction: a pair that a loop leads back to is taken to hold.
bool may_be_rivals(struct origin_tracer *tracer, LLVMValueRef a, LLVMValueRef b)
{
    pair_list pairs = {0};
    require_pair(tracer, &pairs, a, b);
    for (uint32_t i = 0; i < pairs.count; i++)
        if (i == MOST_PROOF_STEPS || !expand_pair(tracer, &pairs, pairs.items[i]))
            return true;
    return false;
}

// Whether an instruction keeps only those low bits of its operand that are zero at the start of every buffer.
static bool keeps_only_alignment(LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMTrunc || opcode == LLVMPtrToInt)
        return value_bits(instruction) <= ceil_log2(MADE_UP_ALIGNMENT);
    for (unsigned i = 0; LLVMIsABinaryOperator(instruction) && i < 2; i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        uint64_t constant = LLVMIsAConstantInt(operand) ? LLVMConstIntGetZExtValue(operand) : UINT64_MAX;
        if (opcode == LLVMAnd && constant < MADE_UP_ALIGNMENT)
            return true;
        if (i && (opcode == LLVMURem || opcode == LLVMSRem) && constant && MADE_UP_ALIGNMENT % constant == 0)
            return true;
    }
    return false;
}

static struct origin trace_arithmetic(struct origin_tracer *tracer, LLVMValueRef instruction)
{
    struct origin result = {0};
    LLVMValueRef first = NULL;
    if (keeps_only_alignment(instruction))
        return result;
    for (unsigned i = 0; i < operand_count(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        struct origin origin = origin_of(tracer, operand);
        if (!origin.objects.count)
            continue;
        result = join_origins(tracer, result, origin);
        if (!first)
            first = operand;
        else if (!result.mixer && may_be_rivals(tracer, first, operand))
            result.mixer = instruction;
        else if (!result.mixer && LLVMGetInstructionOpcode(instruction) == LLVMSub)
            return (struct origin){0};
    }
    bool is_made_from_number = LLVMIsAIntToPtrInst(instruction) && !result.objects.count;
    if (is_made_from_number && tracer->knows_foreign)
        result.objects = single_object(tracer->arena, FOREIGN);
    return result;
}

bool holds_pointers(LLVMTypeRef type)
{
    unsigned kinds = LLVMGetTypeKind(type) == LLVMStructTypeKind ? member_count(type) : MIN(member_count(type), 1);
    for (unsigned i = 0; i < kinds; i++)
        if (holds_pointers(member_type(type, i)))
            return true;
    return is_pointer_type(type);
}

static struct contents contents_at(struct origin_tracer *tracer, LLVMValueRef pointer)
{
    struct object_set objects = objects_of(tracer, pointer);
    struct contents all = {0};
    for (uint32_t i = 0; i < objects.count; i++) {
        const struct contents *one = &tracer->contents.items[objects.objects[i]];
        all = (struct contents){join_sets(tracer->arena, all.pointers, one->pointers),
                                join_sets(tracer->arena, all.integers, one->integers), all.is_punned || one->is_punned};
    }
    return all;
}

static struct origin trace_load(struct origin_tracer *tracer, LLVMValueRef instruction)
{
    struct contents contents = contents_at(tracer, accessed_pointer(instruction));
    if (!contents.is_punned && !holds_pointers(LLVMTypeOf(instruction)))
        return (struct origin){.objects = contents.integers};
    return (struct origin){.objects = join_sets(tracer->arena, contents.pointers, contents.integers)};
}

LLVMValueRef stored_value(LLVMValueRef instruction)
{
    if (!accessed_pointer(instruction) || LLVMIsALoadInst(instruction))
        return NULL;
    return LLVMGetOperand(instruction, LLVMIsAStoreInst(instruction) ? 0 : operand_count(instruction) - 1);
}

static void trace_store(struct origin_tracer *tracer, LLVMValueRef pointer, LLVMValueRef value)
{
    struct object_set to = objects_of(tracer, pointer), stored = objects_of(tracer, value);
    for (uint32_t i = 0; i < to.count; i++) {
        struct contents *contents = &tracer->contents.items[to.objects[i]];
        widen_set(tracer, holds_pointers(LLVMTypeOf(value)) ? &contents->pointers : &contents->integers, stored);
    }
}

// Whether `pointer` is plainly that of a variable or element whose first `bytes` hold no pointer.
static bool is_plain_data(LLVMTargetDataRef layout, LLVMValueRef pointer, LLVMValueRef bytes)
{
    if ((!LLVMIsAAllocaInst(pointer) && !LLVMIsAGetElementPtrInst(pointer)) || !LLVMIsAConstantInt(bytes))
        return false;
    bool is_variable = LLVMIsAAllocaInst(pointer);
    LLVMTypeRef type = is_variable ? LLVMGetAllocatedType(pointer) : LLVMGetGEPSourceElementType(pointer);
    for (unsigned i = 2; !is_variable && i < operand_count(pointer); i++)
        type = member_type(type, LLVMIsAConstantInt(LLVMGetOperand(pointer, i)) ? constant_operand(pointer, i) : 0);
    uint64_t size = LLVMConstIntGetZExtValue(bytes);
    while (member_count(type) && LLVMABISizeOfType(layout, member_type(type, 0)) >= size)
        type = member_type(type, 0);
    // SROA gives the pieces of a variable no better type than an array of bytes.
    bool is_untyped = is_variable && member_count(type) && scalar_bits(member_type(type, 0)) == 8;
    return LLVMABISizeOfType(layout, type) >= size && !is_untyped && !holds_pointers(type);
}

static void trace_copy(struct origin_tracer *tracer, LLVMValueRef call)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(tracer->program->module);
    struct object_set to = objects_of(tracer, LLVMGetOperand(call, 0));
    struct contents copied = contents_at(tracer, LLVMGetOperand(call, 1));
    for (unsigned side = 0; side < 2 && !copied.is_punned; side++)
        if (is_plain_data(layout, LLVMGetOperand(call, side), LLVMGetOperand(call, 2)))
            copied.pointers = (struct object_set){0};
    for (uint32_t i = 0; i < to.count; i++) {
        widen_set(tracer, &tracer->contents.items[to.objects[i]].pointers, copied.pointers);
        widen_set(tracer, &tracer->contents.items[to.objects[i]].integers, copied.integers);
    }
}

static void trace(struct origin_tracer *tracer, LLVMValueRef instruction)
{
    LLVMValueRef callee = called_definition(instruction);
    struct origin result = {0};
    if (accessed_pointer(instruction)) {
        if (stored_value(instruction))
            trace_store(tracer, accessed_pointer(instruction), stored_value(instruction));
        if (!LLVMIsAStoreInst(instruction))
            result = trace_load(tracer, instruction);
    } else if (LLVMIsAMemCpyInst(instruction) || LLVMIsAMemMoveInst(instruction)) {
        trace_copy(tracer, instruction);
    } else if (callee) {
        for (unsigned i = 0; i < LLVMCountParams(callee); i++)
            widen_origin(tracer, LLVMGetParam(callee, i), origin_of(tracer, LLVMGetOperand(instruction, i)));
        result = origin_of(tracer, callee);
    } else if (LLVMIsAReturnInst(instruction) && LLVMGetNumOperands(instruction)) {
        widen_origin(tracer, LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction)),
                     origin_of(tracer, LLVMGetOperand(instruction, 0)));
    } else if (is_pure_arithmetic(instruction)) {
        result = trace_arithmetic(tracer, instruction);
    } else if (!LLVMIsACmpInst(instruction) && !LLVMIsATerminatorInst(instruction) && !LLVMIsAAllocaInst(instruction) &&
               !calls_function_named(instruction, "acl.points_into")) {
        // What chooses or moves values: phis, selects, lanes, members and subgroup shuffles.
        for (unsigned i = 0; i < operand_count(instruction); i++)
            result = join_origins(tracer, result, origin_of(tracer, LLVMGetOperand(instruction, i)));
    }
    widen_origin(tracer, instruction, result);
}

static void trace_until_settled(struct origin_tracer *tracer)
{
    do {
        tracer->changed = false;
        vector_for_each (instruction, &tracer->instructions)
            trace(tracer, *instruction);
    } while (tracer->changed);
}

static void list_instructions(struct origin_tracer *tracer)
{
    value_list functions = order_own_functions(tracer->program, tracer->arena, tracer->kernel->function);
    vector_for_each (function, &functions) {
        value_list instructions = order_instructions(tracer->arena, *function);
        vector_for_each (instruction, &instructions) {
            vector_push(tracer->arena, &tracer->instructions, *instruction);
            map_put_number(&tracer->positions, *instruction, tracer->instructions.count);
            LLVMValueRef callee = called_definition(*instruction);
            if (!callee)
                continue;
            if (!map_get(&tracer->calls, callee))
                map_put(&tracer->calls, callee, arena_new(tracer->arena, value_list));
            vector_push(tracer->arena, (value_list *)map_get(&tracer->calls, callee), *instruction);
        }
    }
}

// A buffer holds no foreign address if this kernel keeps the buffer's own addresses in it: any other that did the same
// gave it the same ones, and no kernel is allowed to put another buffer's there.
static void add_foreign_addresses(struct origin_tracer *tracer)
{
    struct object_set foreign = single_object(tracer->arena, FOREIGN);
    tracer->knows_foreign = true;
    tracer->contents.items[FOREIGN].pointers = foreign;
    for (uint32_t object = FIRST_ARGUMENT; traced_argument(tracer, object); object++) {
        struct object_set *held = &tracer->contents.items[object].pointers;
        if (is_traced_buffer(tracer, object) && !tracer->pool && set_has(*held, object))
            tracer->pool = object;
        else if (traced_argument(tracer, object)->kind != ARGUMENT_LOCAL)
            widen_set(tracer, held, foreign);
    }
}

struct origin_tracer trace_origins(struct program *program, struct arena *arena, struct kernel *kernel)
{
    struct origin_tracer tracer = {.program = program,
                                   .kernel = kernel,
                                   .arena = arena,
                                   .positions.arena = arena,
                                   .calls.arena = arena,
                                   .origins.arena = arena,
                                   .module_data = single_object(arena, MODULE_DATA)};
    vector_push(arena, &tracer.contents, (struct contents){.pointers = tracer.module_data});
    vector_push(arena, &tracer.contents, (struct contents){0});
    for (uint32_t i = 0; i < kernel->signature.argument_count; i++) {
        LLVMValueRef parameter = LLVMGetParam(kernel->function, i);
        add_root(&tracer, parameter, false);
        if (!is_pointer_type(LLVMTypeOf(parameter)))
            set_origin(&tracer, parameter, (struct origin){0});
    }
    list_instructions(&tracer);
    trace_until_settled(&tracer);
    add_foreign_addresses(&tracer);
    trace_until_settled(&tracer);
    return tracer;
}
