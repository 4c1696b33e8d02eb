// Parses, runs the target's pass table, and emits.
#include "compile/compilation.h"
#include "frontend/object.h"
#include "lower/pass_table.h"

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
    if (compilation->options.lower.time_passes)
        start_timing_passes(&compilation->program);
    compilation->preprocessed = (struct bytes){.arena = &compilation->arena};
    if (compilation->options.format == FORMAT_PREPROCESSED)
        compilation->sources.preprocessed = &compilation->preprocessed;
    return parse_source(&compilation->program, compilation->context, &compilation->options.frontend,
                        &compilation->sources);
}

static bool emit(struct compilation *compilation)
{
    const struct options *options = &compilation->options;
    compilation->binary = compilation->statistics = (struct bytes){.arena = &compilation->arena};
    struct program *program = &compilation->program;
    if (options->target == ACLC_VULKAN
            ? !emit_spirv(program, &options->spirv, &compilation->binary, &compilation->spirv_interface)
            : !emit_bifrost(program, &options->bifrost, &compilation->binary,
                            options->statistics ? &compilation->statistics : NULL))
        return false;
    return !finish_back_end_pass(program, find_pass(&program->target, "emit")) ||
           write_assembly(compilation, &compilation->diagnostics.text);
}

static bool run_stages(struct compilation *compilation)
{
    struct program *program = &compilation->program;
    if (!parse(compilation))
        return false;
    compilation->details.object = (struct bytes){.arena = &compilation->arena};
    if (program->module && compilation->options.keeps_object)
        object_write(program->module, &compilation->details.object);
    if (!program->module || !compilation->options.frontend.is_whole_program)
        charge_time_to_pass(program, find_pass(&program->target, "frontend"));
    else if (!run_passes(program) || (compilation->options.format != FORMAT_LOWERED_IR && !emit(compilation)))
        return false;
    if (compilation->options.lower.time_passes)
        print_pass_times(program);
    return true;
}

// -g asks for them, and so does the second parse of a source that names a feature which the target lacks.
static bool has_line_tables(const struct program *program)
{
    return program->module && LLVMGetNamedMetadataNumOperands(program->module, "llvm.dbg.cu");
}

// Line tables cost time, so they are made only once there is an error to place.
static void locate_errors(struct compilation *compilation)
{
    struct diagnostics first = compilation->diagnostics;
    compilation->options.frontend.line_tables = true;
    compilation->diagnostics = (struct diagnostics){.text.arena = first.text.arena, .colour = first.colour};
    if (run_stages(compilation))
        compilation->diagnostics = first;
}

bool run_pipeline(struct compilation *compilation)
{
    struct options *options = &compilation->options;
    if (run_stages(compilation))
        return true;
    if (compilation->program.wants_line_tables && !has_line_tables(&compilation->program) && !options->input_is_ir &&
        !options->lower.print_after)
        locate_errors(compilation);
    return false;
}
