// All that happens to a module on its way to SPIR-V, in order. lower/pass_table.h explains the notation.
// A Vulkan driver optimises again, so this does only what a driver cannot.
#include "spirv/passes.h"
#include "builtins/builtins.h"
#include "lower/calls/calls.h"
#include "lower/pass_table.h"
#include "lower/printf.h"
#include "spirv/spirv.h"
#include "spirv/tune/tune.h"

static bool wants_zeros(const struct lowering *lowering, LLVMValueRef function)
{
    (void)function;
    return !lowering->program->options.leaves_variables_unset;
}

static bool has_arrays_or_pragmas(const struct lowering *lowering, LLVMValueRef function)
{
    (void)lowering;
    for_each_block (block, function)
        if (loop_hints(block))
            return true;
    return has_opcode(function, LLVMAlloca);
}

// InstCombine is slow, and a driver has its own. Ours pays when it can read a private copy of a constant array from
// the original, narrow a 64-bit size_t, or drop our guard against a zero divisor, which hides that a shift will do.
static bool gains_from_instcombine(const struct lowering *lowering, LLVMValueRef function)
{
    for_each_instruction_in_function (instruction, function) {
        LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
        if (opcode == LLVMAlloca ||
            ((opcode == LLVMUDiv || opcode == LLVMURem) && !LLVMIsConstant(LLVMGetOperand(instruction, 1))))
            return true;
    }
    return lowering->target->pointer_bits == 64;
}

// Drivers merge neighbouring words themselves, however they are aligned, but cannot make words of smaller pieces.
static bool has_subword_alignment(const struct lowering *lowering, LLVMValueRef function)
{
    for_each_instruction_in_function (access, function)
        if ((LLVMIsALoadInst(access) || LLVMIsAStoreInst(access)) &&
            LLVMGetAlignment(access) < MIN(accessed_bytes(lowering->layout, access), 4))
            return true;
    return false;
}

static bool may_flush_halves(const struct lowering *lowering, LLVMValueRef function)
{
    (void)function;
    const struct spirv_options *options = lowering->target->back_end;
    return !(options->denorm_preserve & 16) && !lowering->program->options.relaxed_math;
}

// clang-format off
const struct pass spirv_passes[] = {
    // From source to whole kernels. What OpenCL promises and LLVM does not is pinned down first, on Clang's own output.
    {"frontend", BY_PIPELINE},                                      // Clang parses each input, and they are linked
    {"find-kernels", MODULE(find_kernels)},                         // reads signatures, and drops what no kernel reaches
    {"link-builtins", MODULE(link_builtins)},                       // expands OpenCL C's library, or loads it
    {"run-constructors", MODULE(run_constructors)},                 // of C++ program-scope variables, at compile time
    {"keep-loop-bodies", MODULE(keep_loop_bodies)},                 // subgroup operations and locks stay in their loops
    {FOR_EACH(SOURCE_FUNCTION)},
    {"store-components", FUNCTION(store_components)},               // p->x = v must not rewrite p->y
    {"pin-unspecified-values", FUNCTION(pin_unspecified_values)},   // x / 0 is some value, not undefined behaviour
    {"zero-variables", FUNCTION(zero_variables), WHEN(wants_zeros)}, // as clspv does, and kernels may lean on it
    {"promote-counters", FUNCTION(promote_counters)},               // before SROA, which is quadratic in long functions
    {"inline", MODULE(inline_calls), WITH(SROA, EARLY_CSE, SIMPLIFYCFG, FULL_UNROLL)}, // most kernels become one function

    // Values leave memory at every level, so that each pointer has few objects that it can reach.
    {FOR_EACH(OWN_FUNCTION)},
    {"promote-variables", LLVM(SROA, EARLY_CSE, SIMPLIFYCFG)},
    {"promote-pointees", LLVM(SROA), IF(HAS_ALLOCAS)},              // variables whose addresses were in variables
    {"infer-address-spaces", LLVM(INFER_ADDRESS_SPACES, SROA), WHEN(has_generic_pointers)},
    {"describe-kernel", FUNCTION(describe_kernel)},                 // tells LLVM alignments and the ranges of ids
    {"guard-half-overflow", FUNCTION(guard_half_overflow)},         // before any InstCombine, ours or a driver's
    {"promote-arguments", LLVM(SROA), IF(HAS_ALLOCAS)},             // describe-kernel copied the structs that are written
    {"refuse-buffer-comparisons", MODULE(refuse_buffer_comparisons)}, // what logical addressing cannot tell
    {"lower-printf", MODULE(lower_printf)},                         // once formats can be traced to their literals
    {"choose-integer-widths", MODULE(choose_integer_widths)},       // each costs a capability; before LLVM invents any

    // Take arrays out of memory if unrolling makes their indices constant, hoist loads, and widen accesses.
    {FOR_EACH(OWN_FUNCTION), IF(OPTIMISING)},
    {"budget-loops", FUNCTION(budget_loops)},                       // decides OPTIMISE_LOOPS
    {"unroll-fully", LLVM(FULL_UNROLL), IF(OPTIMISE_LOOPS), WHEN(has_arrays_or_pragmas)},
    {"promote-unrolled", LLVM(SIMPLIFYCFG, SROA, EARLY_CSE), IF(CHANGED_ABOVE)}, // constant indices make arrays values
    {"combine", LLVM(INSTCOMBINE, SIMPLIFYCFG), WHEN(gains_from_instcombine)},
    {"hoist", LLVM(LOOP_ROTATE, LICM, SIMPLIFYCFG), IF(OPTIMISE_LOOPS)},
    {"factor-sums", FUNCTION(factor_sums)},                         // 2 * a - 2 * b is 2 * (a - b)
    {"infer-alignment", LLVM(INFER_ALIGNMENT)},                     // for the next three
    {"version-loops", FUNCTION(version_loops), WITH(LOOP_SIMPLIFY, LCSSA), IF(OPTIMISE_LOOPS),
     WHEN(has_subword_alignment)},                                  // for bytes and shorts: a copy that reads them as words
    {"unroll-counted", FUNCTION(unroll_counted_loops), WITH(LOOP_SIMPLIFY, LCSSA, SIMPLIFYCFG, INFER_ALIGNMENT),
     IF(OPTIMISE_LOOPS)},                                           // drivers unroll only loops of known length
    {"merge-accesses", FUNCTION(merge_accesses)},                   // neighbouring loads or stores become one
    {"guard-alignment", FUNCTION(guard_alignment)},                 // outside loops, vload16 tries words first
    {"count-steps", FUNCTION(count_steps), WITH(LOOP_SIMPLIFY), IF(OPTIMISE_LOOPS)}, // a stepped pointer becomes base + index
    {"link-operations", MODULE(link_operations)},                   // exact fma and the like; late, so that they fold first
    {"drop-unreached", MODULE(drop_unreached_functions)},

    // Pointers become objects and byte offsets. First go the things that could hide one.
    {FOR_EACH(FUNCTION)},
    {"drop-dead-blocks", FUNCTION(drop_dead_blocks)},
    {"expand-llvm-intrinsics", FUNCTION(expand_foreign_intrinsics)}, // those that the lowered form lacks
    {"expand-memory-functions", FUNCTION(expand_memory_functions)}, // memcpy, memmove and memset
    {"split-aggregates", FUNCTION(split_aggregates)},               // structs and arrays held as values
    {"expand-constant-expressions", FUNCTION(expand_constant_expressions)},
    {"copy-callees", MODULE(copy_callees)},                         // for each kernel, whose objects they can then name
    {"lower-pointers", MODULE(lower_pointers)},
    {"pass-arguments", MODULE(pass_arguments)},                     // calls pass words, and only those that vary

    // The rest is cut down to docs/lowered-form.md.
    {FOR_EACH(FUNCTION)},
    {"return-at-unreachable", FUNCTION(return_at_unreachable)},     // a block must end in a branch or a return
    {"lower-switches", LLVM(LOWER_SWITCH)},
    {"drop-dead-blocks", FUNCTION(drop_dead_blocks)},
    {"split-aggregates", FUNCTION(split_aggregates)},
    {"expand-constant-expressions", FUNCTION(expand_constant_expressions)},
    {"expand-operations", FUNCTION(expand_operations)},             // those that the target declines
    {"split-vectors", FUNCTION(split_vectors)},                     // to at most four lanes
    {"split-integers", FUNCTION(split_integers)},                   // to the chosen widths
    {"share-expressions", LLVM(EARLY_CSE)},                         // splitting repeats much
    {"form-dot-products", FUNCTION(form_dot_products)},             // four byte products, if the device has them
    {"patch-half-subnormals", FUNCTION(patch_half_subnormals), WHEN(may_flush_halves)}, // late, as it adds branches
    {"make-reducible", FUNCTION(make_reducible), WITH(LOWER_SWITCH)}, // one entry to each cycle, as structure needs
    {"drop-dead-code", LLVM(ADCE)},
    {"drop-dead-blocks", FUNCTION(drop_dead_blocks)},
    {"simplify-loops", LLVM(LOOP_SIMPLIFY)},                        // one preheader and one latch each
    {"return-at-unreachable", FUNCTION(return_at_unreachable)},     // which those may have made again
    {"drop-guards", FUNCTION(drop_guards)},                         // what only restrained LLVM; no pass of LLVM's follows
    {"verify", FUNCTION(verify_lowered_form)},
    {"record-uses", FUNCTION(record_uses)},                         // how each object is accessed, for its declaration
    {"drop-unreached", MODULE(drop_unreached_functions)},

    // spirv.c lays out the interface, structures the control flow and writes the module with its reflection. On the way
    // it recovers indices (emit/indices.c), spells out idioms (emit/idioms.c), probes for a fused multiply-add
    // (emit/fusion_probe.c) and works round lavapipe 22.3 (flow/loop_results.c).
    {FOR_EACH(IN_BACK_END)},
    {"emit", BY_PIPELINE},
};
// clang-format on

const uint32_t spirv_pass_count = COUNT_OF(spirv_passes);
