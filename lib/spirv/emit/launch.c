// The work-item functions. A host cuts a non-uniform range into uniform regions and dispatches each alone, so Vulkan's
// built-ins then describe only the region, and push constants say where it lies in the whole.
#include "spirv/emit/emitter.h"

#include "spirv/emit/memory.h"

uint32_t load_builtin(struct emitter *e, enum builtin builtin, unsigned dimension)
{
    static const SpvBuiltIn names[BUILTIN_COUNT] = {
        SpvBuiltInGlobalInvocationId,
        SpvBuiltInLocalInvocationId,
        SpvBuiltInWorkgroupId,
        SpvBuiltInNumWorkgroups,
        SpvBuiltInSubgroupLocalInvocationId,
        SpvBuiltInSubgroupId,
        SpvBuiltInNumSubgroups,
        SpvBuiltInSubgroupSize,
    };
    struct variable *variable = &e->builtins[builtin];
    unsigned lanes = builtin < BUILTIN_SUBGROUP_LANE ? 3 : 1;
    uint32_t type = type_words(e->module, lanes);
    if (!variable->id) {
        declare_variable(e, variable, SpvStorageClassInput, type, 0);
        DECORATE(e->module, variable->id, SpvDecorationBuiltIn, names[builtin]);
    }
    uint32_t value = OP(e, SpvOpLoad, type, use_variable(e, variable));
    return lanes == 1 ? value : OP(e, SpvOpCompositeExtract, type_words(e->module, 1), value, dimension);
}

static uint32_t local_size_vector(struct emitter *e)
{
    uint32_t operands[4] = {type_words(e->module, 3)};
    for (unsigned i = 0; i < 3; i++)
        operands[1 + i] = spec_constant_word(e->module, e->interface->local_size_spec_ids[i], 1);
    return cached_constant(e->module, SpvOpSpecConstantComposite, operands, COUNT_OF(operands));
}

// Every id that the reflection names exists in the module, even if no code reads it.
void declare_launch_constants(struct emitter *e)
{
    if (e->interface->local_size_spec_ids[0] != NOT_CHOSEN)
        DECORATE(e->module, local_size_vector(e), SpvDecorationBuiltIn, SpvBuiltInWorkgroupSize);
    for (unsigned i = 0; i < 3 && e->interface->global_offset_spec_ids[0] != NOT_CHOSEN; i++)
        spec_constant_word(e->module, e->interface->global_offset_spec_ids[i], 0);
}

// SPIRV-Cross's GLSL has a name for the built-in vector, but none for the constants in it.
static uint32_t local_size(struct emitter *e, unsigned dimension)
{
    uint32_t required = e->function->kernel->signature.required_local_size[dimension];
    if (required && e->program->options.uniform_work_groups)
        return constant_word(e->module, required);
    return OP(e, SpvOpCompositeExtract, type_words(e->module, 1), local_size_vector(e), dimension);
}

// These two give 0 for what the host does not provide.
static uint32_t pushed_field(struct emitter *e, enum spirv_launch_field field, unsigned dimension)
{
    uint32_t offset = e->interface->launch_offsets[field];
    return offset == NOT_CHOSEN ? 0 : load_push_constant(e, offset + 4 * dimension);
}

static uint32_t global_offset(struct emitter *e, unsigned dimension)
{
    uint32_t id = e->interface->global_offset_spec_ids[dimension];
    return id == NOT_CHOSEN ? pushed_field(e, LAUNCH_GLOBAL_OFFSET, dimension) : spec_constant_word(e->module, id, 0);
}

static uint32_t offset_builtin(struct emitter *e, enum builtin builtin, unsigned dimension, uint32_t offset)
{
    uint32_t value = load_builtin(e, builtin, dimension);
    return offset ? OP(e, SpvOpIAdd, type_words(e->module, 1), value, offset) : value;
}

uint32_t emit_launch_query(struct emitter *e, enum intrinsic intrinsic, LLVMValueRef call)
{
    if (intrinsic == INTRINSIC_WORK_DIM)
        return e->options->work_dim ? spec_constant_word(e->module, e->interface->work_dim_spec_id, 3)
                                    : constant_word(e->module, 3);
    bool has_regions = !e->program->options.uniform_work_groups;
    unsigned d = constant_operand(call, 0);
    switch (intrinsic) {
    case INTRINSIC_GLOBAL_ID:
        return offset_builtin(e, BUILTIN_GLOBAL_ID, d,
                              has_regions ? pushed_field(e, LAUNCH_REGION_OFFSET, d) : global_offset(e, d));
    case INTRINSIC_GROUP_ID:
        return offset_builtin(e, BUILTIN_GROUP_ID, d, pushed_field(e, LAUNCH_REGION_GROUP_OFFSET, d));
    case INTRINSIC_LOCAL_ID: return load_builtin(e, BUILTIN_LOCAL_ID, d);
    case INTRINSIC_LOCAL_SIZE: return local_size(e, d);
    case INTRINSIC_ENQUEUED_LOCAL_SIZE:
        return has_regions ? pushed_field(e, LAUNCH_ENQUEUED_LOCAL_SIZE, d) : local_size(e, d);
    case INTRINSIC_NUM_GROUPS:
        return has_regions ? pushed_field(e, LAUNCH_NUM_GROUPS, d) : load_builtin(e, BUILTIN_NUM_GROUPS, d);
    case INTRINSIC_GLOBAL_SIZE:
        return has_regions
                   ? pushed_field(e, LAUNCH_GLOBAL_SIZE, d)
                   : OP(e, SpvOpIMul, type_of(e, call), load_builtin(e, BUILTIN_NUM_GROUPS, d), local_size(e, d));
    default: {
        uint32_t offset = global_offset(e, d);
        return offset ? offset : constant_word(e->module, 0);
    }
    }
}
