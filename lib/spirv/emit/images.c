// Images and samplers. An image has no declared format, and one variable for each kind of texel it is used with.
#include "spirv/emit/memory.h"

#include <spirv/unified1/GLSL.std.450.h>

static const struct shape {
    SpvDim dim;
    unsigned dimensions;
    bool is_array;
    SpvCapability to_sample, to_store;
} shapes[] = {
    [IMAGE_1D] = {SpvDim1D, 1, false, SpvCapabilitySampled1D, SpvCapabilityImage1D},
    [IMAGE_1D_ARRAY] = {SpvDim1D, 1, true, SpvCapabilitySampled1D, SpvCapabilityImage1D},
    [IMAGE_1D_BUFFER] = {SpvDimBuffer, 1, false, SpvCapabilitySampledBuffer, SpvCapabilityImageBuffer},
    [IMAGE_2D] = {SpvDim2D, 2, false, SpvCapabilityShader, SpvCapabilityShader},
    [IMAGE_2D_ARRAY] = {SpvDim2D, 2, true, SpvCapabilityShader, SpvCapabilityShader},
    [IMAGE_3D] = {SpvDim3D, 3, false, SpvCapabilityShader, SpvCapabilityShader},
};

struct loaded_image {
    const struct argument *argument;
    const struct spirv_argument *places;
    const struct shape *shape;
    bool is_sampled, has_levels;
    enum texel_kind kind;
    uint32_t id, type, texel_type;
};

static const struct spirv_argument *places_of(const struct emitter *e, uint32_t object)
{
    return &e->function->places->arguments[e->program->objects.items[object].argument];
}

static uint32_t load_handle(struct emitter *e, struct variable *variable, uint32_t type, uint32_t set, uint32_t binding)
{
    if (!variable->id) {
        declare_variable(e, variable, SpvStorageClassUniformConstant, type, 0);
        bind_variable(e, variable, set, binding);
    }
    return OP(e, SpvOpLoad, type, use_variable(e, variable));
}

static struct loaded_image load_image(struct emitter *e, uint32_t object, enum texel_kind kind)
{
    const struct argument *argument = e->survey.arguments[object];
    const struct shape *shape = &shapes[argument->image_shape];
    bool is_sampled = argument->image_access == IMAGE_READ_ONLY;
    require_capability(e->module, is_sampled ? shape->to_sample : shape->to_store);
    uint32_t scalar = kind == TEXEL_FLOAT ? type_float(e->module, 32)
                                          : cached_type(e->module, SpvOpTypeInt, WORDS(32, kind == TEXEL_INT));
    enum { NOT_DEPTH = 0, SINGLE_SAMPLED = 0, SAMPLED = 1, STORAGE = 2 };
    uint32_t type = cached_type(e->module, SpvOpTypeImage,
                                WORDS(scalar, shape->dim, NOT_DEPTH, shape->is_array, SINGLE_SAMPLED,
                                      is_sampled ? SAMPLED : STORAGE, SpvImageFormatUnknown));
    const struct spirv_argument *places = places_of(e, object);
    uint32_t id = load_handle(e, &e->views[object].variables[kind], type, places->place.set, places->place.binding);
    bool has_levels = is_sampled && shape->dim != SpvDimBuffer;
    return (struct loaded_image){
        argument, places, shape, is_sampled, has_levels, kind, id, type, type_vector(e->module, scalar, 4)};
}

// Along one dimension; the layers of an array come after the last.
static uint32_t image_size(struct emitter *e, const struct loaded_image *image, unsigned dimension)
{
    unsigned lanes = image->shape->dimensions + image->shape->is_array;
    uint32_t type = type_words(e->module, lanes);
    require_capability(e->module, SpvCapabilityImageQuery);
    uint32_t sizes = image->has_levels ? OP(e, SpvOpImageQuerySizeLod, type, image->id, constant_word(e->module, 0))
                                       : OP(e, SpvOpImageQuerySize, type, image->id);
    return lanes == 1 ? sizes : OP(e, SpvOpCompositeExtract, type_words(e->module, 1), sizes, dimension);
}

static uint32_t emit_query(struct emitter *e, uint32_t object, enum image_property property)
{
    if (property == IMAGE_CHANNEL_ORDER)
        return load_push_constant(e, places_of(e, object)->channel_order_offset);
    if (property == IMAGE_CHANNEL_TYPE)
        return load_push_constant(e, places_of(e, object)->channel_type_offset);
    unsigned kinds = e->program->objects.items[object].use.texel_kinds;
    struct loaded_image image = load_image(e, object, kinds ? (enum texel_kind)__builtin_ctz(kinds) : TEXEL_FLOAT);
    bool exists = property == IMAGE_LAYERS ? image.shape->is_array : property < image.shape->dimensions;
    return exists ? image_size(e, &image, MIN(property, image.shape->dimensions)) : constant_word(e->module, 1);
}

static uint32_t gather(struct emitter *e, const struct loaded_image *image, uint32_t scalar,
                       const uint32_t *coordinates)
{
    unsigned lanes = image->shape->dimensions + image->shape->is_array;
    if (lanes == 1)
        return coordinates[0];
    return add_value(e->module, e->section, SpvOpCompositeConstruct, type_vector(e->module, scalar, lanes), coordinates,
                     lanes);
}

static uint32_t texel_position(struct emitter *e, const struct loaded_image *image, LLVMValueRef call)
{
    uint32_t coordinates[4] = {0};
    for (unsigned i = 0; i < image->shape->dimensions + image->shape->is_array; i++)
        coordinates[i] = operand_id(e, call, i < image->shape->dimensions ? 2 + i : 5);
    return gather(e, image, type_words(e->module, 1), coordinates);
}

// Our integers are all unsigned, and the texels of a signed image cannot be.
static uint32_t retype_texel(struct emitter *e, const struct loaded_image *image, uint32_t type, uint32_t texel)
{
    return image->kind == TEXEL_INT ? OP(e, SpvOpBitcast, type, texel) : texel;
}

static uint32_t has_bits(struct emitter *e, uint32_t word, uint32_t bits)
{
    return OP(e, SpvOpINotEqual, type_bool(e->module), word_op(e, SpvOpBitwiseAnd, word, bits),
              constant_word(e->module, 0));
}

static uint32_t swap_if_bgra(struct emitter *e, const struct loaded_image *image, uint32_t texel)
{
    enum { CL_BGRA = 0x10B6 };
    uint32_t bool_type = type_bool(e->module), order = load_push_constant(e, image->places->channel_order_offset);
    uint32_t is_bgra = OP(e, SpvOpIEqual, bool_type, order, constant_word(e->module, CL_BGRA));
    uint32_t swapped = OP(e, SpvOpVectorShuffle, image->texel_type, texel, texel, 2, 1, 0, 3);
    return select_whole(e, image->texel_type, 4, is_bgra, swapped, texel);
}

static uint32_t emit_read(struct emitter *e, const struct loaded_image *image, LLVMValueRef call)
{
    uint32_t position = texel_position(e, image, call);
    if (image->has_levels)
        return OP(e, SpvOpImageFetch, image->texel_type, image->id, position, SpvImageOperandsLodMask,
                  constant_word(e->module, 0));
    if (!image->is_sampled)
        require_capability(e->module, SpvCapabilityStorageImageReadWithoutFormat);
    uint32_t texel =
        OP(e, image->is_sampled ? SpvOpImageFetch : SpvOpImageRead, image->texel_type, image->id, position);
    return swaps_bgra(e->options, image->argument) ? swap_if_bgra(e, image, texel) : texel;
}

// Loads the sampler. If what is bound is its twin with normalised coordinates, `mask` gets the sampler's own CLK_
// flags.
static uint32_t load_sampler(struct emitter *e, const struct loaded_image *image, uint32_t object, uint32_t *mask)
{
    const struct object *sampler = &e->program->objects.items[object];
    uint32_t type = cached_type(e->module, SpvOpTypeSampler, NULL, 0);
    if (sampler->kind == OBJECT_ARGUMENT) {
        const struct spirv_argument *places = places_of(e, object);
        if (places->sampler_mask_offset != NOT_CHOSEN)
            *mask = load_push_constant(e, places->sampler_mask_offset);
        return load_handle(e, e->views[object].variables, type, places->place.set, places->place.binding);
    }
    uint32_t bound_mask = sampler->sampler_mask | (is_deep_image(image->argument) ? SAMPLER_NORMALIZED : 0);
    if (bound_mask != sampler->sampler_mask)
        *mask = constant_word(e->module, sampler->sampler_mask);
    const struct spirv_literal_sampler *literal = e->interface->samplers.items;
    while (literal->mask != bound_mask)
        literal++;
    return load_handle(e, &e->samplers[literal->binding], type, literal->set, literal->binding);
}

// The nearest texel is addressed by its centre, so that the division's error cannot reach its neighbour.
static uint32_t normalise(struct emitter *e, uint32_t coordinate, uint32_t size, uint32_t mask)
{
    enum { BITS_OF_ONE_HALF = 0x3f000000 };
    uint32_t real = type_float(e->module, 32), half = constant_scalar(e->module, real, 32, BITS_OF_ONE_HALF);
    uint32_t centre = OP(e, SpvOpFAdd, real, GLSL(e, GLSLstd450Floor, real, coordinate), half);
    uint32_t point = OP(e, SpvOpSelect, real, has_bits(e, mask, SAMPLER_LINEAR), coordinate, centre);
    uint32_t scaled = OP(e, SpvOpFDiv, real, point, OP(e, SpvOpConvertUToF, real, size));
    return OP(e, SpvOpSelect, real, has_bits(e, mask, SAMPLER_NORMALIZED), coordinate, scaled);
}

static uint32_t emit_sample(struct emitter *e, const struct loaded_image *image, LLVMValueRef call)
{
    uint32_t real = type_float(e->module, 32), coordinates[4] = {0}, mask = 0;
    uint32_t sampler = load_sampler(e, image, constant_operand(call, 6), &mask);
    for (unsigned i = 0; i < image->shape->dimensions; i++) {
        coordinates[i] = operand_id(e, call, 2 + i);
        if (mask)
            coordinates[i] = normalise(e, coordinates[i], image_size(e, image, i), mask);
    }
    if (image->shape->is_array)
        coordinates[image->shape->dimensions] = OP(e, SpvOpConvertSToF, real, operand_id(e, call, 5));
    uint32_t both =
        OP(e, SpvOpSampledImage, cached_type(e->module, SpvOpTypeSampledImage, &image->type, 1), image->id, sampler);
    return OP(e, SpvOpImageSampleExplicitLod, image->texel_type, both, gather(e, image, real, coordinates),
              SpvImageOperandsLodMask, constant_scalar(e->module, real, 32, 0));
}

uint32_t emit_image_call(struct emitter *e, enum intrinsic intrinsic, LLVMValueRef call)
{
    if (intrinsic == INTRINSIC_IMAGE_QUERY)
        return emit_query(e, constant_operand(call, 0), constant_operand(call, 1));
    struct loaded_image image = load_image(e, constant_operand(call, 0), constant_operand(call, 1));
    if (intrinsic == INTRINSIC_IMAGE_WRITE) {
        require_capability(e->module, SpvCapabilityStorageImageWriteWithoutFormat);
        STATEMENT(e, SpvOpImageWrite, image.id, texel_position(e, &image, call),
                  retype_texel(e, &image, image.texel_type, operand_id(e, call, 6)));
        return 0;
    }
    if (intrinsic == INTRINSIC_IMAGE_SAMPLE && !image.has_levels)
        report_unsupported(e->program, call, "only a read_only image can be read with a sampler");
    uint32_t texel = intrinsic == INTRINSIC_IMAGE_READ ? emit_read(e, &image, call) : emit_sample(e, &image, call);
    return retype_texel(e, &image, type_of(e, call), texel);
}
