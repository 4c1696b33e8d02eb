// Shared by spill.c, which works within blocks, and spill_edges.c, which works between them.
#ifndef ACLC_BIFROST_CODEGEN_SPILL_H
#define ACLC_BIFROST_CODEGEN_SPILL_H

#include "bifrost/bir/build.h"
#include "bifrost/bir/liveness.h"
#include "bifrost/codegen/passes.h"
#include "bifrost/codegen/registers/next_use.h"

#define NEVER UINT64_MAX

// A value of the input.
struct variable {
    struct bir_instr *definition; // the last; null if it is preloaded
    struct bir_block *block;      // of that
    uint32_t definition_count;
    uint32_t siblings[BIR_MAX_STAGING]; // all the results of its definition
    uint32_t first_name;
    struct bir_instr *recipe; // a copy of the only definition, if it can be repeated anywhere
    uint8_t recipe_length;
    bool is_loaded;
    uint32_t held_at;  // its place in spiller.held, plus 1
    uint64_t next_use; // if it has been live in the present block
    uint32_t holders;  // while an entry is chosen: predecessors that hold it
    bool is_dirty_somewhere;
};

// A variable in a register. One that is live but not held is in memory, or has a recipe.
struct holding {
    uint32_t variable, name;
    uint64_t next_use;
    bool is_dirty; // it has several definitions, and memory lacks the latest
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
    struct spill_counts *counts;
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
void spill_store(struct bir_builder *builder, uint32_t variable, uint32_t name);
uint32_t spill_reload(struct spiller *s, struct bir_builder *builder, uint32_t variable);
struct holding *spill_holding(const struct spiller *s, uint32_t variable);
void spill_release(struct spiller *s, uint32_t variable);
void spill_hold_only(struct spiller *s, const holdings *wanted);
uint64_t spill_priority(const struct spiller *s, uint32_t variable, uint64_t distance);

void spill_choose_entry(struct spiller *s, const struct bir_block *block);
void spill_repair_edge(struct spiller *s, struct bir_block *from, unsigned side);
void spill_assign_slots(struct bir_function *function, uint32_t name_count, struct spill_counts *counts);

#endif
