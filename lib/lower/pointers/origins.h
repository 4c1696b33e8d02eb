// Finds the objects whose addresses each value of a kernel depends on, through arithmetic, memory and calls.
// points_to.c asks less, of optimised code; this is for buffer_identity.c, which must know what the source said.
#ifndef ACLC_LOWER_POINTERS_ORIGINS_H
#define ACLC_LOWER_POINTERS_ORIGINS_H

#include "lower/pointers/pointers.h"

// Objects have numbers of their own here. FOREIGN is whatever lies at an address that this launch did not make. The
// arguments follow in order, and then the variables.
enum { MODULE_DATA, FOREIGN, FIRST_ARGUMENT };

struct origin {
    struct object_set objects;
    LLVMValueRef mixer; // an instruction that combined two buffers' addresses on the way, or null
};

// What an object holds. The two are apart so that a count next to a pointer in a struct is still a plain number.
struct contents {
    struct object_set pointers, integers;
    bool is_punned; // its pointers may be read as integers
};

struct origin_tracer {
    struct program *program;
    struct kernel *kernel;
    struct arena *arena;
    value_list instructions;          // of the kernel and its callees
    struct map positions;             // in that list, from 1
    struct map calls;                 // a value_list, by callee
    struct map origins;               // by value; a function stands for its result
    VECTOR(struct contents) contents; // by object
    struct object_set module_data;
    uint32_t pool; // the buffer in which the kernel keeps addresses of that same buffer, or 0
    bool changed;
    bool knows_foreign; // all that the kernel makes has been traced, so an address with no origin is foreign
};

struct origin_tracer trace_origins(struct program *program, struct arena *arena, struct kernel *kernel);
struct origin origin_of(struct origin_tracer *tracer, LLVMValueRef value);
// Finds a buffer in each set, such that only the host knows whether the two are one.
bool find_rivals(const struct origin_tracer *tracer, struct object_set a, struct object_set b, uint32_t rivals[2]);
// Whether two values may hold addresses of such buffers at the same moment.
bool may_be_rivals(struct origin_tracer *tracer, LLVMValueRef a, LLVMValueRef b);
bool is_pure_arithmetic(LLVMValueRef value);
bool holds_pointers(LLVMTypeRef type);
LLVMValueRef stored_value(LLVMValueRef instruction); // of a store or an atomic; otherwise null

static inline const struct argument *traced_argument(const struct origin_tracer *tracer, uint32_t object)
{
    const struct signature *signature = &tracer->kernel->signature;
    return object - FIRST_ARGUMENT < signature->argument_count ? &signature->arguments[object - FIRST_ARGUMENT] : NULL;
}

static inline bool is_traced_buffer(const struct origin_tracer *tracer, uint32_t object)
{
    const struct argument *argument = traced_argument(tracer, object);
    return argument && (argument->kind == ARGUMENT_GLOBAL || argument->kind == ARGUMENT_CONSTANT);
}

#endif
