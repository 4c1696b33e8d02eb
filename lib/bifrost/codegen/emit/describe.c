// Restates the lowering's tables in the container's terms.
#include "bifrost/codegen/emit/describe.h"

// The container's enums are stored in files, and so are kept apart from the lowering's, but they run in step.
_Static_assert(ARGUMENT_SAMPLER + 1 == BI_ARGUMENT_KIND_COUNT && IMAGE_3D + 1 == BI_IMAGE_SHAPE_COUNT &&
                   IMAGE_READ_WRITE + 1 == BI_IMAGE_ACCESS_COUNT,
               "argument descriptions differ");

void describe_module(const struct program *program, struct bi_binary *binary)
{
    vector_for_each (object, &program->objects) {
        if (object->kind == OBJECT_CONSTANT_DATA)
            binary->constant_data = (struct bi_data){object->data, object->size};
        else if (object->kind == OBJECT_GLOBAL_DATA)
            binary->global_data = (struct bi_data){object->data, object->size};
        else if (object->kind == OBJECT_PRINTF_BUFFER)
            binary->printf_buffer_size = program->options.printf_buffer_size;
    }
    vector_for_each (format, &program->printf_formats) {
        struct bi_printf_format described = {format->text,
                                             {format->argument_sizes, format->argument_count, format->argument_count}};
        vector_push(program->arena, &binary->printf_formats, described);
    }
}

struct bi_kernel describe_kernel_interface(const struct program *program, const struct kernel *kernel)
{
    const struct signature *signature = &kernel->signature;
    struct bi_kernel described = {.name = signature->name,
                                  .flags = program->options.uniform_work_groups ? BI_KERNEL_UNIFORM_GROUPS : 0,
                                  .local_size = kernel->local_size};
    for (unsigned dimension = 0; dimension < 3; dimension++)
        described.required_local_size[dimension] = signature->required_local_size[dimension];
    BIR_FOR_EACH_ITEM (argument, signature->arguments, signature->argument_count) {
        vector_push(program->arena, &described.arguments,
                    (struct bi_argument){.name = argument->name,
                                         .type_name = argument->base_type_name,
                                         .kind = argument->kind,
                                         .size = argument->size,
                                         .alignment = argument->alignment,
                                         .used_size = argument->used_size,
                                         .image_shape = argument->image_shape,
                                         .image_access = argument->image_access});
    }
    return described;
}
