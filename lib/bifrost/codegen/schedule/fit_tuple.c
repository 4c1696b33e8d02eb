// What one tuple can hold: three register reads, or two after a tuple that writes two; one entry of the FAU port; and
// one register write if it ends its clause. Registers are not yet assigned, but different live values will be in
// different registers, and that is all these rules depend on.
//
// A fourth register can be relayed by a move in the previous tuple, if that has an idle unit and can read it:
//
//     * FMA %1, %2, %3   + -                * FMA %1, %2, %3   + MOV %2
//     * FMA %4, %2, %5   + -         =>     * FMA %4, t1, %5   + LOAD %6
//     * -                + LOAD %6
#include "bifrost/codegen/schedule/schedule.h"
#include "bifrost/codegen/schedule/twins.h"

#include <string.h>

#define PORTS 4
// A clause of any length has room for this many constants.
#define SAFE_CONSTANTS 5

static bool can_read_t(const struct bir_instr *instr, unsigned source)
{
    bool is_image = instr->opcode == BI_OP_TEXC || instr->opcode == BI_OP_ST_CVT;
    return (bi_allowed_selectors(instr->opcode, BI_ADD, source) >> BI_ZERO_OR_T & 1) && !(is_image && source) &&
           (!bi_operations[instr->opcode].swizzles_of_t ||
            bi_can_swizzle_t(instr->opcode, instr->sources[source].swizzle));
}

static void set_form(struct form *form, const struct node *node, struct bir_instr *instr, enum bi_unit unit)
{
    *form = (struct form){.instr = instr, .fau = fau_use_of(instr, unit)};
    for (unsigned i = 0; i < bir_port_source_count(instr); i++) {
        if (instr->sources[i].kind != BIR_VALUE)
            continue;
        uint32_t lifetime = lifetime_read(node, instr->sources[i].index);
        unsigned place = 0;
        while (place < form->lifetime_count && form->lifetimes[place] != lifetime)
            place++;
        form->lifetimes[place] = lifetime;
        form->lifetime_count += place == form->lifetime_count;
        form->refuses_t |= (unit == BI_ADD && !can_read_t(instr, i)) << place;
        form->refuses_temporaries |= !(bi_allowed_selectors(instr->opcode, unit, i) >> BI_PREVIOUS_FMA & 1) << place;
    }
    if (!fau_use_fits(&form->fau))
        form->instr = NULL;
}

void schedule_find_forms(struct scheduler *s, uint32_t n)
{
    const struct node *node = &s->graph.nodes[n];
    struct task *task = &s->tasks[n];
    for (unsigned unit = 0; unit < BI_UNIT_COUNT; unit++) {
        struct bir_instr twin;
        if (bir_runs_on(s->function->gpu, node->instr, unit))
            set_form(&task->forms[unit], node, node->instr, unit);
        else if (twin = *node->instr, bir_become_twin(&twin) && bir_runs_on(s->function->gpu, &twin, unit))
            set_form(&task->forms[unit], node, arena_copy(&s->graph.arena, &twin, sizeof twin), unit);
    }
    task->affinity = !task->forms[BI_ADD].instr ? ONLY_FMA : !task->forms[BI_FMA].instr ? ONLY_ADD : EITHER_UNIT;
    task->is_message = bir_is_message(node->instr);
    task->fills_tuple = bir_fills_tuple(node->instr);
    task->ends_clause = bir_is_branch(node->instr) || bir_is_atomic_pair(node->instr) ||
                        (bi_operations[node->instr->opcode].flags & BI_ENDS_CLAUSE);
}

static bool is_staging_of(const struct bir_instr *message, uint32_t value)
{
    bir_for_each_staging_source (source, message) {
        if (source->index == value)
            return true;
    }
    bir_for_each_result (result, message) {
        if (*result == value)
            return true;
    }
    return false;
}

bool schedule_waits_for_message(const struct scheduler *s, uint32_t node)
{
    if (!s->message || s->tasks[node].is_message)
        return s->message;
    const struct bir_instr *instr = s->graph.nodes[node].instr;
    bir_for_each_value_source (source, instr) {
        if (is_staging_of(s->message, source->index))
            return true;
    }
    return instr->result_count && is_staging_of(s->message, instr->results[0]);
}

// How many of `producers`' results must go to registers, if `readers` are scheduled next.
static unsigned count_writes(const struct scheduler *s, const uint32_t *producers, const uint32_t *readers)
{
    unsigned writes = 0;
    for (unsigned unit = 0; unit < BI_UNIT_COUNT; unit++) {
        uint32_t n = producers[unit];
        if (n == NO_NODE || s->tasks[n].is_message || !s->graph.nodes[n].instr->result_count)
            continue;
        uint32_t id = s->graph.nodes[n].first_result_lifetime, left = s->readers_left[id];
        for (unsigned i = 0; i < BI_UNIT_COUNT; i++) {
            uint32_t reader = readers[i];
            if (node_reads(s, reader, id) && !s->tasks[reader].tuple) {
                const struct bir_instr *instr = s->graph.nodes[reader].instr;
                left -= !instr->staging_count || !is_staging_of(instr, s->graph.nodes[n].instr->results[0]);
            }
        }
        writes += left || lifetime_at(s, id)->is_live_out;
    }
    return writes;
}

unsigned schedule_register_writes(const struct scheduler *s, const struct choice *choice)
{
    return count_writes(s, choice->nodes, choice->nodes);
}

static bool has_ports(const struct scheduler *s, const struct choice *choice, unsigned reads)
{
    if (reads != READ_PORTS || choice->starts_clause)
        return reads <= READ_PORTS;
    return reads + count_writes(s, vector_last(&s->tuples).nodes, choice->nodes) <= PORTS;
}

bool schedule_has_spare_port(const struct scheduler *s, const struct choice *choice)
{
    return has_ports(s, choice, choice->read_count + 1);
}

static bool can_relay(const struct scheduler *s, uint32_t lifetime)
{
    const struct choice *previous = &vector_last(&s->tuples);
    uint32_t producer = lifetime_at(s, lifetime)->producer;
    if (previous->has_spare_port ||
        (producer != NO_NODE && !previous->starts_clause && s->tasks[producer].tuple + 1 == s->tuples.count))
        return true;
    BIR_FOR_EACH_ITEM (read, previous->reads, previous->read_count)
        if (*read == lifetime)
            return true;
    return false;
}

// Takes one of four reads away, unless it is among the `pinned`.
static bool relay_one(const struct scheduler *s, struct choice *choice, uint32_t *reads, unsigned pinned)
{
    const uint32_t *previous = vector_last(&s->tuples).nodes;
    if (previous[BI_FMA] != NO_NODE && (previous[BI_ADD] != NO_NODE || s->tasks[previous[BI_FMA]].fills_tuple))
        return false;
    for (unsigned port = 0; port <= READ_PORTS; port++) {
        if (!(pinned >> port & 1) && can_relay(s, reads[port])) {
            choice->relayed = reads[port];
            reads[port] = reads[READ_PORTS];
            return true;
        }
    }
    return false;
}

static bool fit_ports(const struct scheduler *s, struct choice *choice, unsigned *temporaries)
{
    uint32_t reads[2 * BI_MAX_SOURCES], previous = choice->starts_clause ? UINT32_MAX : s->tuples.count;
    unsigned count = 0, pinned = 0;
    for (unsigned unit = 0; unit < BI_UNIT_COUNT; unit++) {
        if (choice->nodes[unit] == NO_NODE)
            continue;
        const struct form *form = &s->tasks[choice->nodes[unit]].forms[unit];
        for (unsigned i = 0; i < form->lifetime_count; i++) {
            uint32_t id = form->lifetimes[i], producer = lifetime_at(s, id)->producer;
            bool is_t = producer != NO_NODE && producer == choice->nodes[BI_FMA];
            if (is_t || (producer != NO_NODE && s->tasks[producer].tuple == previous)) {
                if ((is_t ? form->refuses_t : form->refuses_temporaries) >> i & 1)
                    return false;
                ++*temporaries;
                continue;
            }
            unsigned port = 0;
            while (port < count && reads[port] != id)
                port++;
            reads[port] = id;
            count += port == count;
            pinned |= (form->refuses_temporaries >> i & 1u) << port;
        }
    }
    choice->relayed = NO_LIFETIME;
    if (count == READ_PORTS + 1 && !choice->starts_clause && relay_one(s, choice, reads, pinned))
        count--;
    else if (!has_ports(s, choice, count))
        return false;
    memcpy(choice->reads, reads, sizeof choice->reads);
    choice->read_count = count;
    return true;
}

static bool embeds_constant(const struct choice *choice)
{
    const struct fau_use *fau = &choice->fau;
    bool is_zero = fau->count == 1 && !fau->pair.words[0].index;
    return fau->has_target || (fau->count && !is_zero && !choice->is_pushed && !fau->has_special);
}

// Whether the clause could be `length` tuples long, with `choice` next and no more constants after it.
static bool constants_fit(const struct scheduler *s, const struct choice *choice, unsigned length)
{
    unsigned filled = choice->starts_clause ? 0 : s->tuples.count - s->clause_start, constants = 0;
    if (length <= BI_MAX_CONSTANTS)
        return true;
    const struct choice *earlier = &s->tuples.items[s->clause_start];
    for (unsigned i = 0; i <= filled; i++)
        constants += embeds_constant(i < filled ? &earlier[i] : choice);
    if (constants <= SAFE_CONSTANTS)
        return true;
    // Constants can be shared, which is the packer's knowledge.
    struct bi_tuple tuples[BI_MAX_TUPLES] = {0};
    for (unsigned i = 0; i <= filled; i++) {
        const struct choice *tuple = i < filled ? &earlier[i] : choice;
        for (unsigned unit = 0; unit < BI_UNIT_COUNT && !tuple->is_pushed; unit++) {
            if (tuple->nodes[unit] != NO_NODE)
                bir_to_machine(s->tasks[tuple->nodes[unit]].forms[unit].instr, unit, &tuples[i]);
        }
    }
    struct bi_instruction *last = &tuples[filled].instructions[BI_ADD];
    if (choice->fau.has_target)
        last->sources[bi_operations[last->opcode].source_count - 1].kind = BI_SOURCE_TARGET;
    return bi_constants_fit(tuples, length);
}

// The last tuple of a clause writes one register at most, so one that writes two needs room for another after it.
static bool fit_clause(const struct scheduler *s, struct choice *choice)
{
    unsigned length = (choice->starts_clause ? 0 : s->tuples.count - s->clause_start) + 1;
    bool ends_clause = choice->nodes[BI_ADD] != NO_NODE && s->tasks[choice->nodes[BI_ADD]].ends_clause;
    if (length >= BI_MAX_CONSTANTS && !ends_clause && schedule_register_writes(s, choice) > 1)
        length++;
    if (length > BI_MAX_TUPLES)
        return false;
    choice->is_pushed = choice->fau.has_uniform;
    if (!choice->is_pushed && !constants_fit(s, choice, length)) {
        if (!embeds_constant(choice))
            return false;
        choice->is_pushed = true;
    }
    return !choice->is_pushed || (fau_can_push(s->function, &choice->fau) && constants_fit(s, choice, length));
}

bool schedule_fit_tuple(const struct scheduler *s, struct choice *choice, unsigned *temporaries)
{
    uint32_t fma = choice->nodes[BI_FMA], add = choice->nodes[BI_ADD];
    choice->fau = fma == NO_NODE ? s->tasks[add].forms[BI_ADD].fau : s->tasks[fma].forms[BI_FMA].fau;
    if (fma != NO_NODE && add != NO_NODE) {
        if (s->tasks[fma].fills_tuple)
            return false;
        if (s->tasks[add].is_message && is_staging_of(s->graph.nodes[add].instr, s->graph.nodes[fma].instr->results[0]))
            return false;
        fau_use_add(&choice->fau, &s->tasks[add].forms[BI_ADD].fau);
    }
    return fau_use_fits(&choice->fau) && fit_ports(s, choice, temporaries) && fit_clause(s, choice);
}
