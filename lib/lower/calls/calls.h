// The functions that stay functions. docs/architecture.md says when they do.
//
// A shared function is a large one of the library that needs nothing of a kernel, and serves them all. Any other that
// stays becomes one kernel's own, and may then do whatever that kernel may, short of barriers and subgroup operations.
#ifndef ACLC_LOWER_CALLS_H
#define ACLC_LOWER_CALLS_H

#include "lower/lowering.h"

// A longer result goes through memory.
enum { MOST_RESULT_WORDS = 4 };

// The passes
bool inline_calls(struct program *program);
bool copy_callees(struct program *program);
bool pass_arguments(struct program *program);

// call_graph.c
// The functions that kernels reach, each after its callees. Fails on recursion.
bool order_functions(struct program *program, struct arena *arena, value_list *functions);
// After inlining: `root` and the functions that it reaches, but for shared ones. Each comes before its callees.
value_list order_own_functions(const struct program *program, struct arena *arena, LLVMValueRef root);
bool is_shared_function(const struct target *target, LLVMValueRef function); // after inlining
LLVMValueRef called_definition(LLVMValueRef value); // the callee, if `value` calls a function that has a body
LLVMTypeRef result_type_of(LLVMValueRef function);
// Gives `old`'s name and body to a function of another type. The body still uses the old parameters.
LLVMValueRef move_to_new_function(LLVMValueRef old, LLVMTypeRef result, LLVMTypeRef *parameters, unsigned count);
LLVMValueRef build_call(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef *arguments);

// kernel_bodies.c
bool calls_own_body(LLVMValueRef call); // a kernel's call of the function to which Clang moved its body
void take_back_body(LLVMValueRef kernel);

// policy.c: which calls stay.
struct callee_facts {
    uint64_t size;      // in instructions, with the calls that will not stay inlined
    uint64_t full_size; // the same, if no call stayed merely to save code
    uint32_t call_count;
    bool synchronises; // it or a callee has a barrier, fence or atomic
    bool needs_kernel; // it or a callee uses the launch, or memory other than private variables and constants
    bool needs_caller; // it can only be compiled inline
};
// Whether a kernel is better off with calls than with everything inlined. `facts` may be from before simplifying.
bool may_outgrow_inlining(const struct program *program, const struct callee_facts *facts);
bool outgrows_inlining(const struct program *program, const struct callee_facts *facts);
bool must_be_inlined(LLVMValueRef function, const struct callee_facts *facts);
// Whether every call of `function` stays, whatever the caller.
bool always_stays(const struct target *target, LLVMValueRef function, const struct callee_facts *facts);
// The same for one of the library whose callees are inlined. This needs no facts, so the library can ask too.
bool is_worth_sharing(const struct target *target, LLVMValueRef function);
// Whether one call of `function` stays in a kernel that outgrows inlining.
bool is_worth_calling(const struct program *program, LLVMValueRef function, const struct callee_facts *facts,
                      bool is_in_loop);

#endif
