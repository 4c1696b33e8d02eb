// Finds out, as a kernel starts, whether the device fuses multiply-adds. GLSL's Fma need not, but all those that are
// decorated NoContraction must be computed alike. The entry point runs the probe, and then calls the kernel:
//
//     fuses = fma(a, b, tiny) > a * b rounded;
//     if (fuses) { fuses = true; kernel(); } else kernel();
//
// A driver inlines both calls and folds the tests in the first, so there each fma is one instruction.
#include "spirv/emit/emitter.h"

#include <assert.h>
#include <spirv/unified1/GLSL.std.450.h>

// The second copy costs the driver time. It is made for a kernel that takes milliseconds anyway, or that has a test
// in every so many instructions; emulation is then over a quarter of it, and that is not copied.
enum { SMALL_KERNEL = 2000, INSTRUCTIONS_FOR_EACH_TEST = 200 };

// a * b is an odd integer that lies halfway between two numbers of the type. It rounds down, and only an exact sum with
// the least normal number rounds up.
static const struct {
    uint64_t a, b, least_normal, rounded_up; // as bits
} probes[] = {
    {0x4200, 0x6156, 0x0400, 0x6801},                                                 // 3 * 683 = 2^11 + 1
    {0x46c2c200, 0x44284000, 0x00800000, 0x4b800001},                                 // 24929 * 673 = 2^24 + 1
    {0x4008000000000000, 0x4325555555555556, 0x0010000000000000, 0x4340000000000001}, // 3 * (2^53 + 1) / 3
};

static uint32_t probe_variable(struct emitter *e, unsigned bits)
{
    assert(bits == 16 || bits == 32 || bits == 64);
    struct variable *variable = &e->fusion_probes[bits / 32];
    if (!variable->id)
        declare_variable(e, variable, SpvStorageClassPrivate, type_bool(e->module), 0);
    return use_variable(e, variable);
}

uint32_t load_fusion_probe(struct emitter *e, unsigned bits)
{
    return OP(e, SpvOpLoad, type_bool(e->module), probe_variable(e, bits));
}

// The work-group's id goes into the addend, since a driver may fold constants otherwise than its hardware computes.
static uint32_t emit_tiny_addend(struct emitter *e, unsigned bits)
{
    uint64_t least = probes[bits / 32].least_normal;
    uint32_t type = type_float(e->module, bits);
    uint32_t low = word_op(e, SpvOpBitwiseAnd, load_builtin(e, BUILTIN_GROUP_ID, 0), 0xff);
    if (bits == 64)
        return OP(e, SpvOpBitcast, type,
                  OP(e, SpvOpCompositeConstruct, type_words(e->module, 2), low, constant_word(e->module, least >> 32)));
    low = word_op(e, SpvOpBitwiseOr, low, (uint32_t)least);
    return bits == 32
               ? OP(e, SpvOpBitcast, type, low)
               : OP(e, SpvOpCompositeExtract, type, OP(e, SpvOpBitcast, type_vector(e->module, type, 2), low), 0);
}

static uint32_t run_probe(struct emitter *e, unsigned bits)
{
    struct module *module = e->module;
    uint32_t type = type_float(module, bits), addend = emit_tiny_addend(e, bits);
    uint32_t a = constant_scalar(module, type, bits, probes[bits / 32].a);
    uint32_t b = constant_scalar(module, type, bits, probes[bits / 32].b);
    uint32_t sum = GLSL(e, GLSLstd450Fma, type, a, b, addend);
    DECORATE(module, sum, SpvDecorationNoContraction);
    uint32_t rounded_up = constant_scalar(module, type, bits, probes[bits / 32].rounded_up);
    STATEMENT(e, SpvOpStore, probe_variable(e, bits), OP(e, SpvOpFOrdEqual, type_bool(module), sum, rounded_up));
    // The same answer in other words. If the slow copy's tests folded too, its emulations would overlap, and on RADV
    // that doubled the registers of the whole kernel.
    return OP(e, SpvOpFOrdGreaterThanEqual, type_bool(module), sum, rounded_up);
}

static void call_and_return(struct emitter *e, uint32_t body)
{
    OP(e, SpvOpFunctionCall, type_void(e->module), body);
    add_instruction(e->module, e->section, SpvOpReturn, NULL, 0);
}

static void call_either_copy(struct emitter *e, uint32_t body, unsigned widths, uint32_t all_fuse)
{
    uint32_t fast = new_id(e->module), slow = new_id(e->module);
    STATEMENT(e, SpvOpSelectionMerge, slow, SpvSelectionControlMaskNone);
    STATEMENT(e, SpvOpBranchConditional, all_fuse, fast, slow);
    STATEMENT(e, SpvOpLabel, fast);
    for (unsigned bits = 16; bits <= 64; bits *= 2)
        if (widths & bits)
            STATEMENT(e, SpvOpStore, probe_variable(e, bits), constant_bool(e->module, true));
    call_and_return(e, body);
    STATEMENT(e, SpvOpLabel, slow);
    call_and_return(e, body);
}

void emit_probing_entry_point(struct emitter *e, uint32_t body)
{
    const struct inlined_size *size = measure_inlined(e, e->function->value);
    uint32_t nothing = type_void(e->module), all_fuse = 0;
    e->section = SECTION_FUNCTIONS;
    STATEMENT(e, SpvOpFunction, nothing, e->function->id, SpvFunctionControlMaskNone,
              cached_type(e->module, SpvOpTypeFunction, WORDS(nothing)));
    STATEMENT(e, SpvOpLabel, new_id(e->module));
    for (unsigned bits = 16; bits <= 64; bits *= 2) {
        if (!(size->tested_widths & bits))
            continue;
        uint32_t fuses = run_probe(e, bits);
        all_fuse = all_fuse ? OP(e, SpvOpLogicalAnd, type_bool(e->module), all_fuse, fuses) : fuses;
    }
    if (size->instructions <= MAX(SMALL_KERNEL, size->fusion_tests * INSTRUCTIONS_FOR_EACH_TEST))
        call_either_copy(e, body, size->tested_widths, all_fuse);
    else
        call_and_return(e, body);
    add_instruction(e->module, e->section, SpvOpFunctionEnd, NULL, 0);
}
