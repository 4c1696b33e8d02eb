// aclspv and aclbi: one program, which takes its target from the name it is run under.
#include "aclc/aclc.h"
#include "support/files.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool write_outputs(const struct aclc_result *result, bool colour)
{
    struct arena arena = {0};
    struct diagnostics diagnostics = {.text.arena = &arena, .colour = colour};
    struct output_file *files = arena_array(&arena, struct output_file, result->output_count);
    for (size_t i = 0; i < result->output_count; i++)
        files[i] = (struct output_file){result->outputs[i].name, result->outputs[i].data, result->outputs[i].size};
    bool written = write_files(files, result->output_count, &diagnostics);
    fputs(bytes_text(&diagnostics.text), stderr);
    return written;
}

int main(int argc, char **argv)
{
    signal(SIGXFSZ, SIG_IGN); // so that the write fails, and its temporary file is removed
    bool colour = isatty(STDERR_FILENO) && !getenv("NO_COLOR");
    struct aclc_request request = {
        .target = strstr(basename(argv[0]), "aclbi") ? ACLC_BIFROST : ACLC_VULKAN,
        .flags = ACLC_COMMAND_LINE | (colour ? ACLC_COLOUR : 0),
        .arguments = (const char *const *)argv + 1,
        .argument_count = (size_t)argc - 1,
    };
    const struct aclc_result *result = aclc_compile(&request);
    fputs(result->log, stderr);
    // This skips LLVM's static destructors. Nothing is left in a buffer.
    _exit(result->succeeded && write_outputs(result, colour) ? EXIT_SUCCESS : EXIT_FAILURE);
}
