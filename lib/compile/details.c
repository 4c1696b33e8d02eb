// Copies the details out of the work arena, which is freed before the result is returned.
#include "compile/compilation.h"

static const char *copy_text(struct arena *arena, const char *text)
{
    return text ? arena_printf(arena, "%s", text) : NULL;
}

static const char *const *copy_list(struct arena *arena, const string_list *list)
{
    const char **copy = arena_array(arena, const char *, list->count);
    for (uint32_t i = 0; i < list->count; i++)
        copy[i] = copy_text(arena, list->items[i]);
    return copy;
}

static struct signature copy_signature(struct arena *arena, struct signature signature)
{
    signature.name = copy_text(arena, signature.name);
    signature.attributes = copy_text(arena, signature.attributes);
    signature.location = (struct location){0};
    signature.arguments = arena_copy(arena, signature.arguments, signature.argument_count * sizeof(struct argument));
    for (struct argument *next = signature.arguments; next < signature.arguments + signature.argument_count; next++) {
        next->name = copy_text(arena, next->name);
        next->type_name = copy_text(arena, next->type_name);
        next->base_type_name = copy_text(arena, next->base_type_name);
    }
    return signature;
}

void describe_details(struct compilation *compilation)
{
    struct arena *arena = &compilation->arena;
    const struct program *program = &compilation->program;
    struct compile_details *details = &compilation->details;
    struct signature *kernels = arena_array(arena, struct signature, program->kernels.count);
    for (uint32_t i = 0; i < program->kernels.count; i++)
        kernels[i] = copy_signature(arena, program->kernels.items[i].signature);
    details->kernels = kernels;
    details->kernel_count = program->kernels.count;
    details->kernel_past_limit = copy_text(arena, program->function_past_limit);
    vector_for_each (object, &program->objects)
        if (object->kind == OBJECT_GLOBAL_DATA)
            details->global_variable_size += object->size;

    string_list read = files_read(compilation);
    details->read_paths = copy_list(arena, &read);
    details->read_count = read.count;
    details->missed_paths = copy_list(arena, &compilation->sources.missed);
    details->missed_count = compilation->sources.missed.count;
}
