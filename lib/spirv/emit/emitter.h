// The state shared by the files that turn lowered instructions into SPIR-V, and what each offers the others.
#ifndef ACLC_SPIRV_EMITTER_H
#define ACLC_SPIRV_EMITTER_H

#include "lower/ir.h"
#include "spirv/flow/flow.h"
#include "spirv/layout/layout.h"
#include "spirv/module/cache.h"

// A variable, declared on first use.
struct variable {
    uint32_t id;
    SpvStorageClass storage;
    const struct function *last_user;
};

struct local_variable {
    uint32_t id, size;
};

struct function {
    LLVMValueRef value;
    uint32_t id;
    const struct kernel *kernel;       // that it is, or belongs to; null for a shared function
    struct function *entry_point;      // likewise
    const struct spirv_kernel *places; // likewise
    word_vector globals;               // the module's variables that it uses itself
    VECTOR(struct function *) callees;
    const struct function *last_caller, *last_kernel;
    // Of an entry point, for all of the kernel's functions
    struct variable push_constants;
    VECTOR(struct local_variable) local_variables;
};

// An object's variables. A buffer has one for each size of element, an image for each kind of texel.
struct views {
    struct variable variables[6];
    bool has_partial_stores; // which read the rest of the word
};

enum builtin {
    BUILTIN_GLOBAL_ID,
    BUILTIN_LOCAL_ID,
    BUILTIN_GROUP_ID,
    BUILTIN_NUM_GROUPS,
    BUILTIN_SUBGROUP_LANE,
    BUILTIN_SUBGROUP_ID,
    BUILTIN_SUBGROUP_COUNT,
    BUILTIN_SUBGROUP_SIZE,
    BUILTIN_COUNT
};

struct emitter {
    struct program *program;
    const struct spirv_options *options;
    struct spirv_interface *interface;
    struct survey survey;
    struct module *module;
    struct map ids;                      // of LLVM's types, constants and files
    struct map inlined_sizes;            // of the functions that have been measured
    struct map function_of;              // for each of LLVM's functions that has been met
    VECTOR(struct function *) functions; // the kernels, then what they call
    struct views *views;                 // parallel to the program's objects
    struct variable builtins[BUILTIN_COUNT], *samplers;
    struct variable constants_address; // how library functions reach the constants under physical addressing
    struct variable fusion_probes[3];  // for half, float and double
    unsigned narrow_widths;            // of 8 and 16, those that the device is known to have
    uint32_t global_count, glsl_import;
    uint32_t extra_features; // a bit for each extra_feature
    LLVMValueRef first_subgroup_call;

    // The function being written
    struct function *function;
    struct flow flow;
    struct step *step;
    enum section section; // where instructions go
    struct map values;    // the ids of its parameters and instructions
    struct map homes;     // variables for the values that no longer dominate all their uses
    struct map phis;
    struct map offset_shifts; // for an access whose offset counts units larger than bytes
    bool keeps_loops;         // the driver is asked not to unroll them
    LLVMMetadataRef position; // of the last OpLine in this block
};

// Device features that no capability stands for.
enum extra_feature {
    FEATURE_STORAGE_8,
    FEATURE_STORAGE_16,
    FEATURE_BUFFER_ATOMICS_64,
    FEATURE_SHARED_ATOMICS_64,
    FEATURE_NULL_DESCRIPTOR,
    FEATURE_SUBGROUP_TYPES,
    FEATURE_COUNT
};

#define OP(e, opcode, type, ...) add_value((e)->module, (e)->section, opcode, type, WORDS(__VA_ARGS__))
#define STATEMENT(e, opcode, ...) add_instruction((e)->module, (e)->section, opcode, WORDS(__VA_ARGS__))
#define GLSL(e, operation, type, ...) OP(e, SpvOpExtInst, type, glsl_import(e), operation, __VA_ARGS__)

// values.c
uint32_t type_id(struct emitter *e, LLVMTypeRef type);
uint32_t type_of(struct emitter *e, LLVMValueRef value);
uint32_t value_id(struct emitter *e, LLVMValueRef value);
uint32_t operand_id(struct emitter *e, LLVMValueRef instruction, unsigned index);
uint64_t constant_bits(LLVMValueRef scalar);
void define_value(struct emitter *e, LLVMValueRef value, uint32_t id);
void find_homes(struct emitter *e);
uint32_t glsl_import(struct emitter *e);
// An operation on a uint and a constant.
uint32_t word_op(struct emitter *e, SpvOp opcode, uint32_t value, uint32_t constant);
// `initialiser` may be 0.
void declare_variable(struct emitter *e, struct variable *variable, SpvStorageClass storage, uint32_t type,
                      uint32_t initialiser);
uint32_t use_variable(struct emitter *e, struct variable *variable);
uint32_t new_temporary(struct emitter *e, uint32_t type);
void bind_variable(struct emitter *e, const struct variable *variable, uint32_t set, uint32_t binding);

// function.c
struct function *function_for(struct emitter *e, LLVMValueRef value);
bool emit_function(struct emitter *e, struct function *function);

// loop_results.c: returns the id that stands for `value`, which has just been computed as `id`.
uint32_t protect_loop_result(struct emitter *e, LLVMValueRef value, uint32_t id);

// phis.c
void prepare_phis(struct emitter *e);
uint32_t emit_phi(struct emitter *e, LLVMValueRef instruction);
void emit_moves(struct emitter *e, const struct edge *edge);

// Each of these emits an instruction and returns its result, or 0 if it has none.
uint32_t emit_instruction(struct emitter *e, LLVMValueRef instruction);                      // instructions.c
uint32_t emit_call(struct emitter *e, LLVMValueRef call);                                    // calls.c
uint32_t emit_launch_query(struct emitter *e, enum intrinsic intrinsic, LLVMValueRef call);  // launch.c
uint32_t emit_subgroup_call(struct emitter *e, enum intrinsic intrinsic, LLVMValueRef call); // subgroups.c
uint32_t emit_image_call(struct emitter *e, enum intrinsic intrinsic, LLVMValueRef call);    // images.c
uint32_t emit_memory_call(struct emitter *e, enum intrinsic intrinsic, LLVMValueRef call);   // access.c
uint32_t emit_atomic(struct emitter *e, LLVMValueRef call);                                  // atomics.c
uint32_t emit_barrier(struct emitter *e, enum intrinsic intrinsic, LLVMValueRef call);       // atomics.c

// instructions.c: keeps the driver from rearranging `result`, unless the instruction's flags allow that.
uint32_t keep_exact(struct emitter *e, LLVMValueRef instruction, uint32_t result);
uint32_t select_whole(struct emitter *e, uint32_t type, unsigned lanes, uint32_t condition, uint32_t a, uint32_t b);
uint32_t emit_multiply_add(struct emitter *e, LLVMValueRef instruction, uint32_t a, uint32_t b, uint32_t c);

// inlined_size.c
struct inlined_size {
    uint64_t instructions;
    uint64_t fusion_tests; // places that ask whether the device fuses
    unsigned tested_widths;
};

const struct inlined_size *measure_inlined(struct emitter *e, LLVMValueRef function);

// fusion_probe.c: whether the device's multiply-add rounds once. A kernel finds out before it runs anything else.
void emit_probing_entry_point(struct emitter *e, uint32_t body);
uint32_t load_fusion_probe(struct emitter *e, unsigned bits);

// idioms.c: returns 0 unless the instruction ends a rotation or a selection of bits, or works on a word's four bytes.
uint32_t emit_bit_idiom(struct emitter *e, LLVMValueRef instruction, SpvOp opcode);

// launch.c
uint32_t load_builtin(struct emitter *e, enum builtin builtin, unsigned dimension);
void declare_launch_constants(struct emitter *e);

// subgroups.c: also notes that `call` needs subgroups.
uint32_t subgroup_scope(struct emitter *e, LLVMValueRef call);

// reflection.c
void emit_reflection(struct emitter *e);

#endif
