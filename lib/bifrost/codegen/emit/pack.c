// Turns tuples into the instruction table's clauses, lays out the push buffer, links the clauses and packs them.
//
//     * IADDC %1:r4, u7, #0   + LOAD t, #0      =>      *IADDC t0, r4, u0.w0, 0   +LOAD t, u0.w1
//
// Here BIR's uniform 7 and the literal zero, which one tuple reads, have become the first entry of the push buffer.
#include "bifrost/codegen/emit/pack.h"

#include "bifrost/codegen/rewrite/fau.h"
#include "support/numbers.h"

#include <assert.h>
#include <stdlib.h>

// With fewer, the code would shrink by four lines of the cache at most, and it reads better with its literals in place.
enum { FEWEST_EMBEDDINGS = 32 };

struct packer {
    struct arena *arena;
    struct bir_function *function;
    struct bi_kernel *kernel;
    clause_list clauses;
    uint32_t *first_clause; // by block
    bool has_half_pair;     // the last entry of the push buffer has a word to spare
};

static struct fau_use fau_use_of_tuple(const struct bir_tuple *tuple)
{
    struct fau_use use = {0};
    for (unsigned unit = 0; unit < BI_UNIT_COUNT; unit++) {
        if (tuple->slots[unit]) {
            struct fau_use part = fau_use_of(tuple->slots[unit], unit);
            fau_use_add(&use, &part);
        }
    }
    return use;
}

static void push_words(struct packer *p, struct fau_use use)
{
    struct bir_function *function = p->function;
    if (fau_find_pair(function, &use) >= 0)
        return;
    if (p->has_half_pair)
        vector_last(&function->pairs).words[1] = use.pair.words[0];
    else
        vector_push(function->arena, &function->pairs,
                    (struct bir_pair){{use.pair.words[0], use.pair.words[use.count - 1]}});
    p->has_half_pair = use.count == 1 && !p->has_half_pair;
}

// Only what the final code reads is pushed: pairs first, then the single words that no pair has.
static void choose_entries(struct packer *p)
{
    struct bir_function *function = p->function;
    function->pairs = (__typeof__(function->pairs)){0};
    p->has_half_pair = false;
    for (unsigned count = 2; count > 0; count--) {
        bir_for_each_block (block, function) {
            vector_for_each (tuple, &block->tuples) {
                if (tuple->is_pushed && fau_use_of_tuple(tuple).count == count)
                    push_words(p, fau_use_of_tuple(tuple));
            }
        }
    }
}

// A tuple that embeds literals, and could read them from the push buffer instead.
struct embedding {
    struct bir_tuple *tuple;
    uint64_t literals; // one of them twice, or the lower and the higher
    uint32_t saving;   // how many tuples embed the same, for each word that this would take
};

static int compare_embeddings(const void *first, const void *second)
{
    const struct embedding *a = first, *b = second;
    if (a->saving != b->saving)
        return a->saving > b->saving ? -1 : 1;
    return (a->literals > b->literals) - (a->literals < b->literals);
}

static unsigned words_of(const struct embedding *embedding)
{
    return embedding->literals >> 32 == (uint32_t)embedding->literals ? 1 : 2;
}

// A literal takes eight bytes of every clause that embeds it, so the commonest get the push buffer's spare words.
static bool push_common_literals(struct packer *p)
{
    VECTOR(struct embedding) all = {0};
    bir_for_each_block (block, p->function) {
        vector_for_each (tuple, &block->tuples) {
            struct fau_use use = tuple->is_pushed ? (struct fau_use){0} : fau_use_of_tuple(tuple);
            uint32_t a = use.pair.words[0].index, b = use.pair.words[use.count > 1].index;
            if ((a || b) && !use.must_embed && !use.has_special)
                vector_push(p->function->arena, &all,
                            (struct embedding){tuple, (uint64_t)MAX(a, b) << 32 | MIN(a, b), 0});
        }
    }
    if (all.count < FEWEST_EMBEDDINGS)
        return false;
    qsort(all.items, all.count, sizeof *all.items, compare_embeddings);
    for (uint32_t first = 0, end = 0; first < all.count; first++) {
        uint32_t start = end;
        while (end < all.count && all.items[end].literals == all.items[first].literals)
            end++;
        all.items[first].saving =
            start == first ? 2 * (end - start) / words_of(&all.items[first]) : all.items[first - 1].saving;
    }
    qsort(all.items, all.count, sizeof *all.items, compare_embeddings);
    unsigned spare = BI_MAX_PUSH_WORDS - 2 * p->function->pairs.count;
    vector_for_each (next, &all) {
        if (next > all.items && next->literals == next[-1].literals) {
            next->tuple->is_pushed = next[-1].tuple->is_pushed;
            continue;
        }
        struct fau_use use = fau_use_of_tuple(next->tuple);
        unsigned words = fau_find_pair(p->function, &use) >= 0 ? 0 : words_of(next);
        next->tuple->is_pushed = words <= spare;
        spare -= next->tuple->is_pushed ? words : 0;
    }
    return true;
}

static void lay_out_push_buffer(struct packer *p)
{
    struct bir_function *function = p->function;
    choose_entries(p);
    if (push_common_literals(p))
        choose_entries(p);
    p->kernel->push_words = 2 * function->pairs.count;
    assert(p->kernel->push_words <= BI_MAX_PUSH_WORDS);
    for (uint32_t i = 0; i < p->kernel->push_words; i++) {
        struct bir_operand word = function->pairs.items[i / 2].words[i % 2];
        struct bi_uniform uniform = {.source = BI_UNIFORM_LITERAL, .index = word.index, .size = sizeof(uint32_t)};
        if (word.kind == BIR_UNIFORM)
            uniform = function->uniforms.items[word.index];
        uniform.to = i * sizeof(uint32_t);
        vector_push(p->arena, &p->kernel->uniforms, uniform);
    }
    if (!p->kernel->uniform_block_size)
        p->kernel->uniform_block_size = p->kernel->push_words * sizeof(uint32_t);
}

static uint64_t register_mask(const struct packer *p, uint32_t first_value, unsigned count)
{
    return count ? (((uint64_t)1 << count) - 1) << p->function->registers[first_value] : 0;
}

// `entry` is the tuple's in the push buffer, or -1.
static void resolve_sources(const struct packer *p, struct placed_clause *clause, struct bi_instruction *machine,
                            bool zero_is_free, int entry)
{
    unsigned count = bi_operations[machine->opcode].source_count;
    BIR_FOR_EACH_ITEM (source, machine->sources, count) {
        struct bir_operand word = {.kind = source->kind, .index = source->value};
        if (word.kind == BIR_VALUE) {
            clause->reads |= register_mask(p, word.index, 1);
            source->value = p->function->registers[word.index];
        } else if (entry >= 0 &&
                   (word.kind == BIR_UNIFORM || (word.kind == BIR_LITERAL && (word.index || !zero_is_free)))) {
            source->kind = BI_SOURCE_UNIFORM;
            source->value = 2 * (unsigned)entry + !bir_same_word(p->function->pairs.items[entry].words[0], word);
        } else if (word.kind >= BIR_T) {
            source->value = 0;
        }
    }
}

static void add_results(const struct packer *p, struct placed_clause *clause, const struct bir_instr *instr,
                        struct bi_instruction *machine)
{
    if (instr->writes_register) {
        machine->write = BI_WRITE_WORD;
        machine->destination = p->function->registers[instr->results[0]];
        clause->writes |= register_mask(p, instr->results[0], 1);
    } else if (bir_is_message(instr) && instr->result_count + instr->staging_count) {
        uint32_t first = instr->result_count ? instr->results[0] : instr->sources[bir_port_source_count(instr)].index;
        clause->machine.header.staging_register = p->function->registers[first];
        clause->staging_reads = register_mask(p, first, instr->staging_count);
        clause->staging_writes = register_mask(p, first, instr->result_count);
    }
}

static void add_tuple(struct packer *p, struct placed_clause *clause, const struct bir_tuple *tuple)
{
    struct bi_tuple *machine = &clause->machine.tuples[clause->machine.tuple_count++];
    int entry = -1;
    if (tuple->is_pushed) {
        struct fau_use use = fau_use_of_tuple(tuple);
        entry = fau_find_pair(p->function, &use);
        assert(entry >= 0);
    }
    for (unsigned unit = 0; unit < BI_UNIT_COUNT; unit++) {
        if (tuple->slots[unit]) {
            bir_to_machine(tuple->slots[unit], unit, machine);
            add_results(p, clause, tuple->slots[unit], &machine->instructions[unit]);
        }
    }
    bool fma_has_zero = !tuple->slots[BI_FMA] || !bir_fills_tuple(tuple->slots[BI_FMA]);
    for (unsigned unit = 0; unit < BI_UNIT_COUNT; unit++)
        resolve_sources(p, clause, &machine->instructions[unit], unit == BI_FMA && fma_has_zero, entry);
}

static struct bi_instruction *branch_of(struct placed_clause *clause)
{
    struct bi_instruction *last = &clause->machine.tuples[clause->machine.tuple_count - 1].instructions[BI_ADD];
    return bi_operations[last->opcode].flags & BI_BRANCHES ? last : NULL;
}

static uint32_t target_of(struct placed_clause *clause)
{
    const struct bi_instruction *branch = branch_of(clause);
    return branch ? clause->successors[branch->opcode != BI_OP_JUMP] : NO_CLAUSE;
}

static const char *add_clauses(struct packer *p, const struct bir_block *block)
{
    struct placed_clause *clause = NULL;
    vector_for_each (tuple, &block->tuples) {
        if (tuple->starts_clause || !clause) {
            clause = &p->clauses.items[p->clauses.count++];
            clause->successors[0] = p->clauses.count;
            clause->successors[1] = NO_CLAUSE;
            clause->tuples = tuple;
            clause->machine.header.flush = p->function->flushes_subnormals ? BI_FLUSH_SUBNORMALS : BI_KEEP_SUBNORMALS;
        }
        add_tuple(p, clause, tuple);
    }
    for (unsigned side = 0; clause && side < 2; side++)
        clause->successors[side] =
            block->successors[side] ? p->first_clause[block->successors[side]->index] : NO_CLAUSE;
    if (clause && target_of(clause) != NO_CLAUSE)
        branch_of(clause)->sources[block->last->source_count].kind = BI_SOURCE_TARGET;
    struct bi_violation violation;
    for (uint32_t i = p->first_clause[block->index]; i < p->clauses.count; i++) {
        if (!bi_place_clause(&p->clauses.items[i].machine, &violation))
            return arena_printf(p->arena, "block %u breaks H%u: %s", block->index, violation.rule, violation.text);
    }
    return NULL;
}

// Threads may part at a conditional branch, and meet at a clause that has several ways in.
static void link_headers(struct packer *p)
{
    uint32_t *entries = arena_array(p->function->arena, uint32_t, p->clauses.count);
    entries[0] = 1;
    vector_for_each (clause, &p->clauses) {
        for (unsigned side = 0; side < 2; side++) {
            if (clause->successors[side] != NO_CLAUSE)
                entries[clause->successors[side]]++;
        }
    }
    vector_for_each (clause, &p->clauses) {
        struct bi_header *header = &clause->machine.header;
        const struct bi_instruction *branch = branch_of(clause);
        bool forks = branch && branch->opcode != BI_OP_JUMP;
        uint32_t next = clause->successors[forks];
        if (forks || next != NO_CLAUSE)
            header->flow = forks || entries[next] > 1 ? BI_FLOW_RECONVERGE : BI_FLOW_CONTINUE;
        header->prefetch = next != NO_CLAUSE && (forks || !branch);
        header->next_message = next == NO_CLAUSE ? BI_MESSAGE_NONE : p->clauses.items[next].machine.header.message;
    }
}

static void record_lines(struct packer *p, const struct placed_clause *clause)
{
    for (unsigned i = 0; i < clause->machine.tuple_count; i++) {
        struct bir_instr *const *slots = clause->tuples[i].slots;
        // Accesses are what a profile is read for, so a message names its tuple.
        bool by_add = slots[BI_ADD] && (bir_is_message(slots[BI_ADD]) || !slots[BI_FMA] || !slots[BI_FMA]->line);
        if (!slots[by_add])
            continue;
        struct bi_line line = p->function->lines.items[slots[by_add]->line];
        const struct bi_line *last =
            p->kernel->lines.count ? &vector_last(&p->kernel->lines) : &p->function->lines.items[0];
        if (line.line != last->line || line.file != last->file)
            vector_push(p->arena, &p->kernel->lines, (struct bi_line){clause->offset, i, line.file, line.line});
    }
}

static void write_code(struct packer *p)
{
    uint32_t offset = 0;
    vector_for_each (clause, &p->clauses) {
        clause->offset = offset;
        offset += bi_clause_size(&clause->machine);
    }
    struct bytes code = {.arena = p->arena};
    vector_for_each (clause, &p->clauses) {
        uint32_t target = target_of(clause);
        if (target != NO_CLAUSE)
            bi_set_branch_offset(&clause->machine, (int32_t)p->clauses.items[target].offset - (int32_t)clause->offset);
        bi_pack_clause(&clause->machine, &code);
        record_lines(p, clause);
    }
    bi_pad_program(&code, vector_last(&p->clauses).offset);
    p->kernel->code = code.data;
    p->kernel->code_size = (uint32_t)code.size;
}

const char *pack_function(struct arena *arena, struct bir_function *function, struct bi_kernel *kernel)
{
    struct packer p = {.arena = arena, .function = function, .kernel = kernel};
    lay_out_push_buffer(&p);
    for (unsigned i = 0; i < BIR_PRELOAD_COUNT; i++)
        kernel->preloads |= (uint64_t)(function->preloads[i] != 0) << (BIR_FIRST_PRELOAD + i);
    p.first_clause = arena_array(function->arena, uint32_t, function->block_count);
    uint32_t clause_count = 0;
    bir_for_each_block (block, function) {
        p.first_clause[block->index] = clause_count;
        vector_for_each (tuple, &block->tuples)
            clause_count += tuple->starts_clause;
    }
    vector_reserve(function->arena, &p.clauses, clause_count);
    bir_for_each_block (block, function) {
        const char *problem = add_clauses(&p, block);
        if (problem)
            return problem;
    }
    link_headers(&p);
    pack_add_waits(function->arena, &p.clauses);
    write_code(&p);
    return NULL;
}
