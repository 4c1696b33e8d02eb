// Writes the interface as NonSemantic.ClspvReflection instructions, in the order that clvk's one pass needs.
#include "spirv/emit/emitter.h"

#include <spirv/unified1/NonSemanticClspvReflection.h>
#include <stdio.h>

#define CLSPV(name) NonSemanticClspvReflection##name
// Newer than Debian's header.
enum { CLSPV(NormalizedSamplerMaskPushConstant) = 41, CLSPV(WorkgroupVariableSize) = 42 };

// The instruction being written.
struct reflector {
    struct emitter *e;
    uint32_t import, start;
};

static uint32_t begin(struct reflector *r, uint32_t instruction)
{
    struct module *module = r->e->module;
    r->start = module->sections[SECTION_REFLECTION].count;
    return add_value(module, SECTION_REFLECTION, SpvOpExtInst, type_void(module), WORDS(r->import, instruction));
}

static void add_id(struct reflector *r, uint32_t id)
{
    extend_instruction(r->e->module, SECTION_REFLECTION, r->start, &id, 1);
}

static void add_text(struct reflector *r, const char *text)
{
    add_id(r, add_string(r->e->module, text ? text : ""));
}

static void add_numbers(struct reflector *r, const uint32_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        add_id(r, constant_word(r->e->module, numbers[i]));
}

static void add_place(struct reflector *r, const struct spirv_place *place)
{
    if (place->set != NOT_CHOSEN)
        add_numbers(r, WORDS(place->set, place->binding));
    if (place->offset != NOT_CHOSEN)
        add_numbers(r, WORDS(place->offset, place->size));
}

// The qualifiers are the numbers of clGetKernelArgInfo.
static uint32_t reflect_argument_info(struct reflector *r, const struct argument *argument)
{
    enum { GLOBAL = 4507, LOCAL, CONSTANT, PRIVATE, READ_ONLY = 4512, NO_ACCESS = 4515 };
    enum { CONST = 1, RESTRICT = 2, VOLATILE = 4 };
    static const uint32_t spaces[] = {
        [ARGUMENT_VALUE] = PRIVATE, [ARGUMENT_GLOBAL] = GLOBAL, [ARGUMENT_CONSTANT] = CONSTANT,
        [ARGUMENT_LOCAL] = LOCAL,   [ARGUMENT_IMAGE] = GLOBAL,  [ARGUMENT_SAMPLER] = PRIVATE,
    };
    uint32_t id = begin(r, CLSPV(ArgumentInfo));
    add_text(r, argument->name);
    if (r->e->options->kernel_arg_info) {
        uint32_t access = argument->kind == ARGUMENT_IMAGE ? READ_ONLY + argument->image_access : NO_ACCESS;
        uint32_t qualifiers = (argument->is_const || argument->kind == ARGUMENT_CONSTANT ? CONST : 0) |
                              (argument->is_restrict ? RESTRICT : 0) | (argument->is_volatile ? VOLATILE : 0);
        add_text(r, argument->type_name);
        add_numbers(r, WORDS(spaces[argument->kind], access, qualifiers));
    }
    return id;
}

static uint32_t argument_instruction(const struct argument *argument, const struct spirv_place *place)
{
    static const struct {
        uint32_t whole, value, address;
    } instructions[] = {
        [RESOURCE_STORAGE_BUFFER] = {CLSPV(ArgumentStorageBuffer), CLSPV(ArgumentPodStorageBuffer),
                                     CLSPV(ArgumentPodStorageBuffer)},
        [RESOURCE_UNIFORM_BUFFER] = {CLSPV(ArgumentUniform), CLSPV(ArgumentPodUniform), CLSPV(ArgumentPointerUniform)},
        [RESOURCE_PUSH_CONSTANT] = {0, CLSPV(ArgumentPodPushConstant), CLSPV(ArgumentPointerPushConstant)},
        [RESOURCE_SAMPLED_IMAGE] = {.whole = CLSPV(ArgumentSampledImage)},
        [RESOURCE_STORAGE_IMAGE] = {.whole = CLSPV(ArgumentStorageImage)},
        [RESOURCE_UNIFORM_TEXEL_BUFFER] = {.whole = CLSPV(ArgumentUniformTexelBuffer)},
        [RESOURCE_STORAGE_TEXEL_BUFFER] = {.whole = CLSPV(ArgumentStorageTexelBuffer)},
        [RESOURCE_SAMPLER] = {.whole = CLSPV(ArgumentSampler)},
        [RESOURCE_WORKGROUP] = {.whole = CLSPV(ArgumentWorkgroup)},
    };
    if (place->offset == NOT_CHOSEN)
        return instructions[place->resource].whole;
    return argument->kind == ARGUMENT_VALUE ? instructions[place->resource].value
                                            : instructions[place->resource].address;
}

static void reflect_pushed_word(struct reflector *r, uint32_t instruction, uint32_t kernel, uint32_t position,
                                uint32_t offset)
{
    if (offset == NOT_CHOSEN)
        return;
    begin(r, instruction);
    add_id(r, kernel);
    add_numbers(r, WORDS(position, offset, 4));
}

static void reflect_argument(struct reflector *r, const struct function *function, uint32_t kernel, uint32_t position)
{
    const struct argument *argument = &function->kernel->signature.arguments[position];
    const struct spirv_argument *places = &function->places->arguments[position];
    uint32_t info = reflect_argument_info(r, argument);
    begin(r, argument_instruction(argument, &places->place));
    add_id(r, kernel);
    add_numbers(r, &position, 1);
    add_place(r, &places->place);
    if (argument->kind == ARGUMENT_LOCAL)
        add_numbers(r, WORDS(places->length_spec_id, MAX(argument->size, 1)));
    add_id(r, info);
    reflect_pushed_word(r, CLSPV(ImageArgumentInfoChannelOrderPushConstant), kernel, position,
                        places->channel_order_offset);
    reflect_pushed_word(r, CLSPV(ImageArgumentInfoChannelDataTypePushConstant), kernel, position,
                        places->channel_type_offset);
    reflect_pushed_word(r, CLSPV(NormalizedSamplerMaskPushConstant), kernel, position, places->sampler_mask_offset);
}

// clvk gives a kernel the printf buffer's set only if it is flagged, and the set of the constants comes after that.
static bool may_print(const struct spirv_interface *interface, const struct kernel *kernel)
{
    return interface->printf_buffer.place.resource && (kernel->prints || interface->constants.place.set != NOT_CHOSEN);
}

static void reflect_kernel(struct reflector *r, const struct function *function)
{
    const struct signature *signature = &function->kernel->signature;
    uint32_t kernel = begin(r, CLSPV(Kernel));
    add_id(r, function->id);
    add_text(r, signature->name);
    add_numbers(r, WORDS(signature->argument_count,
                         may_print(r->e->interface, function->kernel) ? CLSPV(MayUsePrintf) : CLSPV(None)));
    add_text(r, signature->attributes);
    if (signature->required_local_size[0]) {
        begin(r, CLSPV(PropertyRequiredWorkgroupSize));
        add_id(r, kernel);
        add_numbers(r, signature->required_local_size, 3);
    }
    // clspv lists the values after the other arguments, and so do the descriptor maps made from its modules.
    for (unsigned pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < signature->argument_count; i++) {
            bool is_late =
                r->e->options->cluster_pod_kernel_args && function->places->arguments[i].place.offset != NOT_CHOSEN;
            if (is_late == pass)
                reflect_argument(r, function, kernel, i);
        }
    }
}

static void reflect_if_chosen(struct reflector *r, uint32_t instruction, const uint32_t *numbers, size_t count)
{
    if (numbers[0] == NOT_CHOSEN)
        return;
    begin(r, instruction);
    add_numbers(r, numbers, count);
}

static void reflect_launch(struct reflector *r, const struct spirv_interface *interface)
{
    for (enum spirv_launch_field field = 0; field < LAUNCH_FIELD_COUNT; field++)
        reflect_if_chosen(r, CLSPV(PushConstantGlobalOffset) + field, WORDS(interface->launch_offsets[field], 12));
    reflect_if_chosen(r, CLSPV(SpecConstantWorkgroupSize), interface->local_size_spec_ids, 3);
    reflect_if_chosen(r, CLSPV(SpecConstantGlobalOffset), interface->global_offset_spec_ids, 3);
    reflect_if_chosen(r, CLSPV(SpecConstantWorkDim), &interface->work_dim_spec_id, 1);
}

// Data too long for one string continues in further instructions.
static void reflect_data(struct reflector *r, const struct spirv_module_buffer *buffer, uint32_t bound, uint32_t pushed)
{
    for (uint32_t done = 0; done < buffer->size; done += MOST_REFLECTED_BYTES) {
        size_t size = MIN(buffer->size - done, MOST_REFLECTED_BYTES);
        char *text = arena_allocate(r->e->program->arena, 2 * size + 1);
        for (size_t i = 0; i < size; i++)
            snprintf(text + 2 * i, 3, "%02x", buffer->data[done + i]);
        begin(r, buffer->place.resource == RESOURCE_PUSH_CONSTANT ? pushed : bound);
        add_place(r, &buffer->place);
        add_text(r, text);
    }
}

static void reflect_printf(struct reflector *r, const struct spirv_module_buffer *buffer)
{
    if (!buffer->place.resource)
        return;
    begin(r, buffer->place.resource == RESOURCE_PUSH_CONSTANT ? CLSPV(PrintfBufferPointerPushConstant)
                                                              : CLSPV(PrintfBufferStorageBuffer));
    add_place(r, &buffer->place);
    add_numbers(r, &buffer->size, 1);
    for (uint32_t id = 0; id < r->e->program->printf_formats.count; id++) {
        const struct printf_format *format = &r->e->program->printf_formats.items[id];
        begin(r, CLSPV(PrintfInfo));
        add_numbers(r, &id, 1);
        add_text(r, format->text);
        add_numbers(r, format->argument_sizes, format->argument_count);
    }
}

// These name no kernel, and clvk charges each kernel their sum. So only the kernel that needs most is described.
static void reflect_local_memory(struct reflector *r)
{
    const struct function *largest = NULL;
    uint64_t largest_size = 0;
    vector_for_each (function, &r->e->functions) {
        uint64_t size = 0;
        vector_for_each (variable, &(*function)->local_variables)
            size += variable->size;
        if (size > largest_size) {
            largest = *function;
            largest_size = size;
        }
    }
    for (uint32_t i = 0; largest && i < largest->local_variables.count; i++) {
        begin(r, CLSPV(WorkgroupVariableSize));
        add_id(r, largest->local_variables.items[i].id);
        add_numbers(r, &largest->local_variables.items[i].size, 1);
    }
}

void emit_reflection(struct emitter *e)
{
    const struct spirv_interface *interface = e->interface;
    struct reflector r = {e, add_import(e->module, "NonSemantic.ClspvReflection.5"), 0};
    for (uint32_t i = 0; i < interface->kernel_count; i++)
        reflect_kernel(&r, e->functions.items[i]);
    reflect_launch(&r, interface);
    vector_for_each (sampler, &interface->samplers)
        reflect_if_chosen(&r, CLSPV(LiteralSampler), WORDS(sampler->set, sampler->binding, sampler->mask));
    reflect_data(&r, &interface->constants, CLSPV(ConstantDataStorageBuffer), CLSPV(ConstantDataPointerPushConstant));
    reflect_data(&r, &interface->variables, CLSPV(ProgramScopeVariablesStorageBuffer),
                 CLSPV(ProgramScopeVariablePointerPushConstant));
    reflect_printf(&r, &interface->printf_buffer);
    reflect_local_memory(&r);
}
