// One compile may take several attempts. A kernel that is past a limit is left out of the next, and on Vulkan a program
// that needs device addresses is given them.
#include "opencl/program/compiler.h"

#include "compile/details.h"
#include "interface/features.h"
#include "opencl/program/cache.h"
#include "opencl/program/il.h"
#include "support/abandon.h"

#include <string.h>
#include <time.h>

struct compilation {
    const struct compile_job *job;
    struct arena *arena;
    struct diagnostics *log;
    unsigned needs;
    struct program_binary binary;
    struct aclc_request request;
};

const char *compile_target(cl_device_id device)
{
    return device->info->gpu ? device->info->gpu : device->info->name;
}

struct digest compile_maker(struct arena *arena, cl_device_id device)
{
    struct bytes text = {.arena = arena};
    record_put_digest(&text, libaclc_identity());
    record_put_text(&text, device->info->identity);
    return digest_of(text.data, text.size);
}

static void add_word(struct compilation *compilation, struct build_options *options, const char *word)
{
    vector_push(compilation->arena, &options->words, word);
}

// The source sees the macros of just those extensions that the device reports.
static void add_platform_words(struct compilation *compilation, struct build_options *options)
{
    const struct compile_job *job = compilation->job;
    struct arena *arena = compilation->arena;
    add_word(compilation, options, "-U=__OPENCL_VERSION__");
    add_word(compilation, options, "-D=__OPENCL_VERSION__=300");
    for (const char *const *name = platform_extensions(); *name; name++)
        add_word(compilation, options, arena_printf(arena, "-D=%s=1", *name));
    for (size_t i = 0; i < LANGUAGE_FEATURE_COUNT; i++)
        if (language_features[i].needs & ~device_abilities(job->device))
            add_word(compilation, options, arena_printf(arena, "-disable-extensions=%s", language_features[i].name));
    if (job->header_count)
        add_word(compilation, options, "-I=."); // where they are, and before any other folder
    if (job->context->printf_buffer_size)
        add_word(compilation, options, arena_printf(arena, "-printf-buffer-size=%u", job->context->printf_buffer_size));
    if (job->links)
        add_word(compilation, options, "-x=ir");
    if (job->makes != CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
        add_word(compilation, options, "-output-format=bc");
    else if (job->device->info->max_allocation > job->device->info->max_bound_size &&
             !(compilation->needs & NEED_DEVICE_ADDRESSES))
        add_word(compilation, options, "-private-keep-object");
    if (!job->device->info->gpu)
        return;
    add_word(compilation, options,
             job->options.flags & BUILD_NON_UNIFORM ? "-cl-arm-non-uniform-work-group-size"
                                                    : "-cl-uniform-work-group-size");
    // Vulkan drops such writes, as other platforms do, and FFmpeg relies on it.
    add_word(compilation, options, "-guard-image-writes");
}

static bool has_failure(const struct binary_kernel *kernel)
{
    return kernel->failure && *kernel->failure;
}

static bool make_request(struct compilation *compilation)
{
    const struct compile_job *job = compilation->job;
    struct build_options options = {.flags = job->options.flags};
    add_platform_words(compilation, &options);
    build_options_spell_flags(compilation->arena, &options);
    vector_for_each (word, &job->options.words)
        add_word(compilation, &options, *word);
    const struct program_binary *binary = &compilation->binary;
    for (uint32_t i = 0; i < binary->kernel_count; i++)
        if (!has_failure(&binary->kernels[i]))
            add_word(compilation, &options,
                     arena_printf(compilation->arena, "-kernel=%s", binary->kernels[i].signature.name));
    struct device_error error;
    compilation->request = (struct aclc_request){
        .target = job->device->info->gpu ? ACLC_BIFROST : ACLC_VULKAN,
        .options = device_compiler_options(job->device->device, compilation->needs, &error),
        .arguments = options.words.items,
        .argument_count = options.words.count,
        .sources = job->inputs,
        .source_count = job->input_count,
        .headers = job->headers,
        .header_count = job->header_count,
    };
    if (!compilation->request.options)
        bytes_printf(&compilation->log->text, "%s", error.text);
    return compilation->request.options;
}

static void put_files(struct bytes *text, const struct aclc_file *files, size_t count)
{
    record_put_number(text, (uint32_t)count);
    for (size_t i = 0; i < count; i++) {
        record_put_text(text, files[i].name);
        record_put_digest(text, digest_of(files[i].data, files[i].size));
    }
}

static struct digest make_key(const struct compilation *compilation)
{
    const struct aclc_request *request = &compilation->request;
    struct bytes text = {.arena = compilation->arena};
    record_put_digest(&text, compilation->binary.maker);
    record_put_text(&text, compilation->binary.target);
    record_put_number(&text, compilation->binary.type);
    record_put_number(&text, compilation->binary.flags);
    record_put_text(&text, request->options);
    record_put_text(&text, compilation->job->has_il ? il_translator() : NULL);
    put_files(&text, request->sources, request->source_count);
    put_files(&text, request->headers, request->header_count);
    for (size_t i = 0; i < request->argument_count; i++)
        record_put_text(&text, request->arguments[i]);
    return digest_of(text.data, text.size);
}

static bool load_from_cache(struct compilation *compilation, struct digest key, struct bytes *file)
{
    struct record_reader entry = cache_load(compilation->arena, key);
    if (!headers_are_unchanged(compilation->arena, &entry))
        return false;
    const char *log = record_get_text(&entry);
    size_t size;
    const void *data = record_get_block(&entry, &size);
    if (entry.is_damaged)
        return false;
    bytes_printf(&compilation->log->text, "%s", log);
    bytes_append(file, data, size);
    return true;
}

// Returns whether the failure was one kernel's own, and new.
static bool leave_out_kernel(struct compilation *compilation, const struct aclc_result *result, const char *name)
{
    struct program_binary *binary = &compilation->binary;
    for (uint32_t i = 0; name && i < binary->kernel_count; i++) {
        struct binary_kernel *kernel = &binary->kernels[i];
        if (!has_failure(kernel) && strcmp(kernel->signature.name, name) == 0) {
            kernel->failure = result->log;
            bytes_printf(&compilation->log->text,
                         "%swarning: kernel '%s' cannot be launched on this device; the rest of the program can\n",
                         result->log, name);
            return true;
        }
    }
    return false;
}

static bool has_working_kernel(const struct program_binary *binary)
{
    for (uint32_t i = 0; i < binary->kernel_count; i++)
        if (!has_failure(&binary->kernels[i]))
            return true;
    return false;
}

struct attempts {
    struct compilation *compilation;
    const struct libaclc *compiler;
    struct digest key;
    struct bytes *file;
    VECTOR(const struct aclc_result *) results; // the binary points into them
    enum compile_status status;
};

static const struct aclc_result *attempt(struct attempts *attempts)
{
    vector_push(attempts->compilation->arena, &attempts->results, NULL);
    return vector_last(&attempts->results) = attempts->compiler->aclc_compile(&attempts->compilation->request);
}

static void take_kernels(struct compilation *compilation, const struct compile_details *details)
{
    struct program_binary *binary = &compilation->binary;
    if (binary->kernel_count)
        return;
    binary->kernel_count = details->kernel_count;
    binary->kernels = arena_array(compilation->arena, struct binary_kernel, details->kernel_count);
    for (uint32_t i = 0; i < details->kernel_count; i++)
        binary->kernels[i].signature = details->kernels[i];
}

static void run_attempts(void *subject)
{
    struct attempts *attempts = subject;
    struct compilation *compilation = attempts->compilation;
    struct program_binary *binary = &compilation->binary;
    struct timespec start;
    clock_gettime(CLOCK_REALTIME_COARSE, &start); // the clock that files are stamped by
    const struct compile_details *details;
    do {
        if (attempts->results.count && !make_request(compilation))
            return;
        const struct aclc_result *result = attempt(attempts);
        details = attempts->compiler->aclc_private_details(result);
        take_kernels(compilation, details);
        if (result->needs_device_addresses && compilation->job->device->info->has_device_addresses &&
            !(compilation->needs & NEED_DEVICE_ADDRESSES)) {
            compilation->needs |= NEED_DEVICE_ADDRESSES;
        } else if (result->succeeded) {
            bytes_printf(&compilation->log->text, "%s", result->log);
            binary->code = result->outputs[0].data;
            binary->code_size = result->outputs[0].size;
            binary->global_variable_size = details->global_variable_size;
            binary->object = details->object.data;
            // A second form of the program would have variables of its own.
            binary->object_size = details->global_variable_size ? 0 : details->object.size;
        } else if (!leave_out_kernel(compilation, result, details->kernel_past_limit)) {
            bytes_printf(&compilation->log->text, "%s", result->log);
            attempts->status = details->has_bad_options ? COMPILE_BAD_OPTIONS : COMPILE_FAILED;
            return;
        }
    } while (!binary->code && has_working_kernel(binary));

    binary_write(binary, attempts->file);
    attempts->status = COMPILE_SUCCEEDED;
    struct bytes entry = cache_start_entry(compilation->arena, attempts->key);
    if (!cache_is_on() || !headers_record(compilation->job, details, start, &entry))
        return;
    record_put_text(&entry, bytes_text(&compilation->log->text));
    record_put_block(&entry, attempts->file->data, attempts->file->size);
    cache_store(attempts->key, &entry);
}

enum compile_status compile_program(const struct compile_job *job, struct bytes *file, struct diagnostics *log)
{
    struct compilation compilation = {
        .job = job,
        .arena = log->text.arena,
        .log = log,
        .binary = {.type = job->makes,
                   .target = compile_target(job->device),
                   .address_bits = device_address_bits(job->device),
                   .maker = compile_maker(log->text.arena, job->device),
                   .flags = job->options.flags},
    };
    // Any launch may come with an offset, or with more groups than one Vulkan dispatch takes.
    if (!job->device->info->gpu)
        compilation.needs = NEED_NON_UNIFORM | NEED_OFFSET;
    if (compilation.binary.address_bits == 64)
        compilation.needs |= NEED_64_BIT_POINTERS;
    if (job->needs_addresses)
        compilation.needs |= NEED_DEVICE_ADDRESSES;
    if (!make_request(&compilation))
        return COMPILE_FAILED;
    struct attempts attempts = {&compilation, .key = make_key(&compilation), .file = file, .status = COMPILE_FAILED};
    if (load_from_cache(&compilation, attempts.key, file))
        return COMPILE_SUCCEEDED;
    if (job->has_il && !il_translate(job->inputs, log))
        return COMPILE_FAILED;
    if (!(attempts.compiler = libaclc_open(log)))
        return COMPILE_NO_COMPILER;
    char message[ABANDON_MESSAGE_SIZE];
    bool has_ended = run_unless_abandoned(run_attempts, &attempts, message);
    vector_for_each (result, &attempts.results)
        attempts.compiler->aclc_free_result(*result);
    if (!has_ended)
        abandon_with(message);
    return attempts.status;
}
