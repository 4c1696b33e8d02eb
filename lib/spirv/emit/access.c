// Loads and stores of any size, made of accesses to an object's elements: several when the elements are smaller, or
// part of one when they are larger. Accesses are aligned within their object, so no piece straddles an element.
#include "spirv/emit/memory.h"

struct access {
    struct emitter *e;
    uint32_t object;
    struct offset offset;
    unsigned bytes;
    bool is_volatile, is_physical;
};

// Some bytes of an element, within a larger integer.
struct field {
    uint32_t pointer, type;
    uint32_t shift; // an id, or 0 for none
};

struct offset offset_of(struct emitter *e, LLVMValueRef call)
{
    LLVMValueRef value = LLVMGetOperand(call, 1);
    const struct spirv_place *place = place_of(e, constant_operand(call, 0));
    uint32_t start = place && place->offset != NOT_CHOSEN ? place->offset : 0;
    unsigned shift = map_get_number(&e->offset_shifts, call);
    if (LLVMIsConstant(value) && scalar_bits(LLVMTypeOf(value)) == 32)
        return (struct offset){.constant = start + ((uint32_t)constant_bits(value) << shift)};
    return (struct offset){value_id(e, value), shift, start};
}

// Writes the optional last operands of OpLoad and OpStore, and returns how many there are.
static unsigned memory_operands(const struct access *a, struct element element, uint32_t *operands)
{
    operands[0] =
        (a->is_volatile ? SpvMemoryAccessVolatileMask : 0) | (a->is_physical ? SpvMemoryAccessAlignedMask : 0);
    operands[1] = element.size;
    return a->is_physical ? 2 : a->is_volatile;
}

static uint32_t load_element(const struct access *a, struct element element, uint32_t pointer)
{
    uint32_t operands[3] = {pointer};
    unsigned count = 1 + memory_operands(a, element, operands + 1);
    return add_value(a->e->module, a->e->section, SpvOpLoad, element_type(a->e, element), operands, count);
}

static void store_element(const struct access *a, struct element element, uint32_t pointer, uint32_t value)
{
    uint32_t operands[4] = {pointer, value};
    add_instruction(a->e->module, a->e->section, SpvOpStore, operands, 2 + memory_operands(a, element, operands + 2));
}

static struct field find_field(const struct access *a, struct element element)
{
    struct emitter *e = a->e;
    struct field field = {.type = element_type(e, element)};
    struct offset start = a->offset;
    uint32_t low_bits = element.size - 1;
    if (!a->offset.variable) {
        field.shift = a->offset.constant & low_bits ? constant_word(e->module, 8 * (a->offset.constant & low_bits)) : 0;
    } else {
        uint32_t offset = word_op(e, SpvOpShiftLeftLogical, a->offset.variable, a->offset.shift);
        if (a->is_physical) {
            uint32_t wide = type_uint(e->module, 64);
            start.variable =
                OP(e, SpvOpBitwiseAnd, wide, offset, constant_scalar(e->module, wide, 64, ~(uint64_t)low_bits));
            offset = OP(e, SpvOpUConvert, type_words(e->module, 1), offset);
        }
        offset = word_op(e, SpvOpBitwiseAnd, word_op(e, SpvOpIAdd, offset, a->offset.constant), low_bits);
        field.shift = word_op(e, SpvOpShiftLeftLogical, offset, 3);
    }
    field.pointer = element_pointer(e, a->object, element, start);
    return field;
}

static uint32_t shift_field(struct emitter *e, SpvOp opcode, struct field field, uint32_t value)
{
    return field.shift ? OP(e, opcode, field.type, value, field.shift) : value;
}

static uint32_t byte_mask(unsigned bytes)
{
    return UINT32_MAX >> (32 - 8 * bytes);
}

static uint32_t load_field(const struct access *a, struct element element)
{
    struct emitter *e = a->e;
    struct field field = find_field(a, element);
    uint32_t value = shift_field(e, SpvOpShiftRightLogical, field, load_element(a, element, field.pointer));
    if (element.size != 4)
        value = OP(e, SpvOpUConvert, type_words(e->module, 1), value);
    return a->bytes < 4 ? word_op(e, SpvOpBitwiseAnd, value, byte_mask(a->bytes)) : value;
}

// Other work-items may be writing the rest of a shared element, so the field changes by two atomics: one clears the
// bits that must go, and one sets those that must come. Work-items that all store the same value do not disturb it.
static void store_field(const struct access *a, struct element element, uint32_t value)
{
    struct emitter *e = a->e;
    struct field field = find_field(a, element);
    value = a->bytes < 4 ? word_op(e, SpvOpBitwiseAnd, value, byte_mask(a->bytes)) : value;
    value = element.size != 4 ? OP(e, SpvOpUConvert, field.type, value) : value;
    value = shift_field(e, SpvOpShiftLeftLogical, field, value);
    uint32_t mask = constant_scalar(e->module, field.type, 8 * element.size, byte_mask(a->bytes));
    uint32_t others = OP(e, SpvOpNot, field.type, shift_field(e, SpvOpShiftLeftLogical, field, mask));
    SpvStorageClass storage = storage_of(e, a->object);
    if (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate) {
        uint32_t kept = OP(e, SpvOpBitwiseAnd, field.type, load_element(a, element, field.pointer), others);
        store_element(a, element, field.pointer, OP(e, SpvOpBitwiseOr, field.type, kept, value));
        return;
    }
    e->views[a->object].has_partial_stores = true;
    uint32_t scope = constant_word(e->module, storage == SpvStorageClassWorkgroup ? SpvScopeWorkgroup : SpvScopeDevice);
    uint32_t relaxed = constant_word(e->module, SpvMemorySemanticsMaskNone);
    OP(e, SpvOpAtomicAnd, field.type, field.pointer, scope, relaxed, OP(e, SpvOpBitwiseOr, field.type, others, value));
    OP(e, SpvOpAtomicOr, field.type, field.pointer, scope, relaxed, value);
}

// The part of an access that starts `done` bytes in and takes one element, or less.
static struct access next_piece(const struct access *a, unsigned done, struct element *element)
{
    struct access piece = *a;
    *element = element_for(a->e, a->object, a->bytes - done);
    piece.offset.constant += done;
    piece.bytes = MIN(element->size, a->bytes - done);
    // A by-value argument may start in the middle of a word.
    const struct spirv_place *place = place_of(a->e, a->object);
    if (place && place->offset != NOT_CHOSEN && place->offset % 4)
        piece.bytes = MIN(piece.bytes, place->offset % 2 ? 1U : 2U);
    return piece;
}

// Data is words: one, zero-extended, for a narrow piece.
static uint32_t load_piece(const struct access *piece, struct element element)
{
    if (piece->bytes < element.size)
        return load_field(piece, element);
    uint32_t value = load_element(piece, element, element_pointer(piece->e, piece->object, element, piece->offset));
    if (element.size < 4 && !element.is_widened)
        return OP(piece->e, SpvOpUConvert, type_words(piece->e->module, 1), value);
    return element.is_long ? OP(piece->e, SpvOpBitcast, type_words(piece->e->module, 2), value) : value;
}

static void store_piece(const struct access *piece, struct element element, uint32_t value)
{
    if (piece->bytes < element.size) {
        store_field(piece, element, value);
        return;
    }
    if (element.size < 4 || element.is_long)
        value = OP(piece->e, element.is_long ? SpvOpBitcast : SpvOpUConvert, element_type(piece->e, element), value);
    store_element(piece, element, element_pointer(piece->e, piece->object, element, piece->offset), value);
}

static uint32_t emit_load(const struct access *a)
{
    struct emitter *e = a->e;
    uint32_t parts[4] = {0}, count = 0;
    for (unsigned done = 0; done < a->bytes;) {
        struct element element;
        struct access piece = next_piece(a, done, &element);
        uint32_t value = word_op(e, SpvOpShiftLeftLogical, load_piece(&piece, element), done % 4 * 8);
        if (done % 4)
            value = OP(e, SpvOpBitwiseOr, type_words(e->module, 1), parts[--count], value);
        parts[count++] = value;
        done += piece.bytes;
    }
    if (count == 1)
        return parts[0];
    return add_value(e->module, e->section, SpvOpCompositeConstruct, type_words(e->module, a->bytes / 4), parts, count);
}

static void emit_store(const struct access *a, uint32_t data)
{
    struct emitter *e = a->e;
    for (unsigned done = 0; done < a->bytes;) {
        struct element element;
        struct access piece = next_piece(a, done, &element);
        uint32_t value = data;
        if (piece.bytes == 8 && a->bytes > 8)
            value = OP(e, SpvOpVectorShuffle, type_words(e->module, 2), data, data, done / 4, done / 4 + 1);
        else if (piece.bytes <= 4 && a->bytes > 4)
            value = OP(e, SpvOpCompositeExtract, type_words(e->module, 1), data, done / 4);
        store_piece(&piece, element, word_op(e, SpvOpShiftRightLogical, value, done % 4 * 8));
        done += piece.bytes;
    }
}

static uint32_t load_address(struct emitter *e, uint32_t object)
{
    struct access access = {.e = e, .object = object, .offset.constant = place_of(e, object)->offset, .bytes = 8};
    return OP(e, SpvOpBitcast, type_uint(e->module, 64), emit_load(&access));
}

static uint32_t constants_address(struct emitter *e)
{
    if (!e->constants_address.id)
        declare_variable(e, &e->constants_address, SpvStorageClassPrivate, type_uint(e->module, 64), 0);
    return use_variable(e, &e->constants_address);
}

void share_constants_address(struct emitter *e)
{
    uint32_t offset = e->interface->constants.place.offset;
    e->section = SECTION_PROLOGUE;
    uint32_t halves = OP(e, SpvOpCompositeConstruct, type_words(e->module, 2), load_push_constant(e, offset),
                         load_push_constant(e, offset + 4));
    STATEMENT(e, SpvOpStore, constants_address(e), OP(e, SpvOpBitcast, type_uint(e->module, 64), halves));
    e->section = SECTION_BODY;
}

uint32_t emit_memory_call(struct emitter *e, enum intrinsic intrinsic, LLVMValueRef call)
{
    uint32_t object = constant_operand(call, 0);
    if (intrinsic == INTRINSIC_ADDRESS)
        return e->function->kernel ? load_address(e, object) : OP(e, SpvOpLoad, type_of(e, call), constants_address(e));
    if (intrinsic == INTRINSIC_BUFFER_SIZE)
        return emit_buffer_size(e, call);
    struct access access = {.e = e,
                            .object = object,
                            .offset = offset_of(e, call),
                            .bytes = constant_operand(call, 2),
                            .is_volatile = constant_operand(call, 4) & ACCESS_VOLATILE,
                            .is_physical = storage_of(e, object) == SpvStorageClassPhysicalStorageBuffer};
    if (intrinsic == INTRINSIC_LOAD)
        return emit_load(&access);
    emit_store(&access, operand_id(e, call, 5));
    return 0;
}
