// The simulator's insides. Each clause is translated once into steps, and a step works on all of a warp's lanes.
// Steps point straight at their operands, so the running warp's registers are copied into the machine.
#ifndef ACLC_BIFROST_SIM_MACHINE_H
#define ACLC_BIFROST_SIM_MACHINE_H

#include "bifrost/isa/descriptors.h"
#include "bifrost/isa/program.h"
#include "bifrost/sim/sim.h"

enum { SIM_LANES = BI_MAX_WARP_SIZE, SIM_MAX_PENDING = 32, SIM_CACHE_LINE = 64 };

#define SIM_GARBAGE 0xcdcdcdcdu // what memory and registers hold before they are written

struct sim_value {
    _Alignas(16) uint32_t lanes[SIM_LANES];
    unsigned undefined_lanes;
    uint32_t undefined_bits[SIM_LANES]; // valid only for those lanes
};

struct sim_machine;
struct sim_step;
typedef void sim_function(const struct sim_step *step, struct sim_machine *machine);

struct sim_message {
    uint16_t opcode;
    uint8_t slot;
    bool is_awaited;           // by its own clause
    uint32_t bytes;            // that a load or store moves
    uint32_t atomic_operation; // a BI_MODE modifier
    uint8_t immediates[2];
    struct sim_value *staging;
    struct bi_staging staging_counts;
    const struct sim_region *last_region;
};

struct sim_step {
    sim_function *run;
    const struct sim_value *sources[BI_MAX_SOURCES]; // zero where the operation has none
    struct sim_value *result;
    struct sim_value *destination; // a register whose active lanes then take the result, or null
    uint32_t parameter;            // usually the instruction's modifiers
    bool sees_undefined;           // otherwise `run` is a pure function, and undefined bits are traced through it
    struct sim_message *message;
};

struct sim_clause {
    const struct sim_step *steps, *steps_end;
    const struct sim_value *condition; // bit 0 takes the branch to `target`; null if control always goes to `next`
    struct sim_message *message;
    uint32_t next, target, offset;
    uint8_t tuple_count, wait_mask;
    bool has_access, has_barrier;
    struct sim_clause_counts counts;
};

// A memory access whose slot has not been waited for.
struct sim_access {
    uint64_t addresses[SIM_LANES], lowest, highest;
    uint32_t bytes, clause_offset;
    uint8_t lanes, slot;
    bool writes;
};

// Some lanes of a warp, and the clause that they run next.
struct sim_path {
    uint32_t clause;
    unsigned lanes;
};

enum sim_warp_state { WARP_NEW, WARP_READY, WARP_AT_BARRIER, WARP_FINISHED };

struct sim_warp {
    enum sim_warp_state state;
    uint32_t first_item; // its lane 0, among the work-group's items
    unsigned lanes;
    uint32_t local_ids[SIM_LANES][3];
    struct sim_path paths[SIM_LANES]; // the lowest address last
    unsigned path_count;
    const struct sim_clause *barrier; // the last one that it reached
    struct sim_access pending[SIM_MAX_PENDING];
    unsigned pending_count, replacements;
    struct sim_value saved_registers[BI_REGISTER_COUNT];
};

// All that a translation depends on, besides the code.
struct sim_translation_key {
    const struct bi_gpu *gpu;
    uint64_t code_size;
    uint32_t register_count, push_words, has_barrier, table_error;
};

struct sim_machine {
    struct arena *arena; // the translation's
    const struct sim_request *request;
    struct diagnostics *diagnostics;
    enum bi_job_status status; // zero until something fails
    uint64_t fault_address;

    // The job
    struct bi_job job;
    struct bi_state state;
    uint32_t local_size[3], group_count[3], group_size;
    uint32_t push_words[BI_MAX_PUSH_WORDS];
    const uint8_t *code;
    struct sim_translation_key key;
    uint64_t local_base, local_bytes, private_base, private_stride, private_bytes;
    struct bi_program program;

    // What is running
    uint32_t group[3];
    struct sim_warp *warp;
    const struct sim_clause *clause;
    unsigned active, active_count;
    struct sim_value active_mask; // all ones in each active lane
    uint64_t lane_tuples, misaligned;
    unsigned line_count;

    // The rest lasts from one job to the next.
    uint64_t lines[8 * SIM_LANES]; // of the present clause's access; a 3D filter reads eight texels in each lane
    struct sim_clause *clauses;
    uint32_t clause_count;
    uint64_t used_registers;
    struct sim_value registers[BI_REGISTER_COUNT], lane_id, warp_id, *uniforms;
    struct sim_warp *warps[BI_MAX_GROUP_SIZE / BI_MIN_WARP_SIZE]; // each made when first needed
};

#define for_each_lane(lane, set)                                                                                       \
    for (unsigned lane##_rest = (set), lane; lane##_rest && (lane = (unsigned)__builtin_ctz(lane##_rest), 1);          \
         lane##_rest &= lane##_rest - 1)

static inline uint32_t sim_undefined_bits(const struct sim_value *value, unsigned lane)
{
    return value->undefined_lanes >> lane & 1 ? value->undefined_bits[lane] : 0;
}

static inline void sim_set_lane(struct sim_value *value, unsigned lane, uint32_t bits, uint32_t undefined_bits)
{
    value->lanes[lane] = bits;
    value->undefined_bits[lane] = undefined_bits;
    value->undefined_lanes = (value->undefined_lanes & ~(1u << lane)) | (unsigned)(undefined_bits != 0) << lane;
}

static inline void sim_touch_line(struct sim_machine *machine, uint64_t address)
{
    uint64_t line = address / SIM_CACHE_LINE;
    for (unsigned i = machine->line_count; i--;)
        if (machine->lines[i] == line)
            return;
    machine->lines[machine->line_count++] = line;
}

// fault.c. These report the first failure and return false.
bool sim_fail(struct sim_machine *machine, enum bi_job_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool sim_fail_lane(struct sim_machine *machine, unsigned lane, enum bi_rule rule, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
bool sim_require_defined(struct sim_machine *machine, const struct sim_value *value, const char *use);

// job.c
bool sim_read_job(struct sim_machine *machine);
void sim_local_id(const struct sim_machine *machine, uint32_t item, uint32_t id[3]);

// translate.c. Decodes and checks the job's code, and fills in the clauses.
bool sim_translate(struct sim_machine *machine);

// warp.c. Runs until the warp ends, reaches a barrier, fails, or has run about `tuples`. Returns how many it ran.
uint64_t sim_run_warp(struct sim_machine *machine, struct sim_warp *warp, uint64_t tuples);

// memory.c
const struct sim_region *sim_region_below(const struct sim_machine *machine, uint64_t address);
uint8_t *sim_find_memory(const struct sim_machine *machine, uint64_t address, uint64_t size); // null if not mapped
uint8_t *sim_lane_memory(struct sim_machine *machine, unsigned lane, uint64_t address, uint32_t size, bool writes);
// Checks an access by the active lanes against those still pending (H25), and adds it to them.
void sim_order_access(struct sim_machine *machine, const struct sim_message *message, struct sim_access *access);
void sim_wait(struct sim_machine *machine, unsigned slots);
sim_function sim_load, sim_store, sim_atomic, sim_finish_atomic, sim_local_address;

// images.c
sim_function sim_read_image, sim_locate_texel, sim_store_texel, sim_sample;

#endif
