// Restates the lowering's tables in the container's terms.
#include "bifrost/codegen/emit/describe.h"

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
    vector_for_each (format, &program->printf_formats)
        vector_push(program->arena, &binary->printf_formats, *format);
}

struct bi_kernel describe_kernel_interface(const struct program *program, const struct kernel *kernel)
{
    const struct signature *signature = &kernel->signature;
    struct bi_kernel described = {.name = signature->name,
                                  .flags = program->options.uniform_work_groups ? BI_KERNEL_UNIFORM_GROUPS : 0,
                                  .local_size = kernel->local_size};
    for (unsigned dimension = 0; dimension < 3; dimension++)
        described.required_local_size[dimension] = signature->required_local_size[dimension];
    BIR_FOR_EACH_ITEM (argument, signature->arguments, signature->argument_count)
        vector_push(program->arena, &described.arguments, *argument);
    return described;
}
