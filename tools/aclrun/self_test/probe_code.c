// Writes the kernel around a probed instruction. Each tuple has a clause to itself and each message is waited for at
// once, so that a wrong answer is the instruction's own and not its schedule's:
//
//     r8 = 16 * id; r10 = inputs + r8; r11 = results + r8
//     r0..r3 = LOAD.i128 r10
//     r4..r7 = r2, r1, r3, r0          so that the words which are not written are known
//     r4 = FADD.f32.rtz r0.abs, r1
//     STORE.i128 r11, r4..r7
#include "probes.h"

#include "bifrost/isa/program.h"
#include "bifrost/isa/texture_operation.h"

#include <assert.h>

// Staging registers start at multiples of four, as the G71 needs.
enum { INPUTS = 0, RESULTS = 4, OFFSET = 8, ZERO = 9, INPUT_ADDRESS = 10, RESULT_ADDRESS = 11, SPARE = 12 };
enum { IMAGE_ARGUMENT = 2, ROW_SHIFT = 4 };
#define ONE_HALF 0x3f000000 // as a float

#define R(number) ((struct bi_source){.kind = BI_SOURCE_REGISTER, .value = (number)})
#define LITERAL(bits) ((struct bi_source){.kind = BI_SOURCE_LITERAL, .value = (bits)})
#define UNIFORM(word) ((struct bi_source){.kind = BI_SOURCE_UNIFORM, .value = (word)})
#define INSTRUCTION(name, mode, ...)                                                                                   \
    ((struct bi_instruction){.opcode = BI_OP_##name, .modifiers = (mode), .sources = {__VA_ARGS__}})

struct writer {
    struct arena *arena;
    VECTOR(struct bi_clause) clauses;
};

static uint32_t mode_of(const struct bi_instruction *instruction)
{
    return instruction->modifiers & BI_MODE_MASK;
}

// Each work-item has one row of each kind of memory. In global memory that is its result.
static struct bi_source row_in(uint32_t segment)
{
    return segment == BI_WLS ? R(OFFSET) : segment == BI_TL ? LITERAL(0) : R(RESULT_ADDRESS);
}

// Keeps the source's modifiers.
static void set_source(struct bi_instruction *instruction, unsigned position, struct bi_source source)
{
    instruction->sources[position].kind = source.kind;
    instruction->sources[position].value = source.value;
}

// A tuple reads three registers, so a fourth source comes from the tuple before.
static void give_arithmetic_sources(struct bi_instruction *instruction)
{
    const struct bi_operation *operation = &bi_operations[instruction->opcode];
    for (unsigned i = 0; i < operation->source_count; i++) {
        bool is_target = operation->flags & BI_BRANCHES && i + 1 == operation->source_count;
        set_source(instruction, i,
                   is_target                                              ? (struct bi_source){.kind = BI_SOURCE_TARGET}
                   : operation->sources[i].selectors == 1 << BI_ZERO_OR_T ? LITERAL(0)
                   : i == 3                                               ? (struct bi_source){.kind = BI_SOURCE_T1}
                                                                          : R(INPUTS + i));
    }
    instruction->write = bi_has_result(instruction->opcode) ? BI_WRITE_WORD : BI_WRITE_NONE;
    instruction->destination = RESULTS;
}

static void give_message_sources(struct bi_instruction *message)
{
    const struct bi_texture_operation sampling = {.dimensions = 2, .texel_type = BI_TEXEL_F32};
    switch (message->opcode) {
    case BI_OP_LD_ATTR_TEX: set_source(message, 0, R(BI_GLOBAL_ID_X)); break;
    case BI_OP_LEA_ATTR_TEX: set_source(message, 0, (struct bi_source){.kind = BI_SOURCE_T}); break;
    case BI_OP_ST_CVT:
        for (unsigned i = 0; i < 3; i++)
            set_source(message, i, R(SPARE + i));
        break;
    case BI_OP_TEXC: set_source(message, 2, LITERAL(bi_encode_texture_operation(sampling))); // fall through
    case BI_OP_TEXS_2D_F16:
    case BI_OP_TEXS_2D_F32:
        set_source(message, 0, R(SPARE));
        set_source(message, 1, LITERAL(ONE_HALF));
        break;
    default: set_source(message, 0, row_in(mode_of(message)));
    }
}

static struct bi_tuple atomic_tuple(struct bi_instruction atomic, struct bi_source low, struct bi_source high)
{
    bool has_operand = bi_operations[atomic.opcode].source_count == 3;
    struct bi_source operand = has_operand ? R(RESULTS) : (struct bi_source){.kind = BI_SOURCE_IGNORED};
    set_source(&atomic, 0, low);
    set_source(&atomic, 1, high);
    set_source(&atomic, 2, has_operand ? operand : LITERAL(0));
    return (struct bi_tuple){.instructions = {atomic, INSTRUCTION(ATOM_CX, 0, low, high, operand)}};
}

struct bi_tuple probe_tuple(enum bi_unit unit, struct bi_instruction instruction)
{
    const struct bi_operation *operation = &bi_operations[instruction.opcode];
    struct bi_tuple tuple = {0};
    struct bi_instruction *fma = &tuple.instructions[BI_FMA], *add = &tuple.instructions[BI_ADD];
    if (operation->flags & BI_STARTS_ATOMIC)
        return atomic_tuple(instruction, R(RESULT_ADDRESS), R(ZERO));
    (operation->message ? give_message_sources : give_arithmetic_sources)(&instruction);
    tuple.instructions[unit] = instruction;
    if (instruction.opcode == BI_OP_LEA_ATTR_TEX)
        *fma = INSTRUCTION(DTSEL_IMM, BI_ATTRIBUTE_1, R(BI_GLOBAL_ID_X));
    if (instruction.opcode == BI_OP_SEG_ADD) {
        *add = instruction;
        set_source(fma, 0, R(OFFSET));
        set_source(add, 0, LITERAL(0));
        fma->destination = SPARE;
        add->destination = SPARE + 1;
    }
    return tuple;
}

static void add_clause(struct writer *writer, struct bi_tuple tuple, uint8_t staging)
{
    const struct bi_instruction *fma = &tuple.instructions[BI_FMA], *add = &tuple.instructions[BI_ADD];
    struct bi_clause clause = {.header.flow = BI_FLOW_CONTINUE};
    if (fma->sources[3].kind == BI_SOURCE_T1)
        clause.tuples[clause.tuple_count++].instructions[BI_ADD] = INSTRUCTION(MOV_I32, 0, R(INPUTS + 3));
    clause.tuples[clause.tuple_count++] = tuple;
    clause.tuple_count += fma->write && add->write; // the last tuple cannot write two registers
    if (bi_message_of(add)) {
        clause.header.staging_register = staging;
        clause.header.slot = add->opcode == BI_OP_BARRIER ? BI_BARRIER_SLOT : 0;
        clause.header.wait_mask = 1u << clause.header.slot;
    }
    bool is_placed = bi_place_clause(&clause, &(struct bi_violation){0});
    assert(is_placed);
    vector_push(writer->arena, &writer->clauses, clause);
}

static void compute(struct writer *writer, uint8_t destination, struct bi_instruction instruction)
{
    struct bi_tuple tuple = {0};
    instruction.write = BI_WRITE_WORD;
    instruction.destination = destination;
    tuple.instructions[bi_runs_on(instruction.opcode, BI_ADD) ? BI_ADD : BI_FMA] = instruction;
    add_clause(writer, tuple, 0);
}

static void send(struct writer *writer, struct bi_instruction message, uint8_t staging)
{
    add_clause(writer, (struct bi_tuple){.instructions[BI_ADD] = message}, staging);
}

static void write_prologue(struct writer *writer)
{
    compute(writer, ZERO, INSTRUCTION(MOV_I32, 0, LITERAL(0)));
    compute(writer, OFFSET, INSTRUCTION(LSHIFT_OR_I32, 0, R(BI_GLOBAL_ID_X), LITERAL(0), LITERAL(ROW_SHIFT)));
    compute(writer, INPUT_ADDRESS, INSTRUCTION(IADD_S32, 0, R(OFFSET), UNIFORM(0)));
    compute(writer, RESULT_ADDRESS, INSTRUCTION(IADD_S32, 0, R(OFFSET), UNIFORM(1)));
    send(writer, INSTRUCTION(LOAD_I128, 0, R(INPUT_ADDRESS)), INPUTS);
    // The second word keeps its place, to be what a compare-and-swap compares with the first.
    static const uint8_t order[] = {2, 1, 3, 0};
    for (unsigned i = 0; i < sizeof order; i++)
        compute(writer, RESULTS + i, INSTRUCTION(MOV_I32, 0, R(INPUTS + order[i])));
}

// The row in memory starts as the inputs. The result is the old word and then the new one.
static void write_atomic(struct writer *writer, struct bi_tuple tuple, uint32_t segment)
{
    const struct bi_instruction *fma = &tuple.instructions[BI_FMA];
    add_clause(writer, tuple, RESULTS);
    if (fma->opcode != BI_OP_NOP)
        compute(writer, RESULTS,
                INSTRUCTION(ATOM_POST_I32, bi_general_atomic(mode_of(fma)), R(RESULTS), R(RESULTS + 1)));
    send(writer, INSTRUCTION(LOAD_I32, segment, row_in(segment)), RESULTS + 1);
}

static void write_access(struct writer *writer, struct probe *probe)
{
    const struct bi_instruction *instruction = probed_instruction(probe);
    enum bi_message message = bi_message_of(&probe->tuple.instructions[BI_ADD]);
    uint32_t segment = message == BI_MESSAGE_BARRIER ? BI_WLS : mode_of(&probe->tuple.instructions[BI_ADD]);
    probe->kernel.local_size = segment == BI_WLS ? PROBE_ROWS << ROW_SHIFT : 0;
    probe->kernel.private_size = segment == BI_TL ? 1 << ROW_SHIFT : 0;
    send(writer, INSTRUCTION(STORE_I128, segment, row_in(segment)), INPUTS);
    if (message == BI_MESSAGE_ATOMIC) {
        write_atomic(writer, probe->tuple, segment);
        return;
    }
    add_clause(writer, probe->tuple, message == BI_MESSAGE_BARRIER ? 0 : RESULTS);
    if (instruction->opcode == BI_OP_SEG_ADD)
        write_atomic(writer, atomic_tuple(INSTRUCTION(ATOM_C_RETURN_I32, BI_AADD, {0}), R(SPARE), R(SPARE + 1)),
                     BI_WLS);
    if (message == BI_MESSAGE_BARRIER) { // then take the row of a work-item in another warp
        probe->kernel.flags |= BI_KERNEL_HAS_BARRIER;
        compute(writer, OFFSET,
                INSTRUCTION(LSHIFT_XOR_I32, 0, R(OFFSET), LITERAL((PROBE_GROUP_SIZE - 1) << ROW_SHIFT)));
    }
    if (message == BI_MESSAGE_STORE || message == BI_MESSAGE_BARRIER)
        send(writer, INSTRUCTION(LOAD_I128, segment, row_in(segment)), RESULTS);
}

static void write_image_access(struct writer *writer, struct probe *probe)
{
    const struct bi_instruction *message = probed_instruction(probe);
    bool is_sampled = bi_message_of(message) == BI_MESSAGE_TEXTURE;
    struct bi_kernel *kernel = &probe->kernel;
    probe->image = is_sampled || message->opcode == BI_OP_LD_ATTR_TEX ? PROBE_READS_IMAGE : PROBE_WRITES_IMAGE;
    probe->channel_type = mode_of(message) == BI_AS_S32   ? CHANNEL_SIGNED_INT32
                          : mode_of(message) == BI_AS_U32 ? CHANNEL_UNSIGNED_INT32
                                                          : CHANNEL_FLOAT;
    vector_push(writer->arena, &kernel->arguments, (struct argument){.name = "image", .kind = ARGUMENT_IMAGE});
    if (is_sampled) {
        vector_push(writer->arena, &kernel->textures, IMAGE_ARGUMENT);
        vector_push(writer->arena, &kernel->samplers,
                    (struct bi_sampler){BI_NO_ARGUMENT, SAMPLER_CLAMP_TO_EDGE | SAMPLER_NEAREST});
        compute(writer, SPARE, INSTRUCTION(U32_TO_F32, 0, R(BI_GLOBAL_ID_X)));
        compute(writer, SPARE, INSTRUCTION(FADD_F32, 0, R(SPARE), LITERAL(ONE_HALF)));
    } else {
        vector_push(writer->arena, &kernel->attributes, IMAGE_ARGUMENT);
    }
    if (probe->image == PROBE_READS_IMAGE) {
        add_clause(writer, probe->tuple, RESULTS);
        return;
    }
    bool is_store = message->opcode == BI_OP_ST_CVT;
    add_clause(writer, is_store ? probe_tuple(BI_ADD, INSTRUCTION(LEA_ATTR_TEX, BI_AS_AUTO, {0})) : probe->tuple,
               SPARE);
    add_clause(writer, is_store ? probe->tuple : probe_tuple(BI_ADD, INSTRUCTION(ST_CVT, BI_V4, {0})), INPUTS);
}

// The first word is 1 if the branch is taken.
static void write_branch(struct writer *writer, const struct probe *probe)
{
    compute(writer, RESULTS, INSTRUCTION(MOV_I32, 0, LITERAL(1)));
    add_clause(writer, probe->tuple, 0);
    compute(writer, RESULTS, INSTRUCTION(MOV_I32, 0, LITERAL(0)));
    struct bi_clause *skipped = &vector_last(&writer->clauses), *branch = skipped - 1;
    branch->header.flow = skipped->header.flow = BI_FLOW_RECONVERGE;
    bi_set_branch_offset(branch, (int32_t)(bi_clause_size(branch) + bi_clause_size(skipped)));
}

static void pack(struct writer *writer, struct bi_kernel *kernel)
{
    struct bytes code = {.arena = writer->arena};
    size_t last_clause = 0;
    vector_for_each (clause, &writer->clauses) {
        const struct bi_instruction *branch = bi_branch_of(clause);
        bool jumps = branch && branch->opcode == BI_OP_JUMP;
        if (clause == &vector_last(&writer->clauses)) {
            clause->header.flow = BI_FLOW_END;
        } else {
            clause->header.prefetch = !jumps;
            clause->header.next_message = clause[1 + jumps].header.message;
        }
        last_clause = code.size;
        bi_pack_clause(clause, &code);
    }
    bi_pad_program(&code, last_clause);
    kernel->code = code.data;
    kernel->code_size = (uint32_t)code.size;
}

void write_probe(struct arena *arena, struct probe *probe)
{
    struct writer writer = {arena, {0}};
    struct bi_kernel *kernel = &probe->kernel;
    kernel->flags = BI_KERNEL_SINGLE_JOB | BI_KERNEL_UNIFORM_GROUPS;
    kernel->register_count = BI_REGISTER_COUNT;
    kernel->preloads = 1ull << BI_GLOBAL_ID_X;
    for (uint32_t i = 0; i < IMAGE_ARGUMENT; i++) {
        vector_push(arena, &kernel->arguments,
                    (struct argument){.name = i ? "results" : "inputs", .kind = ARGUMENT_GLOBAL});
        vector_push(arena, &kernel->uniforms,
                    (struct bi_uniform){BI_UNIFORM_ARGUMENT, i, .to = i * sizeof(uint32_t), .size = sizeof(uint32_t)});
    }
    kernel->push_words = IMAGE_ARGUMENT;
    kernel->uniform_block_size = IMAGE_ARGUMENT * sizeof(uint32_t);

    const struct bi_instruction *add = &probe->tuple.instructions[BI_ADD];
    enum bi_message message = bi_message_of(add);
    write_prologue(&writer);
    if (message == BI_MESSAGE_ATTRIBUTE || message == BI_MESSAGE_TEXTURE || add->opcode == BI_OP_ST_CVT)
        write_image_access(&writer, probe);
    else if (message || add->opcode == BI_OP_SEG_ADD)
        write_access(&writer, probe);
    else if (bi_operations[add->opcode].flags & BI_BRANCHES)
        write_branch(&writer, probe);
    else
        add_clause(&writer, probe->tuple, 0);
    if (probe->image != PROBE_WRITES_IMAGE)
        send(&writer, INSTRUCTION(STORE_I128, 0, R(RESULT_ADDRESS)), RESULTS);
    pack(&writer, kernel);
}
