// Lays any reducible graph out as nested selections and loops, placing each block exactly once.
//
// A block that only one branch leads to becomes that branch's arm. Every other block comes after the selection or loop
// that dominates it, so work-items have always met again by the time they reach a block they share. An edge to such a
// block just falls out of the arms it is in; when that takes it past another block, the other is guarded by a flag
// that its own edges raise. An edge out of a loop is a break, repeated after a test for each further loop it leaves.
// Code written with if, else, for and while therefore gets no flag at all.
#include "spirv/flow/flow.h"

#include "lower/ir.h"

// Deeper than this, arms become guarded blocks in a row. That bounds our own recursion, and drivers' too: lavapipe
// silently ignores conditions beyond the 80th level.
enum { DEEPEST_SELECTION = 32 };

struct structurizer {
    struct flow *flow;
    struct step *current;
    VECTOR(struct node *) waiting; // the next to be placed is last
    uint32_t depth;
};

// The functions that place something return how many edges then fall into the current step, bound for later blocks.
static uint32_t place_sequence(struct structurizer *s, struct node *first, bool is_loop_body);

static struct step *new_step(struct structurizer *s)
{
    return arena_new(s->flow->arena, struct step);
}

static struct step *new_merge(struct structurizer *s)
{
    struct step *merge = new_step(s);
    merge->is_merge = true;
    return merge;
}

// Until a step is entered, its place in the tree holds the dominator of the steps that lead to it so far.
static void lead_to(struct structurizer *s, unsigned side, struct step *to)
{
    s->current->next[side] = to;
    to->dominators.parent = tree_common_ancestor(to->dominators.parent, &s->current->dominators);
}

static void enter(struct structurizer *s, struct step *step)
{
    struct tree *dominator = step->dominators.parent;
    tree_attach(&step->dominators, dominator || !s->current ? dominator : &s->current->dominators);
    vector_push(s->flow->arena, &s->flow->steps, step);
    s->current = step;
}

static void jump(struct structurizer *s, struct step *to)
{
    s->current->ending = END_JUMP;
    lead_to(s, 0, to);
}

static void start_step(struct structurizer *s)
{
    struct step *step = new_step(s);
    jump(s, step);
    enter(s, step);
}

static void end_with_test(struct structurizer *s, struct flag *flag, struct step *raised, struct step *clear)
{
    s->current->ending = END_TEST;
    s->current->flag = flag;
    lead_to(s, 0, raised);
    lead_to(s, 1, clear);
}

static void use_flag(struct structurizer *s, struct flag *flag, struct step *cleared_in)
{
    if (!flag->is_used)
        vector_push(s->flow->arena, &cleared_in->cleared, flag);
    flag->is_used = s->flow->has_flags = true;
}

static struct loop *destination_loop(const struct edge *edge)
{
    return is_back_edge(edge) ? edge->to->loop : enclosing_loop(edge->to);
}

static bool is_break(const struct edge *edge)
{
    return destination_loop(edge) != edge->from->loop;
}

static void place_break(struct structurizer *s, struct edge *edge)
{
    struct loop *destination = destination_loop(edge);
    s->current->edge = edge;
    for (struct loop *loop = edge->from->loop->parent; loop != destination; loop = loop->parent) {
        use_flag(s, &loop->is_left, loop->header->step);
        vector_push(s->flow->arena, &s->current->raised, &loop->is_left);
        loop->awaits_leaving = true;
    }
    destination->arrivals++;
    jump(s, edge->from->loop->exit);
}

// if (condition) break;
static uint32_t place_exit_branch(struct structurizer *s, struct node *node, unsigned leaving_side)
{
    struct step *leaving = new_step(s), *staying = s->current->merge = new_merge(s);
    lead_to(s, leaving_side, leaving);
    lead_to(s, !leaving_side, staying);
    enter(s, leaving);
    place_break(s, &node->edges[leaving_side]);
    enter(s, staying);
    staying->edge = &node->edges[!leaving_side];
    return 1;
}

static bool is_arm(const struct structurizer *s, const struct node *node, const struct node *follower)
{
    return node->edge_count == 2 && !is_break(&node->edges[0]) && !is_break(&node->edges[1]) &&
           follower->forward_count == 1 && (follower == node->edges[0].to || follower == node->edges[1].to) &&
           s->depth < DEEPEST_SELECTION;
}

static uint32_t place_selection(struct structurizer *s, struct node *node)
{
    struct step *head = s->current, *merge = head->merge = new_merge(s);
    lead_to(s, 0, new_step(s));
    lead_to(s, 1, new_step(s));
    uint32_t total = 0;
    for (unsigned side = 0; side < 2; side++) {
        enter(s, head->next[side]);
        struct edge *edge = s->current->edge = &node->edges[side];
        uint32_t falling = !is_back_edge(edge) && is_arm(s, node, edge->to) ? place_sequence(s, edge->to, false) : 1;
        if (falling)
            jump(s, merge);
        total += falling;
    }
    enter(s, merge);
    return total;
}

static bool has_phis(const struct node *node)
{
    return LLVMIsAPHINode(LLVMGetFirstInstruction(node->block));
}

static uint32_t place_block(struct structurizer *s, struct node *node)
{
    if (!node->step) {
        // An edge that has just been taken leads here, and matters only to phis.
        if (s->current->code || (s->current->edge && has_phis(node)))
            start_step(s);
        s->current->edge = NULL;
        s->current->code = node;
        node->step = s->current;
    }
    for (struct node *follower = node->followers; follower; follower = follower->next_follower)
        if (!is_arm(s, node, follower))
            vector_push(s->flow->arena, &s->waiting, follower);
    if (node->edge_count == 1) {
        s->current->edge = &node->edges[0];
        return 1;
    }
    s->current->decider = node;
    s->current->ending = node->edge_count ? END_BRANCH : END_RETURN;
    if (!node->edge_count)
        return 0;
    if (is_break(&node->edges[0]) || is_break(&node->edges[1]))
        return place_exit_branch(s, node, is_break(&node->edges[1]));
    return place_selection(s, node);
}

static uint32_t place_loop(struct structurizer *s, struct loop *loop)
{
    for (struct node *follower = loop->followers; follower; follower = follower->next_follower)
        vector_push(s->flow->arena, &s->waiting, follower);
    start_step(s);
    struct step *head = loop->header->step = s->current;
    head->code = loop->header;
    head->merge = loop->exit = new_merge(s);
    head->repeat = loop->repeat = new_step(s);
    start_step(s);
    place_sequence(s, loop->header, true);
    jump(s, loop->repeat);
    enter(s, loop->repeat);
    loop->repeat->ending = END_JUMP;
    loop->repeat->next[0] = head;
    enter(s, loop->exit);

    struct loop *outer = loop->parent;
    if (outer->awaits_leaving) {
        struct step *staying = new_step(s);
        end_with_test(s, &outer->is_left, outer->exit, staying);
        enter(s, staying);
    }
    uint32_t falling = outer->arrivals;
    outer->awaits_leaving = false;
    outer->arrivals = 0;
    return falling;
}

static uint32_t place_node(struct structurizer *s, struct node *node)
{
    return node->loop->header == node ? place_loop(s, node->loop) : place_block(s, node);
}

static uint32_t place_guarded(struct structurizer *s, struct node *node)
{
    struct step *guarded = new_step(s), *merge = s->current->merge = new_merge(s);
    end_with_test(s, &node->is_target, guarded, merge);
    enter(s, guarded);
    uint32_t falling = s->depth < DEEPEST_SELECTION ? place_sequence(s, node, false) : place_node(s, node);
    if (falling)
        jump(s, merge);
    enter(s, merge);
    return falling;
}

// Places `first` and all that it dominates within its loop.
static uint32_t place_sequence(struct structurizer *s, struct node *first, bool is_loop_body)
{
    struct step *start = s->current;
    uint32_t outer_waiting = s->waiting.count;
    s->depth++;
    uint32_t falling = is_loop_body ? place_block(s, first) : place_node(s, first);
    while (s->waiting.count > outer_waiting) {
        struct node *node = vector_pop(&s->waiting);
        falling -= node->forward_count;
        if (falling)
            use_flag(s, &node->is_target, start);
        falling += falling ? place_guarded(s, node) : place_node(s, node);
    }
    s->depth--;
    return falling;
}

// Only once everything is placed is it known what taking an edge involves.
static void finish_edge(struct flow *flow, struct step *step)
{
    struct node *to = step->edge->to;
    bool is_back = is_back_edge(step->edge);
    if (!is_back && to->is_target.is_used)
        vector_push(flow->arena, &step->raised, &to->is_target);
    bool shares_repeat = is_back && to->predecessors.count - to->forward_count > 1;
    if (shares_repeat || step->ending != END_JUMP || step->next[0] != (is_back ? to->loop->repeat : to->step))
        to->is_entered_indirectly = true;
}

static bool is_empty(const struct step *step)
{
    return !step->code && !step->cleared.count && !step->raised.count &&
           !(step->edge->to->is_entered_indirectly && has_phis(step->edge->to));
}

static void skip_empty_arms(struct step *head)
{
    for (unsigned side = 0; side < 2; side++) {
        struct step *arm = head->next[side], *other = head->next[!side];
        if (arm == head->merge || !is_empty(arm) || (other->is_skipped && other->next[0] == arm->next[0]))
            continue;
        arm->is_skipped = true;
        // A bare break needs no selection.
        if (other == head->merge) {
            head->merge = NULL;
            other->is_skipped = is_empty(other) && !other->next[0]->is_merge;
            return;
        }
    }
}

void structurize(struct flow *flow)
{
    struct structurizer s = {.flow = flow};
    enter(&s, new_step(&s));
    place_sequence(&s, flow->nodes.items[0], false);
    vector_for_each (step, &flow->steps)
        if ((*step)->edge)
            finish_edge(flow, *step);
    vector_for_each (step, &flow->steps)
        if ((*step)->ending == END_BRANCH)
            skip_empty_arms(*step);
}
