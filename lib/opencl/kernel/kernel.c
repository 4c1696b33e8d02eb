// Kernels and their arguments.
#include "opencl/kernel/profile.h"
#include "opencl/memory/memory.h"
#include "opencl/program/program.h"

#include <string.h>

static void count_kernels(cl_program program, int change)
{
    pthread_mutex_lock(&program->lock);
    program->kernel_count += (unsigned)change;
    pthread_mutex_unlock(&program->lock);
}

static void destroy_kernel(void *object)
{
    cl_kernel kernel = object;
    count_kernels(kernel->program, -1);
    handle_drop(kernel->program);
}

static const struct binary_kernel *find_kernel(const struct program_binary *executable, const char *name)
{
    for (uint32_t i = 0; i < executable->kernel_count; i++)
        if (strcmp(executable->kernels[i].signature.name, name) == 0)
            return &executable->kernels[i];
    return NULL;
}

static bool have_same_arguments(const struct signature *a, const struct signature *b)
{
    bool are_same = a->argument_count == b->argument_count;
    for (uint32_t i = 0; i < a->argument_count && are_same; i++)
        are_same = a->arguments[i].kind == b->arguments[i].kind &&
                   strcmp(a->arguments[i].type_name, b->arguments[i].type_name) == 0 &&
                   (a->arguments[i].kind != ARGUMENT_VALUE || a->arguments[i].size == b->arguments[i].size);
    return are_same;
}

struct kernel_code kernel_code_in(struct loaded_binary *binary, const char *name)
{
    struct kernel_code code = {.binary = binary, .described = find_kernel(&binary->contents, name)};
    uint32_t count = 0;
    const struct device_kernel *loaded = binary->on_device ? program_kernels(binary->on_device, &count) : NULL;
    while (code.index < count && strcmp(loaded[code.index].signature.name, name) != 0)
        code.index++;
    code.loaded = code.index < count ? &loaded[code.index] : NULL;
    return code;
}

// Fails unless every device that has an executable agrees about the kernel.
static bool find_codes(cl_program program, const struct signature *signature, struct kernel_code *codes)
{
    cl_context context = program->handle.context;
    for (cl_uint i = 0; i < program->device_count; i++) {
        if (!program_executable(&program->builds[i]))
            continue;
        struct kernel_code *code = &codes[find_device(context->devices, context->device_count, program->devices[i])];
        *code = kernel_code_in(program->builds[i].binary, signature->name);
        if (!code->described || !have_same_arguments(signature, &code->described->signature))
            return false;
    }
    return true;
}

static size_t value_size(const struct argument *argument)
{
    return argument->kind == ARGUMENT_VALUE ? argument->size : 0;
}

// The caller has already counted a kernel, so that the program cannot change.
static cl_kernel make_kernel(cl_program program, const struct signature *signature, cl_int *code)
{
    cl_context context = program->handle.context;
    size_t size = sizeof(struct _cl_kernel) + signature->argument_count * sizeof(struct kernel_argument) +
                  context->device_count * sizeof(struct kernel_code);
    for (uint32_t i = 0; i < signature->argument_count; i++)
        size += value_size(&signature->arguments[i]);
    cl_kernel kernel = handle_create(HANDLE_KERNEL, size, context, destroy_kernel);
    if (!kernel) {
        *code = api_fail_for_memory(program);
        return NULL;
    }
    count_kernels(program, 1);
    kernel->program = handle_hold(program);
    kernel->signature = signature;
    kernel->profile = profile_of_kernel(signature->name);
    kernel->arguments = (struct kernel_argument *)(kernel + 1);
    kernel->codes = (struct kernel_code *)(kernel->arguments + signature->argument_count);
    char *values = (char *)(kernel->codes + context->device_count);
    for (uint32_t i = 0; i < signature->argument_count; values += value_size(&signature->arguments[i++]))
        kernel->arguments[i].value = values;
    *code =
        find_codes(program, signature, kernel->codes)
            ? CL_SUCCESS
            : api_fail(program, CL_INVALID_KERNEL_DEFINITION, "kernel '%s' differs between devices", signature->name);
    return return_object(kernel, *code, NULL);
}

// After success, the program stays as it is until count_kernels(program, -1).
static cl_int pin_executable(cl_program program, const struct program_binary **executable)
{
    if (!handle_is(program, HANDLE_PROGRAM))
        return CL_INVALID_PROGRAM;
    pthread_mutex_lock(&program->lock);
    *executable = program_first_executable(program);
    for (cl_uint i = 0; i < program->device_count; i++)
        if (program->builds[i].status == CL_BUILD_IN_PROGRESS)
            *executable = NULL;
    program->kernel_count += *executable != NULL;
    pthread_mutex_unlock(&program->lock);
    return *executable ? CL_SUCCESS
                       : api_fail(program, CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *code_out)
{
    const struct program_binary *executable = NULL;
    cl_int code = pin_executable(program, &executable);
    if (!executable)
        return return_object(NULL, code, code_out);
    const struct binary_kernel *found = name ? find_kernel(executable, name) : NULL;
    cl_kernel kernel = found ? make_kernel(program, &found->signature, &code) : NULL;
    count_kernels(program, -1);
    if (!found)
        code = name ? api_fail(program, CL_INVALID_KERNEL_NAME, "the program has no kernel '%s'", name)
                    : api_fail(program, CL_INVALID_VALUE, "the kernel's name is null");
    return return_object(kernel, code, code_out);
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count_out)
{
    const struct program_binary *executable = NULL;
    cl_int code = pin_executable(program, &executable);
    if (!executable)
        return code;
    if (kernels && room < executable->kernel_count)
        code = api_fail(program, CL_INVALID_VALUE, "there is no room for the %u kernels", executable->kernel_count);
    cl_uint count = 0;
    for (uint32_t i = 0; i < executable->kernel_count && !code; i++) {
        const struct signature *signature = &executable->kernels[i].signature;
        if (!find_codes(program, signature, (struct kernel_code[MOST_DEVICES]){{0}}))
            continue;
        if (!kernels || (kernels[count] = make_kernel(program, signature, &code)))
            count++;
    }
    while (code && count)
        handle_drop(kernels[--count]);
    count_kernels(program, -1);
    if (count_out && !code)
        *count_out = count;
    return code;
}

cl_kernel clCloneKernel(cl_kernel original, cl_int *code_out)
{
    if (!handle_is(original, HANDLE_KERNEL))
        return return_object(NULL, CL_INVALID_KERNEL, code_out);
    cl_int code;
    const struct signature *signature = original->signature;
    cl_kernel kernel = make_kernel(original->program, signature, &code);
    for (uint32_t i = 0; kernel && i < signature->argument_count; i++) {
        void *room = kernel->arguments[i].value;
        kernel->arguments[i] = original->arguments[i];
        if (signature->arguments[i].kind == ARGUMENT_VALUE)
            kernel->arguments[i].value = memcpy(room, original->arguments[i].value, signature->arguments[i].size);
    }
    return return_object(kernel, code, code_out);
}

cl_int clRetainKernel(cl_kernel kernel)
{
    return handle_retain(kernel, HANDLE_KERNEL, CL_INVALID_KERNEL);
}

cl_int clReleaseKernel(cl_kernel kernel)
{
    return handle_release(kernel, HANDLE_KERNEL, CL_INVALID_KERNEL);
}

// What was wrong with an argument.
struct verdict {
    cl_int code;
    const char *problem;
};

static struct verdict check_memory(cl_kernel kernel, const struct argument *wanted, cl_mem memory)
{
    if (!memory || memory->handle.context != kernel->handle.context)
        return (struct verdict){CL_INVALID_MEM_OBJECT, "is no memory object of this context"};
    if (wanted->kind != ARGUMENT_IMAGE)
        return (struct verdict){mem_is_image(memory) ? CL_INVALID_MEM_OBJECT : CL_SUCCESS, "must be a buffer"};
    if (!mem_is_image(memory) || memory->image.shape != wanted->image_shape)
        return (struct verdict){CL_INVALID_MEM_OBJECT, "is not that type of image"};
    bool is_denied = (wanted->image_access == IMAGE_READ_ONLY && memory->flags & CL_MEM_WRITE_ONLY) ||
                     (wanted->image_access == IMAGE_WRITE_ONLY && memory->flags & CL_MEM_READ_ONLY);
    return (struct verdict){is_denied ? CL_INVALID_ARG_VALUE : CL_SUCCESS, "is an image whose flags deny this access"};
}

static struct verdict set_object(cl_kernel kernel, const struct argument *wanted, struct kernel_argument *argument,
                                 size_t size, const void *value)
{
    if (size != sizeof(cl_mem))
        return (struct verdict){CL_INVALID_ARG_SIZE, "has the wrong size"};
    bool is_buffer = wanted->kind == ARGUMENT_GLOBAL || wanted->kind == ARGUMENT_CONSTANT;
    if (!value && wanted->kind == ARGUMENT_IMAGE)
        return (struct verdict){CL_INVALID_ARG_VALUE, "is null"};
    void *given = NULL;
    if (value)
        memcpy((void *)&given, value, sizeof given);
    struct handle *object = handle_find(given, wanted->kind == ARGUMENT_SAMPLER ? HANDLE_SAMPLER : HANDLE_MEMORY, 0);
    struct verdict verdict = {CL_SUCCESS, NULL};
    if (wanted->kind == ARGUMENT_SAMPLER && !object)
        verdict = (struct verdict){CL_INVALID_SAMPLER, "is no sampler"};
    else if (wanted->kind == ARGUMENT_SAMPLER)
        argument->sampler = ((cl_sampler)object)->bits;
    else if (given || !is_buffer)
        verdict = check_memory(kernel, wanted, (cl_mem)object);
    if (!verdict.code) {
        argument->value = object;
        argument->serial = object ? object->serial : 0;
    }
    handle_drop(object);
    return verdict;
}

static struct verdict set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    const struct argument *wanted = &kernel->signature->arguments[index];
    struct kernel_argument *argument = &kernel->arguments[index];
    if (wanted->kind == ARGUMENT_LOCAL) {
        if (!size)
            return (struct verdict){CL_INVALID_ARG_SIZE, "is local memory, and needs a size"};
        if (value)
            return (struct verdict){CL_INVALID_ARG_VALUE, "is local memory, and takes no value"};
        argument->size = size;
    } else if (wanted->kind == ARGUMENT_VALUE) {
        if (!value)
            return (struct verdict){CL_INVALID_ARG_VALUE, "is null"};
        if (size != wanted->size && size != wanted->used_size)
            return (struct verdict){CL_INVALID_ARG_SIZE, "has the wrong size"};
        memcpy(argument->value, value, size);
    } else {
        return set_object(kernel, wanted, argument, size, value);
    }
    return (struct verdict){CL_SUCCESS, NULL};
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    if (!handle_is(kernel, HANDLE_KERNEL))
        return CL_INVALID_KERNEL;
    const struct signature *signature = kernel->signature;
    if (index >= signature->argument_count)
        return api_fail(kernel, CL_INVALID_ARG_INDEX, "kernel '%s' has no argument %u", signature->name, index);
    struct verdict verdict = set_argument(kernel, index, size, value);
    if (verdict.code)
        return api_fail(kernel, verdict.code, "argument %u of kernel '%s' (%s %s) %s", index, signature->name,
                        signature->arguments[index].type_name, signature->arguments[index].name, verdict.problem);
    kernel->arguments[index].is_set = true;
    return CL_SUCCESS;
}
