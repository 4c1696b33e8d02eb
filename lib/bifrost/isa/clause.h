// Clauses: what they say, how they use ports and constants, and their bytes.
//
// A compiler fills in the header and the instructions, calls bi_place_clause() to choose ports, selectors and
// constants, and then bi_pack_clause(). bi_unpack_clause() fills in everything.
#ifndef ACLC_BIFROST_ISA_CLAUSE_H
#define ACLC_BIFROST_ISA_CLAUSE_H

#include "bifrost/isa/instruction.h"
#include "bifrost/isa/rule_names.h"
#include "support/bytes.h"

enum {
    BI_REGISTER_COUNT = 64,
    BI_MAX_TUPLES = 8,
    BI_MAX_CONSTANTS = 6,
    BI_QUADWORD_SIZE = 16,
    BI_MAX_CLAUSE_SIZE = 128, // also a program's alignment, and how far the core reads from its last clause
    BI_MAX_PUSH_WORDS = 128,
    BI_GENERAL_SLOTS = 6,
    BI_BARRIER_SLOT = 7,
};

// The other values of the field are not known to have run.
enum bi_flow { BI_FLOW_END = 0, BI_FLOW_RECONVERGE = 2, BI_FLOW_CONTINUE = 3 };
enum bi_flush { BI_KEEP_SUBNORMALS = 0, BI_FLUSH_SUBNORMALS = 2 };

struct bi_header {
    uint8_t flush, float_exceptions;
    bool suppress_infinity, suppress_nan, terminate_discarded;
    uint8_t flow;
    bool prefetch;
    bool staging_barrier; // the next clause starts once all messages have read their staging registers
    uint8_t staging_register;
    uint8_t wait_mask; // the next clause starts once these slots are empty
    uint8_t slot;
    uint8_t message, next_message;
};

// Ports 0 to 2 as they read for one tuple. Writes are the instructions' destinations.
struct bi_ports {
    bool reads[3];
    uint8_t registers[3];
    uint8_t fau_index;
};

struct bi_tuple {
    struct bi_instruction instructions[BI_UNIT_COUNT];
    struct bi_ports ports; // set by placing or unpacking
};

struct bi_clause {
    struct bi_header header;
    uint8_t tuple_count;
    struct bi_tuple tuples[BI_MAX_TUPLES];
    // Set by placing or unpacking: the constants as stored, with any filler, and the mode of one that has no partner.
    uint8_t constant_count, lone_constant_mode;
    uint64_t constants[BI_MAX_CONSTANTS + 1];
};

// Why something is not a valid clause: the rule that it breaks, and a fixed text.
struct bi_violation {
    enum bi_rule rule;
    const char *text;
};

// Chooses ports and selectors for one tuple, given how many registers the previous tuple writes (for a first tuple,
// the clause's last: assume 1). Fails if its reads, its uses of the FAU port or its modifiers do not fit (H5, H6,
// H10, H12, H15 to H17, H38). It is cheap enough to ask for each candidate. `violation` may be null.
bool bi_place_tuple(struct bi_tuple *tuple, unsigned previous_writes, struct bi_violation *violation);

// Whether the literals of these tuples fit in one clause of that length. Up to six tuples always do.
bool bi_constants_fit(const struct bi_tuple *tuples, unsigned count);

// Places every tuple, shares out the constants, and sets the header's message type.
bool bi_place_clause(struct bi_clause *clause, struct bi_violation *violation);

// These three need a placed or unpacked clause. Its size does not depend on its branch offset or its header.
unsigned bi_clause_size(const struct bi_clause *clause);
void bi_set_branch_offset(struct bi_clause *clause, int32_t offset);
void bi_pack_clause(const struct bi_clause *clause, struct bytes *code);

// Ends a program whose last clause starts at byte `last_clause` of `code`.
void bi_pad_program(struct bytes *code, size_t last_clause);

// Reads the clause at the start of any `size` bytes. Fails only where it has no meaning; see rules.h for the rest.
bool bi_unpack_clause(const uint8_t *code, size_t size, struct bi_clause *clause, struct bi_violation *violation);

// How many staging registers the tuple's message reads and writes.
struct bi_staging {
    unsigned reads, writes;
};
struct bi_staging bi_staging_of(const struct bi_tuple *tuple);

#endif
