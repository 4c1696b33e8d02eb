// Inlines and optimises each kernel. Library functions that stay were optimised when the library was built.
#include "lower/lowering.h"
#include "lower/printf.h"

static bool has_instruction(LLVMValueRef function, LLVMOpcode opcode)
{
    for_each_instruction_in_function (instruction, function)
        if (LLVMGetInstructionOpcode(instruction) == opcode)
            return true;
    return false;
}

// The guard against a zero divisor would hide from a driver that a shift will do.
static bool divides_by_variable(LLVMValueRef function)
{
    for_each_instruction_in_function (instruction, function) {
        LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
        if ((opcode == LLVMUDiv || opcode == LLVMURem) && !LLVMIsConstant(LLVMGetOperand(instruction, 1)))
            return true;
    }
    return false;
}

static bool has_loop_hint(LLVMValueRef function)
{
    for_each_block (block, function)
        if (loop_hints(block))
            return true;
    return false;
}

// LLVM's vectoriser takes quadratic time in the length of a block, so it is shown long ones in parts.
static void merge_accesses(struct lowering *lowering, LLVMValueRef kernel)
{
    enum { MOST_ACCESSES = 512 };
    bool was_split = false;
    for_each_block (block, kernel) {
        unsigned accesses = 0;
        for_each_instruction (instruction, block) {
            if (accessed_pointer(instruction) && ++accesses % MOST_ACCESSES == 0) {
                bridge_split_block_before(instruction);
                was_split = true;
            }
        }
    }
    RUN_PASSES(lowering, kernel, PASS_LOAD_STORE_VECTORIZER);
    if (was_split)
        RUN_PASSES(lowering, kernel, PASS_SIMPLIFYCFG);
}

// A driver will optimise again, so this does only what it cannot: keep arrays out of memory, hoist loads from buffers
// that may alias, and widen accesses.
static void optimise_for_driver(struct lowering *lowering, LLVMValueRef kernel)
{
    bool has_loops = prepare_loop_passes(lowering, kernel);
    if (has_loops && (has_instruction(kernel, LLVMAlloca) || has_loop_hint(kernel)) &&
        RUN_PASSES(lowering, kernel, PASS_FULL_UNROLL))
        RUN_PASSES(lowering, kernel, PASS_SIMPLIFYCFG, PASS_SROA, PASS_EARLY_CSE);
    // A private array that only copies a constant one can be read from that, and a 64-bit size_t can often be narrowed.
    if (has_instruction(kernel, LLVMAlloca) || lowering->target->pointer_bits == 64 || divides_by_variable(kernel))
        RUN_PASSES(lowering, kernel, PASS_INSTCOMBINE, PASS_SIMPLIFYCFG);
    if (has_loops)
        RUN_PASSES(lowering, kernel, PASS_LOOP_ROTATE, PASS_LICM, PASS_SIMPLIFYCFG);
    RUN_PASSES(lowering, kernel, PASS_INFER_ALIGNMENT);
    if (has_loops)
        RUN_OUR_PASS(lowering, kernel, version_loops);
    merge_accesses(lowering, kernel);
}

static void unroll_fully(struct lowering *lowering, LLVMValueRef kernel)
{
    RUN_PASSES(lowering, kernel, PASS_LOOP_ROTATE, PASS_LICM, PASS_INDVARS, PASS_LOOP_DELETION);
    if (RUN_PASSES(lowering, kernel, PASS_FULL_UNROLL))
        RUN_PASSES(lowering, kernel, PASS_SIMPLIFYCFG, PASS_SROA, PASS_INSTCOMBINE);
    RUN_PASSES(lowering, kernel, PASS_SIMPLIFYCFG);
}

static void unroll_partly(struct lowering *lowering, LLVMValueRef kernel)
{
    RUN_PASSES(lowering, kernel, PASS_LICM, PASS_INFER_ALIGNMENT);
    if (RUN_PASSES(lowering, kernel, PASS_LOOP_UNROLL))
        RUN_PASSES(lowering, kernel, PASS_SIMPLIFYCFG, PASS_EARLY_CSE_MEMORY, PASS_INSTCOMBINE);
}

static void optimise_for_machine(struct lowering *lowering, LLVMValueRef kernel)
{
    RUN_PASSES(lowering, kernel, PASS_INSTCOMBINE, PASS_SIMPLIFYCFG);
    RUN_OUR_PASS(lowering, kernel, convert_ifs);
    if (prepare_loop_passes(lowering, kernel))
        unroll_fully(lowering, kernel);
    RUN_OUR_PASS(lowering, kernel, promote_arrays);
    RUN_PASSES(lowering, kernel, PASS_GVN, PASS_DSE);
    bool has_loops = prepare_loop_passes(lowering, kernel);
    if (has_loops)
        unroll_partly(lowering, kernel);
    RUN_PASSES(lowering, kernel, PASS_INFER_ALIGNMENT);
    merge_accesses(lowering, kernel);
    if (has_loops)
        RUN_OUR_PASS(lowering, kernel, version_loops);
}

static bool optimise_kernel(struct lowering *lowering, LLVMValueRef kernel)
{
    (lowering->target->emits_machine_code ? optimise_for_machine : optimise_for_driver)(lowering, kernel);
    return !lowering->program->diagnostics->error_count;
}

// What every level needs: values out of memory, so that pointers have few targets.
static bool prepare_kernel(struct lowering *lowering, LLVMValueRef kernel)
{
    RUN_PASSES(lowering, kernel, PASS_SROA, PASS_EARLY_CSE, PASS_SIMPLIFYCFG);
    if (has_instruction(kernel, LLVMAlloca))
        RUN_PASSES(lowering, kernel, PASS_SROA);
    if (has_instruction(kernel, LLVMAddrSpaceCast))
        RUN_PASSES(lowering, kernel, PASS_INFER_ADDRESS_SPACES, PASS_SROA);
    RUN_OUR_PASS(lowering, kernel, describe_kernel);
    RUN_OUR_PASS(lowering, kernel, guard_half_overflow);
    if (has_instruction(kernel, LLVMAlloca))
        RUN_PASSES(lowering, kernel, PASS_SROA);
    return lowering->target->flat_global || RUN_OUR_PASS(lowering, kernel, refuse_buffer_comparisons);
}

// Every integer width costs a Vulkan capability, so those that the source has no need of are given up.
static void narrow_integer_widths(struct lowering *lowering)
{
    struct program *program = lowering->program;
    unsigned needed = 32 | (program->target.flat_global ? program->target.pointer_bits : 0);
    needed |= program->target.packed_vectors ? 8 | 16 : 0;
    vector_for_each (kernel, &program->kernels)
        needed |= integer_widths_needed(lowering, kernel->function);
    program->target.integer_widths &= needed;
}

static bool optimise_kernels(struct lowering *lowering)
{
    struct program *program = lowering->program;
    if (!inline_calls(lowering))
        return false;
    vector_for_each (kernel, &program->kernels)
        if (!prepare_kernel(lowering, kernel->function))
            return false;
    if (!lower_printf(program))
        return false;
    narrow_integer_widths(lowering);
    value_list kernels = {0};
    vector_for_each (kernel, &program->kernels)
        vector_push(program->arena, &kernels, kernel->function);
    return (!program->options.optimisation_level || transform_in_parallel(lowering, &kernels, optimise_kernel)) &&
           finish_pass(program, "optimise");
}

bool optimise(struct program *program)
{
    struct lowering lowering = begin_lowering(program);
    bool succeeded = optimise_kernels(&lowering);
    end_lowering(&lowering);
    return succeeded;
}
