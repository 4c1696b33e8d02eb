// What aclrun shows people: devices, buffers, differences and profiles.
#include "aclrun.h"

#include "support/files.h"
#include "support/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_WIDTH = 100, SHOWN_DIFFERENCES = 8, MOST_DEVICES = 64 };

const char *reason_in(struct arena *arena, const char *text)
{
    const char *error = strstr(text, "error: ");
    text = error ? error + strlen("error: ") : text;
    return arena_string(arena, text, strcspn(text, "\n"));
}

void list_devices(const struct command *command)
{
    for (enum device_kind kind = 0; kind < DEVICE_KIND_COUNT; kind++) {
        struct device *devices[MOST_DEVICES];
        struct device_error error;
        uint32_t count = open_devices(command->arena, (struct device_choice){kind, NULL},
                                      &(struct device_settings){.takes_any_gpu = true}, devices, MOST_DEVICES, &error);
        if (!count && kind != DEVICE_OPENCL)
            fprintf(stderr, "no %s: %s\n", device_kind_names[kind], reason_in(command->arena, error.text));
        for (uint32_t i = 0; i < count; i++) {
            const struct device_info *info = device_info(devices[i]);
            printf("%-10s%s\n", i ? info->choice : device_kind_names[kind], info->name);
            device_release(devices[i]);
        }
    }
}

// A buffer of unknown type is shown as words if it can be.
static const struct scalar_type *element_type(const struct storage *storage)
{
    if (storage->type && storage->size % storage->type->size == 0)
        return storage->type;
    return scalar_type_of(SCALAR_UNSIGNED, storage->size % 4 ? 1 : 4);
}

static const char *element_text(struct bytes *scratch, const struct storage *storage, const uint8_t *element)
{
    const struct scalar_type *type = element_type(storage);
    scratch->size = 0;
    if (type == storage->type)
        print_scalar(scratch, type, element);
    else
        bytes_printf(scratch, "0x%0*" PRIx64, (int)type->size * 2, load_unsigned(element, type->size));
    return bytes_text(scratch);
}

void print_storage(struct arena *arena, const struct storage *storage)
{
    struct bytes scratch = {.arena = arena};
    uint32_t size = element_type(storage)->size;
    int column = printf("%s:", storage->name);
    for (size_t offset = 0; offset < storage->size; offset += size) {
        const char *text = element_text(&scratch, storage, storage->data + offset);
        if (column + 1 + (int)scratch.size > LINE_WIDTH)
            column = printf("\n  [%zu]", offset / size) - 1;
        column += printf(" %s", text);
    }
    printf("\n");
}

// Maps a float's bits to integers that count its representable values in order, with both zeros at the same place.
static uint64_t float_rank(const uint8_t *element, uint32_t size)
{
    uint64_t bits = load_unsigned(element, size), sign = (uint64_t)1 << (size * 8 - 1);
    return bits & sign ? sign - (bits ^ sign) : sign + bits;
}

static uint64_t ulp_distance(const uint8_t *a, const uint8_t *b, uint32_t size)
{
    uint64_t x = float_rank(a, size), y = float_rank(b, size);
    return x > y ? x - y : y - x;
}

static bool agree(const struct scalar_type *type, const uint8_t *a, const uint8_t *b, uint32_t ulp_tolerance)
{
    if (!memcmp(a, b, type->size) || type->kind != SCALAR_FLOAT)
        return !memcmp(a, b, type->size);
    double x = load_float(a, type->size), y = load_float(b, type->size);
    if (!isfinite(x) || !isfinite(y))
        return isnan(x) && isnan(y);
    return ulp_tolerance && ulp_distance(a, b, type->size) <= ulp_tolerance;
}

bool compare_storage(const struct command *command, const struct storage *storage, const uint8_t *other)
{
    struct bytes first = {.arena = command->arena}, second = {.arena = command->arena};
    const struct scalar_type *type = element_type(storage);
    size_t count = storage->size / type->size, differences = 0;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *a = storage->data + i * type->size, *b = other + i * type->size;
        if (agree(type, a, b, command->ulp_tolerance) || ++differences > SHOWN_DIFFERENCES)
            continue;
        printf("%s[%zu]: %s on %s, %s on %s", storage->name, i, element_text(&first, storage, a),
               device_kind_names[command->devices[0].kind], element_text(&second, storage, b),
               device_kind_names[command->devices[1].kind]);
        if (type->kind == SCALAR_FLOAT && isfinite(load_float(a, type->size)) && isfinite(load_float(b, type->size)))
            printf(" (%" PRIu64 " ulp)", ulp_distance(a, b, type->size));
        printf("\n");
    }
    if (differences)
        printf("%s: %zu of %zu values differ\n", storage->name, differences, count);
    else
        printf("%s: all %zu values agree\n", storage->name, count);
    return !differences;
}

static const char *file_of(const struct profile_line *line)
{
    return line->file && line->line ? line->file : "";
}

static int compare_lines(const void *a, const void *b)
{
    const struct profile_line *x = a, *y = b;
    int order = strcmp(file_of(x), file_of(y));
    return order ? order : (x->line > y->line) - (x->line < y->line);
}

// A source file, read from top to bottom. One that has gone shows empty lines.
struct listing {
    const char *file, *next;
    uint32_t line;
};

static const char *source_line(struct arena *arena, struct listing *listing, const struct profile_line *wanted)
{
    if (strcmp(listing->file, wanted->file) != 0) {
        struct bytes text = {.arena = arena};
        struct diagnostics ignored = {.text.arena = arena};
        if (is_same_file(wanted->file, wanted->file))
            read_file(wanted->file, LARGEST_FILE, &text, &ignored);
        *listing = (struct listing){wanted->file, bytes_text(&text), 1};
        printf("%s\n", wanted->file);
    }
    for (; listing->line < wanted->line && *listing->next; listing->next++)
        listing->line += *listing->next == '\n';
    return arena_string(arena, listing->next, strcspn(listing->next, "\r\n"));
}

void print_profile(struct arena *arena, const struct outcome *outcome)
{
    struct listing listing = {.file = ""};
    uint64_t tuples = 0, accesses = 0, cache_lines = 0;
    VECTOR(struct profile_line) lines = {.count = outcome->profile_count};
    lines.items = arena_copy(arena, outcome->profile, lines.count * sizeof *lines.items);
    qsort(lines.items, lines.count, sizeof *lines.items, compare_lines);
    vector_for_each (line, &lines) {
        tuples += line->tuples;
        accesses += line->accesses;
        cache_lines += line->cache_lines;
    }
    printf("%12s %6s %10s %11s %6s\n", "tuples", "share", "accesses", "cache_lines", "line");
    vector_for_each (line, &lines) {
        const char *text = *file_of(line) ? source_line(arena, &listing, line) : "(no source line)";
        printf("%12" PRIu64 " %5.1f%% %10" PRIu64 " %11" PRIu64 " %6u  %s\n", line->tuples,
               100.0 * (double)line->tuples / (double)MAX(tuples, 1), line->accesses, line->cache_lines, line->line,
               text);
    }
    printf("%12" PRIu64 " %6s %10" PRIu64 " %11" PRIu64 " %6s  total\n", tuples, "", accesses, cache_lines, "");
}
