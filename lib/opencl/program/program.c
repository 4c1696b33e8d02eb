// Programs: their creation and queries.
#include "opencl/program/program.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static void destroy_program(void *object)
{
    cl_program program = object;
    assert(!program->kernel_count); // each kernel holds its program
    for (cl_uint i = 0; i < program->device_count; i++) {
        free(program->builds[i].options);
        free(program->builds[i].log);
        loaded_binary_free(program->builds[i].binary);
    }
    free(program->source);
    free(program->il);
    free(program->specialised);
    pthread_mutex_destroy(&program->lock);
}

static cl_int check_devices(cl_context context, const cl_device_id *devices, cl_uint count)
{
    if (!handle_is(context, HANDLE_CONTEXT))
        return CL_INVALID_CONTEXT;
    if (!devices != !count)
        return api_fail(context, CL_INVALID_VALUE, "a list of devices and its length disagree");
    for (cl_uint i = 0; i < count; i++)
        if (find_device(context->devices, context->device_count, devices[i]) < 0)
            return api_fail(context, CL_INVALID_DEVICE, "device %u is not in the program's context", i);
    return CL_SUCCESS;
}

cl_program program_create(cl_context context, const cl_device_id *devices, cl_uint count, cl_int *code)
{
    if ((*code = check_devices(context, devices, count)))
        return NULL;
    cl_program program = handle_create(HANDLE_PROGRAM, sizeof *program, context, destroy_program);
    if (!program) {
        *code = api_fail_for_memory(context);
        return NULL;
    }
    pthread_mutex_init(&program->lock, NULL);
    for (cl_uint i = 0; i < (devices ? count : context->device_count); i++) {
        cl_device_id device = devices ? devices[i] : context->devices[i];
        if (find_device(program->devices, program->device_count, device) >= 0)
            continue;
        program->builds[program->device_count].status = CL_BUILD_NONE;
        program->devices[program->device_count++] = device;
    }
    return program;
}

// Some applications count a string's terminator, or the whole of the array that holds it.
static size_t piece_length(const char **strings, const size_t *lengths, cl_uint i)
{
    size_t length = lengths && lengths[i] ? lengths[i] : strlen(strings[i]);
    while (length && !strings[i][length - 1])
        length--;
    return length;
}

static cl_int join_source(cl_program program, cl_uint count, const char **strings, const size_t *lengths)
{
    if (!count || !strings)
        return api_fail(program, CL_INVALID_VALUE, "there is no source");
    for (cl_uint i = 0; i < count; i++) {
        if (!strings[i])
            return api_fail(program, CL_INVALID_VALUE, "string %u of the source is null", i);
        program->source_size += piece_length(strings, lengths, i);
    }
    char *end = program->source = malloc(program->source_size + 1);
    if (!end)
        return api_fail_for_memory(program);
    for (cl_uint i = 0; i < count; i++)
        end = mempcpy(end, strings[i], piece_length(strings, lengths, i));
    *end = 0;
    return CL_SUCCESS;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings, const size_t *lengths,
                                     cl_int *code_out)
{
    cl_int code;
    cl_program program = program_create(context, NULL, 0, &code);
    return return_object(program, code ? code : join_source(program, count, strings, lengths), code_out);
}

static cl_int take_binary(cl_program program, cl_device_id device, const unsigned char *file, size_t size)
{
    if (!file || !size)
        return api_fail(program, CL_INVALID_VALUE, "a program binary is null or empty");
    struct build *build = &program->builds[find_device(program->devices, program->device_count, device)];
    loaded_binary_free(build->binary); // if the device is listed twice
    struct device_error problem;
    cl_int code = loaded_binary_create(device, file, size, &build->binary, &problem);
    return code ? api_fail(program, code, "%s", problem.text) : CL_SUCCESS;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **files, cl_int *statuses,
                                     cl_int *code_out)
{
    cl_int code;
    cl_program program = program_create(context, devices, count, &code);
    if (!code && (!count || !sizes || !files))
        code = api_fail(context, CL_INVALID_VALUE, "there are no devices, or no binaries for them");
    if (code)
        return return_object(program, code, code_out);
    for (cl_uint i = 0; i < count; i++) {
        cl_int status = take_binary(program, devices[i], files[i], sizes[i]);
        if (statuses)
            statuses[i] = status;
        code = code ? code : status;
    }
    return return_object(program, code, code_out);
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint count, const cl_device_id *devices,
                                             const char *names, cl_int *code_out)
{
    cl_int code = check_devices(context, devices, count);
    if (!code)
        code = api_fail(context, CL_INVALID_VALUE, "there is no built-in kernel '%s'", names ? names : "");
    return return_object(NULL, code, code_out);
}

cl_int clRetainProgram(cl_program program)
{
    return handle_retain(program, HANDLE_PROGRAM, CL_INVALID_PROGRAM);
}

cl_int clReleaseProgram(cl_program program)
{
    return handle_release(program, HANDLE_PROGRAM, CL_INVALID_PROGRAM);
}

const struct program_binary *program_executable(const struct build *build)
{
    bool is_built = build->status == CL_BUILD_SUCCESS && build->binary;
    return is_built && build->binary->contents.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE ? &build->binary->contents
                                                                                         : NULL;
}

const struct program_binary *program_first_executable(cl_program program)
{
    for (cl_uint i = 0; i < program->device_count; i++)
        if (program_executable(&program->builds[i]))
            return program_executable(&program->builds[i]);
    return NULL;
}

static cl_int reply_kernel_names(struct reply reply, const struct program_binary *executable)
{
    size_t size = 1;
    for (uint32_t i = 0; i < executable->kernel_count; i++)
        size += strlen(executable->kernels[i].signature.name) + 1;
    char *names = calloc(size, 1), *end = names;
    if (!names)
        return CL_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < executable->kernel_count; i++)
        end = stpcpy(stpcpy(end, i ? ";" : ""), executable->kernels[i].signature.name);
    cl_int code = reply_text(reply, names);
    free(names);
    return code;
}

// The answer to CL_PROGRAM_BINARIES is the application's own array of pointers, which say where each binary goes.
static cl_int reply_binaries(struct reply reply, cl_program program)
{
    unsigned char **destinations = reply.value;
    size_t size = program->device_count * sizeof *destinations;
    if (destinations && reply.room < size)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; destinations && i < program->device_count; i++)
        if (destinations[i] && program->builds[i].binary)
            memcpy(destinations[i], program->builds[i].binary->file.data, program->builds[i].binary->file.size);
    return reply_bytes((struct reply){.size = reply.size}, NULL, size);
}

static cl_int reply_about_program(struct reply reply, cl_program program, cl_program_info query)
{
    const struct program_binary *executable = program_first_executable(program);
    size_t sizes[MOST_DEVICES];
    switch (query) {
    case CL_PROGRAM_REFERENCE_COUNT: return reply_value(reply, cl_uint, program->handle.references);
    case CL_PROGRAM_CONTEXT: return reply_value(reply, cl_context, program->handle.context);
    case CL_PROGRAM_NUM_DEVICES: return reply_value(reply, cl_uint, program->device_count);
    case CL_PROGRAM_DEVICES: return reply_bytes(reply, program->devices, program->device_count * sizeof(cl_device_id));
    case CL_PROGRAM_SOURCE: return reply_bytes(reply, program->source ? program->source : "", program->source_size + 1);
    case CL_PROGRAM_IL: return reply_bytes(reply, program->il, program->il_size);
    case CL_PROGRAM_BINARY_SIZES:
        for (cl_uint i = 0; i < program->device_count; i++)
            sizes[i] = program->builds[i].binary ? program->builds[i].binary->file.size : 0;
        return reply_bytes(reply, sizes, program->device_count * sizeof *sizes);
    case CL_PROGRAM_BINARIES: return reply_binaries(reply, program);
    case CL_PROGRAM_NUM_KERNELS:
        return executable ? reply_value(reply, size_t, executable->kernel_count) : CL_INVALID_PROGRAM_EXECUTABLE;
    case CL_PROGRAM_KERNEL_NAMES:
        return executable ? reply_kernel_names(reply, executable) : CL_INVALID_PROGRAM_EXECUTABLE;
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return reply_value(reply, cl_bool, CL_FALSE);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int reply_about_build(struct reply reply, const struct build *build, cl_program_build_info query)
{
    const struct program_binary *binary = build->binary ? &build->binary->contents : &(struct program_binary){0};
    switch (query) {
    case CL_PROGRAM_BUILD_STATUS: return reply_value(reply, cl_build_status, build->status);
    case CL_PROGRAM_BUILD_OPTIONS: return reply_text(reply, build->options ? build->options : "");
    case CL_PROGRAM_BUILD_LOG: return reply_text(reply, build->log ? build->log : "");
    case CL_PROGRAM_BINARY_TYPE: return reply_value(reply, cl_program_binary_type, binary->type);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE: return reply_value(reply, size_t, binary->global_variable_size);
    default: return CL_INVALID_VALUE;
    }
}

// The context's callback may ask about the program, so it is called only once the lock is free.
static cl_int unlock_and_report(cl_program program, cl_uint query, cl_int code)
{
    pthread_mutex_unlock(&program->lock);
    if (code == CL_INVALID_PROGRAM_EXECUTABLE)
        return api_fail(program, code, "the program has not been built");
    return code ? api_fail(program, code, "the query 0x%x is unknown, or there is no room for its answer", query)
                : code;
}

cl_int clGetProgramInfo(cl_program program, cl_program_info query, size_t room, void *value, size_t *size)
{
    if (!handle_is(program, HANDLE_PROGRAM))
        return CL_INVALID_PROGRAM;
    pthread_mutex_lock(&program->lock);
    return unlock_and_report(program, query,
                             reply_about_program((struct reply){NULL, room, value, size}, program, query));
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info query, size_t room,
                             void *value, size_t *size)
{
    if (!handle_is(program, HANDLE_PROGRAM))
        return CL_INVALID_PROGRAM;
    int position = find_device(program->devices, program->device_count, device);
    if (position < 0)
        return api_fail(program, CL_INVALID_DEVICE, "the device is not one of the program's");
    pthread_mutex_lock(&program->lock);
    cl_int code = reply_about_build((struct reply){NULL, room, value, size}, &program->builds[position], query);
    return unlock_and_report(program, query, code);
}
