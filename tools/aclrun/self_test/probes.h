// A probe is a kernel that tries one instruction form. Each work-item reads a row of four words from the first
// argument, applies the instruction to them, and writes a row to the second. Probes are made from the instruction
// table, so a form that is added there is tried too.
#ifndef ACLC_ACLRUN_PROBES_H
#define ACLC_ACLRUN_PROBES_H

#include "bifrost/isa/binary.h"
#include "bifrost/isa/clause.h"

enum { PROBE_ROWS = 256, PROBE_GROUP_SIZE = 64 };

struct probe_row {
    uint32_t words[BI_MAX_SOURCES];
};

// A probe's third argument, if it has one, is an image of one row that is a view of the first or the second.
enum probe_image { PROBE_NO_IMAGE, PROBE_READS_IMAGE, PROBE_WRITES_IMAGE };

struct probe {
    enum bi_unit unit;
    struct bi_tuple tuple;
    bool is_trusted; // aclbi may emit it
    enum probe_image image;
    enum channel_type channel_type;
    struct bi_kernel kernel; // named as "+FADD.f32.rtz a.abs, b"
};

typedef VECTOR(struct probe) probe_vector;

static inline const struct bi_instruction *probed_instruction(const struct probe *probe)
{
    return &probe->tuple.instructions[probe->unit];
}

// probes.c. Between them, an operation's probes use each value of each field in each form that the simulator models.
// An operation that only works as part of another, such as ATOM_POST, has none of its own.
probe_vector make_probes(struct arena *arena, const struct bi_gpu *gpu, enum bi_opcode opcode);

// probe_code.c
// Gives the instruction its operands, and its partner in the tuple if it needs one.
struct bi_tuple probe_tuple(enum bi_unit unit, struct bi_instruction instruction);
// Fills in the rest of a probe whose tuple is set, and whose kernel has a name.
void write_probe(struct arena *arena, struct probe *probe);

// probe_values.c
void make_probe_inputs(const struct probe *probe, struct probe_row rows[PROBE_ROWS]);
// Clears what the hardware may set as it likes: the bits of a NaN, and those beyond the result.
void normalise_probe_results(const struct probe *probe, struct probe_row rows[PROBE_ROWS]);
bool probe_results_agree(const struct probe *probe, const struct probe_row *result, const struct probe_row *expected);

#endif
