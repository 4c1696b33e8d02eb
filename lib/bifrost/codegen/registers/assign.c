// Assigns registers to scheduled code. A result that is read only through temporaries gets none. Nothing is inserted:
// if the values do not fit, the caller spills more and schedules again.
//
// Every point in the code has a mask of the registers that are taken there, so placing a value costs its length.
// Long ranges and groups go first, then the rest in the order they start, which is optimal for straight-line code. What
// fails goes earlier in the next round.
#include "bifrost/bir/liveness.h"
#include "bifrost/codegen/passes.h"
#include "support/numbers.h"

#include <stdlib.h>
#include <string.h>

#define MAX_ROUNDS 6
#define HOPELESS_FAILURES 64
// A unit gains a rank for each doubling of its length past this many points.
#define LONG_RANGE 16
#define GROUP_RANK 3
#define PROMOTION 2 // for failing
#define NO_REGISTER UINT8_MAX

// Points are inclusive. Tuple n reads at 2n + 2 and writes at 2n + 3.
struct segment {
    uint32_t start, end;
    struct segment *next;
};

struct range {
    struct segment *segments;
    uint32_t live_until; // while measuring; 0 if dead
    bool is_grouped;
};

struct unit {
    struct bir_group group;
    uint32_t start;
    unsigned rank; // the highest goes first
};

struct allocator {
    struct bir_function *function;
    struct arena scratch;
    struct range *ranges; // by value
    VECTOR(struct unit) units;
    uint64_t *taken; // by point
    uint32_t point_count;
};

static void hold_until(struct allocator *a, uint32_t value, uint32_t point)
{
    a->ranges[value].live_until = MAX(a->ranges[value].live_until, point);
}

static void start_at(struct allocator *a, uint32_t value, uint32_t point)
{
    struct range *range = &a->ranges[value];
    struct segment segment = {point, range->live_until, range->segments};
    range->segments = arena_copy(&a->scratch, &segment, sizeof segment);
    range->live_until = 0;
}

// A message has its staging registers to itself until the end of its clause.
static void measure_tuple(struct allocator *a, const struct bir_tuple *tuple, uint32_t point, uint32_t clause_end)
{
    for (unsigned unit = BI_UNIT_COUNT; unit-- > 0;) {
        struct bir_instr *instr = tuple->slots[unit];
        for (unsigned i = 0; instr && i < instr->result_count; i++) {
            if (bir_is_message(instr))
                hold_until(a, instr->results[i], clause_end);
            if (a->ranges[instr->results[i]].live_until) {
                instr->writes_register = !bir_is_message(instr);
                start_at(a, instr->results[i], point + 1);
            }
        }
    }
    for (unsigned unit = 0; unit < BI_UNIT_COUNT; unit++) {
        const struct bir_instr *instr = tuple->slots[unit];
        for (unsigned i = 0; instr && i < instr->source_count; i++) {
            if (instr->sources[i].kind == BIR_VALUE)
                hold_until(a, instr->sources[i].index, i < bir_port_source_count(instr) ? point : clause_end);
        }
    }
}

static void measure_block(struct allocator *a, const struct bir_block *block)
{
    uint32_t start = a->point_count;
    a->point_count += 2 * block->tuples.count;
    uint32_t clause_end = a->point_count - 1;
    vector_for_each (value, &block->live_out)
        hold_until(a, *value, clause_end);
    for (uint32_t i = block->tuples.count; i-- > 0;) {
        measure_tuple(a, &block->tuples.items[i], start + 2 * i, clause_end);
        if (block->tuples.items[i].starts_clause)
            clause_end = start + 2 * i - 1;
    }
    vector_for_each (value, &block->live_in)
        start_at(a, *value, start);
}

static void add_unit(struct allocator *a, struct bir_group group)
{
    struct unit unit = {.group = group, .start = UINT32_MAX};
    uint32_t length = 0;
    BIR_FOR_EACH_ITEM (value, group.values, group.count) {
        a->ranges[*value].is_grouped = true;
        for (const struct segment *s = a->ranges[*value].segments; s; s = s->next) {
            unit.start = MIN(unit.start, s->start);
            length += s->end - s->start;
        }
    }
    unit.rank = (length > LONG_RANGE ? ceil_log2(length / LONG_RANGE) + 1 : 0) + (group.count > 1 ? GROUP_RANK : 0);
    if (unit.start != UINT32_MAX)
        vector_push(&a->scratch, &a->units, unit);
}

static void find_units(struct allocator *a)
{
    for (unsigned i = 0; i < BIR_PRELOAD_COUNT; i++)
        a->ranges[a->function->preloads[i]].is_grouped = true;
    vector_for_each (group, &a->function->groups)
        add_unit(a, *group);
    for (uint32_t value = 1; value < a->function->value_count; value++) {
        if (!a->ranges[value].is_grouped)
            add_unit(a, (struct bir_group){{value}, 1});
    }
}

static int compare_units(const void *left, const void *right)
{
    const struct unit *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank > b->rank ? -1 : 1;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->group.values[0] > b->group.values[0]) - (a->group.values[0] < b->group.values[0]);
}

static uint64_t free_throughout(const struct allocator *a, uint32_t value)
{
    uint64_t taken = 0;
    for (const struct segment *s = a->ranges[value].segments; s; s = s->next) {
        for (uint32_t point = s->start; point <= s->end; point++)
            taken |= a->taken[point];
    }
    return ~taken;
}

static void take(struct allocator *a, uint32_t value, unsigned reg)
{
    a->function->registers[value] = (uint8_t)reg;
    for (const struct segment *s = a->ranges[value].segments; s; s = s->next) {
        for (uint32_t point = s->start; point <= s->end; point++)
            a->taken[point] |= (uint64_t)1 << reg;
    }
}

static bool place(struct allocator *a, const struct bir_group *group, uint64_t available)
{
    uint64_t bases = ~(uint64_t)0;
    for (unsigned lane = 0; lane < group->count; lane++)
        bases &= (free_throughout(a, group->values[lane]) & available) >> lane;
    // Aligned groups leave the fewest useless gaps.
    uint64_t aligned = bases & (group->count > 2 ? 0x1111111111111111 : group->count == 2 ? 0x5555555555555555 : bases);
    if (aligned || a->function->gpu->aligns_staging)
        bases = aligned;
    if (!bases)
        return false;
    for (unsigned lane = 0; lane < group->count; lane++)
        take(a, group->values[lane], (unsigned)__builtin_ctzll(bases) + lane);
    return true;
}

// Returns how many units found no registers.
static unsigned place_all(struct allocator *a, uint64_t available)
{
    memset(a->taken, 0, a->point_count * sizeof *a->taken);
    memset(a->function->registers, NO_REGISTER, a->function->value_count);
    for (unsigned i = 0; i < BIR_PRELOAD_COUNT; i++)
        take(a, a->function->preloads[i], BIR_FIRST_PRELOAD + i);
    if (a->units.count)
        qsort(a->units.items, a->units.count, sizeof(struct unit), compare_units);
    unsigned failures = 0;
    vector_for_each (unit, &a->units) {
        if (!place(a, &unit->group, available)) {
            unit->rank += PROMOTION;
            failures++;
        }
    }
    return failures;
}

bool bir_assign_registers(struct register_attempt *attempt)
{
    struct bir_function *function = attempt->function;
    uint64_t available = attempt->plan->registers == BI_REGISTER_COUNT ? UINT64_MAX : BI_HALF_REGISTER_FILE;
    struct allocator a = {.function = function, .point_count = 2};
    a.ranges = arena_array(&a.scratch, struct range, function->value_count);
    bir_for_each_block (block, function)
        measure_block(&a, block);
    find_units(&a);
    a.taken = arena_array(&a.scratch, uint64_t, a.point_count);
    function->registers = arena_array(function->arena, uint8_t, function->value_count);
    unsigned failures = place_all(&a, available);
    for (unsigned round = 1; round < MAX_ROUNDS && failures && failures <= HOPELESS_FAILURES; round++)
        failures = place_all(&a, available);
    arena_free(&a.scratch);
    return !failures;
}
