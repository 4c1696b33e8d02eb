// Chooses the ports, selectors and constants that give each source its value.
#include "bifrost/isa/encoding/layout.h"

// The 64 bits that one tuple wants from the FAU port.
struct fau_use {
    int index; // of a uniform or special value, or -1
    unsigned literal_count;
    uint32_t literals[2];
    bool has_target;
    int32_t target;
};

#define for_each_source(tuple, unit, position, source)                                                                 \
    for (unsigned unit = 0; unit < BI_UNIT_COUNT; unit++)                                                              \
        for (unsigned position = 0; position < bi_operations[(tuple)->instructions[unit].opcode].source_count;         \
             position++)                                                                                               \
            for (__typeof__(&*(tuple)->instructions[0].sources) source =                                               \
                     &(tuple)->instructions[unit].sources[position];                                                   \
                 source; source = NULL)

static bool allows(const struct bi_tuple *tuple, unsigned unit, unsigned position, enum bi_selector selector)
{
    return bi_allowed_selectors(tuple->instructions[unit].opcode, unit, position) >> selector & 1;
}

static bool is_free_zero(const struct bi_tuple *tuple, unsigned unit, unsigned position)
{
    return unit == BI_FMA && tuple->instructions[unit].sources[position].value == 0 &&
           allows(tuple, unit, position, BI_ZERO_OR_T);
}

static bool add_literal(struct fau_use *use, uint32_t value)
{
    for (unsigned i = 0; i < use->literal_count; i++)
        if (use->literals[i] == value)
            return true;
    if (use->literal_count == 2)
        return false;
    use->literals[use->literal_count++] = value;
    return true;
}

static bool find_fau_use(const struct bi_tuple *tuple, struct fau_use *use)
{
    *use = (struct fau_use){.index = -1};
    for_each_source (tuple, unit, position, source) {
        if (source->kind == BI_SOURCE_UNIFORM || source->kind == BI_SOURCE_SPECIAL) {
            int index = (int)(source->value / 2) | (source->kind == BI_SOURCE_UNIFORM ? BI_FAU_UNIFORM : 0);
            if (use->index >= 0 && use->index != index)
                return false;
            use->index = index;
        } else if (source->kind == BI_SOURCE_TARGET) {
            use->has_target = true;
            use->target = (int32_t)source->value;
        } else if (source->kind == BI_SOURCE_LITERAL && !is_free_zero(tuple, unit, position) &&
                   !add_literal(use, source->value)) {
            return false;
        }
    }
    unsigned words = use->literal_count + use->has_target;
    if (words > (use->index < 0 ? 2u : 0u))
        return false;
    if (words == 1 && use->literal_count == 1 && use->literals[0] == 0)
        use->literal_count = 0; // FAU index 0 is zero
    return true;
}

static bool choose_ports(struct bi_tuple *tuple, unsigned previous_writes, struct bi_violation *violation)
{
    uint64_t read = 0, on_first_two = 0;
    for_each_source (tuple, unit, position, source) {
        if (source->kind != BI_SOURCE_REGISTER)
            continue;
        read |= 1ull << source->value;
        if (!allows(tuple, unit, position, BI_PORT_2))
            on_first_two |= 1ull << source->value;
    }
    struct bi_ports *ports = &tuple->ports;
    *ports = (struct bi_ports){0};
    unsigned count = (unsigned)__builtin_popcountll(read);
    if (count > 3)
        return bi_violate(violation, BI_RULE_READ_PORTS, "a tuple reads more than three registers");
    if (count == 3) {
        if (previous_writes > 1)
            return bi_violate(violation, BI_RULE_PORTS_AFTER_WRITES,
                              "a tuple reads three registers after one that writes two");
        if (read == on_first_two)
            return bi_violate(violation, BI_RULE_SELECTOR, "none of a tuple's three registers can use port 2");
        ports->reads[2] = true;
        ports->registers[2] = (uint8_t)__builtin_ctzll(read & ~on_first_two);
        read &= ~(1ull << ports->registers[2]);
    }
    for (unsigned port = 0; read; port++, read &= read - 1) {
        ports->reads[port] = true;
        ports->registers[port] = (uint8_t)__builtin_ctzll(read);
    }
    return true;
}

// `low_literal` is the word in the low half of the FAU port; any other literal is in the high half.
static enum bi_selector selector_for(const struct bi_tuple *tuple, unsigned unit, unsigned position,
                                     uint32_t low_literal)
{
    const struct bi_source *source = &tuple->instructions[unit].sources[position];
    switch (source->kind) {
    case BI_SOURCE_REGISTER:
        if (tuple->ports.registers[0] == source->value)
            return BI_PORT_0;
        return tuple->ports.registers[1] == source->value ? BI_PORT_1 : BI_PORT_2;
    case BI_SOURCE_LITERAL:
        if (is_free_zero(tuple, unit, position))
            return BI_ZERO_OR_T;
        return source->value == low_literal ? BI_FAU_LOW : BI_FAU_HIGH;
    case BI_SOURCE_UNIFORM:
    case BI_SOURCE_SPECIAL: return source->value & 1 ? BI_FAU_HIGH : BI_FAU_LOW;
    case BI_SOURCE_T: return BI_ZERO_OR_T;
    case BI_SOURCE_T0: return BI_PREVIOUS_FMA;
    case BI_SOURCE_T1: return BI_PREVIOUS_ADD;
    default: return BI_FAU_HIGH;
    }
}

static void choose_selectors(struct bi_tuple *tuple, uint32_t low_literal)
{
    for_each_source (tuple, unit, position, source)
        source->selector = selector_for(tuple, unit, position, low_literal);
}

static bool check_encodable(const struct bi_tuple *tuple, struct bi_violation *violation)
{
    for_each_source (tuple, unit, position, source)
        if (unit == BI_FMA && source->kind == BI_SOURCE_T)
            return bi_violate(violation, BI_RULE_READS_OF_T, "an FMA operation reads its own result");
    for (unsigned unit = 0; unit < BI_UNIT_COUNT; unit++) {
        const struct bi_instruction *instruction = &tuple->instructions[unit];
        uint32_t word;
        if (instruction->opcode != BI_OP_NOP && !bi_encode_instruction(unit, instruction, &word))
            return bi_violate(violation, BI_RULE_MODIFIERS, "the unit has no encoding for these modifiers and sources");
    }
    return true;
}

bool bi_place_tuple(struct bi_tuple *tuple, unsigned previous_writes, struct bi_violation *violation)
{
    struct fau_use use;
    if (!choose_ports(tuple, previous_writes, violation))
        return false;
    if (!find_fau_use(tuple, &use))
        return bi_violate(violation, BI_RULE_FAU_PORT, "a tuple needs more than one 64-bit value from the FAU port");
    tuple->ports.fau_index = use.index < 0 ? 0 : (uint8_t)use.index;
    choose_selectors(tuple, use.literals[0]);
    return check_encodable(tuple, violation);
}

struct constant {
    uint32_t words[2]; // each reader supplies the low four bits of words[0]
    bool is_used[2], is_target;
};

struct constants {
    unsigned count;
    struct constant items[BI_MAX_TUPLES + 1];
};

static bool holds(const struct constant *constant, unsigned half, uint32_t value)
{
    if (half == 0)
        return constant->is_used[0] && (constant->words[0] ^ value) < 16;
    return constant->is_used[1] && !constant->is_target && constant->words[1] == value;
}

// Whether a tuple can take all it wants from the constant, and if so which word it then finds in the low half.
static bool serves(const struct constant *constant, const struct fau_use *use, uint32_t *low_word)
{
    *low_word = constant->words[0];
    if (use->has_target) {
        *low_word = use->literals[0];
        return constant->is_target;
    }
    for (unsigned low = 0; low < use->literal_count; low++) {
        if (holds(constant, 0, use->literals[low]) &&
            (use->literal_count == 1 || holds(constant, 1, use->literals[!low]))) {
            *low_word = use->literals[low];
            return true;
        }
    }
    return use->literal_count == 1 && holds(constant, 1, use->literals[0]);
}

static int find_constant(const struct constants *constants, const struct fau_use *use, uint32_t *low_word)
{
    for (unsigned i = 0; i < constants->count; i++)
        if (serves(&constants->items[i], use, low_word))
            return (int)i;
    return -1;
}

static void add_constant(struct constants *constants, const struct fau_use *use)
{
    uint32_t low_word;
    if (find_constant(constants, use, &low_word) >= 0)
        return;
    if (!use->has_target && use->literal_count == 1) {
        for (struct constant *constant = constants->items; constant < constants->items + constants->count; constant++) {
            unsigned half = constant->is_used[0];
            if (!constant->is_used[half]) {
                constant->words[half] = use->literals[0];
                constant->is_used[half] = true;
                return;
            }
        }
    }
    constants->items[constants->count++] = (struct constant){
        .words = {use->literals[0], use->literals[1]},
        .is_used = {use->literal_count > 0, use->literal_count > 1 || use->has_target},
        .is_target = use->has_target,
    };
}

static void exchange_constants(struct constants *constants, unsigned first)
{
    struct constant constant = constants->items[first];
    constants->items[first] = constants->items[first + 1];
    constants->items[first + 1] = constant;
}

// The branch offset comes first, then literals that must be pairs, so that single ones can fill the gaps.
static bool share_constants(const struct bi_tuple *tuples, unsigned count, struct fau_use *uses,
                            struct constants *constants)
{
    *constants = (struct constants){0};
    for (unsigned i = 0; i < count; i++) {
        find_fau_use(&tuples[i], &uses[i]);
        if (uses[i].has_target)
            add_constant(constants, &uses[i]);
    }
    for (unsigned literal_count = 2; literal_count > 0; literal_count--)
        for (unsigned i = 0; i < count; i++)
            if (uses[i].literal_count == literal_count)
                add_constant(constants, &uses[i]);

    const struct bi_layout *layout = &bi_layouts[count];
    if (constants->items[0].is_target && layout->includes_constant && !layout->includes_constant_mode) {
        exchange_constants(constants, 0);
        constants->count += constants->count == 1;
    }
    return constants->count <= layout->most_constants;
}

bool bi_constants_fit(const struct bi_tuple *tuples, unsigned count)
{
    struct fau_use uses[BI_MAX_TUPLES];
    struct constants constants;
    return count <= BI_MAX_CONSTANTS || share_constants(tuples, count, uses, &constants);
}

static uint64_t stored_bits(const struct constant *constant)
{
    return (uint64_t)constant->words[1] << 32 | (constant->words[0] & ~15u);
}

// Hardware takes a pair's mode from its top bits, so order or adjust each pair until that is the mode we want.
static void store_constants(struct bi_clause *clause, struct constants *constants)
{
    const struct bi_layout *layout = &bi_layouts[clause->tuple_count];
    unsigned i = layout->includes_constant;
    clause->constants[0] = stored_bits(&constants->items[0]);
    clause->lone_constant_mode = layout->includes_constant && constants->items[0].is_target ? BI_MODE_PC_HIGH : 0;
    for (; i < constants->count; i += 2) {
        struct constant *a = &constants->items[i], *b = a + 1;
        if (a->is_target)
            a->words[1] = ((b->words[1] >> 28) + BI_MODE_PC_HIGH) << 28;
        else if (i + 1 == constants->count)
            b->words[1] = a->words[1] & 0xf0000000;
        else if (!bi_mode_is_plain(bi_pair_mode(stored_bits(a), stored_bits(b))))
            exchange_constants(constants, i);
        clause->constants[i] = stored_bits(a);
        clause->constants[i + 1] = stored_bits(b);
    }
    clause->constant_count = (uint8_t)i;
}

void bi_set_branch_offset(struct bi_clause *clause, int32_t offset)
{
    const uint64_t field = 0x0fffffffull << 32;
    for (struct bi_tuple *tuple = clause->tuples; tuple < clause->tuples + clause->tuple_count; tuple++) {
        for_each_source (tuple, unit, position, source) {
            if (source->kind != BI_SOURCE_TARGET)
                continue;
            uint64_t *constant = &clause->constants[bi_constant_named(tuple->ports.fau_index)];
            *constant = (*constant & ~field) | ((uint64_t)(uint32_t)offset << 32 & field);
            source->value = (uint32_t)offset;
        }
    }
}

static bool place_constants(struct bi_clause *clause, struct bi_violation *violation)
{
    struct fau_use uses[BI_MAX_TUPLES];
    struct constants constants;
    if (!share_constants(clause->tuples, clause->tuple_count, uses, &constants))
        return bi_violate(violation, BI_RULE_CLAUSE_CAPACITY, "a clause needs more constants than it can hold");
    store_constants(clause, &constants);

    const struct fau_use *branch = NULL;
    for (unsigned i = 0; i < clause->tuple_count; i++) {
        if (!uses[i].literal_count && !uses[i].has_target)
            continue;
        uint32_t low_word = 0;
        int index = find_constant(&constants, &uses[i], &low_word);
        clause->tuples[i].ports.fau_index = bi_constant_fau_index[index] | (low_word & 15);
        choose_selectors(&clause->tuples[i], low_word);
        if (uses[i].has_target)
            branch = &uses[i];
    }
    if (branch)
        bi_set_branch_offset(clause, branch->target);
    return true;
}

// `writer` is the tuple whose results go through the ports of `tuple`.
static bool place_after(struct bi_tuple *tuple, const struct bi_tuple *writer, bool is_first,
                        struct bi_violation *violation)
{
    const struct bi_instruction *fma = &writer->instructions[BI_FMA], *add = &writer->instructions[BI_ADD];
    if (fma->write && add->write) {
        if (is_first)
            return bi_violate(violation, BI_RULE_LAST_TUPLE_WRITES, "a clause's last tuple writes two registers");
        if (fma->destination == add->destination &&
            (fma->write == add->write || fma->write == BI_WRITE_WORD || add->write == BI_WRITE_WORD))
            return bi_violate(violation, BI_RULE_PORT_MODE, "both results of a tuple go to one register");
    }
    if (!bi_place_tuple(tuple, !!fma->write + !!add->write, violation))
        return false;
    const struct bi_instruction *written = fma->write ? fma : add;
    if (!is_first && written->write && tuple->ports.reads[2] && tuple->ports.registers[2] == written->destination)
        return bi_violate(violation, BI_RULE_READ_AFTER_WRITE,
                          "a port reads a register that the previous tuple writes");
    return true;
}

bool bi_place_clause(struct bi_clause *clause, struct bi_violation *violation)
{
    unsigned count = clause->tuple_count;
    if (count < 1 || count > BI_MAX_TUPLES)
        return bi_violate(violation, BI_RULE_CLAUSE_CAPACITY, "a clause has 1 to 8 tuples");
    clause->header.message = BI_MESSAGE_NONE;
    for (unsigned i = 0; i < count; i++) {
        if (!place_after(&clause->tuples[i], &clause->tuples[(i + count - 1) % count], i == 0, violation))
            return false;
        enum bi_message message = bi_message_of(&clause->tuples[i].instructions[BI_ADD]);
        if (message)
            clause->header.message = message;
    }
    return place_constants(clause, violation);
}
