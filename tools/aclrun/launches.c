// Runs the command line's launches on one device. A buffer goes there when it is first needed, stays at the same
// address from launch to launch, and comes back at the end.
#include "aclrun.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PROGRESS_DELAY_NS = 500000000, PROGRESS_INTERVAL_NS = 100000000 };

struct session {
    struct command *command;
    struct device *device;
    struct device_queue *queue;
    struct loaded_program loaded;
    struct device_error error;
    VECTOR(struct device_memory *) buffers; // so far; a kernel may have stored any one's address

    // Of the command that is running.
    bool has_failed;
    const char *kernel_name;
    uint64_t next_progress_ns;
    bool shows_progress;
    double *times; // of the step's runs so far
    uint32_t time_count;
};

static void show_progress(void *context, uint64_t groups_done, uint64_t group_count)
{
    struct session *session = context;
    if (device_clock_ns() < session->next_progress_ns)
        return;
    session->next_progress_ns = device_clock_ns() + PROGRESS_INTERVAL_NS;
    session->shows_progress = true;
    fprintf(stderr, "\r%s: %ju of %ju work-groups\033[K", session->kernel_name, (uintmax_t)groups_done,
            (uintmax_t)group_count);
}

static void note_outcome(void *context, const struct outcome *outcome)
{
    struct session *session = context;
    session->has_failed = outcome->status != DEVICE_OK;
    pass_on(session->command, outcome->error);
}

static int compare_times(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

// Of repeated runs, only the last is shown, with the median time.
static void show_outcome(void *context, const struct outcome *outcome)
{
    struct session *session = context;
    const struct command *command = session->command;
    if (session->shows_progress)
        fputs("\r\033[K", stderr);
    session->shows_progress = false;
    session->times[session->time_count++] = (double)(outcome->end_ns - outcome->start_ns) / 1e6;
    uint32_t count = session->time_count;
    if (outcome->status || count >= command->repeat_count)
        note_outcome(session, outcome);
    if (outcome->status || count < command->repeat_count)
        return;
    fwrite(outcome->printed, 1, outcome->printed_size, stdout);
    qsort(session->times, count, sizeof *session->times, compare_times);
    if (command->repeat_count || (command->shows_stats && !outcome->statistic_count))
        printf("kernel_ms: %.5f\n", (session->times[(count - 1) / 2] + session->times[count / 2]) / 2);
    for (uint32_t i = 0; command->shows_stats && i < outcome->statistic_count; i++)
        printf("%s: %ju\n", outcome->statistics[i].name, (uintmax_t)outcome->statistics[i].value);
    if (command->shows_profile && outcome->profile_count)
        print_profile(command->arena, outcome);
}

static bool run(struct session *session, struct device_command *command, bool is_launch)
{
    if (!command)
        return pass_on(session->command, session->error.text);
    struct completion completion = {is_launch ? show_outcome : note_outcome, session, is_launch};
    queue_wait(session->queue, queue_push(session->queue, command, &completion));
    return !session->has_failed;
}

// Between the host and the storage's newest place.
static bool copy(struct session *session, struct storage *storage, bool is_to_host)
{
    const struct image *image = &storage->image_shape;
    uint64_t extent[] = {storage->size, 1, 1};
    if (storage->newest.image) {
        extent[0] = (uint64_t)image_texel_size(image->format) * image->width;
        extent[1] = image->height;
        extent[2] = (uint64_t)image->depth * image->layers;
    }
    const struct place host = {.host = storage->data}, *device = &storage->newest;
    return run(session,
               command_copy(session->device, is_to_host ? &host : device, is_to_host ? device : &host, extent,
                            &session->error),
               false);
}

static bool fetch(struct session *session, struct storage *storage)
{
    return (!storage->newest.memory && !storage->newest.image) || copy(session, storage, true);
}

static bool is_ready_for(const struct storage *storage, const struct step_argument *argument)
{
    if (argument->passed.kind != ARGUMENT_IMAGE)
        return storage->newest.memory;
    return storage->newest.image && !memcmp(&storage->image_shape, &argument->image, sizeof argument->image);
}

// Devices keep images in their own layouts, so bytes that change between a buffer and an image go by way of the host.
static bool send(struct session *session, const struct step_argument *argument)
{
    struct storage *storage = argument->storage;
    if (!fetch(session, storage))
        return false;
    image_release(storage->image);
    storage->image = NULL;
    if (argument->passed.kind == ARGUMENT_IMAGE) {
        storage->image_shape = argument->image;
        storage->image = image_create(session->device, &argument->image, NULL, &session->error);
        storage->newest = (struct place){.image = storage->image};
    } else {
        if (!storage->memory &&
            (storage->memory = memory_create(session->device, storage->size, NULL, &session->error)))
            vector_push(session->command->arena, &session->buffers, storage->memory);
        storage->newest = (struct place){.memory = storage->memory};
    }
    if (!storage->newest.memory && !storage->newest.image)
        return pass_on(session->command, session->error.text);
    return copy(session, storage, false);
}

static bool check_sharing(struct session *session, const struct step *step, const struct signature *signature,
                          uint32_t position)
{
    struct arena *arena = session->command->arena;
    for (uint32_t i = 0; i < position && position < signature->argument_count; i++)
        if (step->arguments[i].storage == step->arguments[position].storage)
            return report_error(
                session->command->diagnostics, "%s and %s share memory, but not as two buffers or as one image",
                describe_parameter(arena, signature, i), describe_parameter(arena, signature, position));
    return true;
}

static bool place_arguments(struct session *session, struct step *step, const struct signature *signature)
{
    struct launch_argument *passed =
        arena_array(session->command->arena, struct launch_argument, step->launch.argument_count);
    step->launch.reachable_count = session->buffers.count;
    for (uint32_t i = 0; i < step->launch.argument_count; i++) {
        const struct step_argument *argument = &step->arguments[i];
        passed[i] = argument->passed;
        if (!argument->storage)
            continue;
        if (!is_ready_for(argument->storage, argument) &&
            (!check_sharing(session, step, signature, i) || !send(session, argument)))
            return false;
        passed[i].memory = argument->storage->newest.memory;
        passed[i].image = argument->storage->newest.image;
        passed[i].size = argument->storage->size;
    }
    step->launch.arguments = passed;
    step->launch.reachable = session->buffers.items;
    return true;
}

static bool find_kernel(struct command *command, const struct loaded_program *loaded, struct step *step)
{
    struct bytes names = {.arena = command->arena};
    uint32_t *index = &step->launch.kernel;
    for (*index = 0; *index < loaded->kernel_count; ++*index)
        if (step->kernel_name ? !strcmp(step->kernel_name, loaded->signatures[*index].name) : loaded->kernel_count == 1)
            return true;
    for (uint32_t i = 0; i < loaded->kernel_count; i++)
        bytes_printf(&names, "%s %s", i ? "," : "", loaded->signatures[i].name);
    struct location file = {.file = command->path};
    if (!loaded->kernel_count)
        return report_error_at(command->diagnostics, file, "there is no kernel");
    if (!step->kernel_name)
        return report_error_at(command->diagnostics, file, "choose a kernel with --kernel:%s", bytes_text(&names));
    return report_error_at(command->diagnostics, file, "there is no kernel '%s', only%s", step->kernel_name,
                           bytes_text(&names));
}

static bool copy_arguments(struct session *session, const struct step *step, bool is_to_host)
{
    for (uint32_t i = 0; i < step->launch.argument_count; i++)
        if (step->arguments[i].storage && !copy(session, step->arguments[i].storage, is_to_host))
            return false;
    return true;
}

// Each repeat starts from the same buffers.
static bool run_step(struct session *session, struct step *step)
{
    struct command *command = session->command;
    uint32_t count = command->repeat_count ? command->repeat_count : 1;
    if (!find_kernel(command, &session->loaded, step))
        return false;
    const struct signature *signature = &session->loaded.signatures[step->launch.kernel];
    if (!fit_arguments(command, step, signature) || !place_arguments(session, step, signature) ||
        (count > 1 && !copy_arguments(session, step, true)))
        return false;
    step->launch.progress = isatty(STDERR_FILENO) ? show_progress : NULL;
    step->launch.progress_context = session;
    session->kernel_name = signature->name;
    session->time_count = 0;
    fflush(stdout);
    for (uint32_t i = 0; i < count; i++) {
        session->next_progress_ns = device_clock_ns() + PROGRESS_DELAY_NS;
        if ((i && !copy_arguments(session, step, false)) ||
            !run(session, command_launch(session->loaded.program, &step->launch, &session->error), true))
            return false;
    }
    return true;
}

static bool run_session(struct session *session, const struct program_source *source)
{
    struct command *command = session->command;
    if (!load_program(command, session->device, source, needs_of(command, device_info(session->device)->kind),
                      &session->loaded))
        return false;
    if (!(session->queue = queue_create(session->device, &session->error)))
        return pass_on(command, session->error.text);
    vector_for_each (step, &command->steps)
        if (!run_step(session, step))
            return false;
    vector_for_each (storage, &command->storages)
        if ((*storage)->is_output && !fetch(session, *storage))
            return false;
    return true;
}

bool run_steps(struct command *command, struct device_choice choice, const struct program_source *source)
{
    struct session session = {.command = command,
                              .times = arena_array(command->arena, double, command->repeat_count + 1)};
    const struct device_settings settings = {
        .takes_any_gpu = true, .table_error = command->table_error, .tuple_limit = command->tuple_limit};
    if (!open_devices(command->arena, choice, &settings, &session.device, 1, &session.error))
        return pass_on(command, session.error.text);
    bool has_run = run_session(&session, source);
    const char *caution = device_info(session.device)->caution;
    if (has_run && caution)
        report_warning_at(command->diagnostics, (struct location){0}, "%s", caution);
    vector_for_each (each, &command->storages) {
        struct storage *storage = *each;
        memory_release(storage->memory);
        image_release(storage->image);
        storage->memory = storage->newest.memory = NULL;
        storage->image = storage->newest.image = NULL;
    }
    queue_release(session.queue);
    program_release(session.loaded.program);
    device_release(session.device);
    return has_run;
}
