// Chooses how hard to press a kernel to make it fit the registers. Values that stay in temporaries make room, and
// groups of staging registers waste some, so only assigning the registers shows whether a plan was strict enough.
#include "bifrost/bir/liveness.h"
#include "bifrost/codegen/passes.h"
#include "support/numbers.h"

// The first plan for each mode hopes that temporaries will make up for a value or two too many. The next leaves the
// slack that nine in ten of the corpus's spilling kernels need. The last always fits, since it has few values live and
// none of them in a group for long.
// clang-format off
static const struct register_plan plans[] = {
//   registers  spill_limit  schedule_limit  copies_staging
    {       32,          34,             31,           false},
    {       32,          31,             28,           false},
    {       32,          28,             26,            true},
    {       64,          64,             62,           false},
    {       64,          62,             62,           false},
    {       64,          59,             59,           false},
    {       64,          55,             55,           false},
    {       64,          48,             48,            true},
    {       64,          36,              0,            true},
    {       64,          24,              0,            true},
    {       64,          12,              0,            true},
};
// clang-format on

// A kernel that must spill anyway gains little from the last two registers, and would seldom fit.
static const struct register_plan *first_with_all_registers(uint32_t pressure)
{
    const struct register_plan *plan = plans;
    while (plan->registers < BI_REGISTER_COUNT)
        plan++;
    return pressure > BI_REGISTER_COUNT + 2 ? plan + 1 : plan;
}

struct register_attempt bir_first_attempt(struct bir_function *function, unsigned effort)
{
    uint32_t pressure = bir_highest_pressure(function);
    // Rematerialising has done what it can. On the corpus, temporaries sometimes make up for one value, never for two.
    bool may_halve = function->gpu->has_32_register_mode && pressure <= BI_REGISTER_COUNT / 2 + 1;
    return (struct register_attempt){
        .plan = may_halve ? plans : first_with_all_registers(pressure), .pressure = pressure, .effort = effort};
}

static bool would_repeat(const struct register_plan *plan, uint32_t pressure)
{
    return pressure <= plan->spill_limit && plan->schedule_limit == plan[-1].schedule_limit &&
           plan->copies_staging == plan[-1].copies_staging;
}

bool bir_next_attempt(struct register_attempt *attempt)
{
    // A plan that the spiller refused leaves no hope for stricter ones.
    bool was_refused = attempt->plan->registers < BI_REGISTER_COUNT && !attempt->function->registers;
    attempt->plan = was_refused ? first_with_all_registers(attempt->pressure) : attempt->plan + 1;
    attempt->spills = (struct spill_counts){0};
    while (attempt->plan < plans + COUNT_OF(plans) - 1 && would_repeat(attempt->plan, attempt->pressure))
        attempt->plan++;
    return attempt->plan < plans + COUNT_OF(plans);
}
