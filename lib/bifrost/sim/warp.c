// Runs one warp. Lanes that part each keep their own place in the program; the lowest address runs first, and lanes
// that reach the same clause run together again.
#include "bifrost/sim/machine.h"

#include <string.h>

// A bit of the result is undefined if it changes when the sources' undefined bits do. Trying a few values for them
// traces sub-word values and selections exactly, with no rule for each operation.
static void trace_undefined(const struct sim_step *step, struct sim_machine *machine)
{
    static const uint32_t trials[] = {0, UINT32_MAX, 0x3a6b1c57};
    struct sim_value sources[BI_MAX_SOURCES], result;
    struct sim_step trial = *step;
    trial.result = &result;
    uint32_t changed[SIM_LANES] = {0};
    for (unsigned i = 0; i < sizeof trials / sizeof *trials; i++) {
        for (unsigned n = 0; n < BI_MAX_SOURCES; n++) {
            sources[n] = *step->sources[n];
            trial.sources[n] = &sources[n];
            for_each_lane (lane, sources[n].undefined_lanes)
                sources[n].lanes[lane] ^= (sources[n].lanes[lane] ^ trials[i]) & sources[n].undefined_bits[lane];
        }
        step->run(&trial, machine);
        for (unsigned lane = 0; lane < SIM_LANES; lane++)
            changed[lane] |= result.lanes[lane] ^ step->result->lanes[lane];
    }
    for_each_lane (lane, machine->active)
        sim_set_lane(step->result, lane, step->result->lanes[lane], changed[lane]);
}

static inline void write_register(struct sim_value *restrict to, const struct sim_value *restrict from,
                                  const struct sim_machine *machine)
{
    uint32_t mask[SIM_LANES];
    memcpy(mask, machine->active_mask.lanes, sizeof mask);
    for (unsigned lane = 0; lane < SIM_LANES; lane++)
        to->lanes[lane] ^= (to->lanes[lane] ^ from->lanes[lane]) & mask[lane];
    to->undefined_lanes &= ~machine->active;
    for_each_lane (lane, from->undefined_lanes)
        sim_set_lane(to, lane, from->lanes[lane], from->undefined_bits[lane]);
}

static void run_steps(const struct sim_clause *clause, struct sim_machine *machine)
{
    for (const struct sim_step *step = clause->steps; step < clause->steps_end; step++) {
        step->run(step, machine);
        step->result->undefined_lanes = 0;
        unsigned undefined = step->sources[0]->undefined_lanes | step->sources[1]->undefined_lanes |
                             step->sources[2]->undefined_lanes | step->sources[3]->undefined_lanes;
        if (undefined & machine->active && !step->sees_undefined)
            trace_undefined(step, machine);
        if (step->destination)
            write_register(step->destination, step->result, machine);
    }
}

static void add_path(struct sim_warp *warp, uint32_t clause, unsigned lanes)
{
    if (!lanes || clause == BI_NO_CLAUSE)
        return;
    unsigned position = warp->path_count;
    while (position && warp->paths[position - 1].clause < clause)
        position--;
    if (position && warp->paths[position - 1].clause == clause) {
        warp->paths[position - 1].lanes |= lanes;
        return;
    }
    for (unsigned i = warp->path_count++; i > position; i--)
        warp->paths[i] = warp->paths[i - 1];
    warp->paths[position] = (struct sim_path){clause, lanes};
}

static unsigned lanes_that_branch(struct sim_machine *machine, const struct sim_value *condition)
{
    if (!condition || !sim_require_defined(machine, condition, "a branch condition"))
        return 0;
    unsigned lanes = 0;
    for (unsigned lane = 0; lane < SIM_LANES; lane++)
        lanes |= (condition->lanes[lane] & 1) << lane;
    return lanes & machine->active;
}

static void set_active(struct sim_machine *machine, unsigned lanes)
{
    machine->active = lanes;
    machine->active_count = (unsigned)__builtin_popcount(lanes);
    for (unsigned lane = 0; lane < SIM_LANES; lane++)
        machine->active_mask.lanes[lane] = -(lanes >> lane & 1);
}

static void reach_barrier(struct sim_machine *machine, struct sim_warp *warp)
{
    warp->state = WARP_AT_BARRIER;
    warp->barrier = machine->clause;
    if (machine->active != warp->lanes)
        sim_fail_lane(machine, (unsigned)__builtin_ctz(warp->lanes & ~machine->active), BI_RULE_BARRIER,
                      "does not reach this barrier with the rest of its warp");
}

uint64_t sim_run_warp(struct sim_machine *machine, struct sim_warp *warp, uint64_t tuples)
{
    uint64_t done = 0;
    machine->warp = warp;
    warp->state = WARP_READY;
    while (warp->path_count && done < tuples && !machine->status) {
        struct sim_path path = warp->paths[--warp->path_count];
        struct sim_clause *clause = &machine->clauses[path.clause];
        if (path.lanes != machine->active)
            set_active(machine, path.lanes);
        machine->clause = clause;
        run_steps(clause, machine);

        clause->counts.executions++;
        clause->counts.cache_lines += machine->line_count;
        machine->line_count = 0;
        done += clause->tuple_count;
        machine->lane_tuples += (uint64_t)clause->tuple_count * machine->active_count;
        if (warp->pending_count && clause->wait_mask)
            sim_wait(machine, clause->wait_mask);
        unsigned taken = lanes_that_branch(machine, clause->condition);
        add_path(warp, clause->target, taken);
        add_path(warp, clause->next, path.lanes & ~taken);
        if (clause->has_barrier) {
            reach_barrier(machine, warp);
            return done;
        }
    }
    if (!warp->path_count)
        warp->state = WARP_FINISHED;
    return done;
}
