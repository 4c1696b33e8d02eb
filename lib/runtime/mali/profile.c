// Reports the work that the simulator counted, in all and by source line.
#include "bifrost/isa/program.h"
#include "runtime/mali/loader.h"
#include "support/numbers.h"

#include <stdlib.h>

struct charge {
    uint32_t file, line;
    uint64_t tuples, accesses, cache_lines;
};

static int compare_charges(const void *left, const void *right)
{
    const struct charge *a = left, *b = right;
    return a->file != b->file ? (a->file > b->file) - (a->file < b->file) : (a->line > b->line) - (a->line < b->line);
}

static bool starts_by(const struct bi_line *line, uint32_t clause_offset, uint32_t tuple)
{
    return line->clause_offset < clause_offset || (line->clause_offset == clause_offset && line->tuple <= tuple);
}

// Returns one charge for each tuple that ran, sorted by line.
static struct charge *charge_tuples(const struct mali_launch *launch, struct arena *arena, size_t *count)
{
    const struct bi_kernel *kernel = launch->kernel;
    struct bi_program program = {arena, &launch->call->diagnostics, .name = kernel->name};
    bi_decode_program(&program, kernel->code, kernel->code_size);
    struct charge *charges = arena_array(arena, struct charge, program.clauses.count * BI_MAX_TUPLES);
    struct bi_line line = {0};
    uint32_t next_line = 0;
    vector_for_each (item, &program.clauses) {
        struct sim_clause_counts counts = launch->clause_counts[item->offset / BI_QUADWORD_SIZE];
        for (uint32_t i = 0; counts.executions && i < item->clause.tuple_count; i++) {
            while (next_line < kernel->lines.count && starts_by(&kernel->lines.items[next_line], item->offset, i))
                line = kernel->lines.items[next_line++];
            enum bi_message message = bi_message_of(&item->clause.tuples[i].instructions[BI_ADD]);
            bool is_access = message && message != BI_MESSAGE_BARRIER;
            charges[(*count)++] = (struct charge){line.line ? line.file : 0, line.line, counts.executions,
                                                  is_access * counts.executions, is_access * counts.cache_lines};
        }
    }
    qsort(charges, *count, sizeof *charges, compare_charges);
    return charges;
}

// The outcome outlives the program, so it has its own copies of the files' names.
static void report_profile(const struct mali_launch *launch, struct outcome *outcome)
{
    struct arena *arena = &launch->call->scratch;
    size_t count = 0;
    const struct charge *charges = charge_tuples(launch, arena, &count);
    VECTOR(struct profile_line) lines = {0};
    for (const struct charge *charge = charges; charge < charges + count; charge++) {
        if (charge == charges || compare_charges(charge, charge - 1)) {
            const char *const *files = launch->program->binary.files.items;
            vector_push(
                arena, &lines,
                (struct profile_line){.file = charge->line ? arena_printf(arena, "%s", files[charge->file]) : NULL,
                                      .line = charge->line});
        }
        vector_last(&lines).tuples += charge->tuples;
        vector_last(&lines).accesses += charge->accesses;
        vector_last(&lines).cache_lines += charge->cache_lines;
    }
    outcome->profile = lines.items;
    outcome->profile_count = lines.count;
}

void mali_report_work(const struct mali_launch *launch, struct outcome *outcome)
{
    const struct sim_counts *counts = &launch->counts;
    const struct statistic statistics[] = {{"jobs", launch->job_count},          {"tuples", counts->tuples},
                                           {"clauses", counts->clauses},         {"accesses", counts->accesses},
                                           {"lane_tuples", counts->lane_tuples}, {"cache_lines", counts->cache_lines},
                                           {"misaligned", counts->misaligned}};
    bool is_simulated = launch->device->base.info.kind == DEVICE_SIMULATOR;
    outcome->statistics = arena_copy(&launch->call->scratch, statistics, sizeof statistics);
    outcome->statistic_count = is_simulated ? COUNT_OF(statistics) : 1;
    if (is_simulated && launch->clause_counts)
        report_profile(launch, outcome);
}
