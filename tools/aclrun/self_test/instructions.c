// Runs each probe in a job of its own, and compares the device's results with the simulator's. The simulator's are in
// turn held to recorded checksums, so that one which has been broken, or miscompiled for this host, is not believed.
#include "probes.h"
#include "self_test.h"

#include <string.h>
#include <zlib.h>

static const uint32_t known_checksums[BI_OPCODE_COUNT] = {
#define ANSWER(opcode, checksum) [BI_OP_##opcode] = (checksum),
#include "answers.def"
#undef ANSWER
};

enum { ROWS_SIZE = PROBE_ROWS * sizeof(struct probe_row) };

// One of the two devices.
struct side {
    struct bench *bench;
    struct device_program *program;
    struct probe_row results[PROBE_ROWS];
};

struct tally {
    uint32_t tried, wrong;
    const char *first_fault;
};

struct comparison {
    const struct bi_gpu *gpu;
    struct side device, simulator;
    struct probe_row inputs[PROBE_ROWS];
    uint32_t trusted_count, unproven_count, agreeing_count;
};

static bool launch_probe(struct side *side, const struct probe *probe, uint32_t index, struct device_memory *memory[2])
{
    struct bench *bench = side->bench;
    struct launch_argument arguments[] = {{.kind = ARGUMENT_GLOBAL, .memory = memory[0], .size = ROWS_SIZE},
                                          {.kind = ARGUMENT_GLOBAL, .memory = memory[1], .size = ROWS_SIZE},
                                          {.kind = ARGUMENT_IMAGE}};
    const struct image image = {IMAGE_2D, {ORDER_RGBA, probe->channel_type}, PROBE_ROWS, 1, 1, 1};
    const struct image_storage storage = {.memory = memory[probe->image == PROBE_WRITES_IMAGE]};
    if (probe->image && !(arguments[2].image = image_create(bench->device, &image, &storage, &bench->error)))
        return false;
    const struct launch launch = {.kernel = index,
                                  .dimensions = 1,
                                  .global_size = {PROBE_ROWS},
                                  .local_size = {PROBE_GROUP_SIZE},
                                  .arguments = arguments,
                                  .argument_count = probe->kernel.arguments.count};
    struct device_command *command = command_launch(side->program, &launch, &bench->error);
    image_release(arguments[2].image);
    return bench_run(bench, command);
}

static bool run_probe(struct side *side, const struct probe *probe, uint32_t index, const struct probe_row *inputs)
{
    struct bench *bench = side->bench;
    struct device_memory *memory[2] = {0};
    memset(side->results, 0, ROWS_SIZE);
    bool has_run = side->program && (memory[0] = bench_upload(bench, inputs, ROWS_SIZE)) &&
                   (memory[1] = bench_upload(bench, side->results, ROWS_SIZE)) &&
                   launch_probe(side, probe, index, memory) &&
                   bench_download(bench, memory[1], side->results, ROWS_SIZE);
    memory_release(memory[0]);
    memory_release(memory[1]);
    normalise_probe_results(probe, side->results);
    return has_run;
}

static const char *row_text(struct arena *arena, const struct probe_row *row, unsigned count)
{
    struct bytes text = {.arena = arena};
    for (unsigned i = 0; i < count; i++)
        bytes_printf(&text, "%s%08x", i ? " " : "", row->words[i]);
    return bytes_text(&text);
}

// Returns null, or what is wrong. The simulator has run the probe.
static const char *find_fault(struct arena *arena, struct comparison *comparison, const struct probe *probe,
                              uint32_t index)
{
    if (!run_probe(&comparison->device, probe, index, comparison->inputs))
        return reason_in(arena, comparison->device.bench->error.text);
    const struct bi_instruction *instruction = probed_instruction(probe);
    bool is_word = bi_has_result(instruction->opcode) && instruction->opcode != BI_OP_SEG_ADD;
    for (unsigned row = 0; row < PROBE_ROWS; row++) {
        const struct probe_row *result = &comparison->device.results[row];
        const struct probe_row *expected = &comparison->simulator.results[row];
        unsigned shown = is_word && result->words[0] != expected->words[0] ? 1 : BI_MAX_SOURCES;
        if (!probe_results_agree(probe, result, expected))
            return arena_printf(arena, "%s: of %s it made %s, not %s", probe->kernel.name,
                                row_text(arena, &comparison->inputs[row],
                                         is_word ? bi_operations[instruction->opcode].source_count : BI_MAX_SOURCES),
                                row_text(arena, result, shown), row_text(arena, expected, shown));
    }
    return NULL;
}

static void load_probes(struct arena *arena, struct comparison *comparison, const probe_vector *probes)
{
    struct bi_binary binary = {.gpu = comparison->gpu};
    struct bytes file = {.arena = arena};
    vector_for_each (probe, probes)
        vector_push(arena, &binary.kernels, probe->kernel);
    bi_write_binary(&binary, &file);
    const struct program_source source = {.name = "the probes", .data = file.data, .size = file.size};
    for (struct side *side = &comparison->device; side <= &comparison->simulator; side++)
        side->program = program_load(side->bench->device, &source, &side->bench->error);
}

// One line tells of all an operation's trusted forms, since they mostly fail together. Each unproven one is evidence.
static void check_operation(struct arena *arena, struct comparison *comparison, enum bi_opcode opcode)
{
    struct bench *bench = comparison->device.bench;
    const char *name = bi_operations[opcode].name;
    probe_vector probes = make_probes(arena, comparison->gpu, opcode);
    if (!probes.count)
        return;
    struct tally tally = {0};
    uint32_t checksum = 0;
    load_probes(arena, comparison, &probes);
    for (uint32_t i = 0; i < probes.count; i++) {
        const struct probe *probe = &probes.items[i];
        make_probe_inputs(probe, comparison->inputs);
        if (!run_probe(&comparison->simulator, probe, i, comparison->inputs)) {
            bench_report(bench, VERDICT_FAILED, "the simulator: %s",
                         reason_in(arena, comparison->simulator.bench->error.text));
            continue;
        }
        checksum = (uint32_t)crc32(checksum, (const Bytef *)comparison->simulator.results, ROWS_SIZE);
        if (!probe->is_trusted && !bench->command->tries_unproven)
            continue;
        const char *fault = find_fault(arena, comparison, probe, i);
        if (probe->is_trusted) {
            tally.tried++;
            if (fault && !tally.wrong++)
                tally.first_fault = fault;
            continue;
        }
        comparison->unproven_count++;
        comparison->agreeing_count += !fault;
        if (fault)
            bench_report(bench, VERDICT_DIFFERS, "%s", fault);
    }
    program_release(comparison->device.program);
    program_release(comparison->simulator.program);
    comparison->trusted_count += tally.tried;
    if (tally.wrong)
        bench_report(bench, VERDICT_FAILED, "%s (%u of %u forms of %s)", tally.first_fault, tally.wrong, tally.tried,
                     name);
    if (checksum != known_checksums[opcode])
        bench_report(bench, VERDICT_FAILED, "%s: the simulator's results have the checksum 0x%08x, not 0x%08x", name,
                     checksum, known_checksums[opcode]);
}

void check_instructions(struct bench *bench)
{
    const char *gpu = device_info(bench->device)->gpu;
    struct bench simulator = {.command = bench->command};
    struct comparison *comparison = arena_new(bench->command->arena, struct comparison);
    *comparison = (struct comparison){bi_gpu_named(gpu), .device.bench = bench, .simulator.bench = &simulator};
    if (!bench_open(&simulator, (struct device_choice){DEVICE_SIMULATOR, gpu}, NULL))
        bench_report(bench, VERDICT_FAILED, "the simulator: %s",
                     reason_in(bench->command->arena, simulator.error.text));
    for (unsigned opcode = 0; simulator.queue && opcode < BI_OPCODE_COUNT && bench->error.status != DEVICE_LOST;
         opcode++) {
        struct arena arena = {0};
        check_operation(&arena, comparison, opcode);
        arena_free(&arena);
    }
    bench_close(&simulator);
    if (!bench->failure_count)
        bench_report(bench, VERDICT_OK, "the %u instruction forms that aclbi may emit", comparison->trusted_count);
    if (bench->command->tries_unproven)
        bench_report(bench, VERDICT_AGREES, "%u of %u unproven forms", comparison->agreeing_count,
                     comparison->unproven_count);
}
