// Selects image operations. As in Mesa, a read-only image goes through the texture and sampler tables, and any other
// through the attribute table. An image or sampler gets its entry when it is first used.
#include "bifrost/codegen/select/select.h"
#include "bifrost/isa/texture_operation.h"

// Operands of the read, sample and write intrinsics.
enum { IMAGE, KIND, X, Y, Z, LAYER, LAST };

static const struct argument *argument_of(const struct selector *s, LLVMValueRef call)
{
    return &s->kernel->signature.arguments[isel_object(s, call, IMAGE)->argument];
}

static bool gives_halves(LLVMValueRef call)
{
    return lane_count(LLVMTypeOf(call)) == 2;
}

static unsigned dimensions_of(enum image_shape shape)
{
    return shape == IMAGE_3D ? 3 : shape == IMAGE_2D || shape == IMAGE_2D_ARRAY ? 2 : 1;
}

static bool is_array(enum image_shape shape)
{
    return shape == IMAGE_1D_ARRAY || shape == IMAGE_2D_ARRAY;
}

static uint32_t image_index(struct selector *s, LLVMValueRef call, bool is_texture)
{
    __typeof__(s->output->textures) *table = is_texture ? &s->output->textures : &s->output->attributes;
    uint32_t argument = isel_object(s, call, IMAGE)->argument, index = 0;
    while (index < table->count && table->items[index] != argument)
        index++;
    if (index == BI_MAX_IMAGES)
        report_past_limit(s->program, call, "a Bifrost kernel can use at most %d images", BI_MAX_IMAGES);
    if (index == table->count)
        vector_push(s->program->arena, table, argument);
    return index;
}

static uint32_t sampler_index(struct selector *s, LLVMValueRef call)
{
    const struct object *object = isel_object(s, call, LAST);
    struct bi_sampler sampler = {object->argument, 0};
    if (object->kind == OBJECT_LITERAL_SAMPLER)
        sampler = (struct bi_sampler){BI_NO_ARGUMENT, object->sampler_mask};
    vector_for_each (known, &s->output->samplers) {
        if (known->argument == sampler.argument && known->mask == sampler.mask)
            return (uint32_t)(known - s->output->samplers.items);
    }
    if (s->output->samplers.count == BI_MAX_SAMPLERS)
        report_past_limit(s->program, call, "a Bifrost kernel can use at most %d samplers", BI_MAX_SAMPLERS);
    vector_push(s->program->arena, &s->output->samplers, sampler);
    return s->output->samplers.count - 1;
}

// The sources are x and y as halves, or x alone; the depth or layer; and the image.
static struct bir_instr *access_attribute(struct selector *s, LLVMValueRef call, enum bi_opcode opcode,
                                          uint32_t modifiers, unsigned results)
{
    enum image_shape shape = argument_of(s, call)->image_shape;
    struct bir_operand xy = isel_operand(s, call, X);
    if (dimensions_of(shape) > 1)
        xy = bir_op(s->builder, BI_OP_MKVEC_V2I16, 0, bir_swizzled(xy, BI_H0),
                    bir_swizzled(isel_operand(s, call, Y), BI_H0));
    return bir_emit(
        s->builder, opcode, modifiers,
        BIR_SOURCES(xy, isel_operand(s, call, is_array(shape) ? LAYER : Z), bir_literal(image_index(s, call, false))),
        results);
}

static bool select_read(struct selector *s, LLVMValueRef call)
{
    static const uint32_t formats[] = {[TEXEL_FLOAT] = BI_AS_F32, [TEXEL_INT] = BI_AS_S32, [TEXEL_UINT] = BI_AS_U32};
    struct bir_instr *read =
        access_attribute(s, call, BI_OP_LD_ATTR_TEX, BI_V4 | formats[constant_operand(call, KIND)], 4);
    read->reads = BIR_GLOBAL;
    if (!gives_halves(call))
        return isel_define_results(s, call, read);
    struct bir_operand halves[2];
    for (size_t i = 0; i < 2; i++)
        halves[i] = bir_op(s->builder, BI_OP_V2F32_TO_V2F16, 0, bir_value(read->results[2 * i]),
                           bir_value(read->results[2 * i + 1]));
    return isel_define_words(s, call, halves, 2);
}

static bool select_write(struct selector *s, LLVMValueRef call)
{
    const uint32_t *place = access_attribute(s, call, BI_OP_LEA_ATTR_TEX, BI_AS_AUTO, 3)->results;
    struct bir_instr *write = bir_emit(s->builder, BI_OP_ST_CVT, BI_V4,
                                       BIR_SOURCES(bir_value(place[0]), bir_value(place[1]), bir_value(place[2])), 0);
    for (unsigned channel = 0; channel < 4; channel++)
        bir_add_staging(write, isel_word(s, LLVMGetOperand(call, LAST), channel));
    write->writes = BIR_GLOBAL;
    return true;
}

// The image is read-only, so this is free to move. A fetch ignores its sampler, and takes level zero.
static bool select_texture(struct selector *s, LLVMValueRef call, bool fetches)
{
    static const uint32_t types[] = {
        [TEXEL_FLOAT] = BI_TEXEL_F32, [TEXEL_INT] = BI_TEXEL_S32, [TEXEL_UINT] = BI_TEXEL_U32};
    enum image_shape shape = argument_of(s, call)->image_shape;
    struct bi_texture_operation operation = {.sampler = fetches ? 0 : sampler_index(s, call),
                                             .fetches = fetches,
                                             .texture = image_index(s, call, true),
                                             .is_array = is_array(shape),
                                             .dimensions = dimensions_of(shape),
                                             .texel_type = gives_halves(call) ? BI_TEXEL_F16
                                                                              : types[constant_operand(call, KIND)]};
    struct bir_operand x = isel_operand(s, call, X), y = operation.dimensions > 1 ? isel_operand(s, call, Y) : x;
    struct bir_instr *sample =
        bir_emit(s->builder, BI_OP_TEXC, 0, BIR_SOURCES(x, y, bir_literal(bi_encode_texture_operation(operation))),
                 gives_halves(call) ? 2 : 4);
    if (shape == IMAGE_3D)
        bir_add_staging(sample, isel_operand(s, call, Z));
    if (fetches)
        bir_add_staging(sample, bir_literal(0));
    if (operation.is_array)
        bir_add_staging(sample, isel_operand(s, call, LAYER));
    return isel_define_results(s, call, sample);
}

static bool select_query(struct selector *s, LLVMValueRef call)
{
    static const enum bi_uniform_source sources[] = {[IMAGE_WIDTH] = BI_UNIFORM_IMAGE_WIDTH,
                                                     [IMAGE_HEIGHT] = BI_UNIFORM_IMAGE_HEIGHT,
                                                     [IMAGE_DEPTH] = BI_UNIFORM_IMAGE_DEPTH,
                                                     [IMAGE_LAYERS] = BI_UNIFORM_IMAGE_ARRAY_SIZE,
                                                     [IMAGE_CHANNEL_ORDER] = BI_UNIFORM_IMAGE_CHANNEL_ORDER,
                                                     [IMAGE_CHANNEL_TYPE] = BI_UNIFORM_IMAGE_CHANNEL_TYPE};
    return isel_define(s, call,
                       isel_uniform(s, sources[constant_operand(call, 1)], isel_object(s, call, IMAGE)->argument, 0,
                                    sizeof(uint32_t)));
}

bool select_image(struct selector *s, LLVMValueRef call, enum intrinsic intrinsic)
{
    s->uses_half |= (intrinsic == INTRINSIC_IMAGE_READ || intrinsic == INTRINSIC_IMAGE_SAMPLE) && gives_halves(call);
    switch (intrinsic) {
    case INTRINSIC_IMAGE_READ:
        return argument_of(s, call)->image_access == IMAGE_READ_ONLY ? select_texture(s, call, true)
                                                                     : select_read(s, call);
    case INTRINSIC_IMAGE_WRITE: return select_write(s, call);
    case INTRINSIC_IMAGE_SAMPLE: return select_texture(s, call, false);
    case INTRINSIC_IMAGE_QUERY: return select_query(s, call);
    default: return false;
    }
}
