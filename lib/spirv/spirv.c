// The back end from top to bottom: survey the code, lay out the interface, write the functions, then describe them.
#include "lower/calls/calls.h"
#include "spirv/emit/memory.h"

// SPIR-V's universal limits.
enum { MOST_GLOBAL_VARIABLES = 65535, MOST_IDS = 4194302 };

// The source's own narrow types show that the device has them, and so does a buffer of narrow elements.
static unsigned find_narrow_widths(const struct program *program, const struct spirv_options *options)
{
    unsigned widths = program->target.integer_widths;
    vector_for_each (kernel, &program->kernels) {
        for (uint32_t i = 0; i < kernel->signature.argument_count; i++) {
            const struct argument *argument = &kernel->signature.arguments[i];
            if (argument->kind >= ARGUMENT_GLOBAL && argument->kind <= ARGUMENT_LOCAL && argument->size % 4)
                widths |= argument->size % 2 ? 8 : 16;
        }
    }
    return widths & (options->int8 ? 8 | 16 : 16);
}

static bool emit_kernel(struct emitter *e, uint32_t position)
{
    struct function *entry_point = e->functions.items[position];
    value_list functions = order_own_functions(e->program, e->program->arena, entry_point->value);
    // The kernel comes last, and then decorates what all of them have declared.
    while (functions.count) {
        struct function *function = function_for(e, vector_pop(&functions));
        function->entry_point = entry_point;
        function->kernel = &e->program->kernels.items[position];
        function->places = &e->interface->kernels[position];
        if (!emit_function(e, function))
            return false;
    }
    return true;
}

static bool emit_functions(struct emitter *e)
{
    vector_for_each (kernel, &e->program->kernels)
        function_for(e, kernel->function);
    for (uint32_t i = 0; i < e->program->kernels.count; i++)
        if (!emit_kernel(e, i))
            return false;
    // The shared functions. A call adds its callee to the list.
    for (uint32_t i = 0; i < e->functions.count; i++)
        if (!e->functions.items[i]->kernel && !emit_function(e, e->functions.items[i]))
            return false;
    decorate_module_buffers(e);
    return true;
}

// Lists once each variable that a kernel or its callees use. `listed_for` remembers the last kernel for each id.
static void list_variables(struct emitter *e, struct function *kernel, uint32_t start, uint32_t *listed_for)
{
    VECTOR(struct function *) pending = {0};
    vector_push(e->program->arena, &pending, kernel);
    while (pending.count) {
        struct function *function = vector_pop(&pending);
        vector_for_each (id, &function->globals) {
            if (listed_for[*id] != kernel->id)
                extend_instruction(e->module, SECTION_ENTRY_POINTS, start, id, 1);
            listed_for[*id] = kernel->id;
        }
        vector_for_each (callee, &function->callees) {
            if ((*callee)->last_kernel != kernel)
                vector_push(e->program->arena, &pending, *callee);
            (*callee)->last_kernel = kernel;
        }
    }
}

// A mode for a width that the module never uses would only ask more of the device.
static void emit_float_mode(struct emitter *e, const char *name, unsigned widths, SpvExecutionMode mode,
                            SpvCapability capability)
{
    for (unsigned width = 16; width <= 64; width *= 2) {
        if (!(widths & e->module->float_widths & width))
            continue;
        require_capability(e->module, capability);
        vector_push(e->module->arena, &e->interface->features,
                    arena_printf(e->module->arena, "shader%sFloat%u", name, width));
        for (uint32_t i = 0; i < e->program->kernels.count; i++)
            add_instruction(e->module, SECTION_EXECUTION_MODES, SpvOpExecutionMode,
                            WORDS(e->functions.items[i]->id, mode, width));
    }
}

static void emit_float_modes(struct emitter *e)
{
#define FLOAT_MODE(name, widths) emit_float_mode(e, #name, widths, SpvExecutionMode##name, SpvCapability##name)
    FLOAT_MODE(RoundingModeRTE, e->options->rounding_mode_rte);
    FLOAT_MODE(DenormPreserve, e->options->denorm_preserve);
    FLOAT_MODE(DenormFlushToZero, e->options->denorm_flush_to_zero);
    FLOAT_MODE(SignedZeroInfNanPreserve, e->options->preserved_specials);
#undef FLOAT_MODE
}

static void emit_entry_point(struct emitter *e, struct function *kernel, uint32_t *listed_for)
{
    const struct signature *signature = &kernel->kernel->signature;
    uint32_t start = e->module->sections[SECTION_ENTRY_POINTS].count;
    add_with_text(e->module, SECTION_ENTRY_POINTS, SpvOpEntryPoint, WORDS(SpvExecutionModelGLCompute, kernel->id),
                  signature->name);
    list_variables(e, kernel, start, listed_for);
    const uint32_t *size = signature->required_local_size;
    if (size[0] && e->program->options.uniform_work_groups)
        add_instruction(e->module, SECTION_EXECUTION_MODES, SpvOpExecutionMode,
                        WORDS(kernel->id, SpvExecutionModeLocalSize, size[0], size[1], size[2]));
}

// Vulkan requires an entry point of every module. The reflection does not list this one.
static void emit_idle_entry_point(struct module *module)
{
    uint32_t id = new_id(module), nothing = type_void(module);
    add_with_text(module, SECTION_ENTRY_POINTS, SpvOpEntryPoint, WORDS(SpvExecutionModelGLCompute, id), "no kernel");
    add_instruction(module, SECTION_EXECUTION_MODES, SpvOpExecutionMode, WORDS(id, SpvExecutionModeLocalSize, 1, 1, 1));
    add_instruction(
        module, SECTION_FUNCTIONS, SpvOpFunction,
        WORDS(nothing, id, SpvFunctionControlMaskNone, cached_type(module, SpvOpTypeFunction, WORDS(nothing))));
    add_instruction(module, SECTION_FUNCTIONS, SpvOpLabel, WORDS(new_id(module)));
    add_instruction(module, SECTION_FUNCTIONS, SpvOpReturn, NULL, 0);
    add_instruction(module, SECTION_FUNCTIONS, SpvOpFunctionEnd, NULL, 0);
}

static bool choose_version(struct emitter *e)
{
    uint32_t least = e->first_subgroup_call ? SPIRV_1_3 : SPIRV_1_0;
    e->interface->version = e->options->version ? e->options->version : least;
    return e->interface->version >= least ||
           report_unsupported(e->program, e->first_subgroup_call, "subgroup functions need -spv-version=1.3 or later");
}

static void emit_preamble(struct emitter *e)
{
    static const char *const extra_features[FEATURE_COUNT] = {
        [FEATURE_STORAGE_8] = "storageBuffer8BitAccess",
        [FEATURE_STORAGE_16] = "storageBuffer16BitAccess",
        [FEATURE_BUFFER_ATOMICS_64] = "shaderBufferInt64Atomics",
        [FEATURE_SHARED_ATOMICS_64] = "shaderSharedInt64Atomics",
        [FEATURE_NULL_DESCRIPTOR] = "nullDescriptor",
        [FEATURE_SUBGROUP_TYPES] = "shaderSubgroupExtendedTypes",
    };
    struct module *module = e->module;
    uint32_t *listed_for = arena_array(module->arena, uint32_t, module->last_id + 1);
    for (uint32_t i = 0; i < e->program->kernels.count; i++)
        emit_entry_point(e, e->functions.items[i], listed_for);
    emit_float_modes(e);
    if (!e->program->kernels.count)
        emit_idle_entry_point(module);
    bool is_physical = e->options->physical_storage_buffers;
    require_capability(module, SpvCapabilityShader);
    if (is_physical)
        require_capability(module, SpvCapabilityPhysicalStorageBufferAddresses);
    add_instruction(module, SECTION_MEMORY_MODEL, SpvOpMemoryModel,
                    WORDS(is_physical ? SpvAddressingModelPhysicalStorageBuffer64 : SpvAddressingModelLogical,
                          SpvMemoryModelGLSL450));
    add_instruction(module, SECTION_STRINGS, SpvOpSource, WORDS(SpvSourceLanguageOpenCL_C, e->options->source_version));
    declare_capabilities(module, e->interface);
    if (e->interface->version < SPIRV_1_6)
        add_with_text(module, SECTION_EXTENSIONS, SpvOpExtension, NULL, 0, "SPV_KHR_non_semantic_info");
    for (enum extra_feature feature = 0; feature < FEATURE_COUNT; feature++)
        if (e->extra_features >> feature & 1)
            vector_push(module->arena, &e->interface->features, extra_features[feature]);
}

static bool check_limits(struct emitter *e)
{
    const char *excess = e->module->has_overlong_instruction       ? "65,535 words in an instruction"
                         : e->global_count > MOST_GLOBAL_VARIABLES ? "65,535 global variables"
                         : e->module->last_id > MOST_IDS           ? "4,194,302 ids"
                                                                   : NULL;
    return !excess || report_unsupported(e->program, e->functions.items[0]->value,
                                         "the module exceeds SPIR-V's limit of %s", excess);
}

bool emit_spirv(struct program *program, const struct spirv_options *options, struct bytes *out,
                struct spirv_interface *interface)
{
    struct arena *arena = program->arena;
    struct module module = {.arena = arena};
    struct emitter e = {.program = program,
                        .options = options,
                        .interface = interface,
                        .module = &module,
                        .ids.arena = arena,
                        .inlined_sizes.arena = arena,
                        .function_of.arena = arena,
                        .views = arena_array(arena, struct views, program->objects.count),
                        .narrow_widths = find_narrow_widths(program, options)};
    *interface = (struct spirv_interface){0};
    if (!survey_program(&e.survey, program, options) ||
        !lay_out_module(&(struct layout){program, options, &e.survey, interface, 0}))
        return false;
    e.samplers = arena_array(arena, struct variable, interface->samplers.count);
    declare_launch_constants(&e);
    if (!emit_functions(&e) || !choose_version(&e))
        return false;
    emit_reflection(&e);
    emit_preamble(&e);
    if (!check_limits(&e))
        return false;
    write_module(&module, interface->version, out);
    return true;
}
