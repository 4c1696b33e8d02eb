// The parts of the pointer lowering, which turns every pointer into (object, byte offset).
//
// objects.c and module_data.c say where each variable and argument lies. points_to.c finds the objects that each
// pointer may reach. pointers.c computes offsets, with a selector beside those that may reach several. accesses.c
// branches on the selector and makes raw accesses. addresses.c gives pointers that become integers, or go to memory, a
// number in a made-up address space. calls.c takes pointers through calls. Image and sampler handles are treated as
// pointers whose offset is unused.
#ifndef ACLC_LOWER_POINTERS_H
#define ACLC_LOWER_POINTERS_H

#include "lower/calls/calls.h"
#include "lower/splitter.h"

// Made-up addresses of objects with a known size lie below this, where no flat target has real memory.
enum { STATIC_ADDRESS_LIMIT = 32 << 20 };
// A made-up address is a multiple of this at the start of every object.
enum { MADE_UP_ALIGNMENT = 256 };
// Stands beside the address spaces for the types of images, samplers and events.
enum { ADDRESS_HANDLE = ADDRESS_GENERIC + 1 };

// Where a variable or argument starts: `offset` bytes into `object`, plus the flat address of `base` unless that is 0.
struct placement {
    uint32_t object, offset, base;
};

// Object numbers, ascending. Sets are shared and never change.
struct object_set {
    const uint32_t *objects;
    uint32_t count;
};

struct pointer {
    struct object_set targets;
    LLVMValueRef selector; // the object's number, as an i32
    LLVMValueRef offset;
};

// What the functions of a module share.
struct module_memory {
    struct lowering *lowering;
    struct arena arena;
    struct map placements;     // of global variables
    struct object_set exposed; // objects whose addresses are in initialisers
    uint32_t null_object;      // the null pointer is offset 0 of this
    uint32_t printf_object;
    VECTOR(uint32_t) literal_samplers;
    uint32_t next_address;
    LLVMTypeRef offset_type;
};

// Where an object lies in the made-up address space.
struct extent {
    LLVMValueRef start, size;
};

// A kernel with its own functions, or one shared function.
struct function_memory {
    struct module_memory *module;
    struct lowering *lowering;
    struct splitter splitter;
    struct kernel *kernel;    // null for a shared function
    struct map placements;    // of arguments and variables
    struct map targets;       // struct object_set, by pointer; a function stands for its result
    struct map replacements;  // of the functions that take or return pointers
    struct map extents;       // by object, for those of a known size
    uint32_t next_address;    // for those
    VECTOR(uint32_t) buffers; // in the order of their made-up addresses

    // The function being lowered
    LLVMValueRef function;
    LLVMValueRef prologue;                // values that all of it shares go before this
    LLVMValueRef position;                // the instruction being lowered
    VECTOR(struct extent) buffer_extents; // of the first few buffers
};

// objects.c
uint32_t add_object(struct program *program, struct object object);
// The address space that an object's pointers have, with constant counted as global.
unsigned object_space(const struct function_memory *memory, uint32_t object);
bool is_buffer_argument(const struct function_memory *memory, uint32_t object);
bool is_read_only_object(const struct function_memory *memory, uint32_t object);
bool is_pointer_or_handle(const struct target *target, LLVMTypeRef type);
unsigned space_of_type(LLVMTypeRef type);
void place_arguments(struct function_memory *memory, LLVMValueRef original);
// Places the variables of a kernel and its own functions, which come before their callees.
void place_variables(struct function_memory *memory, const value_list *functions);
// A kernel's stack holds the variables that calls can reach. Growing it to at least `size` bytes gives its object.
uint32_t stack_size(const struct program *program, const struct kernel *kernel);
uint32_t grow_stack(struct program *program, struct kernel *kernel, uint32_t size);
// Whether a pointer names an object, as opposed to being computed from other values. Undefined values do not.
bool is_root(LLVMValueRef pointer);
struct placement placement_of(struct function_memory *memory, LLVMValueRef root);

// module_data.c
bool place_module_data(struct module_memory *memory);

// points_to.c
struct object_set single_object(struct arena *arena, uint32_t object);
struct object_set join_sets(struct arena *arena, struct object_set a, struct object_set b);
bool set_has(struct object_set set, uint32_t object);
struct object_set objects_in_space(struct function_memory *memory, struct object_set set, unsigned space);
void find_targets(struct function_memory *memory, const value_list *instructions);
struct object_set targets_of(struct function_memory *memory, LLVMValueRef pointer);
// Of a parameter, or of a function for its result.
struct object_set recorded_targets(const struct function_memory *memory, LLVMValueRef value);

// addresses.c
// Takes room for `size` bytes at `*next`, and returns where.
uint32_t reserve_addresses(uint32_t *next, uint32_t size, uint32_t alignment);
uint64_t static_address(const struct module_memory *memory, uint32_t address);
LLVMValueRef build_flat_address(struct function_memory *memory, uint32_t object);
LLVMValueRef build_is_null_buffer(struct function_memory *memory, uint32_t object);
LLVMValueRef build_selects(struct function_memory *memory, struct pointer pointer, uint32_t object);
LLVMValueRef pointer_to_integer(struct function_memory *memory, struct pointer pointer, LLVMTypeRef type);
struct pointer integer_to_pointer(struct function_memory *memory, LLVMValueRef integer, struct object_set targets);

// pointers.c
struct pointer pointer_at_start(struct function_memory *memory, struct object_set targets);
struct pointer pointer_of(struct function_memory *memory, LLVMValueRef value);
void replace_by_pointer(struct function_memory *memory, LLVMValueRef instruction, struct pointer pointer);

// calls.c
// Gives a function that takes or returns pointers a replacement that does not, and returns whichever has the body.
LLVMValueRef lower_signature(struct function_memory *memory, LLVMValueRef old);
void lower_function_call(struct function_memory *memory, LLVMValueRef call);
void lower_return(struct function_memory *memory, LLVMValueRef instruction);

// accesses.c: loads, stores, atomics, fences and image intrinsics.
void lower_access(struct function_memory *memory, LLVMValueRef instruction);

// raw_access.c
struct access {
    uint32_t object;
    LLVMValueRef offset;
    unsigned alignment;
    unsigned flags;   // enum access_flags
    unsigned residue; // the address is this many bytes past a multiple of the alignment
    bool is_rare;
};
// A bitcast that also pads or cuts, so that a type whose bits do not fill their bytes or words can be stored.
LLVMValueRef build_reinterpret(struct lowering *lowering, LLVMValueRef value, LLVMTypeRef type);
LLVMValueRef build_raw_load(struct lowering *lowering, struct access access, LLVMTypeRef type);
void build_raw_store(struct lowering *lowering, struct access access, LLVMValueRef value);

#endif
