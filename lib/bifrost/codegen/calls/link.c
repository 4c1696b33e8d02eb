// Joins a kernel's compiled functions into one, in which calls and returns are ordinary jumps.
//
//     JUMP kernel;   leaf: ...   its caller: ...   kernel: ...
//
// Lanes that have parted are taken to resume lowest address first. Every function lies before its callers, so lanes
// that call it return before any that wait in a caller go on, and they meet as they would if the call were one
// instruction. Were the hardware to choose otherwise, each lane would still be right, since it carries its own site.
#include "bifrost/bir/build.h"
#include "bifrost/codegen/calls/calls.h"
#include "support/numbers.h"

// They share one push buffer, to which any of them may add, and a function spills after the place where its callees do.
void bir_follow_function(struct bir_function *next, const struct bir_function *finished)
{
    next->uniforms = finished->uniforms;
    next->uniforms.capacity = next->uniforms.count;
    next->pairs = finished->pairs;
    next->pairs.capacity = next->pairs.count;
    bir_for_each_block (block, next) {
        bir_for_each_instr (instr, block) {
            if (instr->call && instr->call->callee)
                next->private_size = MAX(next->private_size, instr->call->callee->private_size);
        }
    }
}

void bir_record_clobbers(struct bir_function *function, const struct bir_function *finished)
{
    function->private_size = finished->private_size;
    for (uint32_t value = 1; value < finished->value_count; value++)
        if (finished->registers[value] < BI_REGISTER_COUNT)
            function->clobbers |= (uint64_t)1 << finished->registers[value];
    bir_for_each_block (block, finished)
        if (block->call && block->call->callee)
            function->clobbers |= block->call->callee->clobbers;
    // Its callers fill these, whether or not it reads them.
    function->clobbers |= (((uint64_t)1 << BIR_PRELOAD_COUNT) - 1) << BIR_FIRST_PRELOAD;
}

static void name_by_register(const struct bir_function *function, struct bir_instr *instr)
{
    bir_for_each_value_source (source, instr)
        source->index = function->registers[source->index];
    bir_for_each_result (result, instr)
        *result = function->registers[*result];
}

static struct bir_block *jump_to(struct bir_function *function, struct bir_block *target)
{
    struct bir_block *block = arena_new(function->arena, struct bir_block);
    struct bir_instr *jump =
        bir_emit(&(struct bir_builder){function, block, NULL, 0}, BI_OP_JUMP, 0, BIR_SOURCES(bir_literal(0)), 0);
    vector_push(function->arena, &block->tuples, (struct bir_tuple){.slots[BI_ADD] = jump, .starts_clause = true});
    block->successors[0] = target;
    return block;
}

// Callers come later, so going backwards a function's sites are all known when it is reached.
static void join_calls(struct arena *arena, struct bir_function **functions, uint32_t count)
{
    struct bir_block ***sites = arena_array(arena, struct bir_block **, count);
    for (uint32_t i = 0; i < count; i++)
        sites[i] = arena_array(arena, struct bir_block *, functions[i]->site_count);
    for (uint32_t i = count; i-- > 0;) {
        bir_for_each_block (block, functions[i]) {
            const struct bir_call *call = block->call;
            if (call && call->callee) {
                sites[call->callee->position][call->site] = block->next;
                block->successors[0] = functions[call->callee->position]->entry;
            } else if (call) {
                block->successors[0] = sites[i][call->site];
            }
        }
    }
}

struct bir_function *bir_link_functions(struct bir_function **functions, uint32_t count)
{
    struct bir_function *kernel = functions[count - 1];
    if (count == 1)
        return kernel;
    join_calls(kernel->arena, functions, count);
    struct bir_block *entry = jump_to(kernel, kernel->entry), *last = entry;
    for (uint32_t i = 0; i < count; i++) {
        last->next = functions[i]->entry;
        bir_for_each_block (block, functions[i]) {
            vector_for_each (tuple, &block->tuples)
                for (unsigned unit = 0; unit < BI_UNIT_COUNT; unit++)
                    if (tuple->slots[unit])
                        name_by_register(functions[i], tuple->slots[unit]);
            last = block;
        }
    }
    kernel->entry = entry;
    kernel->registers = arena_array(kernel->arena, uint8_t, UINT8_MAX + 1);
    for (unsigned reg = 0; reg <= UINT8_MAX; reg++)
        kernel->registers[reg] = (uint8_t)reg;
    bir_number_blocks(kernel);
    return kernel;
}
