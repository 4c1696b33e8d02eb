// A target's pass table lists all that happens to a module, in order. This header is the notation of its rows:
//
//     {"inline", MODULE(inline_calls), WITH(SROA)},       one of ours on the module; it may call on LLVM's SROA
//     {FOR_EACH(FUNCTION), IF(OPTIMISING)},               the rows below run on one function, then on the next
//     {"convert-ifs", FUNCTION(convert_ifs)},             one of ours on a function
//     {"hoist", LLVM(LOOP_ROTATE, LICM)},                 LLVM's passes, from bridge/passes.def
//
// IF(condition) and WHEN(predicate) make a row, or all the rows under a FOR_EACH, conditional. LLVM puts loops into
// its canonical form (LOOP_SIMPLIFY and LCSSA) before each of its loop passes, without being asked.
//
// A row's name is what --print-after takes and what --time-passes prints.
#ifndef ACLC_LOWER_PASS_TABLE_H
#define ACLC_LOWER_PASS_TABLE_H

#include "lower/lowering.h"

// A FOR_EACH row holds until the next, or until a MODULE row.
enum pass_scope {
    EACH_SOURCE_FUNCTION = 1, // not those of the builtin library
    // Kernels and what they still call, except the library's long routines, which were optimised when aclc was built.
    EACH_OWN_FUNCTION,
    EACH_FUNCTION,
    EACH_IN_BACK_END, // from here on the rows are the back end's to run
};

enum pass_condition {
    OPTIMISING = 1 << 0,     // not at -O0
    OPTIMISE_LOOPS = 1 << 1, // the last budget-loops row found loops, and not so many that LLVM would be slow
    HAS_ALLOCAS = 1 << 2,    // some private variable is still in memory
    CHANGED_ABOVE = 1 << 3,  // the row above, one of LLVM's, ran and changed the function
};

enum { MOST_LLVM_PASSES = 4 }; // in a row

struct pass {
    const char *name; // null in a FOR_EACH row
    enum pass_scope scope;
    bool (*on_module)(struct program *program); // returns false after reporting an error
    function_pass *on_function;
    const void *in_back_end;
    unsigned llvm[MOST_LLVM_PASSES + 1]; // each an llvm_pass
    unsigned conditions;
    bool (*test)(const struct lowering *lowering, LLVMValueRef function);
};

#define FOR_EACH(subject) .scope = EACH_##subject
#define MODULE(pass) .on_module = (pass)
#define FUNCTION(pass) .on_function = (pass)
#define LLVM(...) .llvm = {__VA_ARGS__}
#define WITH(...) LLVM(__VA_ARGS__)
#define IF(set) .conditions = (set)
#define WHEN(predicate) .test = (predicate)
// For a stage that the pipeline or a back end calls itself, since it starts from no module or ends with none.
#define BY_PIPELINE .on_module = NULL

// LLVM's passes, without their prefix.
enum {
#define FUNCTION_PASS(id, ...) id = PASS_##id,
#define LOOP_PASS(id, ...) id = PASS_##id,
#include "bridge/passes.def"
};

// Whether the running row lists one of LLVM's passes.
bool may_run_llvm_pass(const struct lowering *lowering, enum llvm_pass pass);
// Ends a row on one function, or on the module for null: honours --print-after, --time-passes and --verify-each.
// Returns whether the program is still free of errors.
bool finish_pass(struct program *program, const struct pass *pass, LLVMValueRef function);
void skip_pass(struct program *program, const struct pass *pass, LLVMValueRef function); // says so under --print-after
// For a back end's rows. Charges the time since the last row ended, and returns whether to print the code now.
bool finish_back_end_pass(struct program *program, const struct pass *pass);
void charge_time_to_pass(struct program *program, const struct pass *pass);  // that alone
const struct pass *find_pass(const struct target *target, const char *name); // the first of that name, or null

#endif
