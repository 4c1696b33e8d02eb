// The made-up address space, in which a pointer is one number.
//
// Null is 0, and real addresses in the flat global space stand for themselves. Objects of a known size get fixed places
// below STATIC_ADDRESS_LIMIT. Logically addressed buffers follow one another above it, at places computed from their
// sizes, so together they can fill the address space. A gap surrounds each object, so that a pointer a little outside
// it still comes back to it.
#include "lower/pointers/pointers.h"

enum { GAP = MADE_UP_ALIGNMENT };
// Stands for the size of local memory that the host chooses. No device has more.
enum { LARGEST_LOCAL_ARRAY = 256 << 10 };

uint32_t reserve_addresses(uint32_t *next, uint32_t size, uint32_t alignment)
{
    uint32_t address = (uint32_t)align_up(*next + 2 * GAP, MAX(alignment, GAP));
    *next = address + size;
    return address;
}

uint64_t static_address(const struct module_memory *memory, uint32_t address)
{
    // With 64-bit real addresses, made-up ones lie where no processor maps memory.
    return scalar_bits(memory->offset_type) == 64 ? ((uint64_t)1 << 62) + address : address;
}

LLVMValueRef build_flat_address(struct function_memory *memory, uint32_t object)
{
    struct lowering *lowering = memory->lowering;
    LLVMTypeRef offset_type = memory->module->offset_type;
    LLVMTypeRef type = object_space(memory, object) == ADDRESS_GLOBAL ? offset_type : lowering->i32;
    LLVMValueRef address = BUILD_INTRINSIC(lowering->builder, INTRINSIC_ADDRESS, type, constant_i32(lowering, object));
    return LLVMBuildZExt(lowering->builder, address, offset_type, "");
}

static LLVMValueRef build_buffer_size(struct lowering *lowering, uint32_t object)
{
    return BUILD_INTRINSIC(lowering->builder, INTRINSIC_BUFFER_SIZE, lowering->i32, constant_i32(lowering, object));
}

LLVMValueRef build_is_null_buffer(struct function_memory *memory, uint32_t object)
{
    return LLVMBuildIsNull(memory->lowering->builder, build_buffer_size(memory->lowering, object), "");
}

// Each function computes the places that it needs for itself.
static struct extent place_buffer(struct function_memory *memory, uint32_t object)
{
    uint32_t position = 0;
    while (position < memory->buffers.count && memory->buffers.items[position] != object)
        position++;
    if (position == memory->buffers.count)
        vector_push(memory->splitter.arena, &memory->buffers, object);
    LLVMBuilderRef builder = memory->lowering->builder;
    build_before(builder, memory->prologue);
    while (memory->buffer_extents.count <= position) {
        LLVMValueRef start = constant_i32(memory->lowering, STATIC_ADDRESS_LIMIT);
        if (memory->buffer_extents.count) {
            struct extent last = vector_last(&memory->buffer_extents);
            LLVMValueRef padded = build_with_constant(builder, LLVMAdd, last.size, 3 * GAP);
            start =
                LLVMBuildAdd(builder, last.start, build_with_constant(builder, LLVMAnd, padded, -(uint64_t)GAP), "");
        }
        LLVMValueRef size = build_buffer_size(memory->lowering, memory->buffers.items[memory->buffer_extents.count]);
        vector_push(memory->splitter.arena, &memory->buffer_extents, (struct extent){start, size});
    }
    build_before(builder, memory->position);
    return memory->buffer_extents.items[position];
}

static struct extent place_sized_object(struct function_memory *memory, uint32_t id)
{
    struct program *program = memory->lowering->program;
    const struct object *object = &program->objects.items[id];
    bool is_host_sized =
        object_space(memory, id) == ADDRESS_LOCAL && (!object->size || object->length_spec_id != NOT_CHOSEN);
    uint32_t size = id == SPACE_PRIVATE ? memory->kernel->private_size
                    : is_host_sized     ? LARGEST_LOCAL_ARRAY
                                        : object->size;
    uint32_t address = object->made_up_address;
    if (!address)
        address = reserve_addresses(&memory->next_address, size, object->alignment);
    if (memory->next_address > STATIC_ADDRESS_LIMIT - 2 * GAP)
        report_unsupported(
            program, memory->position,
            "the variables whose addresses are stored or cast to integers are past the limit of %d bytes",
            STATIC_ADDRESS_LIMIT);
    LLVMTypeRef type = memory->module->offset_type;
    return (struct extent){constant_of(type, static_address(memory->module, address)), constant_of(type, size)};
}

static struct extent extent_of(struct function_memory *memory, uint32_t object)
{
    if (is_buffer_argument(memory, object))
        return place_buffer(memory, object);
    LLVMValueRef key = constant_i32(memory->lowering, object);
    if (!map_get(&memory->extents, key)) {
        struct extent extent = place_sized_object(memory, object);
        map_put(&memory->extents, key, arena_copy(memory->splitter.arena, &extent, sizeof extent));
    }
    return *(const struct extent *)map_get(&memory->extents, key);
}

LLVMValueRef build_selects(struct function_memory *memory, struct pointer pointer, uint32_t object)
{
    return LLVMBuildICmp(memory->lowering->builder, LLVMIntEQ, pointer.selector, constant_i32(memory->lowering, object),
                         "");
}

LLVMValueRef pointer_to_integer(struct function_memory *memory, struct pointer pointer, LLVMTypeRef type)
{
    LLVMBuilderRef builder = memory->lowering->builder;
    LLVMValueRef zero = LLVMConstNull(memory->module->offset_type), base = zero;
    for (uint32_t i = 0; i < pointer.targets.count; i++) {
        uint32_t object = pointer.targets.objects[i];
        if (object == memory->module->null_object)
            continue;
        LLVMValueRef start = extent_of(memory, object).start;
        if (is_buffer_argument(memory, object))
            start = build_select(builder, build_is_null_buffer(memory, object), zero, start);
        base = build_select(builder, build_selects(memory, pointer, object), start, base);
    }
    LLVMValueRef address = base == zero ? pointer.offset : LLVMBuildAdd(builder, base, pointer.offset, "");
    return LLVMBuildIntCast2(builder, address, type, false, "");
}

struct pointer integer_to_pointer(struct function_memory *memory, LLVMValueRef integer, struct object_set targets)
{
    LLVMBuilderRef builder = memory->lowering->builder;
    LLVMValueRef address = LLVMBuildIntCast2(builder, integer, memory->module->offset_type, false, "");
    struct pointer pointer = {targets, constant_i32(memory->lowering, memory->module->null_object), address};
    for (uint32_t i = 0; i < targets.count; i++) {
        uint32_t object = targets.objects[i];
        if (object == memory->module->null_object)
            continue;
        struct extent extent = extent_of(memory, object);
        LLVMValueRef offset = LLVMBuildSub(builder, address, extent.start, "");
        LLVMValueRef from_gap = build_with_constant(builder, LLVMAdd, offset, GAP);
        LLVMValueRef is_inside = LLVMBuildICmp(builder, LLVMIntULT, from_gap,
                                               build_with_constant(builder, LLVMAdd, extent.size, 2 * GAP), "");
        pointer.selector = build_select(builder, is_inside, constant_i32(memory->lowering, object), pointer.selector);
        pointer.offset = build_select(builder, is_inside, offset, pointer.offset);
    }
    return pointer;
}
