// Reads a job's descriptors from GPU memory, checks them, and finds its program.
#include "bifrost/sim/machine.h"
#include "support/numbers.h"

#include <inttypes.h>
#include <string.h>

#define REQUIRE(condition, ...) ((condition) || sim_fail(machine, BI_JOB_CONFIGURATION_FAULT, __VA_ARGS__))

static bool fetch(struct sim_machine *machine, void *copy, uint64_t address, size_t size, unsigned alignment,
                  const char *what)
{
    const uint8_t *data = sim_find_memory(machine, address, size);
    if (!data || address % alignment)
        return sim_fail(machine, BI_JOB_READ_FAULT, "the %s at 0x%" PRIx64 " is unmapped or misaligned", what, address);
    memcpy(copy, data, size);
    return true;
}

static bool read_range(struct sim_machine *machine)
{
    const struct bi_job *job = &machine->job;
    const unsigned shifts[] = {
        0, job->size_y_shift, job->size_z_shift, job->count_x_shift, job->count_y_shift, job->count_z_shift, 32};
    uint64_t group_size = 1;
    unsigned task_split = 0;
    for (unsigned i = 0; i < 6; i++) {
        if (!REQUIRE(shifts[i] <= shifts[i + 1] && shifts[i + 1] <= 32, "the job's range overflows its 32 bits"))
            return false;
        uint64_t size = ((job->invocations & ((1ull << shifts[i + 1]) - 1)) >> shifts[i]) + 1;
        if (!REQUIRE(size <= BI_MAX_GROUP_COUNT, "the job has more than %d of something in a row", BI_MAX_GROUP_COUNT))
            return false;
        (i < 3 ? machine->local_size : machine->group_count)[i % 3] = (uint32_t)size;
        if (i < 3) {
            group_size *= size;
            task_split += ceil_log2(size + 1);
        }
    }
    machine->group_size = (uint32_t)group_size;
    return REQUIRE(group_size <= BI_MAX_GROUP_SIZE, "a work-group has more than %d work-items", BI_MAX_GROUP_SIZE) &&
           REQUIRE(job->task_split == task_split, "the job's task split does not match its local size") &&
           REQUIRE(job->group_split == job->count_x_shift, "H26: the job splits its work-groups");
}

// Hardware spreads these areas over its cores and resident threads. We use the start of each for the running group.
static bool read_local_storage(struct sim_machine *machine)
{
    struct bi_local_storage storage;
    if (!fetch(machine, &storage, machine->job.local_storage, sizeof storage, BI_DESCRIPTOR_ALIGNMENT,
               "local storage descriptor"))
        return false;
    const struct sim_options *options = &machine->request->options;
    if (storage.instances_log2 != BI_NO_LOCAL_MEMORY) {
        uint64_t size = 1ull << storage.local_scale >> 1;
        uint8_t *area = sim_find_memory(machine, storage.local_base, size << storage.instances_log2);
        if (!REQUIRE(area && size >= BI_MIN_LOCAL_SIZE && storage.local_base % 4096 == 0,
                     "local memory is too small or misaligned"))
            return false;
        machine->local_base = storage.local_base;
        machine->local_bytes = options->local_size ? MIN(options->local_size, size) : size;
        memset(area, (uint8_t)SIM_GARBAGE, size);
    }
    if (storage.private_base) {
        uint64_t size = (uint64_t)BI_PRIVATE_UNIT << storage.private_shift;
        uint8_t *area = sim_find_memory(machine, storage.private_base, size * machine->request->gpu->threads_per_core);
        if (!REQUIRE(area, "private memory is too small for a core's threads"))
            return false;
        machine->private_base = storage.private_base;
        machine->private_stride = size;
        machine->private_bytes = options->private_size ? MIN(options->private_size, size) : size;
        memset(area, (uint8_t)SIM_GARBAGE, size * machine->group_size);
    }
    return true;
}

static bool read_state(struct sim_machine *machine)
{
    const struct bi_state *state = &machine->state;
    return fetch(machine, &machine->state, machine->job.state, sizeof *state, BI_DESCRIPTOR_ALIGNMENT,
                 "state descriptor") &&
           REQUIRE(state->register_mode == BI_64_REGISTERS ||
                       (state->register_mode == BI_32_REGISTERS && machine->request->gpu->has_32_register_mode),
                   "the %s has no such register mode", machine->request->gpu->name) &&
           REQUIRE(state->push_count <= BI_MAX_PUSH_WORDS / 2, "H13: the job pushes more than 64 uniforms") &&
           (!state->push_count || fetch(machine, machine->push_words, machine->job.push_buffer,
                                        state->push_count * sizeof(uint64_t), 16, "push buffer"));
}

static bool find_program(struct sim_machine *machine)
{
    const struct bi_state *state = &machine->state;
    const struct sim_region *region = sim_region_below(machine, state->program);
    if (!sim_find_memory(machine, state->program, 1) || !region->is_executable || state->program % BI_MAX_CLAUSE_SIZE)
        return sim_fail(machine, BI_JOB_INVALID_PC, "H4: the program is misaligned or not executable");
    uint64_t offset = state->program - region->address;
    machine->code = region->data + offset;
    machine->key = (struct sim_translation_key){.gpu = machine->request->gpu,
                                                .code_size = region->size - offset,
                                                .register_count = state->register_mode == BI_32_REGISTERS ? 32 : 64,
                                                .push_words = state->push_count * 2u,
                                                .has_barrier = state->has_barrier,
                                                .table_error = machine->request->options.table_error};
    return true;
}

bool sim_read_job(struct sim_machine *machine)
{
    const struct bi_job *job = &machine->job;
    return fetch(machine, &machine->job, machine->request->job, sizeof *job, BI_DESCRIPTOR_ALIGNMENT, "job") &&
           REQUIRE(job->has_64_bit_pointers && job->type == BI_JOB_COMPUTE && job->index &&
                       job->flags == BI_JOB_FLAGS && !job->next_job && !job->dependencies[0] && !job->dependencies[1],
                   "the job is not a lone compute job") &&
           REQUIRE(!job->status && !job->first_incomplete_task, "the job's status was not cleared") &&
           read_range(machine) && read_state(machine) && read_local_storage(machine) && find_program(machine);
}

void sim_local_id(const struct sim_machine *machine, uint32_t item, uint32_t id[3])
{
    id[0] = item % machine->local_size[0];
    id[1] = item / machine->local_size[0] % machine->local_size[1];
    id[2] = item / machine->local_size[0] / machine->local_size[1];
}
