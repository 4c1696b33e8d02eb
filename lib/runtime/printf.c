// OpenCL's printf is C's with vectors, so each lane of each argument is handed to the C library's.
#include "runtime/printf.h"

#include "interface/scalar.h"

#include <locale.h>
#include <string.h>

enum { WORD = 4, LONGEST_NUMBER = 5 }; // a width or precision past 99,999 is taken for damage

struct conversion {
    const char *start; // the '%', followed by flags, width and precision
    int prefix_length; // of those
    uint32_t lanes;
    uint32_t lane_size; // from the length modifier; 0 if there is none
    char letter;
};

struct printer {
    struct bytes *text;
    const struct printf_format *entries;
    uint32_t entry_count;
};

static const struct printf_format *find_entry(const struct printer *printer, const uint8_t *id_bytes)
{
    uint64_t id = load_unsigned(id_bytes, WORD);
    return id < printer->entry_count && printer->entries[id].text ? &printer->entries[id] : NULL;
}

static bool skip(const char **next, const char *word)
{
    bool is_there = !strncmp(*next, word, strlen(word));
    *next += is_there ? strlen(word) : 0;
    return is_there;
}

static bool skip_number(const char **next)
{
    size_t length = strspn(*next, "0123456789");
    *next += length;
    return length <= LONGEST_NUMBER;
}

// Returns where the conversion ends, or null if it is malformed.
static const char *parse_conversion(const char *start, struct conversion *conversion)
{
    const char *next = start + 1 + strspn(start + 1, "-+ #0");
    if (!skip_number(&next) || (skip(&next, ".") && !skip_number(&next)))
        return NULL;
    *conversion = (struct conversion){.start = start, .prefix_length = (int)(next - start), .lanes = 1};
    if (skip(&next, "v16"))
        conversion->lanes = 16;
    else if (next[0] == 'v' && next[1] && strchr("2348", next[1])) {
        conversion->lanes = (uint32_t)(next[1] - '0');
        next += 2;
    }
    if (skip(&next, "hh"))
        conversion->lane_size = 1;
    else if (skip(&next, "hl"))
        conversion->lane_size = 4;
    else if (skip(&next, "h"))
        conversion->lane_size = 2;
    else if (skip(&next, "ll") || skip(&next, "l") || skip(&next, "z"))
        conversion->lane_size = 8;
    conversion->letter = *next;
    return *next && strchr("diouxXfFeEgGaAcsp", *next) ? next + 1 : NULL;
}

// A scalar fills its whole argument, though "%hhd" then shows only part. A vector's argument may end in padding.
static uint32_t stored_lane_size(const struct conversion *conversion, uint32_t argument_size)
{
    if (conversion->lanes == 1)
        return argument_size;
    if (conversion->lane_size && conversion->lane_size * conversion->lanes <= argument_size)
        return conversion->lane_size;
    return argument_size / (conversion->lanes == 3 && argument_size % 3 ? 4 : conversion->lanes);
}

static bool print_lane(const struct printer *printer, const struct conversion *conversion, const uint8_t *data,
                       uint32_t size)
{
    struct bytes *text = printer->text;
    char letter = conversion->letter;
    bool is_integer = strchr("diouxX", letter);
    const char *format = arena_printf(text->arena, "%.*s%s%c", conversion->prefix_length, conversion->start,
                                      is_integer ? "ll" : "", letter);
    uint32_t shown_size = conversion->lane_size && conversion->lane_size < size ? conversion->lane_size : size;
    if (!scalar_type_of(SCALAR_UNSIGNED, size))
        return false;
    if (letter == 'd' || letter == 'i')
        bytes_printf(text, format, (long long)load_signed(data, shown_size));
    else if (is_integer)
        bytes_printf(text, format, (unsigned long long)load_unsigned(data, shown_size));
    else if (letter == 'c')
        bytes_printf(text, format, *data);
    else if (letter == 'p')
        bytes_printf(text, "0x%llx", (unsigned long long)load_unsigned(data, size));
    else if (letter == 's' && size >= WORD && find_entry(printer, data))
        bytes_printf(text, format, find_entry(printer, data)->text);
    else if (letter != 's' && size > 1)
        bytes_printf(text, format, load_float(data, size));
    else
        return false;
    return true;
}

static bool print_argument(const struct printer *printer, const struct conversion *conversion, const uint8_t *data,
                           uint32_t size)
{
    uint32_t lane_size = stored_lane_size(conversion, size);
    for (size_t lane = 0; lane < conversion->lanes; lane++) {
        bytes_append(printer->text, ",", lane > 0);
        if (!print_lane(printer, conversion, data + lane * lane_size, lane_size))
            return false;
    }
    return true;
}

// A conversion that is malformed, or has no argument to suit it, is shown as it was written.
static void print_record(const struct printer *printer, const struct printf_format *entry, const uint8_t *data)
{
    const char *next = entry->text;
    for (uint32_t argument = 0; *next;) {
        size_t plain_length = strcspn(next, "%");
        bytes_append(printer->text, next, plain_length);
        next += plain_length;
        if (!*next)
            break;
        struct conversion conversion;
        const char *end = argument < entry->argument_count ? parse_conversion(next, &conversion) : NULL;
        if (!end) {
            bytes_append(printer->text, "%", 1);
            next += next[1] == '%' ? 2 : 1;
            continue;
        }
        if (!print_argument(printer, &conversion, data, entry->argument_sizes[argument]))
            bytes_append(printer->text, next, (size_t)(end - next));
        data += entry->argument_sizes[argument++];
        next = end;
    }
}

bool format_printf_buffer(struct bytes *text, const struct printf_format *entries, uint32_t entry_count,
                          const uint8_t *buffer, size_t size, struct diagnostics *diagnostics)
{
    const struct printer printer = {text, entries, entry_count};
    uint64_t claimed = size < WORD ? 0 : (load_unsigned(buffer, WORD) + 1) * WORD;
    uint64_t end = claimed < size ? claimed : size;
    for (uint64_t position = WORD; position + WORD <= end;) {
        const struct printf_format *entry = find_entry(&printer, buffer + position);
        if (!entry)
            return report_error(diagnostics, "the printf buffer holds a record that matches no format");
        uint64_t record_size = WORD;
        for (uint32_t i = 0; i < entry->argument_count; i++)
            record_size += entry->argument_sizes[i];
        if (position + record_size > end)
            break;
        print_record(&printer, entry, buffer + position + WORD);
        position += (record_size + WORD - 1) / WORD * WORD;
    }
    if (claimed > size)
        bytes_printf(&diagnostics->text, "warning: the printf buffer of %zu bytes was too small, and output was lost\n",
                     size);
    return true;
}

bool collect_printed(struct call *call, const struct printf_format *entries, uint32_t entry_count,
                     const uint8_t *buffer, size_t size, struct outcome *outcome)
{
    struct bytes text = {.arena = &call->scratch};
    // The application's locale could make the decimal point a comma.
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), previous = uselocale(plain);
    bool is_formatted = format_printf_buffer(&text, entries, entry_count, buffer, size, &call->diagnostics);
    freelocale(uselocale(previous));
    outcome->printed = bytes_text(&text);
    outcome->printed_size = text.size;
    return is_formatted;
}
