// Gives spilled values their places in private memory, and merges neighbouring spill accesses into wide ones. On entry
// the address of each such access is only a number that names what is spilled.
//
// Values that are first stored together get consecutive words. One that stays within a block gives its place back after
// its last load.
#include "bifrost/codegen/registers/spill.h"
#include "support/numbers.h"

#include <stdlib.h>

#define WORD_SIZE 4u

struct area {
    uint32_t offset, words, tenants;
};

struct spilled {
    const struct bir_block *block; // of its first access
    uint32_t accesses_left;
    bool is_lasting;
    struct area *area;
    uint32_t offset;
};

struct slots {
    struct bir_function *function;
    struct arena scratch;
    struct spilled *spilled;
    VECTOR(struct area *) free_areas[BIR_MAX_STAGING + 1]; // by words
};

// A stretch of loads, or of stores, with nothing between them.
typedef VECTOR(struct bir_instr *) access_run;

static bool is_spill_access(const struct bir_instr *instr)
{
    return instr && (instr->reads | instr->writes) == BIR_SPILLS;
}

static struct spilled *spilled_by(const struct slots *s, const struct bir_instr *access)
{
    return &s->spilled[access->sources[0].index];
}

static void count_accesses(struct slots *s, const struct bir_block *block)
{
    bir_for_each_instr (instr, block) {
        if (!is_spill_access(instr))
            continue;
        struct spilled *value = spilled_by(s, instr);
        value->is_lasting |= value->accesses_left ? value->block != block : instr->reads != 0;
        value->block = block;
        value->accesses_left++;
    }
}

// Memory that a lasting value gets may be in use whenever its block runs, so it is always new.
static struct area *take_area(struct slots *s, uint32_t words, bool is_lasting)
{
    if (!is_lasting && s->free_areas[words].count)
        return vector_pop(&s->free_areas[words]);
    struct area area = {(uint32_t)align_up(s->function->private_size, WORD_SIZE << ceil_log2(words)), words, 0};
    s->function->private_size = area.offset + words * WORD_SIZE;
    return arena_copy(&s->scratch, &area, sizeof area);
}

static void place_together(struct slots *s, struct bir_instr *const *accesses, uint32_t count)
{
    struct spilled *homeless[BIR_MAX_STAGING];
    uint32_t words = 0;
    bool is_lasting = false;
    for (uint32_t i = 0; i < count && words < BIR_MAX_STAGING; i++) {
        struct spilled *value = spilled_by(s, accesses[i]);
        if (!value->area) {
            homeless[words++] = value;
            is_lasting |= value->is_lasting;
        }
    }
    struct area *area = take_area(s, words, is_lasting);
    for (area->tenants = 0; area->tenants < words; area->tenants++) {
        homeless[area->tenants]->area = area;
        homeless[area->tenants]->offset = area->offset + area->tenants * WORD_SIZE;
    }
}

static void assign_addresses(struct slots *s, const access_run *run)
{
    for (uint32_t i = 0; i < run->count; i++) {
        if (!spilled_by(s, run->items[i])->area)
            place_together(s, &run->items[i], run->count - i);
    }
    vector_for_each (access, run) {
        struct spilled *value = spilled_by(s, *access);
        (*access)->sources[0].index = value->offset;
        if (!--value->accesses_left && !value->is_lasting && !--value->area->tenants)
            vector_push(&s->scratch, &s->free_areas[value->area->words], value->area);
    }
}

static int compare_addresses(const void *left, const void *right)
{
    uint32_t a = (*(struct bir_instr *const *)left)->sources[0].index,
             b = (*(struct bir_instr *const *)right)->sources[0].index;
    return (a > b) - (a < b);
}

static void merge_accesses(struct bir_block *block, const access_run *run)
{
    static const enum bi_opcode loads[] = {BI_OP_LOAD_I64, BI_OP_LOAD_I96, BI_OP_LOAD_I128};
    static const enum bi_opcode stores[] = {BI_OP_STORE_I64, BI_OP_STORE_I96, BI_OP_STORE_I128};
    qsort(run->items, run->count, sizeof(struct bir_instr *), compare_addresses);
    struct bir_instr *wide = NULL;
    vector_for_each (item, run) {
        struct bir_instr *access = *item;
        uint32_t words = wide ? wide->result_count + wide->staging_count : 0, address = access->sources[0].index;
        if (!wide || address != wide->sources[0].index + words * WORD_SIZE || words == BIR_MAX_STAGING ||
            wide->sources[0].index % (WORD_SIZE << ceil_log2(words + 1))) {
            wide = access;
            continue;
        }
        wide->opcode = (access->reads ? loads : stores)[words - 1];
        if (access->reads)
            wide->results[wide->result_count++] = access->results[0];
        else
            bir_add_staging(wide, access->sources[bir_port_source_count(access)]);
        bir_remove(block, access);
    }
}

void spill_assign_slots(struct bir_function *function, uint32_t name_count, struct spill_counts *counts)
{
    struct slots s = {.function = function};
    s.spilled = arena_array(&s.scratch, struct spilled, name_count);
    bir_for_each_block (block, function)
        count_accesses(&s, block);
    access_run run = {0};
    bir_for_each_block (block, function) {
        bir_for_each_instr (instr, block) {
            if (!is_spill_access(instr))
                continue;
            vector_push(&s.scratch, &run, instr);
            if (is_spill_access(instr->next) && instr->next->reads == instr->reads)
                continue;
            assign_addresses(&s, &run);
            merge_accesses(block, &run);
            run.count = 0;
        }
        bir_for_each_instr (instr, block) {
            counts->loads += instr->reads == BIR_SPILLS;
            counts->stores += instr->writes == BIR_SPILLS;
        }
    }
    arena_free(&s.scratch);
}
