// The rules that one clause can break by itself.
#include "bifrost/isa/check/check.h"
#include "bifrost/isa/encoding/layout.h"
#include "support/numbers.h"

struct checker {
    const struct bi_program *program;
    uint32_t offset;
    const struct bi_clause *clause;
    const struct bi_launch_state *state;
};

#define BROKEN(rule, ...) bi_report_rule(checker->program, checker->offset, rule, __VA_ARGS__)

struct bi_register_use bi_port_use(const struct bi_tuple *tuple)
{
    struct bi_register_use use = {0};
    for (unsigned port = 0; port < 3; port++)
        use.reads |= (uint64_t)tuple->ports.reads[port] << tuple->ports.registers[port];
    for (unsigned unit = 0; unit < BI_UNIT_COUNT; unit++)
        use.writes |= (uint64_t)(tuple->instructions[unit].write != 0) << tuple->instructions[unit].destination;
    return use;
}

struct bi_register_use bi_staging_use(const struct bi_clause *clause)
{
    const struct bi_tuple *tuple = bi_message_tuple(clause);
    struct bi_staging staging = tuple ? bi_staging_of(tuple) : (struct bi_staging){0};
    unsigned first = clause->header.staging_register;
    return (struct bi_register_use){((1ull << staging.reads) - 1) << first, ((1ull << staging.writes) - 1) << first};
}

static bool check_header(const struct checker *checker)
{
    const struct bi_header *header = &checker->clause->header;
    if (header->flush != BI_KEEP_SUBNORMALS && header->flush != BI_FLUSH_SUBNORMALS)
        return BROKEN(BI_RULE_FLOAT_MODE, "flush mode %u has no known meaning", header->flush);
    if (header->suppress_infinity || header->suppress_nan || header->float_exceptions)
        return BROKEN(BI_RULE_FLOAT_MODE, "the header turns off IEEE arithmetic");
    if (header->terminate_discarded)
        return BROKEN(BI_RULE_CLAUSE_FORMAT, "the header has a bit that is for fragment shaders");
    return true;
}

static bool check_constants(const struct checker *checker)
{
    const struct bi_clause *clause = checker->clause;
    int branch_constant = -1;
    for (const struct bi_tuple *tuple = clause->tuples; tuple < clause->tuples + clause->tuple_count; tuple++)
        if (bi_operations[tuple->instructions[BI_ADD].opcode].flags & BI_BRANCHES)
            branch_constant = bi_constant_named(tuple->ports.fau_index);
    for (int i = 0; i < clause->constant_count; i++) {
        enum bi_constant_kind kind = bi_constant_kind(clause, (unsigned)i);
        if (kind == BI_CONSTANT_OTHER || (kind == BI_CONSTANT_BRANCH && i != branch_constant))
            return BROKEN(BI_RULE_CONSTANT_MODE,
                          "constant %d is not a branch offset, but its mode adds the program counter", i);
    }
    return true;
}

static bool check_selector(const struct checker *checker, enum bi_unit unit, const struct bi_instruction *instruction,
                           unsigned position)
{
    const struct bi_source *source = &instruction->sources[position];
    const char *name = bi_operations[instruction->opcode].name;
    unsigned allowed = bi_allowed_selectors(instruction->opcode, unit, position);
    if (allowed >> source->selector & 1) {
        if (source->kind == BI_SOURCE_T && !bi_can_swizzle_t(instruction->opcode, source->swizzle))
            return BROKEN(BI_RULE_SWIZZLE_OF_T, "%s cannot apply that swizzle to t", name);
        return true;
    }
    if (!(allowed >> BI_PREVIOUS_FMA & 1) && allowed >> BI_PORT_0 & 1)
        return BROKEN(BI_RULE_REGISTER_SOURCE, "source %u of %s must come through a port", position, name);
    if (source->kind == BI_SOURCE_T)
        return BROKEN(BI_RULE_READS_OF_T, "source %u of %s cannot be t", position, name);
    return BROKEN(BI_RULE_SELECTOR, "source %u of %s cannot use selector %u", position, name, source->selector);
}

static bool check_temporary(const struct checker *checker, const struct bi_tuple *tuple, enum bi_source_kind kind)
{
    if (kind != BI_SOURCE_T && tuple == checker->clause->tuples)
        return BROKEN(BI_RULE_TEMPORARY_EXISTS, "the first tuple reads t0 or t1");
    enum bi_opcode producer = (tuple - (kind != BI_SOURCE_T))->instructions[kind == BI_SOURCE_T1].opcode;
    return bi_has_result(producer) ||
           BROKEN(BI_RULE_TEMPORARY_EXISTS, "%s leaves no result to read", bi_operations[producer].name);
}

static bool check_source(const struct checker *checker, const struct bi_tuple *tuple, const struct bi_source *source,
                         bool is_branch_target)
{
    switch (source->kind) {
    case BI_SOURCE_INVALID:
        return source->selector <= BI_PORT_2
                   ? BROKEN(BI_RULE_IDLE_PORT, "a source names port %u, which is idle", source->selector)
                   : BROKEN(BI_RULE_CLAUSE_CAPACITY, "a source names a constant that the clause lacks");
    case BI_SOURCE_UNIFORM:
        return source->value / 2 < (checker->state->push_words + 1) / 2 ||
               BROKEN(BI_RULE_FAU_INDEX, "uniform u%u is not among those pushed", source->value / 2);
    case BI_SOURCE_SPECIAL:
        return source->value == BI_LANE_ID || source->value == BI_WARP_ID || source->value == BI_CORE_ID ||
               BROKEN(BI_RULE_FAU_INDEX, "FAU index %u has no such word in a compute job", source->value / 2);
    case BI_SOURCE_TARGET: return is_branch_target || BROKEN(BI_RULE_CONSTANT_MODE, "a branch offset is used as data");
    case BI_SOURCE_T:
    case BI_SOURCE_T0:
    case BI_SOURCE_T1: return check_temporary(checker, tuple, source->kind);
    default: return true;
    }
}

static bool check_instruction(const struct checker *checker, const struct bi_tuple *tuple, enum bi_unit unit)
{
    const struct bi_instruction *instruction = &tuple->instructions[unit];
    const struct bi_operation *operation = &bi_operations[instruction->opcode];
    bool branches = operation->flags & BI_BRANCHES;
    bool is_excused = checker->state->takes_stored_code && instruction->opcode == BI_OP_WMASK;
    if (!is_excused && !bi_gpu_has(checker->state->gpu, instruction->opcode))
        return BROKEN(BI_RULE_GPU_HAS_OPERATION, "the %s has no %s", checker->state->gpu->name, operation->name);
    if (instruction->write && !bi_has_result(instruction->opcode))
        return BROKEN(BI_RULE_TEMPORARY_EXISTS, "%s leaves no result to write", operation->name);
    if ((branches || operation->flags & BI_ENDS_CLAUSE) &&
        tuple != &checker->clause->tuples[checker->clause->tuple_count - 1])
        return BROKEN(instruction->opcode == BI_OP_BARRIER ? BI_RULE_BARRIER : BI_RULE_BRANCH_IS_LAST,
                      "%s is not in the last tuple", operation->name);
    for (unsigned i = 0; i < operation->source_count; i++)
        if (!check_selector(checker, unit, instruction, i) ||
            !check_source(checker, tuple, &instruction->sources[i], branches && i + 1 == operation->source_count))
            return false;
    return true;
}

static bool check_registers(const struct checker *checker, uint64_t registers, enum bi_rule rule)
{
    uint64_t absent = checker->state->register_count == BI_REGISTER_COUNT ? 0 : registers & ~BI_HALF_REGISTER_FILE;
    return !absent || BROKEN(rule, "there is no r%u in 32-register mode", bi_lowest_register(absent));
}

static bool check_ports(const struct checker *checker, const struct bi_tuple *tuple)
{
    const struct bi_ports *ports = &tuple->ports;
    struct bi_register_use use = bi_port_use(tuple);
    if (__builtin_popcountll(use.reads) != ports->reads[0] + ports->reads[1] + ports->reads[2])
        return BROKEN(BI_RULE_IDLE_PORT, "two ports read one register");
    uint64_t too_new = tuple == checker->clause->tuples ? 0 : use.reads & bi_port_use(tuple - 1).writes;
    if (too_new)
        return BROKEN(BI_RULE_READ_AFTER_WRITE, "a port reads r%u, which the previous tuple writes",
                      bi_lowest_register(too_new));
    return check_registers(checker, use.reads | use.writes, BI_RULE_UNDEFINED_VALUE);
}

static bool is_shifted_add(enum bi_opcode opcode)
{
    return opcode == BI_OP_SHADDXL_I64 || opcode == BI_OP_SHADDXL_S32 || opcode == BI_OP_SHADDXL_U32;
}

static bool is_atomic_pair(const struct bi_instruction *fma, const struct bi_instruction *add)
{
    const struct bi_operation *operation = &bi_operations[fma->opcode];
    for (unsigned i = 0; i < operation->source_count; i++)
        if (fma->sources[i].selector != add->sources[i].selector)
            return false;
    return operation->flags & BI_STARTS_ATOMIC && add->opcode == BI_OP_ATOM_CX;
}

static bool halves_agree(const struct bi_instruction *fma, const struct bi_instruction *add)
{
    enum bi_message message = bi_operations[add->opcode].message;
    if (bi_operations[fma->opcode].flags & BI_STARTS_ATOMIC || add->opcode == BI_OP_ATOM_CX)
        return is_atomic_pair(fma, add);
    if (fma->opcode == BI_OP_SEG_ADD || add->opcode == BI_OP_SEG_ADD)
        return fma->opcode == add->opcode && fma->modifiers == add->modifiers;
    if (fma->opcode == BI_OP_DTSEL_IMM)
        return message == BI_MESSAGE_ATTRIBUTE;
    if (add->opcode == BI_OP_SHADDXH_I32)
        return is_shifted_add(fma->opcode);
    if (is_shifted_add(fma->opcode))
        return (message == BI_MESSAGE_LOAD || message == BI_MESSAGE_STORE) && add->sources[0].kind == BI_SOURCE_T;
    return true;
}

static bool check_tuple(const struct checker *checker, const struct bi_tuple *tuple)
{
    const struct bi_instruction *fma = &tuple->instructions[BI_FMA], *add = &tuple->instructions[BI_ADD];
    if (!check_ports(checker, tuple) || !check_instruction(checker, tuple, BI_FMA) ||
        !check_instruction(checker, tuple, BI_ADD))
        return false;
    if (!halves_agree(fma, add))
        return BROKEN(BI_RULE_PAIRED_OPERATION, "%s and %s are not the two halves of one operation",
                      bi_operations[fma->opcode].name, bi_operations[add->opcode].name);
    if ((add->opcode == BI_OP_ST_CVT || add->opcode == BI_OP_TEXC) && add->sources[1].kind == BI_SOURCE_T)
        return BROKEN(BI_RULE_READS_OF_T, "source 1 of %s cannot be t", bi_operations[add->opcode].name);
    if (bi_operations[add->opcode].message && tuple != bi_message_tuple(checker->clause))
        return BROKEN(BI_RULE_ONE_MESSAGE, "a clause has two messages");
    return true;
}

static bool check_slot(const struct checker *checker, enum bi_message message)
{
    const struct bi_header *header = &checker->clause->header;
    if (message != BI_MESSAGE_BARRIER)
        return header->slot < (message ? BI_GENERAL_SLOTS : 1) ||
               BROKEN(BI_RULE_MESSAGE_SLOT, "this clause cannot use slot %u", header->slot);
    if (header->slot != BI_BARRIER_SLOT || !(header->wait_mask >> BI_BARRIER_SLOT))
        return BROKEN(BI_RULE_BARRIER, "a barrier must use slot 7 and wait for it");
    return checker->state->has_barrier ||
           BROKEN(BI_RULE_BARRIER, "the launch state does not say that there is a barrier");
}

static bool check_staging(const struct checker *checker, const struct bi_tuple *tuple)
{
    const struct bi_clause *clause = checker->clause;
    const struct bi_instruction *message = &tuple->instructions[BI_ADD];
    if (message->opcode == BI_OP_TEXC && message->sources[2].kind != BI_SOURCE_LITERAL)
        return BROKEN(BI_RULE_STAGING_RANGE,
                      "TEXC's descriptor is not a literal, so its staging registers are unknown");
    struct bi_staging staging = bi_staging_of(tuple);
    unsigned first = clause->header.staging_register, count = MAX(staging.reads, staging.writes);
    if (first + count > BI_REGISTER_COUNT)
        return BROKEN(BI_RULE_STAGING_RANGE, "the staging registers run past r63");
    if (checker->state->gpu->aligns_staging && first % (1u << ceil_log2(count)))
        return BROKEN(BI_RULE_STAGING_RANGE, "%u staging registers cannot start at r%u on the %s", count, first,
                      checker->state->gpu->name);

    struct bi_register_use use = bi_staging_use(clause);
    uint64_t registers = use.reads | use.writes;
    if (bi_port_use(tuple).writes & registers)
        return BROKEN(BI_RULE_STAGING_IN_TUPLE, "the message's own tuple writes one of its staging registers");
    for (const struct bi_tuple *later = tuple + 1; later < clause->tuples + clause->tuple_count; later++) {
        struct bi_register_use ports = bi_port_use(later);
        if ((ports.reads | ports.writes) & registers)
            return BROKEN(BI_RULE_STAGING_IN_CLAUSE, "a tuple after the message uses its staging register r%u",
                          bi_lowest_register((ports.reads | ports.writes) & registers));
    }
    return check_registers(checker, registers, BI_RULE_STAGING_RANGE);
}

static bool check_message(const struct checker *checker)
{
    const struct bi_tuple *tuple = bi_message_tuple(checker->clause);
    enum bi_message message = tuple ? bi_message_of(&tuple->instructions[BI_ADD]) : BI_MESSAGE_NONE;
    if (checker->clause->header.message != message)
        return BROKEN(BI_RULE_ONE_MESSAGE, "the header's message type is %u, not %u", checker->clause->header.message,
                      message);
    return check_slot(checker, message) && (!tuple || check_staging(checker, tuple));
}

bool bi_check_clause(const struct bi_program *program, const struct bi_program_clause *item,
                     const struct bi_launch_state *state)
{
    const struct checker checker = {program, item->offset, &item->clause, state};
    if (!check_header(&checker) || !check_constants(&checker))
        return false;
    for (unsigned i = 0; i < item->clause.tuple_count; i++)
        if (!check_tuple(&checker, &item->clause.tuples[i]))
            return false;
    return check_message(&checker);
}
