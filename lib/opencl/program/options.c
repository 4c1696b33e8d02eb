// OpenCL does not say how options are quoted, so this does what applications have come to expect. Double quotes group
// and are dropped; \" is a quote that stays; single quotes are the source's own, as in -D C='x'.
//
// Only OpenCL's kinds of option get through. The compiler's others could name files to read or write.
#include "opencl/program/options.h"

#include "opencl/program/binary.h"
#include "support/numbers.h"

#include <string.h>
#include <strings.h>

#define SPACES " \t\r\n\f\v"

static const struct {
    const char *word;
    enum build_flag flag;
} flag_words[] = {
    {"-cl-fp32-correctly-rounded-divide-sqrt", BUILD_EXACT_DIVISION},
    {"-cl-fast-relaxed-math", BUILD_FAST_MATH},
    {"-cl-denorms-are-zero", BUILD_FLUSH_SUBNORMALS},
};

// The length of a character constant at the start of `text`, or 0. It may hold a space or a double quote.
static size_t character_length(const char *text)
{
    size_t length = text[0] != '\'' || !text[1] ? 0 : text[1] == '\\' && text[2] ? 4 : 3;
    return length && text[length - 1] == '\'' ? length : 0;
}

// Returns the next word, which is copied to `*room`. At the end, or after an error, it returns null.
static const char *next_word(const char **text, char **room, struct diagnostics *diagnostics)
{
    const char *in = *text + strspn(*text, SPACES);
    if (!*in)
        return NULL;
    char *word = *room, *out = word;
    bool is_quoted = false;
    while (*in && (is_quoted || !strchr(SPACES, *in))) {
        size_t length = is_quoted ? 0 : character_length(in);
        if (!length && *in == '"') {
            is_quoted = !is_quoted;
            in++;
            continue;
        }
        if (*in == '\\' && (in[1] == '"' || (in[1] == ' ' && !is_quoted)))
            in++;
        length = MAX(length, 1);
        out = mempcpy(out, in, length);
        in += length;
    }
    *text = in;
    *room = out + 1;
    if (is_quoted)
        report_error(diagnostics, "the options have an unclosed \"");
    return is_quoted ? NULL : word;
}

static bool starts_with(const char *word, const char *prefix)
{
    return strncmp(word, prefix, strlen(prefix)) == 0;
}

static bool take_flag(const char *word, struct build_options *options)
{
    for (size_t i = 0; i < COUNT_OF(flag_words); i++) {
        if (strcmp(word, flag_words[i].word) == 0) {
            options->flags |= flag_words[i].flag;
            return true;
        }
    }
    return false;
}

// The compiler refuses those of these that it does not know.
static bool is_passed_on(const char *word)
{
    return starts_with(word, "-cl-") || starts_with(word, "-W") || starts_with(word, "-O") || !strcmp(word, "-w") ||
           !strcmp(word, "-g") || !strcmp(word, "-g0");
}

bool build_options_parse(const char *text, bool is_link, struct build_options *options, struct diagnostics *diagnostics)
{
    struct arena *arena = diagnostics->text.arena;
    char *room = arena_allocate(arena, strlen(text) + 1);
    bool is_new_language = false, promises_uniform = false, enables_link_options = false;
    for (const char *word; (word = next_word(&text, &room, diagnostics));) {
        if (starts_with(word, "-cl-std="))
            is_new_language = strncasecmp(word, "-cl-std=CL1.", strlen("-cl-std=CL1.")) != 0;
        if (word[0] == '-' && word[1] && strchr("DUI", word[1])) {
            const char *value = word[2] ? word + 2 : next_word(&text, &room, diagnostics);
            if (!value)
                return report_error(diagnostics, "'%s' needs a value", word);
            if (*value)
                vector_push(arena, &options->words, arena_printf(arena, "-%c=%s", word[1], value));
        } else if (!strcmp(word, "-cl-uniform-work-group-size")) {
            promises_uniform = true;
        } else if (!strcmp(word, "-cl-arm-non-uniform-work-group-size")) {
            options->flags |= BUILD_NON_UNIFORM;
        } else if (!strcmp(word, "-cl-kernel-arg-info")) {
            options->flags |= BUILD_ARGUMENT_INFO;
        } else if (is_link && !strcmp(word, "-create-library")) {
            options->creates_library = true;
        } else if (is_link && !strcmp(word, "-enable-link-options")) {
            enables_link_options = true;
        } else if (!is_passed_on(word)) {
            return report_error(diagnostics, "'%s' is not an OpenCL %s option", word, is_link ? "linker" : "compiler");
        } else if (!take_flag(word, options)) {
            vector_push(arena, &options->words, word);
        }
    }
    if (is_new_language && !promises_uniform)
        options->flags |= BUILD_NON_UNIFORM;
    if (enables_link_options && !options->creates_library)
        return report_error(diagnostics, "-enable-link-options needs -create-library");
    return !diagnostics->error_count;
}

void build_options_spell_flags(struct arena *arena, struct build_options *options)
{
    for (size_t i = 0; i < COUNT_OF(flag_words); i++)
        if (options->flags & flag_words[i].flag)
            vector_push(arena, &options->words, flag_words[i].word);
}
