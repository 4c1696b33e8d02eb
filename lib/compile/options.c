// Reads a command line by the table. An option takes one dash or two; its value follows = or is the next word, and a
// one-letter option's may be attached. The last of two settings wins, and lists add up.
#include "compile/option_table.h"

#include "bifrost/isa/gpu.h"
#include "support/files.h"
#include "support/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SPACES " \t\r\n"

enum {
    MOST_OPTION_FILES = 100, // which also ends a file that names itself
    MOST_OPTION_FILE_BYTES = 1 << 20,
};

struct reader {
    struct options *options;
    struct diagnostics *diagnostics;
    struct arena *arena;
    string_list pending; // the words still to read, last first
};

const char *compiler_name(enum aclc_target target)
{
    return target == ACLC_VULKAN ? "aclspv" : "aclbi";
}

bool has_word(const char *words, const char *name)
{
    size_t length = strlen(name);
    for (const char *found = words; length && (found = strstr(found + 1, name));)
        if (found[-1] == ' ' && found[length] == ' ')
            return true;
    return false;
}

static bool is_named(const struct option *option, const char *name, size_t length)
{
    size_t fixed = strcspn(option->name, "*");
    return (option->name[fixed] ? length > fixed : length == fixed) && memcmp(option->name, name, fixed) == 0;
}

static const struct option *find_option(enum compilers compilers, const char *name, size_t length)
{
    for (const struct option *option = option_table; option < option_table + option_count; option++)
        if (option->name && option->compilers & compilers && is_named(option, name, length))
            return option;
    return NULL;
}

static unsigned edit_distance(struct arena *arena, const char *text, size_t length, const char *other)
{
    unsigned *row = arena_array(arena, unsigned, length + 1);
    for (unsigned i = 0; i <= length; i++)
        row[i] = i;
    for (; *other; other++) {
        unsigned diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            unsigned substitution = diagonal + (text[i - 1] != *other);
            diagonal = row[i];
            row[i] = MIN(substitution, MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

static bool report_unknown(const struct reader *reader, const char *word, const char *name, size_t length)
{
    enum aclc_target target = reader->options->target;
    int dashes = (int)(name - word);
    if (find_option(ACLBI, name, length))
        return report_error(reader->diagnostics, "'%.*s' is an option of aclbi, not of aclspv", dashes + (int)length,
                            word);
    const struct option *nearest = NULL;
    unsigned least = (unsigned)length / 2 + 1;
    for (const struct option *option = option_table; option < option_table + option_count && length < 100; option++) {
        unsigned distance = option->name && option->compilers >> target & 1
                                ? edit_distance(reader->arena, name, length, option->name)
                                : least;
        if (distance < least) {
            least = distance;
            nearest = option;
        }
    }
    if (!nearest)
        return report_error(reader->diagnostics, "unknown option '%s'; --help lists them", word);
    return report_error(reader->diagnostics, "unknown option '%s'; did you mean '%.*s%s'?", word, dashes, word,
                        nearest->name);
}

static bool report_bad_value(const struct reader *reader, const struct option *option, const char *value,
                             const char *wanted)
{
    return report_error(reader->diagnostics, "'-%s' takes %s, not '%s'", option->name, wanted, value);
}

// Ors the choice into `result`.
static bool read_choice(const struct reader *reader, const struct option *option, const char *word, unsigned *result)
{
    string_list choices = {0};
    string_list_split(reader->arena, &choices, option->value, "|");
    for (unsigned i = 0; i < choices.count; i++) {
        if (strcasecmp(choices.items[i], word) == 0) {
            *result |= option->values ? option->values[i] : i;
            return true;
        }
    }
    return report_bad_value(reader, option, word, option->value);
}

static bool read_number(const struct reader *reader, const struct option *option, const char *word, unsigned *result)
{
    char *end;
    unsigned long long number = strtoull(word, &end, 10);
    if (*word < '0' || *word > '9' || *end || number > INT32_MAX)
        return report_bad_value(reader, option, word, "a number up to 2147483647");
    *result = (unsigned)number;
    return true;
}

static bool means_on(const char *word)
{
    return strcmp(word, "1") == 0 || strcasecmp(word, "true") == 0;
}

static bool is_switch_value(const char *word)
{
    return means_on(word) || strcmp(word, "0") == 0 || strcasecmp(word, "false") == 0;
}

static bool read_list(const struct reader *reader, const struct option *option, const char *value, void *field)
{
    string_list words = {0};
    string_list_split(reader->arena, &words, value, ",");
    vector_for_each (word, &words) {
        if (option->action == ADD_WORDS)
            vector_push(reader->arena, (string_list *)field, *word);
        else if (!read_choice(reader, option, *word, field))
            return false;
    }
    return true;
}

static void pass_to_clang(const struct reader *reader, const struct option *option, const char *value)
{
    string_list *arguments = &reader->options->frontend.clang_arguments;
    vector_push(reader->arena, arguments, arena_printf(reader->arena, "%s%s", option->to_clang, value));
}

static bool apply_switch(const struct reader *reader, const struct option *option, const char *value, void *field)
{
    if (value && !is_switch_value(value) && !strchr(option->name, '*'))
        return report_bad_value(reader, option, value, "=0 or =1");
    bool is_on = !value || means_on(value);
    if (option->action == SET_FLAG || option->action == CLEAR_FLAG)
        *(bool *)field = is_on == (option->action == SET_FLAG);
    else if (option->action == SET_TO && is_on)
        *(unsigned *)field = option->values[0];
    if (option->to_clang && is_on)
        pass_to_clang(reader, option, "");
    return true;
}

static bool apply_value(const struct reader *reader, const struct option *option, const char *value, void *field)
{
    if (!value || (!*value && option->action != ADD_WORDS && option->action != ADD_CHOICES))
        return report_error(reader->diagnostics, "'-%s' needs a value: %s", option->name, option->value);
    if (option->to_clang)
        pass_to_clang(reader, option, value);
    switch (option->action) {
    case SET_NUMBER: return read_number(reader, option, value, field);
    case SET_TEXT: *(const char **)field = value; return true;
    case SET_CHOICE: *(unsigned *)field = 0; return read_choice(reader, option, value, field);
    case ADD_CHOICES:
    case ADD_WORDS: return read_list(reader, option, value, field);
    default: return true;
    }
}

static bool read_option(struct reader *reader, const char *word)
{
    enum compilers compiler = 1 << reader->options->target;
    const char *name = word + (word[1] == '-' ? 2 : 1);
    size_t length = strcspn(name, "=");
    const char *value = name[length] ? name + length + 1 : NULL;
    const struct option *option = find_option(compiler, name, length);
    // One build may give both compilers the same options. settle.c refuses those that aclbi cannot pass over.
    if (!option)
        option = find_option(ACLSPV, name, length);
    if (option && !option->value && name[0] == 'W' && value && !is_switch_value(value)) // as in -Werror=unused
        option = NULL;
    // Only a capital, or a number's first digit, shows an attached value, so that -output-fromat and -o2 are no -o.
    if (!option && *name) {
        option = find_option(compiler, name, 1);
        bool is_capital = *name >= 'A' && *name <= 'Z';
        bool is_number = option && option->action == SET_NUMBER && name[1] >= '0' && name[1] <= '9';
        option = option && option->value && (is_capital || is_number) ? option : NULL;
        value = name + 1;
    }
    if (!option)
        return report_unknown(reader, word, name, length);

    char *fields = (char *)reader->options;
    if (option->given)
        *(bool *)(fields + option->given) = true;
    if (!option->value)
        return apply_switch(reader, option, value, fields + option->field);
    if (!value && reader->pending.count)
        value = vector_pop(&reader->pending);
    return apply_value(reader, option, value, fields + option->field);
}

static void push_words(struct reader *reader, const string_list *words)
{
    for (uint32_t i = words->count; i--;)
        vector_push(reader->arena, &reader->pending, words->items[i]);
}

static bool read_option_file(struct reader *reader, const char *path)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    string_list *files = &reader->options->option_files, words = {0};
    if (files->count == MOST_OPTION_FILES)
        return report_error(reader->diagnostics, "'@%s' passes the limit of %d files of options", path,
                            MOST_OPTION_FILES);
    vector_push(reader->arena, files, path);
    struct bytes contents = {.arena = reader->arena};
    if (!read_file(strcmp(path, "-") ? path : "./-", MOST_OPTION_FILE_BYTES, &contents, reader->diagnostics))
        return false;
    const char *text = bytes_text(&contents);
    if (strlen(text) < contents.size)
        return report_error(reader->diagnostics, "'%s' holds a zero byte; options must be ASCII or UTF-8 text", path);
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    if (!split_words(text, &words, reader->diagnostics))
        return false;
    push_words(reader, &words);
    return true;
}

bool parse_options(enum aclc_target target, const string_list *words, struct options *options,
                   struct diagnostics *diagnostics)
{
    *options = (struct options){
        .target = target,
        .fp16 = true,
        .images = true,
        .pointer_bits = 32,
        .gpu = BI_DEFAULT_GPU,
        .frontend.standard = CL_1_2,
        .lower = {.optimisation_level = 2, .thread_count = 1, .printf_buffer_size = 1 << 20},
        .spirv = SPIRV_DEFAULT_OPTIONS,
    };
    struct reader reader = {.options = options, .diagnostics = diagnostics, .arena = diagnostics->text.arena};
    push_words(&reader, words);
    bool only_files = false;
    while (reader.pending.count) {
        const char *word = vector_pop(&reader.pending);
        if (only_files || (word[0] != '-' && word[0] != '@') || !word[1])
            vector_push(reader.arena, &options->inputs, word);
        else if (strcmp(word, "--") == 0)
            only_files = true;
        else if (!(word[0] == '@' ? read_option_file(&reader, word + 1) : read_option(&reader, word)))
            return false;
    }
    return true;
}

// The length of a backslash and a line break at `text`, which join two lines, or else 0.
static size_t line_join(const char *text)
{
    size_t length = text[0] == '\\' ? 1 + (text[1] == '\r') : 0;
    return length && text[length] == '\n' ? length + 1 : 0;
}

static const char *skip_spaces(const char *text)
{
    while (line_join(text) || (*text && strchr(SPACES, *text)))
        text += MAX(line_join(text), 1);
    return text;
}

bool split_words(const char *text, string_list *words, struct diagnostics *diagnostics)
{
    struct arena *arena = diagnostics->text.arena;
    char *out = arena_allocate(arena, strlen(text) + 1);
    for (text = skip_spaces(text); *text; text = skip_spaces(text), out++) {
        vector_push(arena, words, out);
        char quote = 0;
        for (; *text && (quote || !strchr(SPACES, *text)); text++) {
            if (quote != '\'' && line_join(text))
                text += line_join(text) - 1;
            else if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = (char)(quote ? 0 : *text);
            else if (*text == '\\' && text[1] && (!quote || (quote == '"' && strchr("\"\\$`", text[1]))))
                *out++ = *++text;
            else
                *out++ = *text;
        }
        if (quote)
            return report_error(diagnostics, "the options have an unclosed %c", quote);
    }
    return true;
}

static void write_option_help(const struct option *option, struct bytes *out)
{
    enum { HELP_COLUMN = 34 };
    size_t start = out->size;
    bytes_printf(out, "  -%s", option->name);
    if (option->value)
        bytes_printf(out, "%s%s%s", strlen(option->name) > 2 ? "=" : " ", option->value,
                     option->action == ADD_CHOICES ? ",..." : "");
    int width = (int)(out->size - start);
    if (width + 2 > HELP_COLUMN) {
        bytes_printf(out, "\n");
        width = 0;
    }
    bytes_printf(out, "%*s%s\n", HELP_COLUMN - width, "", option->help);
}

void write_help(enum aclc_target target, struct bytes *out)
{
    bytes_printf(out,
                 "Usage: %s [OPTION]... [FILE]...\n"
                 "Compile OpenCL C to %s.\n\n"
                 "Several files are linked into one binary. No file, or -, reads standard input.\n"
                 "An option takes one dash or two, and its value after = or as the next word.\n"
                 "@FILE reads more options from FILE.\n",
                 compiler_name(target), target == ACLC_VULKAN ? "SPIR-V for Vulkan" : "Mali Bifrost machine code");
    for (const struct option *option = option_table; option < option_table + option_count; option++) {
        if (!option->help || !(option->compilers >> target & 1))
            continue;
        if (option->action == HEADING)
            bytes_printf(out, "\n%s:\n", option->help);
        else
            write_option_help(option, out);
    }
}
