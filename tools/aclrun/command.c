// The command line, apart from the meaning of the kernel's arguments.
#include "aclrun.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

const char *const device_kind_names[] = {"vulkan", "sim", "mali", "opencl"};

const char usage[] = "Usage: aclrun FILE [OPTION...] --global X[,Y[,Z]] ARG... [--then ...]\n"
                     "Run a kernel from a .spv, .bi or .cl file.\n"
                     "\n"
                     "The launch:\n"
                     "  --kernel NAME       the kernel to run, if the file has several\n"
                     "  --global X[,Y[,Z]]  the number of work-items\n"
                     "  --local X[,Y[,Z]]   the size of a work-group\n"
                     "  --offset X[,Y[,Z]]  the first global id\n"
                     "  --spec N=VALUE      set a specialisation constant (Vulkan)\n"
                     "  --then              start another launch, with its own options and ARGs\n"
                     "\n"
                     "Where it runs:\n"
                     "  --device NAME[:N]   vulkan, sim, mali or opencl; sim:g72 names a GPU\n"
                     "  --options TEXT      build options for a .cl file\n"
                     "  --compare [A,]B     run a .cl file on two devices, and show where results differ\n"
                     "  --ulp N             let compared floating-point results differ by N ulp\n"
                     "  --tuple-limit N     stop the simulator after N tuples in one work-group\n"
                     "  --table-error N     move the simulator's table results by up to N ulp\n"
                     "  --list-devices      list the devices of this machine\n"
                     "  --self-test         with no FILE: check a device against known answers\n"
                     "  --unproven          with --self-test: also try the Bifrost forms that aclbi avoids\n"
                     "\n"
                     "What is shown:\n"
                     "  --print             the contents of the output buffers\n"
                     "  --repeat N          the median time of N runs\n"
                     "  --stats             the device's statistics\n"
                     "  --profile           tuples and accesses by source line (simulator)\n"
                     "  --help, --version\n"
                     "\n"
                     "One ARG for each parameter of the kernel:\n"
                     "  in:PATH             a buffer read from a raw, .npy or .png file\n"
                     "  inout:PATH          the same, written back afterwards\n"
                     "  out:PATH:SIZE       a zeroed buffer, written afterwards; SIZE is BYTES,\n"
                     "                      TYPE:COUNT, TYPE:ROWSxCOLUMNS, or WIDTHxHEIGHT for a .png\n"
                     "  values:TYPE:V,V,..  a buffer of these values, for --print\n"
                     "  zeros:TYPE:COUNT    a zeroed buffer, for --print\n"
                     "  null                a null pointer\n"
                     "  local:BYTES         local memory\n"
                     "  TYPE:V[,V..]        a scalar or vector, such as int:5 or float2:1.5,-2\n"
                     "  hex:BYTES           any value, as bytes in memory order\n"
                     "  SHAPE:ORDER:CHANNEL:WxHxD:BUFFER\n"
                     "                      an image, such as image2d:rgba:float:64x64:in:PATH\n"
                     "  sampler:MODE,..     a sampler, such as sampler:normalized,repeat,linear\n";

static const struct option options[] = {
    {"kernel", required_argument, NULL, 'k'},      {"global", required_argument, NULL, 'g'},
    {"local", required_argument, NULL, 'l'},       {"offset", required_argument, NULL, 'o'},
    {"spec", required_argument, NULL, 's'},        {"then", no_argument, NULL, 't'},
    {"device", required_argument, NULL, 'd'},      {"options", required_argument, NULL, 'O'},
    {"compare", required_argument, NULL, 'c'},     {"ulp", required_argument, NULL, 'u'},
    {"list-devices", no_argument, NULL, 'L'},      {"print", no_argument, NULL, 'p'},
    {"repeat", required_argument, NULL, 'r'},      {"stats", no_argument, NULL, 'S'},
    {"profile", no_argument, NULL, 'P'},           {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},           {"table-error", required_argument, NULL, 'e'},
    {"tuple-limit", required_argument, NULL, 'T'}, {"self-test", no_argument, NULL, 'E'},
    {"unproven", no_argument, NULL, 'U'},          {0},
};

enum { MOST_REPEATS = 1000000 };

uint32_t parse_numbers(const char *text, char separator, uint32_t *numbers, uint32_t most)
{
    for (uint32_t count = 0; count < most && isdigit((unsigned char)*text);) {
        char *end;
        unsigned long long number = strtoull(text, &end, 10);
        if (number > UINT32_MAX || (*end && *end != separator))
            break;
        numbers[count++] = (uint32_t)number;
        if (!*end)
            return count;
        text = end + 1;
    }
    return 0;
}

static bool parse_size(struct command *command, const char *option, const char *text, uint32_t size[3], uint32_t least)
{
    struct launch *launch = &vector_last(&command->steps).launch;
    size[1] = size[2] = least;
    uint32_t count = parse_numbers(text, ',', size, 3);
    if (!count || size[0] < least || size[1] < least || size[2] < least)
        return report_error(command->diagnostics, "%s takes 1 to 3 numbers from %u to %u, as in 64,8; not '%s'", option,
                            least, UINT32_MAX, text);
    if (size == launch->global_size)
        launch->dimensions = count;
    return true;
}

static bool parse_device(struct command *command, const char *text, struct device_choice *choice)
{
    size_t length = strcspn(text, ":");
    *choice = (struct device_choice){.detail = text[length] ? text + length + 1 : NULL};
    for (; choice->kind < DEVICE_KIND_COUNT; choice->kind++)
        if (strlen(device_kind_names[choice->kind]) == length &&
            !strncmp(text, device_kind_names[choice->kind], length) && !strpbrk(text, ", "))
            return true;
    return report_error(command->diagnostics, "unknown device '%s': choose vulkan, sim, mali or opencl", text);
}

static bool parse_comparison(struct command *command, const char *text)
{
    const char *comma = strchr(text, ',');
    command->compares = true;
    command->has_device |= comma != NULL;
    if (comma && !parse_device(command, arena_string(command->arena, text, (size_t)(comma - text)), command->devices))
        return false;
    return parse_device(command, comma ? comma + 1 : text, &command->devices[1]);
}

static bool parse_specialisation(struct command *command, const char *text)
{
    size_t length = strcspn(text, "=");
    struct specialisation wanted = {.value = text + length + 1};
    if (!text[length] || !parse_numbers(arena_string(command->arena, text, length), 0, &wanted.id, 1))
        return report_error(command->diagnostics, "--spec takes N=VALUE, not '%s'", text);
    vector_push(command->arena, &vector_last(&command->steps).specialisations, wanted);
    return true;
}

static bool parse_count(struct command *command, const char *option, const char *text, uint32_t least, uint32_t most,
                        uint32_t *count)
{
    return (parse_numbers(text, 0, count, 1) && *count >= least && *count <= most) ||
           report_error(command->diagnostics, "%s takes a number from %u to %u, not '%s'", option, least, most, text);
}

static void add_word(struct command *command, const char *word)
{
    if (command->path)
        vector_push(command->arena, &vector_last(&command->steps).argument_texts, word);
    else
        command->path = word;
}

static bool apply_option(struct command *command, int letter, const char *value)
{
    struct step *step = &vector_last(&command->steps);
    switch (letter) {
    case 'g': return parse_size(command, "--global", value, step->launch.global_size, 1);
    case 'l': return parse_size(command, "--local", value, step->launch.local_size, 1);
    case 'o': return parse_size(command, "--offset", value, step->launch.global_offset, 0);
    case 's': return parse_specialisation(command, value);
    case 'c': return parse_comparison(command, value);
    case 'u': return parse_count(command, "--ulp", value, 0, UINT32_MAX, &command->ulp_tolerance);
    case 'r': return parse_count(command, "--repeat", value, 1, MOST_REPEATS, &command->repeat_count);
    case 'e': return parse_count(command, "--table-error", value, 0, INT16_MAX, &command->table_error);
    case 'T': return parse_count(command, "--tuple-limit", value, 1, UINT32_MAX, &command->tuple_limit);
    case 'd': command->has_device = true; return parse_device(command, value, command->devices);
    case 'k': step->kernel_name = value; break;
    case 't': vector_push(command->arena, &command->steps, (struct step){.kernel_name = step->kernel_name}); break;
    case 'O': command->build_options = arena_printf(command->arena, "%s %s", command->build_options, value); break;
    case 'L': command->lists_devices = true; break;
    case 'E': command->tests_itself = true; break;
    case 'U': command->tries_unproven = true; break;
    case 'p': command->prints = true; break;
    case 'S': command->shows_stats = true; break;
    case 'P': command->shows_profile = true; break;
    case 'h': command->shows_help = true; break;
    case 'V': command->shows_version = true; break;
    default: add_word(command, value);
    }
    return true;
}

static bool finish_step(struct command *command, struct step *step)
{
    struct launch *launch = &step->launch;
    if (!launch->dimensions)
        return report_error(command->diagnostics, "no --global size was given");
    for (uint32_t axis = launch->dimensions; axis < 3; axis++)
        if (launch->local_size[axis] > 1 || launch->global_offset[axis])
            return report_error(command->diagnostics, "--local or --offset has more dimensions than --global");
    launch->specialisations = step->specialisations.items;
    launch->specialisation_count = step->specialisations.count;
    launch->wants_profile = command->shows_profile;
    return true;
}

bool parse_command(struct command *command, int argc, char **argv)
{
    command->build_options = "";
    vector_push(command->arena, &command->steps, (struct step){0});
    for (int letter, start = 1; (letter = getopt_long(argc, argv, "-:h", options, NULL)) != -1; start = optind) {
        if (letter == ':')
            return report_error(command->diagnostics, "%s needs a value", argv[start]);
        if (letter == '?')
            return report_error(command->diagnostics, "unknown option '%s'; see aclrun --help", argv[start]);
        if (!apply_option(command, letter, optarg))
            return false;
    }
    for (int i = optind; i < argc; i++)
        add_word(command, argv[i]);
    if (command->shows_help || command->shows_version || command->lists_devices)
        return true;
    if (command->tests_itself)
        return !command->path ||
               report_error(command->diagnostics, "--self-test takes no file, but was given '%s'", command->path);
    if (command->tries_unproven)
        return report_error(command->diagnostics, "--unproven needs --self-test");
    if (!command->path)
        return report_error(command->diagnostics, "no file was given; see aclrun --help");
    vector_for_each (step, &command->steps)
        if (!finish_step(command, step))
            return false;
    return true;
}
