// Runs a job's work-groups one after another. Within a group, warps take turns, so one may wait for another.
#include "bifrost/sim/machine.h"

#include <fenv.h>
#include <inttypes.h>
#include <string.h>

enum { TUPLES_PER_TURN = 1 << 14, TUPLES_PER_PROGRESS = 1 << 21 };

struct scheduler {
    struct machine *machine;
    struct sim_warp *warps;
    uint32_t warp_count;
    uint32_t (*local_ids)[3];
    uint64_t groups_done, tuples_since_progress;
};

static void preload(struct machine *machine, unsigned number, unsigned lane, uint32_t value, uint32_t undefined_bits)
{
    if (machine->state.preloads >> (number - BI_FIRST_PRELOAD) & 1)
        sim_set_lane(&machine->registers[number], lane, value | (SIM_GARBAGE & undefined_bits), undefined_bits);
}

static void start_warp(const struct scheduler *scheduler, struct sim_warp *warp)
{
    struct machine *machine = scheduler->machine;
    for (uint64_t rest = machine->used_registers; rest; rest &= rest - 1) {
        struct sim_value *value = &machine->registers[__builtin_ctzll(rest)];
        memset(value->lanes, (uint8_t)SIM_GARBAGE, sizeof value->lanes);
        memset(value->undefined_bits, 0xff, sizeof value->undefined_bits);
        value->undefined_lanes = warp->lanes;
    }
    for_each_lane (lane, warp->lanes) {
        const uint32_t *id = scheduler->local_ids[warp->first_item + lane];
        preload(machine, BI_LOCAL_ID_XY, lane, id[0] | id[1] << 16, 0);
        preload(machine, BI_LOCAL_ID_Z, lane, id[2], 0xffff0000);
        for (unsigned axis = 0; axis < 3; axis++) {
            uint32_t group = machine->group[axis];
            preload(machine, BI_GROUP_ID_X + axis, lane, group, 0);
            preload(machine, BI_GLOBAL_ID_X + axis, lane, group * machine->local_size[axis] + id[axis], 0);
        }
    }
    warp->paths[0] = (struct sim_path){0, warp->lanes};
    warp->path_count = 1;
    warp->pending_count = 0;
}

static void copy_registers(struct sim_value *to, const struct sim_value *from, uint64_t registers)
{
    for (; registers; registers &= registers - 1) {
        int number = __builtin_ctzll(registers);
        memcpy(to[number].lanes, from[number].lanes, sizeof to->lanes);
        to[number].undefined_lanes = from[number].undefined_lanes;
        if (from[number].undefined_lanes)
            memcpy(to[number].undefined_bits, from[number].undefined_bits, sizeof to->undefined_bits);
    }
}

static uint64_t give_turn(struct scheduler *scheduler, struct sim_warp *warp)
{
    struct machine *machine = scheduler->machine;
    if (warp->state == WARP_NEW)
        start_warp(scheduler, warp);
    else
        copy_registers(machine->registers, warp->saved_registers, machine->used_registers);
    for (unsigned lane = 0; lane < SIM_LANES; lane++)
        machine->warp_id.lanes[lane] = (uint32_t)(warp - scheduler->warps);
    uint64_t tuples = sim_run_warp(machine, warp, TUPLES_PER_TURN);
    if (warp->state != WARP_FINISHED)
        copy_registers(warp->saved_registers, machine->registers, machine->used_registers);

    const struct sim_options *options = &machine->request->options;
    scheduler->tuples_since_progress += tuples;
    if (options->progress && scheduler->tuples_since_progress >= TUPLES_PER_PROGRESS) {
        scheduler->tuples_since_progress = 0;
        options->progress(options->progress_context, scheduler->groups_done);
    }
    return tuples;
}

// Called when no warp can run. Returns whether some now can.
static bool open_barrier(struct scheduler *scheduler)
{
    struct sim_warp *waiting = NULL, *finished = NULL;
    for (struct sim_warp *warp = scheduler->warps; warp < scheduler->warps + scheduler->warp_count; warp++) {
        if (warp->state == WARP_AT_BARRIER) {
            warp->state = WARP_READY;
            waiting = warp;
        } else if (!finished) {
            finished = warp;
        }
    }
    if (!waiting || !finished)
        return waiting;
    scheduler->machine->warp = finished;
    scheduler->machine->clause = waiting->barrier;
    return sim_fail_lane(scheduler->machine, 0, BI_RULE_BARRIER, "ends without reaching this barrier");
}

static bool run_group(struct scheduler *scheduler)
{
    struct machine *machine = scheduler->machine;
    uint64_t limit = machine->request->options.tuple_limit, tuples = 0;
    limit = limit ? limit : SIM_DEFAULT_TUPLE_LIMIT;
    for (uint32_t i = 0; i < scheduler->warp_count; i++)
        scheduler->warps[i].state = WARP_NEW;
    for (bool can_run = true; can_run || open_barrier(scheduler);) {
        can_run = false;
        for (struct sim_warp *warp = scheduler->warps; warp < scheduler->warps + scheduler->warp_count; warp++) {
            if (warp->state > WARP_READY)
                continue;
            tuples += give_turn(scheduler, warp);
            if (machine->status)
                return false;
            if (tuples > limit && warp->state != WARP_FINISHED)
                return sim_fail_lane(machine, (unsigned)__builtin_ctz(machine->active), BI_NO_RULE,
                                     "seems endless: its work-group has run over %" PRIu64 " tuples", limit);
            can_run |= warp->state == WARP_READY;
        }
    }
    return !machine->status;
}

static bool run_groups(struct machine *machine)
{
    unsigned warp_size = machine->request->gpu->warp_size;
    struct scheduler scheduler = {machine, .warp_count = (machine->group_size + warp_size - 1) / warp_size};
    scheduler.warps = arena_array(machine->arena, struct sim_warp, scheduler.warp_count);
    scheduler.local_ids = arena_allocate(machine->arena, machine->group_size * sizeof *scheduler.local_ids);
    for (uint32_t item = 0; item < machine->group_size; item++) {
        struct sim_warp *warp = &scheduler.warps[item / warp_size];
        if (item % warp_size == 0) {
            warp->first_item = item;
            warp->saved_registers = arena_array(machine->arena, struct sim_value, BI_REGISTER_COUNT);
        }
        warp->lanes |= 1u << item % warp_size;
        sim_local_id(machine, item, scheduler.local_ids[item]);
    }
    uint32_t *group = machine->group;
    for (group[2] = 0; group[2] < machine->group_count[2]; group[2]++)
        for (group[1] = 0; group[1] < machine->group_count[1]; group[1]++)
            for (group[0] = 0; group[0] < machine->group_count[0]; group[0]++, scheduler.groups_done++)
                if (!run_group(&scheduler))
                    return false;
    return true;
}

static void add_counts(const struct machine *machine)
{
    const struct sim_options *options = &machine->request->options;
    struct sim_counts ignored = {0}, *counts = options->counts ? options->counts : &ignored;
    counts->lane_tuples += machine->lane_tuples;
    counts->misaligned += machine->misaligned;
    for (uint32_t i = 0; i < machine->program.clauses.count; i++) {
        const struct sim_clause *clause = &machine->clauses[i];
        counts->clauses += clause->counts.executions;
        counts->tuples += clause->counts.executions * clause->tuple_count;
        counts->accesses += clause->counts.executions * clause->has_access;
        counts->cache_lines += clause->counts.cache_lines;
        if (options->clause_counts) {
            struct sim_clause_counts *total = &options->clause_counts[clause->offset / BI_QUADWORD_SIZE];
            total->executions += clause->counts.executions;
            total->cache_lines += clause->counts.cache_lines;
        }
    }
}

bool simulate_job(const struct sim_request *request, struct diagnostics *diagnostics)
{
    struct arena arena = {0};
    struct machine *machine = arena_new(&arena, struct machine);
    machine->arena = &arena;
    machine->request = request;
    machine->diagnostics = diagnostics;
    machine->program =
        (struct bi_program){&arena, diagnostics, .name = request->options.name ? request->options.name : "the job"};

    // The host may have been built to flush subnormals, or may trap on overflow.
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    bool has_run = sim_read_job(machine) && sim_translate(machine) && run_groups(machine);
    fesetenv(&environment);
    if (has_run)
        add_counts(machine);
    uint8_t *job = sim_find_memory(machine, request->job, sizeof machine->job);
    if (job) {
        machine->job.status = has_run ? BI_JOB_DONE : machine->status;
        machine->job.fault_address = machine->fault_address;
        memcpy(job, &machine->job, offsetof(struct bi_job, fault_address) + sizeof(uint64_t));
    }
    arena_free(&arena);
    return has_run;
}
