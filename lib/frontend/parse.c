// Makes a module of each input, and links them.
#include "frontend/annotate.h"
#include "frontend/arguments.h"
#include "frontend/inline_functions.h"
#include "frontend/missing_features.h"
#include "frontend/nesting.h"
#include "frontend/object.h"
#include "frontend/type_limits.h"
#include "lower/ir.h"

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
    return report_error_at(parser->program->diagnostics, (struct location){.file = parser->input->name}, "%s", problem);
}

static void print(void *user, const char *text, size_t length)
{
    struct parser *parser = user;
    bytes_append(&parser->program->diagnostics->text, text, length);
}

static void print_preprocessed(void *user, const char *text, size_t length)
{
    struct parser *parser = user;
    bytes_append(parser->sources->preprocessed, text, length);
}

static const char *saw_include(void *user, const char *path, size_t size)
{
    struct parser *parser = user;
    struct arena *arena = parser->program->arena;
    if (size > MOST_SOURCE_BYTES)
        return arena_printf(arena, "'%s' passes the limit of %d MiB", path, MOST_SOURCE_BYTES >> 20);
    if (++parser->includes > MOST_INCLUDES)
        return arena_printf(arena, "this passes the limit of %d #include directives", MOST_INCLUDES);
    if (strcmp(path, CLANG_PRELUDE_NAME) != 0)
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

static const char *saw_designators(void *user, const struct clang_index_range *ranges, size_t count)
{
    struct parser *parser = user;
    return count_designators(&parser->nesting, ranges, count);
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

static void saw_inline_function(void *user, LLVMValueRef function, bool is_inline_only)
{
    (void)user;
    inline_mark_function(function, is_inline_only);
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

static enum clang_outcome run_clang(struct parser *parser, const string_list *hidden_extensions, LLVMModuleRef *module)
{
    struct program *program = parser->program;
    struct arena *arena = program->arena;
    parser->nesting = (struct nesting){.arena = arena, .stack_base = (uintptr_t)__builtin_frame_address(0)};
    parser->types = (struct type_limits){.depths.arena = arena, .member_counts.arena = arena};
    parser->includes = 0;
    start_attributes(&parser->attributes, arena);

    file_list files = {0};
    vector_push(arena, &files, clang_prelude(arena, hidden_extensions));
    vector_push(arena, &files, {parser->input->name, parser->input->data, strlen(parser->input->data)});
    vector_for_each (header, &parser->sources->headers)
        vector_push(arena, &files, *header);
    string_list arguments = clang_arguments(program, parser->options, hidden_extensions, parser->sources->preprocessed);
    struct clang_job job = {
        .arguments = arguments.items,
        .argument_count = arguments.count,
        .main_file = parser->input->name,
        .files = files.items,
        .file_count = files.count,
        .context = parser->context,
        .emits_unused_functions = !parser->options->is_whole_program || parser->sources->inputs.count > 1,
        .hidden_extensions = hidden_extensions->items,
        .hidden_extension_count = hidden_extensions->count,
        .user = parser,
        .print = print,
        .print_preprocessed = parser->sources->preprocessed ? print_preprocessed : NULL,
        .missed_file = missed_file,
        .saw_include = saw_include,
        .saw_token = saw_token,
        .saw_type = saw_type,
        .saw_specialisation = saw_specialisation,
        .saw_designators = saw_designators,
        .saw_annotation = saw_annotation,
        .saw_kernel = saw_kernel,
        .saw_inline_function = saw_inline_function,
        .is_variable_at_run_time = is_specialisation,
    };
    return clang_compile(&job, module);
}

// See missing_features.h. If the second parse fails too, the first one's messages stand.
static bool parse_input(struct parser *parser, LLVMModuleRef *module)
{
    struct program *program = parser->program;
    struct diagnostics *diagnostics = program->diagnostics;
    size_t earlier_text = diagnostics->text.size;
    enum clang_outcome outcome = run_clang(parser, &(string_list){0}, module);
    if (outcome != CLANG_FAILED || parser->sources->preprocessed)
        return outcome == CLANG_SUCCEEDED && !diagnostics->error_count;

    struct diagnostics first = *diagnostics;
    diagnostics->text = (struct bytes){.arena = first.text.arena};
    bytes_append(&diagnostics->text, first.text.data, earlier_text);
    string_list missing = list_missing_extensions(program->arena, &parser->options->extensions);
    if (run_clang(parser, &missing, module) != CLANG_SUCCEEDED) {
        *diagnostics = first;
        return false;
    }
    mark_missing_features(program->arena, *module, &missing);
    return !diagnostics->error_count;
}

static bool compile_input(struct parser *parser, LLVMModuleRef *module)
{
    return check_is_text(parser) && parse_input(parser, module) &&
           (!*module ||
            consume_annotations(parser->program, *module, &parser->attributes, parser->options->keeps_specialisations));
}

// One that is left out stays as an ordinary function, since another may call it.
static bool choose_kernels(struct program *program, const string_list *wanted)
{
    vector_for_each (name, wanted) {
        LLVMValueRef function = LLVMGetNamedFunction(program->module, *name);
        if (function && is_kernel(function))
            continue;
        struct bytes names = {.arena = program->arena};
        for_each_function (other, program->module)
            if (is_kernel(other))
                bytes_printf(&names, "%s%s", names.size ? ", " : "", value_name(other));
        return report_error(program->diagnostics, "there is no kernel '%s'; the program has %s", *name,
                            names.size ? bytes_text(&names) : "none");
    }
    for_each_function (function, program->module) {
        if (is_kernel(function) && !string_list_has(wanted, value_name(function))) {
            LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
            for_each_use (use, function)
                if (called_function(LLVMGetUser(use)) == function)
                    LLVMSetInstructionCallConv(LLVMGetUser(use), LLVMSPIRFUNCCallConv);
        }
    }
    return true;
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
        if (!(options->input_is_ir ? object_read(program, context, input, &module) : compile_input(&parser, &module)))
            return false;
        if (module && sources->inputs.count > 1)
            inline_separate_functions(program->arena, module, (unsigned)(input - sources->inputs.items));
        if (!program->module)
            program->module = module;
        else if (module && LLVMLinkModules2(program->module, module))
            return false;
    }
    if (!program->module)
        return true;
    if (options->is_whole_program && (options->input_is_ir || sources->inputs.count > 1))
        inline_resolve_declarations(program->arena, program->module);
    return !options->kernels.count || choose_kernels(program, &options->kernels);
}
