// The memory that constructors run in. Each variable is bytes, so unions and copies need no cases of their own.
#include "lower/constructors/constructors.h"
#include "lower/limits.h"

#include <string.h>

// An address has no bits yet. So where `addresses[i]` is set, `bytes[i]` says which byte of that constant is there.
struct contents {
    uint8_t *bytes;
    LLVMValueRef *addresses;
    uint64_t size;
    bool is_written;
};

struct constant_address split_constant_address(struct evaluator *evaluator, LLVMValueRef pointer)
{
    struct constant_address address = {0};
    address.base = bridge_strip_constant_offsets(evaluator->lowering.module, pointer, &address.offset);
    if (LLVMIsNull(address.base))
        address.base = NULL;
    return address;
}

LLVMValueRef join_constant_address(struct evaluator *evaluator, struct constant_address address, LLVMTypeRef type)
{
    struct lowering *lowering = &evaluator->lowering;
    LLVMValueRef offset = LLVMConstInt(integer_type(lowering, 64), (uint64_t)address.offset, true);
    LLVMValueRef base = address.base ? LLVMConstPointerCast(address.base, type) : LLVMConstNull(type);
    return LLVMConstGEP2(integer_type(lowering, 8), base, &offset, 1);
}

LLVMValueRef allocate_temporary(struct evaluator *evaluator, LLVMValueRef owner, LLVMTypeRef type)
{
    LLVMValueRef variable = map_get(&evaluator->storage, owner);
    if (!variable) {
        variable = LLVMAddGlobalInAddressSpace(evaluator->lowering.module, type, "", ADDRESS_PRIVATE);
        LLVMSetInitializer(variable, LLVMConstNull(type));
        map_put(&evaluator->storage, owner, variable);
        vector_push(&evaluator->lowering.scratch, &evaluator->temporaries, variable);
    }
    return variable;
}

static struct contents contents_at(const struct contents *contents, uint64_t offset)
{
    return (struct contents){.bytes = contents->bytes + offset, .addresses = contents->addresses + offset};
}

static void write_value(struct evaluator *evaluator, struct contents at, LLVMValueRef value)
{
    struct lowering *lowering = &evaluator->lowering;
    LLVMTypeRef type = LLVMTypeOf(value);
    uint64_t size = LLVMStoreSizeOfType(lowering->layout, type);
    memset(at.bytes, 0, size);
    memset((void *)at.addresses, 0, size * sizeof *at.addresses);
    if (LLVMIsNull(value) || LLVMIsUndef(value))
        return;
    for (unsigned i = 0; i < member_count(type); i++)
        write_value(evaluator, contents_at(&at, member_offset(lowering->layout, type, i)),
                    LLVMGetAggregateElement(value, i));
    if (member_count(type))
        return;
    if (LLVMIsAConstantFP(value))
        value = LLVMConstBitCast(value, integers_like(type, scalar_bits(type)));
    if (LLVMIsAConstantInt(value)) {
        bridge_integer_bytes(value, at.bytes, (unsigned)size);
        return;
    }
    for (uint64_t i = 0; i < size; i++) {
        at.bytes[i] = (uint8_t)i;
        at.addresses[i] = value;
    }
}

// The address whose bytes, all and in order, start here; or null.
static LLVMValueRef whole_address(const struct evaluator *evaluator, struct contents at, uint64_t available)
{
    LLVMValueRef address = at.addresses[0];
    uint64_t size = address ? LLVMStoreSizeOfType(evaluator->lowering.layout, LLVMTypeOf(address)) : 0;
    for (uint64_t i = 0; i < size; i++)
        if (i >= available || at.addresses[i] != address || at.bytes[i] != i)
            return NULL;
    return address;
}

static LLVMValueRef read_scalar(struct evaluator *evaluator, struct contents at, LLVMTypeRef type)
{
    struct lowering *lowering = &evaluator->lowering;
    uint64_t size = LLVMStoreSizeOfType(lowering->layout, type);
    LLVMValueRef value = whole_address(evaluator, at, size);
    if (value && LLVMTypeOf(value) == type)
        return value;
    for (uint64_t i = 0; i < size; i++)
        if (at.addresses[i])
            evaluator->failure = "it uses an address as a number";
    LLVMTypeRef integer = integer_type(lowering, (unsigned)LLVMSizeOfTypeInBits(lowering->layout, type));
    value = bridge_integer_of_bytes(integer, at.bytes, (unsigned)size);
    return is_pointer_type(type) ? LLVMConstIntToPtr(value, type) : LLVMConstBitCast(value, type);
}

static LLVMValueRef read_value(struct evaluator *evaluator, struct contents at, LLVMTypeRef type)
{
    struct lowering *lowering = &evaluator->lowering;
    if (is_integer_type(type) || is_float_type(type) || is_pointer_type(type))
        return read_scalar(evaluator, at, type);
    struct arena arena = {0};
    unsigned count = member_count(type);
    LLVMValueRef *members = arena_array(&arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        members[i] =
            read_value(evaluator, contents_at(&at, member_offset(lowering->layout, type, i)), member_type(type, i));
    LLVMValueRef value = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMConstNamedStruct(type, members, count)
                         : !count                                    ? LLVMConstNull(type)
                         : is_vector_type(type) ? LLVMConstVector(members, count)
                                                : LLVMConstArray2(member_type(type, 0), members, count);
    arena_free(&arena);
    return value;
}

static struct contents *contents_of(struct evaluator *evaluator, LLVMValueRef variable)
{
    struct arena *arena = &evaluator->lowering.scratch;
    struct contents *contents = map_get(&evaluator->contents, variable);
    uint64_t size = LLVMABISizeOfType(evaluator->lowering.layout, LLVMGlobalGetValueType(variable));
    if (contents)
        return contents;
    evaluator->bytes_in_use += size;
    if (evaluator->bytes_in_use > MOST_MODULE_DATA_BYTES + MOST_PRIVATE_BYTES)
        return NULL;
    contents = arena_new(arena, struct contents);
    *contents = (struct contents){
        .bytes = arena_allocate(arena, size), .addresses = arena_array(arena, LLVMValueRef, size), .size = size};
    write_value(evaluator, *contents, LLVMGetInitializer(variable));
    map_put(&evaluator->contents, variable, contents);
    return contents;
}

static bool fail(struct evaluator *evaluator, const char *reason)
{
    evaluator->failure = reason;
    return false;
}

static bool reach(struct evaluator *evaluator, LLVMValueRef pointer, uint64_t size, bool writes, struct contents *at)
{
    struct constant_address address = split_constant_address(evaluator, pointer);
    if (!address.base || !LLVMIsAGlobalVariable(address.base) || LLVMIsDeclaration(address.base))
        return fail(evaluator, "it follows a pointer to no variable that the program defines");
    struct contents *contents = contents_of(evaluator, address.base);
    if (!contents)
        return fail(evaluator, "its variables are past the limits on their size");
    if ((uint64_t)address.offset > contents->size || size > contents->size - (uint64_t)address.offset)
        return fail(evaluator, "it reaches outside a variable");
    if (writes && !contents->is_written && LLVMGetPointerAddressSpace(LLVMTypeOf(address.base)) != ADDRESS_PRIVATE)
        vector_push(&evaluator->lowering.scratch, &evaluator->written, address.base);
    contents->is_written |= writes;
    evaluator->steps += size / 64; // so that long copies count
    *at = contents_at(contents, (uint64_t)address.offset);
    return true;
}

LLVMValueRef evaluate_load(struct evaluator *evaluator, LLVMValueRef pointer, LLVMTypeRef type)
{
    struct contents at;
    bool is_valid = reach(evaluator, pointer, LLVMStoreSizeOfType(evaluator->lowering.layout, type), false, &at);
    return is_valid ? read_value(evaluator, at, type) : NULL;
}

void evaluate_store(struct evaluator *evaluator, LLVMValueRef pointer, LLVMValueRef value)
{
    struct contents at;
    if (reach(evaluator, pointer, LLVMStoreSizeOfType(evaluator->lowering.layout, LLVMTypeOf(value)), true, &at))
        write_value(evaluator, at, value);
}

void evaluate_copy(struct evaluator *evaluator, LLVMValueRef to, LLVMValueRef from, uint64_t size)
{
    struct contents target, source;
    if (size && reach(evaluator, from, size, false, &source) && reach(evaluator, to, size, true, &target)) {
        memmove(target.bytes, source.bytes, size);
        memmove((void *)target.addresses, (void *)source.addresses, size * sizeof *source.addresses);
    }
}

void evaluate_fill(struct evaluator *evaluator, LLVMValueRef to, uint8_t byte, uint64_t size)
{
    struct contents at;
    if (size && reach(evaluator, to, size, true, &at)) {
        memset(at.bytes, byte, size);
        memset((void *)at.addresses, 0, size * sizeof *at.addresses);
    }
}

// Runs of bytes and addresses. The variable's own type would lose what a union keeps in another member's padding.
static LLVMValueRef as_initialiser(struct evaluator *evaluator, const struct contents *contents)
{
    struct lowering *lowering = &evaluator->lowering;
    value_list pieces = {0};
    for (uint64_t start = 0; start < contents->size;) {
        LLVMValueRef piece = whole_address(evaluator, contents_at(contents, start), contents->size - start);
        if (!piece) {
            uint64_t end = start + 1;
            while (end < contents->size && !contents->addresses[end])
                end++;
            piece = LLVMConstStringInContext2(lowering->context, (char *)contents->bytes + start, end - start, true);
        }
        vector_push(&lowering->scratch, &pieces, piece);
        start += LLVMStoreSizeOfType(lowering->layout, LLVMTypeOf(piece));
    }
    return LLVMConstStructInContext(lowering->context, pieces.items, pieces.count, true);
}

void commit_contents(struct evaluator *evaluator)
{
    vector_for_each (variable, &evaluator->written) {
        LLVMSetAlignment(*variable, LLVMPreferredAlignmentOfGlobal(evaluator->lowering.layout, *variable));
        bridge_replace_initialiser(*variable, as_initialiser(evaluator, map_get(&evaluator->contents, *variable)));
    }
    vector_for_each (variable, &evaluator->temporaries) {
        LLVMReplaceAllUsesWith(*variable, LLVMConstNull(LLVMTypeOf(*variable)));
        LLVMDeleteGlobal(*variable);
    }
}
