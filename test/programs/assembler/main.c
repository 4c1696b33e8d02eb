#include "assembler.h"
#include "support/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fail(struct assembler *assembler, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vreport_error_at(&assembler->diagnostics, assembler->location, format, arguments);
    va_end(arguments);
    fputs(bytes_text(&assembler->diagnostics.text), stderr);
    _Exit(EXIT_FAILURE);
}

char *next_word(struct assembler *assembler)
{
    char *word;
    do
        word = strsep(&assembler->rest, " \t\r");
    while (word && !*word);
    if (word && word[strlen(word) - 1] == ',')
        word[strlen(word) - 1] = 0;
    return word;
}

char *need_word(struct assembler *assembler)
{
    char *word = next_word(assembler);
    if (!word)
        fail(assembler, "the line ends early");
    return word;
}

uint32_t parse_number(struct assembler *assembler, const char *text)
{
    char *end;
    long long number = strtoll(text, &end, 0);
    if (end == text || *end)
        fail(assembler, "'%s' is not a number", text);
    return (uint32_t)number;
}

// Takes a number too.
uint32_t parse_name(struct assembler *assembler, const char *text, const char *const *names, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (names[i] && !strcmp(names[i], text))
            return i;
    return parse_number(assembler, text);
}

struct bi_kernel *current_kernel(struct assembler *assembler)
{
    if (!assembler->binary.kernels.count)
        fail(assembler, "there is no .kernel yet");
    return &vector_last(&assembler->binary.kernels);
}

struct draft *current_draft(struct assembler *assembler)
{
    if (!assembler->drafts.count)
        fail(assembler, "there is no label yet");
    return &vector_last(&assembler->drafts);
}

static void parse_line(struct assembler *assembler, char *line)
{
    char *comment = strstr(line, "// ");
    if (comment)
        *comment = 0;
    assembler->rest = line;
    char *word = next_word(assembler);
    if (!word || !strcmp(word, "//"))
        return;
    if (word[0] == '.')
        parse_directive(assembler, word + 1);
    else if (word[0] == '*' || word[0] == '+')
        parse_instruction(assembler, word);
    else if (word[strlen(word) - 1] == ':')
        parse_header(assembler, strsep(&word, ":"));
    else
        fail(assembler, "'%s' starts no directive, label or instruction", word);
}

int main(int argc, char **argv)
{
    struct assembler assembler = {.diagnostics.text.arena = &assembler.arena,
                                  .binary.gpu = bi_gpu_named(BI_DEFAULT_GPU)};
    struct bytes source = {.arena = &assembler.arena}, output = {.arena = &assembler.arena};
    if (argc != 3 || !read_file(argv[1], SIZE_MAX / 2, &source, &assembler.diagnostics))
        fail(&assembler, "usage: aclbi-as INPUT OUTPUT.bi");
    assembler.location.file = argv[1];
    for (char *text = (char *)source.data; text;) {
        assembler.location.line++;
        parse_line(&assembler, strsep(&text, "\n"));
    }
    finish_kernel(&assembler);
    bi_write_binary(&assembler.binary, &output);
    if (!write_files(&(struct output_file){argv[2], output.data, output.size}, 1, &assembler.diagnostics))
        fail(&assembler, "nothing was written");
    arena_free(&assembler.arena);
    return EXIT_SUCCESS;
}
