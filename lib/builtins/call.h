// One call of a builtin, and the tables of functions that replace such calls with instructions.
//
// A call is resolved by the first of these that applies:
//   1. the expander that a table has for its name, unless that declines;
//   2. the library function with its mangled name;
//   3. the scalar overload for each lane; the float overload for half; the private overload for other pointers.
#ifndef ACLC_BUILTINS_CALL_H
#define ACLC_BUILTINS_CALL_H

#include "lower/ir.h"
#include "lower/program.h"

enum type_kind { TYPE_OTHER, TYPE_SIGNED, TYPE_UNSIGNED, TYPE_FLOAT, TYPE_IMAGE, TYPE_SAMPLER };

// What the mangled name says about a parameter. For a pointer, `kind`, `bits` and `lanes` describe the pointee.
struct source_type {
    enum type_kind kind;
    unsigned bits, lanes; // one lane for a scalar
    bool is_pointer;
    enum image_shape image_shape;
};

enum { MOST_ARGUMENTS = 6, MOST_LANES = 16 };

struct builtin_call {
    struct program *program;
    LLVMBuilderRef builder; // where the replacement goes; it must not add blocks
    const char *name;       // as in the source
    const char *suffix;     // what follows the prefix, for a row whose name ends in '*'
    int variant;            // from the row
    LLVMTypeRef result;
    unsigned count;
    LLVMValueRef arguments[MOST_ARGUMENTS];
    struct source_type types[MOST_ARGUMENTS];
};

// Returns the call's value, or any instruction if it has none. Null declines, and then nothing may have been built.
typedef LLVMValueRef expander(struct builtin_call *call);

// A table of these ends with a zeroed row. Source may declare any overload that it likes, so a row applies only to
// calls that fit `types`, which has a letter for the result, a colon, and a letter for each parameter:
//   T  the row's one scalar or vector type   F  T, which is floating-point    I  T, which is an integer
//   t  T, or one lane of it                  n  numbers with T's lanes        j  integers with T's lanes
//   N  any scalar or vector                  s  any integer scalar            w  i32        q  <4 x i32>
//   p  pointer to numbers                    P  any pointer                   m  image      a  sampler
//   v  void                                  e  event, or another handle
struct builtin {
    const char *name;
    const char *types;
    expander *expand;
    int variant;
};

extern const struct builtin math_builtins[];

// Builds the value of `call`, or returns null if there is no such builtin.
LLVMValueRef expand_call(struct builtin_call *call);
// Builds a call of the floating-point builtin `name`, whose result has its first argument's type.
LLVMValueRef build_float_builtin(const struct builtin_call *from, const char *name, LLVMValueRef *arguments,
                                 unsigned count);

#define BUILD_FLOAT_BUILTIN(from, name, ...)                                                                           \
    build_float_builtin(from, name, (LLVMValueRef[]){__VA_ARGS__},                                                     \
                        sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef))

// Repeats a scalar in `lanes` lanes. A vector stays as it is.
LLVMValueRef build_splat(LLVMBuilderRef builder, LLVMValueRef value, unsigned lanes);
// Gives each scalar argument as many lanes as the result, for overloads such as fmin(float4, float).
void splat_arguments(struct builtin_call *call);
// Computes a call on half as the same call on float.
LLVMValueRef expand_as_float(struct builtin_call *call);
// Gives `expand` a function of its own to fill, in which it may add blocks. The optimiser inlines it.
LLVMValueRef expand_in_function(struct builtin_call *call, expander *expand);

// For at most MOST_LANES arguments.
LLVMTypeRef function_type_for(LLVMTypeRef result, LLVMValueRef *arguments, unsigned count);

static inline enum address_space pointer_space(LLVMValueRef pointer)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

#endif
