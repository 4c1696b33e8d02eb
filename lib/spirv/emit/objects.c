// Declares the variables behind each object, and points into them.
//
// A storage buffer is declared once for each element it is reached through, all on one binding. Anything else cannot
// be aliased, so it has one element, which divides every access unless the device lacks so small a type.
#include "spirv/emit/memory.h"

// A constant array's elements are the operands of one instruction, so a longer one is cut into rows.
enum { ROW_LENGTH = 32768 };

static const struct object *object_at(const struct emitter *e, uint32_t object)
{
    return &e->program->objects.items[object];
}

const struct spirv_place *place_of(const struct emitter *e, uint32_t object)
{
    const struct spirv_interface *interface = e->interface;
    switch (object_at(e, object)->kind) {
    case OBJECT_ARGUMENT: return &e->function->places->arguments[object_at(e, object)->argument].place;
    case OBJECT_CONSTANT_DATA: return interface->constants.place.resource ? &interface->constants.place : NULL;
    case OBJECT_GLOBAL_DATA: return &interface->variables.place;
    case OBJECT_PRINTF_BUFFER: return &interface->printf_buffer.place;
    default: return NULL;
    }
}

SpvStorageClass storage_of(struct emitter *e, uint32_t object)
{
    const struct spirv_place *place = place_of(e, object);
    switch (place ? place->resource : RESOURCE_NONE) {
    case RESOURCE_STORAGE_BUFFER: return SpvStorageClassStorageBuffer;
    case RESOURCE_UNIFORM_BUFFER: return SpvStorageClassUniform;
    case RESOURCE_PUSH_CONSTANT: return SpvStorageClassPushConstant;
    case RESOURCE_WORKGROUP: return SpvStorageClassWorkgroup;
    default: break;
    }
    switch (object_at(e, object)->kind) {
    case SPACE_GLOBAL: return SpvStorageClassPhysicalStorageBuffer;
    case OBJECT_LOCAL_VARIABLE: return SpvStorageClassWorkgroup;
    case OBJECT_STACK:
    case OBJECT_CONSTANT_DATA: return SpvStorageClassPrivate;
    default: return SpvStorageClassFunction;
    }
}

// The largest power of two, up to 16, that divides each of a set of sizes.
static unsigned common_size(unsigned sizes)
{
    unsigned bits = 16;
    for (; sizes; sizes &= sizes - 1)
        bits |= (unsigned)__builtin_ctz(sizes);
    return bits & -bits;
}

// The nearest size that has a type among `widths`.
static struct element available_element(unsigned size, unsigned widths)
{
    if (size >= 4 || (widths & 8 * size))
        return (struct element){.size = size};
    return (struct element){.size = widths & 8 ? 1 : 4};
}

static unsigned buffer_widths(const struct emitter *e)
{
    return e->narrow_widths & ~(e->options->no_8bit_storage & STORAGE_SSBO ? 8U : 0) &
           ~(e->options->no_16bit_storage & STORAGE_SSBO ? 16U : 0);
}

// A narrow load takes its bytes from a word, but a narrow store into a word must be atomic.
static struct element local_element(const struct emitter *e, uint32_t object)
{
    const struct object_use *use = &object_at(e, object)->use;
    if (use->atomic_sizes)
        return use->atomic_sizes & 1U << 8 ? (struct element){.size = 8, .is_long = true} : (struct element){.size = 4};
    unsigned stored = common_size(e->survey.needs[object].stored_sizes);
    return available_element(stored < 4 ? stored : MAX(common_size(use->sizes), 4), e->narrow_widths);
}

// A small table of bytes or shorts has a word for each, which saves picking them out and needs no capability.
static bool is_widened_table(const struct object *object)
{
    enum { MOST_ENTRIES = 1024 }; // S-boxes and gamma tables; a longer one would waste more cache than it saves work
    unsigned size = common_size(object->use.sizes);
    return object->kind == OBJECT_CONSTANT_DATA && size < 4 && object->use.sizes == 1U << size &&
           object->size / size <= MOST_ENTRIES;
}

static struct element private_element(const struct emitter *e, const struct object *object)
{
    unsigned size = common_size(object->use.sizes);
    if (is_widened_table(object))
        return (struct element){.size = size, .is_widened = true};
    bool is_all_narrow = object->kind == OBJECT_PRIVATE_VARIABLE && object->use.sizes < 1U << 4;
    return available_element(size, is_all_narrow ? e->narrow_widths : 0);
}

struct element element_for(struct emitter *e, uint32_t object, unsigned bytes)
{
    const struct spirv_place *place = place_of(e, object);
    if (place && place->offset != NOT_CHOSEN)
        return (struct element){.size = 4};
    // The host sizes the module's own buffers in whole words, so only stores gain from a narrow view of them.
    bool is_padded = place && object_at(e, object)->kind != OBJECT_ARGUMENT;
    bool wants_narrow = !is_padded || common_size(e->survey.needs[object].stored_sizes) < 4;
    switch (storage_of(e, object)) {
    case SpvStorageClassPhysicalStorageBuffer:
    case SpvStorageClassStorageBuffer:
        return available_element(bytes == 12 ? 8 : bytes, wants_narrow ? buffer_widths(e) : 0);
    case SpvStorageClassUniform: return (struct element){.size = bytes == 16 ? 16 : 4};
    case SpvStorageClassWorkgroup: return local_element(e, object);
    default: return private_element(e, object_at(e, object));
    }
}

uint32_t element_type(struct emitter *e, struct element element)
{
    if (element.is_widened)
        return type_words(e->module, 1);
    return element.size < 4 || element.is_long ? type_uint(e->module, 8 * element.size)
                                               : type_words(e->module, element.size / 4);
}

static uint32_t elements_in(uint64_t bytes, unsigned size)
{
    return (uint32_t)MAX((bytes + size - 1) / size, 1);
}

static uint32_t array_of(struct emitter *e, uint32_t element, uint32_t length, unsigned stride)
{
    return type_array(e->module, element, constant_word(e->module, length), stride);
}

static uint32_t spec_op(struct emitter *e, SpvOp opcode, uint32_t value, uint32_t constant)
{
    return cached_constant(e->module, SpvOpSpecConstantOp,
                           WORDS(type_words(e->module, 1), opcode, value, constant_word(e->module, constant)));
}

// The host counts the source's elements. This gives the length in elements of `size` bytes, or 0 if it is fixed.
static uint32_t chosen_length(struct emitter *e, uint32_t object, unsigned size)
{
    const struct object *array = object_at(e, object);
    const struct argument *argument = e->survey.arguments[object];
    uint32_t id = argument ? e->function->places->arguments[array->argument].length_spec_id : array->length_spec_id;
    if (id == NOT_CHOSEN)
        return 0;
    uint32_t counted_size = argument ? MAX(argument->size, 1) : array->element_size;
    uint32_t count = spec_constant_word(e->module, id, argument ? 1 : array->size / counted_size);
    if (counted_size % size == 0)
        return counted_size == size ? count : spec_op(e, SpvOpIMul, count, counted_size / size);
    return spec_op(e, SpvOpUDiv, spec_op(e, SpvOpIAdd, spec_op(e, SpvOpIMul, count, counted_size), size - 1), size);
}

static uint32_t constant_element(struct emitter *e, const struct object *object, unsigned size, size_t index)
{
    unsigned lanes = MAX(size / 4, 1);
    uint32_t operands[5] = {type_words(e->module, lanes)};
    for (unsigned lane = 0; lane < lanes; lane++) {
        uint32_t word = 0;
        for (size_t byte = 0, at = index * size + (size_t)4 * lane; byte < MIN(size, 4) && at + byte < object->size;
             byte++)
            word |= (uint32_t)object->data[at + byte] << 8 * byte;
        operands[1 + lane] = constant_word(e->module, word);
    }
    return lanes == 1 ? operands[1] : cached_constant(e->module, SpvOpConstantComposite, operands, 1 + lanes);
}

static void declare_constants(struct emitter *e, struct variable *variable, const struct object *object, unsigned size)
{
    uint32_t count = elements_in(object->size, size), row_count = elements_in(count, ROW_LENGTH);
    uint32_t row_length = MIN(count, ROW_LENGTH);
    uint32_t *row = arena_array(e->flow.arena, uint32_t, 1 + row_length);
    uint32_t *rows = arena_array(e->flow.arena, uint32_t, 1 + row_count);
    row[0] = array_of(e, type_words(e->module, MAX(size / 4, 1)), row_length, 0);
    for (uint32_t r = 0; r < row_count; r++) {
        for (uint32_t i = 0; i < row_length; i++)
            row[1 + i] = constant_element(e, object, size, (size_t)r * ROW_LENGTH + i);
        rows[1 + r] = cached_constant(e->module, SpvOpConstantComposite, row, 1 + row_length);
    }
    rows[0] = row_count == 1 ? row[0] : array_of(e, row[0], row_count, 0);
    declare_variable(e, variable, SpvStorageClassPrivate, rows[0],
                     row_count == 1 ? rows[1]
                                    : cached_constant(e->module, SpvOpConstantComposite, rows, 1 + row_count));
}

// A uniform buffer is always an array of uint4, the one stride that every layout rule allows.
static void declare_buffer(struct emitter *e, struct variable *variable, uint32_t object, struct element element)
{
    const struct spirv_place *place = place_of(e, object);
    uint32_t array = 0;
    if (place->resource == RESOURCE_UNIFORM_BUFFER) {
        uint32_t size = place->offset == NOT_CHOSEN ? e->options->max_ubo_size & ~15U : place->offset + place->size;
        array = array_of(e, type_words(e->module, 4), elements_in(size, 16), 16);
    } else {
        array = type_array(e->module, element_type(e, element), 0, element.size);
    }
    declare_variable(e, variable, storage_of(e, object), type_block(e->module, array, false), 0);
    bind_variable(e, variable, place->set, place->binding);
}

// Vulkan wants every work-item to index push constants alike, so a value with a varying index is copied.
static void declare_copy(struct emitter *e, struct variable *variable, const struct spirv_place *place)
{
    uint32_t word = type_words(e->module, 1), first = place->offset / 4;
    uint32_t count = elements_in(place->offset + place->size, 4) - first;
    declare_variable(e, variable, SpvStorageClassFunction, array_of(e, word, count, 0), 0);
    e->section = SECTION_PROLOGUE;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t pointer = OP(e, SpvOpAccessChain, type_pointer(e->module, SpvStorageClassFunction, word), variable->id,
                              constant_word(e->module, i));
        STATEMENT(e, SpvOpStore, pointer, load_push_constant(e, 4 * (first + i)));
    }
    e->section = SECTION_BODY;
}

static void declare_array(struct emitter *e, struct variable *variable, uint32_t object, struct element element)
{
    const struct object *array = object_at(e, object);
    SpvStorageClass storage = storage_of(e, object);
    uint32_t length = storage == SpvStorageClassWorkgroup ? chosen_length(e, object, element.size) : 0;
    length = length ? length : constant_word(e->module, elements_in(array->size, element.size));
    declare_variable(e, variable, storage, type_array(e->module, element_type(e, element), length, 0), 0);
    if (array->kind == OBJECT_LOCAL_VARIABLE)
        vector_push(e->program->arena, &e->function->entry_point->local_variables,
                    (struct local_variable){variable->id, array->size});
}

static struct variable *view_of(struct emitter *e, uint32_t object, struct element element)
{
    SpvStorageClass storage = storage_of(e, object);
    unsigned slot = storage == SpvStorageClassStorageBuffer ? (element.is_long ? 5 : ceil_log2(element.size)) : 0;
    struct variable *variable = &e->views[object].variables[slot];
    if (!variable->id) {
        switch (storage) {
        case SpvStorageClassStorageBuffer:
        case SpvStorageClassUniform: declare_buffer(e, variable, object, element); break;
        case SpvStorageClassPushConstant: declare_copy(e, variable, place_of(e, object)); break;
        default:
            if (object_at(e, object)->kind == OBJECT_CONSTANT_DATA)
                declare_constants(e, variable, object_at(e, object), element.size);
            else
                declare_array(e, variable, object, element);
        }
        add_name(e->module, variable->id, object_at(e, object)->name);
    }
    use_variable(e, variable);
    return variable;
}

// The offset divided by `size`, and if `count` is not 0, modulo that. Both are powers of two.
static uint32_t index_of(struct emitter *e, struct offset offset, uint32_t size, uint32_t count)
{
    if (!offset.variable)
        return constant_word(e->module, offset.constant / size & (count - 1));
    unsigned wanted = ceil_log2(size), common = MIN(wanted, offset.shift);
    uint32_t index = word_op(e, SpvOpShiftLeftLogical, offset.variable, offset.shift - common);
    index = word_op(e, SpvOpIAdd, index, offset.constant >> common);
    index = word_op(e, SpvOpShiftRightLogical, index, wanted - common);
    return count ? word_op(e, SpvOpBitwiseAnd, index, count - 1) : index;
}

// Each word is a member, since SPIRV-Cross cannot put an array of words in one of HLSL's constant buffers.
static uint32_t push_constant_pointer(struct emitter *e, uint32_t offset)
{
    struct variable *block = &e->function->entry_point->push_constants;
    uint32_t word = type_words(e->module, 1), count = e->function->places->push_constant_size / 4;
    if (!block->id)
        declare_variable(e, block, SpvStorageClassPushConstant, type_word_block(e->module, count), 0);
    // Only the padding of a last 3-vector lies past the end.
    return OP(e, SpvOpAccessChain, type_pointer(e->module, SpvStorageClassPushConstant, word), use_variable(e, block),
              constant_word(e->module, MIN(offset / 4, count - 1)));
}

uint32_t load_push_constant(struct emitter *e, uint32_t offset)
{
    return OP(e, SpvOpLoad, type_words(e->module, 1), push_constant_pointer(e, offset));
}

// Only a block's member can be marked coherent here.
static uint32_t physical_pointer(struct emitter *e, uint32_t object, struct element element, struct offset address)
{
    const SpvStorageClass storage = SpvStorageClassPhysicalStorageBuffer;
    uint32_t type = element_type(e, element), wide = type_uint(e->module, 64);
    uint32_t start = address.variable;
    if (address.constant)
        start = OP(e, SpvOpIAdd, wide, start, constant_scalar(e->module, wide, 64, address.constant));
    const struct object_use *use = &object_at(e, object)->use;
    bool is_coherent = use->is_volatile || ((use->is_written || use->atomic_sizes) && kernel_orders(e, FENCE_GLOBAL));
    uint32_t block = type_pointer(e->module, storage, type_block(e->module, type, is_coherent));
    return OP(e, SpvOpAccessChain, type_pointer(e->module, storage, type), OP(e, SpvOpConvertUToPtr, block, start),
              constant_word(e->module, 0));
}

uint32_t element_pointer(struct emitter *e, uint32_t object, struct element element, struct offset offset)
{
    SpvStorageClass storage = storage_of(e, object);
    bool is_in_buffer = storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassPhysicalStorageBuffer;
    if (is_in_buffer && element.size < 4)
        e->extra_features |= 1U << (element.size == 1 ? FEATURE_STORAGE_8 : FEATURE_STORAGE_16);
    if (storage == SpvStorageClassPhysicalStorageBuffer)
        return physical_pointer(e, object, element, offset);
    if (storage == SpvStorageClassPushConstant && !offset.variable)
        return push_constant_pointer(e, offset.constant);
    if (storage == SpvStorageClassPushConstant)
        offset.constant -= place_of(e, object)->offset & ~3U;

    const struct variable *view = view_of(e, object, element);
    uint32_t pointer = type_pointer(e->module, view->storage, element_type(e, element));
    if (storage == SpvStorageClassUniform && element.size == 4)
        return OP(e, SpvOpAccessChain, pointer, view->id, constant_word(e->module, 0), index_of(e, offset, 16, 0),
                  index_of(e, offset, 4, 4));
    if (storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer)
        return OP(e, SpvOpAccessChain, pointer, view->id, constant_word(e->module, 0),
                  index_of(e, offset, element.size, 0));
    if (object_at(e, object)->kind == OBJECT_CONSTANT_DATA &&
        elements_in(object_at(e, object)->size, element.size) > ROW_LENGTH)
        return OP(e, SpvOpAccessChain, pointer, view->id, index_of(e, offset, element.size * ROW_LENGTH, 0),
                  index_of(e, offset, element.size, ROW_LENGTH));
    return OP(e, SpvOpAccessChain, pointer, view->id, index_of(e, offset, element.size, 0));
}

// A null buffer is a null descriptor, whose length is zero. The view is narrow enough to see one element.
uint32_t emit_buffer_size(struct emitter *e, LLVMValueRef call)
{
    uint32_t object = constant_operand(call, 0), word = type_words(e->module, 1);
    const struct argument *argument = e->survey.arguments[object];
    if (storage_of(e, object) == SpvStorageClassWorkgroup)
        return chosen_length(e, object, 1);
    if (storage_of(e, object) == SpvStorageClassUniform) {
        report_unsupported(e->program, call, "cannot tell whether '%s' is null under -constant-args-ubo",
                           argument->name);
        return word;
    }
    e->extra_features |= 1U << FEATURE_NULL_DESCRIPTOR;
    struct element element = element_for(e, object, argument->size % 2 ? 1 : argument->size % 4 ? 2 : 4);
    uint32_t length = OP(e, SpvOpArrayLength, word, view_of(e, object, element)->id, 0);
    return word_op(e, SpvOpShiftLeftLogical, length, ceil_log2(element.size));
}
