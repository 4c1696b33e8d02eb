// Assigns registers to scheduled code. A result that is read only through temporaries gets none. Nothing is inserted:
// if the values do not fit, the caller spills more and schedules again.
//
//     * %1 = IMUL %7, %8    + %2 = IADD t, u0          * t0 = IMUL r0, r1    + t1 = IADD t, u0
//     * -                   + %3, %4 = LOAD t1    =>   * -                   + r0, r1 = LOAD t1
//
// Each tuple has a mask of the registers that are taken just after it, so placing a value costs its length. Long ranges
// and groups go first, then the rest in the order they start, which is optimal for straight-line code. What finds no
// register evicts those in its way, as in LLVM's greedy allocator, and they look for another. Each eviction makes its
// victim dearer to evict again, so the search does not go round in circles.
#include "bifrost/bir/liveness.h"
#include "bifrost/codegen/passes.h"
#include "support/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONG_RANGE = 8, // tuples; a unit gains a rank for each doubling of its length past this
    GROUP_RANK = 3, // a group is as hard to place as a single value that lives eight times as long
    // The search gives up when its evictions have covered the code this many times over without leaving fewer units
    // unplaced. On the corpus, few that succeed are stuck for longer.
    PATIENCE = 400,
    NO_REGISTER = UINT8_MAX,
};

// A value has its register after each tuple from `start` until before `end`. Tuples are numbered from 1.
struct segment {
    uint32_t start, end;
    struct segment *next;
};

struct range {
    struct segment *segments;
    uint32_t live_until; // while measuring; 0 if dead
    uint32_t unit;       // counting from 1; 0 for a preloaded or pinned value, which cannot move
    uint64_t clobbers;   // of the calls that it lives across
    bool is_grouped;
};

// A group, or a single value.
struct unit {
    struct bir_group group;
    uint32_t start, length;
    unsigned rank; // the highest goes first
    unsigned evictions;
};

struct allocator {
    struct bir_function *function;
    struct arena scratch;
    uint64_t available;
    struct range *ranges; // by value
    VECTOR(struct unit) units;
    VECTOR(struct unit *) unplaced;
    uint32_t tuple_count;
    uint64_t *taken; // by tuple
    // These are kept only once something is unplaced. Both are by tuple.
    uint32_t *owners[BI_REGISTER_COUNT];
    uint64_t *starts; // the registers whose owner's segment starts there
};

static void hold_until(struct allocator *a, uint32_t value, uint32_t end)
{
    a->ranges[value].live_until = MAX(a->ranges[value].live_until, end);
}

// The code is measured backwards, so a segment may run on into the one before it in the list.
static void start_at(struct allocator *a, uint32_t value, uint32_t start)
{
    struct range *range = &a->ranges[value];
    struct segment segment = {start, range->live_until, range->segments};
    if (segment.next && segment.next->start == segment.end)
        segment.next->start = start;
    else if (start < segment.end)
        range->segments = arena_copy(&a->scratch, &segment, sizeof segment);
    range->live_until = 0;
}

// A message has its staging registers to itself until the end of its clause.
static void measure_tuple(struct allocator *a, const struct bir_tuple *tuple, uint32_t number, uint32_t clause_end)
{
    for (unsigned unit = BI_UNIT_COUNT; unit-- > 0;) {
        struct bir_instr *instr = tuple->slots[unit];
        for (unsigned i = 0; instr && i < instr->result_count; i++) {
            if (bir_is_message(instr))
                hold_until(a, instr->results[i], clause_end);
            if (a->ranges[instr->results[i]].live_until) {
                instr->writes_register = !bir_is_message(instr);
                start_at(a, instr->results[i], number);
            }
        }
    }
    for (unsigned unit = 0; unit < BI_UNIT_COUNT; unit++) {
        const struct bir_instr *instr = tuple->slots[unit];
        for (unsigned i = 0; instr && i < instr->source_count; i++) {
            // Data that the message overwrites is held by its results from here on.
            bool is_held = i >= bir_port_source_count(instr) + instr->result_count;
            if (instr->sources[i].kind == BIR_VALUE)
                hold_until(a, instr->sources[i].index, is_held ? clause_end : number);
        }
    }
}

// What a call returns is live out of its block, but has no register within it.
static void measure_call(struct allocator *a, const struct bir_block *block)
{
    vector_for_each (value, &block->live_out)
        a->ranges[*value].clobbers |= block->call->callee->clobbers;
    for (unsigned i = 0; i < BIR_PINNED_COUNT; i++)
        if (block->pinned_writes >> i & 1)
            a->ranges[a->function->pinned[i]].live_until = 0;
}

static void measure(struct allocator *a)
{
    const struct bir_block **blocks = arena_array(&a->scratch, const struct bir_block *, a->function->block_count);
    a->tuple_count = 1;
    bir_for_each_block (block, a->function) {
        blocks[block->index] = block;
        a->tuple_count += block->tuples.count;
    }
    uint32_t number = a->tuple_count;
    for (uint32_t index = a->function->block_count; index-- > 0;) {
        const struct bir_block *block = blocks[index];
        uint32_t clause_end = number;
        vector_for_each (value, &block->live_out)
            hold_until(a, *value, clause_end);
        if (block->call && block->call->callee)
            measure_call(a, block);
        for (uint32_t i = block->tuples.count; i-- > 0;) {
            measure_tuple(a, &block->tuples.items[i], --number, clause_end);
            if (block->tuples.items[i].starts_clause)
                clause_end = number;
        }
        vector_for_each (value, &block->live_in)
            start_at(a, *value, number);
    }
}

#define for_each_segment(item, a, value)                                                                               \
    for (const struct segment *item = (a)->ranges[value].segments; item; item = item->next)

static void add_unit(struct allocator *a, struct bir_group group)
{
    struct unit unit = {.group = group, .start = UINT32_MAX};
    BIR_FOR_EACH_ITEM (value, group.values, group.count) {
        a->ranges[*value].is_grouped = true;
        for_each_segment (s, a, *value) {
            unit.start = MIN(unit.start, s->start);
            unit.length += s->end - s->start;
        }
    }
    unit.rank =
        (unit.length > LONG_RANGE ? ceil_log2(unit.length / LONG_RANGE) + 1 : 0) + (group.count > 1 ? GROUP_RANK : 0);
    if (unit.length)
        vector_push(&a->scratch, &a->units, unit);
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

static void find_units(struct allocator *a)
{
    for (unsigned i = 0; i < BIR_PRELOAD_COUNT; i++)
        a->ranges[a->function->preloads[i]].is_grouped = true;
    for (unsigned i = 0; i < BIR_PINNED_COUNT; i++)
        a->ranges[a->function->pinned[i]].is_grouped = true;
    vector_for_each (group, &a->function->groups)
        add_unit(a, *group);
    for (uint32_t value = 1; value < a->function->value_count; value++) {
        if (!a->ranges[value].is_grouped && a->ranges[value].segments)
            add_unit(a, (struct bir_group){{value}, 1});
    }
    if (a->units.count)
        qsort(a->units.items, a->units.count, sizeof(struct unit), compare_units);
    for (uint32_t i = 0; i < a->units.count; i++)
        BIR_FOR_EACH_ITEM (value, a->units.items[i].group.values, a->units.items[i].group.count)
            a->ranges[*value].unit = i + 1;
}

static uint64_t free_throughout(const struct allocator *a, uint32_t value)
{
    uint64_t taken = 0;
    for_each_segment (s, a, value) {
        for (uint32_t tuple = s->start; tuple < s->end; tuple++)
            taken |= a->taken[tuple];
    }
    return ~taken;
}

// Takes the value's register if it is free, and frees it if the value has it.
static void toggle(struct allocator *a, uint32_t value)
{
    unsigned reg = a->function->registers[value];
    uint64_t *taken = a->taken, bit = (uint64_t)1 << reg;
    uint32_t *owners = a->owners[reg];
    for_each_segment (s, a, value) {
        size_t start = s->start, end = s->end;
        for (size_t tuple = start; tuple < end; tuple++)
            taken[tuple] ^= bit;
        if (!owners)
            continue;
        a->starts[start] ^= bit;
        for (size_t tuple = start; tuple < end; tuple++)
            owners[tuple] = value;
    }
}

static void take(struct allocator *a, const struct bir_group *group, unsigned base)
{
    for (unsigned lane = 0; lane < group->count; lane++) {
        a->function->registers[group->values[lane]] = (uint8_t)(base + lane);
        toggle(a, group->values[lane]);
    }
}

static uint64_t aligned_bases(const struct bir_group *group)
{
    return group->count > 2 ? 0x1111111111111111 : group->count == 2 ? 0x5555555555555555 : UINT64_MAX;
}

static uint64_t legal_bases(const struct allocator *a, const struct bir_group *group)
{
    uint64_t bases = a->function->gpu->aligns_staging ? aligned_bases(group) : UINT64_MAX;
    for (unsigned lane = 0; lane < group->count; lane++)
        bases &= (a->available & ~a->ranges[group->values[lane]].clobbers) >> lane;
    return bases;
}

static bool place(struct allocator *a, const struct bir_group *group)
{
    uint64_t bases = legal_bases(a, group);
    for (unsigned lane = 0; bases && lane < group->count; lane++)
        bases &= free_throughout(a, group->values[lane]) >> lane;
    // Aligned groups leave the fewest useless gaps.
    if (bases & aligned_bases(group))
        bases &= aligned_bases(group);
    if (bases)
        take(a, group, (unsigned)__builtin_ctzll(bases));
    return bases;
}

static void place_greedily(struct allocator *a)
{
    memset(a->taken, 0, a->tuple_count * sizeof *a->taken);
    memset(a->function->registers, NO_REGISTER, a->function->value_count);
    a->unplaced.count = 0;
    for (unsigned i = 0; i < BIR_PRELOAD_COUNT; i++)
        take(a, &(struct bir_group){{a->function->preloads[i]}, 1}, BIR_FIRST_PRELOAD + i);
    for (unsigned i = 0; i < BIR_PINNED_COUNT; i++)
        if (a->function->registers[a->function->pinned[i]] == NO_REGISTER)
            take(a, &(struct bir_group){{a->function->pinned[i]}, 1}, BIR_FIRST_PINNED + i);
    vector_for_each (unit, &a->units)
        if (!place(a, &unit->group))
            vector_push(&a->scratch, &a->unplaced, unit);
}

static bool exceeds_registers(struct allocator *a)
{
    int *changes = arena_array(&a->scratch, int, a->tuple_count + 1), live = 0;
    for (uint32_t value = 1; value < a->function->value_count; value++) {
        for_each_segment (s, a, value) {
            changes[s->start]++;
            changes[s->end]--;
        }
    }
    for (uint32_t tuple = 0; tuple < a->tuple_count; tuple++)
        if ((live += changes[tuple]) > __builtin_popcountll(a->available))
            return true;
    return false;
}

static uint64_t eviction_cost(const struct allocator *a, uint32_t value)
{
    if (!a->ranges[value].unit)
        return UINT32_MAX;
    const struct unit *unit = &a->units.items[a->ranges[value].unit - 1];
    return 1 + unit->rank + unit->evictions;
}

// Adds to the cost of each register that of evicting what holds it while `value` is live.
static void add_eviction_costs(const struct allocator *a, uint32_t value, uint64_t costs[BI_REGISTER_COUNT])
{
    uint32_t counted[BI_REGISTER_COUNT] = {0};
    for_each_segment (s, a, value) {
        for (uint32_t tuple = s->start; tuple < s->end; tuple++) {
            for (uint64_t rest = tuple == s->start ? a->taken[tuple] : a->starts[tuple]; rest; rest &= rest - 1) {
                int reg = __builtin_ctzll(rest);
                if (a->owners[reg][tuple] != counted[reg])
                    costs[reg] += eviction_cost(a, counted[reg] = a->owners[reg][tuple]);
            }
        }
    }
}

static void evict_all(struct allocator *a, uint32_t value, unsigned reg)
{
    for_each_segment (s, a, value) {
        for (uint32_t tuple = s->start; tuple < s->end; tuple++) {
            if (!(a->taken[tuple] >> reg & 1))
                continue;
            struct unit *victim = &a->units.items[a->ranges[a->owners[reg][tuple]].unit - 1];
            BIR_FOR_EACH_ITEM (member, victim->group.values, victim->group.count)
                toggle(a, *member);
            victim->evictions++;
            vector_push(&a->scratch, &a->unplaced, victim);
        }
    }
}

// Fails if calls and values that cannot move leave it no place at all.
static bool place_by_eviction(struct allocator *a, const struct bir_group *group)
{
    uint64_t costs[BIR_MAX_STAGING][BI_REGISTER_COUNT] = {0}, least = UINT32_MAX;
    for (unsigned lane = 0; lane < group->count; lane++)
        add_eviction_costs(a, group->values[lane], costs[lane]);
    unsigned best = 0;
    for (uint64_t bases = legal_bases(a, group); bases; bases &= bases - 1) {
        unsigned base = (unsigned)__builtin_ctzll(bases);
        uint64_t cost = 0;
        for (unsigned lane = 0; lane < group->count; lane++)
            cost += costs[lane][base + lane];
        if (cost < least) {
            least = cost;
            best = base;
        }
    }
    if (least == UINT32_MAX)
        return false;
    for (unsigned lane = 0; lane < group->count; lane++)
        evict_all(a, group->values[lane], best + lane);
    take(a, group, best);
    return true;
}

static bool place_the_rest(struct allocator *a)
{
    for (unsigned reg = 0; reg < BI_REGISTER_COUNT; reg++)
        a->owners[reg] = arena_array(&a->scratch, uint32_t, a->tuple_count);
    a->starts = arena_array(&a->scratch, uint64_t, a->tuple_count);
    place_greedily(a); // again, to record the owners
    int64_t budget = 1;
    uint32_t next = 0, fewest = UINT32_MAX;
    for (; next < a->unplaced.count && budget > 0; next++) {
        const struct unit *unit = a->unplaced.items[next];
        if (a->unplaced.count - next < fewest) {
            fewest = a->unplaced.count - next;
            budget = (int64_t)PATIENCE * a->tuple_count;
        }
        budget -= unit->length + BI_REGISTER_COUNT;
        if (!place(a, &unit->group) && !place_by_eviction(a, &unit->group))
            return false;
    }
    return next == a->unplaced.count;
}

bool bir_assign_registers(struct register_attempt *attempt)
{
    struct bir_function *function = attempt->function;
    struct allocator a = {.function = function,
                          .available =
                              attempt->plan->registers == BI_REGISTER_COUNT ? UINT64_MAX : BI_HALF_REGISTER_FILE};
    a.ranges = arena_array(&a.scratch, struct range, function->value_count);
    measure(&a);
    find_units(&a);
    a.taken = arena_array(&a.scratch, uint64_t, a.tuple_count);
    function->registers = arena_array(function->arena, uint8_t, function->value_count);
    place_greedily(&a);
    bool fits = !a.unplaced.count || (!exceeds_registers(&a) && place_the_rest(&a));
    arena_free(&a.scratch);
    return fits;
}
