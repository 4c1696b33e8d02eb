// Makes every call of a kernel's own functions pass words, and no more of them than the target can.
//
//     float2 f(i32 table, i64 x, i32 unused)            <2 x i32> f(i32 x_low, i32 x_high)
//     f(acl.address(4), a, 0)                 becomes       table = acl.address(4)
//     f(acl.address(4), b, 1)
//
// Programs hand their buffers down through every function, so an argument that is the same launch constant at each call
// is computed in the callee instead. Words that do not fit go through a place on the kernel's stack that all calls
// share: one side writes it just before the other reads it. It expects pointers to be lowered.
#include "lower/calls/calls.h"
#include "lower/pointers/pointers.h"

#include <llvm-c/DebugInfo.h>

// Enough for a field of a by-value argument, or a buffer's address plus an offset.
enum { DEEPEST_LAUNCH_CONSTANT = 3 };
enum { WORD_BYTES = 4, TRANSFER_ALIGNMENT = 16, ID_KINDS = 3, DIMENSIONS = 3 };

struct convention {
    struct lowering *lowering;
    struct kernel *kernel;
    uint32_t transfer_start; // on the stack
};

static bool is_work_item_id(enum intrinsic intrinsic)
{
    _Static_assert(INTRINSIC_GROUP_ID - INTRINSIC_GLOBAL_ID + 1 == ID_KINDS, "the ids are listed together");
    return intrinsic >= INTRINSIC_GLOBAL_ID && intrinsic <= INTRINSIC_GROUP_ID;
}

// Whether any function of the kernel can compute the same from the same operands, without touching memory.
static bool is_repeatable(const struct program *program, LLVMValueRef instruction)
{
    enum intrinsic intrinsic = called_intrinsic(instruction);
    if (intrinsic == INTRINSIC_LOAD) {
        const struct object *object = &program->objects.items[constant_operand(instruction, 0)];
        return object->kind == OBJECT_ARGUMENT && object->size && LLVMIsAConstantInt(LLVMGetOperand(instruction, 1));
    }
    return intrinsic == INTRINSIC_ADDRESS || (intrinsic >= INTRINSIC_GLOBAL_SIZE && intrinsic <= INTRINSIC_WORK_DIM) ||
           LLVMIsACastInst(instruction) || LLVMIsAExtractElementInst(instruction) ||
           LLVMGetInstructionOpcode(instruction) == LLVMAdd;
}

static bool is_same_launch_constant(const struct program *program, LLVMValueRef a, LLVMValueRef b, unsigned depth)
{
    if (LLVMIsConstant(a))
        return a == b;
    if (!depth || !LLVMIsAInstruction(a) || !LLVMIsAInstruction(b) || !is_repeatable(program, a) ||
        LLVMGetInstructionOpcode(a) != LLVMGetInstructionOpcode(b) || LLVMTypeOf(a) != LLVMTypeOf(b) ||
        LLVMGetNumOperands(a) != LLVMGetNumOperands(b))
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(a); i++)
        if (!is_same_launch_constant(program, LLVMGetOperand(a, i), LLVMGetOperand(b, i), depth - 1))
            return false;
    return true;
}

static LLVMValueRef repeat_before(struct lowering *lowering, LLVMValueRef value, LLVMValueRef position)
{
    if (LLVMIsConstant(value))
        return value;
    LLVMValueRef copy = LLVMInstructionClone(value);
    for (unsigned i = 0; i < operand_count(value); i++)
        LLVMSetOperand(copy, i, repeat_before(lowering, LLVMGetOperand(value, i), position));
    LLVMInstructionSetDebugLoc(copy, NULL);
    build_before(lowering->builder, position);
    LLVMInsertIntoBuilder(lowering->builder, copy);
    return copy;
}

static void forward_launch_constants(struct lowering *lowering, LLVMValueRef function)
{
    LLVMValueRef first_call = LLVMGetUser(LLVMGetFirstUse(function));
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMValueRef argument = LLVMGetOperand(first_call, i), parameter = LLVMGetParam(function, i);
        bool is_constant = LLVMGetFirstUse(parameter);
        for_each_use (use, function)
            is_constant =
                is_constant && is_same_launch_constant(lowering->program, argument, LLVMGetOperand(LLVMGetUser(use), i),
                                                       DEEPEST_LAUNCH_CONSTANT);
        if (is_constant)
            LLVMReplaceAllUsesWith(parameter, repeat_before(lowering, argument, first_in_function(function)));
    }
}

static struct access stack_place(struct convention *convention, uint32_t offset, unsigned words, unsigned flags)
{
    uint32_t object = grow_stack(convention->lowering->program, convention->kernel, offset + words * WORD_BYTES);
    return (struct access){.object = object,
                           .offset = constant_i32(convention->lowering, offset),
                           .alignment = alignment_at(TRANSFER_ALIGNMENT, offset),
                           .flags = flags};
}

// The kernel leaves on its stack the ids that its callees ask for.
static void save_ids(struct convention *convention, const value_list *functions)
{
    struct lowering *lowering = convention->lowering;
    struct access places[ID_KINDS][DIMENSIONS] = {0};
    for (uint32_t i = 1; i < functions->count; i++) {
        for_each_instruction_in_function (call, functions->items[i]) {
            if (!is_work_item_id(called_intrinsic(call)))
                continue;
            struct access *place = &places[called_intrinsic(call) - INTRINSIC_GLOBAL_ID][constant_operand(call, 0)];
            if (!place->object) {
                *place = stack_place(convention, convention->transfer_start, 1, 0);
                convention->transfer_start += WORD_BYTES;
                LLVMValueRef position = first_in_function(convention->kernel->function);
                build_raw_store(lowering, *place, repeat_before(lowering, call, position));
                place->flags = ACCESS_INVARIANT;
            }
            build_before(lowering->builder, call);
            replace_instruction(call, build_raw_load(lowering, *place, lowering->i32));
        }
    }
}

static unsigned count_words(const struct lowering *lowering, LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVoidTypeKind ? 0 : (LLVMSizeOfTypeInBits(lowering->layout, type) + 31) / 32;
}

static void append_words(struct lowering *lowering, value_list *words, LLVMValueRef value)
{
    unsigned count = count_words(lowering, LLVMTypeOf(value));
    LLVMValueRef whole = build_reinterpret(lowering, value, vector_of(lowering->i32, count));
    for (unsigned i = 0; i < count; i++)
        vector_push(&lowering->scratch, words,
                    count == 1 ? whole
                               : LLVMBuildExtractElement(lowering->builder, whole, constant_i32(lowering, i), ""));
}

static LLVMValueRef join_words(struct lowering *lowering, const LLVMValueRef *words, unsigned count)
{
    LLVMValueRef whole = count == 1 ? words[0] : LLVMGetPoison(vector_of(lowering->i32, count));
    for (unsigned i = 0; count > 1 && i < count; i++)
        whole = LLVMBuildInsertElement(lowering->builder, whole, words[i], constant_i32(lowering, i), "");
    return whole;
}

// The words of a call's arguments or result.
struct transfer {
    unsigned direct, in_memory;
    struct access place;
};

static struct transfer plan_transfer(struct convention *convention, unsigned words, unsigned most_direct)
{
    struct transfer transfer = {.direct = MIN(words, most_direct)};
    transfer.in_memory = words - transfer.direct;
    if (transfer.in_memory)
        transfer.place = stack_place(convention, convention->transfer_start, transfer.in_memory, 0);
    return transfer;
}

static void send_rest(struct lowering *lowering, struct transfer transfer, const value_list *words)
{
    if (transfer.in_memory)
        build_raw_store(lowering, transfer.place,
                        join_words(lowering, words->items + transfer.direct, transfer.in_memory));
}

static void receive_rest(struct lowering *lowering, struct transfer transfer, value_list *words)
{
    if (transfer.in_memory)
        append_words(lowering, words,
                     build_raw_load(lowering, transfer.place, vector_of(lowering->i32, transfer.in_memory)));
}

// Gives `value`'s users the words at `*next`, and steps past them.
static void replace_by_words(struct lowering *lowering, LLVMValueRef value, LLVMValueRef **next)
{
    unsigned count = count_words(lowering, LLVMTypeOf(value));
    LLVMReplaceAllUsesWith(value, build_reinterpret(lowering, join_words(lowering, *next, count), LLVMTypeOf(value)));
    *next += count;
}

static void rewrite_call(struct lowering *lowering, LLVMValueRef call, LLVMValueRef callee, struct transfer arguments,
                         struct transfer result)
{
    value_list words = {0};
    build_before(lowering->builder, call);
    for (unsigned i = 0; i < operand_count(call); i++)
        if (LLVMGetFirstUse(LLVMGetParam(called_function(call), i)))
            append_words(lowering, &words, LLVMGetOperand(call, i));
    send_rest(lowering, arguments, &words);
    LLVMValueRef direct = build_call(lowering->builder, callee, words.items);
    if (result.direct) {
        words.count = 0;
        append_words(lowering, &words, direct);
        receive_rest(lowering, result, &words);
        replace_by_words(lowering, call, &(LLVMValueRef *){words.items});
    }
    LLVMInstructionEraseFromParent(call);
}

static void rewrite_body(struct lowering *lowering, LLVMValueRef old, LLVMValueRef function, struct transfer arguments,
                         struct transfer result)
{
    value_list words = {0};
    build_before(lowering->builder, first_in_function(function));
    for (unsigned i = 0; i < arguments.direct; i++)
        vector_push(&lowering->scratch, &words, LLVMGetParam(function, i));
    receive_rest(lowering, arguments, &words);
    LLVMValueRef *next = words.items;
    for (LLVMValueRef parameter = LLVMGetFirstParam(old); parameter; parameter = LLVMGetNextParam(parameter))
        if (LLVMGetFirstUse(parameter))
            replace_by_words(lowering, parameter, &next);
    for_each_block (block, function) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        if (!result.direct || !LLVMIsAReturnInst(terminator))
            continue;
        words.count = 0;
        build_before(lowering->builder, terminator);
        append_words(lowering, &words, LLVMGetOperand(terminator, 0));
        send_rest(lowering, result, &words);
        LLVMSetOperand(terminator, 0, join_words(lowering, words.items, result.direct));
    }
}

static void rewrite_function(struct convention *convention, LLVMValueRef old)
{
    struct lowering *lowering = convention->lowering;
    unsigned words = 0;
    for (LLVMValueRef parameter = LLVMGetFirstParam(old); parameter; parameter = LLVMGetNextParam(parameter))
        words += LLVMGetFirstUse(parameter) ? count_words(lowering, LLVMTypeOf(parameter)) : 0;
    struct transfer arguments = plan_transfer(convention, words, lowering->target->argument_words);
    struct transfer result = plan_transfer(convention, count_words(lowering, result_type_of(old)), MOST_RESULT_WORDS);
    LLVMTypeRef *types = arena_array(&lowering->scratch, LLVMTypeRef, arguments.direct);
    for (unsigned i = 0; i < arguments.direct; i++)
        types[i] = lowering->i32;
    LLVMValueRef function = move_to_new_function(
        old, result.direct ? vector_of(lowering->i32, result.direct) : result_type_of(old), types, arguments.direct);
    for_each_use (use, old)
        rewrite_call(lowering, LLVMGetUser(use), function, arguments, result);
    rewrite_body(lowering, old, function, arguments, result);
    LLVMDeleteFunction(old);
}

static void pass_arguments_in_kernel(struct lowering *lowering, struct kernel *kernel)
{
    value_list functions = order_own_functions(lowering->program, &lowering->scratch, kernel->function);
    struct convention convention = {lowering, kernel, align_up(stack_size(lowering->program, kernel), WORD_BYTES)};
    for (uint32_t i = 1; i < functions.count; i++)
        forward_launch_constants(lowering, functions.items[i]);
    if (!lowering->target->has_ids_in_callees)
        save_ids(&convention, &functions);
    convention.transfer_start = align_up(convention.transfer_start, TRANSFER_ALIGNMENT);
    // Callees first, so that a parameter which is only handed on to be ignored goes too.
    while (functions.count > 1)
        rewrite_function(&convention, vector_pop(&functions));
    arena_free(&lowering->scratch);
}

bool pass_arguments(struct program *program)
{
    if (!program->keeps_calls)
        return true;
    struct lowering lowering = begin_lowering(program);
    vector_for_each (kernel, &program->kernels)
        pass_arguments_in_kernel(&lowering, kernel);
    end_lowering(&lowering);
    return true;
}
