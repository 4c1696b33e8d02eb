// Tries on a device what we assume of it, and prints one report. A check that fails does not stop the rest.
#include "self_test.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

bool bench_open(struct bench *bench, struct device_choice choice, const struct device_settings *settings)
{
    return open_devices(bench->command->arena, choice, settings, &bench->device, 1, &bench->error) &&
           (bench->queue = queue_create(bench->device, &bench->error));
}

void bench_close(struct bench *bench)
{
    queue_release(bench->queue);
    device_release(bench->device);
}

bool bench_run(struct bench *bench, struct device_command *command)
{
    return queue_run(bench->queue, command, &bench->error);
}

struct device_memory *bench_upload(struct bench *bench, const void *data, uint32_t size)
{
    struct place to = {.memory = memory_create(bench->device, size, NULL, &bench->error)},
                 from = {.host = (void *)data};
    if (!to.memory ||
        bench_run(bench, command_copy(bench->device, &to, &from, (uint64_t[]){size, 1, 1}, &bench->error)))
        return to.memory;
    memory_release(to.memory);
    return NULL;
}

bool bench_download(struct bench *bench, struct device_memory *memory, void *data, uint32_t size)
{
    struct place to = {.host = data}, from = {.memory = memory};
    return bench_run(bench, command_copy(bench->device, &to, &from, (uint64_t[]){size, 1, 1}, &bench->error));
}

// Each line is flushed, so that a report says how far it got even if the board then hangs.
void bench_report(struct bench *bench, enum verdict verdict, const char *format, ...)
{
    static const char *const words[] = {"ok", "FAILED", "skipped", "agrees", "differs"};
    bench->failure_count += verdict == VERDICT_FAILED;
    printf("%-9s", words[verdict]);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    printf("\n");
    fflush(stdout);
}

static void print_heading(struct bench *bench)
{
    const struct device_info *info = device_info(bench->device);
    const char *options = device_compiler_options(bench->device, 0, &bench->error);
    struct utsname system;
    uname(&system);
    printf("aclrun " ACLRUN_VERSION " self-test\n");
    printf("system:  %s %s %s, pages of %ld KiB\n", system.sysname, system.release, system.machine,
           sysconf(_SC_PAGESIZE) / 1024);
    printf("device:  %s, %s, %u compute units\n", info->choice, info->name, info->compute_units);
    printf("driver:  %s\n", info->driver);
    printf("options: %s\n", options ? options : reason_in(bench->command->arena, bench->error.text));
    if (info->caution)
        printf("caution: %s\n", info->caution);
    printf("\n");
}

// With no device named, a Mali is tried first.
static bool open_chosen(struct bench *bench)
{
    struct command *command = bench->command;
    struct device_settings settings = {.table_error = command->table_error};
    if (command->has_device)
        return bench_open(bench, command->devices[0], &settings) || pass_on(command, bench->error.text);
    if (bench_open(bench, (struct device_choice){DEVICE_MALI, NULL}, &settings))
        return true;
    printf("No Mali: %s\n\n", reason_in(command->arena, bench->error.text));
    return (!bench->device && bench_open(bench, (struct device_choice){DEVICE_VULKAN, NULL}, &settings)) ||
           pass_on(command, bench->error.text);
}

static bool run_checks(struct bench *bench)
{
    bool is_mali = device_info(bench->device)->gpu;
    if (bench->command->tries_unproven && !is_mali)
        return report_error(bench->command->diagnostics, "--unproven needs the device mali or sim");
    print_heading(bench);
    if (is_mali)
        check_instructions(bench);
    check_kernels(bench);
    if (bench->failure_count)
        printf("\nFailures: %u. Please paste this whole report into a bug report.\n", bench->failure_count);
    else
        printf("\nNo check failed.\n");
    return !bench->failure_count;
}

bool run_self_test(struct command *command)
{
    if (command->devices[0].kind == DEVICE_OPENCL)
        return report_error(command->diagnostics, "--self-test needs the device vulkan, mali or sim");
    struct bench bench = {.command = command};
    bool has_passed = open_chosen(&bench) && run_checks(&bench);
    bench_close(&bench);
    return has_passed;
}
