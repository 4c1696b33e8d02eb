// Says why a job stopped.
#include "bifrost/sim/machine.h"

bool sim_fail(struct sim_machine *machine, enum bi_job_status status, const char *format, ...)
{
    if (machine->status)
        return false;
    machine->status = status;
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(machine->arena, format, arguments);
    va_end(arguments);
    return report_error(machine->diagnostics, "%s: %s", machine->program.name, text);
}

bool sim_fail_lane(struct sim_machine *machine, unsigned lane, enum bi_rule rule, const char *format, ...)
{
    if (machine->status)
        return false;
    machine->status = machine->fault_address    ? BI_JOB_PAGE_FAULT
                      : rule == BI_RULE_BARRIER ? BI_JOB_BARRIER_FAULT
                                                : BI_JOB_INVALID_DATA;
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(machine->arena, format, arguments);
    va_end(arguments);

    uint32_t id[3];
    sim_local_id(machine, machine->warp->first_item + lane, id);
    for (unsigned axis = 0; axis < 3; axis++)
        id[axis] += machine->group[axis] * machine->local_size[axis] + machine->request->options.first_global_id[axis];
    return bi_report_rule(&machine->program, machine->clause->offset, rule, "work-item (%u, %u, %u) %s", id[0], id[1],
                          id[2], text);
}

bool sim_require_defined(struct sim_machine *machine, const struct sim_value *value, const char *use)
{
    unsigned lanes = value->undefined_lanes & machine->active;
    return !lanes || sim_fail_lane(machine, (unsigned)__builtin_ctz(lanes), BI_RULE_UNDEFINED_VALUE,
                                   "uses an undefined value as %s", use);
}
