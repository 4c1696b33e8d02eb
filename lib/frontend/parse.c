// Makes a module of each input, and links them.
#include "frontend/annotate.h"
#include "frontend/arguments.h"
#include "frontend/nesting.h"
#include "frontend/type_limits.h"
#include "lower/ir.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <string.h>

enum { MOST_INCLUDES = 100000 };

struct parser {
    struct program *program;
    LLVMContextRef context;
    const struct frontend_options *options;
    struct sources *sources;
    struct attributes attributes;

    // Of the current input
    const struct clang_file *input;
    struct nesting nesting;
    struct type_limits types;
    unsigned includes;
};

static bool report_in_input(const struct parser *parser, const char *problem)
{
    int length = (int)strcspn(problem, "\n");
    return report_error_at(parser->program->diagnostics, (struct location){.file = parser->input->name}, "%.*s", length,
                           problem);
}

static void print(void *user, const char *text, size_t length)
{
    struct parser *parser = user;
    bytes_append(&parser->program->diagnostics->text, text, length);
}

static const char *saw_include(void *user, const char *path, size_t size)
{
    struct parser *parser = user;
    struct arena *arena = parser->program->arena;
    if (size > MOST_SOURCE_BYTES)
        return arena_printf(arena, "'%s' passes the limit of %d MiB", path, MOST_SOURCE_BYTES >> 20);
    if (++parser->includes > MOST_INCLUDES)
        return arena_printf(arena, "this passes the limit of %d #include directives", MOST_INCLUDES);
    if (strcmp(path, base_header().name) != 0)
        vector_push(arena, &parser->sources->included, arena_string(arena, path, strlen(path)));
    return NULL;
}

static void missed_file(void *user, const char *path)
{
    struct parser *parser = user;
    struct arena *arena = parser->program->arena;
    vector_push(arena, &parser->sources->missed, arena_string(arena, path, strlen(path)));
}

static const char *saw_token(void *user, enum clang_token token, size_t length)
{
    struct parser *parser = user;
    return count_token(&parser->nesting, token, length);
}

static const char *saw_type(void *user, const struct clang_type *type)
{
    struct parser *parser = user;
    return count_type(&parser->types, type);
}

static const char *saw_specialisation(void *user)
{
    struct parser *parser = user;
    return count_specialisation(&parser->types);
}

static const char *saw_annotation(void *user, const struct clang_annotation *annotation)
{
    struct parser *parser = user;
    return add_attribute(&parser->attributes, annotation);
}

static void saw_kernel(void *user, const struct clang_kernel *kernel)
{
    struct parser *parser = user;
    annotate_kernel(parser->program, &parser->attributes, kernel);
}

// Each file that includes an inline function defines it, and any one of them will do.
static void merge_inline_functions(LLVMModuleRef module)
{
    unsigned inline_hint = LLVMGetEnumAttributeKindForName("inlinehint", strlen("inlinehint"));
    for_each_function (function, module) {
        LLVMLinkage linkage = LLVMGetLinkage(function);
        bool is_inline = linkage == LLVMExternalLinkage &&
                         LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, inline_hint);
        if ((is_inline || linkage == LLVMAvailableExternallyLinkage) && !LLVMIsDeclaration(function) &&
            !is_kernel(function))
            LLVMSetLinkage(function, LLVMWeakODRLinkage);
    }
}

// Clang would warn of each zero byte in turn. Its own message is the better one for UTF-16 with a byte order mark.
static bool check_is_text(const struct parser *parser)
{
    const struct clang_file *input = parser->input;
    if (input->size >= 4 && memcmp(input->data, "BC\xc0\xde", 4) == 0)
        return report_in_input(parser, "this is LLVM bitcode; pass -x ir to read it");
    size_t length = strlen(input->data);
    while (length < input->size && !input->data[length]) // some programs count their string's terminator
        length++;
    return length == input->size ||
           report_in_input(parser,
                           "this holds a zero byte, so it is binary or UTF-16; source must be ASCII or UTF-8 text");
}

static bool compile_input(struct parser *parser, LLVMModuleRef *module)
{
    if (!check_is_text(parser))
        return false;
    struct program *program = parser->program;
    struct arena *arena = program->arena;
    parser->nesting = (struct nesting){.arena = arena, .stack_base = (uintptr_t)__builtin_frame_address(0)};
    parser->types = (struct type_limits){.depths.arena = arena, .member_counts.arena = arena};
    parser->includes = 0;
    start_attributes(&parser->attributes, arena);

    file_list files = {0};
    vector_push(arena, &files, base_header());
    vector_push(arena, &files, {parser->input->name, parser->input->data, strlen(parser->input->data)});
    vector_for_each (header, &parser->sources->headers)
        vector_push(arena, &files, *header);
    string_list arguments = clang_arguments(program, parser->options);
    struct clang_job job = {
        .arguments = arguments.items,
        .argument_count = arguments.count,
        .main_file = parser->input->name,
        .files = files.items,
        .file_count = files.count,
        .context = parser->context,
        .emits_unused_functions = !parser->options->is_whole_program || parser->sources->inputs.count > 1,
        .user = parser,
        .print = print,
        .missed_file = missed_file,
        .saw_include = saw_include,
        .saw_token = saw_token,
        .saw_type = saw_type,
        .saw_specialisation = saw_specialisation,
        .saw_annotation = saw_annotation,
        .saw_kernel = saw_kernel,
        .is_variable_at_run_time = is_specialisation,
    };
    if (!clang_compile(&job, module) || program->diagnostics->error_count)
        return false;
    if (!*module)
        return true;
    merge_inline_functions(*module);
    return consume_annotations(program, *module, &parser->attributes, parser->options->keeps_specialisations);
}

static bool check_triple(const struct parser *parser, LLVMModuleRef module)
{
    const char *triple = LLVMGetTarget(module);
    const char *wanted = parser->program->target.pointer_bits == 64 ? "spir64" : "spir";
    if (strcspn(triple, "-") == strlen(wanted) && strncmp(triple, wanted, strlen(wanted)) == 0)
        return true;
    return report_in_input(parser,
                           arena_printf(parser->program->arena, "the IR is for '%s', not for %s", triple, wanted));
}

static bool read_ir(const struct parser *parser, LLVMModuleRef *module)
{
    const struct clang_file *input = parser->input;
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(input->data, input->size, input->name, true);
    char *problem = NULL;
    // LLVM's reader of text needs names to tell values apart.
    LLVMContextSetDiscardValueNames(parser->context, false);
    if (LLVMParseIRInContext2(parser->context, buffer, module, &problem))
        report_error(parser->program->diagnostics, "cannot read the IR: %.*s", (int)strcspn(problem, "\n"), problem);
    else if (LLVMVerifyModule(*module, LLVMReturnStatusAction, &problem))
        report_in_input(parser, arena_printf(parser->program->arena, "invalid IR: %s", problem));
    LLVMDisposeMessage(problem);
    LLVMDisposeMemoryBuffer(buffer);
    size_t name_length = 0;
    if (*module && LLVMGetSourceFileName(*module, &name_length) && !name_length)
        LLVMSetSourceFileName(*module, input->name, strlen(input->name));
    return !parser->program->diagnostics->error_count && check_triple(parser, *module);
}

// Without a handler, LLVM prints its message and exits.
static void report_from_llvm(LLVMDiagnosticInfoRef info, void *user)
{
    if (LLVMGetDiagInfoSeverity(info) != LLVMDSError)
        return;
    char *text = LLVMGetDiagInfoDescription(info);
    report_error(user, "%s", text);
    LLVMDisposeMessage(text);
}

bool parse_source(struct program *program, LLVMContextRef context, const struct frontend_options *options,
                  struct sources *sources)
{
    struct parser parser = {.program = program, .context = context, .options = options, .sources = sources};
    LLVMContextSetDiagnosticHandler(context, report_from_llvm, program->diagnostics);
    vector_for_each (input, &sources->inputs) {
        parser.input = input;
        LLVMModuleRef module = NULL;
        if (!(options->input_is_ir ? read_ir(&parser, &module) : compile_input(&parser, &module)))
            return false;
        if (!program->module)
            program->module = module;
        else if (module && LLVMLinkModules2(program->module, module))
            return false;
    }
    return true;
}
