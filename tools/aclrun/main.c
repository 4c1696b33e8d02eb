// aclrun: runs kernels on Vulkan, on a Mali or its simulator, or on OpenCL. Files change only after every launch has
// run.
#include "aclrun.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// Leaves the first device's results in the buffers.
static bool run_and_compare(struct command *command, const struct program_source *source, bool *do_agree)
{
    struct storage *const *storages = command->storages.items;
    uint8_t **spare = arena_array(command->arena, uint8_t *, command->storages.count);
    for (uint32_t i = 0; i < command->storages.count; i++)
        spare[i] = arena_copy(command->arena, storages[i]->data, storages[i]->size);
    if (!run_steps(command, command->devices[1], source))
        return false;
    for (uint32_t i = 0; i < command->storages.count; i++) {
        uint8_t *initial = spare[i];
        spare[i] = storages[i]->data;
        storages[i]->data = initial;
    }
    if (!run_steps(command, command->devices[0], source))
        return false;
    for (uint32_t i = 0; i < command->storages.count; i++)
        if (storages[i]->is_output)
            *do_agree &= compare_storage(command, storages[i], spare[i]);
    return true;
}

static bool run(struct command *command)
{
    struct program_source source;
    bool do_agree = true;
    if (!read_program(command, &source) || !load_arguments(command) ||
        !(command->compares ? run_and_compare(command, &source, &do_agree)
                            : run_steps(command, command->devices[0], &source)))
        return false;
    vector_for_each (storage, &command->storages)
        if (command->prints && (*storage)->is_output)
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
    else if (has_succeeded && command.tests_itself)
        has_succeeded = run_self_test(&command);
    else if (has_succeeded)
        has_succeeded = run(&command);
    if (fflush(stdout) || ferror(stdout))
        has_succeeded = report_error(&diagnostics, "cannot write to standard output: %m");
    fputs(bytes_text(&diagnostics.text), stderr);
    arena_free(&arena);
    return has_succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
