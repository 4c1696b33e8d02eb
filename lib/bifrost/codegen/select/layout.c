// Orders the blocks so that warps reconverge, and records their loops. The graph is reducible and all of it reachable.
//
// Threads that have parted are taken to resume lowest address first. So every block comes after all that reach it by
// forward edges, and a loop's blocks are together, with its exits after them.
#include "bifrost/codegen/passes.h"
#include "support/loops.h"

typedef VECTOR(struct bir_block *) blocks;

struct place {
    uint32_t preorder, postorder; // in a depth-first search, from 1
    uint32_t unplaced_entries;    // forward edges from blocks not yet placed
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

// find_loops numbers blocks in reverse postorder, from 1.
static uint32_t node_of(const struct layout *layout, const struct bir_block *block)
{
    return layout->postorder.count + 1 - place_of(layout, block)->postorder;
}

static struct bir_block *block_of(const struct layout *layout, uint32_t node)
{
    return node ? layout->postorder.items[layout->postorder.count - node] : NULL;
}

static void record_loops(struct layout *layout)
{
    graph_edges edges = {0};
    vector_for_each (block, &layout->postorder) {
        vector_for_each (from, &(*block)->predecessors) {
            vector_push(&layout->scratch, &edges, {node_of(layout, *from), node_of(layout, *block)});
            place_of(layout, *block)->unplaced_entries += !is_back_edge(layout, *from, *block);
        }
    }
    const struct loop_membership *members = find_loops(&layout->scratch, layout->postorder.count, &edges);
    for (uint32_t node = 1; node <= layout->postorder.count; node++) {
        struct bir_block *block = block_of(layout, node);
        block->loop = block_of(layout, members[node].loop);
        block->outer_loop = block_of(layout, members[node].parent);
        if (block->loop)
            place_of(layout, block->loop)->unplaced_members++;
        if (block->outer_loop)
            place_of(layout, block->outer_loop)->unplaced_members++;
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
    record_loops(&layout);
    place_blocks(&layout, function);
    bir_number_blocks(function);
    bool placed_all = function->block_count == layout.postorder.count;
    arena_free(&layout.scratch);
    return placed_all;
}
