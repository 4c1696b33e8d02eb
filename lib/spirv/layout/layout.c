// Hands out the module's descriptor sets, push constants and specialisation ids, in clspv's order. Numbers that the
// source chose with the aclspv_ attributes are passed over.
#include "spirv/layout/layout.h"

#include <stdlib.h>
#include <string.h>

// Counts up from zero, leaving out `taken`, which is ascending.
struct counter {
    const uint32_t *taken;
    uint32_t taken_count, next;
};

static uint32_t take_number(struct counter *counter)
{
    for (; counter->taken_count && *counter->taken <= counter->next; counter->taken++, counter->taken_count--)
        counter->next += *counter->taken == counter->next;
    return counter->next++;
}

static int compare_numbers(const void *first, const void *second)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

static struct counter count_around(word_vector taken)
{
    if (taken.count)
        qsort(taken.items, taken.count, sizeof(uint32_t), compare_numbers);
    return (struct counter){taken.items, taken.count, 0};
}

static struct counter count_free_sets(const struct program *program)
{
    word_vector chosen = {0};
    vector_for_each (kernel, &program->kernels)
        for (uint32_t i = 0; i < kernel->signature.argument_count; i++)
            if (kernel->signature.arguments[i].descriptor_set != NOT_CHOSEN)
                vector_push(program->arena, &chosen, kernel->signature.arguments[i].descriptor_set);
    return count_around(chosen);
}

static bool pushes_global_offset(const struct layout *layout)
{
    const bool *is_called = layout->survey->is_called;
    const struct spirv_options *options = layout->options;
    if (layout->program->options.uniform_work_groups)
        return options->global_offset_push_constant;
    return is_called[INTRINSIC_GLOBAL_OFFSET] ||
           (is_called[INTRINSIC_GLOBAL_ID] && (options->global_offset || options->global_offset_push_constant));
}

static void place_launch_fields(struct layout *layout)
{
    static const enum intrinsic needed_by[LAUNCH_FIELD_COUNT] = {
        [LAUNCH_ENQUEUED_LOCAL_SIZE] = INTRINSIC_ENQUEUED_LOCAL_SIZE,
        [LAUNCH_GLOBAL_SIZE] = INTRINSIC_GLOBAL_SIZE,
        [LAUNCH_REGION_OFFSET] = INTRINSIC_GLOBAL_ID,
        [LAUNCH_NUM_GROUPS] = INTRINSIC_NUM_GROUPS,
        [LAUNCH_REGION_GROUP_OFFSET] = INTRINSIC_GROUP_ID,
    };
    bool has_regions = !layout->program->options.uniform_work_groups;
    for (enum spirv_launch_field field = 0; field < LAUNCH_FIELD_COUNT; field++) {
        bool is_needed = field == LAUNCH_GLOBAL_OFFSET ? pushes_global_offset(layout)
                                                       : has_regions && layout->survey->is_called[needed_by[field]];
        layout->interface->launch_offsets[field] = is_needed ? layout->push_constant_size : NOT_CHOSEN;
        layout->push_constant_size += is_needed ? 16 : 0;
    }
}

static void add_sampler(struct layout *layout, struct counter *sets, uint32_t mask)
{
    struct spirv_interface *interface = layout->interface;
    vector_for_each (sampler, &interface->samplers)
        if (sampler->mask == mask)
            return;
    uint32_t set = interface->samplers.count ? interface->samplers.items[0].set : take_number(sets);
    vector_push(layout->program->arena, &interface->samplers,
                (struct spirv_literal_sampler){set, interface->samplers.count, mask});
}

static void place_samplers(struct layout *layout, struct counter *sets)
{
    for (uint32_t i = 0; i < layout->program->objects.count; i++) {
        const struct object *object = &layout->program->objects.items[i];
        if (object->kind == OBJECT_LITERAL_SAMPLER && layout->survey->needs[i].samples_flat_image)
            add_sampler(layout, sets, object->sampler_mask);
        if (object->kind == OBJECT_LITERAL_SAMPLER && layout->survey->needs[i].samples_deep_image)
            add_sampler(layout, sets, object->sampler_mask | SAMPLER_NORMALIZED);
    }
}

// Describes the buffer for the object of this kind, if there is one, and under physical addressing places it too.
static void find_module_buffer(struct layout *layout, enum object_kind kind, struct spirv_module_buffer *buffer)
{
    struct program *program = layout->program;
    bool is_physical = layout->options->physical_storage_buffers;
    vector_for_each (object, &program->objects) {
        if (object->kind != kind || !object->use.is_used)
            continue;
        buffer->place.resource = is_physical ? RESOURCE_PUSH_CONSTANT : RESOURCE_STORAGE_BUFFER;
        if (is_physical) {
            buffer->place.offset = layout->push_constant_size;
            layout->push_constant_size += buffer->place.size = 8;
        }
        if (kind == OBJECT_PRINTF_BUFFER) {
            buffer->size = program->options.printf_buffer_size;
            return;
        }
        buffer->size = (uint32_t)align_up(MAX(object->size, 1), 4);
        uint8_t *data = arena_allocate(program->arena, buffer->size);
        buffer->data = object->data ? memcpy(data, object->data, object->size) : data;
    }
}

static void bind_module_buffer(struct spirv_module_buffer *buffer, struct counter *sets)
{
    if (buffer->place.resource == RESOURCE_STORAGE_BUFFER) {
        buffer->place.set = take_number(sets);
        buffer->place.binding = 0;
    }
}

// clvk reads one string of constants, binds three sets, and numbers a kernel's sets without any that it leaves empty.
static const char *why_clvk_cannot_bind_constants(const struct spirv_interface *interface)
{
    uint32_t with_descriptors = 0;
    for (uint32_t i = 0; i < interface->kernel_count; i++)
        with_descriptors += interface->kernels[i].has_descriptors;
    if (interface->constants.size > MOST_REFLECTED_BYTES)
        return "of more than 131,063 bytes";
    if (with_descriptors && with_descriptors != interface->kernel_count)
        return "when only some kernels have descriptors";
    if (with_descriptors && interface->samplers.count && interface->printf_buffer.place.resource)
        return "in a fourth descriptor set";
    return NULL;
}

static bool keeps_constants_in_module(const struct layout *layout)
{
    if (layout->interface->constants.size <= layout->options->max_module_constants)
        return true;
    const char *reason = layout->options->is_for_clvk ? why_clvk_cannot_bind_constants(layout->interface) : NULL;
    if (reason)
        report_warning_at(layout->program->diagnostics, source_location(layout->program, NULL),
                          "the constants stay in the module, since clvk cannot bind a buffer of them %s", reason);
    return reason;
}

// Arguments without aclspv_set may share the set that others chose.
static bool place_kernels(struct layout *layout, struct counter *sets)
{
    struct program *program = layout->program;
    struct spirv_interface *interface = layout->interface;
    interface->kernel_count = program->kernels.count;
    interface->kernels = arena_array(program->arena, struct spirv_kernel, program->kernels.count);
    uint32_t set = sets->next;
    for (uint32_t i = 0; i < program->kernels.count; i++) {
        if (!lay_out_arguments(layout, &program->kernels.items[i], set, &interface->kernels[i]))
            return false;
        bool is_distinct = layout->options->distinct_kernel_descriptor_sets;
        if (is_distinct || interface->kernels[i].has_descriptors)
            sets->next = set + 1;
        set += is_distinct;
    }
    return true;
}

// Kernels share the id of a local argument's length when its type is the same.
static void place_local_lengths(struct layout *layout, struct counter *ids)
{
    struct shared_id {
        const char *type_name;
        uint32_t id, last_kernel;
    };
    VECTOR(struct shared_id) shared = {0};
    for (uint32_t k = 0; k < layout->interface->kernel_count; k++) {
        struct spirv_kernel *kernel = &layout->interface->kernels[k];
        for (uint32_t i = 0; i < kernel->signature->argument_count; i++) {
            const struct argument *argument = &kernel->signature->arguments[i];
            if (argument->kind != ARGUMENT_LOCAL)
                continue;
            uint32_t n = 0;
            while (n < shared.count && (shared.items[n].last_kernel == k ||
                                        strcmp(shared.items[n].type_name, argument->base_type_name) != 0))
                n++;
            if (n == shared.count)
                vector_push(layout->program->arena, &shared,
                            (struct shared_id){argument->base_type_name, take_number(ids), k});
            shared.items[n].last_kernel = k;
            kernel->arguments[i].length_spec_id = shared.items[n].id;
        }
    }
}

static bool local_size_may_vary(const struct program *program)
{
    vector_for_each (kernel, &program->kernels)
        if (!kernel->signature.required_local_size[0])
            return true;
    return !program->options.uniform_work_groups;
}

static void take_ids_if(bool are_needed, struct counter *ids, uint32_t *results, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        results[i] = are_needed ? take_number(ids) : NOT_CHOSEN;
}

static void place_spec_constants(struct layout *layout)
{
    struct spirv_interface *interface = layout->interface;
    const struct survey *survey = layout->survey;
    const struct spirv_options *options = layout->options;
    struct counter ids = count_around(survey->spec_ids);
    take_ids_if(local_size_may_vary(layout->program), &ids, interface->local_size_spec_ids, 3);
    ids.next = MAX(ids.next, 3); // clvk sets the first three even when they are not reflected
    place_local_lengths(layout, &ids);

    bool has_offset =
        options->global_offset && layout->program->options.uniform_work_groups && !options->global_offset_push_constant;
    bool reads_offset = survey->is_called[INTRINSIC_GLOBAL_ID] || survey->is_called[INTRINSIC_GLOBAL_OFFSET];
    take_ids_if(has_offset && reads_offset, &ids, interface->global_offset_spec_ids, 3);
    take_ids_if(options->work_dim && survey->is_called[INTRINSIC_WORK_DIM], &ids, &interface->work_dim_spec_id, 1);
    // Ids for an offset that nothing reads still tell the host that it may launch with one.
    if (has_offset && !reads_offset)
        take_ids_if(true, &ids, interface->global_offset_spec_ids, 3);
}

bool lay_out_module(struct layout *layout)
{
    struct spirv_interface *interface = layout->interface;
    interface->constants.place = interface->variables.place = interface->printf_buffer.place = NOWHERE;
    place_launch_fields(layout);
    if (layout->program->target.constants_in_one_object)
        find_module_buffer(layout, OBJECT_CONSTANT_DATA, &interface->constants);
    find_module_buffer(layout, OBJECT_PRINTF_BUFFER, &interface->printf_buffer);
    find_module_buffer(layout, OBJECT_GLOBAL_DATA, &interface->variables);

    struct counter sets = count_free_sets(layout->program);
    place_samplers(layout, &sets);
    if (!place_kernels(layout, &sets))
        return false;
    bind_module_buffer(&interface->printf_buffer, &sets);
    if (interface->constants.place.resource == RESOURCE_STORAGE_BUFFER && keeps_constants_in_module(layout))
        interface->constants = (struct spirv_module_buffer){.place = NOWHERE};
    bind_module_buffer(&interface->constants, &sets);
    bind_module_buffer(&interface->variables, &sets);
    place_spec_constants(layout);
    return true;
}
