// What the passes on LLVM IR share. Each target's pass table gives their order: see pass_table.h.
#ifndef ACLC_LOWER_LOWERING_H
#define ACLC_LOWER_LOWERING_H

#include "bridge/analysis.h"
#include "bridge/passes.h"
#include "lower/ir.h"
#include "lower/lower.h"
#include "support/map.h"
#include "support/numbers.h"

#include <llvm-c/Target.h>

typedef VECTOR(LLVMValueRef) value_list;
typedef VECTOR(LLVMBasicBlockRef) block_list;

struct lowering {
    struct program *program;
    const struct target *target;
    LLVMModuleRef module;
    LLVMContextRef context;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    LLVMTypeRef i1, i32;
    struct pass_runner *runner;
    struct arena scratch; // emptied after each of our passes
    bool optimises_loops; // as budget_loops last decided
};

// lowering.c
struct lowering begin_lowering(struct program *program);
void end_lowering(struct lowering *lowering);
bool has_opcode(LLVMValueRef function, LLVMOpcode opcode);
bool has_generic_pointers(const struct lowering *lowering, LLVMValueRef function);
bool is_legal_integer(const struct target *target, unsigned bits);
LLVMValueRef constant_i32(struct lowering *lowering, uint32_t value); // as an i32
LLVMTypeRef integer_type(struct lowering *lowering, unsigned bits);
// The plain builder would leave a constant expression where the number of lanes changes.
LLVMValueRef build_bitcast(struct lowering *lowering, LLVMValueRef value, LLVMTypeRef type);

// Appends copies of blocks to their function, and returns the copy of each block and of each instruction in them.
struct map copy_blocks(struct arena *arena, const LLVMBasicBlockRef *blocks, unsigned count);

// Adds to `offset` the bytes that a getelementptr adds to its pointer.
LLVMValueRef add_element_offset(struct lowering *lowering, LLVMValueRef element_pointer, LLVMValueRef offset,
                                bool cannot_wrap);

// run_passes.c
typedef void function_pass(struct lowering *lowering, LLVMValueRef function);
// Runs LLVM's passes, which the running row of the table must list. Returns whether any changed the function.
bool run_llvm_passes(struct lowering *lowering, LLVMValueRef function, const unsigned *passes);
#define RUN_PASSES(lowering, function, ...)                                                                            \
    run_llvm_passes(lowering, function, (const unsigned[]){__VA_ARGS__, PASS_END})

// order.c
// Reverse postorder from the roots, within `region` unless that is null.
block_list order_blocks(struct arena *arena, const LLVMBasicBlockRef *roots, uint32_t root_count,
                        const struct map *region);
block_list order_reachable_blocks(struct arena *arena, LLVMValueRef function);
// A function's instructions, each after its operands unless it is a phi.
value_list order_instructions(struct arena *arena, LLVMValueRef function);

// kernels.c
bool find_kernels(struct program *program); // also refuses recursion
bool drop_unreached_functions(struct program *program);
struct kernel *kernel_of(struct program *program, LLVMValueRef function); // null for other functions

// constructors/run.c
value_list list_constructors(struct arena *arena, LLVMModuleRef module); // in the order in which they run
bool run_constructors(struct program *program);

// signature.c
struct signature read_signature(struct program *program, LLVMValueRef function);

// versions.c
// Control must enter the blocks only from `preheader`, at the first of them, and values must leave only through phis.
// Returns the copy of each block and instruction.
struct map version_blocks(struct lowering *lowering, const block_list *blocks, LLVMBasicBlockRef preheader,
                          LLVMValueRef test);
// The instructions must be consecutive, and none may use another.
struct map version_instructions(struct lowering *lowering, const value_list *instructions, LLVMValueRef test);

// accesses.c: promises that a load's or a store's address is `residue` modulo `alignment`.
void describe_address(LLVMValueRef access, unsigned alignment, unsigned residue);
// Says that it seldom runs, so that it should take few registers from the code that does.
void mark_access_as_rare(LLVMValueRef access);

// costs.c
struct cost_model describe_costs(const struct program *program);
// One of its answers, for a target's own to build on. `context` is the program.
bool can_merge_access(const void *context, bool is_load, unsigned bytes, unsigned alignment, unsigned address_space);

// Before the optimiser
bool keep_loop_bodies(struct program *program);
function_pass store_components;
function_pass pin_unspecified_values;
function_pass zero_variables;
function_pass promote_counters;

function_pass describe_kernel;
function_pass guard_half_overflow;
bool refuse_buffer_comparisons(struct program *program);
bool choose_integer_widths(struct program *program);

// Optimisations of our own
function_pass budget_loops;
function_pass merge_accesses;
function_pass version_loops;
function_pass form_dot_products;

// The lowering proper
function_pass expand_foreign_intrinsics;
bool is_only_hint(LLVMValueRef instruction); // a call that the pass above simply drops
function_pass expand_memory_functions;
function_pass split_aggregates;
function_pass expand_constant_expressions;
bool lower_pointers(struct program *program);
function_pass expand_operations;
function_pass split_vectors;
function_pass split_integers;
function_pass make_reducible;
function_pass drop_dead_blocks;
function_pass return_at_unreachable;
function_pass drop_guards;
function_pass verify_lowered_form;
// Reports an instruction that the lowered form has no place for.
void refuse_instruction(struct program *program, LLVMValueRef instruction);
void record_uses(struct lowering *lowering, LLVMValueRef function);

// operations.c: an intrinsic of up to three operands, or what stands in for it on this target.
LLVMValueRef build_operation(struct lowering *lowering, enum intrinsic intrinsic, LLVMValueRef a, LLVMValueRef b,
                             LLVMValueRef c);
bool target_has_operation(const struct target *target, enum intrinsic intrinsic, LLVMTypeRef type);

#endif
