// A strict model of one Bifrost core. It starts from a job descriptor in GPU memory, as the hardware does, and stops
// with the rule's number on whatever hardware might get wrong silently. It counts work; it does not model time.
#ifndef ACLC_BIFROST_SIM_SIM_H
#define ACLC_BIFROST_SIM_SIM_H

#include "bifrost/isa/clause.h"
#include "bifrost/isa/gpu.h"
#include "support/diagnostics.h"

#define SIM_DEFAULT_TUPLE_LIMIT (1ull << 28)

// Mapped memory. An access must lie within one region, though a load may finish its last 16 bytes, so `data` must too.
struct sim_region {
    uint64_t address, size;
    uint8_t *data;
    bool is_executable;
};

// Each is counted once for every warp that executes it, except that lane_tuples counts each active work-item.
struct sim_counts {
    uint64_t tuples, clauses, accesses, lane_tuples;
    uint64_t cache_lines; // the different 64-byte lines that each access touches
    uint64_t misaligned;  // accesses in which some lane's address is not aligned to its size (H29)
};

struct sim_clause_counts {
    uint64_t executions, cache_lines;
};

// A program that has been decoded, checked and translated, with the space to run it in. It serves one job at a time.
struct sim_translation;
void sim_free_translation(struct sim_translation *translation); // which may be null

// What a descriptor cannot say. All of it may be zero.
struct sim_options {
    const char *name;                        // of the program, for messages
    uint32_t first_global_id[3];             // for messages
    uint32_t local_size, private_size;       // exact, where the descriptors round up to a power of two
    uint32_t table_error;                    // moves each table operation's result by up to this many ulp
    uint64_t tuple_limit;                    // a work-group that runs more is taken to be endless
    struct sim_counts *counts;               // added to
    struct sim_clause_counts *clause_counts; // added to; one for each quadword of the program's region
    void (*progress)(void *context, uint64_t groups_done);
    void *progress_context;
    // Unless this is null, the translation is kept here for later jobs. It is made again if it does not suit one.
    struct sim_translation **translation;
};

struct sim_request {
    const struct bi_gpu *gpu;
    const struct sim_region *regions; // in order of address
    uint32_t region_count;
    uint64_t job;
    struct sim_options options;
};

// Whether the effect of one of a tuple's instructions is known well enough to simulate. A job with any other fails.
bool sim_models(const struct bi_tuple *tuple, enum bi_unit unit);

// Runs one compute job and writes its status. On failure it reports the rule, the clause and the work-item.
bool simulate_job(const struct sim_request *request, struct diagnostics *diagnostics);

#endif
