// Leaves SSA. A phi and its sources become one value with several definitions wherever their live ranges do not
// overlap, hottest edges first; the rest become moves on the edges.
//
//     loop: %2 = phi(%1, %3)                %2 = MOV %1      only if %1 is still needed
//           %3 = IADD %2, 1        =>       loop: %2 = IADD %2, 1
//
// This precedes scheduling, so the moves that remain fill empty slots like any other instruction, and nothing has to be
// added to a finished schedule.
#include "bifrost/bir/build.h"
#include "bifrost/bir/liveness.h"
#include "bifrost/codegen/passes.h"

#include <search.h>
#include <stdlib.h>

// Instructions: enough to pass the moves for a full register file, and a loop's other preparations.
#define MAX_LOOK_BACK 128

// Points are inclusive. An instruction reads at an even point and writes at the next.
struct segment {
    uint32_t start, end;
    struct segment *next;
};

// The values that are to share a name.
struct web {
    uint32_t parent; // 0 in the value that stands for the web
    uint32_t segment_count;
    struct segment *segments;
    void *tree; // the same, for tsearch
    bool is_candidate;
    uint32_t loop_depth; // of its definition
    uint32_t live_until; // while measuring
};

struct affinity {
    uint32_t values[2];
    uint32_t weight, position;
};

struct copy {
    uint32_t result;
    struct bir_operand source;
};

struct coalescer {
    struct bir_function *function;
    struct arena scratch;
    struct web *webs;
    VECTOR(struct affinity) affinities;
    VECTOR(struct copy) copies; // of one edge
    struct bir_live_set marked;
};

// With its own name, a header's phi can share the register of the value that comes round the loop even if the old value
// is still needed after that one is made. The one move then sits inside the loop, not on a split back edge.
static void isolate_loop_phis(struct bir_function *function)
{
    bir_for_each_block (block, function) {
        if (block->loop != block)
            continue;
        struct bir_builder builder = {function, block, block->first, block->first ? block->first->line : 0};
        vector_for_each (phi, &block->phis) {
            uint32_t outer_name = phi->result;
            phi->result = bir_new_value(function);
            bir_move_to(&builder, outer_name, bir_value(phi->result));
        }
    }
}

static void add_affinity(struct coalescer *c, uint32_t a, uint32_t b, uint32_t weight)
{
    c->webs[a].is_candidate = c->webs[b].is_candidate = true;
    vector_push(&c->scratch, &c->affinities, (struct affinity){{a, b}, weight, c->affinities.count});
}

static void find_affinities(struct coalescer *c, const struct bir_block *block)
{
    vector_for_each (phi, &block->phis) {
        c->webs[phi->result].loop_depth = block->loop_depth;
        for (uint32_t i = 0; i < block->predecessors.count; i++) {
            const struct bir_block *from = block->predecessors.items[i];
            uint32_t depth = from->loop_depth < block->loop_depth ? from->loop_depth : block->loop_depth;
            if (phi->sources[i].kind != BIR_VALUE)
                continue;
            // At one depth, the edges that repeat or leave a loop are likelier than those that enter or skip it.
            bool is_likely = from->index >= block->index || c->webs[phi->sources[i].index].loop_depth > depth;
            add_affinity(c, phi->result, phi->sources[i].index, 4 * depth + 1 + is_likely);
        }
    }
    bir_for_each_instr (instr, block) {
        bir_for_each_result (result, instr)
            c->webs[*result].loop_depth = block->loop_depth;
        if (bir_is_copy(instr) && block->loop == block)
            add_affinity(c, instr->results[0], instr->sources[0].index, 4 * block->loop_depth);
    }
}

static void note_read(struct coalescer *c, uint32_t value, uint32_t point)
{
    if (!c->webs[value].live_until)
        c->webs[value].live_until = point;
}

static void note_definition(struct coalescer *c, uint32_t value, uint32_t point)
{
    struct web *web = &c->webs[value];
    if (web->is_candidate) {
        struct segment segment = {point, web->live_until ? web->live_until : point, web->segments};
        web->segments = arena_copy(&c->scratch, &segment, sizeof segment);
        web->segment_count++;
    }
    web->live_until = 0;
}

// Returns the first point after the block's.
static uint32_t measure_block(struct coalescer *c, const struct bir_block *block, uint32_t start)
{
    uint32_t end = start + 2;
    bir_for_each_instr (instr, block)
        end += 2;
    vector_for_each (value, &block->live_out)
        note_read(c, *value, end);
    uint32_t point = end;
    bir_for_each_instr_backwards (instr, block) {
        point -= 2;
        bir_for_each_result (result, instr)
            note_definition(c, *result, point + 1);
        bir_for_each_value_source (source, instr)
            note_read(c, source->index, point);
    }
    vector_for_each (phi, &block->phis)
        note_definition(c, phi->result, start);
    vector_for_each (value, &block->live_in)
        note_definition(c, *value, start);
    return end + 2;
}

static uint32_t web_of(struct coalescer *c, uint32_t value)
{
    // Webs are joined by size, so this is short.
    while (c->webs[value].parent)
        value = c->webs[value].parent;
    return value;
}

// Overlapping segments compare equal.
static int compare_segments(const void *left, const void *right)
{
    const struct segment *a = left, *b = right;
    return (a->start > b->end) - (a->end < b->start);
}

static void keep_segment(void *segment)
{
    (void)segment;
}

static void join_if_disjoint(struct coalescer *c, uint32_t a, uint32_t b)
{
    if (a == b)
        return;
    bool a_is_larger = c->webs[a].segment_count >= c->webs[b].segment_count;
    struct web *large = &c->webs[a_is_larger ? a : b], *small = &c->webs[a_is_larger ? b : a];
    for (struct segment *s = large->tree ? NULL : large->segments; s; s = s->next)
        tsearch(s, &large->tree, compare_segments);
    for (struct segment *s = small->segments; s; s = s->next) {
        if (tfind(s, &large->tree, compare_segments))
            return;
    }
    while (small->segments) {
        struct segment *s = small->segments;
        small->segments = s->next;
        s->next = large->segments;
        large->segments = s;
        tsearch(s, &large->tree, compare_segments);
    }
    large->segment_count += small->segment_count;
    small->parent = a_is_larger ? a : b;
}

static int compare_affinities(const void *left, const void *right)
{
    const struct affinity *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

static void rename_block(struct coalescer *c, struct bir_block *block)
{
    vector_for_each (phi, &block->phis) {
        phi->result = web_of(c, phi->result);
        for (struct bir_operand *source = phi->sources; source < phi->sources + block->predecessors.count; source++) {
            if (source->kind == BIR_VALUE)
                source->index = web_of(c, source->index);
        }
    }
    bir_for_each_instr (instr, block) {
        bir_for_each_value_source (source, instr)
            source->index = web_of(c, source->index);
        bir_for_each_result (result, instr)
            *result = web_of(c, *result);
        if (bir_is_copy(instr) && instr->results[0] == instr->sources[0].index)
            bir_remove(block, instr);
    }
    vector_for_each (value, &block->live_in)
        *value = web_of(c, *value);
}

// Whether the edge's copies can precede the branch, because the other way out is indifferent to them.
static bool can_copy_before_branch(struct coalescer *c, const struct bir_block *from, unsigned side)
{
    const struct bir_block *other = from->successors[!side];
    bir_reset_live_set(&c->marked, &other->live_in);
    bir_for_each_value_source (source, from->last)
        bir_make_live(&c->marked, source->index);
    vector_for_each (phi, &other->phis) {
        struct bir_operand source = phi->sources[from->edge_positions[!side]];
        bir_make_live(&c->marked, phi->result);
        if (source.kind == BIR_VALUE)
            bir_make_live(&c->marked, source.index);
    }
    vector_for_each (copy, &c->copies) {
        if (bir_is_live(&c->marked, copy->result))
            return false;
    }
    return true;
}

// The copies of an edge happen at once. A source that one of them overwrites is saved first.
static void emit_copies(struct coalescer *c, struct bir_builder *builder)
{
    bir_reset_live_set(&c->marked, &(bir_values){0});
    vector_for_each (copy, &c->copies)
        bir_make_live(&c->marked, copy->result);
    vector_for_each (copy, &c->copies) {
        if (copy->source.kind == BIR_VALUE && bir_is_live(&c->marked, copy->source.index))
            copy->source = bir_move(builder, copy->source);
    }
    vector_for_each (copy, &c->copies)
        bir_move_to(builder, copy->result, copy->source);
}

// A loop's guard and its preheader often both copy the same source to a value.
static bool already_holds(const struct bir_block *block, uint32_t value, struct bir_operand source)
{
    unsigned budget = MAX_LOOK_BACK;
    for (; budget > 1; budget--, block = block->predecessors.items[0]) {
        for (const struct bir_instr *instr = block->last; instr && budget > 1; instr = instr->previous, budget--) {
            bir_for_each_result (result, instr) {
                if (*result == value)
                    return instr->opcode == BI_OP_MOV_I32 && bir_equal(instr->sources[0], source);
                if (bir_same_word(source, bir_value(*result)))
                    return false;
            }
        }
        if (block->predecessors.count != 1 || block->phis.count)
            return false;
    }
    return false;
}

static void find_copies(struct coalescer *c, const struct bir_block *from, unsigned side)
{
    c->copies.count = 0;
    vector_for_each (phi, &from->successors[side]->phis) {
        struct bir_operand source = phi->sources[from->edge_positions[side]];
        if (!bir_same_word(source, bir_value(phi->result)) && !already_holds(from, phi->result, source))
            vector_push(&c->scratch, &c->copies, (struct copy){phi->result, source});
    }
}

// Both edges are judged before either is split, since the block put on an edge does not say what is live there.
static void resolve_edges(struct coalescer *c, struct bir_block *from)
{
    unsigned edge_count = (from->successors[0] != NULL) + (from->successors[1] != NULL);
    bool needs_block[2] = {false, false};
    for (unsigned side = 0; edge_count == 2 && side < 2; side++) {
        find_copies(c, from, side);
        needs_block[side] = c->copies.count && !can_copy_before_branch(c, from, side);
    }
    for (unsigned side = edge_count; side-- > 0;) {
        find_copies(c, from, side);
        struct bir_builder builder =
            needs_block[side] ? bir_builder_on_edge(c->function, from, side) : bir_builder_at_end(c->function, from);
        emit_copies(c, &builder);
    }
}

void bir_leave_ssa(struct bir_function *function)
{
    isolate_loop_phis(function);
    bir_compute_liveness(function);
    struct coalescer c = {.function = function, .marked = bir_new_live_set(function)};
    uint32_t value_count = function->value_count, point = 2;
    c.webs = arena_array(&c.scratch, struct web, value_count);
    bir_for_each_block (block, function)
        find_affinities(&c, block);
    if (c.affinities.count) {
        bir_for_each_block (block, function)
            point = measure_block(&c, block, point);
        qsort(c.affinities.items, c.affinities.count, sizeof(struct affinity), compare_affinities);
    }
    vector_for_each (affinity, &c.affinities)
        join_if_disjoint(&c, web_of(&c, affinity->values[0]), web_of(&c, affinity->values[1]));

    for (unsigned i = 0; i < BIR_PRELOAD_COUNT; i++)
        function->preloads[i] = web_of(&c, function->preloads[i]);
    bir_for_each_block (block, function)
        rename_block(&c, block);
    for (struct bir_block *block = function->entry, *next; block; block = next) {
        next = block->next;
        resolve_edges(&c, block);
    }
    bir_for_each_block (block, function)
        block->phis.count = 0;
    bir_number_blocks(function);
    for (uint32_t value = 1; value < value_count; value++)
        tdestroy(c.webs[value].tree, keep_segment);
    arena_free(&c.scratch);
}
