// Finds the objects that each pointer may reach.
// A pointer that comes from memory or from an integer may reach any object of its address space whose address was ever
// stored or made an integer, so nothing need be known about what memory holds. It covers a kernel and its own functions
// at once, and does not tell one call of a function from another.
#include "lower/pointers/pointers.h"

struct analysis {
    struct function_memory *memory;
    struct object_set exposed;
    struct object_set exposed_by_space[ADDRESS_HANDLE + 1]; // empty when stale
    bool changed;
};

struct object_set single_object(struct arena *arena, uint32_t object)
{
    return (struct object_set){arena_copy(arena, &object, sizeof object), 1};
}

bool set_has(struct object_set set, uint32_t object)
{
    uint32_t low = 0, high = set.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (set.objects[middle] < object)
            low = middle + 1;
        else
            high = middle;
    }
    return low < set.count && set.objects[low] == object;
}

static bool includes(struct object_set whole, struct object_set part)
{
    if (whole.objects == part.objects && whole.count == part.count) // an empty set may lie where the next begins
        return true;
    for (uint32_t i = 0; i < part.count; i++)
        if (!set_has(whole, part.objects[i]))
            return false;
    return true;
}

struct object_set join_sets(struct arena *arena, struct object_set a, struct object_set b)
{
    if (includes(a, b))
        return a;
    if (includes(b, a))
        return b;
    uint32_t *objects = arena_array(arena, uint32_t, a.count + b.count), count = 0;
    for (uint32_t i = 0, j = 0; i < a.count || j < b.count; count++) {
        objects[count] = MIN(i < a.count ? a.objects[i] : UINT32_MAX, j < b.count ? b.objects[j] : UINT32_MAX);
        i += i < a.count && a.objects[i] == objects[count];
        j += j < b.count && b.objects[j] == objects[count];
    }
    return (struct object_set){objects, count};
}

struct object_set objects_in_space(struct function_memory *memory, struct object_set set, unsigned space)
{
    uint32_t *objects = arena_array(memory->splitter.arena, uint32_t, set.count), count = 0;
    for (uint32_t i = 0; i < set.count; i++) {
        unsigned actual = object_space(memory, set.objects[i]);
        if (set.objects[i] != OBJECT_NULL &&
            (actual == space || (space == ADDRESS_GENERIC && actual != ADDRESS_HANDLE)))
            objects[count++] = set.objects[i];
    }
    return (struct object_set){objects, count};
}

static void set_targets(struct function_memory *memory, LLVMValueRef pointer, struct object_set targets)
{
    map_put(&memory->targets, pointer, arena_copy(memory->splitter.arena, &targets, sizeof targets));
}

struct object_set recorded_targets(const struct function_memory *memory, LLVMValueRef value)
{
    const struct object_set *targets = map_get(&memory->targets, value);
    return targets ? *targets : (struct object_set){0};
}

struct object_set targets_of(struct function_memory *memory, LLVMValueRef pointer)
{
    if (!map_get(&memory->targets, pointer) && is_root(pointer))
        set_targets(memory, pointer, single_object(memory->splitter.arena, placement_of(memory, pointer).object));
    return recorded_targets(memory, pointer);
}

static bool is_pointer_value(LLVMValueRef value)
{
    return is_pointer_or_handle(NULL, LLVMTypeOf(value));
}

static void expose(struct analysis *analysis, LLVMValueRef value)
{
    if (!is_pointer_value(value))
        return;
    struct object_set joined =
        join_sets(analysis->memory->splitter.arena, analysis->exposed, targets_of(analysis->memory, value));
    if (joined.count == analysis->exposed.count)
        return;
    analysis->exposed = joined;
    analysis->changed = true;
    for (size_t space = 0; space < COUNT_OF(analysis->exposed_by_space); space++)
        analysis->exposed_by_space[space].count = 0;
}

static struct object_set exposed_targets(struct analysis *analysis, unsigned space)
{
    struct function_memory *memory = analysis->memory;
    struct arena *arena = memory->splitter.arena;
    if (!analysis->exposed_by_space[space].count)
        analysis->exposed_by_space[space] = join_sets(arena, objects_in_space(memory, analysis->exposed, space),
                                                      single_object(arena, memory->module->null_object));
    return analysis->exposed_by_space[space];
}

static struct object_set derive_targets(struct analysis *analysis, LLVMValueRef instruction)
{
    struct function_memory *memory = analysis->memory;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMGetElementPtr:
    case LLVMAddrSpaceCast:
    case LLVMBitCast:
    case LLVMFreeze: return targets_of(memory, LLVMGetOperand(instruction, 0));
    case LLVMPHI:
    case LLVMSelect: {
        struct object_set targets = {0};
        for (int i = LLVMIsASelectInst(instruction) ? 1 : 0; i < LLVMGetNumOperands(instruction); i++)
            targets = join_sets(memory->splitter.arena, targets,
                                targets_of(memory, LLVMGetOperand(instruction, (unsigned)i)));
        return targets;
    }
    case LLVMCall:
        if (called_definition(instruction))
            return recorded_targets(memory, called_definition(instruction));
        // fall through
    default: return exposed_targets(analysis, MIN(space_of_type(LLVMTypeOf(instruction)), ADDRESS_HANDLE));
    }
}

// A parameter may reach whatever any call passes, and a call whatever its callee returns.
static void hand_over(struct analysis *analysis, LLVMValueRef value, LLVMValueRef receiver)
{
    struct function_memory *memory = analysis->memory;
    if (!is_pointer_value(value))
        return;
    struct object_set known = recorded_targets(memory, receiver);
    struct object_set joined = join_sets(memory->splitter.arena, known, targets_of(memory, value));
    if (joined.count != known.count) {
        set_targets(memory, receiver, joined);
        analysis->changed = true;
    }
}

static void visit(struct analysis *analysis, LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMStore:
    case LLVMPtrToAddr:
    case LLVMPtrToInt: expose(analysis, LLVMGetOperand(instruction, 0)); break;
    case LLVMAtomicRMW: expose(analysis, LLVMGetOperand(instruction, 1)); break;
    case LLVMAtomicCmpXchg:
        expose(analysis, LLVMGetOperand(instruction, 1));
        expose(analysis, LLVMGetOperand(instruction, 2));
        break;
    case LLVMCall:
        for (unsigned i = 0; called_definition(instruction) && i < operand_count(instruction); i++)
            hand_over(analysis, LLVMGetOperand(instruction, i), LLVMGetParam(called_definition(instruction), i));
        break;
    case LLVMRet:
        hand_over(analysis, LLVMGetOperand(instruction, 0),
                  LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction)));
        break;
    default: break;
    }
    if (!is_pointer_value(instruction))
        return;
    uint32_t known = targets_of(analysis->memory, instruction).count;
    if (is_root(instruction))
        return;
    // Sets only grow, so a change shows in the count.
    struct object_set targets = derive_targets(analysis, instruction);
    if (targets.count != known) {
        set_targets(analysis->memory, instruction, targets);
        analysis->changed = true;
    }
}

void find_targets(struct function_memory *memory, const value_list *instructions)
{
    struct analysis analysis = {.memory = memory, .exposed = memory->module->exposed};
    do {
        analysis.changed = false;
        vector_for_each (instruction, instructions)
            visit(&analysis, *instruction);
    } while (analysis.changed);
}
