// Objects as arrays. Every object is read and written through arrays of raw elements: uchar, ushort, uint, uint2,
// uint4, or ulong for 64-bit atomics.
#ifndef ACLC_SPIRV_MEMORY_H
#define ACLC_SPIRV_MEMORY_H

#include "spirv/emit/emitter.h"

struct element {
    unsigned size;   // bytes
    bool is_long;    // ulong rather than uint2
    bool is_widened; // narrow, but held in a uint
};

// Bytes into an object: an id shifted left, plus a constant. The id may be 0.
struct offset {
    uint32_t variable;
    unsigned shift;
    uint32_t constant;
};

// objects.c
// The element through which `bytes` bytes of an object are reached. It may be smaller than that, or larger.
struct element element_for(struct emitter *e, uint32_t object, unsigned bytes);
uint32_t element_type(struct emitter *e, struct element element);
SpvStorageClass storage_of(struct emitter *e, uint32_t object);
// A pointer to the element that holds the byte at `offset`.
uint32_t element_pointer(struct emitter *e, uint32_t object, struct element element, struct offset offset);
// Null unless the host provides the object.
const struct spirv_place *place_of(const struct emitter *e, uint32_t object);
uint32_t load_push_constant(struct emitter *e, uint32_t offset);
uint32_t emit_buffer_size(struct emitter *e, LLVMValueRef call);

// indices.c: rewrites the offsets of the function's accesses, and fills in the emitter's offset_shifts.
void recover_indices(struct emitter *e);

// access.c
struct offset offset_of(struct emitter *e, LLVMValueRef call);
// Each kernel has its own block of push constants, so it copies out the address that library functions need.
void share_constants_address(struct emitter *e);

// access_order.c
struct argument_reads {
    bool is_read_after_write; // to any buffer or image
    bool is_read_after_fence; // that may show it another work-item's writes
};

struct access_order {
    bool is_known;            // the kernel calls no function that may have accesses of its own
    bool has_one_final_write; // no path has a second write, or a barrier, fence or atomic
    struct argument_reads *arguments;
};

struct access_order find_access_order(struct emitter *e);

// decorations.c
// Whether other work-items' writes to the kernel's buffers must become visible to it.
bool kernel_orders(const struct emitter *e, enum fence_flags memory);
void decorate_arguments(struct emitter *e);
void decorate_module_buffers(struct emitter *e);

#endif
