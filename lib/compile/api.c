// The public interface: a request in, a result out.
#include "compile/compilation.h"
#include "support/files.h"
#include "support/threads.h"

#include <llvm-c/Core.h>
#include <stdlib.h>
#include <string.h>

static const struct aclc_result out_of_memory = {.log = "error: out of memory\n"};

const char *aclc_version(void)
{
    return ACLC_VERSION;
}

static bool read_options(struct compilation *compilation)
{
    const struct aclc_request *request = compilation->request;
    struct arena *arena = &compilation->arena;
    if (request->target != ACLC_VULKAN && request->target != ACLC_BIFROST)
        return report_error(&compilation->diagnostics, "the target is neither ACLC_VULKAN nor ACLC_BIFROST");
    string_list words = {0};
    if (request->options && !split_words(request->options, &words, &compilation->diagnostics))
        return false;
    for (size_t i = 0; i < request->argument_count; i++)
        vector_push(arena, &words, arena_string(arena, request->arguments[i], strlen(request->arguments[i])));
    if (!parse_options(request->target, &words, &compilation->options, &compilation->diagnostics))
        return false;
    compilation->options.frontend.colour = request->flags & ACLC_COLOUR;
    compilation->options.frontend.leaks = request->flags & ACLC_COMMAND_LINE;
    return true;
}

static bool copy_files(struct compilation *compilation, const struct aclc_file *files, size_t count, file_list *copies)
{
    struct arena *arena = &compilation->work_arena;
    for (size_t i = 0; i < count; i++) {
        const char *name = files[i].name && *files[i].name ? files[i].name : arena_printf(arena, "<source %zu>", i + 1);
        if (files[i].size > MOST_SOURCE_BYTES)
            return report_error(&compilation->diagnostics, "'%s' passes the limit of %d MiB", name,
                                MOST_SOURCE_BYTES >> 20);
        vector_push(arena, copies, {name, arena_string(arena, files[i].data, files[i].size), files[i].size});
    }
    return true;
}

static bool read_input(struct compilation *compilation, const char *path)
{
    bool is_standard_input = strcmp(path, "-") == 0;
    if (is_standard_input && !(compilation->request->flags & ACLC_COMMAND_LINE))
        return report_error(&compilation->diagnostics, "there is no source to compile");
    struct bytes contents = {.arena = &compilation->work_arena};
    if (!read_file(path, MOST_SOURCE_BYTES, &contents, &compilation->diagnostics))
        return false;
    vector_push(contents.arena, &compilation->sources.inputs,
                {is_standard_input ? "<stdin>" : path, bytes_text(&contents), contents.size});
    return true;
}

static bool read_sources(struct compilation *compilation)
{
    const struct aclc_request *request = compilation->request;
    struct sources *sources = &compilation->sources;
    if (!copy_files(compilation, request->sources, request->source_count, &sources->inputs) ||
        !copy_files(compilation, request->headers, request->header_count, &sources->headers))
        return false;
    vector_for_each (path, &compilation->options.inputs)
        if (!read_input(compilation, *path))
            return false;
    return sources->inputs.count || read_input(compilation, "-");
}

static bool describe_compiler(struct compilation *compilation)
{
    struct bytes text = {.arena = &compilation->arena};
    if (compilation->options.help)
        write_help(compilation->options.target, &text);
    else
        bytes_printf(&text, "%s %s\n", compiler_name(compilation->options.target), aclc_version());
    struct aclc_file file = {"-", text.data, text.size};
    compilation->result.outputs = arena_copy(text.arena, &file, sizeof file);
    compilation->result.output_count = 1;
    return true;
}

// Under -verify, errors that the source expects give success with nothing to write.
static bool has_output(const struct compilation *compilation)
{
    return compilation->program.module || compilation->options.format == FORMAT_PREPROCESSED;
}

static bool compile(struct compilation *compilation)
{
    struct options *options = &compilation->options;
    compilation->details.has_bad_options = !read_options(compilation);
    if (compilation->details.has_bad_options)
        return false;
    if (options->help || options->version)
        return describe_compiler(compilation);
    return settle_options(options, &compilation->target, &compilation->diagnostics) && read_sources(compilation) &&
           run_pipeline(compilation) && (!has_output(compilation) || make_outputs(compilation));
}

static void compile_and_tidy(void *argument)
{
    struct compilation *compilation = argument;
    compilation->result.succeeded = compile(compilation);
    compilation->result.needs_device_addresses = compilation->program.needs_device_addresses;
    if (compilation->request->flags & ACLC_COMMAND_LINE)
        return;
    describe_details(compilation);
    if (compilation->context)
        LLVMContextDispose(compilation->context);
    arena_free(&compilation->work_arena);
}

const struct aclc_result *aclc_compile(const struct aclc_request *request)
{
    struct compilation *compilation = calloc(1, sizeof *compilation);
    if (!compilation)
        return &out_of_memory;
    compilation->request = request;
    compilation->diagnostics =
        (struct diagnostics){.text.arena = &compilation->arena, .colour = request->flags & ACLC_COLOUR};
    compilation->job =
        (struct guarded_job){.run = compile_and_tidy, .argument = compilation, .stack_size = COMPILER_STACK_BYTES};
    if (run_guarded(&compilation->job))
        compilation->result.log = bytes_text(&compilation->diagnostics.text);
    else // What LLVM holds may be half changed, and is not freed.
        compilation->result = (struct aclc_result){.log = compilation->job.failure};
    return &compilation->result;
}

const struct compile_details *aclc_private_details(const struct aclc_result *result)
{
    static const struct compile_details none;
    return result == &out_of_memory ? &none : &((const struct compilation *)result)->details;
}

void aclc_free_result(const struct aclc_result *result)
{
    if (!result || result == &out_of_memory)
        return;
    struct compilation *compilation = (struct compilation *)result;
    arena_free(&compilation->work_arena);
    arena_free(&compilation->arena);
    free(compilation);
}
