// Shared by the spiller's files: spill.c works within blocks and spill_edges.c between them, spill_bundles.c chooses
// what shares a slot, and spill_slots.c lays the slots out.
#ifndef ACLC_BIFROST_CODEGEN_SPILL_H
#define ACLC_BIFROST_CODEGEN_SPILL_H

#include "bifrost/bir/build.h"
#include "bifrost/bir/liveness.h"
#include "bifrost/codegen/passes.h"
#include "bifrost/codegen/registers/next_use.h"

#define NEVER UINT64_MAX

// Variables that are neighbours in memory, so that one access can move them all.
struct spill_bundle {
    uint32_t variables[BIR_MAX_STAGING];
    uint32_t count;
    // While slots are assigned:
    const struct bir_block *block; // of its latest access
    uint32_t accesses_left, offset;
    uint8_t stored_lanes;
    bool is_lasting, has_slot;              // it lasts if memory holds it from one block, or one iteration, to another
    struct bir_instr *run[BIR_MAX_STAGING]; // by lane, its accesses in the run being merged
};

// A value of the input.
struct variable {
    uint32_t definition_count;
    struct bir_instr *recipe; // a copy of the only definition, if it can be repeated anywhere
    uint8_t recipe_length;
    uint8_t lane;
    struct spill_bundle *bundle;
    bool is_loaded;
    uint32_t held_at;  // its place in spiller.held, plus 1
    uint64_t next_use; // if it has been live in the present block
    uint32_t holders;  // while an entry is chosen: predecessors that hold it
    bool is_dirty_somewhere;
};

// A moment at which a variable is loaded, or could first be stored.
struct spill_event {
    uint32_t variable, position;
    const struct bir_block *block;
};

typedef VECTOR(struct spill_event) spill_events;

// A variable in a register. One that is live but not held is in memory, or has a recipe.
struct holding {
    uint32_t variable, name;
    uint64_t next_use;
    bool is_dirty; // memory lacks its latest value
};

typedef VECTOR(struct holding) holdings;

// When each operand of one instruction is needed after it.
struct later_uses {
    uint64_t sources[BIR_MAX_SOURCES], results[BIR_MAX_STAGING];
};

struct spiller {
    struct bir_function *function;
    struct arena scratch;
    unsigned limit;
    bool may_use_memory, uses_memory;
    uint32_t position; // of the instruction being visited
    spill_events loads, stores;
    double recomputed_work, total_work;
    struct variable *variables;
    uint32_t variable_count;
    struct next_uses uses;
    struct bir_live_set live;
    uint32_t *loop_pressure;   // by header
    holdings *entries, *exits; // by block
    holdings held;
    VECTOR(struct later_uses) later;
    bir_values merged_with; // by name, less variable_count
};

uint32_t spill_new_name(struct spiller *s);
void spill_merge_names(struct spiller *s, uint32_t a, uint32_t b);
// Until slots are assigned, the address of a spill is its variable.
void spill_store(struct spiller *s, struct bir_builder *builder, uint32_t variable, uint32_t name);
uint32_t spill_reload(struct spiller *s, struct bir_builder *builder, uint32_t variable);
struct holding *spill_holding(const struct spiller *s, uint32_t variable);
void spill_release(struct spiller *s, uint32_t variable);
void spill_hold_only(struct spiller *s, const holdings *wanted);
// The higher, the better to do without a variable that is next used this far ahead.
uint64_t spill_priority(const struct spiller *s, uint32_t variable, uint64_t distance);

void spill_choose_entry(struct spiller *s, const struct bir_block *block);
void spill_repair_edge(struct spiller *s, struct bir_block *from, unsigned side);
// Bundles the variables of `s`, from the accesses that `trial` made for the same code.
void spill_form_bundles(struct spiller *s, const struct spiller *trial);
// A variable that has no bundle gets one to itself.
struct spill_bundle *spill_bundle_of(struct spiller *s, uint32_t variable);
void spill_assign_slots(struct spiller *s, struct spill_counts *counts);

// The lanes of the narrowest aligned access that covers these, both as masks.
static inline unsigned spill_span(unsigned lanes)
{
    if (!(lanes & 3) || !(lanes & 12))
        return lanes;
    return lanes & 8 ? 15 : 7;
}

#endif
