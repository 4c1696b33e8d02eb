// What the parts of aclrun share.
#ifndef ACLC_ACLRUN_H
#define ACLC_ACLRUN_H

#include "interface/scalar.h"
#include "runtime/device.h"
#include "support/vector.h"

#define LARGEST_FILE ((size_t)UINT32_MAX)

struct device_choice {
    enum device_kind kind;
    const char *detail; // what follows the colon, or null
};

extern const char *const device_kind_names[DEVICE_KIND_COUNT];

enum file_format { FORMAT_RAW, FORMAT_NPY, FORMAT_NPZ, FORMAT_PNG };

// A buffer and where it comes from. Arguments that name the same file share one.
struct storage {
    uint8_t *data;
    size_t size;
    bool is_output;
    const char *path; // null if it lives only in memory
    const char *name; // for reports
    enum file_format format;
    const struct scalar_type *type; // null if unknown
    bool must_match;                // the type is that of its values, and not just a way to count or show them
    struct bytes npy_header;
    struct image picture;    // the shape of a PNG
    const struct step *step; // that first names it
    bool is_read;            // from its file

    // On the device. At most one of the two has the newest contents.
    struct device_memory *memory;
    struct device_image *image;
    struct image image_shape;
    struct place newest;
};

// One ARG.
struct step_argument {
    struct launch_argument passed;
    struct storage *storage; // of a buffer or an image; null for a null pointer
    struct image image;
    const struct scalar_type *type; // of a value's lanes; null if it was given as bytes
};

// One launch of the command line.
struct step {
    const char *kernel_name;
    struct launch launch;
    VECTOR(const char *) argument_texts;
    struct step_argument *arguments;
    VECTOR(struct specialisation) specialisations;
};

struct command {
    struct arena *arena;
    struct diagnostics *diagnostics;
    const char *path, *build_options;
    struct device_choice devices[2]; // the second is what the first is compared with
    bool has_device, compares, lists_devices, prints, shows_stats, shows_profile, shows_help, shows_version;
    bool tests_itself, tries_unproven;
    uint32_t repeat_count; // 0 when no timing is wanted
    uint32_t ulp_tolerance, table_error, tuple_limit;
    VECTOR(struct step) steps;
    VECTOR(struct storage *) storages;
};

// command.c
extern const char usage[];
bool parse_command(struct command *command, int argc, char **argv);
// Reads up to `most` numbers with `separator` between them. Returns how many, or 0 if the text is anything else.
uint32_t parse_numbers(const char *text, char separator, uint32_t *numbers, uint32_t most);

// arguments.c. Reads the files, and fills each step's arguments.
bool load_arguments(struct command *command);

// types.c
// The type of the scalars in "float", "uint4" or "short2*"; null for anything else.
const struct scalar_type *lane_type(const char *name, const char **suffix);
const struct scalar_type *channel_scalar(enum channel_type type);
// Settles what only the kernel can: whether a PNG is an image or a buffer, and a raw buffer's element type. Refuses
// numbers that the kernel would read as another type.
bool fit_arguments(struct command *command, struct step *step, const struct signature *signature);

// formats.c
enum file_format format_of_path(const char *path);
struct image png_shape(uint32_t width, uint32_t height);
bool read_storage(struct command *command, struct storage *storage);
void make_npy_header(struct storage *storage, const uint32_t *shape, uint32_t dimensions);
bool write_storages(struct command *command);

// system_opencl.c
uint32_t open_system_opencl(const char *detail, struct device **devices, uint32_t most, struct device_error *error);

// program.c
// Returns how many, having filled `error` if that is none.
uint32_t open_devices(struct arena *arena, struct device_choice choice, const struct device_settings *settings,
                      struct device **devices, uint32_t most, struct device_error *error);
// Adds the device layer's text to the command's messages. Returns false.
bool pass_on(struct command *command, const char *text);
// Reads the program's file, and settles which device runs it.
bool read_program(struct command *command, struct program_source *source);

struct loaded_program {
    struct device_program *program;
    struct signature *signatures; // with the types that the compiler knew, if it ran
    uint32_t kernel_count;
};

// What the launches call for, as a set of compile_need, so that source runs with no flag from the user.
unsigned needs_of(const struct command *command, enum device_kind kind);
// Compiles OpenCL C first, unless the device does that itself.
bool load_program(struct command *command, struct device *device, const struct program_source *source, unsigned needs,
                  struct loaded_program *loaded);

// launches.c. Runs every step, and leaves the results in the output storages.
bool run_steps(struct command *command, struct device_choice choice, const struct program_source *source);

// self_test/. Prints a report, and returns whether no check failed.
bool run_self_test(struct command *command);

// report.c
// The first line of an error, without "error: ".
const char *reason_in(struct arena *arena, const char *text);
// These write to standard output.
void list_devices(const struct command *command);
void print_storage(struct arena *arena, const struct storage *storage);
// Returns whether the storage, as the first device left it, agrees with the second device's `other`.
bool compare_storage(const struct command *command, const struct storage *storage, const uint8_t *other);
void print_profile(struct arena *arena, const struct outcome *outcome);

#endif
