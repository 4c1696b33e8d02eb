// Moves out of innermost loops the invariant arithmetic that selection and legalising made, while registers last.
// LLVM has dealt with the source's own.
//
//     loop: %1 = U16_TO_U32 u0.h1               %1 = U16_TO_U32 u0.h1
//           %3 = IMUL %2, %1           =>       loop: %3 = IMUL %2, %1
//
// It works on SSA, with each loop's blocks together and its header first.
#include "bifrost/bir/build.h"
#include "bifrost/bir/liveness.h"
#include "bifrost/codegen/passes.h"
#include "support/numbers.h"

#include <assert.h>

// Each register mode, less about a sixth for the scheduler to work in.
#define PRESSURE_FOR_32 26
#define PRESSURE_FOR_64 54
// Recomputing values may still bring a loop with this many down to 32, so hoisting must not spoil that.
#define MAY_SHRINK_TO_32 44

struct hoister {
    struct bir_function *function;
    struct bir_live_set live;
    struct bir_live_set varying; // defined within the loop
    uint32_t *uses;              // by value
};

static int spare_registers(struct hoister *h, const struct bir_block *header)
{
    int pressure = 0;
    for (const struct bir_block *block = header; block && block->loop == header; block = block->next)
        pressure = MAX(pressure, (int)bir_block_pressure(block, &h->live));
    bool may_fit_32 = h->function->gpu->has_32_register_mode && pressure <= MAY_SHRINK_TO_32;
    return (may_fit_32 ? PRESSURE_FOR_32 : PRESSURE_FOR_64) - pressure;
}

static bool is_invariant(const struct hoister *h, const struct bir_instr *instr)
{
    bir_for_each_value_source (source, instr) {
        if (bir_is_live(&h->varying, source->index))
            return false;
    }
    return bir_is_arithmetic(instr);
}

// Whether its result would take over the register of a source that nothing else reads.
static bool is_free_to_hoist(const struct hoister *h, const struct bir_instr *instr)
{
    bir_for_each_value_source (source, instr) {
        if (h->uses[source->index] == 1)
            return true;
    }
    return false;
}

static void hoist_from(struct hoister *h, struct bir_block *header, struct bir_block *preheader)
{
    assert(preheader->index < header->index);
    int spare = spare_registers(h, header);
    bir_reset_live_set(&h->varying, &(bir_values){0});
    for (struct bir_block *block = header; block && block->loop == header; block = block->next) {
        vector_for_each (phi, &block->phis)
            bir_make_live(&h->varying, phi->result);
        bir_for_each_instr (instr, block) {
            if (is_invariant(h, instr) && (spare > 0 || is_free_to_hoist(h, instr))) {
                bir_remove(block, instr);
                bir_insert_before(preheader, bir_branch_of(preheader), instr);
                spare -= !is_free_to_hoist(h, instr);
                continue;
            }
            bir_for_each_result (result, instr)
                bir_make_live(&h->varying, *result);
        }
    }
}

// A loop's blocks are together, so it is innermost if its back edge comes before any other header.
static struct bir_block *preheader_if_innermost(const struct bir_block *header)
{
    if (header->loop != header || header->predecessors.count != 2)
        return NULL;
    bool first_is_latch = header->predecessors.items[0]->index >= header->index;
    for (const struct bir_block *block = header; block && block->loop == header; block = block->next) {
        if (block == header->predecessors.items[!first_is_latch])
            return header->predecessors.items[first_is_latch];
    }
    return NULL;
}

void bir_hoist_invariants(struct bir_function *function)
{
    struct hoister h = {0};
    bir_for_each_block (block, function) {
        struct bir_block *preheader = preheader_if_innermost(block);
        if (preheader && !h.function) {
            bir_compute_liveness(function);
            h = (struct hoister){function, bir_new_live_set(function), bir_new_live_set(function),
                                 bir_count_uses(function, function->arena)};
        }
        if (preheader)
            hoist_from(&h, block, preheader);
    }
}
