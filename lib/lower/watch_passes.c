// What may follow a pass, for those who look inside: --print-after, --verify-each and --time-passes.
#include "lower/pass_table.h"

#include <llvm-c/Analysis.h>
#include <string.h>
#include <time.h>

const struct pass *find_pass(const struct target *target, const char *name)
{
    for (const struct pass *pass = target->passes; pass < target->passes + target->pass_count; pass++)
        if (pass->name && !strcmp(pass->name, name))
            return pass;
    return NULL;
}

bool check_pass_name(const struct target *target, const char *name, struct diagnostics *diagnostics)
{
    if (!strcmp(name, "all") || find_pass(target, name))
        return true;
    struct bytes names = {.arena = diagnostics->text.arena};
    for (const struct pass *pass = target->passes; pass < target->passes + target->pass_count; pass++)
        if (pass->name && find_pass(target, pass->name) == pass)
            bytes_printf(&names, ", %s", pass->name);
    return report_error(diagnostics, "there is no pass '%s'; choose from all%s", name, bytes_text(&names));
}

static double thread_cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

void start_timing_passes(struct program *program)
{
    program->pass_ms = arena_array(program->arena, double, program->target.pass_count);
    program->pass_start_ms = thread_cpu_ms();
}

void print_pass_times(const struct program *program)
{
    double total = 0;
    for (uint32_t i = 0; i < program->target.pass_count; i++)
        total += program->pass_ms[i];
    struct bytes *out = &program->diagnostics->text;
    bytes_printf(out, "%10s %6s  %s\n", "CPU ms", "share", "pass");
    for (uint32_t i = 0; i < program->target.pass_count; i++)
        if (program->pass_ms[i] > 0)
            bytes_printf(out, "%10.3f %5.1f%%  %s\n", program->pass_ms[i], 100 * program->pass_ms[i] / total,
                         program->target.passes[i].name);
    bytes_printf(out, "%10.3f %5.1f%%  total\n", total, 100.0);
}

void charge_time_to_pass(struct program *program, const struct pass *pass)
{
    if (!program->pass_ms)
        return;
    double now = thread_cpu_ms();
    program->pass_ms[pass - program->target.passes] += now - program->pass_start_ms;
    program->pass_start_ms = now;
}

bool finish_back_end_pass(struct program *program, const struct pass *pass)
{
    charge_time_to_pass(program, pass);
    const char *wanted = program->options.print_after;
    if (!wanted || (strcmp(wanted, "all") != 0 && strcmp(wanted, pass->name) != 0))
        return false;
    bytes_printf(&program->diagnostics->text, "; after %s\n", pass->name);
    return true;
}

bool finish_pass(struct program *program, const struct pass *pass, LLVMValueRef function)
{
    if (finish_back_end_pass(program, pass)) {
        char *text = function ? LLVMPrintValueToString(function) : LLVMPrintModuleToString(program->module);
        bytes_printf(&program->diagnostics->text, "%s\n", text);
        LLVMDisposeMessage(text);
    }
    // Only the check of a whole module says what is wrong.
    if (program->options.verify_each && !program->diagnostics->error_count &&
        (!function || LLVMVerifyFunction(function, LLVMReturnStatusAction))) {
        char *message = NULL;
        if (LLVMVerifyModule(program->module, LLVMReturnStatusAction, &message))
            report_error(program->diagnostics, "internal error: invalid IR after %s: %s", pass->name, message);
        LLVMDisposeMessage(message);
    }
    return !program->diagnostics->error_count;
}

void skip_pass(struct program *program, const struct pass *pass, LLVMValueRef function)
{
    if (program->options.print_after && !strcmp(program->options.print_after, pass->name))
        bytes_printf(&program->diagnostics->text, "; %s did not run on %s\n", pass->name, source_name(function));
}
