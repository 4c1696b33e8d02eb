// What a back end tells the shared stages about itself.
#ifndef ACLC_LOWER_TARGET_H
#define ACLC_LOWER_TARGET_H

#include "lower/intrinsics.h"

struct cost_model;
struct pass;

// Which forms of acl.dot4x8 are one instruction, on a target that takes it.
enum fast_dots { FAST_DOTS_ALL, FAST_DOTS_SIGNED, FAST_DOTS_NONE };

// Integer widths are their own bits in a set of widths: 8 | 16 | 32 | 64.
struct target {
    // Memory
    unsigned pointer_bits;          // of pointers and size_t in the source: 32 or 64
    bool flat_global;               // buffers are reached by address, through SPACE_GLOBAL
    bool flat_local_and_private;    // likewise, through SPACE_LOCAL and SPACE_PRIVATE
    bool constants_in_one_object;   // module constants share one OBJECT_CONSTANT_DATA
    unsigned buffer_alignment;      // bytes that the start of a buffer argument is aligned to
    unsigned wide_access_alignment; // no access needs more alignment than this, however wide
    bool pads_buffers;              // the aligned 16 bytes that hold a buffer's last byte may be read

    // Values
    unsigned integer_widths; // those that the lowered form may use, besides i1
    bool packed_vectors;     // vectors fill exactly 32 bits; otherwise they have 2 to 4 lanes of any type
    // Whether the back end takes this operation on `scalar` and its vectors. See intrinsics.def.
    bool (*has_operation)(const struct target *target, enum intrinsic intrinsic, LLVMTypeRef scalar);

    // Arithmetic
    bool has_double;
    bool has_exact_fma;           // llvm.fma rounds once
    bool has_division;            // fdiv, sqrt and integer division exist, with Vulkan's accuracy
    bool keeps_subnormals;        // float subnormals are never flushed
    bool converts_halves_exactly; // conversions to and from half round to even, and keep subnormals
    enum fast_dots fast_dots;

    // Calls
    bool calls_are_free;     // a driver inlines them, so large library functions stay, and serve every kernel
    bool has_ids_in_callees; // any function can ask for the work-item's ids, and not only a kernel
    unsigned argument_words; // the most that a call passes as values

    // Passes
    const struct pass *passes;
    uint32_t pass_count;
    unsigned most_optimised_loops;                // in one function; with more, LLVM's loop passes are skipped
    void (*tune_costs)(struct cost_model *costs); // may be null

    unsigned subgroup_size; // 0 when only the device knows
    const void *back_end;   // for has_operation
};

#endif
