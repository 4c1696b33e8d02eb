// The stages of a compile, in order.
#include "builtins/builtins.h"
#include "compile/compilation.h"
#include "lower/lower.h"

#include <llvm-c/Core.h>

static bool parse(struct compilation *compilation)
{
    if (compilation->context)
        LLVMContextDispose(compilation->context);
    compilation->context = LLVMContextCreate();
    compilation->program = (struct program){
        .arena = &compilation->work_arena,
        .diagnostics = &compilation->diagnostics,
        .options = compilation->options.lower,
        .target = compilation->target,
    };
    return parse_source(&compilation->program, compilation->context, &compilation->options.frontend,
                        &compilation->sources);
}

static bool emit(struct compilation *compilation)
{
    const struct options *options = &compilation->options;
    compilation->binary = compilation->statistics = (struct bytes){.arena = &compilation->arena};
    if (options->format == FORMAT_LOWERED_IR)
        return true;
    if (options->target == ACLC_VULKAN)
        return emit_spirv(&compilation->program, &options->spirv, &compilation->binary, &compilation->spirv_interface);
    return emit_bifrost(&compilation->program, &options->bifrost, &compilation->binary,
                        options->statistics ? &compilation->statistics : NULL);
}

static bool run_stages(struct compilation *compilation)
{
    struct program *program = &compilation->program;
    if (!parse(compilation))
        return false;
    if (!program->module || !compilation->options.frontend.is_whole_program)
        return true;
    return finish_pass(program, "frontend") && find_kernels(program) && link_builtins(program) && optimise(program) &&
           link_operations(program) && lower(program) && emit(compilation);
}

static bool run_again(struct compilation *compilation)
{
    struct diagnostics *diagnostics = &compilation->diagnostics;
    *diagnostics = (struct diagnostics){.text.arena = diagnostics->text.arena, .colour = diagnostics->colour};
    return run_stages(compilation);
}

// Line tables cost time, so they are made only once there is an error to place.
static void locate_errors(struct compilation *compilation)
{
    struct diagnostics first = compilation->diagnostics;
    compilation->options.frontend.line_tables = true;
    if (run_again(compilation))
        compilation->diagnostics = first;
}

bool run_pipeline(struct compilation *compilation)
{
    struct options *options = &compilation->options;
    if (run_stages(compilation))
        return true;
    // One thread gives the same messages every time, and can do what several had to leave.
    options->lower.thread_count = 1;
    if (compilation->program.has_used_threads && run_again(compilation))
        return true;
    if (compilation->program.wants_line_tables && !options->frontend.line_tables && !options->input_is_ir &&
        !options->lower.print_after)
        locate_errors(compilation);
    return false;
}
