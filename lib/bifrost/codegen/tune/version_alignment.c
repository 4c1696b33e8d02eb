// Makes wide accesses aligned, which the hardware demands. vload4 and its kin promise only their element's alignment,
// and so do accesses that were merged, yet nearly always they get more. Where that depends only on values that the
// whole launch shares, the code is copied, and a test chooses the copy. No warp then runs both.
//
//                                                   if (stride % 4 == 0)
//     for (...)                                         for (...) sum += load(p + i * stride), aligned to 16
//         sum += vload4(0, p + i * stride)    =>    else
//                                                       for (...) sum += load(p + i * stride), aligned to 4
//
// A short innermost loop is copied whole. Elsewhere, neighbouring accesses are brought together and only they are
// copied.
#include "bifrost/codegen/tune/congruence.h"
#include "bifrost/codegen/tune/tune.h"

#include <assert.h>

enum {
    // In machine instructions. A longer loop does not notice a branch or two around its accesses.
    LARGEST_LOOP = 400,
    // In LLVM's instructions, between accesses that are brought together. What is moved past them needs registers.
    LONGEST_GAP = 48,
    // Accesses saved that pay for a test and a branch in code that runs once.
    LEAST_SAVING = 3,
    // A run's loads are all live at once. Without this limit, unrolled loops of the corpus spilled hundreds of words.
    MOST_RUN_WORDS = 16,
    // From this many words on, the unaligned copy is made frugal with registers, or it would cost one kernel in twenty
    // of Arm Compute Library half its threads.
    CROWDING_WORDS = 12,
};

struct region {
    value_list accesses; // in a run, also those between that gain nothing
    unsigned saving, words;
    block_list blocks;           // none for a run
    LLVMBasicBlockRef preheader; // likewise
    LLVMValueRef test;
};

struct versioner {
    struct lowering *lowering;
    struct congruences congruences;
    struct map is_in_copied_loop; // by block
    VECTOR(struct region) regions;
};

static bool is_plain_access(LLVMValueRef instruction)
{
    return (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) && !LLVMGetVolatile(instruction) &&
           !LLVMIsAtomic(instruction);
}

static unsigned size_of(struct lowering *lowering, LLVMValueRef access)
{
    return (unsigned)MIN(accessed_bytes(lowering->layout, access), UINT16_MAX);
}

static bool is_under_aligned(struct lowering *lowering, LLVMValueRef instruction)
{
    return is_plain_access(instruction) &&
           LLVMGetAlignment(instruction) < MIN(size_of(lowering, instruction), 1U << CONGRUENCE_BITS);
}

// Three-vectors lie 12 bytes apart as often as 16. Any other odd size is a merged vector and what follows it.
static unsigned likely_bits(struct lowering *lowering, LLVMValueRef access)
{
    unsigned size = size_of(lowering, access);
    bool is_three = lane_count(LLVMTypeOf(accessed_value(access))) == 3;
    return is_three ? (unsigned)__builtin_ctz(size) : ceil_log2(size + 1) - 1;
}

// How many bits of its address to make a condition of, or 0.
static unsigned wanted_bits(struct versioner *versioner, LLVMValueRef access)
{
    if (!is_under_aligned(versioner->lowering, access))
        return 0;
    struct congruence address = congruence_of(&versioner->congruences, accessed_pointer(access));
    unsigned bits = MIN(address.possible_bits, likely_bits(versioner->lowering, access));
    return bits > MAX(address.certain_bits, ceil_log2(LLVMGetAlignment(access))) ? bits : 0;
}

static void add_access(struct versioner *versioner, struct region *region, LLVMValueRef access)
{
    unsigned size = size_of(versioner->lowering, access), bits = wanted_bits(versioner, access);
    vector_push(&versioner->lowering->scratch, &region->accesses, access);
    region->words += (size + 3) / 4;
    unsigned residue = congruence_of(&versioner->congruences, accessed_pointer(access)).residue % (1U << bits);
    unsigned pieces = size / LLVMGetAlignment(access), aligned_pieces = (residue + size + (1U << bits) - 1) >> bits;
    region->saving += bits && pieces > aligned_pieces ? pieces - aligned_pieces : 0;
}

static void consider_loop(void *context, const struct loop_summary *loop)
{
    struct versioner *versioner = context;
    if (!loop->is_innermost || !loop->preheader || estimate_loop_size(loop) > LARGEST_LOOP)
        return;
    struct region region = {.preheader = loop->preheader};
    for (unsigned i = 0; i < loop->block_count; i++) {
        vector_push(&versioner->lowering->scratch, &region.blocks, loop->blocks[i]);
        for_each_instruction (instruction, loop->blocks[i]) {
            if (is_convergent(instruction)) // a group's last work-items may have another local size, and so test
                return;
            if (wanted_bits(versioner, instruction))
                add_access(versioner, &region, instruction);
        }
    }
    if (!region.saving)
        return;
    vector_push(&versioner->lowering->scratch, &versioner->regions, region);
    vector_for_each (block, &region.blocks)
        map_put_number(&versioner->is_in_copied_loop, *block, true);
}

static bool reads_any(LLVMValueRef instruction, const struct map *values, const void *mark)
{
    for (unsigned i = 0; i < operand_count(instruction); i++)
        if (map_get(values, LLVMGetOperand(instruction, i)) == mark)
            return true;
    return false;
}

// Takes accesses from `first` on, for as long as none needs what an earlier one loads, and makes them consecutive.
static struct region gather_run(struct versioner *versioner, LLVMValueRef first, struct map *needs_run)
{
    struct region run = {0};
    unsigned gap = 0, count = 0;
    for (LLVMValueRef next = first; gap++ < LONGEST_GAP; next = LLVMGetNextInstruction(next)) {
        bool is_dependent = reads_any(next, needs_run, first), is_access = is_plain_access(next);
        if (is_access ? is_dependent || run.words >= MOST_RUN_WORDS : !bridge_can_speculate(next))
            break;
        if (is_access || is_dependent)
            map_put(needs_run, next, first);
        if (is_access)
            add_access(versioner, &run, next);
        if (wanted_bits(versioner, next))
            gap = 0, count = run.accesses.count;
    }
    run.accesses.count = count;
    LLVMValueRef last = vector_last(&run.accesses), after = LLVMGetNextInstruction(last);
    for (LLVMValueRef next = first, moved; run.saving >= LEAST_SAVING && (moved = next) != last;) {
        next = LLVMGetNextInstruction(next);
        if (!is_plain_access(moved))
            bridge_speculate_before(moved, map_get(needs_run, moved) == first ? after : first);
    }
    return run;
}

static void find_runs(struct versioner *versioner, LLVMBasicBlockRef block, struct map *needs_run)
{
    for (LLVMValueRef next = LLVMGetFirstInstruction(block); next; next = LLVMGetNextInstruction(next)) {
        if (!wanted_bits(versioner, next))
            continue;
        struct region run = gather_run(versioner, next, needs_run);
        if (run.saving >= LEAST_SAVING)
            vector_push(&versioner->lowering->scratch, &versioner->regions, run);
        next = vector_last(&run.accesses);
    }
}

static void build_test(struct versioner *versioner, struct region *region)
{
    struct congruence_conditions conditions = {0};
    vector_for_each (access, &region->accesses)
        require_congruence(&versioner->congruences, &conditions, accessed_pointer(*access),
                           wanted_bits(versioner, *access));
    assert(conditions.values.count);
    build_before(versioner->lowering->builder,
                 region->preheader ? LLVMGetBasicBlockTerminator(region->preheader) : region->accesses.items[0]);
    region->test = build_congruence_test(versioner->lowering, &conditions);
}

// A variable is ours to place, and one whose size is a multiple of the alignment wastes little room for it.
static void align_variable(struct lowering *lowering, LLVMValueRef access)
{
    LLVMValueRef variable = bridge_underlying_object(accessed_pointer(access));
    if (!LLVMIsAGlobalVariable(variable) && !LLVMIsAAllocaInst(variable))
        return;
    LLVMTypeRef type = LLVMIsAAllocaInst(variable) ? LLVMGetAllocatedType(variable) : LLVMGlobalGetValueType(variable);
    unsigned alignment = alignment_at(1U << CONGRUENCE_BITS, LLVMABISizeOfType(lowering->layout, type));
    LLVMSetAlignment(variable, MAX(LLVMGetAlignment(variable), alignment));
}

static void version_region(struct versioner *versioner, const struct region *region)
{
    struct lowering *lowering = versioner->lowering;
    struct map copy_of = region->preheader ? version_blocks(lowering, &region->blocks, region->preheader, region->test)
                                           : version_instructions(lowering, &region->accesses, region->test);
    vector_for_each (access, &region->accesses) {
        describe_address(*access, 1U << wanted_bits(versioner, *access),
                         congruence_of(&versioner->congruences, accessed_pointer(*access)).residue);
        if (region->words >= CROWDING_WORDS)
            mark_access_as_rare(map_get(&copy_of, *access));
    }
}

void version_alignment(struct lowering *lowering, LLVMValueRef function)
{
    value_list accesses = {0}, pointers = {0};
    for_each_instruction_in_function (instruction, function) {
        if (is_under_aligned(lowering, instruction)) {
            align_variable(lowering, instruction);
            vector_push(&lowering->scratch, &accesses, instruction);
        }
    }
    if (!accesses.count)
        return;
    if (lowering->optimises_loops)
        RUN_PASSES(lowering, function, PASS_LOOP_SIMPLIFY, PASS_LCSSA);
    vector_for_each (access, &accesses)
        vector_push(&lowering->scratch, &pointers, accessed_pointer(*access));
    struct versioner versioner = {.lowering = lowering,
                                  .congruences = find_congruences(lowering, function, &pointers),
                                  .is_in_copied_loop.arena = &lowering->scratch};
    vector_for_each (access, &accesses) {
        struct congruence address = congruence_of(&versioner.congruences, accessed_pointer(*access));
        describe_address(*access, 1U << address.certain_bits, address.residue);
    }

    if (lowering->optimises_loops)
        bridge_visit_loops(lowering->runner, function, consider_loop, &versioner);
    bridge_forget_analyses(lowering->runner);
    struct map needs_run = {.arena = &lowering->scratch};
    for_each_block (block, function)
        if (!map_get_number(&versioner.is_in_copied_loop, block))
            find_runs(&versioner, block, &needs_run);
    vector_for_each (region, &versioner.regions)
        build_test(&versioner, region);
    vector_for_each (region, &versioner.regions)
        version_region(&versioner, region);
}
