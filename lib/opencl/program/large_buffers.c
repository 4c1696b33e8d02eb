// Some Vulkan devices bind no buffer of more than 128 MiB, but reach any by its address. Code that uses addresses is
// slower, so it is made only when a launch first has such a buffer, from the object that the binary keeps for this.
#include "opencl/program/compiler.h"
#include "opencl/program/program.h"
#include "support/abandon.h"

#include <stdio.h>

struct relinking {
    struct compile_job job;
    struct bytes file;
    struct diagnostics log;
};

static void relink(void *subject)
{
    struct relinking *relinking = subject;
    compile_program(&relinking->job, &relinking->file, &relinking->log);
}

static bool add_addressed_binary(cl_context context, cl_device_id device, struct loaded_binary *binary,
                                 struct device_error *problem)
{
    const struct program_binary *contents = &binary->contents;
    struct arena arena = {0};
    struct relinking relinking = {{.context = context,
                                   .device = device,
                                   .makes = CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
                                   .options.flags = contents->flags,
                                   .links = true,
                                   .needs_addresses = true,
                                   .inputs = &(struct aclc_file){"<object>", contents->object, contents->object_size},
                                   .input_count = 1},
                                  .file.arena = &arena,
                                  .log.text.arena = &arena};
    if (run_unless_abandoned(relink, &relinking, problem->text)) {
        snprintf(problem->text, sizeof problem->text, "%s", bytes_text(&relinking.log.text));
        if (relinking.file.size)
            loaded_binary_create(device, relinking.file.data, relinking.file.size, &binary->addressed, problem);
    }
    arena_free(&arena);
    return binary->addressed;
}

cl_int kernel_suit_buffers(cl_kernel kernel, cl_device_id device, const struct launch *launch, struct kernel_code *code)
{
    bool has_large_buffer = false;
    for (uint32_t i = 0; i < launch->argument_count; i++)
        has_large_buffer |= launch->arguments[i].memory && launch->arguments[i].size > device->info->max_bound_size;
    if (!has_large_buffer || !code->binary->contents.object_size)
        return CL_SUCCESS;
    struct device_error problem;
    pthread_mutex_lock(&kernel->program->lock);
    bool is_made =
        code->binary->addressed || add_addressed_binary(kernel->handle.context, device, code->binary, &problem);
    pthread_mutex_unlock(&kernel->program->lock);
    if (!is_made)
        return api_fail(kernel, CL_OUT_OF_RESOURCES, "%s", problem.text);
    *code = kernel_code_in(code->binary->addressed, kernel->signature->name);
    return code->loaded
               ? CL_SUCCESS
               : api_fail(kernel, CL_OUT_OF_RESOURCES, "kernel '%s' is past a limit once it uses device addresses",
                          kernel->signature->name);
}
