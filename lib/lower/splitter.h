// The frame of a pass that replaces values of some type by several simpler ones.
// The pass visits instructions after their operands. Replaced instructions stay in place until it finishes, and new
// phis get their operands then.
#ifndef ACLC_LOWER_SPLITTER_H
#define ACLC_LOWER_SPLITTER_H

#include "lower/lowering.h"

struct parts {
    LLVMValueRef *values;
    unsigned count;
};

struct splitter {
    struct lowering *lowering;
    struct arena *arena;
    LLVMBuilderRef builder;
    struct map parts;
    value_list phis, replaced;
    void *context; // the pass's own
};

typedef void instruction_splitter(struct splitter *splitter, LLVMValueRef instruction);
// Gives `value` in the shape of `phi_parts`.
typedef struct parts incoming_splitter(struct splitter *splitter, LLVMValueRef value, struct parts phi_parts);

struct splitter begin_splitting(struct lowering *lowering, void *context);
// Calls `split` on each instruction with the builder before it, then completes the phis and erases what was replaced.
void split_instructions(struct splitter *splitter, value_list instructions, instruction_splitter *split,
                        incoming_splitter *split_incoming);
// The same, for those of a function's instructions whose result or operands have a type that `matters`.
void split_function(struct lowering *lowering, LLVMValueRef function,
                    bool (*matters)(const struct target *target, LLVMTypeRef type), instruction_splitter *split,
                    incoming_splitter *split_incoming);

bool involves_type(const struct target *target, LLVMValueRef instruction,
                   bool (*matters)(const struct target *target, LLVMTypeRef type));

struct parts new_parts(struct splitter *splitter, unsigned count);
const struct parts *find_parts(const struct splitter *splitter, LLVMValueRef value); // null if it was not split
void set_parts(struct splitter *splitter, LLVMValueRef value, struct parts parts); // of a value that is no instruction
void replace_by_parts(struct splitter *splitter, LLVMValueRef instruction, struct parts parts);
// `replacement` is null for an instruction without a result.
void replace_by_value(struct splitter *splitter, LLVMValueRef instruction, LLVMValueRef replacement);
// Replaces a phi by one of the same type as each of `shape`.
void split_phi(struct splitter *splitter, LLVMValueRef phi, struct parts shape);

#endif
