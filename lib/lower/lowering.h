// What the passes of this directory share. lower.c and optimise.c give their order.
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
};

// lowering.c
struct lowering begin_lowering(struct program *program);
void end_lowering(struct lowering *lowering);
// Runs LLVM's passes up to PASS_END, and returns whether any changed the function.
bool run_passes(struct lowering *lowering, LLVMValueRef function, const enum llvm_pass *passes);
#define RUN_PASSES(lowering, function, ...)                                                                            \
    run_passes(lowering, function, (const enum llvm_pass[]){__VA_ARGS__, PASS_END})
// Runs one of our passes, and returns whether the program is still free of errors.
typedef void function_pass(struct lowering *lowering, LLVMValueRef function);
bool run_our_pass(struct lowering *lowering, LLVMValueRef function, function_pass *pass, const char *name);
#define RUN_OUR_PASS(lowering, function, pass) run_our_pass(lowering, function, pass, #pass)
bool is_legal_integer(const struct target *target, unsigned bits);
LLVMValueRef number(struct lowering *lowering, uint32_t value); // as an i32
LLVMTypeRef integer_type(struct lowering *lowering, unsigned bits);
// The plain builder would leave a constant expression where the number of lanes changes.
LLVMValueRef build_bitcast(struct lowering *lowering, LLVMValueRef value, LLVMTypeRef type);

// Adds to `offset` the bytes that a getelementptr adds to its pointer.
LLVMValueRef add_element_offset(struct lowering *lowering, LLVMValueRef element_pointer, LLVMValueRef offset,
                                bool cannot_wrap);

// parallel.c
// A step returns whether it succeeded. It may change only its function, and may ask only for the program's options and
// target: on another thread it is given a copy of the function, in a program that has no kernels or objects.
typedef bool function_step(struct lowering *lowering, LLVMValueRef function);
bool transform_in_parallel(struct lowering *lowering, const value_list *functions, function_step *step);
bool transform_in_turn(struct lowering *lowering, const value_list *functions, function_step *step);

// order.c
// The functions that kernels reach, each after its callees. Fails on recursion.
bool order_functions(struct program *program, struct arena *arena, value_list *functions);
// Reverse postorder from the roots, within `region` unless that is null.
block_list order_blocks(struct arena *arena, const LLVMBasicBlockRef *roots, uint32_t root_count,
                        const struct map *region);
block_list order_reachable_blocks(struct arena *arena, LLVMValueRef function);
// A function's instructions, each after its operands unless it is a phi.
value_list order_instructions(struct arena *arena, LLVMValueRef function);

value_list defined_functions(struct arena *arena, LLVMModuleRef module);

// kernels.c
void remove_unreached_functions(struct program *program, struct arena *arena, const value_list *reached);
struct kernel *kernel_of(struct program *program, LLVMValueRef function); // null for other functions

// signature.c
struct signature read_signature(struct program *program, LLVMValueRef function);

// loop_budget.c
// Returns whether to run LLVM's loop passes, which take quadratic time in the number of loops and of their exits.
bool prepare_loop_passes(struct lowering *lowering, LLVMValueRef function);

// costs.c
struct cost_model describe_costs(const struct program *program);

// Before the optimiser
function_pass store_components;
function_pass pin_unspecified_values;
function_pass zero_variables;
function_pass promote_counters;
// Whether it matters which work-items run `instruction` together: a subgroup operation, or what a lock is made of.
bool depends_on_company(LLVMValueRef instruction);
void keep_loop_bodies(struct lowering *lowering, LLVMValueRef function,
                      bool (*matters)(void *context, LLVMValueRef instruction), void *context);
bool inline_calls(struct lowering *lowering);

function_pass describe_kernel;
function_pass guard_half_overflow;
function_pass refuse_buffer_comparisons;
unsigned integer_widths_needed(struct lowering *lowering, LLVMValueRef function);

// Optimisations of our own
function_pass convert_ifs;
function_pass hoist_common;
function_pass promote_arrays;
function_pass version_loops;
function_pass form_dot_products;
function_pass rebuild_addresses;
function_pass sink_displacements;

// The lowering proper
function_pass expand_foreign_intrinsics;
function_pass expand_memory_functions;
function_pass split_aggregates;
function_pass expand_constant_expressions;
bool lower_pointers(struct lowering *lowering);
function_pass expand_operations;
function_pass split_vectors;
function_pass split_integers;
function_pass make_reducible;
function_pass verify_lowered_form;
// Reports an instruction that the lowered form has no place for.
void refuse_instruction(struct program *program, LLVMValueRef instruction);
void record_uses(struct lowering *lowering, LLVMValueRef function);

// operations.c: an intrinsic of up to three operands, or what stands in for it on this target.
LLVMValueRef build_operation(struct lowering *lowering, enum intrinsic intrinsic, LLVMValueRef a, LLVMValueRef b,
                             LLVMValueRef c);
bool target_has_operation(const struct target *target, enum intrinsic intrinsic, LLVMTypeRef type);

#endif
