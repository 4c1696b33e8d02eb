// Gives each bundle a slot in private memory, and merges the spiller's accesses, which are of one word each and have a
// variable for an address:
//
//     STORE.i32 %7, @%20; STORE.i32 %9, @%21          STORE.i64 16, @%20, @%21
//     %30 = LOAD.i32 %7; %31 = LOAD.i32 %12     =>    %30, %32, %31 = LOAD.i96 16
//
// A slot is aligned to its size, as wide accesses require. A bundle that stays within a block gives its slot back after
// its last access.
#include "bifrost/codegen/registers/spill.h"
#include "support/numbers.h"

#include <assert.h>
#include <string.h>

#define WORD_SIZE 4u

struct slots {
    struct spiller *s;
    struct spill_counts *counts;
    bir_values free_offsets[BIR_MAX_STAGING + 1]; // by words
    VECTOR(struct spill_bundle *) run; // those in a stretch of loads, or of stores, with nothing between them
};

static struct variable *variable_of(const struct spiller *s, const struct bir_instr *instr)
{
    return instr && (instr->reads | instr->writes) == BIR_SPILLS ? &s->variables[instr->sources[0].index] : NULL;
}

static void count_access(struct spiller *s, const struct bir_block *block, const struct bir_instr *access)
{
    struct spill_bundle *bundle = spill_bundle_of(s, access->sources[0].index);
    unsigned lane = 1u << variable_of(s, access)->lane;
    bundle->is_lasting |=
        (bundle->block && bundle->block != block) || (access->reads && !(bundle->stored_lanes & lane));
    bundle->stored_lanes |= lane;
    bundle->block = block;
    bundle->accesses_left++;
}

// Memory that a lasting bundle gets may be in use whenever its block runs, so it is always new.
static uint32_t slot_of(struct slots *slots, struct spill_bundle *bundle)
{
    uint32_t *size = &slots->s->function->private_size;
    if (bundle->has_slot)
        return bundle->offset;
    bundle->has_slot = true;
    if (!bundle->is_lasting && slots->free_offsets[bundle->count].count)
        return bundle->offset = vector_pop(&slots->free_offsets[bundle->count]);
    bundle->offset = (uint32_t)align_up(*size, WORD_SIZE << ceil_log2(bundle->count));
    *size = bundle->offset + bundle->count * WORD_SIZE;
    return bundle->offset;
}

// A load reads the lanes in its gaps into values that nothing uses.
static void emit_access(struct slots *slots, struct bir_builder *builder, struct spill_bundle *bundle, unsigned lanes,
                        bool loads)
{
    static const enum bi_opcode opcodes[2][BIR_MAX_STAGING] = {
        {BI_OP_STORE_I32, BI_OP_STORE_I64, BI_OP_STORE_I96, BI_OP_STORE_I128},
        {BI_OP_LOAD_I32, BI_OP_LOAD_I64, BI_OP_LOAD_I96, BI_OP_LOAD_I128}};
    if (!lanes)
        return;
    unsigned first = (unsigned)__builtin_ctz(lanes), words = (unsigned)__builtin_popcount(lanes);
    assert(first % (1u << ceil_log2(words)) == 0 && first + words <= bundle->count);
    struct bir_instr *wide = bir_emit(builder, opcodes[loads][words - 1], BI_TL,
                                      BIR_SOURCES(bir_literal(slot_of(slots, bundle) + first * WORD_SIZE)), 0);
    BIR_FOR_EACH_ITEM (word, bundle->run + first, words) {
        if (loads)
            wide->results[wide->result_count++] = *word ? (*word)->results[0] : bir_new_value(builder->function);
        else
            bir_add_staging(wide, (*word)->sources[bir_port_source_count(*word)]);
    }
    *(loads ? &wide->reads : &wide->writes) = BIR_SPILLS;
    ++*(loads ? &slots->counts->loads : &slots->counts->stores);
}

// A store that nothing loads is kept only where it fills a gap.
static void merge_accesses(struct slots *slots, struct bir_builder *builder, struct spill_bundle *bundle, bool loads)
{
    unsigned present = 0, needed = 0;
    for (unsigned lane = 0; lane < bundle->count; lane++) {
        present |= (unsigned)(bundle->run[lane] != NULL) << lane;
        needed |= (unsigned)(bundle->run[lane] && slots->s->variables[bundle->variables[lane]].is_loaded) << lane;
    }
    if (loads || !(spill_span(needed) & ~present)) {
        emit_access(slots, builder, bundle, spill_span(needed), loads);
    } else {
        emit_access(slots, builder, bundle, needed & 3, loads);
        emit_access(slots, builder, bundle, needed & 12, loads);
    }
    memset(bundle->run, 0, sizeof bundle->run);
    if (!bundle->accesses_left && bundle->has_slot && !bundle->is_lasting)
        vector_push(&slots->s->scratch, &slots->free_offsets[bundle->count], bundle->offset);
}

static void merge_block(struct slots *slots, struct bir_block *block)
{
    bir_for_each_instr (instr, block) {
        const struct variable *v = variable_of(slots->s, instr);
        if (!v)
            continue;
        struct spill_bundle *bundle = v->bundle;
        if (!bundle->run[0] && !bundle->run[1] && !bundle->run[2] && !bundle->run[3])
            vector_push(&slots->s->scratch, &slots->run, bundle);
        bundle->run[v->lane] = instr;
        bundle->accesses_left--;
        bir_remove(block, instr);
        if (variable_of(slots->s, instr->next) && instr->next->reads == instr->reads)
            continue;
        struct bir_builder builder = {slots->s->function, block, instr->next, instr->line};
        vector_for_each (member, &slots->run)
            merge_accesses(slots, &builder, *member, instr->reads);
        slots->run.count = 0;
    }
}

void spill_assign_slots(struct spiller *s, struct spill_counts *counts)
{
    struct slots slots = {.s = s, .counts = counts};
    bir_for_each_block (block, s->function)
        bir_for_each_instr (instr, block)
            if (variable_of(s, instr))
                count_access(s, block, instr);
    bir_for_each_block (block, s->function)
        merge_block(&slots, block);
}
