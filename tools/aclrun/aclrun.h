// What the parts of aclrun share.
#ifndef ACLC_ACLRUN_H
#define ACLC_ACLRUN_H

#include "runtime/device.h"
#include "runtime/scalar.h"

#define LARGEST_FILE ((size_t)UINT32_MAX)

enum device_kind { DEVICE_VULKAN, DEVICE_SIMULATOR, DEVICE_MALI, DEVICE_OPENCL, DEVICE_KIND_COUNT };

struct device_choice {
    enum device_kind kind;
    uint32_t index;
};

extern const char *const device_kind_names[DEVICE_KIND_COUNT];

enum file_format { FORMAT_RAW, FORMAT_NPY, FORMAT_PNG };

// A buffer and where it comes from. Arguments that name the same file share one.
struct storage {
    struct buffer buffer;
    const char *path; // null if it lives only in memory
    const char *name; // for reports
    enum file_format format;
    const struct scalar_type *type; // null if unknown
    struct bytes npy_header;
    struct image picture; // the shape of a PNG
};

// One launch of the command line.
struct step {
    const char *kernel_name;
    struct launch launch;
    VECTOR(const char *) argument_texts;
    VECTOR(struct specialisation) specialisations;
};

struct command {
    struct arena *arena;
    struct diagnostics *diagnostics;
    const char *path, *build_options;
    struct device_choice devices[2]; // the second is what the first is compared with
    bool has_device, compares, lists_devices, prints, shows_stats, shows_profile, shows_help, shows_version;
    uint32_t repeat_count; // 0 when no timing is wanted
    uint32_t ulp_tolerance, table_error, tuple_limit;
    VECTOR(struct step) steps;
    VECTOR(struct storage *) storages;
};

static inline struct storage *storage_of(struct buffer *buffer)
{
    return (struct storage *)buffer;
}

// command.c
extern const char usage[];
bool parse_command(struct command *command, int argc, char **argv);
// Reads up to `most` numbers with `separator` between them. Returns how many, or 0 if the text is anything else.
uint32_t parse_numbers(const char *text, char separator, uint32_t *numbers, uint32_t most);

// arguments.c. Reads the files, and fills each step's launch.arguments.
bool load_arguments(struct command *command);
// Settles what only the kernel can: whether a PNG is an image or a buffer, and a raw buffer's element type.
void fit_arguments(struct arena *arena, struct launch *launch, const struct kernel_interface *kernel);

// formats.c
enum file_format format_of_path(const char *path);
struct image png_shape(uint32_t width, uint32_t height);
bool read_storage(struct command *command, struct storage *storage);
void make_npy_header(struct storage *storage, const uint32_t *shape, uint32_t dimensions);
bool write_storages(struct command *command);

// program.c
struct device *open_device(const struct command *command, struct diagnostics *diagnostics, struct device_choice choice);
// Reads the program's file, and settles which device runs it.
bool read_program(struct command *command, struct program_source *source);
// Compiles OpenCL C first, unless the device does that itself.
struct device_program *load_program(struct command *command, enum device_kind kind, struct device *device,
                                    const struct program_source *source);

// report.c. These write to standard output.
void list_devices(const struct command *command);
void print_storage(struct arena *arena, const struct storage *storage);
// Returns whether the storage, as the first device left it, agrees with the second device's `other`.
bool compare_storage(const struct command *command, const struct storage *storage, const uint8_t *other);
void print_profile(struct arena *arena, struct launch_result *result);

#endif
