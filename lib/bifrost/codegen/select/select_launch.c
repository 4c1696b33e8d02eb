// Selects what the launch provides: ids, sizes and other uniforms, and the lanes of a warp.
//
// The start of the uniform block is pushed. What does not fit there, or is indexed at run time, lies after it and is
// loaded.
#include "bifrost/codegen/rewrite/fau.h"
#include "bifrost/codegen/select/select.h"
#include "support/numbers.h"

#include <string.h>

#define PUSH_BYTES (BI_MAX_PUSH_WORDS * sizeof(uint32_t))

static struct bir_operand pushed_word(struct selector *s, struct bi_uniform uniform)
{
    vector_push(s->function->arena, &s->function->uniforms, uniform);
    return (struct bir_operand){.kind = BIR_UNIFORM, .index = s->function->uniforms.count - 1};
}

static bool find_pushed(const struct selector *s, const struct bi_uniform *wanted, struct bir_operand *word)
{
    vector_for_each (uniform, &s->function->uniforms) {
        *word = (struct bir_operand){.kind = BIR_UNIFORM, .index = (uint32_t)(uniform - s->function->uniforms.items)};
        if (!memcmp(uniform, wanted, sizeof *wanted))
            return true;
    }
    return false;
}

// Returns its offset.
static uint32_t copy_to_block(struct selector *s, struct bi_uniform uniform)
{
    uniform.to = (uint32_t)align_up(MAX(s->output->uniform_block_size, PUSH_BYTES), uniform.size > 4 ? 16 : 4);
    s->output->uniform_block_size = uniform.to + (uint32_t)align_up(uniform.size, 4);
    vector_push(s->program->arena, &s->output->uniforms, uniform);
    return uniform.to;
}

static struct bir_operand address_in_block(struct selector *s, uint32_t offset)
{
    struct bi_uniform block = {.source = BI_UNIFORM_BLOCK, .size = sizeof(uint32_t)};
    struct bir_operand start;
    if (!find_pushed(s, &block, &start))
        start = pushed_word(s, block);
    return bir_add(s->builder, start, bir_literal(offset));
}

struct bir_operand isel_argument_address(struct selector *s, uint32_t argument)
{
    if (!s->argument_copies[argument]) {
        uint32_t size = s->kernel->signature.arguments[argument].size;
        s->argument_copies[argument] =
            copy_to_block(s, (struct bi_uniform){BI_UNIFORM_ARGUMENT, argument, .size = size});
    }
    return address_in_block(s, s->argument_copies[argument]);
}

struct bir_operand isel_uniform(struct selector *s, enum bi_uniform_source source, uint32_t index, uint32_t from,
                                uint32_t size)
{
    struct bi_uniform uniform = {source, index, from, 0, size};
    struct bir_operand word;
    if (find_pushed(s, &uniform, &word))
        return word;
    // One word is kept for the block's address.
    if (s->function->uniforms.count + 1 < FAU_MAX_UNIFORM_WORDS)
        return pushed_word(s, uniform);
    return bir_op(s->builder, BI_OP_LOAD_I32, 0, address_in_block(s, copy_to_block(s, uniform)));
}

static struct bir_operand preloaded(struct selector *s, unsigned reg)
{
    uint32_t *value = &s->function->preloads[reg - BIR_FIRST_PRELOAD];
    if (!*value)
        *value = bir_new_value(s->function);
    return bir_value(*value);
}

static struct bir_operand by_dimension(struct selector *s, LLVMValueRef call, enum bi_uniform_source source)
{
    return isel_uniform(s, source, constant_operand(call, 0), 0, sizeof(uint32_t));
}

// The id registers count from zero in each job of a launch.
static struct bir_operand id_in_launch(struct selector *s, LLVMValueRef call, unsigned first_register,
                                       enum bi_uniform_source first_id)
{
    return bir_add(s->builder, preloaded(s, first_register + constant_operand(call, 0)),
                   by_dimension(s, call, first_id));
}

static struct bir_operand local_id(struct selector *s, unsigned dimension)
{
    struct bir_operand ids = preloaded(s, dimension == 2 ? BI_LOCAL_ID_Z : BI_LOCAL_ID_XY);
    return bir_op(s->builder, BI_OP_U16_TO_U32, 0, bir_swizzled(ids, dimension == 1 ? BI_H1 : BI_H0));
}

static struct bir_operand lane_id(struct selector *s)
{
    return bir_move(s->builder, (struct bir_operand){.kind = BIR_SPECIAL, .index = BI_LANE_ID});
}

// Among 4 lanes each may name its own source. Among 8, Mesa only ever names one lane for the whole warp, so a varying
// choice is made from a broadcast of every lane.
static struct bir_operand shuffle(struct selector *s, struct bir_operand value, struct bir_operand lane)
{
    if (!bi_gpu_has(s->function->gpu, BI_OP_CLPER_I32))
        return bir_op(s->builder, BI_OP_CLPER_OLD_I32, 0, value, lane);
    if (lane.kind != BIR_VALUE)
        return bir_op(s->builder, BI_OP_CLPER_I32, BI_SUBGROUP8, value, lane);
    struct bir_operand chosen = shuffle(s, value, bir_literal(0));
    for (unsigned source = 1; source < s->function->gpu->warp_size; source++) {
        struct bir_operand offered = shuffle(s, value, bir_literal(source));
        chosen = bir_op(s->builder, BI_OP_CSEL_I32, BI_EQ, lane, bir_literal(source), offered, chosen);
    }
    return chosen;
}

// Without WMASK, each lane offers its own bit and reads everyone's. An inactive lane reads as zero.
static struct bir_operand ballot(struct selector *s, struct bir_operand condition)
{
    struct bir_builder *builder = s->builder;
    if (bi_gpu_has(s->function->gpu, BI_OP_WMASK))
        return bir_op(builder, BI_OP_WMASK, BI_SUBGROUP8, condition);
    struct bir_operand own_bit = bir_and(builder, condition, bir_shift_left(builder, bir_literal(1), lane_id(s)));
    struct bir_operand mask = shuffle(s, own_bit, bir_literal(0));
    for (unsigned source = 1; source < s->function->gpu->warp_size; source++)
        mask = bir_or(builder, mask, shuffle(s, own_bit, bir_literal(source)));
    return mask;
}

bool select_launch(struct selector *s, LLVMValueRef call, enum intrinsic intrinsic)
{
    switch (intrinsic) {
    case INTRINSIC_GLOBAL_ID:
        return isel_define(s, call, id_in_launch(s, call, BI_GLOBAL_ID_X, BI_UNIFORM_FIRST_GLOBAL_ID));
    case INTRINSIC_GROUP_ID:
        return isel_define(s, call, id_in_launch(s, call, BI_GROUP_ID_X, BI_UNIFORM_FIRST_GROUP_ID));
    case INTRINSIC_LOCAL_ID: return isel_define(s, call, local_id(s, constant_operand(call, 0)));
    case INTRINSIC_GLOBAL_SIZE: return isel_define(s, call, by_dimension(s, call, BI_UNIFORM_GLOBAL_SIZE));
    case INTRINSIC_LOCAL_SIZE: return isel_define(s, call, by_dimension(s, call, BI_UNIFORM_LOCAL_SIZE));
    case INTRINSIC_ENQUEUED_LOCAL_SIZE:
        return isel_define(s, call, by_dimension(s, call, BI_UNIFORM_ENQUEUED_LOCAL_SIZE));
    case INTRINSIC_NUM_GROUPS: return isel_define(s, call, by_dimension(s, call, BI_UNIFORM_NUM_GROUPS));
    case INTRINSIC_GLOBAL_OFFSET: return isel_define(s, call, by_dimension(s, call, BI_UNIFORM_GLOBAL_OFFSET));
    case INTRINSIC_WORK_DIM: return isel_define(s, call, isel_uniform(s, BI_UNIFORM_WORK_DIM, 0, 0, sizeof(uint32_t)));
    case INTRINSIC_SPEC_CONSTANT: return isel_define(s, call, isel_operand(s, call, 1));
    case INTRINSIC_SUBGROUP_LANE: return isel_define(s, call, lane_id(s));
    case INTRINSIC_SUBGROUP_SHUFFLE:
        return isel_define(s, call, shuffle(s, isel_operand(s, call, 0), isel_operand(s, call, 1)));
    case INTRINSIC_SUBGROUP_BALLOT:
        return isel_define_words(s, call, BIR_SOURCES(ballot(s, isel_operand(s, call, 0))), 4);
    default: return false;
    }
}
