// What probes are given, and how their results are compared. Both stay within what is known of the hardware and what
// aclbi relies on, so that a difference is a fault of ours and not a matter that we have left open.
#include "probes.h"

#include "bifrost/sim/semantics.h"
#include "interface/scalar.h"
#include "support/numbers.h"

#include <float.h>
#include <math.h>

enum domain {
    ANY_BITS = 'x',
    ANY_FLOAT = 'f', // with zeros, subnormals, infinity and NaN
    ORDINARY = 'o',  // a float of moderate size, and not zero
    POSITIVE = 'p',
    EXPONENT = 'e', // a small signed integer
    SHIFT = 's',    // each byte is less than the width of a lane
    CARRY = 'c',
    FIXED_POINT = 'q', // 8.24, within 16 of zero
    LANE = 'l',
};

// The accuracy tests spoil each table's result by 3 ulp, so library code survives that much.
#define TABLE_ERROR 0x1p-21

// An operation takes the first row whose name starts its own. With none, it takes any bits or any floats, and must give
// the same bits.
static const struct leeway {
    const char *name;
    const char *domains; // of its sources
    double error;        // that a float result may have, as a fraction of itself
    bool is_absolute;    // or of 1, if that is larger
    uint8_t result_size; // bytes; 0 for the whole row
} leeways[] = {
    {"FRCP.f32", "o", .error = TABLE_ERROR},
    {"FRSQ.f32", "p", .error = TABLE_ERROR},
    {"FRCP.f16", "o", .error = 0x1p-8, .result_size = 2},
    {"FRSQ.f16", "p", .error = 0x1p-8, .result_size = 2},
    {"FRCP_APPROX", "o", .error = 0x1p-12},
    {"FRSQ_APPROX", "p", .error = 0x1p-12},
    {"FEXP.f32", "qo", .error = TABLE_ERROR},
    {"FEXP_TABLE", "x", .error = TABLE_ERROR},
    {"FLOGD", "p", .error = TABLE_ERROR},
    {"FLOG_TABLE", "p", .error = 0x1p-4, .is_absolute = true},
    {"FSIN_TABLE", "x", .error = TABLE_ERROR, .is_absolute = true},
    {"FCOS_TABLE", "x", .error = TABLE_ERROR, .is_absolute = true},
    {"FMIN", .error = DBL_MIN}, // either zero will do
    {"FMAX", .error = DBL_MIN},
    {"FADD_LSCALE", .domains = "op"},
    {"FMA_RSCALE", .domains = "oooe"},
    {"LDEXP", .domains = "oe"},
    {"FREXP", .domains = "o"},
    {"F32_TO_U", .domains = "p"},
    {"F32_TO_S", .domains = "o"},
    {"F16_TO_U", .domains = "p"},
    {"F16_TO_S", .domains = "o"},
    {"V2F16_TO_V2U", .domains = "p"},
    {"V2F16_TO_V2S", .domains = "o"},
    {"IADDC", .domains = "xxc"},
    {"ISUBB", .domains = "xxc"},
    {"LSHIFT", .domains = "xxs"},
    {"RSHIFT", .domains = "xxs"},
    {"ARSHIFT", .domains = "xxs"},
    {"CLPER", .domains = "xl"},
    {"LOAD.i24", .result_size = 3},
    {"LOAD.i48", .result_size = 6},
    {"", .domains = NULL},
};

static const struct leeway *leeway_of(const struct probe *probe)
{
    const char *name = bi_operations[probed_instruction(probe)->opcode].name;
    const struct leeway *leeway = leeways;
    while (strncmp(name, leeway->name, strlen(leeway->name)) != 0)
        leeway++;
    return leeway;
}

// MurmurHash3's finaliser.
static uint32_t scramble(uint32_t bits)
{
    bits = (bits ^ bits >> 16) * 0x85ebca6b;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35;
    return bits ^ bits >> 16;
}

enum { EDGE_COUNT = 10 };

static uint32_t edge_value(enum domain domain, unsigned bits, unsigned index)
{
    uint32_t sign = 1u << (bits - 1), unit = bits == 32 ? 1u << 23 : 1u << 10;
    uint32_t infinity = sign - unit, one = infinity / 2 & infinity;
    const uint32_t integers[EDGE_COUNT] = {0, 1, 2, 3, sign / 2, sign - 1, sign, sign + 1, -2u, -1u};
    const uint32_t floats[EDGE_COUNT] = {0,
                                         sign,
                                         3,
                                         sign | unit,
                                         one,
                                         one + unit + unit / 4,
                                         infinity - 1,
                                         infinity,
                                         sign | infinity,
                                         infinity | unit / 2};
    return (domain == ANY_FLOAT ? floats : integers)[index % EDGE_COUNT];
}

// From 1/8 to 32. Half of them are short, so that some results are exact or lie half-way.
static uint32_t ordinary_float(unsigned bits, uint32_t random)
{
    unsigned fraction_bits = bits == 32 ? 23 : 10, exponent = (bits == 32 ? 127 : 15) - 3 + (random >> 24 & 7);
    uint32_t fraction = random & all_ones(fraction_bits) & ~(random >> 27 & 1 ? all_ones(fraction_bits - 4) : 0);
    return (random >> 31) << (bits - 1) | exponent << fraction_bits | fraction;
}

// The first rows pair each edge value with each other one.
static uint32_t make_element(enum domain domain, unsigned bits, unsigned row, unsigned source, unsigned element)
{
    uint32_t random = scramble(row << 8 | source << 4 | element | 1u << 16);
    unsigned edge = source == 0 ? row + element : source == 1 ? row / EDGE_COUNT + element : random;
    bool is_edge = row < EDGE_COUNT * EDGE_COUNT;
    switch (domain) {
    case ANY_FLOAT: return is_edge ? edge_value(domain, bits, edge) : ordinary_float(bits, random);
    case ORDINARY: return ordinary_float(bits, random);
    case POSITIVE: return ordinary_float(bits, random << 1 >> 1);
    case EXPONENT: return random % 13 - 6;
    case SHIFT: return random & (bits - 1) * 0x01010101;
    case CARRY: return random & 1;
    case FIXED_POINT: return (uint32_t)sign_extend(random, 29);
    default: return is_edge ? edge_value(domain, bits, edge) : random;
    }
}

// Among eight lanes, all name the same one.
static uint32_t lane_to_read(const struct bi_instruction *instruction, unsigned row)
{
    uint32_t size = instruction->modifiers & BI_VARIANT_MASK;
    return size == BI_SUBGROUP8 ? row / 8 % 8 : scramble(row) % (size == BI_SUBGROUP2 ? 2 : 4);
}

void make_probe_inputs(const struct probe *probe, struct probe_row rows[PROBE_ROWS])
{
    const struct bi_instruction *instruction = probed_instruction(probe);
    const struct sim_semantics *semantics = sim_semantics_of(instruction->opcode);
    const char *domains = probe->image ? "oooo" : leeway_of(probe)->domains;
    for (unsigned source = 0; source < BI_MAX_SOURCES; source++) {
        enum domain domain = domains && source < strlen(domains) ? (enum domain)domains[source]
                             : source < semantics->float_sources ? ANY_FLOAT
                                                                 : ANY_BITS;
        unsigned swizzle = instruction->sources[source].swizzle;
        unsigned bits = swizzle == BI_H0 || swizzle == BI_H1 ? 16 : semantics->bits ? semantics->bits : 32;
        for (unsigned row = 0; row < PROBE_ROWS; row++) {
            uint32_t word = 0;
            for (unsigned at = 0; at < 32; at += bits)
                word |= (make_element(domain, bits, row, source, at / bits) & all_ones(bits)) << at;
            rows[row].words[source] = domain == LANE ? lane_to_read(instruction, row) : word;
        }
    }
}

static unsigned float_result_size(const struct probe *probe)
{
    return sim_semantics_of(probed_instruction(probe)->opcode)->float_result / 8;
}

void normalise_probe_results(const struct probe *probe, struct probe_row rows[PROBE_ROWS])
{
    unsigned size = leeway_of(probe)->result_size, float_size = float_result_size(probe);
    if (probed_instruction(probe)->opcode == BI_OP_ST_CVT)
        size = bi_staging_of(&probe->tuple).reads * sizeof(uint32_t);
    for (struct probe_row *row = rows; row < rows + PROBE_ROWS; row++) {
        uint8_t *bytes = (uint8_t *)row;
        for (unsigned at = 0; float_size && at < sizeof(uint32_t); at += float_size)
            if (isnan(load_float(bytes + at, float_size)))
                memset(bytes + at, 0xff, float_size);
        if (size)
            memset(bytes + size, 0, sizeof *row - size);
    }
}

bool probe_results_agree(const struct probe *probe, const struct probe_row *result, const struct probe_row *expected)
{
    if (!memcmp(result, expected, sizeof *result))
        return true;
    const struct leeway *leeway = leeway_of(probe);
    unsigned size = float_result_size(probe);
    if (!leeway->error || memcmp(result->words + 1, expected->words + 1, sizeof *result - sizeof(uint32_t)) != 0)
        return false;
    for (unsigned at = 0; at < sizeof(uint32_t); at += size) {
        const uint8_t *a = (const uint8_t *)result + at, *b = (const uint8_t *)expected + at;
        double wanted = load_float(b, size), error = fabs(load_float(a, size) - wanted);
        if (memcmp(a, b, size) != 0 &&
            !(isfinite(wanted) && error <= leeway->error * fmax(fabs(wanted), leeway->is_absolute)))
            return false;
    }
    return true;
}
