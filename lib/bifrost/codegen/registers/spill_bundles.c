// Chooses which spilled variables are neighbours in memory. Two that the trial run loaded, or could store, at nearly
// the same point attract each other, the more so in a loop. The strongest attractions are then granted first.
#include "bifrost/codegen/registers/spill.h"
#include "support/numbers.h"

#include <stdlib.h>

// An event attracts this many before it, within this many instructions. The corpus's spills barely depend on either.
enum { NEIGHBOURS = 6, NEARBY = 32 };

struct attraction {
    uint32_t variables[2]; // the lower first
    double weight;
};

typedef VECTOR(struct attraction) attractions;

static void add_attractions(struct spiller *s, const struct spiller *trial, const spill_events *events,
                            attractions *found)
{
    VECTOR(struct spill_event) earlier = {0};
    vector_for_each (event, events) {
        if (!trial->variables[event->variable].is_loaded)
            continue;
        for (uint32_t back = 1; back <= NEIGHBOURS && back <= earlier.count; back++) {
            struct spill_event other = earlier.items[earlier.count - back];
            uint32_t distance = event->position - other.position;
            if (other.block != event->block || distance >= NEARBY || other.variable == event->variable)
                break;
            vector_push(
                &s->scratch, found,
                (struct attraction){{MIN(other.variable, event->variable), MAX(other.variable, event->variable)},
                                    bir_block_weight(event->block) * (2 * NEARBY - distance)});
        }
        vector_push(&s->scratch, &earlier, *event);
    }
}

static int compare_variables(const void *left, const void *right)
{
    const uint32_t *a = ((const struct attraction *)left)->variables,
                   *b = ((const struct attraction *)right)->variables;
    return a[0] != b[0] ? (a[0] > b[0]) - (a[0] < b[0]) : (a[1] > b[1]) - (a[1] < b[1]);
}

static int compare_weights(const void *left, const void *right)
{
    const struct attraction *a = left, *b = right;
    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight) : compare_variables(a, b);
}

// Adds up the attractions of each pair, and puts the strongest first.
static void rank(attractions *all)
{
    qsort(all->items, all->count, sizeof *all->items, compare_variables);
    uint32_t count = 0;
    vector_for_each (attraction, all) {
        if (count && !compare_variables(attraction, &all->items[count - 1]))
            all->items[count - 1].weight += attraction->weight;
        else
            all->items[count++] = *attraction;
    }
    all->count = count;
    qsort(all->items, all->count, sizeof *all->items, compare_weights);
}

struct spill_bundle *spill_bundle_of(struct spiller *s, uint32_t variable)
{
    struct variable *v = &s->variables[variable];
    if (!v->bundle)
        v->bundle =
            arena_copy(&s->scratch, &(struct spill_bundle){.variables = {variable}, .count = 1}, sizeof *v->bundle);
    return v->bundle;
}

// Lanes are in order of variable, so that the results of one wide load keep their order, and need no copies.
static void join(struct spiller *s, struct spill_bundle *bundle, const struct spill_bundle *other)
{
    if (bundle == other || bundle->count + other->count > BIR_MAX_STAGING)
        return;
    BIR_FOR_EACH_ITEM (variable, other->variables, other->count) {
        uint32_t lane = bundle->count++;
        for (; lane && bundle->variables[lane - 1] > *variable; lane--)
            bundle->variables[lane] = bundle->variables[lane - 1];
        bundle->variables[lane] = *variable;
    }
    for (unsigned lane = 0; lane < bundle->count; lane++) {
        s->variables[bundle->variables[lane]].bundle = bundle;
        s->variables[bundle->variables[lane]].lane = (uint8_t)lane;
    }
}

void spill_form_bundles(struct spiller *s, const struct spiller *trial)
{
    attractions all = {0};
    add_attractions(s, trial, &trial->loads, &all);
    add_attractions(s, trial, &trial->stores, &all);
    if (all.count)
        rank(&all);
    vector_for_each (attraction, &all)
        join(s, spill_bundle_of(s, attraction->variables[0]), spill_bundle_of(s, attraction->variables[1]));
}
