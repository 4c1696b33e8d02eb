// The operations of intrinsics.def, and the meaning of their constant operands.
#ifndef ACLC_LOWER_INTRINSICS_H
#define ACLC_LOWER_INTRINSICS_H

#include <llvm-c/Types.h>
#include <stdbool.h>

enum intrinsic {
    INTRINSIC_NONE,
#define INTRINSIC(id, name, effect) INTRINSIC_##id,
#include "lower/intrinsics.def"
    INTRINSIC_COUNT
};

enum access_flags {
    ACCESS_VOLATILE = 1,
    ACCESS_INVARIANT = 2, // nothing writes these bytes during the launch
};

enum atomic_operation {
    ATOMIC_LOAD,
    ATOMIC_STORE,
    ATOMIC_EXCHANGE,
    ATOMIC_COMPARE_EXCHANGE,
    ATOMIC_ADD,
    ATOMIC_SUB,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_SMIN,
    ATOMIC_SMAX,
    ATOMIC_UMIN,
    ATOMIC_UMAX,
};

// Before lowering, an LLVM atomic instruction's scope is "workgroup", "subgroup" or the default, which is the device.
enum scope { SCOPE_SUBGROUP, SCOPE_WORK_GROUP, SCOPE_DEVICE };
enum ordering { ORDERING_RELAXED, ORDERING_ACQUIRE, ORDERING_RELEASE, ORDERING_ACQUIRE_RELEASE };
enum fence_flags { FENCE_LOCAL = 1, FENCE_GLOBAL = 2, FENCE_IMAGE = 4 }; // OpenCL's own values

enum combiner { COMBINE_ADD, COMBINE_MIN, COMBINE_MAX, COMBINE_UMIN, COMBINE_UMAX };
enum scan { SCAN_REDUCE, SCAN_INCLUSIVE, SCAN_EXCLUSIVE };

enum texel_kind { TEXEL_FLOAT, TEXEL_INT, TEXEL_UINT };
enum image_property { IMAGE_WIDTH, IMAGE_HEIGHT, IMAGE_DEPTH, IMAGE_LAYERS, IMAGE_CHANNEL_ORDER, IMAGE_CHANNEL_TYPE };

// Which intrinsic `value` calls: INTRINSIC_NONE for any other value.
enum intrinsic called_intrinsic(LLVMValueRef value);
// The intrinsic that a function name stands for, whatever type suffix follows.
enum intrinsic intrinsic_named(const char *name, size_t length);
bool intrinsic_is_optional(enum intrinsic intrinsic);
// Whether its result depends on its operands alone.
bool intrinsic_is_arithmetic(enum intrinsic intrinsic);

// Whether `value` is a load, store or atomic of the lowered form, whose operands start with an object and an offset.
bool is_lowered_access(LLVMValueRef value);

// Calls an intrinsic, declaring it for these types on first use.
LLVMValueRef build_intrinsic(LLVMBuilderRef builder, enum intrinsic intrinsic, LLVMTypeRef result,
                             LLVMValueRef *operands, unsigned count);

#define BUILD_INTRINSIC(builder, intrinsic, result, ...)                                                               \
    build_intrinsic(builder, intrinsic, result, (LLVMValueRef[]){__VA_ARGS__},                                         \
                    sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef))

#endif
