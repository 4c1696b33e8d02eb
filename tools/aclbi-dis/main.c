// aclbi-dis: prints Bifrost code, or checks it against the hardware's rules.
#include "bifrost/isa/print.h"
#include "bifrost/isa/rules.h"
#include "support/files.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FILE_SIZE = 1 << 30 };

static const char usage[] = "Usage: aclbi-dis [options] FILE\n"
                            "Prints the kernels of a .bi file. '-' is standard input.\n"
                            "\n"
                            "  --raw       FILE is bare machine code\n"
                            "  --check     Print nothing, but apply every hardware rule that needs no run\n"
                            "  --gpu NAME  The GPU that --raw code is checked for (default " BI_DEFAULT_GPU ")\n"
                            "  -o OUTPUT   Write the text there, not to standard output\n"
                            "  --help, --version\n";

struct request {
    const char *input, *output;
    const struct bi_gpu *gpu;
    bool is_raw, only_checks;
    const char *answer; // text to print in place of doing anything
};

static bool parse_options(int argc, char **argv, struct request *request, struct diagnostics *diagnostics)
{
    static const struct option options[] = {
        {"raw", no_argument, NULL, 'r'},  {"check", no_argument, NULL, 'c'},   {"gpu", required_argument, NULL, 'g'},
        {"help", no_argument, NULL, 'h'}, {"version", no_argument, NULL, 'v'}, {0},
    };
    for (int option; (option = getopt_long(argc, argv, "ho:", options, NULL)) != -1;) {
        switch (option) {
        case 'r': request->is_raw = true; break;
        case 'c': request->only_checks = true; break;
        case 'o': request->output = optarg; break;
        case 'h': request->answer = usage; return true;
        case 'v': request->answer = "aclbi-dis " ACLC_VERSION "\n"; return true;
        case 'g':
            request->gpu = bi_gpu_named(optarg);
            if (!request->gpu)
                return report_error(diagnostics, "unknown GPU '%s'; choose g31, g51, g52, g71, g72 or g76", optarg);
            break;
        default: return report_error(diagnostics, "see 'aclbi-dis --help'");
        }
    }
    if (optind + 1 != argc)
        return report_error(diagnostics, "name one input file; see 'aclbi-dis --help'");
    request->input = argv[optind];
    if (request->gpu && !request->is_raw)
        return report_error(diagnostics, "--gpu needs --raw: a .bi file names its own GPU");
    return !is_same_file(request->input, request->output) ||
           report_error(diagnostics, "the output would overwrite %s", request->input);
}

static bool process_raw(const struct request *request, const struct bytes *file, struct bytes *text,
                        struct diagnostics *diagnostics)
{
    if (!request->only_checks)
        return bi_print_code(text, request->input, file->data, file->size, diagnostics);
    // Bare code has no launch state, so assume the one that allows the most.
    struct bi_launch_state state = {request->gpu ? request->gpu : bi_gpu_named(BI_DEFAULT_GPU), BI_REGISTER_COUNT,
                                    BI_MAX_PUSH_WORDS, true, .takes_stored_code = false};
    struct bi_program program = {text->arena, diagnostics, .name = request->input};
    return bi_decode_program(&program, file->data, file->size) && bi_check_program(&program, &state);
}

static bool process_binary(const struct request *request, const struct bytes *file, struct bytes *text,
                           struct diagnostics *diagnostics)
{
    struct bi_binary binary;
    if (!bi_read_binary(text->arena, file->data, file->size, request->input, &binary, diagnostics))
        return false;
    if (!request->only_checks)
        return bi_print_binary(text, &binary, diagnostics);
    vector_for_each (kernel, &binary.kernels)
        bi_check_kernel(binary.gpu, kernel, /*takes_stored_code=*/false, diagnostics);
    return !diagnostics->error_count;
}

static bool run(const struct request *request, struct arena *arena, struct diagnostics *diagnostics)
{
    if (request->answer)
        return write_files(&(struct output_file){"-", request->answer, strlen(request->answer)}, 1, diagnostics);
    struct bytes file = {.arena = arena}, text = {.arena = arena};
    if (!read_file(request->input, request->is_raw ? BI_MAX_CODE_SIZE : MAX_FILE_SIZE, &file, diagnostics))
        return false;
    bool succeeded = (request->is_raw ? process_raw : process_binary)(request, &file, &text, diagnostics);
    // The clauses before a damaged one are worth seeing, but not worth replacing a file with.
    if (text.size && (succeeded || !strcmp(request->output, "-")))
        succeeded &= write_files(&(struct output_file){request->output, text.data, text.size}, 1, diagnostics);
    return succeeded;
}

int main(int argc, char **argv)
{
    struct arena arena = {0};
    struct diagnostics diagnostics = {.text.arena = &arena};
    struct request request = {.output = "-"};
    bool succeeded = parse_options(argc, argv, &request, &diagnostics) && run(&request, &arena, &diagnostics);
    fputs(bytes_text(&diagnostics.text), stderr);
    arena_free(&arena);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
