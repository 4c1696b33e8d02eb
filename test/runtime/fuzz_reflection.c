// A libFuzzer entry point for the reflection reader, and for the printf formats that it reads.
#include "runtime/printf.h"
#include "runtime/vulkan/reflection.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Formats one record for each of the module's formats, with the module's last bytes as the arguments.
static void print_each_format(const struct reflection *reflection, const uint8_t *data, size_t size,
                              struct diagnostics *diagnostics)
{
    enum { MOST_FORMATS = 8, ARGUMENT_BYTES = 256 };
    size_t taken = size < ARGUMENT_BYTES ? size : ARGUMENT_BYTES;
    for (uint32_t id = 0; id < reflection->printf_formats.count && id < MOST_FORMATS; id++) {
        struct bytes buffer = {.arena = diagnostics->text.arena}, text = buffer;
        bytes_append(&buffer, (uint32_t[]){ARGUMENT_BYTES / 4, id}, 2 * sizeof(uint32_t));
        bytes_append(&buffer, data + size - taken, taken);
        format_printf_buffer(&text, reflection->printf_formats.items, reflection->printf_formats.count, buffer.data,
                             buffer.size, diagnostics);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct diagnostics diagnostics = {.text.arena = &arena};
    struct program_source source = {.name = "input", .data = data, .size = size};
    struct reflection reflection;
    if (read_reflection(&arena, &source, &reflection, &diagnostics)) {
        print_each_format(&reflection, data, size, &diagnostics);
        find_local_variables(&arena, &arena, source.data, size / 4, &reflection);
        allow_overlapping_buffers(&arena, source.data, size / 4);
    }
    arena_free(&arena);
    return 0;
}
