// --reflect: the result's interface as JSON. docs/compilers.md lists the members; one that does not apply is left out.
#include "bifrost/isa/gpu.h"
#include "compile/compilation.h"
#include "support/abandon.h"

#include <json-c/json.h>

static const char *const resource_names[] = {
    [RESOURCE_STORAGE_BUFFER] = "storage_buffer",
    [RESOURCE_UNIFORM_BUFFER] = "uniform_buffer",
    [RESOURCE_PUSH_CONSTANT] = "push_constant",
    [RESOURCE_SAMPLED_IMAGE] = "sampled_image",
    [RESOURCE_STORAGE_IMAGE] = "storage_image",
    [RESOURCE_UNIFORM_TEXEL_BUFFER] = "uniform_texel_buffer",
    [RESOURCE_STORAGE_TEXEL_BUFFER] = "storage_texel_buffer",
    [RESOURCE_SAMPLER] = "sampler",
    [RESOURCE_WORKGROUP] = "workgroup",
};

const char *const launch_field_names[LAUNCH_FIELD_COUNT] = {
    [LAUNCH_GLOBAL_OFFSET] = "global_offset", [LAUNCH_ENQUEUED_LOCAL_SIZE] = "enqueued_local_size",
    [LAUNCH_GLOBAL_SIZE] = "global_size",     [LAUNCH_REGION_OFFSET] = "region_offset",
    [LAUNCH_NUM_GROUPS] = "num_groups",       [LAUNCH_REGION_GROUP_OFFSET] = "region_group_offset",
};

// Gives `value` to an object, or with a null key to an array.
static json_object *add(json_object *parent, const char *key, json_object *value)
{
    if (!value || (key ? json_object_object_add(parent, key, value) : json_object_array_add(parent, value)))
        abandon("out of memory");
    return value;
}

static void add_text(json_object *parent, const char *key, const char *text)
{
    if (text)
        add(parent, key, json_object_new_string(text));
}

static void add_number(json_object *parent, const char *key, uint32_t number)
{
    if (number != NOT_CHOSEN)
        add(parent, key, json_object_new_int64(number));
}

static void add_triple(json_object *parent, const char *key, const uint32_t numbers[3])
{
    json_object *array = numbers[0] == NOT_CHOSEN ? NULL : add(parent, key, json_object_new_array());
    for (unsigned i = 0; array && i < 3; i++)
        add_number(array, NULL, numbers[i]);
}

static void add_place(json_object *object, const struct spirv_place *place)
{
    add_text(object, "resource", resource_names[place->resource]);
    add_number(object, "set", place->set);
    add_number(object, "binding", place->binding);
    add_number(object, "offset", place->offset);
}

static void add_argument(json_object *arguments, const struct aclc_argument *argument,
                         const struct spirv_argument *layout)
{
    json_object *object = add(arguments, NULL, json_object_new_object());
    add_text(object, "name", argument->name);
    add_text(object, "type", argument->type_name);
    add_text(object, "kind", argument_kind_names[argument->kind]);
    if (argument->size)
        add_number(object, "size", argument->size);
    if (!layout)
        return;
    add_place(object, &layout->place);
    add_number(object, "length_spec_id", layout->length_spec_id);
    add_number(object, "channel_order_offset", layout->channel_order_offset);
    add_number(object, "channel_type_offset", layout->channel_type_offset);
    add_number(object, "sampler_mask_offset", layout->sampler_mask_offset);
}

static void add_kernel(json_object *kernels, const struct aclc_kernel *kernel, const struct spirv_kernel *layout)
{
    json_object *object = add(kernels, NULL, json_object_new_object());
    add_text(object, "name", kernel->name);
    if (kernel->required_local_size[0])
        add_triple(object, "required_local_size", kernel->required_local_size);
    if (kernel->required_subgroup_size)
        add_number(object, "required_subgroup_size", kernel->required_subgroup_size);
    add_number(object, "local_memory_size", kernel->local_memory_size);
    if (layout)
        add_number(object, "push_constant_size", kernel->push_constant_size);
    json_object *arguments = add(object, "arguments", json_object_new_array());
    for (uint32_t i = 0; i < kernel->argument_count; i++)
        add_argument(arguments, &kernel->arguments[i], layout ? &layout->arguments[i] : NULL);
}

static void add_module_buffer(struct arena *arena, json_object *root, const char *key,
                              const struct spirv_module_buffer *buffer)
{
    if (buffer->place.resource == RESOURCE_NONE)
        return;
    json_object *object = add(root, key, json_object_new_object());
    add_place(object, &buffer->place);
    add_number(object, "size", buffer->size);
    struct bytes hex = {.arena = arena};
    for (uint32_t i = 0; buffer->data && i < buffer->size; i++)
        bytes_printf(&hex, "%02x", buffer->data[i]);
    add_text(object, "data", (const char *)hex.data);
}

static void add_vulkan_module(struct arena *arena, json_object *root, const struct spirv_interface *spirv)
{
    add_text(root, "spirv_version", arena_printf(arena, "%u.%u", spirv->version >> 16, spirv->version >> 8 & 0xff));
    json_object *features = add(root, "features", json_object_new_array());
    vector_for_each (feature, &spirv->features)
        add_text(features, NULL, *feature);
    json_object *spec_ids = add(root, "spec_ids", json_object_new_object());
    add_triple(spec_ids, "local_size", spirv->local_size_spec_ids);
    add_triple(spec_ids, "global_offset", spirv->global_offset_spec_ids);
    add_number(spec_ids, "work_dim", spirv->work_dim_spec_id);
    json_object *offsets = add(root, "push_constant_offsets", json_object_new_object());
    for (unsigned i = 0; i < LAUNCH_FIELD_COUNT; i++)
        add_number(offsets, launch_field_names[i], spirv->launch_offsets[i]);
    json_object *samplers = add(root, "literal_samplers", json_object_new_array());
    vector_for_each (sampler, &spirv->samplers) {
        json_object *object = add(samplers, NULL, json_object_new_object());
        add_number(object, "set", sampler->set);
        add_number(object, "binding", sampler->binding);
        add_number(object, "mask", sampler->mask);
    }
    add_module_buffer(arena, root, "constants", &spirv->constants);
    add_module_buffer(arena, root, "variables", &spirv->variables);
    add_module_buffer(arena, root, "printf_buffer", &spirv->printf_buffer);
}

void write_reflection(struct compilation *compilation, struct bytes *out)
{
    const struct aclc_result *result = &compilation->result;
    bool is_vulkan = compilation->options.target == ACLC_VULKAN;
    json_object *root = json_object_new_object();
    if (!root)
        abandon("out of memory");
    add_text(root, "target", is_vulkan ? "vulkan" : "bifrost");
    if (is_vulkan)
        add_vulkan_module(&compilation->work_arena, root, &compilation->spirv_interface);
    else
        add_text(root, "gpu", compilation->options.bifrost.gpu->name);
    json_object *kernels = add(root, "kernels", json_object_new_array());
    for (size_t i = 0; i < result->kernel_count; i++)
        add_kernel(kernels, &result->kernels[i], is_vulkan ? &compilation->spirv_interface.kernels[i] : NULL);
    const char *text = json_object_to_json_string_ext(root, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED);
    if (!text)
        abandon("out of memory");
    bytes_printf(out, "%s\n", text);
    json_object_put(root);
}
