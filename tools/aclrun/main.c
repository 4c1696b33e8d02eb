// aclrun: runs kernels on Vulkan, on a Mali or its simulator, or on OpenCL. Files change only after every launch has
// run.
#include "aclrun.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PROGRESS_DELAY_MS = 500, PROGRESS_INTERVAL_MS = 100 };

struct progress {
    const char *kernel_name;
    double next_ms;
    bool is_shown;
};

static void show_progress(void *context, uint64_t groups_done, uint64_t group_count)
{
    struct progress *progress = context;
    if (clock_ms() < progress->next_ms)
        return;
    progress->next_ms = clock_ms() + PROGRESS_INTERVAL_MS;
    progress->is_shown = true;
    fprintf(stderr, "\r%s: %ju of %ju work-groups\033[K", progress->kernel_name, (uintmax_t)groups_done,
            (uintmax_t)group_count);
}

static bool find_kernel(struct command *command, const struct device_program *program, struct step *step)
{
    struct bytes names = {.arena = command->arena};
    uint32_t *index = &step->launch.kernel;
    for (*index = 0; *index < program->kernel_count; ++*index)
        if (step->kernel_name ? !strcmp(step->kernel_name, program->kernels[*index].name) : program->kernel_count == 1)
            return true;
    for (uint32_t i = 0; i < program->kernel_count; i++)
        bytes_printf(&names, "%s %s", i ? "," : "", program->kernels[i].name);
    struct location file = {.file = command->path};
    if (!program->kernel_count)
        return report_error_at(command->diagnostics, file, "there is no kernel");
    if (!step->kernel_name)
        return report_error_at(command->diagnostics, file, "choose a kernel with --kernel:%s", bytes_text(&names));
    return report_error_at(command->diagnostics, file, "there is no kernel '%s', only%s", step->kernel_name,
                           bytes_text(&names));
}

// Copies of the output buffers, in step with command->storages.
static uint8_t **save_outputs(struct command *command)
{
    uint8_t **saved = arena_array(command->arena, uint8_t *, command->storages.count);
    for (uint32_t i = 0; i < command->storages.count; i++) {
        const struct buffer *buffer = &command->storages.items[i]->buffer;
        saved[i] = buffer->is_output ? arena_copy(command->arena, buffer->data, buffer->size) : NULL;
    }
    return saved;
}

static void restore_outputs(struct command *command, uint8_t *const *saved)
{
    for (uint32_t i = 0; i < command->storages.count; i++)
        if (saved[i])
            memcpy(command->storages.items[i]->buffer.data, saved[i], command->storages.items[i]->buffer.size);
}

static bool launch_once(struct device *device, struct device_program *program, struct launch launch,
                        struct launch_result *result)
{
    struct progress progress = {program->kernels[launch.kernel].name, clock_ms() + PROGRESS_DELAY_MS, false};
    launch.progress = isatty(STDERR_FILENO) ? show_progress : NULL;
    launch.progress_context = &progress;
    bool has_run = launch_kernel(device, program, &launch, result);
    if (progress.is_shown)
        fputs("\r\033[K", stderr);
    return has_run;
}

static int compare_times(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

// Each run starts from the same buffers.
static bool launch_repeatedly(struct command *command, struct device *device, struct device_program *program,
                              const struct launch *launch, struct launch_result *result)
{
    uint32_t count = command->repeat_count;
    uint8_t **initial = save_outputs(command);
    double *times = arena_array(command->arena, double, count);
    for (uint32_t i = 0; i < count; i++) {
        struct arena scratch = {0};
        struct launch_result discarded = {.printed.arena = &scratch}, *this = i + 1 < count ? &discarded : result;
        restore_outputs(command, initial);
        bool has_run = launch_once(device, program, *launch, this);
        times[i] = this->kernel_ms;
        arena_free(&scratch);
        if (!has_run)
            return false;
    }
    qsort(times, count, sizeof *times, compare_times);
    result->kernel_ms = (times[(count - 1) / 2] + times[count / 2]) / 2;
    return true;
}

static bool run_step(struct command *command, struct device *device, struct device_program *program, struct step *step)
{
    struct launch_result result = {.printed.arena = command->arena};
    if (!find_kernel(command, program, step))
        return false;
    fit_arguments(command->arena, &step->launch, &program->kernels[step->launch.kernel]);
    fflush(stdout);
    if (command->repeat_count ? !launch_repeatedly(command, device, program, &step->launch, &result)
                              : !launch_once(device, program, step->launch, &result))
        return false;

    fwrite(bytes_text(&result.printed), 1, result.printed.size, stdout);
    if (command->repeat_count || (command->shows_stats && !result.statistics.count))
        printf("kernel_ms: %.5f\n", result.kernel_ms);
    if (command->shows_stats)
        vector_for_each (statistic, &result.statistics)
            printf("%s: %ju\n", statistic->name, (uintmax_t)statistic->value);
    if (command->shows_profile && result.profile.count)
        print_profile(command->arena, &result);
    return true;
}

static bool run_on(struct command *command, struct device_choice choice, const struct program_source *source)
{
    struct device *device = open_device(command, command->diagnostics, choice);
    if (!device)
        return false;
    struct device_program *program = load_program(command, choice.kind, device, source);
    bool has_run = program != NULL;
    vector_for_each (step, &command->steps)
        has_run = has_run && run_step(command, device, program, step);
    device->close(device);
    return has_run;
}

// Leaves the first device's results in the buffers.
static bool run_and_compare(struct command *command, const struct program_source *source, bool *do_agree)
{
    uint8_t **initial = save_outputs(command);
    if (!run_on(command, command->devices[1], source))
        return false;
    uint8_t **other = save_outputs(command);
    restore_outputs(command, initial);
    if (!run_on(command, command->devices[0], source))
        return false;
    for (uint32_t i = 0; i < command->storages.count; i++)
        if (other[i])
            *do_agree &= compare_storage(command, command->storages.items[i], other[i]);
    return true;
}

static bool run(struct command *command)
{
    struct program_source source;
    bool do_agree = true;
    if (!read_program(command, &source) || !load_arguments(command) ||
        !(command->compares ? run_and_compare(command, &source, &do_agree)
                            : run_on(command, command->devices[0], &source)))
        return false;
    vector_for_each (storage, &command->storages)
        if (command->prints && (*storage)->buffer.is_output)
            print_storage(command->arena, *storage);
    fflush(stdout);
    return write_storages(command) && do_agree;
}

int main(int argc, char **argv)
{
    struct arena arena = {0};
    struct diagnostics diagnostics = {.text.arena = &arena, .colour = isatty(STDERR_FILENO) && !getenv("NO_COLOR")};
    struct command command = {.arena = &arena, .diagnostics = &diagnostics};
    bool has_succeeded = parse_command(&command, argc, argv);
    if (has_succeeded && command.shows_help)
        fputs(usage, stdout);
    else if (has_succeeded && command.shows_version)
        puts("aclrun " ACLRUN_VERSION);
    else if (has_succeeded && command.lists_devices)
        list_devices(&command);
    else if (has_succeeded)
        has_succeeded = run(&command);
    if (fflush(stdout) || ferror(stdout))
        has_succeeded = report_error(&diagnostics, "cannot write to standard output: %m");
    fputs(bytes_text(&diagnostics.text), stderr);
    arena_free(&arena);
    return has_succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
