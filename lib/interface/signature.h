// What a kernel's source says about how to call it. Nothing here depends on the optimiser or on LLVM.
#ifndef ACLC_INTERFACE_SIGNATURE_H
#define ACLC_INTERFACE_SIGNATURE_H

#include "interface/image.h"
#include "support/diagnostics.h"

enum argument_kind {
    ARGUMENT_VALUE,
    ARGUMENT_GLOBAL,
    ARGUMENT_CONSTANT,
    ARGUMENT_LOCAL,
    ARGUMENT_IMAGE,
    ARGUMENT_SAMPLER,
};

enum { ARGUMENT_KIND_COUNT = ARGUMENT_SAMPLER + 1 };
extern const char *const argument_kind_names[ARGUMENT_KIND_COUNT]; // "value", "global" and so on

#define NOT_CHOSEN UINT32_MAX

struct argument {
    const char *name;
    const char *type_name;      // as written: "real4*"
    const char *base_type_name; // without typedefs: "float4*"
    enum argument_kind kind;
    // For a value, its own; for a pointer, the pointee's, with 1 standing in for void. A 3-vector is as large as four.
    uint32_t size, alignment;
    uint32_t used_size; // `size`, less the padding of a 3-vector
    bool is_struct;
    bool is_const, is_restrict, is_volatile;
    enum image_shape image_shape;
    enum image_access image_access;
    uint32_t descriptor_set; // from aclspv_set, or NOT_CHOSEN
};

struct signature {
    const char *name;
    const char *attributes; // the text of CL_KERNEL_ATTRIBUTES
    struct location location;
    struct argument *arguments;
    uint32_t argument_count;
    uint32_t required_local_size[3]; // zeros when any size will do
    uint32_t required_subgroup_size; // 0 when any size will do
};

// "parameter 2 (float* x) of saxpy", for messages.
const char *describe_parameter(struct arena *arena, const struct signature *signature, uint32_t position);

#endif
