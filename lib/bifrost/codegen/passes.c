// All that happens to a module on its way to Bifrost code, in order. lower/pass_table.h explains the notation.
// No driver optimises after us, so everything is done here.
#include "bifrost/codegen/passes.h"
#include "bifrost/codegen/calls/calls.h"
#include "bifrost/codegen/tune/tune.h"
#include "builtins/builtins.h"
#include "lower/calls/calls.h"
#include "lower/printf.h"

// A pass on a kernel's BIR, and one that also reads the plan for fitting the registers, and may fail.
#define BIR(pass) .in_back_end = (&(const struct bir_pass){.on_function = (pass)})
#define PLANNED(pass) .in_back_end = (&(const struct bir_pass){.on_attempt = (pass)})

// InstCombine takes quadratic time on the comparisons that a long switch becomes, so those wait if they can.
static bool may_lower_switches_early(const struct lowering *lowering, LLVMValueRef function)
{
    enum { LONG_SWITCH = 200 }; // cases; the square of this is still a few milliseconds
    bool has_long_switch = false;
    for_each_block (block, function) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        if (!LLVMIsASwitchInst(terminator))
            continue;
        if (!is_legal_integer(lowering->target, value_bits(LLVMGetOperand(terminator, 0))))
            return true;
        has_long_switch |= LLVMGetNumSuccessors(terminator) > LONG_SWITCH;
    }
    return !has_long_switch;
}

// clang-format off
const struct pass bifrost_passes[] = {
    // From source to whole kernels. What OpenCL promises and LLVM does not is pinned down first, on Clang's own output.
    {"frontend", BY_PIPELINE},                                      // Clang parses each input, and they are linked
    {"find-kernels", MODULE(find_kernels)},                         // reads signatures, and drops what no kernel reaches
    {"link-builtins", MODULE(link_builtins)},                       // expands OpenCL C's library, or loads it
    {"run-constructors", MODULE(run_constructors)},                 // of C++ program-scope variables, at compile time
    {"keep-loop-bodies", MODULE(keep_loop_bodies)},                 // subgroup operations and locks stay in their loops
    {FOR_EACH(SOURCE_FUNCTION)},
    {"store-components", FUNCTION(store_components)},               // p->x = v must not rewrite p->y
    {"pin-unspecified-values", FUNCTION(pin_unspecified_values)},   // x / 0 is some value, not undefined behaviour
    {"promote-counters", FUNCTION(promote_counters)},               // before SROA, which is quadratic in long functions
    {"inline", MODULE(inline_calls), WITH(SROA, EARLY_CSE, SIMPLIFYCFG)}, // all but huge kernels become one function

    // Values leave memory at every level, so that each pointer has few objects that it can reach.
    {FOR_EACH(OWN_FUNCTION)},
    {"promote-variables", LLVM(SROA, EARLY_CSE, SIMPLIFYCFG)},
    {"promote-pointees", LLVM(SROA), IF(HAS_ALLOCAS)},              // variables whose addresses were in variables
    {"infer-address-spaces", LLVM(INFER_ADDRESS_SPACES, SROA), WHEN(has_generic_pointers)},
    {"describe-kernel", FUNCTION(describe_kernel)},                 // tells LLVM alignments and the ranges of ids
    {"guard-half-overflow", FUNCTION(guard_half_overflow)},         // before any InstCombine
    {"promote-arguments", LLVM(SROA), IF(HAS_ALLOCAS)},             // describe-kernel copied the structs that are written
    {"lower-printf", MODULE(lower_printf)},                         // once formats can be traced to their literals
    {"choose-integer-widths", MODULE(choose_integer_widths)},       // before LLVM invents any

    // Optimise while there are pointers, which LLVM's analyses of memory need.
    {FOR_EACH(OWN_FUNCTION), IF(OPTIMISING)},
    {"combine", LLVM(INSTCOMBINE, SIMPLIFYCFG)},
    {"multiply-fixed-point", FUNCTION(multiply_fixed_point), WITH(DCE)}, // while the 64-bit product is plain to see
    {"convert-ifs", FUNCTION(convert_ifs), WITH(SIMPLIFYCFG)},      // short branches become selects; unrolling counts blocks
    {"budget-loops", FUNCTION(budget_loops)},                       // decides OPTIMISE_LOOPS
    {"canonicalise-loops", LLVM(LOOP_ROTATE, LICM, INDVARS, LOOP_DELETION), IF(OPTIMISE_LOOPS)}, // so that their lengths show
    {"unroll-fully", LLVM(FULL_UNROLL), IF(OPTIMISE_LOOPS)},
    {"promote-unrolled", LLVM(SIMPLIFYCFG, SROA, INSTCOMBINE), IF(CHANGED_ABOVE)}, // constant indices make arrays values
    {"merge-blocks", LLVM(SIMPLIFYCFG), IF(OPTIMISE_LOOPS)},        // only a loop of one block is unrolled partly
    {"promote-folded", LLVM(SROA), IF(HAS_ALLOCAS)},                // InstCombine made further indices constant
    {"promote-arrays", FUNCTION(promote_arrays), WITH(DCE, SROA, INSTCOMBINE)}, // small indexed ones, into registers
    {"forward-stores", LLVM(GVN, DSE)},                             // unrolled turns often load what another stored or loaded
    {"budget-loops", FUNCTION(budget_loops)},                       // of those that are left
    {"hoist", LLVM(LICM, INFER_ALIGNMENT), IF(OPTIMISE_LOOPS)},     // unrolling asks which accesses could merge
    {"peel-for-alignment", FUNCTION(peel_for_alignment), WITH(LCSSA), IF(OPTIMISE_LOOPS)}, // where each has its own start
    {"unroll-partly", LLVM(LOOP_UNROLL), IF(OPTIMISE_LOOPS)},       // for wider accesses, and to fill idle slots
    {"combine-unrolled", LLVM(SIMPLIFYCFG, EARLY_CSE_MEMORY, INSTCOMBINE), IF(CHANGED_ABOVE)},
    {"infer-alignment", LLVM(INFER_ALIGNMENT)},                     // for the next two
    {"merge-accesses", FUNCTION(merge_accesses)},                   // neighbouring loads or stores become one
    {"version-alignment", FUNCTION(version_alignment), WITH(LOOP_SIMPLIFY, LCSSA)}, // a copy for aligned data
    {"bypass-division", FUNCTION(bypass_division)},                 // a short way for vectors of small numbers
    {"link-operations", MODULE(link_operations)},                   // division and the like; late, so that they fold first
    {"drop-unreached", MODULE(drop_unreached_functions)},

    // Pointers become addresses in three flat spaces. First go the things that could hide one.
    {FOR_EACH(FUNCTION)},
    {"budget-loops", FUNCTION(budget_loops), IF(OPTIMISING)},       // unrolling and versioning added some
    {"reduce-strength", LLVM(SIMPLIFYCFG, LOOP_REDUCE), IF(OPTIMISE_LOOPS)}, // addresses count for themselves
    {"drop-dead-blocks", FUNCTION(drop_dead_blocks)},
    {"expand-llvm-intrinsics", FUNCTION(expand_foreign_intrinsics)}, // those that the lowered form lacks
    {"expand-memory-functions", FUNCTION(expand_memory_functions)}, // memcpy, memmove and memset
    {"split-aggregates", FUNCTION(split_aggregates)},               // structs and arrays held as values
    {"expand-constant-expressions", FUNCTION(expand_constant_expressions)},
    {"copy-callees", MODULE(copy_callees)},                         // for each kernel, whose objects they can then name
    {"lower-pointers", MODULE(lower_pointers)},
    {"pass-arguments", MODULE(pass_arguments)},                     // calls pass words, and only those that vary
    {FOR_EACH(FUNCTION)},                                           // also at -O0
    {"return-at-unreachable", FUNCTION(return_at_unreachable)},     // a block must end in a branch or a return

    // Cut values down to words, and optimise again, since that exposes much to share and to hoist.
    {FOR_EACH(FUNCTION), IF(OPTIMISING)},
    {"lower-switches", LLVM(LOWER_SWITCH), WHEN(may_lower_switches_early)},
    {"drop-dead-blocks", FUNCTION(drop_dead_blocks)},
    {"split-aggregates", FUNCTION(split_aggregates)},
    {"expand-constant-expressions", FUNCTION(expand_constant_expressions)},
    {"expand-operations", FUNCTION(expand_operations)},             // those that the hardware lacks
    {"split-vectors", FUNCTION(split_vectors)},                     // to scalars, or to lanes that fill one word
    {"split-integers", FUNCTION(split_integers)},                   // 64 bits become two words
    {"unpack-bytes", FUNCTION(unpack_bytes)},                       // four quantised values at a time
    {"form-dot-products", FUNCTION(form_dot_products)},             // before InstCombine obscures the bytes
    {"pack-lanes", FUNCTION(pack_lanes)},                           // scalar halves and bytes share a word
    {"share-words", LLVM(EARLY_CSE)},                               // splitting and packing repeat much
    {"combine-words", LLVM(INSTCOMBINE, SIMPLIFYCFG)},
    {"convert-ifs", FUNCTION(convert_ifs), WITH(SIMPLIFYCFG)},      // now that their true cost shows
    // Hoist and share freely. Sink-displacements and rematerialise take back what the registers cannot hold.
    {"budget-loops", FUNCTION(budget_loops)},                       // decides OPTIMISE_LOOPS for this function
    {"hoist-words", LLVM(LICM), IF(OPTIMISE_LOOPS)},
    {"merge-counters", FUNCTION(merge_counters), IF(OPTIMISE_LOOPS)}, // strength reduction made one for each address
    {"rebuild-addresses", FUNCTION(rebuild_addresses)},             // neighbouring accesses share their arithmetic
    {"drop-old-addresses", LLVM(DCE)},
    {"hoist-addresses", LLVM(LICM, EARLY_CSE_MEMORY), IF(OPTIMISE_LOOPS)}, // and shares loads whose addresses now prove equal
    {"hoist-common", FUNCTION(hoist_common)},                       // a split warp would run both sides' copies

    // Reach docs/lowered-form.md: at -O0 for the first time, otherwise for what InstCombine has built.
    {FOR_EACH(FUNCTION)},
    {"lower-switches", LLVM(LOWER_SWITCH)},
    {"drop-dead-blocks", FUNCTION(drop_dead_blocks)},
    {"split-aggregates", FUNCTION(split_aggregates)},
    {"expand-constant-expressions", FUNCTION(expand_constant_expressions)},
    {"expand-operations", FUNCTION(expand_operations)},
    {"split-vectors", FUNCTION(split_vectors)},
    {"split-integers", FUNCTION(split_integers)},
    {"share-expressions", LLVM(EARLY_CSE)},
    {"sink-displacements", FUNCTION(sink_displacements), IF(OPTIMISING)}, // base + constant is redone, not kept live
    {"make-reducible", FUNCTION(make_reducible), WITH(LOWER_SWITCH)}, // one entry to each cycle, so that warps rejoin
    {"drop-dead-code", LLVM(ADCE)},
    {"drop-dead-blocks", FUNCTION(drop_dead_blocks)},
    {"simplify-loops", LLVM(LOOP_SIMPLIFY)},                        // one preheader and one latch each
    {"return-at-unreachable", FUNCTION(return_at_unreachable)},     // which those may have made again
    {"drop-guards", FUNCTION(drop_guards)},                         // what only restrained LLVM; no pass of LLVM's follows
    {"verify", FUNCTION(verify_lowered_form)},
    {"record-uses", FUNCTION(record_uses)},                         // barriers and images, for the .bi file's tables
    {"drop-unreached", MODULE(drop_unreached_functions)},

    // BIR: the hardware's own operations. With -j, kernels go through these on several threads.
    {FOR_EACH(IN_BACK_END)},
    {"select", BY_PIPELINE},                                        // orders the blocks, and translates each instruction
    {"dead-code", BIR(bir_remove_dead_code)},                       // so that the rewrites count only real uses
    {"rewrite", BIR(bir_rewrite_instructions)},                     // folds lanes, signs and clamps into free modifiers
    {"dead-code", BIR(bir_remove_dead_code)},
    {"balance", BIR(bir_balance_units)},                            // hashes would leave the ADD unit idle
    {"legalise", BIR(bir_legalise_operands)},                       // each instruction then fits a tuple alone
    {"hoist-selected", BIR(bir_hoist_invariants)},                  // invariants that LLVM never saw
    {"hoist-reductions", BIR(bir_hoist_reductions)},                // combines rows before the next are loaded
    {"order", BIR(bir_order_for_pressure)},                         // the spiller and the scheduler start from this order
    {"rematerialise", BIR(bir_rematerialise)},                      // hoisted values go back, where registers are short
    {"leave-ssa", BIR(bir_leave_ssa)},                              // phis merge with their sources, or become moves
    // The rest is tried on a copy, and retried with a lower limit on live values until the registers fit: see plan.c.
    {"spill", PLANNED(bir_spill)},                                  // or recompute, until few enough values are live
    {"group-staging", PLANNED(bir_group_staging)},                  // a message's data takes consecutive registers
    {"finish-branches", BIR(bir_finish_control_flow)},              // bypasses empty blocks, and adds the jumps
    {"expand-calls", BIR(bir_expand_calls)},                        // into moves and jumps; nothing is inserted after this
    {"schedule", PLANNED(bir_schedule)},                            // tuples and clauses
    {"assign-registers", PLANNED(bir_assign_registers)},            // a value that lives for one tuple needs none
    {"emit", BY_PIPELINE},                                          // joins a kernel's functions, packs clauses, places waits
};
// clang-format on

const uint32_t bifrost_pass_count = COUNT_OF(bifrost_passes);
