// The files that a compile makes: their names, and their contents in the form that the options chose.
#include "bifrost/isa/print.h"
#include "compile/compilation.h"
#include "frontend/object.h"
#include "support/files.h"

#include <llvm-c/Core.h>
#include <string.h>
#include <unistd.h>

typedef VECTOR(struct aclc_file) output_list;

static const char *default_output(const struct options *options)
{
    bool is_vulkan = options->target == ACLC_VULKAN;
    switch ((enum output_format)options->format) {
    case FORMAT_BINARY: return is_vulkan ? "a.spv" : "a.bi";
    case FORMAT_C_INITIALISER: return is_vulkan ? "a.spvinc" : "a.biinc";
    case FORMAT_C_HEADER: return "a.h";
    case FORMAT_BITCODE: return "a.bc";
    case FORMAT_IR: return "a.ll";
    default: return "-";
    }
}

static const char *default_dependency_file(struct arena *arena, const char *output)
{
    const char *name = basename(output);
    const char *dot = strrchr(name, '.');
    return arena_printf(arena, "%.*s.d", (int)(dot && dot > name ? (size_t)(dot - output) : strlen(output)), output);
}

static void write_ir(LLVMModuleRef module, struct bytes *out)
{
    char *text = LLVMPrintModuleToString(module);
    bytes_append(out, text, strlen(text));
    LLVMDisposeMessage(text);
}

bool write_assembly(struct compilation *compilation, struct bytes *out)
{
    const struct bytes *file = &compilation->binary;
    struct diagnostics *diagnostics = &compilation->diagnostics;
    if (compilation->options.target == ACLC_VULKAN)
        return disassemble_spirv(file, out, diagnostics);
    struct bi_binary binary;
    return bi_read_binary(&compilation->work_arena, file->data, file->size, "aclbi", &binary, diagnostics) &&
           bi_print_binary(out, &binary, diagnostics);
}

static bool write_main_output(struct compilation *compilation, struct bytes *out)
{
    switch ((enum output_format)compilation->options.format) {
    case FORMAT_BINARY: *out = compilation->binary; break;
    case FORMAT_C_INITIALISER:
        write_c_initialiser(compilation, out);
        bytes_printf(out, "\n");
        break;
    case FORMAT_C_HEADER: write_c_header(compilation, out); break;
    case FORMAT_BITCODE: object_write(compilation->program.module, out); break;
    case FORMAT_IR:
    case FORMAT_LOWERED_IR: write_ir(compilation->program.module, out); break;
    case FORMAT_PREPROCESSED: *out = compilation->preprocessed; break;
    case FORMAT_ASSEMBLY: return write_assembly(compilation, out);
    }
    return true;
}

static bool check_names(struct compilation *compilation, const output_list *outputs)
{
    string_list sources = files_read(compilation);
    vector_for_each (output, outputs) {
        if (strcmp(output->name, "-") == 0)
            continue;
        vector_for_each (source, &sources)
            if (is_same_file(output->name, *source))
                return report_error(&compilation->diagnostics, "writing '%s' would overwrite the input '%s'",
                                    output->name, *source);
        for (const struct aclc_file *other = outputs->items; other < output; other++)
            if (is_same_file(output->name, other->name) ||
                (strcmp(output->name, other->name) == 0 && access(output->name, F_OK)))
                return report_error(&compilation->diagnostics, "two outputs are both named '%s'", output->name);
    }
    return true;
}

static void add_output(output_list *outputs, const char *name, const struct bytes *contents)
{
    vector_push(contents->arena, outputs, {name, bytes_text(contents), contents->size});
}

bool make_outputs(struct compilation *compilation)
{
    const struct options *options = &compilation->options;
    struct arena *arena = &compilation->arena;
    struct bytes contents = {.arena = arena}, reflection = contents, rule = contents;
    const char *name = options->output ? options->output : default_output(options);
    if (compilation->binary.size)
        describe_interface(compilation);
    if (!write_main_output(compilation, &contents))
        return false;

    output_list outputs = {0};
    add_output(&outputs, name, &contents);
    if (options->reflection_file) {
        write_reflection(compilation, &reflection);
        add_output(&outputs, options->reflection_file, &reflection);
    }
    if (options->writes_dependencies) {
        if (!write_dependencies(compilation, options->dependency_target ? options->dependency_target : name, &rule))
            return false;
        add_output(&outputs, options->dependency_file ? options->dependency_file : default_dependency_file(arena, name),
                   &rule);
    }
    if (compilation->statistics.size)
        add_output(&outputs, "-", &compilation->statistics);
    if (!check_names(compilation, &outputs))
        return false;
    compilation->result.outputs = outputs.items;
    compilation->result.output_count = outputs.count;
    return true;
}
