// The files that a compile makes: their names, and their contents in the form that the options chose.
#include "compile/compilation.h"
#include "support/files.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <string.h>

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

bool name_outputs(struct compilation *compilation)
{
    struct options *options = &compilation->options;
    if (!options->output)
        options->output = default_output(options);
    return true;
}

static void write_ir(LLVMModuleRef module, struct bytes *out)
{
    char *text = LLVMPrintModuleToString(module);
    bytes_append(out, text, strlen(text));
    LLVMDisposeMessage(text);
}

static void write_bitcode(LLVMModuleRef module, struct bytes *out)
{
    LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(module);
    bytes_append(out, LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
    LLVMDisposeMemoryBuffer(buffer);
}

static bool write_main_output(struct compilation *compilation, struct bytes *out)
{
    switch ((enum output_format)compilation->options.format) {
    case FORMAT_BITCODE: write_bitcode(compilation->program.module, out); return true;
    case FORMAT_IR:
    case FORMAT_LOWERED_IR: write_ir(compilation->program.module, out); return true;
    case FORMAT_ASSEMBLY: return disassemble_spirv(&compilation->binary, out, &compilation->diagnostics);
    default: *out = compilation->binary; return true;
    }
}

bool make_outputs(struct compilation *compilation)
{
    struct bytes out = {.arena = &compilation->arena};
    if (!write_main_output(compilation, &out))
        return false;
    struct aclc_file *files = arena_array(&compilation->arena, struct aclc_file, 2);
    files[0] = (struct aclc_file){compilation->options.output, bytes_text(&out), out.size};
    files[1] = (struct aclc_file){"-", bytes_text(&compilation->statistics), compilation->statistics.size};
    compilation->result.outputs = files;
    compilation->result.output_count = 1 + (compilation->statistics.size != 0);
    return true;
}
