// Runs a job's work-groups one after another. Within a group, warps take turns, so one may wait for another.
#include "bifrost/sim/machine.h"
#include "support/abandon.h"
#include "support/numbers.h"

#include <fenv.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { TUPLES_PER_TURN = 1 << 14, TUPLES_PER_PROGRESS = 1 << 21 };

struct sim_translation {
    struct arena arena;
    struct sim_machine machine;
    struct sim_translation_key key; // zero until it is complete
    const uint8_t *code;            // a copy
};

struct scheduler {
    struct sim_machine *machine;
    uint32_t warp_count;
    uint64_t groups_done, tuples_since_progress;
};

static void preload(struct sim_machine *machine, unsigned number, unsigned lane, uint32_t value,
                    uint32_t undefined_bits)
{
    if (machine->state.preloads >> (number - BI_FIRST_PRELOAD) & 1)
        sim_set_lane(&machine->registers[number], lane, value | (SIM_GARBAGE & undefined_bits), undefined_bits);
}

static void start_warp(struct sim_machine *machine, struct sim_warp *warp)
{
    for (uint64_t rest = machine->used_registers; rest; rest &= rest - 1) {
        struct sim_value *value = &machine->registers[__builtin_ctzll(rest)];
        memset(value->lanes, (uint8_t)SIM_GARBAGE, sizeof value->lanes);
        memset(value->undefined_bits, 0xff, sizeof value->undefined_bits);
        value->undefined_lanes = warp->lanes;
    }
    for_each_lane (lane, warp->lanes) {
        const uint32_t *id = warp->local_ids[lane];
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
    struct sim_machine *machine = scheduler->machine;
    if (warp->state == WARP_NEW)
        start_warp(machine, warp);
    else
        copy_registers(machine->registers, warp->saved_registers, machine->used_registers);
    for (unsigned lane = 0; lane < SIM_LANES; lane++)
        machine->warp_id.lanes[lane] = warp->first_item / machine->key.gpu->warp_size;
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
    for (uint32_t i = 0; i < scheduler->warp_count; i++) {
        struct sim_warp *warp = scheduler->machine->warps[i];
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
    struct sim_machine *machine = scheduler->machine;
    uint64_t limit = machine->request->options.tuple_limit, tuples = 0;
    limit = limit ? limit : SIM_DEFAULT_TUPLE_LIMIT;
    for (uint32_t i = 0; i < scheduler->warp_count; i++)
        machine->warps[i]->state = WARP_NEW;
    for (bool can_run = true; can_run || open_barrier(scheduler);) {
        can_run = false;
        for (uint32_t i = 0; i < scheduler->warp_count; i++) {
            struct sim_warp *warp = machine->warps[i];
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

static bool run_groups(struct sim_machine *machine)
{
    unsigned warp_size = machine->request->gpu->warp_size;
    struct scheduler scheduler = {machine, .warp_count = (machine->group_size + warp_size - 1) / warp_size};
    for (uint32_t i = 0; i < scheduler.warp_count; i++) {
        if (!machine->warps[i])
            machine->warps[i] = arena_new(machine->arena, struct sim_warp);
        struct sim_warp *warp = machine->warps[i];
        warp->first_item = i * warp_size;
        warp->lanes = (1u << MIN(warp_size, machine->group_size - warp->first_item)) - 1;
        for_each_lane (lane, warp->lanes)
            sim_local_id(machine, warp->first_item + lane, warp->local_ids[lane]);
    }
    uint32_t *group = machine->group;
    for (group[2] = 0; group[2] < machine->group_count[2]; group[2]++)
        for (group[1] = 0; group[1] < machine->group_count[1]; group[1]++)
            for (group[0] = 0; group[0] < machine->group_count[0]; group[0]++, scheduler.groups_done++)
                if (!run_group(&scheduler))
                    return false;
    return true;
}

static void add_counts(const struct sim_machine *machine)
{
    const struct sim_options *options = &machine->request->options;
    struct sim_counts ignored = {0}, *counts = options->counts ? options->counts : &ignored;
    counts->lane_tuples += machine->lane_tuples;
    counts->misaligned += machine->misaligned;
    for (uint32_t i = 0; i < machine->clause_count; i++) {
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

// Makes the translation that of the job's code, unless it is already.
static bool update_translation(struct sim_translation *translation)
{
    struct sim_machine *machine = &translation->machine;
    if (!memcmp(&translation->key, &machine->key, sizeof machine->key) &&
        !memcmp(translation->code, machine->code, machine->key.code_size))
        return true;
    translation->key = (struct sim_translation_key){0};
    arena_free(&translation->arena);
    memset(machine->warps, 0, sizeof machine->warps);
    machine->used_registers = 0;
    if (!sim_translate(machine))
        return false;
    translation->code = arena_copy(machine->arena, machine->code, machine->key.code_size);
    translation->key = machine->key;
    return true;
}

static bool start_job(struct sim_machine *machine)
{
    for (uint32_t word = 0; word < machine->key.push_words; word++)
        for (unsigned lane = 0; lane < SIM_LANES; lane++)
            machine->uniforms[word].lanes[lane] = machine->push_words[word];
    for (struct sim_clause *clause = machine->clauses; clause < machine->clauses + machine->clause_count; clause++) {
        clause->counts = (struct sim_clause_counts){0};
        if (clause->message)
            clause->message->last_region = NULL;
    }
    uint32_t last_clause = machine->clauses[machine->clause_count - 1].offset;
    return machine->state.program % BI_MAX_CODE_SIZE + last_clause < BI_MAX_CODE_SIZE ||
           sim_fail(machine, BI_JOB_INVALID_PC, "H32: the program crosses a 16 MiB boundary");
}

void sim_free_translation(struct sim_translation *translation)
{
    if (translation)
        arena_free(&translation->arena);
    free(translation);
}

bool simulate_job(const struct sim_request *request, struct diagnostics *diagnostics)
{
    struct sim_translation *temporary = NULL,
                           **kept = request->options.translation ? request->options.translation : &temporary;
    if (!*kept && !(*kept = calloc(1, sizeof **kept)))
        abandon("out of memory");
    struct sim_machine *machine = &(*kept)->machine;
    memset(machine, 0, offsetof(struct sim_machine, lines));
    machine->arena = &(*kept)->arena;
    machine->request = request;
    machine->diagnostics = diagnostics;
    machine->program = (struct bi_program){machine->arena, diagnostics,
                                           .name = request->options.name ? request->options.name : "the job"};

    // The host may have been built to flush subnormals, or may trap on overflow.
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    bool has_run = sim_read_job(machine) && update_translation(*kept) && start_job(machine) && run_groups(machine);
    fesetenv(&environment);
    if (has_run)
        add_counts(machine);
    uint8_t *job = sim_find_memory(machine, request->job, sizeof machine->job);
    if (job) {
        machine->job.status = has_run ? BI_JOB_DONE : machine->status;
        machine->job.fault_address = machine->fault_address;
        memcpy(job, &machine->job, offsetof(struct bi_job, fault_address) + sizeof(uint64_t));
    }
    // A failure leaves its message in the arena, which must not grow with every job.
    if (!has_run || temporary) {
        sim_free_translation(*kept);
        *kept = NULL;
    }
    return has_run;
}
