// Jobs grow to be worth submitting, yet stay within the driver's 500 ms when later groups are far slower.
// RUN: mali-job-sizes
#include "../Inputs/device_test.h"
#include "runtime/mali/loader.h"
#include "support/numbers.h"

enum { LIMIT_NS = 500000000, SUBMISSION_NS = 100000, FIRST_BUDGET = 16 };

// From `change` on, groups are `factor` times as slow. Returns the number of jobs.
static unsigned run_range(uint64_t group_count, uint64_t group_ns, uint64_t change, uint64_t factor)
{
    unsigned job_count = 0;
    for (uint64_t done = 0, budget = FIRST_BUDGET; done < group_count; job_count++) {
        uint64_t groups = MIN(budget, group_count - done), quick = MIN(change - MIN(change, done), groups);
        uint64_t elapsed_ns = SUBMISSION_NS + (quick + (groups - quick) * factor) * group_ns;
        EXPECT(elapsed_ns < LIMIT_NS);
        budget = mali_next_job_size((uint32_t)budget, groups, elapsed_ns);
        done += groups;
    }
    return job_count;
}

int main(void)
{
    for (uint64_t group_ns = 100; group_ns <= 1000000; group_ns *= 10)
        for (uint64_t change = 1; change < 1000000; change += change / 2 + 1)
            run_range(1000000, group_ns, change, 24);
    // Ten seconds of work go in jobs of about 20 ms.
    EXPECT(run_range(1000000, 10000, 0, 1) < 550);
}
