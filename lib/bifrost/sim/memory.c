// Loads, stores and atomics. Each takes effect at once: the static rules have shown that no register is touched before
// its wait, and the accesses that have not been waited for are remembered to check their order (H25).
#include "bifrost/sim/semantics.h"
#include "support/numbers.h"

#include <inttypes.h>

const struct sim_region *sim_region_below(const struct sim_machine *machine, uint64_t address)
{
    const struct sim_region *regions = machine->request->regions;
    uint32_t low = 0, high = machine->request->region_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (regions[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &regions[low - 1] : NULL;
}

// An aligned load of up to 16 bytes that starts inside may finish outside, as it cannot reach another page.
static inline bool fits(uint64_t offset, uint64_t size, uint64_t limit, bool writes)
{
    limit = writes ? limit : align_up(limit, size == 8 || size == 16 ? size : 4);
    return size <= limit && offset <= limit - size;
}

static inline uint8_t *within(const struct sim_region *region, uint64_t address, uint64_t size, bool writes)
{
    if (!region || !fits(address - region->address, size, region->size, writes))
        return NULL;
    return region->data + (address - region->address);
}

uint8_t *sim_find_memory(const struct sim_machine *machine, uint64_t address, uint64_t size)
{
    return within(sim_region_below(machine, address), address, size, true);
}

uint8_t *sim_lane_memory(struct sim_machine *machine, unsigned lane, uint64_t address, uint32_t size, bool writes)
{
    enum { NEARBY = 1 << 16 };
    const struct sim_region *region = sim_region_below(machine, address);
    uint8_t *data = within(region, address, size, writes);
    if (data || machine->status)
        return data;
    const char *place = "outside every buffer";
    if (region && address - region->address < region->size + NEARBY)
        place = arena_printf(machine->arena, "at offset %" PRIu64 " of a buffer of %" PRIu64 " bytes",
                             address - region->address, region->size);
    machine->fault_address = address;
    sim_fail_lane(machine, lane, BI_RULE_ADDRESS, "%s %u bytes at address 0x%" PRIx64 ", %s",
                  writes ? "writes" : "reads", size, address, place);
    return NULL;
}

static void check_order(struct sim_machine *machine, const struct sim_access *access, const struct sim_access *earlier)
{
    if (!(access->writes || earlier->writes) || access->lowest >= earlier->highest ||
        earlier->lowest >= access->highest)
        return;
    for_each_lane (lane, access->lanes & earlier->lanes)
        if (access->addresses[lane] < earlier->addresses[lane] + earlier->bytes &&
            earlier->addresses[lane] < access->addresses[lane] + access->bytes)
            sim_fail_lane(machine, lane, BI_RULE_MEMORY_ORDER,
                          "%s address 0x%" PRIx64 " before the wait for clause_%u, which %s it",
                          access->writes ? "writes" : "reads", access->addresses[lane],
                          earlier->clause_offset / BI_QUADWORD_SIZE, earlier->writes ? "writes" : "reads");
}

void sim_order_access(struct sim_machine *machine, const struct sim_message *message, struct sim_access *access)
{
    struct sim_warp *warp = machine->warp;
    if (message->is_awaited && !warp->pending_count)
        return;
    access->lanes = (uint8_t)machine->active;
    access->slot = message->slot;
    access->clause_offset = machine->clause->offset;
    access->lowest = UINT64_MAX;
    access->highest = 0;
    for_each_lane (lane, machine->active) {
        access->lowest = MIN(access->lowest, access->addresses[lane]);
        access->highest = MAX(access->highest, access->addresses[lane] + access->bytes);
    }
    for (unsigned i = 0; i < warp->pending_count; i++)
        check_order(machine, access, &warp->pending[i]);
    if (message->is_awaited)
        return;
    // A loop may store for ever without waiting. Once the list is full, its newer half is reused in turn.
    enum { HALF = SIM_MAX_PENDING / 2 };
    bool is_full = warp->pending_count == SIM_MAX_PENDING;
    warp->pending[is_full ? HALF + warp->replacements++ % HALF : warp->pending_count++] = *access;
}

void sim_wait(struct sim_machine *machine, unsigned slots)
{
    struct sim_warp *warp = machine->warp;
    for (unsigned i = warp->pending_count; i--;) {
        struct sim_access *access = &warp->pending[i];
        if (slots >> access->slot & 1 && !(access->lanes &= (uint8_t)~machine->active) && i < --warp->pending_count)
            *access = warp->pending[warp->pending_count];
    }
}

static bool find_addresses(const struct sim_step *step, struct sim_machine *machine, struct sim_access *access)
{
    const uint32_t *low = step->sources[0]->lanes, *high = step->sources[1]->lanes;
    for (unsigned lane = 0; lane < SIM_LANES; lane++)
        access->addresses[lane] = (uint64_t)high[lane] << 32 | low[lane];
    uint32_t segment = step->parameter & BI_MODE_MASK;
    if (!segment)
        return true;
    bool is_local = segment == BI_WLS;
    uint64_t size = is_local ? machine->local_bytes : machine->private_bytes;
    uint64_t stride = is_local ? 0 : machine->private_stride;
    uint64_t base = is_local ? machine->local_base : machine->private_base + machine->warp->first_item * stride;
    for_each_lane (lane, machine->active) {
        uint64_t offset = access->addresses[lane];
        if (!fits(offset, access->bytes, size, access->writes))
            return sim_fail_lane(
                machine, lane, BI_RULE_ADDRESS, "%s %u bytes at offset %" PRIu64 " of its %" PRIu64 " %s bytes",
                access->writes ? "writes" : "reads", access->bytes, offset, size, is_local ? "local" : "private");
        access->addresses[lane] = base + lane * stride + offset;
    }
    return true;
}

// The layout of private memory is not public. Its lines are counted as if a warp's lanes took turns every 16 bytes.
static void count_lines(const struct sim_step *step, struct sim_machine *machine, const struct sim_access *access)
{
    bool is_private = (step->parameter & BI_MODE_MASK) == BI_TL;
    uint64_t warp_size = machine->request->gpu->warp_size;
    for_each_lane (lane, machine->active) {
        uint64_t offset = step->sources[0]->lanes[lane];
        uint64_t first =
            is_private ? (offset / BI_PRIVATE_UNIT * warp_size + lane) * BI_PRIVATE_UNIT : access->addresses[lane];
        sim_touch_line(machine, first);
        if (first % SIM_CACHE_LINE + access->bytes > SIM_CACHE_LINE)
            sim_touch_line(machine, first + SIM_CACHE_LINE);
    }
}

// Finds the bytes that each active lane accesses.
static inline bool locate(const struct sim_step *step, struct sim_machine *machine, bool writes,
                          uint8_t *data[SIM_LANES])
{
    struct sim_message *message = step->message;
    struct sim_access access;
    access.bytes = message->bytes;
    access.writes = writes;
    if (!sim_require_defined(machine, step->sources[0], "an address") ||
        !sim_require_defined(machine, step->sources[1], "an address") || !find_addresses(step, machine, &access))
        return false;
    // Stored programs have wide accesses that are aligned to a word only, so those run, and are counted.
    uint32_t alignment = MIN(access.bytes & -access.bytes, 4);
    uint64_t address_bits = 0;
    for_each_lane (lane, machine->active) {
        uint64_t address = access.addresses[lane];
        address_bits |= address;
        data[lane] = within(message->last_region, address, access.bytes, writes);
        if (!data[lane]) {
            message->last_region = sim_region_below(machine, address);
            data[lane] = sim_lane_memory(machine, lane, address, access.bytes, writes);
        }
        if (!data[lane] || address & (alignment - 1))
            return sim_fail_lane(machine, lane, BI_RULE_ADDRESS, "%s %u bytes at the misaligned address 0x%" PRIx64,
                                 writes ? "writes" : "reads", access.bytes, address);
    }
    machine->misaligned += (address_bits & ((1u << ceil_log2(access.bytes)) - 1)) != 0;
    count_lines(step, machine, &access);
    sim_order_access(machine, message, &access);
    return true;
}

static void load_last_bytes(const struct sim_step *step, struct sim_machine *machine, uint8_t *const *data)
{
    uint32_t bytes = step->message->bytes, extension = step->parameter & BI_VARIANT_MASK;
    uint32_t undefined = extension ? 0 : ~all_ones(bytes % 4 * 8);
    for_each_lane (lane, machine->active) {
        uint32_t word = SIM_GARBAGE & undefined;
        for (uint32_t i = 0; i < bytes % 4; i++)
            word |= (uint32_t)data[lane][(bytes & ~3u) + i] << 8 * i;
        if (extension == BI_SEXT)
            word = (uint32_t)sign_extend(word, bytes * 8);
        sim_set_lane(&step->message->staging[bytes / 4], lane, word, undefined);
    }
}

void sim_load(const struct sim_step *step, struct sim_machine *machine)
{
    uint8_t *data[SIM_LANES];
    if (!locate(step, machine, false, data))
        return;
    for (size_t word = 0; word < step->message->bytes / 4; word++) {
        struct sim_value *value = &step->message->staging[word];
        value->undefined_lanes &= ~machine->active;
        for_each_lane (lane, machine->active)
            memcpy(&value->lanes[lane], data[lane] + 4 * word, 4);
    }
    if (step->message->bytes % 4)
        load_last_bytes(step, machine, data);
}

// Padding and spilled registers may be undefined, but a store that shares nothing else is a mistake.
static void check_stored_data(const struct sim_message *message, struct sim_machine *machine)
{
    for_each_lane (lane, message->staging->undefined_lanes & machine->active) {
        uint32_t byte = 0;
        while (byte < message->bytes && sim_undefined_bits(&message->staging[byte / 4], lane) >> byte % 4 * 8 & 0xff)
            byte++;
        if (byte == message->bytes)
            sim_fail_lane(machine, lane, BI_RULE_UNDEFINED_VALUE, "stores an undefined value");
    }
}

void sim_store(const struct sim_step *step, struct sim_machine *machine)
{
    const struct sim_message *message = step->message;
    uint8_t *data[SIM_LANES];
    if ((step->parameter & BI_MODE_MASK) != BI_TL)
        check_stored_data(message, machine);
    if (!locate(step, machine, true, data))
        return;
    size_t words = message->bytes / 4;
    for_each_lane (lane, machine->active) {
        for (size_t word = 0; word < words; word++)
            memcpy(data[lane] + 4 * word, &message->staging[word].lanes[lane], 4);
        for (size_t byte = 4 * words; byte < message->bytes; byte++)
            data[lane][byte] = (uint8_t)(message->staging[words].lanes[lane] >> byte % 4 * 8);
    }
}

static uint32_t combine(uint32_t operation, uint32_t a, uint32_t b)
{
    switch (operation) {
    case BI_AADD: return a + b;
    case BI_ASMIN: return (int32_t)a < (int32_t)b ? a : b;
    case BI_ASMAX: return (int32_t)a > (int32_t)b ? a : b;
    case BI_AUMIN: return MIN(a, b);
    case BI_AUMAX: return MAX(a, b);
    case BI_AAND: return a & b;
    case BI_AOR: return a | b;
    default: return a ^ b;
    }
}

// What ATOM_CX returns is not documented, so it returns two words that only the matching ATOM_POST accepts.
static uint32_t seal_of(uint32_t operation, uint32_t first_word)
{
    return (first_word ^ operation) * 0x9e3779b1 + 1;
}

static uint32_t update_general(const struct sim_step *step, struct sim_machine *machine, unsigned lane, uint32_t old)
{
    const struct sim_message *message = step->message;
    uint32_t operation = bi_general_atomic(message->atomic_operation);
    uint32_t operand = operation == message->atomic_operation ? step->sources[2]->lanes[lane]
                       : message->atomic_operation == BI_ADEC ? UINT32_MAX
                                                              : 1;
    if (message->staging_counts.reads && message->staging[0].lanes[lane] != operand)
        sim_fail_lane(machine, lane, BI_RULE_PAIRED_OPERATION,
                      "gives ATOM_CX one operand as a source and another in its staging register");
    sim_set_lane(&message->staging[0], lane, old ^ SIM_GARBAGE, UINT32_MAX);
    sim_set_lane(&message->staging[1], lane, seal_of(operation, old ^ SIM_GARBAGE), UINT32_MAX);
    return combine(operation, old, operand);
}

static uint32_t update_by_exchange(const struct sim_message *message, unsigned lane, uint32_t old)
{
    bool replaces = message->opcode == BI_OP_AXCHG_I32 || message->staging[1].lanes[lane] == old;
    uint32_t updated = replaces ? message->staging[0].lanes[lane] : old;
    sim_set_lane(&message->staging[0], lane, old, 0);
    return updated;
}

void sim_atomic(const struct sim_step *step, struct sim_machine *machine)
{
    const struct sim_message *message = step->message;
    uint8_t *data[SIM_LANES];
    for (unsigned i = 0; i < message->staging_counts.reads; i++)
        sim_require_defined(machine, &message->staging[i], "an atomic's operand");
    if (!locate(step, machine, true, data))
        return;
    for_each_lane (lane, machine->active) {
        uint32_t word;
        memcpy(&word, data[lane], sizeof word);
        word = message->opcode == BI_OP_ATOM_CX ? update_general(step, machine, lane, word)
                                                : update_by_exchange(message, lane, word);
        memcpy(data[lane], &word, sizeof word);
    }
}

void sim_finish_atomic(const struct sim_step *step, struct sim_machine *machine)
{
    for_each_lane (lane, machine->active) {
        uint32_t first_word = step->sources[0]->lanes[lane];
        if (step->sources[1]->lanes[lane] != seal_of(step->parameter, first_word))
            sim_fail_lane(machine, lane, BI_RULE_PAIRED_OPERATION,
                          "gives ATOM_POST words that no atomic of its kind returned");
        step->result->lanes[lane] = first_word ^ SIM_GARBAGE;
    }
}

// The parameter is the unit. Local memory never crosses a 4 GiB boundary, so there is no carry between the halves.
void sim_local_address(const struct sim_step *step, struct sim_machine *machine)
{
    uint32_t base = (uint32_t)(machine->local_base >> (step->parameter == BI_ADD ? 32 : 0));
    for (unsigned lane = 0; lane < SIM_LANES; lane++)
        step->result->lanes[lane] = base + step->sources[0]->lanes[lane];
}
