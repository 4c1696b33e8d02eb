// Instruction selection: one kernel of the lowered form to BIR in SSA, one LLVM instruction at a time. The rewrites
// then merge what belongs together.
//
// Every value is one word. A scalar narrower than that lies in the low bits, and the rest is arbitrary. A true boolean
// is all ones: in the whole word, or in its lane of a mask.
#ifndef ACLC_BIFROST_CODEGEN_SELECT_H
#define ACLC_BIFROST_CODEGEN_SELECT_H

#include "bifrost/bir/build.h"
#include "bifrost/codegen/codegen.h"
#include "lower/ir.h"

struct selector {
    struct program *program;
    const struct kernel *kernel;
    struct bi_binary *binary;
    struct bi_kernel *output;
    struct bir_function *function;
    struct bir_builder *builder;
    const struct bifrost_options *options;
    bool has_fence, uses_half;
    struct map words;          // LLVM value -> its operands, one for each word
    struct map blocks;         // LLVM block -> BIR block, and back
    struct map functions;      // LLVM function -> BIR function
    struct map sites_taken;    // by BIR function: how many of its calls have been selected
    uint32_t *argument_copies; // by argument: where it lies in the uniform block, or 0
};

typedef VECTOR(struct bir_function *) bir_functions;

// Gives the kernel's functions, each after its callees, or none after reporting an error. `output` gets its descriptor
// tables and the uniforms that are read from memory.
bir_functions select_kernel(struct selector *s, struct arena *arena);

// The rest is shared by the select_*.c files.
struct bir_operand isel_word(struct selector *s, LLVMValueRef value, unsigned word);
struct bir_operand isel_operand(struct selector *s, LLVMValueRef instruction, unsigned index);
// These return true, to end a case with.
bool isel_define_words(struct selector *s, LLVMValueRef value, const struct bir_operand *words, unsigned count);
bool isel_define(struct selector *s, LLVMValueRef value, struct bir_operand word);
bool isel_define_results(struct selector *s, LLVMValueRef value, const struct bir_instr *message);
// Of the value's type, or of the lanes that a mask is for.
unsigned isel_lane_bits(LLVMValueRef value);
// Widens the low `bits` of a word to all of it.
struct bir_operand isel_extend(struct selector *s, struct bir_operand word, unsigned bits, bool is_signed);
struct bir_operand isel_uniform(struct selector *s, enum bi_uniform_source source, uint32_t index, uint32_t from,
                                uint32_t size);
// Of a copy in memory of a by-value argument.
struct bir_operand isel_argument_address(struct selector *s, uint32_t argument);

void select_parameters(struct selector *s, LLVMValueRef source);
void select_return(struct selector *s, LLVMValueRef instruction);

// Each returns whether the instruction is one of its own. `intrinsic` is what it calls, if anything.
bool select_integer(struct selector *s, LLVMValueRef instruction, enum intrinsic intrinsic);
bool select_float(struct selector *s, LLVMValueRef instruction, enum intrinsic intrinsic);
bool select_native(struct selector *s, LLVMValueRef instruction, enum intrinsic intrinsic);
bool select_function_call(struct selector *s, LLVMValueRef instruction);
bool select_vector(struct selector *s, LLVMValueRef instruction);
bool select_memory(struct selector *s, LLVMValueRef instruction, enum intrinsic intrinsic);
bool select_launch(struct selector *s, LLVMValueRef instruction, enum intrinsic intrinsic);
bool select_image(struct selector *s, LLVMValueRef instruction, enum intrinsic intrinsic);

static inline const struct object *isel_object(const struct selector *s, LLVMValueRef call, unsigned index)
{
    return &s->program->objects.items[constant_operand(call, index)];
}

#endif
