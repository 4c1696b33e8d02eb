// Interprets the functions that Clang lists to initialise program-scope variables, since nothing runs before a kernel.
//
//     struct T { int n; T() { n = 6 * 7; } };  global T t;      becomes      global T t = {42};
//
// It relies on find-kernels, which refuses recursion, and on link-builtins, which leaves only intrinsics undefined.
#include "lower/calls/calls.h"
#include "lower/constructors/constructors.h"
#include "lower/limits.h"

#include <assert.h>

#define CONSTRUCTOR_LIST "llvm.global_ctors"

static uint64_t priority_of(LLVMValueRef row)
{
    return LLVMConstIntGetZExtValue(LLVMGetOperand(row, 0));
}

value_list list_constructors(struct arena *arena, LLVMModuleRef module)
{
    LLVMValueRef table = LLVMGetNamedGlobal(module, CONSTRUCTOR_LIST);
    value_list rows = {0};
    for (unsigned i = 0; table && i < member_count(LLVMGlobalGetValueType(table)); i++) {
        LLVMValueRef row = LLVMGetAggregateElement(LLVMGetInitializer(table), i);
        vector_push(arena, &rows, row);
        for (unsigned j = i; j && priority_of(rows.items[j - 1]) > priority_of(row); j--) {
            rows.items[j] = rows.items[j - 1];
            rows.items[j - 1] = row;
        }
    }
    vector_for_each (row, &rows)
        *row = LLVMGetOperand(*row, 1);
    return rows;
}

static LLVMValueRef value_of(struct evaluator *evaluator, LLVMValueRef value)
{
    return LLVMIsConstant(value) ? value : map_get(&evaluator->values, value);
}

static uint64_t number_in(struct evaluator *evaluator, LLVMValueRef constant)
{
    if (LLVMIsAConstantInt(constant))
        return LLVMConstIntGetZExtValue(constant);
    if (!LLVMIsUndef(constant))
        evaluator->failure = "it uses an address as a number";
    return 0;
}

static LLVMBasicBlockRef chosen_successor(struct evaluator *evaluator, LLVMValueRef branch)
{
    if (LLVMIsABranchInst(branch))
        return LLVMGetSuccessor(branch, LLVMIsConditional(branch) &&
                                            !number_in(evaluator, value_of(evaluator, LLVMGetCondition(branch))));
    uint64_t value = number_in(evaluator, value_of(evaluator, LLVMGetOperand(branch, 0)));
    for (unsigned i = 1; i < LLVMGetNumSuccessors(branch); i++)
        if (LLVMConstIntGetZExtValue(LLVMGetSwitchCaseValue(branch, i)) == value)
            return LLVMGetSuccessor(branch, i);
    return LLVMGetSwitchDefaultDest(branch);
}

// These return the instruction to run next.

static LLVMValueRef take_branch(struct evaluator *evaluator, LLVMValueRef branch, value_list *incoming)
{
    LLVMBasicBlockRef block = chosen_successor(evaluator, branch);
    for_each_phi (phi, block)
        vector_push(&evaluator->lowering.scratch, incoming,
                    value_of(evaluator, incoming_from(phi, LLVMGetInstructionParent(branch))));
    LLVMValueRef next = LLVMGetFirstInstruction(block);
    vector_for_each (value, incoming) {
        map_put(&evaluator->values, next, *value);
        next = LLVMGetNextInstruction(next);
    }
    return next;
}

static LLVMValueRef enter_callee(struct evaluator *evaluator, LLVMValueRef call, LLVMValueRef *arguments)
{
    LLVMValueRef callee = called_definition(call);
    if (LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(callee))
        evaluator->failure = "it calls a function that is defined with other types";
    for (unsigned i = 0; i < LLVMCountParams(callee) && !evaluator->failure; i++) {
        LLVMValueRef parameter = LLVMGetParam(callee, i), value = arguments[i];
        LLVMAttributeRef by_value = LLVMGetEnumAttributeAtIndex(callee, i + 1, attribute_kind("byval"));
        if (by_value) {
            LLVMTypeRef type = LLVMGetTypeAttributeValue(by_value);
            value = allocate_temporary(evaluator, parameter, type);
            evaluate_copy(evaluator, value, arguments[i], LLVMABISizeOfType(evaluator->lowering.layout, type));
        }
        map_put(&evaluator->values, parameter, value);
    }
    return first_in_function(callee);
}

// The instruction's result, if it has one.
static LLVMValueRef execute(struct evaluator *evaluator, LLVMValueRef instruction, LLVMValueRef *operands)
{
    if (LLVMIsAAllocaInst(instruction))
        return allocate_temporary(evaluator, instruction, LLVMGetAllocatedType(instruction));
    if (LLVMIsALoadInst(instruction))
        return evaluate_load(evaluator, operands[0], LLVMTypeOf(instruction));
    if (LLVMIsAStoreInst(instruction))
        evaluate_store(evaluator, operands[1], operands[0]);
    else if (LLVMIsAMemSetInst(instruction))
        evaluate_fill(evaluator, operands[0], (uint8_t)number_in(evaluator, operands[1]),
                      number_in(evaluator, operands[2]));
    else if (LLVMIsAMemIntrinsic(instruction))
        evaluate_copy(evaluator, operands[0], operands[1], number_in(evaluator, operands[2]));
    else if (LLVMIsAUnreachableInst(instruction))
        evaluator->failure = "its behaviour is undefined";
    else if (!is_only_hint(instruction))
        return evaluate_arithmetic(evaluator, instruction, operands);
    return NULL;
}

static bool is_in_library(LLVMValueRef instruction)
{
    return is_library_function(LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction)));
}

static bool report_failure(struct evaluator *evaluator, LLVMValueRef instruction, value_list *calls)
{
    while (calls->count && (is_in_library(instruction) || !LLVMGetDebugLocLine(instruction)))
        instruction = vector_pop(calls);
    return report_unsupported(evaluator->lowering.program, instruction,
                              "a program-scope variable cannot be initialised at compile time: %s", evaluator->failure);
}

static bool run_constructor(struct evaluator *evaluator, LLVMValueRef function)
{
    struct arena *arena = &evaluator->lowering.scratch;
    value_list calls = {0}, operands = {0};
    for (LLVMValueRef next = first_in_function(function); next;) {
        LLVMValueRef instruction = next;
        operands.count = 0;
        bool is_branch = LLVMIsABranchInst(instruction) || LLVMIsASwitchInst(instruction);
        for (int i = 0; !is_branch && i < LLVMGetNumOperands(instruction); i++)
            vector_push(arena, &operands, value_of(evaluator, LLVMGetOperand(instruction, (unsigned)i)));
        if (is_branch) {
            next = take_branch(evaluator, instruction, &operands);
        } else if (LLVMIsAReturnInst(instruction)) {
            LLVMValueRef call = calls.count ? vector_pop(&calls) : NULL;
            if (call && operands.count)
                map_put(&evaluator->values, call, operands.items[0]);
            next = call ? LLVMGetNextInstruction(call) : NULL;
        } else if (called_definition(instruction)) {
            assert(called_definition(instruction) != function);
            vector_push(arena, &calls, instruction);
            next = enter_callee(evaluator, instruction, operands.items);
        } else {
            map_put(&evaluator->values, instruction, execute(evaluator, instruction, operands.items));
            next = LLVMGetNextInstruction(instruction);
        }
        if (++evaluator->steps > MOST_CONSTRUCTOR_STEPS)
            evaluator->failure =
                arena_printf(arena, "it runs past the limit of %d instructions", MOST_CONSTRUCTOR_STEPS);
        if (evaluator->failure)
            return report_failure(evaluator, instruction, &calls);
    }
    return true;
}

bool run_constructors(struct program *program)
{
    LLVMValueRef table = LLVMGetNamedGlobal(program->module, CONSTRUCTOR_LIST);
    if (!table)
        return true;
    struct evaluator evaluator = {.lowering = begin_lowering(program)};
    evaluator.values.arena = evaluator.contents.arena = evaluator.storage.arena = &evaluator.lowering.scratch;
    value_list constructors = list_constructors(&evaluator.lowering.scratch, program->module);
    bool succeeded = true;
    vector_for_each (function, &constructors)
        succeeded = succeeded && run_constructor(&evaluator, *function);
    if (succeeded)
        commit_contents(&evaluator);
    end_lowering(&evaluator.lowering);
    LLVMDeleteGlobal(table);
    return succeeded && drop_unreached_functions(program);
}
