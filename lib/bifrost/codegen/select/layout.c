// Orders the blocks so that warps reconverge, and records their loops. The graph is reducible and all of it reachable.
//
// Threads that have parted are taken to resume lowest address first. So every block comes after all that reach it by
// forward edges, and a loop's blocks are together, with its exits after them.
#include "bifrost/codegen/passes.h"

typedef VECTOR(struct bir_block *) blocks;

struct place {
    uint32_t preorder, postorder; // in a depth-first search, from 1
    uint32_t unplaced_entries;    // forward edges from blocks not yet placed
    struct bir_block *collapsed;  // the header of a loop found so far that holds this block
    uint32_t unplaced_members;    // for a header: blocks of its loop, counting an inner loop as one
    blocks postponed;             // for a header: what became ready outside its loop
};

struct layout {
    struct arena scratch;
    struct place *places;
    blocks postorder;
};

static struct place *place_of(const struct layout *layout, const struct bir_block *block)
{
    return &layout->places[block->index];
}

static void search_depth_first(struct layout *layout, struct bir_block *entry)
{
    blocks path = {0};
    uint32_t visited = 0;
    place_of(layout, entry)->preorder = ++visited;
    vector_push(&layout->scratch, &path, entry);
    while (path.count) {
        struct bir_block *block = vector_last(&path), *child = NULL;
        bir_for_each_successor (successor, block) {
            if (!place_of(layout, *successor)->preorder)
                child = *successor;
        }
        if (child) {
            place_of(layout, child)->preorder = ++visited;
            vector_push(&layout->scratch, &path, child);
        } else {
            vector_push(&layout->scratch, &layout->postorder, vector_pop(&path));
            place_of(layout, block)->postorder = layout->postorder.count;
        }
    }
}

static bool is_back_edge(const struct layout *layout, const struct bir_block *from, const struct bir_block *to)
{
    return place_of(layout, to)->postorder >= place_of(layout, from)->postorder;
}

static struct bir_block *outermost_found(const struct layout *layout, struct bir_block *block)
{
    for (struct bir_block *outer; (outer = place_of(layout, block)->collapsed); block = outer) {
        if (place_of(layout, outer)->collapsed)
            outer = place_of(layout, block)->collapsed = place_of(layout, outer)->collapsed;
    }
    return block;
}

// Inner loops have been found already, and each stands as its header.
static void find_loop(struct layout *layout, struct bir_block *header, blocks *members)
{
    vector_for_each (predecessor, &header->predecessors) {
        if (is_back_edge(layout, *predecessor, header))
            vector_push(&layout->scratch, members, *predecessor);
        else
            place_of(layout, header)->unplaced_entries++;
    }
    if (!members->count)
        return;
    header->loop = header;
    place_of(layout, header)->unplaced_members = 1;
    while (members->count) {
        struct bir_block *member = outermost_found(layout, vector_pop(members));
        if (member == header)
            continue;
        *(member->loop ? &member->outer_loop : &member->loop) = header;
        place_of(layout, member)->collapsed = header;
        place_of(layout, header)->unplaced_members++;
        vector_for_each (predecessor, &member->predecessors)
            vector_push(&layout->scratch, members, *predecessor);
    }
}

// The last one pushed comes next, and a branch prefers to fall into a block that has work in it.
static void release_successors(struct layout *layout, struct bir_block *block, blocks *ready)
{
    bool swap = block->successors[1] && block->successors[0]->only_branches;
    for (unsigned i = 2; i-- > 0;) {
        struct bir_block *successor = block->successors[i ^ swap];
        if (successor && !is_back_edge(layout, block, successor) && !--place_of(layout, successor)->unplaced_entries)
            vector_push(&layout->scratch, ready, successor);
    }
}

// Counts one more member of `loop` as placed, and returns the innermost loop that is still incomplete.
static struct bir_block *close_loops(struct layout *layout, struct bir_block *loop, blocks *ready)
{
    for (; loop && !--place_of(layout, loop)->unplaced_members; loop = loop->outer_loop) {
        vector_for_each (exit, &place_of(layout, loop)->postponed)
            vector_push(&layout->scratch, ready, *exit);
    }
    return loop;
}

static void place_blocks(struct layout *layout, struct bir_function *function)
{
    blocks ready = {0};
    struct bir_block *open_loop = NULL, **link = &function->entry;
    vector_push(&layout->scratch, &ready, function->entry);
    while (ready.count) {
        struct bir_block *block = vector_pop(&ready);
        bool is_header = block->loop == block;
        if (open_loop && (is_header ? block->outer_loop : block->loop) != open_loop) {
            vector_push(&layout->scratch, &place_of(layout, open_loop)->postponed, block);
            continue;
        }
        block->loop_depth = (open_loop ? open_loop->loop_depth : 0) + is_header;
        *link = block;
        link = &block->next;
        open_loop = close_loops(layout, block->loop, &ready);
        release_successors(layout, block, &ready);
    }
    *link = NULL;
}

bool lay_out_blocks(struct bir_function *function)
{
    struct layout layout = {0};
    layout.places = arena_array(&layout.scratch, struct place, function->block_count);
    search_depth_first(&layout, function->entry);
    blocks members = {0};
    vector_for_each (block, &layout.postorder)
        find_loop(&layout, *block, &members);
    place_blocks(&layout, function);
    bir_number_blocks(function);
    bool placed_all = function->block_count == layout.postorder.count;
    arena_free(&layout.scratch);
    return placed_all;
}
