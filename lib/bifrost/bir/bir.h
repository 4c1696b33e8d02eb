// BIR, the Bifrost back end's IR: the hardware's own operations, on 32-bit values, in linked lists of blocks and
// instructions. It starts as SSA. Later a value may have several definitions, then the instructions are grouped into
// tuples, and last each value gets a register.
#ifndef ACLC_BIFROST_BIR_BIR_H
#define ACLC_BIFROST_BIR_BIR_H

#include "bifrost/isa/binary.h"
#include "bifrost/isa/clause.h"

enum {
    BIR_MAX_STAGING = 4,
    BIR_MAX_SOURCES = 3 + BIR_MAX_STAGING,
    BIR_FIRST_PRELOAD = BI_LOCAL_ID_XY,
    BIR_PRELOAD_COUNT = 8,
    BIR_FIRST_PINNED = 48, // calls pass values in the registers from here on, which both register modes have
    BIR_PINNED_COUNT = BI_REGISTER_COUNT - BIR_FIRST_PINNED,
};

enum bir_operand_kind {
    BIR_LITERAL = BI_SOURCE_LITERAL,
    BIR_VALUE = BI_SOURCE_REGISTER,  // numbered from 1
    BIR_UNIFORM = BI_SOURCE_UNIFORM, // an index into bir_function.uniforms
    BIR_SPECIAL = BI_SOURCE_SPECIAL,
    BIR_T = BI_SOURCE_T, // these three appear only in tuples
    BIR_T0 = BI_SOURCE_T0,
    BIR_T1 = BI_SOURCE_T1,
};

// A zeroed operand is the literal zero.
struct bir_operand {
    uint32_t index;
    uint8_t kind, swizzle;
    bool abs, neg;
};

// Accesses to different spaces are independent. Images are global memory.
enum bir_space { BIR_GLOBAL = 1, BIR_LOCAL = 2, BIR_PRIVATE = 4, BIR_SPILLS = 8, BIR_SPACE_COUNT = 4 };

// One call of a function, or with no callee a return. `site` numbers the calls of each function.
struct bir_call {
    const struct bir_function *callee;
    uint32_t site;
};

// An operation that needs a companion on the other unit is one instruction; see bir_fills_tuple().
struct bir_instr {
    struct bir_instr *previous, *next;
    // Set on a JUMP that stands for a whole call or return. That counts as a message, whose data is what it passes.
    const struct bir_call *call;
    uint16_t opcode;
    uint32_t modifiers;
    // The last `staging_count` sources are a message's data. A branch's target is not a source.
    uint8_t source_count, staging_count, result_count;
    uint8_t reads, writes; // bir_space; whatever writes is never removed
    bool may_contract;     // a multiplication or addition that may be fused with another
    bool writes_register;  // once registers are assigned: the result outlives its temporary
    uint32_t line;         // an index into bir_function.lines
    struct bir_operand sources[BIR_MAX_SOURCES];
    uint32_t results[BIR_MAX_STAGING];
};

struct bir_phi {
    uint32_t result;
    struct bir_operand *sources; // by predecessor, without modifiers
};

struct bir_tuple {
    struct bir_instr *slots[BI_UNIT_COUNT]; // null for NOP
    bool starts_clause;
    bool is_pushed; // its uniforms and literals are an entry of the push buffer
};

typedef VECTOR(uint32_t) bir_values;

struct bir_block {
    struct bir_block *next; // in the order of the code
    uint32_t index;         // likewise
    VECTOR(struct bir_phi) phis;
    struct bir_instr *first, *last;
    // Where to go on, and where a closing BRANCHZ goes if its source is zero. Null ends the thread.
    struct bir_block *successors[2];
    uint32_t edge_positions[2]; // of this block among each successor's predecessors
    VECTOR(struct bir_block *) predecessors;
    bool only_branches; // in the source program
    // A loop is known by its header. `outer_loop` is set in headers alone.
    struct bir_block *loop, *outer_loop;
    uint32_t loop_depth;
    // Once calls are expanded: the one that its closing JUMP makes or returns from, and a bit for each of
    // bir_function.pinned that the other side reads, or leaves written.
    const struct bir_call *call;
    uint16_t pinned_reads, pinned_writes;
    bir_values live_in, live_out;
    VECTOR(struct bir_tuple) tuples;
};

// Values that take consecutive registers.
struct bir_group {
    uint32_t values[BIR_MAX_STAGING];
    uint32_t count;
};

// Two uniforms or literals, without modifiers, that one tuple can read together.
struct bir_pair {
    struct bir_operand words[2];
};

struct bir_function {
    struct arena *arena;
    const struct bi_gpu *gpu;
    const char *name;
    struct location location;
    struct bir_block *entry;
    uint32_t block_count, value_count;
    uint32_t preloads[BIR_PRELOAD_COUNT]; // the value that starts in each id register, or 0
    VECTOR(struct bi_uniform) uniforms;   // a word each; packing decides where they go
    VECTOR(struct bi_line) lines;         // only the file and the line; the first is unknown
    VECTOR(struct bir_pair) pairs;        // entries of the push buffer that are spoken for
    VECTOR(struct bir_group) groups;
    uint32_t private_size;
    bool flushes_subnormals;
    uint8_t *registers; // by value, once assigned

    uint32_t position;   // among its kernel's functions, which come after their callees
    uint32_t site_count; // how many calls of it there are
    bool has_calls;
    uint32_t pinned[BIR_PINNED_COUNT]; // the value that must be in each register from BIR_FIRST_PINNED, or 0
    uint64_t clobbers;                 // once it is compiled, the registers that a call of it may change
};

// The loops over instructions allow the current one to be removed, and skip what is inserted next to it.
#define BIR_FOR_EACH_LINKED(instr, start, link)                                                                        \
    for (struct bir_instr *instr = (start), *instr##_link; instr && (instr##_link = instr->link, true);                \
         instr = instr##_link)
#define bir_for_each_instr(instr, block) BIR_FOR_EACH_LINKED (instr, (block)->first, next)
#define bir_for_each_instr_backwards(instr, block) BIR_FOR_EACH_LINKED (instr, (block)->last, previous)
#define bir_for_each_block(block, function)                                                                            \
    for (struct bir_block *block = (function)->entry; block; block = block->next)
// These point at each item in turn.
#define BIR_FOR_EACH_ITEM(item, array, count)                                                                          \
    for (__typeof__((array)[0]) *item = (array); item < (array) + (count); item++)
#define bir_for_each_source(source, instr) BIR_FOR_EACH_ITEM (source, (instr)->sources, (instr)->source_count)
#define bir_for_each_result(result, instr) BIR_FOR_EACH_ITEM (result, (instr)->results, (instr)->result_count)
#define bir_for_each_staging_source(source, instr)                                                                     \
    BIR_FOR_EACH_ITEM (source, (instr)->sources + bir_port_source_count(instr), (instr)->staging_count)
#define bir_for_each_value_source(source, instr)                                                                       \
    bir_for_each_source (source, instr)                                                                                \
        if (source->kind == BIR_VALUE)
#define bir_for_each_successor(successor, block)                                                                       \
    BIR_FOR_EACH_ITEM (successor, (block)->successors, 2)                                                              \
        if (*successor)

static inline struct bir_operand bir_value(uint32_t value)
{
    return (struct bir_operand){.kind = BIR_VALUE, .index = value};
}

static inline struct bir_operand bir_literal(uint32_t bits)
{
    return (struct bir_operand){.kind = BIR_LITERAL, .index = bits};
}

static inline struct bir_operand bir_swizzled(struct bir_operand operand, enum bi_swizzle swizzle)
{
    operand.swizzle = swizzle;
    return operand;
}

static inline struct bir_operand bir_negated(struct bir_operand operand)
{
    operand.neg = !operand.neg;
    return operand;
}

static inline struct bir_operand bir_unmodified(struct bir_operand operand)
{
    return (struct bir_operand){.kind = operand.kind, .index = operand.index};
}

static inline bool bir_is_modified(struct bir_operand operand)
{
    return operand.swizzle || operand.abs || operand.neg;
}

// Whether both read the same 32 bits, whatever they then do to them.
static inline bool bir_same_word(struct bir_operand a, struct bir_operand b)
{
    return a.kind == b.kind && a.index == b.index;
}

static inline bool bir_equal(struct bir_operand a, struct bir_operand b)
{
    return bir_same_word(a, b) && a.swizzle == b.swizzle && a.abs == b.abs && a.neg == b.neg;
}

static inline bool bir_is_literal(struct bir_operand operand, uint32_t bits)
{
    return bir_equal(operand, bir_literal(bits));
}

static inline unsigned bir_port_source_count(const struct bir_instr *instr)
{
    return (unsigned)instr->source_count - instr->staging_count;
}

static inline bool bir_is_atomic_pair(const struct bir_instr *instr)
{
    return instr->opcode == BI_OP_ATOM_C_RETURN_I32 || instr->opcode == BI_OP_ATOM_C1_RETURN_I32;
}

// These sit in a tuple's FMA slot and bring their own ADD operation. SEG_ADD gives only the address's low word.
static inline bool bir_fills_tuple(const struct bir_instr *instr)
{
    return bir_is_atomic_pair(instr) || instr->opcode == BI_OP_SEG_ADD || instr->opcode == BI_OP_LEA_ATTR_TEX;
}

static inline bool bir_is_message(const struct bir_instr *instr)
{
    return bi_operations[instr->opcode].message || bir_is_atomic_pair(instr) || instr->call;
}

static inline bool bir_is_branch(const struct bir_instr *instr)
{
    return bi_operations[instr->opcode].flags & BI_BRANCHES && !instr->call;
}

// How many registers it needs for itself, while the values that outlive it keep theirs.
static inline unsigned bir_registers_written(const struct bir_instr *instr)
{
    return instr->call && instr->call->callee ? (unsigned)__builtin_popcountll(instr->call->callee->clobbers)
                                              : instr->result_count;
}

static inline bool bir_is_copy(const struct bir_instr *instr)
{
    return instr->opcode == BI_OP_MOV_I32 && instr->sources[0].kind == BIR_VALUE;
}

// Whether its result depends on which threads run it together.
static inline bool bir_is_convergent(const struct bir_instr *instr)
{
    return instr->opcode == BI_OP_CLPER_I32 || instr->opcode == BI_OP_CLPER_OLD_I32 || instr->opcode == BI_OP_WMASK;
}

// Whether it gives the same result wherever its sources are at hand, and does nothing else.
static inline bool bir_is_arithmetic(const struct bir_instr *instr)
{
    return instr->result_count && !bir_is_message(instr) && !bir_is_convergent(instr);
}

static inline bool bir_defines(const struct bir_instr *instr, uint32_t value)
{
    bir_for_each_result (result, instr) {
        if (*result == value)
            return true;
    }
    return false;
}

static inline struct bir_instr *bir_branch_of(const struct bir_block *block)
{
    return block->last && bir_is_branch(block->last) ? block->last : NULL;
}

static inline uint32_t bir_new_value(struct bir_function *function)
{
    return function->value_count++;
}

// Inserts at the end if `position` is null.
void bir_insert_before(struct bir_block *block, struct bir_instr *position, struct bir_instr *instr);
void bir_remove(struct bir_block *block, struct bir_instr *instr);
void bir_add_edge(struct bir_function *function, struct bir_block *from, unsigned side, struct bir_block *to);
void bir_swap_successors(struct bir_block *block);
// Puts an empty block on an edge, right after `from`. The blocks then need numbering.
struct bir_block *bir_split_edge(struct bir_function *function, struct bir_block *from, unsigned side);
void bir_number_blocks(struct bir_function *function);
// How many sources of instructions and phis read each value.
uint32_t *bir_count_uses(const struct bir_function *function, struct arena *arena);
// Copies a function that has no phis, groups or tuples, leaving out its liveness.
struct bir_function *bir_clone(const struct bir_function *function, struct arena *arena);

// Writes `instr`, and its companion if it has one, into `tuple`. Operands keep their BIR numbers, and a branch's target
// is the literal zero.
void bir_to_machine(const struct bir_instr *instr, enum bi_unit unit, struct bi_tuple *tuple);
// Whether `unit` can encode `instr` in a way that is known to have run on hardware. The exception is G71's special
// functions, which have only documented sequences.
bool bir_runs_on(const struct bi_gpu *gpu, const struct bir_instr *instr, enum bi_unit unit);
bool bir_is_legal(const struct bi_gpu *gpu, const struct bir_instr *instr);

void bir_print(struct bytes *text, const struct bir_function *function);
void bir_print_instr(struct bytes *text, const struct bir_function *function, const struct bir_instr *instr);
// Returns null, or what is wrong. It recomputes liveness.
const char *bir_validate(struct bir_function *function, bool is_ssa);

#endif
