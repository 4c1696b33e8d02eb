// Copies the kernels' interfaces into the result, in the public types.
#include "compile/compilation.h"

#include <string.h>

#define SAME(public, private) _Static_assert((unsigned)(public) == (unsigned)(private), #public " mirrors " #private)
SAME(ACLC_NONE, NOT_CHOSEN);
SAME(ACLC_ARGUMENT_SAMPLER, ARGUMENT_SAMPLER);
SAME(ACLC_RESOURCE_WORKGROUP, RESOURCE_WORKGROUP);

static const char *copy_text(struct arena *arena, const char *text)
{
    return arena_string(arena, text, strlen(text));
}

static struct aclc_argument describe_argument(struct arena *arena, const struct argument *argument,
                                              const struct spirv_argument *layout)
{
    return (struct aclc_argument){
        .name = copy_text(arena, argument->name),
        .type_name = copy_text(arena, argument->type_name),
        .kind = (enum aclc_argument_kind)argument->kind,
        .size = argument->size,
        .resource = layout ? (enum aclc_resource)layout->place.resource : ACLC_RESOURCE_NONE,
        .set = layout ? layout->place.set : ACLC_NONE,
        .binding = layout ? layout->place.binding : ACLC_NONE,
        .offset = layout ? layout->place.offset : ACLC_NONE,
        .length_spec_id = layout ? layout->length_spec_id : ACLC_NONE,
    };
}

// `layout` is null on Bifrost.
static struct aclc_kernel describe_kernel(struct arena *arena, const struct kernel *kernel,
                                          const struct spirv_kernel *layout)
{
    const struct signature *signature = &kernel->signature;
    struct aclc_argument *arguments = arena_array(arena, struct aclc_argument, signature->argument_count);
    for (uint32_t i = 0; i < signature->argument_count; i++)
        arguments[i] = describe_argument(arena, &signature->arguments[i], layout ? &layout->arguments[i] : NULL);
    struct aclc_kernel described = {
        .name = copy_text(arena, signature->name),
        .arguments = arguments,
        .argument_count = signature->argument_count,
        .required_subgroup_size = signature->required_subgroup_size,
        .local_memory_size = layout ? layout->local_size : kernel->local_size,
        .push_constant_size = layout ? layout->push_constant_size : 0,
    };
    memcpy(described.required_local_size, signature->required_local_size, sizeof described.required_local_size);
    return described;
}

void describe_interface(struct compilation *compilation)
{
    struct arena *arena = &compilation->arena;
    const struct spirv_interface *spirv = &compilation->spirv_interface;
    const struct program *program = &compilation->program;
    struct aclc_kernel *kernels = arena_array(arena, struct aclc_kernel, program->kernels.count);
    for (uint32_t i = 0; i < program->kernels.count; i++)
        kernels[i] = describe_kernel(arena, &program->kernels.items[i], spirv->kernels ? &spirv->kernels[i] : NULL);
    const char **features = arena_array(arena, const char *, spirv->features.count);
    for (uint32_t i = 0; i < spirv->features.count; i++)
        features[i] = copy_text(arena, spirv->features.items[i]);

    compilation->result.kernels = kernels;
    compilation->result.kernel_count = program->kernels.count;
    compilation->result.features = features;
    compilation->result.feature_count = spirv->features.count;
}
