// Turns each checked clause into steps. A literal's modifiers are applied here, once.
#include "bifrost/isa/print.h"
#include "bifrost/isa/rules.h"
#include "bifrost/isa/texture_operation.h"
#include "bifrost/sim/semantics.h"
#include "support/map.h"

// A clause has 16 instructions, each with at most 5 steps for each of 4 sources and 6 more.
enum { MAX_STEPS = 2 * BI_MAX_TUPLES * (5 * BI_MAX_SOURCES + 6) };

// A value, and whether it is the same in every warp.
struct operand {
    const struct sim_value *value;
    bool is_constant;
};

struct translator {
    struct sim_machine *machine;
    const struct bi_program_clause *item;
    struct map constants;
    const struct sim_value *zero;
    struct sim_value *results; // step n of any clause leaves its result in results[n]
    struct sim_step steps[MAX_STEPS];
    unsigned step_count;
    struct sim_message *message;
    const struct sim_value *temporaries[BI_UNIT_COUNT], *previous[BI_UNIT_COUNT];
};

static struct operand constant(struct translator *translator, uint32_t bits)
{
    struct sim_machine *machine = translator->machine;
    const void *key = (const void *)((uintptr_t)bits); // NOLINT(performance-no-int-to-ptr)
    struct sim_value *value = bits ? map_get(&translator->constants, key) : (struct sim_value *)translator->zero;
    if (!value) {
        value = arena_new(machine->arena, struct sim_value);
        for (unsigned lane = 0; lane < SIM_LANES; lane++)
            value->lanes[lane] = bits;
        map_put(&translator->constants, key, value);
    }
    return (struct operand){value, true};
}

static struct sim_step *add_step(struct translator *translator, sim_function *run, uint32_t parameter)
{
    const struct sim_value *zero = translator->zero;
    struct sim_step *step = &translator->steps[translator->step_count];
    *step = (struct sim_step){
        run, {zero, zero, zero, zero}, &translator->results[translator->step_count++], .parameter = parameter};
    return step;
}

static void apply_step(struct translator *translator, struct operand *operand, sim_function *run, uint32_t parameter)
{
    struct sim_step *step = add_step(translator, run, parameter);
    step->sources[0] = operand->value;
    operand->value = step->result;
    if (operand->is_constant) {
        run(step, translator->machine);
        *operand = constant(translator, step->result->lanes[0]);
        translator->step_count--;
    }
}

static struct operand plain_source(struct translator *translator, const struct bi_source *source)
{
    struct sim_machine *machine = translator->machine;
    switch (source->kind) {
    case BI_SOURCE_LITERAL: return constant(translator, source->value);
    case BI_SOURCE_UNIFORM: return (struct operand){&machine->uniforms[source->value], false};
    case BI_SOURCE_REGISTER:
        machine->used_registers |= 1ull << source->value;
        return (struct operand){&machine->registers[source->value], false};
    case BI_SOURCE_T: return (struct operand){translator->temporaries[BI_FMA], false};
    case BI_SOURCE_T0: return (struct operand){translator->previous[BI_FMA], false};
    case BI_SOURCE_T1: return (struct operand){translator->previous[BI_ADD], false};
    case BI_SOURCE_SPECIAL:
        if (source->value != BI_CORE_ID)
            return (struct operand){source->value == BI_LANE_ID ? &machine->lane_id : &machine->warp_id, false};
        return constant(translator, 0);
    default: return constant(translator, 0);
    }
}

// A swizzle's name spells it out. The lanes that it names go to equally spaced places, with zeros between them.
static uint32_t byte_selectors(const char *name)
{
    size_t lane_count = strlen(name) - 1, lane_bytes = name[0] == 'h' ? 2 : 1;
    uint32_t selectors = 0;
    for (size_t byte = 0; byte < 4; byte++) {
        size_t lane = byte / (4 / lane_count), within = byte % (4 / lane_count);
        selectors |= (within < lane_bytes ? (size_t)(name[1 + lane] - '0') * lane_bytes + within : 4) << 8 * byte;
    }
    return selectors;
}

static void apply_swizzle(struct translator *translator, struct operand *operand, enum bi_swizzle swizzle,
                          unsigned bits, bool is_float, bool is_signed)
{
    bool is_half = swizzle == BI_H0 || swizzle == BI_H1;
    apply_step(translator, operand, sim_permute, byte_selectors(bi_swizzle_names[swizzle]));
    if (is_half && bits == 32 && (is_float || is_signed))
        apply_step(translator, operand, is_float ? sim_widen_half : sim_extend_16, 0);
    else if (is_signed && swizzle >= BI_B0 && swizzle <= BI_B3)
        apply_step(translator, operand, sim_extend_8, 0);
    else if (is_signed && swizzle >= BI_B00 && swizzle <= BI_B33)
        apply_step(translator, operand, sim_extend_bytes, 0);
}

static bool negates_result(const struct bi_instruction *instruction)
{
    return (instruction->opcode == BI_OP_FREXPE_F32 || instruction->opcode == BI_OP_FREXPE_V2F16) &&
           instruction->sources[0].neg;
}

// Nobody knows what the tables do with subnormals, so code that survives their errors must survive flushing too.
static bool flushes(const struct translator *translator, enum bi_opcode opcode)
{
    return translator->item->clause.header.flush ||
           (translator->machine->request->options.table_error &&
            (opcode == BI_OP_FRCP_F32 || opcode == BI_OP_FRSQ_F32 || opcode == BI_OP_FEXP_F32));
}

static const struct sim_value *translate_source(struct translator *translator, const struct bi_instruction *instruction,
                                                const struct sim_semantics *semantics, unsigned position)
{
    const struct bi_source *source = &instruction->sources[position];
    struct operand operand = plain_source(translator, source);
    bool is_float = position < semantics->float_sources;
    uint32_t signs = !is_float ? UINT32_MAX : semantics->bits == 32 ? 0x80000000 : 0x80008000;
    if (source->swizzle)
        apply_swizzle(translator, &operand, source->swizzle, semantics->bits, is_float,
                      !is_float && (semantics->is_signed || (instruction->modifiers & BI_VARIANT_MASK) == BI_SEXT));
    if (source->abs)
        apply_step(translator, &operand, sim_clear_bits, signs);
    if (source->neg && !negates_result(instruction))
        apply_step(translator, &operand, sim_flip_bits, signs);
    if (is_float && flushes(translator, instruction->opcode))
        apply_step(translator, &operand, semantics->bits == 32 ? sim_flush_32 : sim_flush_16, 0);
    return operand.value;
}

static struct sim_step *translate_operation(struct translator *translator, const struct bi_instruction *instruction,
                                            const struct sim_semantics *semantics)
{
    const struct sim_value *sources[BI_MAX_SOURCES];
    unsigned count = bi_operations[instruction->opcode].source_count;
    for (unsigned i = 0; i < BI_MAX_SOURCES; i++)
        sources[i] = i < count ? translate_source(translator, instruction, semantics, i) : translator->zero;
    struct sim_step *step = add_step(translator, semantics->run, instruction->modifiers);
    memcpy(step->sources, sources, sizeof sources);
    return step;
}

static const struct sim_value *translate_arithmetic(struct translator *translator, enum bi_unit unit,
                                                    const struct bi_instruction *instruction,
                                                    const struct sim_semantics *semantics)
{
    struct sim_step *step = translate_operation(translator, instruction, semantics);
    step->sees_undefined = instruction->opcode == BI_OP_ATOM_POST_I32;
    if (instruction->opcode == BI_OP_SEG_ADD)
        step->parameter = unit;

    struct operand result = {step->result, false};
    bool is_wide = semantics->float_result == 32;
    uint32_t table_error = translator->machine->request->options.table_error;
    // FLOG_TABLE's factor may be any number near 1/u, as long as its logarithm matches.
    bool is_factor = instruction->opcode == BI_OP_FLOG_TABLE_F32 && !instruction->modifiers;
    if (table_error && bi_operations[instruction->opcode].flags & BI_APPROXIMATES && !is_factor)
        apply_step(translator, &result, is_wide ? sim_perturb_32 : sim_perturb_16, table_error);
    if (semantics->float_result && flushes(translator, instruction->opcode))
        apply_step(translator, &result, is_wide ? sim_flush_32 : sim_flush_16, 0);
    if (instruction->modifiers & BI_CLAMP_MASK)
        apply_step(translator, &result, is_wide ? sim_clamp_32 : sim_clamp_16, instruction->modifiers);
    if (negates_result(instruction))
        apply_step(translator, &result, semantics->bits == 32 ? sim_negate_32 : sim_negate_16, 0);
    return result.value;
}

// clang-format off
#define ACCESS(bits) [BI_OP_LOAD_I##bits] = {sim_load, (bits) / 8}, [BI_OP_STORE_I##bits] = {sim_store, (bits) / 8}
static const struct {
    sim_function *run;
    uint32_t bytes;
} messages[BI_OPCODE_COUNT] = {
    ACCESS(8), ACCESS(16), ACCESS(24), ACCESS(32), ACCESS(48), ACCESS(64), ACCESS(96), ACCESS(128),
    [BI_OP_AXCHG_I32] = {sim_atomic, 4}, [BI_OP_ACMPXCHG_I32] = {sim_atomic, 4}, [BI_OP_ATOM_CX] = {sim_atomic, 4},
    [BI_OP_LD_ATTR_TEX] = {sim_read_image, 0}, [BI_OP_LEA_ATTR_TEX] = {sim_locate_texel, 0},
    [BI_OP_ST_CVT] = {sim_store_texel, 0}, [BI_OP_TEXC] = {sim_sample, 0}, [BI_OP_TEXS_2D_F32] = {sim_sample, 0},
    [BI_OP_TEXS_2D_F16] = {sim_sample, 0},
};
// clang-format on

static void translate_message(struct translator *translator, const struct bi_tuple *tuple)
{
    struct sim_machine *machine = translator->machine;
    const struct bi_header *header = &translator->item->clause.header;
    const struct bi_instruction *instruction = &tuple->instructions[BI_ADD];
    struct sim_step *step =
        translate_operation(translator, instruction, &(struct sim_semantics){.run = messages[instruction->opcode].run});
    step->sees_undefined = true;
    step->message = translator->message = arena_new(machine->arena, struct sim_message);
    *step->message = (struct sim_message){
        .opcode = instruction->opcode,
        .slot = header->slot,
        .is_awaited = header->wait_mask >> header->slot & 1,
        .bytes = messages[instruction->opcode].bytes,
        .atomic_operation = tuple->instructions[BI_FMA].modifiers & BI_MODE_MASK,
        .immediates = {instruction->immediates[0], instruction->immediates[1]},
        .staging = &machine->registers[header->staging_register],
        .staging_counts = bi_staging_of(tuple),
    };
    struct bi_staging counts = step->message->staging_counts;
    machine->used_registers |= (((1ull << counts.reads) - 1) | ((1ull << counts.writes) - 1))
                               << header->staging_register;
}

static bool has_unknown_modifier(const struct bi_instruction *instruction)
{
    // clang-format off
    static const uint32_t unknown[][2] = {
        {BI_ROUND_MASK, BI_ROUND_INF}, {BI_ROUND_MASK, BI_ROUND_INF0}, {BI_COMPARE_MASK, BI_TOTAL},
        {BI_MODE_MASK, BI_UBO}, {BI_MODE_MASK, BI_STREAM}, {BI_MODE_MASK, BI_OFFSET}, {BI_MODE_MASK, BI_SMALL},
        {BI_MODE_MASK, BI_LANE_ACCUMULATE}, {BI_MODE_MASK, BI_LANE_SHIFT}, {BI_MODE_MASK, BI_SKIP},
        {BI_MODE_MASK, BI_AS_F16}, {BI_MODE_MASK, BI_AS_S16}, {BI_MODE_MASK, BI_AS_U16}, {BI_MODE_MASK, BI_AS_F64},
        {BI_MODE_MASK, BI_AS_I64}, {BI_VARIANT_MASK, BI_LOW}, {BI_VARIANT_MASK, BI_SUBGROUP16},
        {BI_VARIANT_MASK, BI_PRESERVE_NULL}, {BI_VARIANT_MASK, BI_COMPUTED_LOD},
    };
    // clang-format on
    for (size_t i = 0; i < sizeof unknown / sizeof *unknown; i++)
        if ((instruction->modifiers & unknown[i][0]) == unknown[i][1])
            return true;
    return instruction->modifiers & BI_DETAIL_MASK || instruction->write > BI_WRITE_WORD;
}

bool sim_models(const struct bi_tuple *tuple, enum bi_unit unit)
{
    const struct bi_instruction *instruction = &tuple->instructions[unit], *fma = &tuple->instructions[BI_FMA];
    enum bi_evidence evidence = BI_UNKNOWN;
    bi_can_modify(unit, instruction, &evidence);
    if (evidence == BI_UNKNOWN || has_unknown_modifier(instruction))
        return false;
    uint32_t word = instruction->sources[2].value;
    switch (instruction->opcode) {
    case BI_OP_NOP:
    case BI_OP_JUMP:
    case BI_OP_BARRIER:
    case BI_OP_ATOM_C_RETURN_I32:
    case BI_OP_ATOM_C1_RETURN_I32: return true;
    case BI_OP_SEG_ADD: return instruction->modifiers == BI_WLS;
    case BI_OP_WMASK: return !instruction->immediates[0];
    case BI_OP_DTSEL_IMM: return instruction->modifiers == BI_ATTRIBUTE_1;
    case BI_OP_LEA_ATTR_TEX: return fma->opcode == BI_OP_DTSEL_IMM;
    case BI_OP_TEXC: return bi_is_known_texture_operation(word);
    default: return sim_semantics_of(instruction->opcode)->run || messages[instruction->opcode].run;
    }
}

static bool refuse(struct translator *translator, const struct bi_instruction *instruction)
{
    struct sim_machine *machine = translator->machine;
    struct bytes name = {.arena = machine->arena};
    bi_print_operation(&name, instruction->opcode, instruction->modifiers);
    machine->status = BI_JOB_INVALID_ENCODING;
    return bi_report_rule(&machine->program, translator->item->offset, BI_NO_RULE,
                          "the simulator does not model this form of %s, whose effect is not known well enough",
                          bytes_text(&name));
}

static void write_result(struct translator *translator, const struct bi_instruction *instruction, enum bi_unit unit)
{
    const struct sim_value *result = translator->temporaries[unit];
    struct sim_step *step = &translator->steps[translator->step_count - 1];
    if (step->result != result) {
        step = add_step(translator, sim_move, 0);
        step->sources[0] = result;
    }
    step->destination = &translator->machine->registers[instruction->destination];
    translator->machine->used_registers |= 1ull << instruction->destination;
}

static bool reads_register(const struct bi_instruction *instruction, unsigned number)
{
    for (unsigned i = 0; i < bi_operations[instruction->opcode].source_count; i++)
        if (instruction->sources[i].kind == BI_SOURCE_REGISTER && instruction->sources[i].value == number)
            return true;
    return false;
}

// The next tuple cannot read a register that this one writes (H9), so results are written as early as ADD allows.
static bool translate_tuple(struct translator *translator, const struct bi_tuple *tuple)
{
    const struct bi_instruction *fma = &tuple->instructions[BI_FMA];
    bool delays_write = fma->write && reads_register(&tuple->instructions[BI_ADD], fma->destination);
    memcpy(translator->previous, translator->temporaries, sizeof translator->previous);
    for (unsigned unit = 0; unit < BI_UNIT_COUNT; unit++) {
        const struct bi_instruction *instruction = &tuple->instructions[unit];
        const struct sim_semantics *semantics = sim_semantics_of(instruction->opcode);
        if (!sim_models(tuple, unit))
            return refuse(translator, instruction);
        if (semantics->run)
            translator->temporaries[unit] = translate_arithmetic(translator, unit, instruction, semantics);
        else if (messages[instruction->opcode].run)
            translate_message(translator, tuple);
        if (instruction->write && !(unit == BI_FMA && delays_write))
            write_result(translator, instruction, unit);
    }
    if (delays_write)
        write_result(translator, fma, BI_FMA);
    return true;
}

static bool translate_clause(struct translator *translator, struct sim_clause *translated)
{
    const struct bi_program_clause *item = translator->item;
    const struct bi_clause *clause = &item->clause;
    translator->step_count = 0;
    translator->message = NULL;
    for (unsigned i = 0; i < clause->tuple_count; i++)
        if (!translate_tuple(translator, &clause->tuples[i]))
            return false;

    const struct bi_instruction *branch = bi_branch_of(clause);
    bool jumps = branch && branch->opcode == BI_OP_JUMP;
    const struct sim_step *steps =
        arena_copy(translator->machine->arena, translator->steps, translator->step_count * sizeof *steps);
    *translated = (struct sim_clause){
        .steps = steps,
        .steps_end = steps + translator->step_count,
        .condition = branch && !jumps ? translator->temporaries[BI_ADD] : NULL,
        .message = translator->message,
        .next = jumps ? item->target : item->next,
        .target = item->target,
        .offset = item->offset,
        .tuple_count = clause->tuple_count,
        .wait_mask = clause->header.wait_mask,
        .has_access = clause->header.message && clause->header.message != BI_MESSAGE_BARRIER,
        .has_barrier = clause->header.message == BI_MESSAGE_BARRIER,
    };
    return true;
}

bool sim_translate(struct sim_machine *machine)
{
    const struct sim_translation_key *key = &machine->key;
    struct bi_launch_state launch = {key->gpu, key->register_count, key->push_words, key->has_barrier,
                                     .takes_stored_code = true};
    if (!bi_decode_program(&machine->program, machine->code, key->code_size) ||
        !bi_check_program(&machine->program, &launch)) {
        machine->status = BI_JOB_INVALID_ENCODING;
        return false;
    }
    struct translator *translator = arena_new(machine->arena, struct translator);
    translator->machine = machine;
    translator->constants.arena = machine->arena;
    translator->zero = arena_new(machine->arena, struct sim_value);
    translator->results = arena_array(machine->arena, struct sim_value, MAX_STEPS);
    for (unsigned lane = 0; lane < SIM_LANES; lane++)
        machine->lane_id.lanes[lane] = lane;

    machine->uniforms = arena_array(machine->arena, struct sim_value, key->push_words);
    machine->clause_count = machine->program.clauses.count;
    machine->clauses = arena_array(machine->arena, struct sim_clause, machine->program.clauses.count);
    for (uint32_t i = 0; i < machine->program.clauses.count; i++) {
        translator->item = &machine->program.clauses.items[i];
        if (!translate_clause(translator, &machine->clauses[i]))
            return false;
    }
    return true;
}
