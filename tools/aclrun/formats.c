// Buffers as files: raw bytes, NumPy's .npy, and PNG pictures, which are 8-bit RGBA in memory.
#include "aclrun.h"

#include "support/files.h"
#include "support/numbers.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

static const char npy_magic[] = "\x93NUMPY";
enum { NPY_MAGIC_SIZE = 6, NPY_LENGTH_OFFSET = 8, NPY_ALIGNMENT = 64 };

enum file_format format_of_path(const char *path)
{
    const char *dot = strrchr(path, '.');
    return !dot                       ? FORMAT_RAW
           : !strcasecmp(dot, ".npy") ? FORMAT_NPY
           : !strcasecmp(dot, ".npz") ? FORMAT_NPZ
           : !strcasecmp(dot, ".png") ? FORMAT_PNG
                                      : FORMAT_RAW;
}

struct image png_shape(uint32_t width, uint32_t height)
{
    return (struct image){IMAGE_2D, {ORDER_RGBA, CHANNEL_UNORM_INT8}, width, height, 1, 1};
}

static bool refuse(struct command *command, const struct storage *storage, const char *reason)
{
    return report_error_at(command->diagnostics, (struct location){.file = storage->path}, "%s", reason);
}

// The header is a Python dictionary. Returns the text of a key's value onwards, or "" if the key is missing.
static const char *npy_field(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

// A boolean is a byte, and a complex number is two floats.
static const struct scalar_type *npy_type(const char *description, size_t *item_size)
{
    if (!description[0] || !strchr("<|=", description[0]) || !description[1])
        return NULL;
    char kind = description[1];
    *item_size = strtoul(description + 2, NULL, 10);
    if (kind == 'c')
        return scalar_type_of(SCALAR_FLOAT, *item_size / 2);
    return scalar_type_of(kind == 'b' ? SCALAR_UNSIGNED : (enum scalar_kind)kind, *item_size);
}

static uint64_t npy_data_size(const char *shape, uint64_t item_size)
{
    while (shape += strspn(shape, "(, "), *shape >= '0' && *shape <= '9') {
        char *end;
        uint64_t extent = strtoull(shape, &end, 10);
        item_size = MIN(item_size * MIN(extent, LARGEST_FILE), (uint64_t)LARGEST_FILE + 1);
        shape = end;
    }
    return item_size;
}

static bool read_npy(struct command *command, struct storage *storage, const struct bytes *file)
{
    if (file->size < NPY_LENGTH_OFFSET + 4 || memcmp(file->data, npy_magic, NPY_MAGIC_SIZE) != 0)
        return refuse(command, storage, "not a NumPy array");
    size_t length_size = file->data[NPY_MAGIC_SIZE] == 1 ? 2 : 4, start = NPY_LENGTH_OFFSET + length_size;
    uint64_t end = start + load_unsigned(file->data + NPY_LENGTH_OFFSET, length_size);
    if (end > file->size)
        return refuse(command, storage, "the array is cut short");
    const char *header = arena_string(command->arena, (const char *)file->data + start, end - start);
    size_t item_size = 0;
    storage->type = npy_type(npy_field(header, "descr"), &item_size);
    if (!storage->type)
        return refuse(command, storage, "the array's elements are not little-endian numbers");
    if (*npy_field(header, "fortran_order") == 'T')
        return refuse(command, storage, "the array is in Fortran order: save numpy.ascontiguousarray() of it");
    if (npy_data_size(npy_field(header, "shape"), item_size) != file->size - end)
        return refuse(command, storage, "the array's data does not match its shape");
    bytes_append(&storage->npy_header, file->data, end);
    storage->data = file->data + end;
    storage->size = file->size - end;
    storage->must_match = true;
    return true;
}

void make_npy_header(struct storage *storage, const uint32_t *shape, uint32_t dimensions)
{
    const struct scalar_type *type = storage->type ? storage->type : scalar_type_of(SCALAR_UNSIGNED, 1);
    struct bytes *header = &storage->npy_header;
    storage->must_match = storage->type;
    bytes_append(header, npy_magic, NPY_MAGIC_SIZE);
    bytes_append(header, (uint8_t[]){1, 0, 0, 0}, 4);
    bytes_printf(header, "{'descr': '<%c%u', 'fortran_order': False, 'shape': (", type->kind, type->size);
    for (uint32_t i = 0; i < dimensions; i++)
        bytes_printf(header, "%u,", shape[i]);
    bytes_printf(header, ")}");
    bytes_printf(header, "%*s", (int)(align_up(header->size + 1, NPY_ALIGNMENT) - header->size), "\n");
    uint16_t length = (uint16_t)(header->size - NPY_LENGTH_OFFSET - sizeof length);
    memcpy(header->data + NPY_LENGTH_OFFSET, &length, sizeof length);
}

struct png_reading {
    struct command *command;
    struct storage *storage;
    FILE *file;
};

static void fail_png(png_structp png, png_const_charp reason)
{
    const struct png_reading *reading = png_get_error_ptr(png);
    refuse(reading->command, reading->storage, reason);
    png_longjmp(png, 1);
}

static void ignore_png_warning(png_structp png, png_const_charp warning)
{
    (void)png, (void)warning;
}

// A kernel wants the values that are stored, and libpng's simpler interface would correct them for gamma.
static bool decode_png(png_structp png, png_infop info, const struct png_reading *reading)
{
    struct storage *storage = reading->storage;
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_init_io(png, reading->file);
    png_read_info(png, info);
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xff, PNG_FILLER_AFTER);
    png_set_interlace_handling(png);
    png_read_update_info(png, info);
    storage->picture = png_shape(png_get_image_width(png, info), png_get_image_height(png, info));
    storage->size = png_get_rowbytes(png, info) * storage->picture.height;
    if (storage->size > LARGEST_FILE)
        png_error(png, "the picture takes 4 GiB or more");
    storage->data = arena_allocate(reading->command->arena, storage->size);
    png_bytepp rows = arena_array(reading->command->arena, png_bytep, storage->picture.height);
    for (size_t y = 0; y < storage->picture.height; y++)
        rows[y] = storage->data + y * png_get_rowbytes(png, info);
    png_read_image(png, rows);
    return true;
}

static bool read_png(struct command *command, struct storage *storage, const struct bytes *file)
{
    struct png_reading reading = {command, storage, fmemopen((void *)bytes_text(file), MAX(file->size, 1), "rb")};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &reading, fail_png, ignore_png_warning);
    png_infop info = png_create_info_struct(png);
    bool is_read = reading.file && info ? decode_png(png, info, &reading) : refuse(command, storage, "out of memory");
    png_destroy_read_struct(&png, &info, NULL);
    if (reading.file)
        fclose(reading.file);
    return is_read;
}

bool read_storage(struct command *command, struct storage *storage)
{
    struct bytes file = {.arena = command->arena};
    if (!read_file(storage->path, LARGEST_FILE, &file, command->diagnostics))
        return false;
    storage->data = file.data;
    storage->size = file.size;
    storage->is_read = true;
    return storage->format == FORMAT_RAW ||
           (storage->format == FORMAT_NPY ? read_npy : read_png)(command, storage, &file);
}

static bool encode(struct command *command, struct storage *storage, struct output_file *file)
{
    *file = (struct output_file){storage->path, storage->data, storage->size};
    if (storage->format == FORMAT_NPY) {
        bytes_append(&storage->npy_header, file->data, file->size);
        *file = (struct output_file){storage->path, storage->npy_header.data, storage->npy_header.size};
    }
    if (storage->format != FORMAT_PNG)
        return true;
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = storage->picture.width,
                     .height = storage->picture.height,
                     .format = PNG_FORMAT_RGBA};
    file->size = PNG_IMAGE_PNG_SIZE_MAX(png);
    void *encoded = arena_allocate(command->arena, file->size);
    file->data = encoded;
    return png_image_write_to_memory(&png, encoded, &file->size, 0, storage->data, 0, NULL) ||
           refuse(command, storage, png.message);
}

bool write_storages(struct command *command)
{
    struct output_file *files = arena_array(command->arena, struct output_file, command->storages.count);
    size_t count = 0;
    vector_for_each (storage, &command->storages)
        if ((*storage)->path && (*storage)->is_output && !encode(command, *storage, &files[count++]))
            return false;
    return write_files(files, count, command->diagnostics);
}
