// Replaces the arithmetic that the target lacks, lane by lane, with instructions or with inlined library code.
// Library code may itself use such arithmetic, so this repeats until there is none.
#include "builtins/math/operations.h"

#include "bridge/analysis.h"
#include "builtins/builtins.h"
#include "lower/calls/calls.h"

#include <assert.h>
#include <string.h>

typedef VECTOR(LLVMValueRef) values;

struct linker {
    struct program *program;
    LLVMBuilderRef builder;
    struct map is_original; // the functions that the optimiser chose to keep
    values calls;           // that are still to be inlined
};

LLVMValueRef with_flags(LLVMValueRef value, LLVMFastMathFlags flags)
{
    if (LLVMIsAInstruction(value) && LLVMCanValueUseFastMathFlags(value))
        LLVMSetFastMathFlags(value, LLVMGetFastMathFlags(value) | flags);
    return value;
}

static bool may_be_approximate(const struct program *program, LLVMValueRef instruction, bool is_in_library)
{
    enum intrinsic intrinsic = called_intrinsic(instruction);
    if (intrinsic == INTRINSIC_FMA)
        return is_in_library;
    if (intrinsic != INTRINSIC_SQRT && LLVMGetInstructionOpcode(instruction) != LLVMFDiv)
        return false;
    unsigned bits = scalar_bits(LLVMTypeOf(instruction));
    return bits == 16 || (bits == 32 && (is_in_library || !program->options.exact_division));
}

void mark_approximate_operations(struct program *program)
{
    for_each_function (function, program->module) {
        bool is_in_library = is_library_function(function);
        for_each_instruction_in_function (instruction, function)
            if (may_be_approximate(program, instruction, is_in_library))
                with_flags(instruction, LLVMFastMathApproxFunc);
    }
}

static LLVMValueRef expand_lanes(struct operation *operation, lane_expander *expand)
{
    LLVMTypeRef type = LLVMTypeOf(operation->instruction);
    assert(operation->count <= MOST_OPERANDS);
    LLVMTypeRef index_type = LLVMInt32TypeInContext(LLVMGetTypeContext(type));
    LLVMValueRef result = LLVMGetPoison(type);
    for (unsigned lane = 0; lane < lane_count(type); lane++) {
        LLVMValueRef index = constant_of(index_type, lane);
        operation->lane = is_vector_type(type) ? index : NULL;
        for (unsigned i = 0; i < operation->count; i++) {
            LLVMValueRef operand = LLVMGetOperand(operation->instruction, i);
            operation->operands[i] = is_vector_type(LLVMTypeOf(operand))
                                         ? LLVMBuildExtractElement(operation->builder, operand, index, "")
                                         : operand;
        }
        LLVMValueRef value = expand(operation);
        if (!value || !is_vector_type(type))
            return value;
        result = LLVMBuildInsertElement(operation->builder, result, value, index, "");
    }
    return result;
}

// Nothing is erased until all has been built, so that expanders see their operands as the optimiser left them.
static bool replace_operations(struct linker *linker, LLVMValueRef function, bool *has_changed)
{
    struct program *program = linker->program;
    struct map long_divisions = {.arena = program->arena};
    values replaced = {0}, replacements = {0};
    for_each_instruction_in_function (instruction, function) {
        lane_expander *expand = choose_integer_expander(program, instruction);
        if (!expand)
            expand = choose_float_expander(program, instruction);
        if (!expand)
            continue;
        struct operation operation = {
            .program = program,
            .builder = linker->builder,
            .instruction = instruction,
            .type = scalar_type(LLVMTypeOf(instruction)),
            .count = (unsigned)LLVMGetNumOperands(instruction) - (LLVMIsACallInst(instruction) ? 1 : 0),
            .long_divisions = &long_divisions,
        };
        build_before(linker->builder, instruction);
        LLVMValueRef replacement = expand_lanes(&operation, expand);
        if (!replacement)
            return report_unsupported(program, instruction, "this arithmetic is not supported on %u-bit numbers",
                                      scalar_bits(LLVMTypeOf(LLVMGetOperand(instruction, 0))));
        vector_push(program->arena, &replaced, instruction);
        vector_push(program->arena, &replacements, replacement);
    }
    *has_changed |= replaced.count > 0;
    // Backwards, because one replacement may be an earlier operation itself, as in x / 1.
    while (replaced.count)
        replace_instruction(vector_pop(&replaced), vector_pop(&replacements));
    return true;
}

static void note_call(void *context, LLVMValueRef call)
{
    struct linker *linker = context;
    LLVMValueRef callee = called_function(call);
    if (!callee || LLVMIsDeclaration(callee) || map_get_number(&linker->is_original, callee))
        return;
    if (!is_worth_sharing(&linker->program->target, callee))
        vector_push(linker->program->arena, &linker->calls, call);
}

static bool is_live(LLVMValueRef function)
{
    return is_kernel(function) || LLVMGetFirstUse(function);
}

// Inlining moves what follows a call to a new block, so going backwards keeps it linear.
static void inline_new_functions(struct linker *linker)
{
    for_each_function (function, linker->program->module) {
        if (!is_live(function))
            continue;
        for_each_instruction_in_function (instruction, function)
            note_call(linker, instruction);
        while (linker->calls.count)
            bridge_inline_call(vector_pop(&linker->calls), note_call, linker);
    }
}

static void delete_unused_functions(LLVMModuleRef module)
{
    for_each_function (function, module)
        if (!is_live(function))
            LLVMDeleteFunction(function);
}

static bool replace_until_done(struct linker *linker)
{
    struct program *program = linker->program;
    for (;;) {
        bool has_changed = false;
        // Functions that are loaded meanwhile come after this one, and wait until they have been linked and marked.
        LLVMValueRef last = LLVMGetLastFunction(program->module);
        for_each_function (function, program->module) {
            if (is_live(function) && !replace_operations(linker, function, &has_changed))
                return false;
            if (function == last)
                break;
        }
        if (!has_changed)
            return true;
        if (!link_builtins(program))
            return false;
        inline_new_functions(linker);
    }
}

bool link_operations(struct program *program)
{
    struct linker linker = {
        .program = program,
        .builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(program->module)),
        .is_original = {.arena = program->arena},
    };
    for_each_function (function, program->module)
        map_put_number(&linker.is_original, function, !LLVMIsDeclaration(function));
    bool is_linked = replace_until_done(&linker);
    LLVMDisposeBuilder(linker.builder);
    delete_unused_functions(program->module);
    return is_linked;
}
