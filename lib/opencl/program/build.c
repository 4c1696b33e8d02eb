// clBuildProgram, clCompileProgram and clLinkProgram. Each works on the calling thread, and calls its callback before
// it returns.
#include "opencl/program/compiler.h"
#include "opencl/program/program.h"
#include "support/abandon.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void(CL_CALLBACK *build_callback)(cl_program program, void *user);

enum step { STEP_BUILD, STEP_COMPILE, STEP_LINK };

static const struct {
    cl_int failure, bad_options, no_compiler;
} step_errors[] = {
    [STEP_BUILD] = {CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS, CL_COMPILER_NOT_AVAILABLE},
    [STEP_COMPILE] = {CL_COMPILE_PROGRAM_FAILURE, CL_INVALID_COMPILER_OPTIONS, CL_COMPILER_NOT_AVAILABLE},
    [STEP_LINK] = {CL_LINK_PROGRAM_FAILURE, CL_INVALID_LINKER_OPTIONS, CL_LINKER_NOT_AVAILABLE},
};

struct request {
    enum step step;
    cl_program program;
    const char *options;
    const cl_program *others; // the headers of a compile, or the inputs of a link
    const char **header_names;
    cl_uint other_count;
};

// One device's part of a request.
struct task {
    const struct request *request;
    unsigned position;
    struct arena arena;
    struct diagnostics log;
    struct compile_job job;
    pthread_mutex_t *held_lock;
    struct bytes file; // stays empty if the program's binary will do as it is
    enum compile_status status;
};

static bool is_linkable(const struct loaded_binary *binary)
{
    return binary && binary->contents.type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

static const struct loaded_binary *binary_for(cl_program program, cl_device_id device)
{
    int position = find_device(program->devices, program->device_count, device);
    return position < 0 ? NULL : program->builds[position].binary;
}

// What any object needs, the result has. What relaxes, it has only if all allow it.
static void take_objects(struct task *task, const cl_program *programs, cl_uint count)
{
    const unsigned needed = BUILD_NON_UNIFORM | BUILD_EXACT_DIVISION | BUILD_ARGUMENT_INFO;
    unsigned allowed = ~needed;
    struct compile_job *job = &task->job;
    struct aclc_file *objects = arena_array(&task->arena, struct aclc_file, count);
    for (cl_uint i = 0; i < count; i++) {
        objects[i].name = arena_printf(&task->arena, "<object %u>", i + 1);
        pthread_mutex_lock(task->held_lock = &programs[i]->lock);
        const struct loaded_binary *binary = binary_for(programs[i], job->device);
        if (is_linkable(binary)) { // unless another thread has rebuilt it meanwhile
            objects[i].size = binary->contents.code_size;
            objects[i].data = arena_copy(&task->arena, binary->contents.code, objects[i].size);
            job->options.flags |= binary->contents.flags & needed;
            allowed &= binary->contents.flags;
        }
        pthread_mutex_unlock(task->held_lock);
        task->held_lock = NULL;
    }
    job->options.flags |= allowed;
    job->links = true;
    job->inputs = objects;
    job->input_count = count;
}

static void take_source(struct task *task)
{
    const struct request *request = task->request;
    struct aclc_file *files = arena_array(&task->arena, struct aclc_file, request->other_count + 1);
    files[0] = (struct aclc_file){"<source>", request->program->source, request->program->source_size};
    for (cl_uint i = 0; i < request->other_count; i++)
        files[i + 1] =
            (struct aclc_file){request->header_names[i], request->others[i]->source, request->others[i]->source_size};
    task->job.inputs = files;
    task->job.input_count = 1;
    task->job.headers = files + 1;
    task->job.header_count = request->other_count;
}

static void take_il(struct task *task)
{
    cl_program program = task->request->program;
    struct aclc_file *module = arena_new(&task->arena, struct aclc_file);
    void *words = arena_allocate(&task->arena, program->specialised_size);
    pthread_mutex_lock(&program->lock);
    *module = (struct aclc_file){"<SPIR-V>", memcpy(words, program->specialised, program->specialised_size),
                                 program->specialised_size};
    pthread_mutex_unlock(&program->lock);
    task->job.links = task->job.has_il = true;
    task->job.inputs = module;
    task->job.input_count = 1;
}

static bool can_be_compiled(cl_program program)
{
    return program->source || program->il;
}

static void run_task(void *subject)
{
    struct task *task = subject;
    const struct request *request = task->request;
    cl_program program = request->program;
    struct compile_job *job = &task->job;
    *job = (struct compile_job){.context = program->handle.context, .device = program->devices[task->position]};
    // SPIR-V has the rules of the newest language, such as non-uniform groups.
    const char *options = arena_printf(&task->arena, "%s%s", program->il ? "-cl-std=CL3.0 " : "", request->options);
    if (!build_options_parse(options, request->step == STEP_LINK, &job->options, &task->log)) {
        task->status = COMPILE_BAD_OPTIONS;
        return;
    }
    job->makes = request->step == STEP_COMPILE  ? CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT
                 : job->options.creates_library ? CL_PROGRAM_BINARY_TYPE_LIBRARY
                                                : CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    if (request->step == STEP_LINK)
        take_objects(task, request->others, request->other_count);
    else if (program->source)
        take_source(task);
    else if (program->il)
        take_il(task);
    else if (is_linkable(program->builds[task->position].binary))
        take_objects(task, &program, 1);
    else
        return;
    task->status = compile_program(job, &task->file, &task->log);
}

static cl_int status_code(enum step step, enum compile_status status)
{
    switch (status) {
    case COMPILE_SUCCEEDED: return CL_SUCCESS;
    case COMPILE_BAD_OPTIONS: return step_errors[step].bad_options;
    case COMPILE_NO_COMPILER: return step_errors[step].no_compiler;
    default: return step_errors[step].failure;
    }
}

// The build's status is CL_BUILD_IN_PROGRESS, so no other thread changes it.
static cl_int build_for_device(const struct request *request, unsigned position)
{
    cl_program program = request->program;
    struct task task = {.request = request, .position = position};
    task.log.text.arena = task.file.arena = &task.arena;
    struct device_error problem;
    struct loaded_binary *binary = NULL;
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    if (run_unless_abandoned(run_task, &task, problem.text)) {
        problem.text[0] = 0;
        code = status_code(request->step, task.status);
    } else if (task.held_lock) {
        pthread_mutex_unlock(task.held_lock);
    }
    if (!code && task.file.size)
        code = loaded_binary_create(program->devices[position], task.file.data, task.file.size, &binary, &problem);
    if (code == CL_INVALID_BINARY) // the device lacks something that the source needs
        code = step_errors[request->step].failure;
    char *log;
    if (asprintf(&log, "%s%s", bytes_text(&task.log.text), code ? problem.text : "") < 0)
        log = NULL;
    arena_free(&task.arena);

    pthread_mutex_lock(&program->lock);
    struct build *build = &program->builds[position], old = *build;
    bool keeps_binary = !binary && !can_be_compiled(program);
    *build = (struct build){code ? CL_BUILD_ERROR : CL_BUILD_SUCCESS, strdup(request->options), log,
                            keeps_binary ? old.binary : binary};
    if (code)
        strncpy(problem.text, log ? log : "", sizeof problem.text - 1)[sizeof problem.text - 1] = 0;
    pthread_mutex_unlock(&program->lock);
    free(old.options);
    free(old.log);
    loaded_binary_free(keeps_binary ? NULL : old.binary);
    return code ? api_fail(program, code, "%s", problem.text) : CL_SUCCESS;
}

// `chosen` has a bit for each position among the program's devices.
static cl_int run_request(struct request *request, uint32_t chosen, build_callback notify, void *user)
{
    cl_program program = request->program;
    request->options = request->options ? request->options : "";
    pthread_mutex_lock(&program->lock);
    bool is_busy = program->kernel_count;
    for (cl_uint i = 0; i < program->device_count; i++)
        is_busy |= chosen >> i & 1 && program->builds[i].status == CL_BUILD_IN_PROGRESS;
    for (cl_uint i = 0; i < program->device_count && !is_busy; i++)
        if (chosen >> i & 1)
            program->builds[i].status = CL_BUILD_IN_PROGRESS;
    pthread_mutex_unlock(&program->lock);
    if (is_busy)
        return api_fail(program, CL_INVALID_OPERATION, "the program has kernels, or is being built");
    cl_int code = CL_SUCCESS;
    for (cl_uint i = 0; i < program->device_count; i++) {
        cl_int device_code = chosen >> i & 1 ? build_for_device(request, i) : CL_SUCCESS;
        code = code ? code : device_code;
    }
    if (notify)
        notify(program, user);
    return code;
}

static cl_int choose_devices(cl_program program, cl_uint count, const cl_device_id *devices, build_callback notify,
                             const void *user, uint32_t *chosen)
{
    if (!handle_is(program, HANDLE_PROGRAM))
        return CL_INVALID_PROGRAM;
    if (!devices != !count || (user && !notify))
        return api_fail(program, CL_INVALID_VALUE,
                        "a list of devices and its length disagree, or data has no callback");
    *chosen = devices ? 0 : UINT32_MAX;
    for (cl_uint i = 0; i < count; i++) {
        int position = find_device(program->devices, program->device_count, devices[i]);
        if (position < 0)
            return api_fail(program, CL_INVALID_DEVICE, "device %u is not one of the program's", i);
        *chosen |= 1U << position;
    }
    return CL_SUCCESS;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      build_callback notify, void *user)
{
    uint32_t chosen = 0;
    cl_int code = choose_devices(program, count, devices, notify, user, &chosen);
    if (!code && program->is_linked)
        code = api_fail(program, CL_INVALID_OPERATION, "a program that was made by linking cannot be built");
    if (code)
        return code;
    return run_request(&(struct request){.step = STEP_BUILD, .program = program, .options = options}, chosen, notify,
                       user);
}

cl_int clCompileProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                        cl_uint header_count, const cl_program *headers, const char **header_names,
                        build_callback notify, void *user)
{
    uint32_t chosen = 0;
    cl_int code = choose_devices(program, count, devices, notify, user, &chosen);
    if (code)
        return code;
    if (!headers != !header_count || !header_names != !header_count)
        return api_fail(program, CL_INVALID_VALUE, "the headers, their names and their number disagree");
    for (cl_uint i = 0; i < header_count; i++)
        if (!handle_is(headers[i], HANDLE_PROGRAM) || !headers[i]->source || !header_names[i])
            return api_fail(program, header_names[i] ? CL_INVALID_PROGRAM : CL_INVALID_VALUE,
                            "header %u has no source, or no name", i);
    if (!can_be_compiled(program))
        return api_fail(program, CL_INVALID_OPERATION, "the program has no source to compile");
    return run_request(&(struct request){STEP_COMPILE, program, options, headers, header_names, header_count}, chosen,
                       notify, user);
}

// A device is linked for if all the inputs have objects for it, and passed over if none has.
static cl_int choose_linked_devices(cl_program program, cl_uint count, const cl_program *inputs, uint32_t *chosen)
{
    if (!count || !inputs)
        return api_fail(program, CL_INVALID_VALUE, "there is nothing to link");
    for (cl_uint i = 0; i < count; i++)
        if (!handle_is(inputs[i], HANDLE_PROGRAM))
            return api_fail(program, CL_INVALID_PROGRAM, "input %u of a link is no program", i);
    *chosen = 0;
    bool is_mixed = false;
    for (cl_uint position = 0; position < program->device_count; position++) {
        cl_uint objects = 0;
        for (cl_uint i = 0; i < count; i++) {
            pthread_mutex_lock(&inputs[i]->lock);
            objects += is_linkable(binary_for(inputs[i], program->devices[position]));
            pthread_mutex_unlock(&inputs[i]->lock);
        }
        is_mixed |= objects && objects < count;
        *chosen |= (uint32_t)(objects > 0) << position;
    }
    if (is_mixed || !*chosen)
        return api_fail(program, CL_INVALID_OPERATION, "an input of a link is neither a compiled object nor a library");
    return CL_SUCCESS;
}

cl_program clLinkProgram(cl_context context, cl_uint count, const cl_device_id *devices, const char *options,
                         cl_uint input_count, const cl_program *inputs, build_callback notify, void *user,
                         cl_int *code_out)
{
    cl_int code;
    uint32_t chosen = 0;
    cl_program program = program_create(context, devices, count, &code);
    if (code || (code = choose_devices(program, 0, NULL, notify, user, &chosen)) ||
        (code = choose_linked_devices(program, input_count, inputs, &chosen)))
        return return_object(program, code, code_out);
    program->is_linked = true;
    code = run_request(&(struct request){STEP_LINK, program, options, inputs, NULL, input_count}, chosen, notify, user);
    if (code != CL_LINK_PROGRAM_FAILURE)
        return return_object(program, code, code_out);
    if (code_out)
        *code_out = code;
    return program; // for its log
}
